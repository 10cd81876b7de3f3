//! From bytes to blocks of whole lines, within the limits.

use std::cell::Cell;
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::rc::Rc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::{ErrorKind, Result, limits};

const BLOCK_BYTES: usize = 1 << 20;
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
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Self::new(io::stdin().lock());
        }
        let file = File::open(path)?;
        check_size(file.metadata()?.len())?;
        Self::new(file)
    }

    pub fn new(reader: impl Read + 'a) -> Result<Self> {
        let stored_bytes = Rc::new(Cell::new(0));
        let mut reader = Counted { reader, bytes: stored_bytes.clone() };
        let mut magic = Vec::new();
        reader.by_ref().take(2).read_to_end(&mut magic)?;
        let is_gzip = magic == [0x1f, 0x8b];
        let reader = io::Cursor::new(magic).chain(reader);
        let reader: Box<dyn Read> =
            if is_gzip { Box::new(MultiGzDecoder::new(reader)) } else { Box::new(reader) };
        let reader =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
        Ok(Self {
            reader: Box::new(reader),
            stored_bytes,
            text_bytes: 0,
            pending: Vec::new(),
            after_return: false,
            next_line: 1,
            put_back: VecDeque::new(),
            is_cut: false,
        })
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
        check_size(self.text_bytes)?;
        if self.text_bytes > limits::LINE_BYTES as u64 + limits::EXPANSION * self.stored_bytes.get()
        {
            let what = "times its size once decompressed";
            return Err(ErrorKind::Limit { limit: limits::EXPANSION, what }.into());
        }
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

fn check_size(bytes: u64) -> Result<()> {
    if bytes > limits::FILE_BYTES {
        return Err(ErrorKind::Limit { limit: limits::FILE_BYTES, what: "bytes in a file" }.into());
    }
    Ok(())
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
