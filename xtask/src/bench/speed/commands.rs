//! Whole commands, timed from outside.

use std::fs::File;
use std::io::{BufWriter, Cursor};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use wifix::eval::Table;
use wifix::eval::format::bytes;
use wifix::ingest::polars::prelude::{
    Column, CsvReadOptions, CsvWriter, DataFrame, ParquetCompression, ParquetWriter, SerReader,
    SerWriter,
};
use wifix::sim::Simulation;
use wifix::{Pipeline, Survey, ingest};

use super::process::{self, Cost};
use super::{Figures, seconds};
use crate::surveys;

const MANY_SCANS: usize = 50_000;
const CAMPUS_ACCESS_POINTS: usize = 5000;
const CAMPUS_POINTS: usize = 10_000;
const CAMPUS_SCANS_A_POINT: usize = 20;
const NETWORKS: [&str; 4] = ["autoencoder", "dnn", "dnn-regressor", "imputer"];

/// The release binary.
pub struct Wifix(pub PathBuf);

impl Wifix {
    /// The one beside this program. Under cargo, it is built first.
    pub fn build() -> Result<Self> {
        if let Some(cargo) = std::env::var_os("CARGO") {
            let build = ["build", "--quiet", "--release", "--bin", "wifix"];
            process::output(Command::new(cargo).current_dir(crate::root()).args(build))?;
        }
        Ok(Self(std::env::current_exe()?.with_file_name("wifix")))
    }

    /// Runs it in a folder, with arguments that are separated by spaces.
    pub fn run(&self, folder: &Path, arguments: &str) -> Result<Cost> {
        process::cost(Command::new(&self.0).current_dir(folder).args(arguments.split(' ')))
    }

    /// `locate` with the default model of `survey.csv`, on the test scans repeated and on one.
    pub fn locating(&self, folder: &Path, test: &Survey) -> Result<Figures> {
        self.run(folder, "train survey.csv -o model")?;
        let mut figures = Figures::new();
        for (key, count) in [("locate-many", MANY_SCANS), ("locate-one", 1)] {
            write_table(&folder.join("scans.csv"), &repeated(test, count))?;
            let whole = process::seconds(|| self.run(folder, "locate model scans.csv").map(drop))?;
            figures.insert(key.into(), whole / count as f64);
        }
        Ok(figures)
    }

    /// The simulated campus beside UJIIndoorLoc, both as JSON Lines.
    pub fn scaling(&self, folder: &Path) -> Result<Table> {
        let mut table = Table::new(["Site", "Command", "Time", "Peak memory"]);
        let mut measure = |site: &str, what: &str, arguments: &str, units: usize| {
            eprintln!("{site}: {what}");
            let cost = self.run(folder, arguments)?;
            table.push([
                site,
                what,
                &seconds(cost.seconds / units as f64),
                &bytes(cost.peak_bytes as u64),
            ]);
            anyhow::Ok(())
        };
        let uji = surveys::load("uji")?;
        let campus = Simulation::campus(0, CAMPUS_ACCESS_POINTS, CAMPUS_POINTS);
        let sites = [
            ("UJIIndoorLoc", uji.survey, uji.test),
            ("campus", campus.survey(CAMPUS_SCANS_A_POINT), campus.visits(10_000)),
        ];
        for (site, survey, test) in sites {
            write_lines(&folder.join("survey.jsonl"), &survey, 1)?;
            measure(site, "train", "train survey.jsonl -o model", 1)?;
            for (what, times) in
                [("locate, a scan of 10,000", 1), ("locate, a scan of 1,000,000", 100)]
            {
                write_lines(&folder.join("scans.jsonl"), &repeated(&test, 10_000), times)?;
                measure(site, what, "locate model scans.jsonl", 10_000 * times)?;
            }
        }
        for name in Pipeline::names().into_iter().filter(|&name| name != Pipeline::DEFAULT) {
            // More epochs take more time but no more memory.
            let mut settings = toml::from_str(Pipeline::built_in(name)?.text())?;
            let note = if cut_to_one_epoch(&mut settings) { ", one epoch" } else { "" };
            std::fs::write(folder.join("cut.toml"), toml::to_string(&settings)?)?;
            measure(
                "campus",
                &format!("train {name}{note}"),
                "train survey.jsonl -o model --pipeline cut.toml",
                1,
            )?;
        }
        Ok(table)
    }
}

/// Returns whether the pipeline has a network.
fn cut_to_one_epoch(settings: &mut toml::Value) -> bool {
    let is_network = settings
        .get("type")
        .and_then(toml::Value::as_str)
        .is_some_and(|kind| NETWORKS.contains(&kind));
    let inner: Vec<&mut toml::Value> = match settings {
        toml::Value::Table(table) => {
            table.extend(is_network.then(|| ("epochs".into(), 1.into())));
            table.iter_mut().map(|entry| entry.1).collect()
        }
        toml::Value::Array(values) => values.iter_mut().collect(),
        _ => Vec::new(),
    };
    inner.into_iter().fold(is_network, |found, value| cut_to_one_epoch(value) | found)
}

fn repeated(scans: &Survey, count: usize) -> Survey {
    scans.select((0..scans.len()).cycle().take(count))
}

/// Writes the plain table.
pub fn write_table(path: &Path, scans: &Survey) -> Result<()> {
    Ok(ingest::write_table(BufWriter::new(File::create(path)?), scans)?)
}

/// Writes the table as most data sets are published, with 100 in the cells that are not heard:
/// `marked.csv` and `marked.parquet`. The signals are 64-bit, as pandas writes them.
pub fn write_marked(folder: &Path, scans: &Survey) -> Result<()> {
    let mut plain = Vec::new();
    ingest::write_table(&mut plain, scans)?;
    let options = CsvReadOptions::default().with_infer_schema_length(None);
    let plain = options.into_reader_with_file_handle(Cursor::new(plain)).finish()?;
    let mut columns = plain.columns()[..plain.width() - scans.access_points().len()].to_vec();
    let mut signals = vec![vec![100_i64; scans.len()]; scans.access_points().len()];
    let readings =
        (0..scans.len()).flat_map(|scan| scans.readings(scan).iter().map(move |it| (scan, it)));
    for (scan, &(number, dbm)) in readings {
        signals[number as usize][scan] = dbm as i64;
    }
    let named = scans.access_points().iter().zip(signals);
    columns.extend(named.map(|(name, cells)| Column::new(name.into(), cells)));
    let mut marked = DataFrame::new(scans.len(), columns)?;
    CsvWriter::new(File::create(folder.join("marked.csv"))?).finish(&mut marked)?;
    let writer = ParquetWriter::new(File::create(folder.join("marked.parquet"))?);
    Ok(writer.with_compression(ParquetCompression::Snappy).finish(&mut marked).map(drop)?)
}

fn write_lines(path: &Path, scans: &Survey, times: usize) -> Result<()> {
    let mut lines = Vec::new();
    ingest::write_json_lines(&mut lines, scans)?;
    let mut file = File::create(path)?;
    Ok((0..times).try_for_each(|_| std::io::Write::write_all(&mut file, &lines))?)
}
