//! The files of a folder that may hold scans.

use std::path::{Path, PathBuf};

use crate::error::Result;

/// Any other file in a folder is taken for a picture, a script or a note, and is not opened.
pub(crate) const EXTENSIONS: [&str; 12] = [
    "csv", "tsv", "txt", "log", "json", "jsonl", "jsons", "ndjson", "gz", "parquet", "xlsx", "ods",
];

/// The files in and below a folder, in the order of their names. Hidden ones are left out.
pub(crate) fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        let name = entry.file_name();
        // Excel keeps a `~$` file beside a workbook that is open.
        if name.as_encoded_bytes().starts_with(b".") || name.as_encoded_bytes().starts_with(b"~$") {
            continue;
        } else if entry.file_type()?.is_dir() {
            files.extend(files_in(&entry.path())?);
        } else {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}

pub(crate) fn may_hold_scans(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}
