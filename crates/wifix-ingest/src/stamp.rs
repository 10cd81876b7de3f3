//! Telling that a file has changed without reading it.

use std::fs::{File, Metadata};
use std::path::Path;
use std::time::SystemTime;

/// What tells one version of a file from the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stamp {
    bytes: u64,
    modified: Option<SystemTime>,
    /// The inode and its change time, which differ even if a copy kept the size and the date.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Stamp {
    /// `None` if the file cannot be opened, so that it is seen to change once it can.
    pub fn of_path(path: &Path) -> Option<Self> {
        let file = path.metadata().ok().filter(|file| file.is_file() && File::open(path).is_ok());
        file.as_ref().map(Self::of)
    }

    pub(crate) fn of(file: &Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Self {
            bytes: file.len(),
            modified: file.modified().ok(),
            #[cfg(unix)]
            inode: (file.ino(), file.ctime(), file.ctime_nsec()),
        }
    }
}
