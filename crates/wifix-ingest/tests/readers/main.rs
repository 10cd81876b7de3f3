//! Every reader, through the public API.
#![allow(clippy::unwrap_used)]

mod folders;
mod frames;
mod fuzz;
mod json;
mod layers;
mod limits;
mod listed_readings;
mod long_tables;
mod memory;
mod motion;
mod properties;
mod real_surveys;
mod record;
mod scanners;
mod unnamed_columns;
mod walks;
mod wide_tables;
mod workbooks;

use std::io::Write;

use wifix_core::{Labels, Scan, Survey};
use wifix_ingest::{Loaded, ReadOptions, read_from};

const A: &str = "0c:11:22:33:44:0a";
const B: &str = "0c:11:22:33:44:0b";

#[track_caller]
fn load(text: impl AsRef<[u8]>) -> Loaded {
    load_with(text, &ReadOptions::default())
}

#[track_caller]
fn load_with(text: impl AsRef<[u8]>, options: &ReadOptions) -> Loaded {
    match read_from("input", text.as_ref(), options) {
        Ok(loaded) => loaded,
        Err(error) => panic!("{error}\n{}", String::from_utf8_lossy(text.as_ref())),
    }
}

#[track_caller]
fn scans(text: impl AsRef<[u8]>) -> Vec<Scan> {
    without_ids(&load(text).survey)
}

#[track_caller]
fn scans_with(text: impl AsRef<[u8]>, options: &ReadOptions) -> Vec<Scan> {
    without_ids(&load_with(text, options).survey)
}

/// Only some layouts have ids, so surveys are compared without them.
fn without_ids(survey: &Survey) -> Vec<Scan> {
    survey.scans().map(|it| Scan { labels: Labels { id: None, ..it.labels }, ..it }).collect()
}

/// Asserts that the input is refused with a message that has each of these in it.
#[track_caller]
fn refused(text: impl AsRef<[u8]>, causes: &[&str]) {
    refused_with(text, &ReadOptions::default(), causes);
}

#[track_caller]
fn refused_with(text: impl AsRef<[u8]>, options: &ReadOptions, causes: &[&str]) {
    let message = read_from("input", text.as_ref(), options).map(drop).unwrap_err().to_string();
    assert!(causes.iter().all(|cause| message.contains(cause)), "{message}");
}

/// Options as `--column` gives them, such as `place=Room x=2`.
fn columns(roles: &str) -> ReadOptions {
    let pairs = roles.split(' ').filter_map(|pair| pair.split_once('='));
    let columns = pairs.map(|(role, name)| (role.parse().unwrap(), name.into())).collect();
    ReadOptions { columns, ..ReadOptions::default() }
}

fn in_place(place: &str, heard: &[(&str, f32)]) -> Scan {
    Scan::new(heard.iter().copied()).with(Labels::place(place))
}

fn gzip(text: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(text.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}
