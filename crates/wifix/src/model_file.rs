//! The model file: a header of 24 bytes, then the contents in MessagePack.
//!
//! The header is the magic, the format version, and the length and CRC-32 of the contents, with
//! numbers in little-endian order.

mod v1;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use wifix_core::store::{self, MAGIC};

use crate::locator::Contents;
use crate::{Error, Locator, Result, write_whole};

const HEADER_BYTES: u64 = 24;
const MAX_BYTES: u64 = 2 << 30;

impl Locator {
    /// The version of the model files that this release writes, and the newest that it reads.
    pub const FORMAT_VERSION: u32 = 2;

    /// Whether a file starts as a model does.
    pub fn is_model_file(path: impl AsRef<Path>) -> bool {
        let mut start = [0; MAGIC.len()];
        path.as_ref().is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == *MAGIC
    }

    /// The bytes of the model file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let contents = store::to_bytes(&self.0)?;
        let length = check_length(contents.len() as u64)?.to_le_bytes();
        let (version, sum) =
            (Self::FORMAT_VERSION.to_le_bytes(), crc32fast::hash(&contents).to_le_bytes());
        Ok([MAGIC.as_slice(), &version, &length, &sum, &contents].concat())
    }

    /// Reads and validates the bytes of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        read(bytes)
    }

    /// Reads and validates a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        File::open(&path)
            .map_err(Error::from)
            .and_then(read)
            .map_err(|cause| cause.in_file(path.as_ref()))
    }

    /// Writes the model file. Whatever happens, `path` holds either its old or its new contents.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        write_whole(path, &self.to_bytes().map_err(|cause| cause.in_file(path))?)
    }
}

fn refuse<T>(reason: impl Into<String>) -> Result<T> {
    Err(Error::Model(reason.into()))
}

fn check_length(length: u64) -> Result<u64> {
    if length > MAX_BYTES {
        return refuse(format!("a model of {length} bytes is damaged, or over the limit of 2 GB"));
    }
    Ok(length)
}

fn read(mut source: impl Read) -> Result<Locator> {
    let (version, length, sum) = read_header(&mut source)?;
    // A damaged length must not reserve gigabytes.
    let mut bytes = Vec::with_capacity(length.min(64 << 20) as usize + 1);
    let found = source.take(length + 1).read_to_end(&mut bytes)? as u64;
    if found < length {
        return refuse(format!("the model is cut short: it has {found} of its {length} bytes"));
    }
    if found > length || crc32fast::hash(&bytes) != sum {
        return refuse("the model is damaged or was altered: its checksum does not match");
    }
    if version == 1 {
        bytes = v1::migrate(&bytes)?;
    }
    let contents: Contents = store::from_bytes(&bytes)?;
    contents.validate()?;
    Ok(Locator(contents))
}

/// The format version, and the length and the checksum of the contents.
fn read_header(source: impl Read) -> Result<(u64, u64, u32)> {
    let mut header = Vec::new();
    source.take(HEADER_BYTES).read_to_end(&mut header)?;
    if header.is_empty() {
        return refuse("the model file is empty");
    }
    if !header.starts_with(MAGIC) && !MAGIC.starts_with(&header) {
        return refuse("this is not a wifix model; `wifix train` makes one");
    }
    if (header.len() as u64) < HEADER_BYTES {
        return refuse("the model is cut short, in its header");
    }
    let number =
        |bytes: &[u8]| bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte));
    let (version, newest) = (number(&header[8..12]), u64::from(Locator::FORMAT_VERSION));
    if version > newest {
        return refuse(format!(
            "the model has format version {version}, newer than the {newest} that this wifix reads: upgrade wifix"
        ));
    }
    if version == 0 {
        return refuse("the model is damaged: there is no format version 0");
    }
    Ok((version, check_length(number(&header[12..20]))?, number(&header[20..]) as u32))
}
