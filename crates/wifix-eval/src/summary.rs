//! An experiment's results: the same pipelines on several sites.

use std::fmt;

use serde::Serialize;

use crate::format::one_line;
use crate::names::grouped;
use crate::table::{latex_text, markdown_text};
use crate::{Comparison, ComparisonRow, Difference, Estimate, Figure, Table};

/// The results on one site.
#[derive(Debug, Clone, Serialize)]
pub struct SiteResults {
    /// The site's name.
    pub site: String,
    /// How its files were read.
    pub reading: Vec<String>,
    /// How it was divided, and any warnings.
    pub notes: Vec<String>,
    /// The pipelines that worked on it.
    #[serde(rename = "pipelines")]
    pub comparison: Comparison,
}

/// Every pipeline on every site. It serialises as an array of the sites.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(transparent)]
pub struct Summary {
    /// In order.
    pub sites: Vec<SiteResults>,
    /// The pipelines' names, in order.
    #[serde(skip)]
    pub pipelines: Vec<String>,
    /// The one that the others are set against.
    #[serde(skip)]
    pub baseline: String,
    /// What else a reader must know.
    #[serde(skip)]
    pub notes: Vec<String>,
}

impl SiteResults {
    fn row(&self, pipeline: &str) -> Option<&ComparisonRow> {
        self.comparison.rows.iter().find(|row| row.pipeline == pipeline)
    }
}

impl Summary {
    /// How a Markdown summary starts, which tells it from other files.
    pub const MARKDOWN_OPENING: &str = "<!-- Written by wifix experiment. -->\n";
    /// And one in LaTeX.
    pub const LATEX_OPENING: &str =
        "% Written by wifix experiment. It needs the booktabs package.\n";

    /// Each table with its caption: the figures, their differences, and the chosen settings.
    pub fn tables(&self) -> Vec<(String, Table)> {
        let mut tables = Vec::new();
        for figure in Figure::DECISIVE {
            let sites = Vec::from_iter(self.sites_decided_by(figure));
            let cells = |site: &SiteResults, pipeline: &str| site.row(pipeline)?.cell(figure);
            tables.push((
                format!("{}, with its 95% interval", figure.name),
                self.table(&sites, cells),
            ));
            let caption =
                format!("{}, less that of {} on the same scans", figure.name, self.baseline);
            tables.push((caption, self.differences(&sites, figure)));
        }
        let caption = "Swept settings, and how many trainings chose each".into();
        tables.push((caption, self.table(&Vec::from_iter(&self.sites), settings)));
        tables.retain(|(_, table)| table.header.len() > 1);
        tables
    }

    /// The geometric mean over the sites of a pipeline's figure divided by the baseline's.
    ///
    /// `None` unless both worked on all the sites that this figure decides.
    pub fn ratio(&self, pipeline: &str, figure: Figure) -> Option<Estimate> {
        let ratios = self.sites_decided_by(figure).map(|site| {
            let [ours, theirs] =
                [pipeline, &self.baseline].map(|it| site.row(it)?.estimate(figure));
            Some(ours?.paired(&theirs?, |a, b| a / b)).filter(|ratio| ratio.value.is_finite())
        });
        Estimate::geometric_mean(ratios.collect::<Option<Vec<_>>>()?)
    }

    /// The tables and notes in GitHub's Markdown.
    pub fn markdown(&self) -> String {
        let text = markdown_text;
        let tables = self.tables().into_iter();
        let tables =
            tables.map(|(caption, it)| format!("\n## {}\n\n{}\n", text(&caption), it.markdown()));
        let notes = self.all_notes().map(|note| format!("\n{}\n", text(&note)));
        [Self::MARKDOWN_OPENING.into()].into_iter().chain(tables).chain(notes).collect()
    }

    /// The tables as LaTeX floats, each with the notes in its caption, and then those on each site.
    pub fn latex(&self) -> String {
        let tables = self.tables().into_iter().map(|(caption, table)| {
            let caption = latex_text(format!("{caption}. {}", self.notes.join(" ")).trim_end());
            let table = table.with_brackets_below().latex();
            format!(
                "\n\\begin{{table}}\n\\centering\n\\caption{{{caption}}}\n{table}\n\\end{{table}}\n"
            )
        });
        let notes = self.site_notes().map(|note| format!("\n{}\n", latex_text(&note)));
        [Self::LATEX_OPENING.into()].into_iter().chain(tables).chain(notes).collect()
    }

    fn sites_decided_by(&self, figure: Figure) -> impl Iterator<Item = &SiteResults> {
        self.sites.iter().filter(move |site| site.comparison.figure() == Some(figure))
    }

    fn site_notes(&self) -> impl Iterator<Item = String> {
        self.sites.iter().map(|site| format!("{}: {}.", site.site, site.notes.join("; ")))
    }

    fn all_notes(&self) -> impl Iterator<Item = String> {
        self.site_notes().chain(self.notes.iter().cloned()).map(|note| one_line(&note))
    }

    /// A row for each site, and a column for each pipeline that has a cell.
    fn table(
        &self,
        sites: &[&SiteResults],
        cell: impl Fn(&SiteResults, &str) -> Option<String>,
    ) -> Table {
        let mut table = Table::new(["Site"]);
        sites.iter().for_each(|site| table.push([&site.site]));
        for pipeline in &self.pipelines {
            table.push_column(pipeline, sites.iter().map(|site| cell(site, pipeline)));
        }
        table
    }

    fn differences(&self, sites: &[&SiteResults], figure: Figure) -> Table {
        let mut table = self.table(sites, |site, pipeline| {
            let row = site.row(pipeline).filter(|_| pipeline != self.baseline)?;
            let difference = Difference::new(figure, row, site.row(&self.baseline)?)?;
            Some(format!("{difference}, {}", difference.verdict()))
        });
        if sites.len() > 1 {
            let ratio = |value: f64| format!("{value:.3}");
            let cell = |pipeline: &String| Some(self.ratio(pipeline, figure)?.text(ratio, ratio));
            let cells =
                Vec::from_iter(table.header[1..].iter().map(|it| cell(it).unwrap_or_default()));
            table.push(["All, as a ratio".into()].into_iter().chain(cells));
        }
        table
    }
}

fn settings(site: &SiteResults, pipeline: &str) -> Option<String> {
    let swept = site.row(pipeline)?.measurements().iter().filter(|it| !it.setting.is_empty());
    let chosen = grouped(swept, |it| it.setting.clone()).into_iter();
    let chosen = Vec::from_iter(chosen.map(|(setting, uses)| format!("{setting} ×{}", uses.len())));
    (!chosen.is_empty()).then(|| chosen.join("; "))
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (caption, table) in self.tables() {
            let caption = one_line(&caption);
            write!(formatter, "{caption}\n\n{}\n\n", table.with_brackets_below())?;
        }
        formatter.write_str(&Vec::from_iter(self.all_notes()).join("\n"))
    }
}
