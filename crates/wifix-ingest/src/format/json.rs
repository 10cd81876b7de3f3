//! JSON input: one document, or one a line.

mod fields;
mod node;
mod readings;
mod shapes;

use std::cell::LazyCell;

use serde_json::value::RawValue;

use self::node::{Node, invalid};
use self::readings::NO_READINGS;
pub(crate) use self::shapes::Context;
use self::shapes::{Content, Shapes};
use crate::bytes::text::{Block, Text, count, is_remark};
use crate::error::{Error, Result, quoted};
use crate::format::raw::{Collector, RawScan, Reading};
use crate::limits;
use crate::notes::{Notes, Omission};
use crate::options::ReadOptions;
use crate::value::time::TimeStyle;

/// What some whole documents hold.
pub(crate) struct Documents {
    pub scans: Vec<RawScan>,
    /// They are a list of scans, or several documents, and not one scan alone.
    pub are_many: bool,
    pub notes: Notes,
}

/// The scans in some whole documents. If one is JSON of another kind, the error is `Empty`.
pub(crate) fn documents(text: &str, context: Context) -> Result<Documents> {
    let mut shapes = Shapes::new(context);
    let (mut scans, mut are_many) = (Vec::new(), false);
    let text = text.trim_end().trim_end_matches(',');
    for node in serde_json::Deserializer::from_str(text).into_iter::<Node>() {
        let node = node.map_err(|error| {
            let (line, column) = (error.line(), error.column());
            invalid(error).on_line(line.max(1)).in_column(column)
        })?;
        let content = shapes.content(node, 0).map_err(|error| {
            let offset = |item: &RawValue| item.get().as_ptr().addr() - text.as_ptr().addr();
            error.on_line(1 + count(b'\n', &text[..shapes.faulty_item.map_or(0, offset)]))
        })?;
        match content {
            Content::Scan(scan) => scans.push(scan),
            Content::Scans(inner) => {
                are_many = true;
                scans.extend(inner);
            }
            _ => return Err(Error::empty(NO_READINGS)),
        }
    }
    Ok(Documents { are_many: are_many || scans.len() > 1, scans, notes: shapes.notes })
}

/// The readings in an object of access points, or in a list of entries.
pub(crate) fn readings_in(text: &str) -> Result<Vec<Reading>> {
    let value = serde_json::from_str(text).map_err(invalid)?;
    readings::readings(value, "the list", &ReadOptions::default())
}

/// Whether this is the start, but not the whole, of a line as `record` writes it.
pub(crate) fn is_interrupted_record(line: &[u8]) -> bool {
    let opening = br#"{"readings""#;
    (line.starts_with(opening) || opening.starts_with(line))
        && serde_json::from_slice::<serde::de::IgnoredAny>(line).is_err_and(|error| {
            // A number that ends in its sign or point is reported as invalid, not as cut.
            error.is_eof() || line.ends_with(b"-") || line.ends_with(b".")
        })
}

/// Whether a file's first line starts JSON, and not a title or a name in brackets.
pub(super) fn opens_document(line: &str) -> bool {
    let inside = line.trim_start().strip_prefix(['{', '[']).map(str::trim_start);
    inside.is_some_and(|rest| rest.is_empty() || rest.starts_with(['"', '\'', '{', '[', '}', ']']))
}

pub(super) fn read(mut text: Text, scans: &mut dyn Collector) -> Result<()> {
    let mut document = Block { first_line: 1, text: String::new() };
    let (mut nesting, mut documents) = (Nesting::default(), 0);
    let mut without_scans = None;
    // JSON of another kind, beside the scans in a folder, need not have the keys.
    let mut unmatched = check_keys(text.peek()?, scans.options()).err();
    while let Some(block) = text.next_block()? {
        let style = LazyCell::new(|| TimeStyle::of_json(&block.text));
        for (number, line) in block.lines() {
            if document.text.is_empty() {
                if is_remark(line) {
                    continue;
                }
                document.first_line = number;
            }
            document.text.extend([line, "\n"]);
            limits::check(document.text.len(), limits::LINE_BYTES, "bytes in a JSON document")
                .and_then(|()| nesting.follow(line))
                .map_err(|error| error.on_line(number))?;
            if nesting.depth == 0 {
                if !read_documents(&document, || *style, scans)? {
                    without_scans.get_or_insert(document.first_line);
                } else if let Some(error) = unmatched.take() {
                    return Err(error);
                }
                documents += 1;
                document.text.clear();
            }
            if let Some(line) = without_scans.filter(|_| documents > 1) {
                return Err(Error::invalid(NO_READINGS).on_line(line));
            }
        }
    }
    let rest = document.text.trim_end();
    if documents > 0
        && text.is_cut
        && !rest.contains('\n')
        && is_interrupted_record(rest.as_bytes())
    {
        scans.notes().omit(Omission::CutLine, usize::from(!rest.is_empty()));
    } else {
        read_documents(&document, TimeStyle::default, scans)?;
    }
    without_scans.map_or(Ok(()), |_| Err(Error::empty(NO_READINGS)))
}

/// Refuses a `--column` that names no key, which is most likely a slip.
fn check_keys(start: &Block, options: &ReadOptions) -> Result<()> {
    let text = LazyCell::new(|| start.text.to_lowercase());
    let is_missing =
        |name: &&String| !text.contains(&format!("\"{}\"", name.trim().to_lowercase()));
    options.given_columns().map(|(_, name)| name).find(is_missing).map_or(Ok(()), |name| {
        Err(Error::invalid(format!("--column names {}, but it has no such key", quoted(name))))
    })
}

/// Reads whole documents, and tells whether each was of a shape that holds scans.
fn read_documents(
    block: &Block,
    style: impl Fn() -> TimeStyle,
    scans: &mut dyn Collector,
) -> Result<bool> {
    let context = Context::of_file(scans.options());
    let mut found = documents(&block.text, context);
    // Other records may show whether `01/02/2024` is in February.
    if found.as_ref().is_ok_and(|found| found.notes.omitted(Omission::Time) > 0) {
        found = documents(&block.text, Context { time_style: style(), ..context });
    }
    match found {
        Ok(found) => {
            scans.notes().merge(found.notes);
            found.scans.into_iter().try_for_each(|scan| scans.push(scan)).map(|()| true)
        }
        Err(error) if error.is_empty() => Ok(false),
        Err(error) => {
            let line = block.first_line + error.line.unwrap_or(1) - 1;
            Err(error.on_line(line))
        }
    }
}

/// Finds where a document ends, so that only one is in memory at a time.
#[derive(Default)]
struct Nesting {
    depth: usize,
}

impl Nesting {
    fn follow(&mut self, line: &str) -> Result<()> {
        let (mut bytes, mut in_string) = (line.bytes(), false);
        while let Some(byte) = bytes.next() {
            match byte {
                b'"' => in_string = !in_string,
                b'\\' => drop(bytes.next()),
                b'{' | b'[' if !in_string => {
                    self.depth += 1;
                    limits::check(self.depth, limits::NESTING, "levels of nesting")?;
                }
                b'}' | b']' if !in_string => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
        }
        Ok(())
    }
}
