use std::io::Read;

use wifix_ingest::{ErrorKind, ReadOptions, limits, read, read_from};

use crate::*;

#[test]
fn an_endless_line_is_refused() {
    let endless = b"room,ap1\n".chain(std::io::repeat(b'7'));
    let error = read_from("input", endless, &ReadOptions::default()).unwrap_err();
    assert!(matches!(error.kind, ErrorKind::Limit { .. }) && error.line == Some(2), "{error}");
}

#[test]
fn too_many_columns_or_levels_are_refused() {
    refused("ap1,".repeat(limits::COLUMNS + 1), &["line 1", "50000 columns"]);
    refused("[".repeat(100_000), &["64 levels of nesting"]);
}

#[test]
fn a_gzip_bomb_is_refused() {
    let megabyte = gzip(format!("{}\n", " ".repeat(1 << 20)));
    refused(megabyte.repeat(5000), &["once decompressed"]);
}

#[test]
fn a_huge_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(limits::FILE_BYTES + 1).unwrap();
    let error = read(file.path(), &ReadOptions::default()).unwrap_err();
    assert!(error.to_string().contains("bytes in a file"), "{error}");
}
