//! JSON input: one document, or one a line.

mod shapes;

use serde::Deserialize;
use serde_json::Value;
use wifix_core::{Scan, Survey};

use self::shapes::Document;
use crate::input::is_remark;
use crate::raw::{Filter, RawScan, STALE_SECONDS, Sink};
use crate::text::{Block, Text};
use crate::{Error, ErrorKind, Notes, Omission, Result, limits};

const NO_READINGS: &str = "a scan needs `readings`, an object of access points and their dBm";

/// The scan in one record of JSON Lines, or in any other JSON shape that holds exactly one.
pub fn scan_from_json(value: &Value) -> Result<Scan> {
    only_scan(Document::deserialize(value).map_err(invalid)?)
}

/// The scan in a geolocate request. A request with no Wi-Fi gives a scan that hears nothing.
pub fn scan_from_geolocate(request: &Value) -> Result<Scan> {
    let fields = request.as_object().ok_or_else(|| Error::invalid("expected a JSON object"))?;
    let readings = match fields.get("wifiAccessPoints") {
        None | Some(Value::Null) => Vec::new(),
        Some(list) => shapes::geolocate_readings(list).map_err(invalid)?,
    };
    Ok(filtered(RawScan { readings, ..RawScan::default() }))
}

pub(crate) fn scan_from_line(line: &[u8]) -> Result<Scan> {
    only_scan(serde_json::from_slice(line).map_err(invalid)?)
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
pub(crate) fn opens_document(line: &str) -> bool {
    let inside = line.trim_start().strip_prefix(['{', '[']).map(str::trim_start);
    inside.is_some_and(|rest| rest.is_empty() || rest.starts_with(['"', '\'', '{', '[', '}', ']']))
}

pub(crate) fn read(mut text: Text, sink: &mut Sink) -> Result<()> {
    let mut document = Block { first_line: 1, text: String::new() };
    let (mut nesting, mut documents) = (Nesting::default(), 0);
    let mut without_scans = None;
    while let Some(block) = text.next_block()? {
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
                if !read_documents(&document, sink)? {
                    without_scans.get_or_insert(document.first_line);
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
        sink.notes.omit(Omission::CutLine, usize::from(!rest.is_empty()));
    } else {
        read_documents(&document, sink)?;
    }
    without_scans.map_or(Ok(()), |_| Err(ErrorKind::Empty(NO_READINGS).into()))
}

/// Reads whole documents, and tells whether each was of a shape that holds scans.
fn read_documents(block: &Block, sink: &mut Sink) -> Result<bool> {
    let text = block.text.trim_end().trim_end_matches(',');
    for document in serde_json::Deserializer::from_str(text).into_iter::<Document>() {
        let document = document.map_err(|error| {
            let (line, column) =
                (block.first_line + error.line().saturating_sub(1), error.column());
            invalid(error).on_line(line).in_column(column)
        })?;
        let Some(scans) = document.into_scans(&mut sink.notes) else { return Ok(false) };
        scans.into_iter().try_for_each(|scan| sink.push(scan, STALE_SECONDS))?;
    }
    Ok(true)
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

fn only_scan(document: Document) -> Result<Scan> {
    let scans = document.into_scans(&mut Notes::default());
    match <[RawScan; 1]>::try_from(scans.ok_or_else(|| Error::invalid(NO_READINGS))?) {
        Ok([scan]) => Ok(filtered(scan)),
        Err(scans) => Err(Error::invalid(format!("expected one scan, found {}", scans.len()))),
    }
}

fn filtered(scan: RawScan) -> Scan {
    let mut survey = Survey::default();
    Filter::default().add(scan, STALE_SECONDS, &mut survey, &mut Notes::default());
    crate::raw::drop_many_zeros(&mut survey, &mut Notes::default());
    survey.scans().next().unwrap_or_default()
}

/// The parser's message without its position, which is relative to the document.
fn invalid(error: serde_json::Error) -> Error {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").filter(|_| error.line() > 0);
    let cause: String = cause.map_or(&*message, |(cause, _)| cause).chars().take(300).collect();
    Error::invalid(if error.is_data() { cause } else { format!("not valid JSON: {cause}") })
}
