//! The second layer: each format, in a file of its own, as raw scans or as rows of cells.
//!
//! To add a format of scans, write its file and give it a line in [`FORMATS`].

mod airport;
pub(crate) mod csv;
mod esp;
mod iw;
mod iwlist;
pub(crate) mod json;
mod netsh;
mod nmcli;
pub(crate) mod pairs;
pub(crate) mod parquet;
mod pedometer;
pub(crate) mod raw;
mod scanner;
mod sensor_log;
mod walk;
mod waypoints;
pub(crate) mod workbook;

use self::raw::Collector;
use crate::bytes::text::{Block, Text, is_remark};
use crate::error::Result;
use crate::notes::Format;

/// How far down a format's own line may be.
const TOP_LINES: usize = 100;

type IsOwnLine = fn(&str) -> bool;
pub(crate) type Reader = fn(Text, &mut dyn Collector) -> Result<()>;

/// The formats that are known by a line which no other has.
const FORMATS: [(Format, IsOwnLine, Reader); 8] = [
    (Format::Walk, walk::is_own_line, walk::read),
    (Format::SensorLog, sensor_log::is_own_line, sensor_log::read),
    (Format::Iw, iw::is_own_line, iw::read),
    (Format::Iwlist, iwlist::is_own_line, iwlist::read),
    (Format::Netsh, netsh::is_own_line, netsh::read),
    (Format::Airport, airport::is_own_line, airport::read),
    (Format::Esp, esp::is_own_line, esp::read),
    (Format::Nmcli, nmcli::is_own_line, nmcli::read),
];

/// The format that a text's first lines show, with its reader. Any other text is a table.
pub(crate) fn recognise(start: &Block) -> Option<(Format, Reader)> {
    let lines = start.lines().map(|(_, line)| line).filter(|line| !is_remark(line));
    let mut lines = lines.take(TOP_LINES).peekable();
    if lines.peek().is_some_and(|first| json::opens_document(first)) {
        return Some((Format::Json, json::read));
    }
    let owner = |line| FORMATS.into_iter().find(|(_, is_own_line, _)| is_own_line(line));
    lines.find_map(owner).map(|(format, _, read)| (format, read))
}
