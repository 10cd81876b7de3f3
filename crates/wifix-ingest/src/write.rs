//! Surveys written as a plain table or as JSON Lines.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use serde_json::Value;
use wifix_core::{Label, Labels, Position, Scan, Survey};

use crate::value::cell::starts_formula;

const LABEL_NAMES: [&str; 10] =
    ["x", "y", "lat", "lon", "floor", "building", "place", "device", "time", "moved"];

/// Text that a spreadsheet shows and does not run: a formula gets a leading `'`, a number does not.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    if starts_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// A scan's x, y, lat and lon, of which it has the first two, the last two or none.
pub fn coordinate_cells(labels: &Labels) -> [Option<f64>; 4] {
    match labels.position {
        Some(Position::Metres { x, y }) => [Some(x), Some(y), None, None],
        Some(Position::Degrees { lat, lon }) => [None, None, Some(lat), Some(lon)],
        None => [None; 4],
    }
}

/// Writes the plain table: the labels that some scan has, then a column for each access point.
pub fn write_table(writer: impl Write, survey: &Survey) -> io::Result<()> {
    let mut is_used = [false; LABEL_NAMES.len()];
    for labels in survey.labels() {
        is_used.iter_mut().zip(values(labels)).for_each(|(used, value)| *used |= !value.is_null());
    }
    let mut table = csv::Writer::from_writer(writer);
    let names =
        LABEL_NAMES.into_iter().zip(is_used).filter_map(|(name, used)| used.then_some(name));
    for name in names.chain(survey.access_points().iter().map(String::as_str)) {
        table.write_field(spreadsheet_text(name).as_bytes())?;
    }
    table.write_record(None::<&str>)?;
    for (scan, labels) in survey.labels().iter().enumerate() {
        for (value, _) in values(labels).iter().zip(is_used).filter(|(_, used)| *used) {
            let text = value.as_str().map(spreadsheet_text);
            let number = || value.as_f64().map(|number| number.to_string().into());
            let list = || value.is_array().then(|| value.to_string().into());
            table.write_field(text.or_else(number).or_else(list).unwrap_or_default().as_bytes())?;
        }
        let mut readings = survey.readings(scan).iter().peekable();
        for column in 0..survey.access_points().len() as u32 {
            match readings.next_if(|(number, _)| *number == column) {
                Some((_, dbm)) => table.write_field(dbm.to_string())?,
                None => table.write_field("")?,
            }
        }
        table.write_record(None::<&str>)?;
    }
    table.flush()
}

/// Writes one JSON object a line, with `readings` and the labels that the scan has.
pub fn write_json_lines(writer: impl Write, survey: &Survey) -> io::Result<()> {
    let mut writer = BufWriter::new(writer);
    for (scan, labels) in survey.labels().iter().enumerate() {
        writer.write_all(br#"{"readings":{"#)?;
        for (index, &(number, dbm)) in survey.readings(scan).iter().enumerate() {
            writer.write_all(if index == 0 { b"" } else { b"," })?;
            serde_json::to_writer(&mut writer, &survey.access_points()[number as usize])?;
            write!(writer, ":{dbm}")?;
        }
        writer.write_all(b"}")?;
        for (name, value) in LABEL_NAMES.iter().zip(values(labels)) {
            if !value.is_null() {
                write!(writer, r#","{name}":{value}"#)?;
            }
        }
        writer.write_all(b"}\n")?;
    }
    writer.flush()
}

/// A scan as one line of JSON Lines, with its line break.
pub fn json_line(scan: &Scan) -> String {
    let mut line = Vec::new();
    // Writing to memory cannot fail.
    _ = write_json_lines(&mut line, &Survey::from_iter([scan.clone()]));
    String::from_utf8_lossy(&line).into()
}

/// The labels in the order of [`LABEL_NAMES`].
fn values(labels: &Labels) -> [Value; 10] {
    let [x, y, lat, lon] = coordinate_cells(labels).map(Value::from);
    let [floor, building, place, device] =
        [&labels.floor, &labels.building, &labels.place, &labels.device]
            .map(|label| Value::from(label.as_ref().map(Label::as_str)));
    // To the millimetre, since a float of 32 bits would print with false digits.
    let moved = labels
        .moved
        .map(|both| both.map(|metres| (f64::from(metres) * 1e3).round() / 1e3).to_vec());
    [x, y, lat, lon, floor, building, place, device, labels.time.into(), moved.into()]
}
