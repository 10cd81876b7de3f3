//! The crate's files import each other in one direction.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const LAYERS: [&str; 5] = ["bytes", "format", "table", "roles", "scans"];

type Module = Vec<String>;

fn sources(folder: &Path, parent: &[String], found: &mut BTreeMap<Module, String>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let module = [parent, &[path.file_stem().unwrap().to_str().unwrap().into()]].concat();
        if path.is_dir() {
            sources(&path, &module, found);
        } else if module != ["lib"] {
            found.insert(module, std::fs::read_to_string(path).unwrap());
        }
    }
}

/// The paths in a file's `use` lines, from the crate's root.
fn imported(module: &Module, text: &str) -> Vec<Module> {
    let uses = text.split("\nuse ").skip(1).filter_map(|rest| Some(rest.split_once(';')?.0));
    let paths = uses.flat_map(|path| {
        let (stem, names) = path.split_once('{').unwrap_or(("", path));
        names.split([',', '}']).map(move |name| format!("{stem}{}", name.trim()))
    });
    let resolved = |path: String| {
        let (start, rest) = path.split_once("::")?;
        let base = match start {
            "crate" => &[],
            "self" => &module[..],
            "super" => &module[..module.len() - 1],
            _ => return None,
        };
        Some(base.iter().cloned().chain(rest.split("::").map(String::from)).collect())
    };
    paths.filter_map(resolved).collect()
}

/// For each file, the others that it imports.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let mut files = BTreeMap::new();
    sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut files);
    let file_of = |path: Module| {
        (1..=path.len()).rev().map(|end| path[..end].to_vec()).find(|it| files.contains_key(it))
    };
    let of_file = |(module, text): (&Module, &String)| {
        (module.clone(), imported(module, text).into_iter().filter_map(file_of).collect())
    };
    files.iter().map(of_file).collect()
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut left = imports();
    assert!(left[&vec!["input".to_owned()]].contains(&vec!["scans".to_owned()]));
    while let Some(leaf) = left.keys().find(|it| left[*it].iter().all(|to| !left.contains_key(to)))
    {
        left.remove(&leaf.clone());
    }
    assert_eq!(Vec::from_iter(left.keys()), Vec::<&Module>::new());
}

#[test]
fn no_layer_imports_a_later_one() {
    let layer = |module: &Module| LAYERS.iter().position(|name| module[0] == *name);
    for (from, others) in imports().iter().filter(|(from, _)| layer(from).is_some()) {
        for to in others {
            assert!(layer(to) <= layer(from), "{from:?} imports {to:?}");
        }
    }
}
