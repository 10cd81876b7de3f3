//! Cutting text into rows and cells, while keeping count of the lines.

use std::borrow::Cow;

use crate::text::{Block, Text};
use crate::{Error, Result, limits};

/// The cells of a row, trimmed and without their quotes.
pub(super) type Cells<'a> = Vec<Cow<'a, str>>;

/// What lies between cells. A space stands for any run of blanks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Separator(pub u8);

impl Separator {
    /// The next block, made long enough not to end inside a quoted cell.
    pub fn next_block(self, text: &mut Text) -> Result<Option<Block>> {
        let Some(mut block) = text.next_block()? else { return Ok(None) };
        let mut start = if count(b'"', &block.text) > 0 { 0 } else { block.text.len() };
        while let Some(length) = self.row_length(&block.text[start..]) {
            start += length + 1;
        }
        if start < block.text.len() {
            let line_at = |block: &Block, at| block.first_line + count(b'\n', &block.text[..at]);
            block.text.extend(text.next_block()?.map(|more| more.text));
            let unclosed =
                || Error::invalid("a quote is never closed").on_line(line_at(&block, start));
            let end = start + self.row_length(&block.text[start..]).ok_or_else(unclosed)? + 1;
            if end < block.text.len() {
                text.put_back(Block {
                    first_line: line_at(&block, end),
                    text: block.text.split_off(end),
                });
            }
        }
        Ok(Some(block))
    }

    /// Each row of a block, with the number of its first line.
    pub fn rows(self, block: &Block) -> impl Iterator<Item = (usize, &str)> + Clone {
        let (mut rest, mut next_line) = (block.text.as_str(), block.first_line);
        std::iter::from_fn(move || {
            let length = self.row_length(rest).or(rest.len().checked_sub(1))?;
            let (row, line) = (&rest[..length], next_line);
            (rest, next_line) = (&rest[length + 1..], line + 1 + count(b'\n', row));
            Some((line, row))
        })
    }

    /// The bytes before the first line end that is outside quotes.
    fn row_length(self, text: &str) -> Option<usize> {
        let (bytes, mut from) = (text.as_bytes(), 0);
        loop {
            let at = from + memchr::memchr2(b'\n', b'"', &bytes[from..])?;
            from = match bytes[at] {
                b'\n' => return Some(at),
                _ if self.opens_cell(&bytes[..at]) => at + 2 + quoted_length(&bytes[at + 1..])?,
                _ => at + 1,
            };
        }
    }

    /// Whether a quote that follows these bytes starts a cell. Elsewhere it is plain text.
    fn opens_cell(self, before: &[u8]) -> bool {
        let last = before.iter().rfind(|&&byte| byte != b' ' || self.0 == b' ');
        last.is_none_or(|&byte| byte == self.0 || byte == b'\n')
    }

    /// Replaces `cells` with those of `row`, stopping just past the limit on columns.
    pub fn split_into<'a>(self, row: &'a str, cells: &mut Cells<'a>) {
        cells.clear();
        let is_blanks = self.0 == b' ';
        let mut rest = if is_blanks { row.trim() } else { row };
        while cells.len() <= limits::COLUMNS {
            rest = &rest[rest.bytes().take_while(|&byte| byte == b' ').count()..];
            let inside =
                rest.strip_prefix('"').and_then(|text| text.get(..quoted_length(text.as_bytes())?));
            let after = &rest[inside.map_or(0, |inside| inside.len() + 2)..];
            let length = after.bytes().position(|byte| byte == self.0).unwrap_or(after.len());
            let bare = after[..length].trim();
            cells.push(match inside {
                None => bare.into(),
                Some(inside) if bare.is_empty() && !inside.contains('"') => inside.trim().into(),
                Some(inside) => (inside.replace("\"\"", "\"") + bare).trim().to_owned().into(),
            });
            let Some(next) = after.get(length + 1..) else { break };
            rest = next;
        }
    }

    pub fn split(self, row: &str) -> Cells<'_> {
        let mut cells = Vec::new();
        self.split_into(row, &mut cells);
        cells
    }
}

/// The bytes before the closing quote. Two quotes together stand for one.
fn quoted_length(bytes: &[u8]) -> Option<usize> {
    let mut from = 0;
    loop {
        let at = from + memchr::memchr(b'"', &bytes[from..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        from = at + 2;
    }
}

pub(super) fn count(byte: u8, text: &str) -> usize {
    memchr::memchr_iter(byte, text.as_bytes()).count()
}
