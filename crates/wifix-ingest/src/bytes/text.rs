//! From bytes to blocks of whole lines, within the limits.

use std::cell::Cell;
use std::collections::VecDeque;
use std::io::{Cursor, Read};
use std::rc::Rc;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Error, Result};
use crate::limits;

const BLOCK_BYTES: usize = 2 << 20;
/// Short lines take far more memory as scans than as text, so a block has few enough of them.
const BLOCK_LINES: usize = 2048;
const READ_BYTES: usize = 1 << 16;

/// Whole lines, each ending in `\n`.
pub(crate) struct Block {
    pub first_line: usize,
    pub text: String,
}

impl Block {
    /// Each line with its number.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        (self.first_line..).zip(self.text.split_terminator('\n'))
    }
}

/// A file's text, decompressed and with one kind of line end.
pub(crate) struct Text<'a> {
    reader: Box<dyn Read + 'a>,
    stored_bytes: Rc<Cell<u64>>,
    text_bytes: u64,
    pending: Vec<u8>,
    after_return: bool,
    next_line: usize,
    put_back: VecDeque<Block>,
    /// Whether the input has ended in the middle of a line.
    pub is_cut: bool,
}

impl<'a> Text<'a> {
    /// `stored_bytes` counts what `reader` has taken from its file, which may be compressed.
    pub fn new(reader: impl Read + 'a, stored_bytes: Rc<Cell<u64>>) -> Self {
        let reader =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
        Self {
            reader: Box::new(reader),
            stored_bytes,
            text_bytes: 0,
            pending: Vec::new(),
            after_return: false,
            next_line: 1,
            put_back: VecDeque::new(),
            is_cut: false,
        }
    }

    /// Text that is in memory already.
    pub fn of(text: Vec<u8>) -> Self {
        let length = text.len() as u64;
        Self::new(Cursor::new(text), Rc::new(length.into()))
    }

    /// The first block that is not blank. It stays the next block.
    pub fn peek(&mut self) -> Result<&Block> {
        while let Some(block) = self.next_block()? {
            if block.text.bytes().take(512).filter(|byte| *byte < b'\t').count() > 8 {
                return Err(Error::invalid("this is not UTF-8 text"));
            } else if !block.text.trim_start().is_empty() {
                self.put_back(block);
                return Ok(&self.put_back[0]);
            }
        }
        Err(Error::empty("it is empty"))
    }

    /// Makes this the next block again.
    pub fn put_back(&mut self, block: Block) {
        self.put_back.push_front(block);
    }

    pub fn next_block(&mut self) -> Result<Option<Block>> {
        if let Some(block) = self.put_back.pop_front() {
            return Ok(Some(block));
        }
        let (mut searched, mut end, mut lines) = (0, 0, 0);
        loop {
            for at in
                memchr::memchr_iter(b'\n', &self.pending[searched..]).take(BLOCK_LINES - lines)
            {
                (end, lines) = (searched + at + 1, lines + 1);
            }
            searched = self.pending.len();
            limits::check(searched - end, limits::LINE_BYTES, "bytes in a line")
                .map_err(|error| error.on_line(self.next_line + lines))?;
            if lines == BLOCK_LINES || end >= BLOCK_BYTES {
                break;
            } else if !self.read_more()? {
                if end == searched {
                    break;
                }
                self.is_cut = true;
                self.pending.push(b'\n');
            }
        }
        // The next block is likely to be as long as this one, so it is given its room at once.
        let mut rest = Vec::with_capacity(end.min(BLOCK_BYTES) + 2 * READ_BYTES);
        rest.extend_from_slice(&self.pending[end..]);
        self.pending.truncate(end);
        let bytes = std::mem::replace(&mut self.pending, rest);
        // Network names are arbitrary bytes. A label that this damages is refused later.
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        self.next_line += lines;
        Ok((lines > 0).then_some(Block { first_line: self.next_line - lines, text }))
    }

    /// Calls `each` with every remaining line, and puts the line's number in its errors.
    pub fn for_each_line(&mut self, mut each: impl FnMut(&str) -> Result<()>) -> Result<()> {
        while let Some(block) = self.next_block()? {
            for (number, line) in block.lines() {
                each(line).map_err(|error| error.on_line(number))?;
            }
        }
        Ok(())
    }

    fn read_more(&mut self) -> Result<bool> {
        let start = self.pending.len();
        self.pending.reserve(READ_BYTES);
        let count = self.reader.by_ref().take(READ_BYTES as u64).read_to_end(&mut self.pending)?;
        self.text_bytes += count as u64;
        limits::check_file(self.stored_bytes.get(), self.text_bytes)?;
        if self.after_return || memchr::memchr(b'\r', &self.pending[start..]).is_some() {
            let fresh = self.pending.split_off(start);
            self.append_without_returns(&fresh);
        }
        Ok(count > 0)
    }

    fn append_without_returns(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            if std::mem::take(&mut self.after_return) {
                bytes = bytes.strip_prefix(b"\n").unwrap_or(bytes);
            }
            let Some(at) = memchr::memchr(b'\r', bytes) else { break };
            self.pending.extend_from_slice(&bytes[..at]);
            self.pending.push(b'\n');
            (bytes, self.after_return) = (&bytes[at + 1..], true);
        }
        self.pending.extend_from_slice(bytes);
    }
}

/// Whether a line is blank, a comment, or the fence of a pasted code block.
pub(crate) fn is_remark(line: &str) -> bool {
    let line = line.trim_start();
    line.is_empty() || line.starts_with("```") || line.starts_with("//")
}

/// Whether a text has this byte. On long lines it is several times as quick as `str::contains`.
pub(crate) fn has(byte: u8, text: &str) -> bool {
    memchr::memchr(byte, text.as_bytes()).is_some()
}

/// How often a byte occurs in a text.
pub(crate) fn count(byte: u8, text: &str) -> usize {
    memchr::memchr_iter(byte, text.as_bytes()).count()
}
