//! Taking turns at a folder.

use std::fs::{self, File};
use std::path::Path;

use crate::error::{Result, in_file};

/// Makes the folder if need be, and keeps other writers out of it until the handle is dropped.
pub(crate) fn lock(folder: &Path) -> Result<File> {
    let take = || {
        fs::create_dir_all(folder)?;
        let file = File::create(folder.join(".lock"))?;
        file.lock().map(|()| file)
    };
    take().map_err(in_file(folder))
}
