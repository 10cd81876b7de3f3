//! Finished work, kept under a checksum of all that it depends on.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use wifix_core::Survey;

use crate::{Error, Result, write_whole};

/// A folder with a file for each finished job, so that an interrupted run goes on where it was.
#[derive(Debug, Clone)]
pub struct Cache {
    folder: PathBuf,
    program: String,
    /// Use results even if the program or the number of threads has changed since.
    pub keeps_stale: bool,
}

impl Cache {
    /// A cache for the running program. Once that is built again with a change, results are stale.
    pub fn new(folder: PathBuf) -> Result<Self> {
        Self::of_program(folder, &std::env::current_exe()?)
    }

    /// A cache for the code in this file, such as a library that another program has loaded.
    pub fn of_program(folder: PathBuf, program: &Path) -> Result<Self> {
        let code = fs::read(program).map_err(|cause| Error::from(cause).in_file(program))?;
        fs::create_dir_all(&folder).map_err(|cause| Error::from(cause).in_file(&folder))?;
        Ok(Self { folder, program: hexadecimal(Sha256::new_with_prefix(code)), keeps_stale: false })
    }

    /// The SHA-256 of the program.
    pub fn program(&self) -> &str {
        &self.program
    }

    /// The result of `work`, which `job` must describe in full. A damaged file is worked out again.
    pub fn get_or_insert<T: Serialize + DeserializeOwned>(
        &self,
        job: &str,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let path = self.folder.join(hexadecimal(Sha256::new_with_prefix(job)));
        let maker = format!("{} {}", self.program, rayon::current_num_threads());
        let stored = fs::read(&path).ok().and_then(|bytes| {
            let (checksum, body) = bytes.split_first_chunk()?;
            (crc32fast::hash(body).to_le_bytes() == *checksum)
                .then(|| rmp_serde::from_slice::<(String, T)>(body).ok())?
        });
        if let Some((_, result)) = stored.filter(|(by, _)| self.keeps_stale || *by == maker) {
            return Ok(result);
        }
        let result = work()?;
        let body = rmp_serde::to_vec(&(maker, &result)).map_err(std::io::Error::other)?;
        write_whole(&path, &[&crc32fast::hash(&body).to_le_bytes(), &body[..]].concat())?;
        Ok(result)
    }
}

pub(super) fn checksum_of_scans(scans: &Survey) -> String {
    let mut hash = Sha256::new_with_prefix(format!("{:?}", scans.access_points()));
    for (scan, labels) in scans.labels().iter().enumerate() {
        hash.update(format!("{labels:?}"));
        for (number, dbm) in scans.readings(scan) {
            hash.update([number.to_le_bytes(), dbm.to_le_bytes()].as_flattened());
        }
    }
    hexadecimal(hash)
}

fn hexadecimal(hash: Sha256) -> String {
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
