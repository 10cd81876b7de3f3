//! Where each file comes from, and fetching it whole.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use sha2::{Digest, Sha256};
use wifix::Run;

use crate::{Datasets, Error, Result};

const MAX_ARCHIVE_BYTES: u64 = 1 << 30;
const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(3600);
/// Progress is reported after this many bytes.
const STEP_BYTES: u64 = 1 << 16;

/// Where the files of each folder come from, and what they must hold.
#[derive(Debug, Deserialize)]
pub struct Manifest(BTreeMap<String, Folder>);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Folder {
    source: Source,
    files: Vec<Entry>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Source {
    Folder(String),
    Zip(String),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    path: String,
    /// Where it is stored, if not under the last part of its path.
    name: Option<String>,
    bytes: u64,
    sha256: String,
}

impl Manifest {
    /// Reads a manifest's TOML.
    pub fn parse(text: &str) -> Result<Self> {
        toml::from_str(text)
            .map_err(|cause| Error::Invalid(format!("the manifest is not valid: {cause}")))
    }

    /// Fetches what is missing or altered in these folders, or in all if none is named.
    pub fn fetch(&self, names: &[&str], into: &Datasets) -> Result<()> {
        let known: Vec<&str> = self.0.keys().map(String::as_str).collect();
        for &name in if names.is_empty() { &known } else { names } {
            let unknown = || format!("there is no `{name}` to fetch; try {}", known.join(", "));
            let folder = self.0.get(name).ok_or_else(|| Error::Invalid(unknown()))?;
            let local = into.local.as_ref().map(|local| local.join(name));
            folder.fetch(&into.folder.join(name), local.as_deref(), &into.run)?;
        }
        Ok(())
    }
}

impl Folder {
    fn fetch(&self, into: &Path, local: Option<&Path>, run: &Run) -> Result<()> {
        let missing: Vec<&Entry> = self.files.iter().filter(|file| !file.is_in(into)).collect();
        let failed = |task: String| |cause| Error::Fetch { task, cause };
        match (local, &self.source) {
            _ if missing.is_empty() => Ok(()),
            (Some(local), _) => missing.iter().try_for_each(|file| {
                let path = local.join(file.name());
                let copied = File::open(&path).and_then(|source| file.store(source, into, run));
                copied.map_err(failed(format!("copy {}", path.display())))
            }),
            (None, Source::Folder(address)) => missing.iter().try_for_each(|file| {
                let url = format!("{address}/{}", file.path);
                let stored = download(&url).and_then(|(body, _)| file.store(body, into, run));
                stored.map_err(failed(format!("download {url}")))
            }),
            (None, Source::Zip(url)) => {
                unpack(url, &missing, into, run).map_err(failed(format!("download {url}")))
            }
        }
    }
}

impl Entry {
    fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_else(|| self.path.rsplit('/').next().unwrap_or_default())
    }

    fn is_in(&self, folder: &Path) -> bool {
        fs::read(folder.join(self.name())).is_ok_and(|bytes| sha256(&bytes) == self.sha256)
    }

    /// The file appears only once it is known to be whole.
    fn store(&self, source: impl Read, folder: &Path, run: &Run) -> io::Result<()> {
        let (name, mut bytes) = (self.name(), Vec::new());
        copy(source.take(self.bytes + 1), &mut bytes, name, self.bytes, run)?;
        if sha256(&bytes) != self.sha256 {
            return Err(io::Error::other(format!(
                "{name} does not match its checksum ({} bytes read, {} expected)",
                bytes.len(),
                self.bytes
            )));
        }
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder)).map_err(|cause| {
            io::Error::new(cause.kind(), format!("cannot make {}: {cause}", folder.display()))
        })?;
        wifix::write_whole(&path, &bytes).map_err(io::Error::other)
    }
}

fn unpack(url: &str, files: &[&Entry], into: &Path, run: &Run) -> io::Result<()> {
    let ((body, length), mut archive) = (download(url)?, tempfile::tempfile()?);
    let name = url.rsplit('/').next().unwrap_or(url);
    copy(body.take(MAX_ARCHIVE_BYTES), &mut archive, name, length.unwrap_or(0), run)?;
    let mut archive = zip::ZipArchive::new(archive)?;
    files.iter().try_for_each(|file| {
        let member = archive.by_name(&file.path);
        file.store(
            member.map_err(|cause| io::Error::other(format!("{}: {cause}", file.path)))?,
            into,
            run,
        )
    })
}

/// The body at `url`, and its length if the server gives one.
fn download(url: &str) -> io::Result<(impl Read + use<>, Option<u64>)> {
    let request = ureq::get(url)
        .config()
        .timeout_connect(Some(ANSWER_TIMEOUT))
        .timeout_recv_response(Some(ANSWER_TIMEOUT))
        .timeout_global(Some(DOWNLOAD_TIMEOUT));
    let body = request.build().call().map_err(io::Error::other)?.into_body();
    let length = body.content_length();
    Ok((body.into_reader(), length))
}

fn copy(
    mut from: impl Read,
    to: &mut impl Write,
    name: &str,
    length: u64,
    run: &Run,
) -> io::Result<()> {
    let (task, mut done) = (format!("{name}, kB"), 0);
    while let step @ 1.. = io::copy(&mut from.by_ref().take(STEP_BYTES), to)? {
        done += step;
        let [done, total] = [done, length].map(|bytes| (bytes / 1000) as usize);
        run.report(&task, done, total, None).map_err(io::Error::other)?;
    }
    Ok(())
}

/// The SHA-256 of the bytes, in hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
