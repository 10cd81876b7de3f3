//! What kind of file this is, told from its first bytes.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;
use std::rc::Rc;

use flate2::read::MultiGzDecoder;
use wifix_core::store;

use super::text::Text;
use crate::error::{Error, Result};
use crate::limits;

const GZIP: &[u8] = b"\x1f\x8b";
const PARQUET: &[u8] = b"PAR1";
const ZIP: &[u8] = b"PK\x03\x04";
const OLD_EXCEL: &[u8] = b"\xd0\xcf\x11\xe0";

/// A file, ready for the reader of its kind.
pub(crate) enum Source<'a> {
    Text(Text<'a>),
    /// Parquet is read from its end, so it must be on disk or in memory.
    ParquetFile(File),
    ParquetBytes(Vec<u8>),
    Zip(Vec<u8>),
}

impl<'a> Source<'a> {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Self::new(io::stdin().lock());
        }
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        limits::check_file(metadata.len(), 0)?;
        let start = start_of(&mut file)?;
        if start.starts_with(PARQUET) && metadata.is_file() {
            file.rewind()?;
            return Ok(Self::ParquetFile(file));
        }
        Self::new(Cursor::new(start).chain(file))
    }

    pub fn new(reader: impl Read + 'a) -> Result<Self> {
        let stored_bytes = Rc::new(Cell::new(0));
        let mut reader: Box<dyn Read> = Box::new(Counted { reader, bytes: stored_bytes.clone() });
        let mut start = start_of(&mut reader)?;
        if start.starts_with(GZIP) {
            reader = Box::new(MultiGzDecoder::new(Cursor::new(start).chain(reader)));
            start = start_of(&mut reader)?;
        }
        let whole = Cursor::new(start.clone()).chain(reader);
        if start.starts_with(PARQUET) {
            hold(whole, &stored_bytes).map(Self::ParquetBytes)
        } else if start.starts_with(ZIP) {
            hold(whole, &stored_bytes).map(Self::Zip)
        } else if start == store::MAGIC {
            Err(Error::invalid("this is a model, and scans are wanted here"))
        } else if start.starts_with(OLD_EXCEL) {
            Err(Error::invalid("this is an .xls or encrypted workbook; save it as a plain .xlsx"))
        } else {
            Ok(Self::Text(Text::new(whole, stored_bytes)))
        }
    }
}

fn start_of(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    reader.take(store::MAGIC.len() as u64).read_to_end(&mut start)?;
    Ok(start)
}

/// All the bytes, within the limits.
fn hold(mut reader: impl Read, stored_bytes: &Cell<u64>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while reader.by_ref().take(1 << 20).read_to_end(&mut bytes)? > 0 {
        limits::check(bytes.len(), limits::HELD_BYTES, "bytes in a file that is held whole")?;
        limits::check_file(stored_bytes.get(), bytes.len() as u64)?;
    }
    Ok(bytes)
}

struct Counted<R> {
    reader: R,
    bytes: Rc<Cell<u64>>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.bytes.set(self.bytes.get() + count as u64);
        Ok(count)
    }
}
