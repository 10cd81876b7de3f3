//! One table, four renderings.

use std::fmt;

use maud::html;

use crate::format::one_line;

/// What stands in a cell that has no value.
const BLANK: &str = "-";

/// A header and rows of text. Columns of figures are aligned to the right.
///
/// It displays as aligned text, with no line break at the end. In every rendering a cell stays
/// text, whatever markup or control characters it holds.
#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Table {
    /// The columns' names.
    pub header: Vec<String>,
    /// The cells. A row shorter than the others is padded with empty cells.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(header: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { header: strings(header), rows: Vec::new() }
    }

    /// Appends a row.
    pub fn push(&mut self, row: impl IntoIterator<Item = impl ToString>) {
        self.rows.push(strings(row));
    }

    /// Appends a column, unless none of its cells has a value.
    pub(crate) fn push_column(&mut self, name: &str, cells: impl Iterator<Item = Option<String>>) {
        let cells: Vec<_> = cells.collect();
        if cells.iter().any(Option::is_some) {
            self.header.push(name.into());
            for (row, cell) in self.rows.iter_mut().zip(cells) {
                row.push(cell.unwrap_or_else(|| BLANK.into()));
            }
        }
    }

    /// The first rows, and one that says how many more there are.
    pub(crate) fn cut_to(mut self, rows: usize) -> Self {
        if self.rows.len() > rows + 1 {
            let more = self.rows.split_off(rows).len();
            self.push([format!("and {more} more")]);
        }
        self
    }

    /// The table in GitHub's Markdown, with no line break at the end.
    pub fn markdown(&self) -> String {
        let figures = self.figure_columns();
        let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
        let mut lines: Vec<_> = self.grid(markdown_text).into_iter().map(line).collect();
        let rule = figures.iter().map(|&right| if right { "--:" } else { "---" });
        lines.insert(1, line(strings(rule)));
        lines.join("\n")
    }

    /// The table as a LaTeX `tabular` with the rules of booktabs, and no line break at the end.
    pub fn latex(&self) -> String {
        let columns = self.figure_columns().into_iter().map(|right| if right { 'r' } else { 'l' });
        let line = |cells: Vec<String>| format!("{} \\\\", cells.join(" & "));
        let mut lines: Vec<_> = self.grid(latex_text).into_iter().map(line).collect();
        lines.insert(1, r"\midrule".into());
        let (columns, lines) = (String::from_iter(columns), lines.join("\n"));
        format!(
            "\\begin{{tabular}}{{{columns}}}\n\\toprule\n{lines}\n\\bottomrule\n\\end{{tabular}}"
        )
    }

    /// The table as an HTML `<table>`. Each cell names its column, for screens too narrow for rows.
    pub fn html(&self) -> String {
        let (grid, figures) = (self.grid(one_line), self.figure_columns());
        let markup = html! {
            table {
                thead { tr { @for (cell, &right) in grid[0].iter().zip(&figures) {
                    th class=[right.then_some("figure")] { (cell) }
                } } }
                tbody { @for row in &grid[1..] { tr { @for ((cell, name), &right) in row.iter().zip(&grid[0]).zip(&figures) {
                    td class=[right.then_some("figure")] data-column=(name) {
                        @match bracketed(cell).filter(|_| right) {
                            Some((value, rest)) => { (value) " " small { (rest) } }
                            None => (cell),
                        }
                    }
                } } } }
            }
        };
        markup.into_string()
    }

    /// The same table, narrower: what a figure has in brackets goes in a row of its own below it.
    pub(crate) fn with_brackets_below(&self) -> Self {
        let (figures, mut table) = (self.figure_columns(), Self::new(&self.header));
        for row in &self.rows {
            let cells = row.iter().zip(&figures);
            let (values, rests): (Vec<_>, Vec<_>) = cells
                .map(|(cell, &right)| bracketed(cell).filter(|_| right).unwrap_or((cell, "")))
                .unzip();
            table.push(values);
            if rests.iter().any(|rest| !rest.is_empty()) {
                table.push(rests);
            }
        }
        table
    }

    fn width(&self) -> usize {
        self.rows.iter().map(Vec::len).fold(self.header.len(), usize::max)
    }

    /// The header and then the rows, escaped and all of one length.
    fn grid(&self, escape: fn(&str) -> String) -> Vec<Vec<String>> {
        let width = self.width();
        let padded = |row: &Vec<String>| {
            let cells = row.iter().map(|cell| escape(cell));
            cells.chain(std::iter::repeat(String::new())).take(width).collect()
        };
        std::iter::once(&self.header).chain(&self.rows).map(padded).collect()
    }

    /// Whether each column holds figures. The first holds names, even if they are numbers.
    fn figure_columns(&self) -> Vec<bool> {
        let is_figure = |cell: &String| {
            let unsigned = cell.trim_start_matches(['(', '-', '+']);
            unsigned.chars().next().is_none_or(|first| first.is_ascii_digit())
        };
        let cells = |column: usize| self.rows.iter().filter_map(move |row| row.get(column));
        (0..self.width()).map(|column| column > 0 && cells(column).all(is_figure)).collect()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut grid, figures) = (self.grid(one_line), self.figure_columns());
        let widest = |column: usize| grid.iter().map(|row| row[column].chars().count()).max();
        let widths: Vec<usize> = (0..figures.len()).filter_map(widest).collect();
        grid.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
        let line = |row: &Vec<String>| {
            let cells = row.iter().zip(&widths).zip(&figures).map(|((cell, width), &right)| {
                // Padded by hand, because `format!` panics on a width past 65,535.
                let padding = " ".repeat(width - cell.chars().count());
                if right { padding + cell } else { format!("{cell}{padding}") }
            });
            strings(cells).join("  ").trim_end().to_owned()
        };
        formatter.write_str(&strings(grid.iter().map(line)).join("\n"))
    }
}

fn strings(cells: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    cells.into_iter().map(|cell| cell.to_string()).collect()
}

/// A cell up to its first bracket, and from there on.
fn bracketed(cell: &str) -> Option<(&str, &str)> {
    cell.find(" (").map(|at| (&cell[..at], &cell[at + 1..]))
}

pub(crate) fn latex_text(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{letter}"),
        '\\' => r"\textbackslash{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '<' | '>' | '|' => format!("${letter}$"),
        // At the start of a row, these would be read as options of the line break before it.
        '[' | ']' | '*' => format!("{{{letter}}}"),
        _ => letter.into(),
    };
    one_line(text).chars().map(escaped).collect()
}

pub(crate) fn markdown_text(cell: &str) -> String {
    let escaped = |letter: char| ["\\`*_[]<>|&~$".contains(letter).then_some('\\'), Some(letter)];
    one_line(cell).chars().flat_map(escaped).flatten().collect()
}
