//! `cargo xtask fetch`: the public surveys of `datasets/manifest.toml`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Deserialize;
use sha2::{Digest, Sha256};

const MANIFEST: &str = include_str!("../../datasets/manifest.toml");
const MAX_ARCHIVE_BYTES: u64 = 1 << 30;
const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(3600);

/// The folder in `WIFIX_DATA`, which stands in for the internet.
pub fn local_copy() -> Option<PathBuf> {
    std::env::var_os("WIFIX_DATA").filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

/// The folder that surveys are fetched into.
pub fn datasets() -> PathBuf {
    crate::root().join("datasets")
}

/// Makes sure that `datasets/` holds these folders whole, or all if none is named, and returns it.
pub fn ensure(names: &[&str]) -> Result<PathBuf> {
    Manifest::parse(MANIFEST)?.fetch(names, &datasets(), local_copy().as_deref())?;
    Ok(datasets())
}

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
        toml::from_str(text).context("the manifest is not valid")
    }

    /// Puts what is missing or altered under `into`, from `local` if given and else from the web.
    pub fn fetch(&self, names: &[&str], into: &Path, local: Option<&Path>) -> Result<()> {
        let known: Vec<&str> = self.0.keys().map(String::as_str).collect();
        for &name in if names.is_empty() { &known } else { names } {
            let unknown = || format!("there is no `{name}` to fetch; try {}", known.join(", "));
            let folder = self.0.get(name).with_context(unknown)?;
            let local = local.map(|local| local.join(name));
            folder.fetch(&into.join(name), local.as_deref())?;
        }
        Ok(())
    }
}

impl Folder {
    fn fetch(&self, into: &Path, local: Option<&Path>) -> Result<()> {
        let missing: Vec<&Entry> = self.files.iter().filter(|file| !file.is_in(into)).collect();
        match (local, &self.source) {
            _ if missing.is_empty() => Ok(()),
            (Some(local), _) => missing.iter().try_for_each(|file| {
                let path = local.join(file.name());
                let copy = || file.store(File::open(&path)?, into);
                copy().with_context(|| format!("cannot copy {}", path.display()))
            }),
            (None, Source::Folder(address)) => missing.iter().try_for_each(|file| {
                let url = format!("{address}/{}", file.path);
                let store = || file.store(download(&url)?.0, into);
                store().with_context(|| format!("cannot download {url}"))
            }),
            (None, Source::Zip(url)) => {
                unpack(url, &missing, into).with_context(|| format!("cannot download {url}"))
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
    fn store(&self, source: impl Read, folder: &Path) -> Result<()> {
        let mut bytes = Vec::new();
        with_progress(source.take(self.bytes + 1), self.name(), Some(self.bytes))?
            .read_to_end(&mut bytes)?;
        ensure!(
            sha256(&bytes) == self.sha256,
            "{} does not match its checksum ({} bytes read, {} expected)",
            self.name(),
            bytes.len(),
            self.bytes
        );
        write_whole(&folder.join(self.name()), &bytes)
    }
}

fn unpack(url: &str, files: &[&Entry], into: &Path) -> Result<()> {
    let (body, length) = download(url)?;
    let mut archive = tempfile::tempfile()?;
    let name = url.rsplit('/').next().unwrap_or(url);
    io::copy(&mut with_progress(body.take(MAX_ARCHIVE_BYTES), name, length)?, &mut archive)?;
    let mut archive = zip::ZipArchive::new(archive)?;
    files.iter().try_for_each(|file| {
        let member = archive.by_name(&file.path).with_context(|| format!("no {}", file.path))?;
        file.store(member, into)
    })
}

/// The body at `url`, and its length if the server gives one.
fn download(url: &str) -> Result<(impl Read + use<>, Option<u64>)> {
    let request = ureq::get(url)
        .config()
        .timeout_connect(Some(ANSWER_TIMEOUT))
        .timeout_recv_response(Some(ANSWER_TIMEOUT))
        .timeout_global(Some(DOWNLOAD_TIMEOUT));
    let body = request.build().call()?.into_body();
    let length = body.content_length();
    Ok((body.into_reader(), length))
}

fn with_progress<R: Read>(
    source: R,
    name: &str,
    length: Option<u64>,
) -> Result<impl Read + use<R>> {
    let style = ProgressStyle::with_template("{msg:34} {wide_bar} {bytes:>10} / {total_bytes:10}")?;
    let bar = length.map_or_else(ProgressBar::no_length, ProgressBar::new).with_style(style);
    Ok(bar.with_message(name.to_owned()).with_finish(ProgressFinish::Abandon).wrap_read(source))
}

/// The SHA-256 of the bytes, in hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Writes a file, and its folder, so that it is never seen half written.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    Ok(wifix::write_whole(path, bytes)?)
}
