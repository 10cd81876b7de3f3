//! Labels kept in files of their own, and joined to the scans by id or by row.

use std::path::Path;

use foldhash::HashMap;
use wifix_core::Labels;

use super::columns;
use super::head::Head;
use super::layout::Layout;
use crate::error::quoted;
use crate::labels::overlay;
use crate::notes::listed;
use crate::text::Text;
use crate::{Error, Notes, Omission, ReadOptions, Result, Role, limits};

pub(super) struct LabelFiles {
    files: Vec<LabelFile>,
    /// How many scans have been joined, and whether they had ids.
    scans: usize,
    has_ids: bool,
}

struct LabelFile {
    name: String,
    layout: Layout,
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
            LabelFile::read(path, options, notes).map_err(|error| error.in_file(path.display()))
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

    pub fn heads(&self) -> impl Iterator<Item = &Head> {
        self.files.iter().map(|file| &file.layout.head)
    }

    /// Labels the next scans. `ids` is empty if they have none.
    pub fn join(&mut self, scans: &mut [Labels], ids: &[String]) -> Result<()> {
        self.has_ids |= !ids.is_empty();
        for file in &mut self.files {
            for (index, labels) in scans.iter_mut().enumerate() {
                let row = match ids.get(index).filter(|_| !file.row_of_id.is_empty()) {
                    Some(id) => file.row_with(id)?,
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
    fn read(path: &Path, options: &ReadOptions, notes: &mut Notes) -> Result<Self> {
        let mut text = Text::open(path)?;
        let (head, block) = Head::find(&mut text, false, options, notes)?;
        let sample = head.sample(&block);
        let file_name = path.file_stem().unwrap_or_default().to_string_lossy();
        let roles = columns::of_labels(&head, &sample, &file_name, options, notes)?;
        let first_column = notes.columns.len();
        let layout = Layout::new(head, roles, &sample, options, notes)?;
        if !layout.head.has_header {
            notes.columns[first_column..]
                .iter_mut()
                .for_each(|(_, name)| *name += &format!(" of {file_name}"));
        }
        if layout.labels.is_empty() {
            let names = listed(&layout.head.names);
            let reason = format!(
                "none of its columns ({names}) is a label; name one, as in --column place=NAME"
            );
            return Err(Error::invalid(reason));
        }
        drop(sample);
        text.put_back(block);

        let (mut rows, mut row_of_id, mut clash) = (Vec::new(), HashMap::default(), None);
        let id = layout.column(Role::Scan);
        while let Some(block) = layout.head.separator.next_block(&mut text)? {
            layout.for_each_row(&block, notes, |cells, notes| {
                rows.push(layout.labels(|column| &cells[column], notes)?);
                if let Some(id) = id.map(|column| id_key(&cells[column])) {
                    let first = *row_of_id.entry(id.to_string()).or_insert(rows.len() - 1);
                    if rows.get(first) != rows.last() {
                        clash.get_or_insert(id.to_owned());
                    }
                }
                limits::check(rows.len(), limits::SCANS, "scans")
            })?;
        }
        let (name, is_used) = (path.display().to_string(), vec![false; rows.len()]);
        Ok(Self { name, layout, rows, row_of_id, clash, is_used })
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
