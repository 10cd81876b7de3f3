//! Parquet files, a slice of rows at a time.

use std::io::{Cursor, Read, SeekFrom};

use polars::io::mmap::MmapBytesReader;
use polars::io::parquet::metadata::FileMetadataRef;
use polars::prelude::{ArrowDataType, DataFrame, ParquetReader, SerReader};
use polars_parquet::parquet::page::CompressedPage;
use polars_parquet::parquet::read::PageReader;

use crate::error::{Error, Result, decode, quoted};
use crate::limits;

const FORMAT: &str = "Parquet";
/// A slice is dense in memory, so it is kept to this many cells and rows.
const SLICE_CELLS: usize = 6 << 20;
const SLICE_ROWS: usize = 1 << 16;

pub(crate) struct Parquet {
    file: Box<dyn MmapBytesReader>,
    metadata: FileMetadataRef,
    /// The columns of plain values. Lists and structures are not read.
    columns: Vec<usize>,
    /// The names of the others.
    pub unread: Vec<String>,
    next_row: usize,
}

impl Parquet {
    pub fn open(mut file: Box<dyn MmapBytesReader>) -> Result<Self> {
        let mut reader = ParquetReader::new(&mut file);
        let metadata = decode(FORMAT, || reader.get_metadata().cloned())?;
        let schema = decode(FORMAT, || reader.schema())?;
        limits::check(schema.len(), limits::COLUMNS, "columns")?;

        let (mut columns, mut unread) = (Vec::new(), Vec::new());
        for (column, field) in schema.iter_values().enumerate() {
            let is_dictionary = matches!(field.dtype(), ArrowDataType::Dictionary(..));
            if *field.dtype() == ArrowDataType::Float16 {
                let reason = "16-bit floats are not read; save them as 32-bit ones";
                return Err(Error::invalid(reason).in_column(quoted(&field.name)));
            } else if field.dtype().is_nested() && !is_dictionary {
                unread.push(field.name.to_string());
            } else {
                columns.push(column);
            }
        }
        let mut parquet = Self { file, metadata, columns, unread, next_row: 0 };
        parquet.check_pages().map(|()| parquet)
    }

    /// polars reserves memory for as many values as a page claims, and a damaged claim would abort
    /// the process. So the pages' headers are held to the footer and to the limits first.
    fn check_pages(&mut self) -> Result<()> {
        let (stored, mut unpacked) = (self.file.seek(SeekFrom::End(0))?, 0);
        for group in &self.metadata.row_groups {
            limits::check(group.num_rows(), i32::MAX as usize, "rows in a row group")?;
            for chunk in group.parquet_columns() {
                let range = decode(FORMAT, || Ok::<_, Error>(chunk.byte_range()))?;
                let (mut bytes, length) = (Vec::new(), range.end.saturating_sub(range.start));
                self.file.seek(SeekFrom::Start(range.start.min(stored)))?;
                bytes.reserve(length.min(stored) as usize);
                self.file.by_ref().take(length).read_to_end(&mut bytes)?;
                let is_flat = chunk.descriptor().descriptor.max_rep_level == 0;
                let mut pages =
                    PageReader::new(Cursor::new(bytes.into()), chunk, Vec::new(), usize::MAX);
                while let Some(page) = decode(FORMAT, || pages.next().transpose())? {
                    let CompressedPage::Data(page) = page else { continue };
                    if is_flat && page.num_values() > group.num_rows() {
                        return Err(damaged());
                    }
                    unpacked += page.uncompressed_size() as u64;
                    limits::check_file(stored, unpacked)?;
                }
            }
        }
        Ok(())
    }

    /// The next rows. Even a file with none gives one slice, which has the names of its columns.
    pub fn next_slice(&mut self) -> Result<Option<DataFrame>> {
        if self.next_row >= self.metadata.num_rows.max(1) {
            return Ok(None);
        }
        let rows = (SLICE_CELLS / self.columns.len().max(1)).min(SLICE_ROWS);
        let mut reader = ParquetReader::new(&mut self.file)
            .with_projection(Some(self.columns.clone()))
            .with_slice(Some((self.next_row, rows)));
        reader.set_metadata(self.metadata.clone());
        let slice = decode(FORMAT, || reader.finish())?;
        if slice.columns().iter().any(|column| column.len() != slice.height()) {
            return Err(damaged());
        }
        // A damaged file may claim more rows than it has.
        self.next_row = if slice.height() < rows { usize::MAX } else { self.next_row + rows };
        Ok(Some(slice))
    }
}

fn damaged() -> Error {
    Error::invalid("it cannot be read as Parquet: it is damaged")
}
