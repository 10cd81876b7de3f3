//! The default pipeline with one part taken out at a time.

use anyhow::{Result, ensure};
use wifix::Pipeline;
use wifix::eval::Table;

use super::{Measured, evaluate, fusion, geometric_mean, percent};

/// The branches of the default pipeline that answer where there are coordinates, in order.
const BRANCHES: [&str; 3] = ["radio map", "local ridge", "network"];

/// A row's name, some text of the pipeline file, and what replaces it.
const EDITS: [(&str, &str, &str); 4] = [
    ("No tuning", "tune = true", "tune = false"),
    ("No nodes between points", "fill_gaps = true", "fill_gaps = false"),
    (
        "Access points count alike in the map",
        "weigh_access_points = true",
        "weigh_access_points = false",
    ),
    ("No device offset in the map", "device_offset = 3.2", "device_offset = 0.0"),
];

/// Each variant's mean error over the peer's. The first site's floors are given too.
pub(super) fn table(sites: &[Measured]) -> Result<Table> {
    let whole = fusion()?.text().to_owned();
    let mut variants = vec![("The whole".to_owned(), whole.clone())];
    for (branch, name) in BRANCHES.into_iter().enumerate() {
        variants
            .push((format!("Without the {name}"), with_branches(&whole, |other| other != branch)?));
        variants
            .push((format!("The {name} alone"), with_branches(&whole, |other| other == branch)?));
    }
    for (name, from, to) in EDITS {
        ensure!(whole.contains(from), "the default pipeline no longer has `{from}`");
        variants.push((name.into(), whole.replace(from, to)));
    }

    let names = sites.iter().map(|site| site.name);
    let mut table = Table::new(["Variant"].into_iter().chain(names).chain(["Mean", "uji floor"]));
    for (name, text) in variants {
        eprintln!("ablation: {name}");
        let pipeline = Pipeline::from_toml(&text)?;
        let results = sites.iter().map(|site| evaluate(&pipeline, &site.scans));
        let results = results.collect::<Result<Vec<_>>>()?;
        let ratios = || sites.iter().zip(&results).map(|(site, result)| site.ratio(result));
        let figures = ratios().chain([geometric_mean(ratios())]).map(|ratio| format!("{ratio:.3}"));
        table.push([name].into_iter().chain(figures).chain([percent(results[0].floor_hit_rate)]));
    }
    Ok(table)
}

/// The pipeline with only those of its fused branches that `keep` accepts.
fn with_branches(text: &str, keep: impl Fn(usize) -> bool) -> Result<String> {
    let edited = Pipeline::from_toml(text)?.edited(|kind, stage| {
        let lists = stage.iter_mut().filter_map(|(_, value)| value.as_array_mut());
        for list in lists.filter(|_| kind == "fuse") {
            *list = list.drain(..).enumerate().filter(|it| keep(it.0)).map(|it| it.1).collect();
        }
    })?;
    Ok(edited.text().into())
}
