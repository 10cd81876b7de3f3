//! The public sites, each as a survey to train on and scans to test on.

use std::path::{Path, PathBuf};

use wifix::ingest::{self, ErrorKind, ReadOptions, Role};
use wifix::{Fold, Run, Split, Survey};

use crate::{Datasets, Error, Result};

/// Every site that [`Datasets::load`] knows.
pub const NAMES: [&str; 13] = [
    "uji", "cetc331", "hcxy", "syl", "tampere", "murdoch", "antwerp", "rooms", "walks", "mall",
    "minho", "ncepu", "sectors",
];

const TAMPERE_FLOOR_HEIGHT: f64 = 3.7;
const MURDOCH_TEST_USER: &str = "4";
const PLACES_TEST_SHARE: f64 = 0.2;
/// How the names of the test walks end. Names are hexadecimal, so this is a quarter of any copy.
const TEST_WALKS: [&str; 4] = ["0.txt", "4.txt", "8.txt", "c.txt"];
const MALL_FLOORS: [&str; 3] = ["mall/F1", "mall/F2", "mall/F3"];

/// One site's scans, divided as `datasets/README.md` says.
#[derive(Debug, Clone)]
pub struct Scans {
    /// To train on.
    pub survey: Survey,
    /// To test on, and for nothing else.
    pub test: Survey,
}

impl Scans {
    /// The two sides of a fold.
    pub fn of(all: &Survey, fold: Fold) -> Self {
        Self { survey: all.select(fold.train), test: all.select(fold.test) }
    }
}

impl Datasets {
    /// Reads a site, after fetching its files if they are missing.
    pub fn load(&self, name: &str) -> Result<Scans> {
        let plain = ReadOptions::default();
        let both = |folder: &str, files: [&str; 2], options: &dyn Fn(&Path) -> ReadOptions| {
            let folder = self.fetched(folder)?;
            let [survey, test] =
                files.map(|file| folder.join(file)).map(|path| read(&path, &options(&path)));
            Ok(Scans { survey: survey?, test: test? })
        };
        let as_they_are = |folder, files| both(folder, files, &|_| plain.clone());
        match name {
            "uji" => as_they_are("uji", ["trainingData.csv", "validationData.csv"]),
            "cetc331" => as_they_are("sod", ["Training_CETC331.csv", "Testing_CETC331.csv"]),
            "hcxy" => as_they_are("sod", ["Training_HCXY_AP_30.csv", "Testing_HCXY_AP.csv"]),
            "syl" => as_they_are("sod", ["Training_SYL_AP_30.csv", "Testing_SYL_AP.csv"]),
            "tampere" => {
                both("tampere", ["Training_rss_21Aug17.csv", "Test_rss_21Aug17.csv"], &tampere)
            }
            "antwerp" => both("antwerp", ["x_val.csv", "x_test.csv"], &|path| ReadOptions {
                labels: vec![sibling(path, "x_", "y_")],
                ..ReadOptions::default()
            }),
            "murdoch" => {
                let all = read(&self.fetched("murdoch")?.join("fingerprint.csv"), &plain)?;
                let test_user = Some(MURDOCH_TEST_USER.into());
                let fold = Fold::new(all.len(), |scan| all.labels()[scan].device == test_user);
                Ok(Scans::of(&all, fold))
            }
            "rooms" => {
                let options = ReadOptions {
                    no_header: true,
                    columns: vec![(Role::Place, "8".into())],
                    ..plain
                };
                last_of_each_place(&read(
                    &self.fetched("rooms")?.join("wifi_localization.txt"),
                    &options,
                )?)
            }
            "sectors" => self.sectors("Tx0"),
            "minho" => both("minho", ["2019-06-11/rssis.csv", "2019-07-03/rssis.csv"], &|path| {
                ReadOptions { labels: vec![sibling(path, "rssis", "coordinates")], ..plain.clone() }
            }),
            "ncepu" => {
                Ok(Scans { survey: self.ncepu("01/trn", 4)?, test: self.ncepu("06/tst", 8)? })
            }
            "walks" => self.walks_in(&["walks/B1"]),
            "mall" => self.walks_in(&MALL_FLOORS),
            _ => {
                Err(Error::Invalid(format!("there is no site `{name}`; try {}", NAMES.join(", "))))
            }
        }
    }

    /// One of the three surveys of `sectors`, by the name of its file.
    pub fn sectors(&self, power: &str) -> Result<Scans> {
        let path = self.fetched("sectors")?.join(format!("{power}.csv"));
        last_of_each_place(&read(&path, &ReadOptions::default())?)
    }

    fn walks_in(&self, folders: &[&str]) -> Result<Scans> {
        let mut paths = Vec::new();
        for folder in folders {
            let folder = self.local.as_ref().unwrap_or(&self.folder).join(folder);
            let missing = |cause| {
                let task =
                    format!("read {} (datasets/README.md says where to get it)", folder.display());
                Error::Fetch { task, cause }
            };
            for entry in folder.read_dir().map_err(missing)? {
                paths.push(entry.map_err(missing)?.path());
            }
        }
        paths.sort();
        let (mut survey, mut test) = (Survey::default(), Survey::default());
        for path in &paths {
            let walk = match ingest::read(path, &ReadOptions::default()) {
                // Some walks ended before their first scan.
                Err(error) if matches!(error.kind, ErrorKind::Empty(_)) => continue,
                loaded => loaded?.survey,
            };
            let is_test = TEST_WALKS
                .iter()
                .any(|end| path.to_string_lossy().trim_end_matches(".gz").ends_with(end));
            if is_test { &mut test } else { &mut survey }.append(&walk);
        }
        Ok(Scans { survey, test })
    }

    /// The numbered files whose paths start so, each with its own file of positions.
    fn ncepu(&self, start: &str, files: usize) -> Result<Survey> {
        let folder = self.fetched("ncepu")?;
        let paths = |end: &str| {
            Vec::from_iter(
                (1..=files).map(|number| folder.join(format!("{start}{number:02}{end}.csv"))),
            )
        };
        let options = ReadOptions { labels: paths("crd"), ..ReadOptions::default() };
        Ok(ingest::read_all(&paths("rss"), &options)?.survey)
    }

    fn fetched(&self, folder: &str) -> Result<PathBuf> {
        self.fetch(&[folder]).map(|()| self.folder.join(folder))
    }
}

fn last_of_each_place(all: &Survey) -> Result<Scans> {
    let (survey, test) = Split::Point.survey(all, PLACES_TEST_SHARE, &Run::default())?;
    Ok(Scans { survey, test })
}

fn tampere(path: &Path) -> ReadOptions {
    ReadOptions {
        no_header: true,
        labels: vec![sibling(path, "rss", "coordinates")],
        floor_height: Some(TAMPERE_FLOOR_HEIGHT),
        ..ReadOptions::default()
    }
}

/// The file whose name has `to` in place of `from`.
fn sibling(path: &Path, from: &str, to: &str) -> PathBuf {
    path.with_file_name(path.file_name().unwrap_or_default().to_string_lossy().replace(from, to))
}

fn read(path: &Path, options: &ReadOptions) -> Result<Survey> {
    Ok(ingest::read(path, options)?.survey)
}
