//! Fetching, from a server on loopback and from a folder.
#![allow(clippy::unwrap_used)]

use std::fs;
use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use std::path::Path;

use tempfile::tempdir;
use wifix_datasets::{Datasets, Manifest, sha256};

const SURVEY: &[u8] = b"ap,x,y\n-50,1,2\n";

fn response(status: &str, promised: usize, body: &[u8]) -> Vec<u8> {
    let head = format!("HTTP/1.1 {status}\r\nContent-Length: {promised}\r\n\r\n");
    [head.as_bytes(), body].concat()
}

fn whole(body: &[u8]) -> Vec<u8> {
    response("200 OK", body.len(), body)
}

/// A manifest of one file, whose source answers each request with the next of `responses`.
fn served(kind: &str, responses: Vec<Vec<u8>>) -> Manifest {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let text = format!(
        "[site]\nsource.{kind} = 'http://{}/data'\n\
         files = [{{ path = 'inner/survey.csv', bytes = {}, sha256 = '{}' }}]",
        listener.local_addr().unwrap(),
        SURVEY.len(),
        sha256(SURVEY)
    );
    std::thread::spawn(move || {
        let mut responses = responses.into_iter();
        for stream in listener.incoming() {
            let mut stream = stream.unwrap();
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            stream.write_all(&responses.next().unwrap_or_default()).unwrap();
        }
    });
    Manifest::parse(&text).unwrap()
}

fn kept_in(folder: &Path) -> Datasets {
    Datasets { local: None, ..Datasets::new(folder) }
}

fn stored(folder: &Path) -> Option<Vec<u8>> {
    fs::read(folder.join("site/survey.csv")).ok()
}

#[test]
fn a_file_is_downloaded_once_and_again_when_altered() {
    let (manifest, into) = (served("folder", vec![whole(SURVEY); 2]), tempdir().unwrap());
    (0..3).for_each(|_| manifest.fetch(&[], &kept_in(into.path())).unwrap());
    fs::write(into.path().join("site/survey.csv"), "edited").unwrap();
    manifest.fetch(&["site"], &kept_in(into.path())).unwrap();
    assert_eq!(stored(into.path()).unwrap(), SURVEY);
}

#[test]
fn a_broken_download_leaves_no_file() {
    let broken = [
        (response("200 OK", SURVEY.len(), &SURVEY[..5]), "cannot download"),
        (whole(&SURVEY[..5]), "5 bytes read, 15 expected"),
        (whole(&SURVEY.to_ascii_uppercase()), "checksum"),
        (whole(&SURVEY.repeat(2)), "checksum"),
        (response("404 Not Found", 0, b""), "404"),
    ];
    for (response, cause) in broken {
        let into = tempdir().unwrap();
        let error = served("folder", vec![response]).fetch(&[], &kept_in(into.path())).unwrap_err();
        let message = format!("{error:#}");
        assert!(message.contains("/data/inner/survey.csv") && message.contains(cause), "{message}");
        assert_eq!(stored(into.path()), None);
    }
}

#[test]
fn a_member_is_taken_from_a_whole_archive_only() {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("inner/survey.csv", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(SURVEY).unwrap();
    let archive = archive.finish().unwrap().into_inner();
    let manifest = served("zip", vec![whole(&archive[..60]), whole(&archive)]);
    let into = tempdir().unwrap();
    assert!(manifest.fetch(&[], &kept_in(into.path())).is_err());
    assert_eq!(stored(into.path()), None);
    manifest.fetch(&[], &kept_in(into.path())).unwrap();
    assert_eq!(stored(into.path()).unwrap(), SURVEY);
}

#[test]
fn a_local_folder_is_checked_as_a_download_is() {
    let (manifest, local, into) = (served("zip", vec![]), tempdir().unwrap(), tempdir().unwrap());
    let copy = || {
        manifest.fetch(&[], &Datasets { local: Some(local.path().into()), ..kept_in(into.path()) })
    };
    assert!(copy().unwrap_err().to_string().contains("survey.csv"));
    fs::create_dir(local.path().join("site")).unwrap();
    fs::write(local.path().join("site/survey.csv"), "other").unwrap();
    assert!(format!("{:#}", copy().unwrap_err()).contains("checksum"));
    fs::write(local.path().join("site/survey.csv"), SURVEY).unwrap();
    copy().unwrap();
    assert_eq!(stored(into.path()).unwrap(), SURVEY);
}

#[test]
fn an_unknown_name_lists_the_known_ones() {
    let error = kept_in(tempdir().unwrap().path()).fetch(&["nowhere"]).unwrap_err().to_string();
    assert!(error.contains("`nowhere`") && error.contains("antwerp, minho, murdoch, ncepu"));
}
