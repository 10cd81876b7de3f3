//! Labels kept in files of their own, and joined to the scans by id or by row.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use wifix_core::Labels;

use crate::bytes::source::Source;
use crate::error::{Error, Result, quoted};
use crate::limits;
use crate::notes::{Notes, Omission};
use crate::options::ReadOptions;
use crate::role::Role;
use crate::roles;
use crate::roles::layout::Layout;
use crate::table::Table;
use crate::table::batch::Batch;
use crate::table::head::Head;
use crate::table::open::{SheetChoice, with_table};
use crate::value::labels::overlay;

pub(super) struct LabelFiles {
    files: Vec<LabelFile>,
    /// How many scans have been joined, and whether they had ids.
    scans: usize,
    has_ids: bool,
}

struct LabelFile {
    name: String,
    layout: Layout,
    sample: Batch,
    rows: Vec<Labels>,
    row_of_id: HashMap<String, usize>,
    /// The first id that two rows with different labels have.
    clash: Option<String>,
    is_used: Vec<bool>,
}

/// An id without the `.0` that a column of floats gives it.
pub(super) fn id_key(id: &str) -> &str {
    id.strip_suffix(".0").unwrap_or(id)
}

impl LabelFiles {
    pub fn read(options: &ReadOptions, notes: &mut Notes) -> Result<Self> {
        let files = options.labels.iter().map(|path| {
            LabelFile::open(path, options, notes).map_err(|error| error.in_file(path.display()))
        });
        let files: Vec<LabelFile> = files.collect::<Result<_>>()?;
        let mut givers = HashMap::default();
        for file in &files {
            for &(_, role, _) in &file.layout.labels {
                if let Some(other) = givers.insert(role, &file.name) {
                    return Err(Error::invalid(format!(
                        "{other} and {} both give the {role}",
                        file.name
                    )));
                }
            }
        }
        Ok(Self { files, scans: 0, has_ids: false })
    }

    pub fn heads(&self) -> Vec<&Head> {
        self.files.iter().map(|file| &file.layout.head).collect()
    }

    /// Refuses to join by row where both files have a column with the same ids in another order.
    pub fn check_order(
        &self,
        layout: &Layout,
        sample: &Batch,
        options: &ReadOptions,
    ) -> Result<()> {
        let by_row =
            |file: &&LabelFile| file.row_of_id.is_empty() || layout.column(Role::Scan).is_none();
        let files = self.files.iter().filter(by_row).filter(|it| it.layout.head.has_header);
        for (file, ours) in
            files.flat_map(|it| layout.columns(Role::Ignore).map(move |at| (it, at)))
        {
            let (name, option) = (&layout.head.names[ours], layout.head.option(ours));
            let theirs = file.layout.head.names.iter().position(|it| it.eq_ignore_ascii_case(name));
            let Some(theirs) = theirs.filter(|_| options.role_of(&option).is_none()) else {
                continue;
            };
            let ids = HashSet::from_iter(file.sample.filled(theirs).map(id_key));
            let pairs = sample.cells(ours).map(id_key).zip(file.sample.cells(theirs).map(id_key));
            let shared = pairs.clone().filter(|(id, _)| ids.contains(id)).count();
            if pairs.clone().any(|(a, b)| a != b) && shared * 2 > pairs.count() {
                return Err(Error::invalid(format!(
                    "{} has column {} too, in another order; join them by it with \
                     --column scan={option}, or row by row with --column ignore={option}",
                    file.name,
                    layout.head.describe(ours)
                )));
            }
        }
        Ok(())
    }

    /// Labels the next scans.
    pub fn join(&mut self, scans: &mut [Labels]) -> Result<()> {
        self.has_ids |= scans.iter().any(|labels| labels.id.is_some());
        for file in &mut self.files {
            for (index, labels) in scans.iter_mut().enumerate() {
                let row = match labels.id.as_ref().filter(|_| !file.row_of_id.is_empty()) {
                    Some(id) => file.row_with(id.as_str())?,
                    None => self.scans + index,
                };
                if let Some(found) = file.rows.get(row) {
                    overlay(labels, found);
                    file.is_used[row] = true;
                }
            }
        }
        self.scans += scans.len();
        Ok(())
    }

    pub fn finish(self, notes: &mut Notes) -> Result<()> {
        for file in self.files {
            let (name, rows, scans) = (file.name, file.rows.len(), self.scans);
            if self.has_ids && !file.row_of_id.is_empty() {
                notes.remark(format!("labels from {name} are joined by id"));
                let unused = file.row_of_id.values().filter(|&&row| !file.is_used[row]);
                notes.omit(Omission::UnusedLabels, unused.count());
            } else if rows == scans {
                notes.remark(format!("labels from {name} are joined by row"));
            } else {
                return Err(Error::invalid(format!(
                    "it has {scans} scans, but {name} has {rows} rows of labels; to join them by \
                     an id, name its column with --column scan=NAME"
                )));
            }
        }
        Ok(())
    }
}

impl LabelFile {
    fn open(path: &Path, options: &ReadOptions, notes: &mut Notes) -> Result<Self> {
        // These two options are about the file of scans.
        let options = &ReadOptions { no_header: false, sheet: None, ..options.clone() };
        let (name, stem) = (path.display().to_string(), path.file_stem().unwrap_or_default());
        let stem = stem.to_string_lossy();
        let has_labels = |table: &Table| {
            !roles::has_readings(table, options)
                && roles::of_labels(table, &stem, options, &mut Notes::default()).is_ok()
        };
        let advice = "several sheets have labels, so save the right one as a file of its own";
        let choice = SheetChoice { is_wanted: &has_labels, advice };
        with_table(Source::open(path)?, &name, options, &choice, |table, mut own_notes| {
            let layout = roles::of_labels(&table, &stem, options, &mut own_notes)?;
            if !layout.head.has_header {
                own_notes.columns.iter_mut().for_each(|(_, it)| *it += &format!(" of {stem}"));
            }
            notes.merge(own_notes);
            Self::read(name.clone(), table, layout, notes)
        })
    }

    fn read(name: String, mut table: Table, layout: Layout, notes: &mut Notes) -> Result<Self> {
        let (mut rows, mut row_of_id, mut clash) = (Vec::new(), HashMap::default(), None);
        table.rows.for_each_batch(&layout.fit(), notes, |batch, notes| {
            for labels in layout.scan_labels(batch, notes)? {
                let id = labels.id.clone();
                rows.push(labels);
                if let Some(id) = id.as_ref().map(|id| id_key(id.as_str())) {
                    let first = *row_of_id.entry(id.to_string()).or_insert(rows.len() - 1);
                    if rows.get(first) != rows.last() {
                        clash.get_or_insert(id.to_owned());
                    }
                }
            }
            limits::check(rows.len(), limits::SCANS, "scans")
        })?;
        let is_used = vec![false; rows.len()];
        Ok(Self { name, layout, sample: table.sample, rows, row_of_id, clash, is_used })
    }

    fn row_with(&self, id: &str) -> Result<usize> {
        let reason = match (&self.clash, self.row_of_id.get(id_key(id))) {
            (None, Some(&row)) => return Ok(row),
            (None, None) => format!("no row has the id {}, which a scan has", quoted(id)),
            (Some(id), _) => format!("two rows with different labels have the id {}", quoted(id)),
        };
        Err(Error::invalid(reason).in_file(&self.name))
    }
}
