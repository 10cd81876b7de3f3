//! The HTML reports of an inspection, an evaluation, a comparison and an experiment.

mod breakdown;
mod charts;
mod faults;
mod map;
mod next;
mod plan;
mod terms;

use maud::{Markup, html};
use wifix_core::Site;

pub use plan::FloorPlan;

use crate::format::shortened;
use crate::{Comparison, Evaluation, Figure, Inspection, Page, Result, Summary};
use map::{Maps, Subject};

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
            page = page.heading("Faults").markup(faults::list(&inspection.faults));
        }
        let (surveyed, check) = (inspection.locations(), inspection.self_check.as_ref());
        page = Maps {
            surveyed: &surveyed,
            evaluation: check,
            faults: &inspection.faults,
            plans: &self.plans,
            subject: Subject::Points,
        }
        .section(page)?;
        if let Some(check) = check {
            page = next::section(page, check, &surveyed, Subject::Points);
            if surveyed.iter().all(|point| point.position.is_none()) {
                page = breakdown::confusions(page, check).text(
                    "Each scan is matched here to the place whose usual readings it is most \
                     like. That shows weak places; it is not the accuracy of a model.",
                );
            }
        }
        for (noun, table) in inspection.breakdowns() {
            page = page.heading(format!("By {}", noun.to_lowercase()));
            page = page.table(&table.cut_to(MOST_ROWS));
        }
        Ok(page.finish())
    }

    /// The errors of a model: how large, where, and on which devices. With its `site`, the maps
    /// have the surveyed points too.
    pub fn evaluation<'a>(
        &self,
        evaluation: &Evaluation,
        site: impl Into<Option<&'a Site>>,
    ) -> Result<String> {
        self.errors(evaluation, site.into(), Subject::Scans)
    }

    /// The same for tracked or smoothed fixes. The maps have each device's path too.
    pub fn tracks(&self, evaluation: &Evaluation, site: &Site) -> Result<String> {
        self.errors(evaluation, Some(site), Subject::Paths)
    }

    fn errors(
        &self,
        evaluation: &Evaluation,
        site: Option<&Site>,
        subject: Subject,
    ) -> Result<String> {
        let page = self.head().markup(headline(evaluation));
        let page = evaluation.notes().iter().fold(page, Page::text);
        let page = charts::errors(page, &[("", evaluation)]);
        let page = self.details(page, evaluation, site, subject)?;
        Ok(terms::section(page.heading("All figures").table(&evaluation.table())).finish())
    }

    /// Pipelines side by side and in pairs, then the details of the one in the lead.
    pub fn comparison(&self, comparison: &Comparison, site: &Site) -> Result<String> {
        let mut page = charts::costs(side_by_side(self.head(), comparison), comparison);
        if let Some(leader) = comparison.ranking().first() {
            let evaluation = leader.first_seed();
            let seed = if leader.has_one_seed() { "" } else { ", with the first seed" };
            page = page
                .heading(format!("Details of {}{seed}", leader.pipeline))
                .markup(headline(&evaluation));
            page = self.details(page, &evaluation, Some(site), Subject::Scans)?;
            page = page.heading("All figures").table(&evaluation.table());
        }
        Ok(terms::section(page).finish())
    }

    /// An experiment's tables, then the pipelines side by side on each site.
    pub fn experiment(&self, summary: &Summary) -> String {
        let mut page = summary.notes.iter().fold(self.head(), Page::text);
        for (caption, table) in summary.tables() {
            page = page.heading(caption).table(&table);
        }
        for site in &summary.sites {
            page = side_by_side(
                page.heading(&site.site).markup(notes(&[&site.reading[..], &site.notes].concat())),
                &site.comparison,
            );
        }
        terms::section(page).finish()
    }

    fn head(&self) -> Page {
        Page::new(&self.title).markup(notes(&self.notes))
    }

    fn details(
        &self,
        page: Page,
        evaluation: &Evaluation,
        site: Option<&Site>,
        subject: Subject,
    ) -> Result<Page> {
        let surveyed = &site.map(Site::locations).unwrap_or_default();
        let page = Maps {
            surveyed,
            evaluation: Some(evaluation),
            faults: &[],
            plans: &self.plans,
            subject,
        }
        .section(page)?;
        let page = next::section(page, evaluation, surveyed, subject);
        Ok(breakdown::confusions(breakdown::groups(page, evaluation), evaluation))
    }
}

fn side_by_side(page: Page, comparison: &Comparison) -> Page {
    let mut page = comparison.notes().iter().fold(page.table(&comparison.table()), Page::text);
    if let Some((verdict, pairs)) = comparison.verdict().zip(comparison.pairs()) {
        page = page.markup(html! { h3 { (verdict) } }).table(&pairs.cut_to(MOST_ROWS));
    }
    let named = comparison.rows.iter().map(|row| (&*row.pipeline, &row.evaluation));
    charts::errors(page, &Vec::from_iter(named))
}

/// What a note puts between backticks is a name from a file.
fn notes(notes: &[String]) -> Markup {
    html! { @if !notes.is_empty() { ul.notes { @for note in notes { li {
        @for (index, part) in shortened(note, LONGEST_NOTE).split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    } } } } }
}

fn headline(evaluation: &Evaluation) -> Markup {
    let figures = Figure::HEADLINE.map(|figure| Some((figure.name, evaluation.cell(figure)?)));
    tiles(
        [("Scans", evaluation.scans.to_string())].into_iter().chain(figures.into_iter().flatten()),
    )
}

fn tiles(figures: impl IntoIterator<Item = (&'static str, String)>) -> Markup {
    html! { dl.tiles { @for (name, value) in figures { div.card { dt { (name) } dd { (value) } } } } }
}
