//! The top of a table: its header, and whatever lies above that.

use foldhash::HashSet;

use crate::error::quoted;
use crate::format::pairs;
use crate::notes::{Notes, Omission};
use crate::options::ReadOptions;
use crate::value::cell;
use crate::value::name::{Name, unit};

/// The cells of one of a table's first rows.
pub(super) type Cells = Vec<String>;

/// What a table's columns are called.
#[derive(Clone)]
pub(crate) struct Head {
    /// The columns' names, or their numbers from 1 where there is no header.
    pub names: Vec<String>,
    pub has_header: bool,
    /// The row of units below the header, if there is one.
    units: Vec<String>,
}

/// Which of the first rows is the header, and which is the first of the data.
pub(super) struct Start {
    pub header: Option<usize>,
    pub data: usize,
}

impl Head {
    /// The head of a table whose columns come with their names.
    pub(super) fn named(names: impl Iterator<Item = String>) -> Self {
        let names = names.map(|name| name.trim().to_owned()).collect();
        Self { names, has_header: true, units: Vec::new() }
    }

    /// The head of a table whose columns go by their numbers.
    pub(super) fn numbered(width: usize) -> Self {
        Self { has_header: false, ..Self::named((1..=width).map(|number| number.to_string())) }
    }

    /// Finds the header among a table's first rows.
    pub(super) fn find(top: &[Cells], options: &ReadOptions, notes: &mut Notes) -> (Self, Start) {
        let header = if options.no_header { None } else { header(top, options) };
        let mut units = Vec::new();
        let (names, data) = match header {
            Some(index) => {
                // A table that writes a dash for "not heard" can open with a row of them.
                let is_dashed = top.iter().skip(index + 2).flatten().any(|cell| cell == "-");
                let below = top.get(index + 1).filter(|cells| is_units(cells) && !is_dashed);
                units.extend(below.into_iter().flatten().map(|cell| unit_word(cell)));
                let index_names =
                    top.get(index + 1).and_then(index_names).filter(|_| top.len() > index + 2);
                let data = index + 1 + usize::from(below.is_some() || index_names.is_some());
                let mut names = names(&top[index], &top[data..]);
                names
                    .iter_mut()
                    .zip(index_names.unwrap_or_default())
                    .for_each(|(a, b)| a.clone_from(b));
                (names, data)
            }
            None => {
                // Alone among rows of numbers, `threshold=-95` is a title too.
                let has_pairs =
                    top.len() == 1 || top.iter().skip(1).flatten().any(|it| is_readings(it));
                let is_title = |cells: &Cells| {
                    cells.iter().skip(1).all(String::is_empty)
                        && cells
                            .iter()
                            .all(|it| cell::number(it).is_none() && !(has_pairs && is_readings(it)))
                };
                let data = top.iter().position(|cells| !is_title(cells));
                let data = data.filter(|&row| is_data(&top[row])).unwrap_or(0);
                let width = top.get(data).map_or(0, Vec::len);
                ((1..=width).map(|number| number.to_string()).collect(), data)
            }
        };
        notes.omit(Omission::NotData, data - usize::from(header.is_some()));
        if header.is_none() && !options.no_header {
            notes.remark("the first row is data, so the columns go by their numbers");
        }
        (Self { names, has_header: header.is_some(), units }, Start { header, data })
    }

    /// Adds the columns that only lower rows reach.
    pub(super) fn widen(&mut self, width: usize) {
        let name = |number: usize| if self.has_header { String::new() } else { number.to_string() };
        self.names.extend((self.names.len() + 1..=width).map(name));
    }

    /// Metres in one of a column's units, which its name or the row of units may give.
    pub fn scale(&self, column: usize) -> f64 {
        let below = self.units.get(column).and_then(|word| unit(word));
        below.unwrap_or_else(|| Name::new(&self.names[column]).scale)
    }

    /// The column that `--column` means by this name or number.
    pub fn position(&self, name: &str) -> Option<usize> {
        let lower = name.trim().to_lowercase();
        let by_name = self.names.iter().position(|other| other.to_lowercase() == lower);
        let number = || column_number(name)?.checked_sub(1);
        by_name.or_else(|| number().filter(|&column| column < self.names.len()))
    }

    /// What to write after `--column ROLE=` to name a column, safe for any shell.
    pub fn option(&self, column: usize) -> String {
        let (name, number) = (&self.names[column], (column + 1).to_string());
        let is_plain =
            name.chars().all(|letter| letter.is_alphanumeric() || "_-:.".contains(letter));
        let choices = [(is_plain && !name.is_empty()).then(|| name.clone()), Some(number.clone())];
        let mut choices = choices.into_iter().flatten();
        choices.find(|it| self.position(it) == Some(column)).unwrap_or(format!("#{number}"))
    }

    /// A column as errors name it.
    pub fn describe(&self, column: usize) -> String {
        match self.names.get(column).filter(|name| self.has_header && !name.is_empty()) {
            Some(name) => format!("{} ({})", column + 1, quoted(name)),
            None => (column + 1).to_string(),
        }
    }
}

/// The number in `--column ROLE=3` or `ROLE=#3`.
pub(crate) fn column_number(name: &str) -> Option<usize> {
    name.trim().trim_start_matches('#').parse().ok()
}

/// The row that reads most like column names, among those above the data.
fn header(top: &[Cells], options: &ReadOptions) -> Option<usize> {
    let filled = |cells: &Cells| cells.iter().filter(|cell| !cell.is_empty()).count();
    let widest = top.iter().map(filled).max()?;
    // pandas numbers the columns that have no names, and leaves a blank above its index.
    let is_numbered = |(number, cell): (usize, &String)| *cell == number.to_string();
    if let [blank, names @ ..] = &top[0][..]
        && blank.is_empty()
        && !names.is_empty()
        && names.iter().enumerate().all(is_numbered)
    {
        return Some(0);
    }
    let data = top.iter().position(|cells| is_data(cells) && filled(cells) * 2 > widest);
    let is_given =
        |cell: &str| options.columns.iter().any(|(_, name)| name.eq_ignore_ascii_case(cell));
    let is_familiar = |cell: &str| {
        let name = Name::new(cell);
        name.is_numbered_access_point()
            || name.role().is_some()
            || name.vague_place().is_some()
            || cell::is_bssid(cell)
            || is_given(cell) && cell::number(cell).is_none()
    };
    let has_signals = top.iter().flatten().any(|cell| is_negative(cell) || is_readings(cell));
    let has_numbers = top.iter().flatten().any(|cell| cell::number(cell).is_some());
    let is_second_row = |index: usize| {
        let is_full = |above: &Cells| {
            above.len() == top[index].len() && above.last().is_some_and(|it| !it.is_empty())
        };
        index > 0 && is_full(&top[index - 1]) && index_names(&top[index]).is_some()
    };
    let candidates = top[..data.unwrap_or(top.len())].iter().enumerate();
    let candidates = candidates.filter(|(index, _)| !is_second_row(*index));
    let scores = candidates.filter(|(_, cells)| !is_data(cells)).filter_map(|(index, cells)| {
        let familiar: HashSet<_> = cells.iter().filter(|cell| is_familiar(cell)).collect();
        let is_wide = filled(cells) * 2 >= widest;
        let has_words = cells.iter().all(|cell| cell::number(cell).is_none());
        let is_header = familiar.len() > 1
            || is_wide && (has_signals || !familiar.is_empty() || has_words && has_numbers);
        is_header.then_some((filled(cells) + 2 * familiar.len(), std::cmp::Reverse(index)))
    });
    scores.max().map(|(_, index)| index.0)
}

/// Whether a row has numbers that no header has: negative ones, fractions, repeats or readings.
fn is_data(cells: &Cells) -> bool {
    let mut seen = HashSet::default();
    let mut numbers =
        cells.iter().filter(|cell| !cell::is_bssid(cell)).filter_map(|c| cell::number(c));
    numbers.any(|number| number < 0.0 || number.fract() > 0.0 || !seen.insert(number.to_bits()))
        || cells.iter().any(|cell| is_readings(cell))
}

fn is_readings(cell: &str) -> bool {
    // A title may well say `Noise floor: -95`.
    pairs::holds_readings(cell) && (pairs::is_list(cell) || !cell.contains(": "))
}

fn is_negative(cell: &str) -> bool {
    cell::number(cell).is_some_and(|number| number < 0.0)
}

/// Whether a row gives units, or rules off the header with dashes.
fn is_units(cells: &Cells) -> bool {
    let is_unit = |cell: &str| {
        let word = unit_word(cell);
        unit(&word).is_some() || !word.is_empty() && word.bytes().all(|byte| byte == b'-')
    };
    let has_dbm = cells.iter().any(|cell| unit_word(cell) == "dbm");
    (has_dbm || cells.iter().filter(|cell| is_unit(cell)).count() > 1)
        && cells.iter().all(|cell| cell::number(cell).is_none())
}

/// The names of the first columns, where pandas writes a pivot table's in a row below the header.
fn index_names(cells: &Cells) -> Option<&[String]> {
    let (names, rest) = cells.split_at(cells.iter().position(String::is_empty)?);
    let is_label = |name: &String| Name::new(name).role().is_some_and(|(role, _)| role.is_label());
    (!names.is_empty() && names.iter().all(is_label) && rest.iter().all(String::is_empty))
        .then_some(names)
}

fn unit_word(cell: &str) -> String {
    cell.trim_matches(['(', ')', '[', ']']).to_lowercase()
}

fn names(header: &Cells, below: &[Cells]) -> Vec<String> {
    let tidy = |name: &str| name.trim_start_matches("# ").trim_matches('\'').trim().to_owned();
    let mut names: Vec<String> = header.iter().map(|name| tidy(name)).collect();
    // R writes row numbers with no name above them.
    let is_numbered = |(number, cells): (usize, &Cells)| {
        cells.len() == header.len() + 1 && cells[0] == number.to_string()
    };
    if below.len() > 1 && (1..).zip(below).all(is_numbered) {
        names.insert(0, String::new());
    }
    names
}
