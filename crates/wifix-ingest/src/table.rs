//! The third layer: a table of any format, as a head and batches of cells.

pub(crate) mod batch;
pub(crate) mod cells;
pub(crate) mod head;
mod lines;
pub(crate) mod open;

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::{Builder, ScopedJoinHandle};

use polars::prelude::DataFrame;

use self::batch::{Batch, Fit};
use self::head::Head;
use self::lines::Dialect;
use crate::bytes::text::{Block, Text};
use crate::error::{Error, Result};
use crate::format::csv::Separator;
use crate::format::parquet::Parquet;
use crate::format::workbook;
use crate::limits;
use crate::notes::Notes;
use crate::options::ReadOptions;
use crate::role::Role;

/// How many cells and rows, at most, the columns are judged by.
const SAMPLE_CELLS: usize = 250_000;
const SAMPLE_ROWS: usize = 2048;
/// A part of a frame has about as many cells and rows as a block of text.
const PART_CELLS: usize = 2 << 20;
const PART_ROWS: usize = 4096;
/// More parts than this at once would cost memory, and the reading of them is the limit by then.
const MOST_PARTS: usize = 8;

pub(crate) struct Table<'a> {
    pub head: Head,
    /// The first rows of data.
    pub sample: Batch,
    pub rows: Rows<'a>,
}

/// The rows of a table that are yet to be read.
pub(crate) enum Rows<'a> {
    Lines(Text<'a>, Arc<Dialect>),
    /// What is left of a frame, the number of its first row, and the file that has more.
    Frames(DataFrame, usize, Option<Parquet>),
}

/// Some rows, which any thread can parse.
pub(crate) enum Part {
    Lines(Block, Arc<Dialect>),
    Frame(DataFrame, usize),
}

impl<'a> Table<'a> {
    pub fn of_text(mut text: Text<'a>, options: &ReadOptions, notes: &mut Notes) -> Result<Self> {
        let separator = Separator::of(text.peek()?);
        Self::of_lines(text, separator, None, options, notes)
    }

    pub fn of_sheet(
        (mut text, width): (Text<'a>, usize),
        options: &ReadOptions,
        notes: &mut Notes,
    ) -> Result<Self> {
        text.peek()?;
        Self::of_lines(text, workbook::SEPARATOR, Some(width), options, notes)
    }

    fn of_lines(
        mut text: Text<'a>,
        separator: Separator,
        sheet_width: Option<usize>,
        options: &ReadOptions,
        notes: &mut Notes,
    ) -> Result<Self> {
        let (head, dialect, block) =
            Dialect::find(&mut text, separator, sheet_width, options, notes)?;
        let sample = dialect.sample(&block, sample_rows(&head))?;
        text.put_back(block);
        Ok(Self { head, sample, rows: Rows::Lines(text, Arc::new(dialect)) })
    }

    pub fn of_parquet(mut file: Parquet, notes: &mut Notes) -> Result<Self> {
        notes.columns.extend(file.unread.drain(..).map(|name| (Role::Ignore, name)));
        let first = file.next_slice()?.unwrap_or_default();
        Self::of_frames(first, Some(file))
    }

    pub fn of_frame(frame: &DataFrame, options: &ReadOptions) -> Result<Self> {
        let table = Self::of_frames(frame.clone(), None)?;
        Ok(if options.no_header {
            Self { head: Head::numbered(frame.width()), ..table }
        } else {
            table
        })
    }

    fn of_frames(first: DataFrame, more: Option<Parquet>) -> Result<Self> {
        limits::check(first.width(), limits::COLUMNS, "columns")?;
        if first.width() == 0 || first.height() == 0 {
            return Err(Error::empty("it has no rows"));
        }
        let head = Head::named(first.columns().iter().map(|column| column.name().to_string()));
        let sample = Batch::of_frame(&first.head(Some(sample_rows(&head))), 1)?;
        Ok(Self { head, sample, rows: Rows::Frames(first, 1, more) })
    }
}

fn sample_rows(head: &Head) -> usize {
    (SAMPLE_CELLS / head.names.len().max(1)).min(SAMPLE_ROWS)
}

impl Rows<'_> {
    fn next_part(&mut self) -> Result<Option<Part>> {
        match self {
            Self::Lines(text, dialect) => {
                let block = dialect.separator.next_block(text)?;
                Ok(block.map(|block| Part::Lines(block, dialect.clone())))
            }
            Self::Frames(rest, first_row, more) => {
                if rest.height() == 0 {
                    // The old slice is freed before the next is read.
                    *rest = DataFrame::default();
                    let next = more.as_mut().map(Parquet::next_slice).transpose()?;
                    *rest = next.flatten().unwrap_or_default();
                }
                let rows = (PART_CELLS / rest.width().max(1)).min(PART_ROWS).min(rest.height());
                let part = rest.slice(0, rows);
                *rest = rest.slice(rows as i64, usize::MAX);
                *first_row += rows;
                Ok((rows > 0).then(|| Part::Frame(part, *first_row - rows)))
            }
        }
    }

    /// Calls `read` on several parts at a time, and `take` on what it gives, in order.
    pub fn map_parts<T: Send>(
        &mut self,
        read: impl Fn(&Part) -> T + Sync,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        // Threads of our own, since one of rayon's takes on more work while it waits for polars.
        let (read, threads) = (&read, rayon::current_num_threads());
        let most = (2 * threads - 1).min(MOST_PARTS);
        let mut finish = |thread: ScopedJoinHandle<T>| {
            take(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        };
        std::thread::scope(|scope| {
            let mut running = VecDeque::new();
            while let Some(part) = self.next_part()? {
                if running.len() == most {
                    running.pop_front().map(&mut finish).transpose()?;
                }
                running.push_back(Builder::new().spawn_scoped(scope, move || read(&part))?);
            }
            running.into_iter().try_for_each(finish)
        })
    }

    /// Calls `each` with every batch of rows, in order.
    pub fn for_each_batch(
        &mut self,
        fit: &Fit,
        notes: &mut Notes,
        mut each: impl FnMut(&Batch, &mut Notes) -> Result<()>,
    ) -> Result<()> {
        // Ragged rows are filled up to the longest, so only one batch of those is held at a time.
        if fit.is_open_ended {
            while let Some(part) = self.next_part()? {
                part.for_each_batch(fit, notes, |batch, notes| each(&batch, notes))?;
            }
            return Ok(());
        }
        let parse = |part: &Part| -> Result<_> {
            let (mut batches, mut notes) = (Vec::new(), Notes::default());
            part.for_each_batch(fit, &mut notes, |batch, _| {
                batches.push(batch);
                Ok(())
            })?;
            Ok((batches, notes))
        };
        self.map_parts(parse, |parsed| {
            let (batches, own_notes) = parsed?;
            notes.merge(own_notes);
            batches.into_iter().try_for_each(|batch| each(&batch, notes))
        })
    }

    /// Whether decimal commas and thousands separators would look alike in it.
    pub fn has_commas_between_cells(&self) -> bool {
        matches!(self, Self::Lines(_, dialect) if dialect.separator.0 == b',')
    }
}

impl Part {
    /// Parses the rows, and counts the lines that are not data.
    pub fn for_each_batch(
        &self,
        fit: &Fit,
        notes: &mut Notes,
        mut each: impl FnMut(Batch, &mut Notes) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::Lines(block, dialect) => dialect.for_each_batch(block, fit, notes, each),
            Self::Frame(rows, first) => each(Batch::of_frame(rows, *first)?, notes),
        }
    }
}
