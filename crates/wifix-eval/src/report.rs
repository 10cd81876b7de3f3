//! The HTML reports of an inspection, an evaluation and a comparison.

mod breakdown;
mod charts;
mod map;
mod next;
mod plan;

use maud::{Markup, html};
use wifix_core::Site;

pub use plan::FloorPlan;

use crate::evaluation::Figure;
use crate::format::shortened;
use crate::{Comparison, ComparisonRow, Evaluation, Inspection, Page, Result};
use map::Subject;

/// Longer tables are cut short.
const MOST_ROWS: usize = 200;
const LONGEST_NOTE: usize = 400;

/// What heads a report, and the floor plans under its maps. Each report is one HTML page.
#[derive(Debug, Clone, Default)]
pub struct Report {
    /// The page's title.
    pub title: String,
    /// Lines below it, such as how the files were read.
    pub notes: Vec<String>,
    /// Each is drawn under the floors that it names.
    pub plans: Vec<FloorPlan>,
}

impl Report {
    /// Counts, faults with advice, maps, and where the survey's points are hard to tell apart.
    pub fn inspection(&self, inspection: &Inspection) -> Result<String> {
        let mut page = self.head().markup(tiles(inspection.totals()));
        if inspection.scans.is_some() {
            page = page.heading("Faults").markup(faults(inspection));
        }
        if let Some(site) = &inspection.site {
            let check = inspection.self_check.as_ref();
            page = map::section(page, site, check, &self.plans, Subject::Points)?;
            if let Some(check) = check {
                page = next::section(page, check, site);
                if !site.points().has_coordinates() {
                    page = breakdown::confusions(page, check).text(
                        "Each scan is matched here to the place whose usual readings it is most \
                         like. That shows weak places; it is not the accuracy of a model.",
                    );
                }
            }
        }
        for (noun, table) in inspection.breakdowns() {
            page = page.heading(format!("By {}", noun.to_lowercase()));
            page = page.table(&table.cut_to(MOST_ROWS));
        }
        Ok(page.finish())
    }

    /// The errors of a model of `site`: how large, where, and on which devices.
    pub fn evaluation(&self, evaluation: &Evaluation, site: &Site) -> Result<String> {
        self.errors(evaluation, site, Subject::Scans)
    }

    /// The same for tracked or smoothed fixes. The maps have each device's path too.
    pub fn tracks(&self, evaluation: &Evaluation, site: &Site) -> Result<String> {
        self.errors(evaluation, site, Subject::Paths)
    }

    fn errors(&self, evaluation: &Evaluation, site: &Site, subject: Subject) -> Result<String> {
        let page = self.head().markup(headline(evaluation));
        let page = evaluation.notes().iter().fold(page, Page::text);
        let page = charts::errors(page, &[("", evaluation)]);
        let page = self.details(page, evaluation, site, subject)?;
        Ok(page.heading("All figures").table(&evaluation.table()).finish())
    }

    /// Pipelines side by side, then the details of the most accurate.
    pub fn comparison(&self, comparison: &Comparison, site: &Site) -> Result<String> {
        let page =
            comparison.notes().iter().fold(self.head().table(&comparison.table()), Page::text);
        let rows = comparison.rows.iter();
        let named: Vec<_> = rows.clone().map(|row| (&*row.pipeline, &row.evaluation)).collect();
        let page = charts::costs(charts::errors(page, &named), comparison);
        let badness = |row: &ComparisonRow| match row.evaluation.error {
            Some(error) => error.mean,
            None => -row.evaluation.place_hit_rate.unwrap_or(0.0),
        };
        let Some(best) = rows.min_by(|a, b| badness(a).total_cmp(&badness(b))) else {
            return Ok(page.finish());
        };
        let page = page.heading(format!("The most accurate: {}", best.pipeline));
        Ok(self
            .details(
                page.markup(headline(&best.evaluation)),
                &best.evaluation,
                site,
                Subject::Scans,
            )?
            .finish())
    }

    fn head(&self) -> Page {
        // What a note puts between backticks is a name from a file.
        let notes = html! { ul.notes { @for note in &self.notes { li {
            @for (index, part) in shortened(note, LONGEST_NOTE).split('`').enumerate() {
                @if index % 2 == 1 { code { (part) } } @else { (part) }
            }
        } } } };
        let page = Page::new(&self.title);
        if self.notes.is_empty() { page } else { page.markup(notes) }
    }

    fn details(
        &self,
        page: Page,
        evaluation: &Evaluation,
        site: &Site,
        subject: Subject,
    ) -> Result<Page> {
        let page = map::section(page, site, Some(evaluation), &self.plans, subject)?;
        let page = next::section(page, evaluation, site);
        Ok(breakdown::confusions(breakdown::groups(page, evaluation), evaluation))
    }
}

fn headline(evaluation: &Evaluation) -> Markup {
    let figures = Figure::HEADLINE.map(|figure| Some((figure.name, figure.text(evaluation)?)));
    tiles(
        [("Scans", evaluation.scans.to_string())].into_iter().chain(figures.into_iter().flatten()),
    )
}

fn tiles(figures: impl IntoIterator<Item = (&'static str, String)>) -> Markup {
    html! { dl.tiles { @for (name, value) in figures { div.card { dt { (name) } dd { (value) } } } } }
}

fn faults(inspection: &Inspection) -> Markup {
    html! {
        @if inspection.faults.is_empty() { p { "No faults found." } }
        @for fault in &inspection.faults {
            section.card.half.fault {
                h3 { (fault.heading()) }
                ul { @for example in fault.examples() { li { (example) } } }
                p { (fault.advice) }
            }
        }
    }
}
