//! A map of each floor, with its surveyed points, the errors made on it and its faults.

mod faults;
mod floor;
mod paths;
mod view;

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};
use wifix_core::Location;

use super::FloorPlan;
use super::next::{loss, weak_spots};
use crate::format::metres;
use crate::names::Area;
use crate::{ErrorStats, Evaluation, Fault, Page, Result};
use floor::Floor;

/// These keep the page small and quick to draw on a site of any size.
const MOST_MAPS: usize = 24;
const MOST_MARKS: usize = 1200;

/// What the marks on the maps stand for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    Points,
    Scans,
    Paths,
}

impl Subject {
    fn meaning(self) -> &'static str {
        match self {
            Self::Points => {
                "Each point is coloured by its distance from the other point that it sounds most like. \
                 That shows weak areas; it is not the accuracy of a model."
            }
            Self::Scans => {
                "Each scan is drawn where it was taken, with a line to where it was placed."
            }
            Self::Paths => {
                "Each scan is drawn where it was taken. A dashed line joins a device's scans in order \
                 of time, and a solid one joins its fixes."
            }
        }
    }
}

/// All that is drawn.
pub(super) struct Maps<'a> {
    pub surveyed: &'a [Location],
    pub evaluation: Option<&'a Evaluation>,
    pub faults: &'a [Fault],
    pub plans: &'a [FloorPlan],
    pub subject: Subject,
}

impl<'a> Maps<'a> {
    /// The maps, if anything has coordinates.
    pub fn section(&self, page: Page) -> Result<Page> {
        self.check_plans()?;
        let mut floors = Vec::from_iter(self.floors());
        if floors.is_empty() {
            return Ok(page);
        }
        let mut page = page.heading("Maps");
        if floors.len() > MOST_MAPS {
            page = page.text(format!(
                "{MOST_MAPS} of the {} floors are drawn, the worst first.",
                floors.len()
            ));
            let gravest = |floor: &Floor<'_>| {
                floor.faults.iter().map(|it| it.0.kind).min().map(std::cmp::Reverse)
            };
            let error = |floor: &Floor<'_>| floor.mean_error().unwrap_or(0.0).to_bits();
            floors.sort_by_cached_key(|(_, it)| {
                std::cmp::Reverse((!it.spots.is_empty(), gravest(it), error(it)))
            });
            floors.truncate(MOST_MAPS);
        }
        let errors = self.evaluation.and_then(|evaluation| evaluation.error);
        Ok(page.markup(html! {
            @if errors.is_some() { p { (self.subject.meaning()) } }
            (self.legend(errors))
            // Each image is embedded once, however many floors it is drawn under.
            svg.hidden { defs { @for (number, plan) in self.plans.iter().enumerate() {
                image id={ "plan-" (number) } width="1" height="1" preserveAspectRatio="none" href=(plan.data_url()) {}
            } } }
            div.maps.several[floors.len() > 4] { @for (level, floor) in &floors {
                @let is_under = |plan: &FloorPlan| plan.shows(level) && floor.positions().any(|at| plan.holds(at));
                // A later plan wins, so a floor's own can follow one for all.
                @let plan = self.plans.iter().enumerate().rfind(|plan| is_under(plan.1));
                figure.card {
                    figcaption { b { (level.name()) } span { (floor.caption(self.subject)) } }
                    (floor.draw(plan, errors, self.subject).unwrap_or_default())
                }
            } }
        }))
    }

    fn check_plans(&self) -> Result<()> {
        if self.plans.is_empty() {
            return Ok(());
        }
        let scans = self.evaluation.iter().flat_map(|it| it.outcomes()).map(|scan| &scan.truth);
        let locations: Vec<Location> = self.surveyed.iter().chain(scans).cloned().collect();
        self.plans.iter().try_for_each(|plan| plan.check(&locations).map(drop))
    }

    fn floors(&self) -> BTreeMap<Area, Floor<'a>> {
        let mut floors = BTreeMap::<Area, Floor<'a>>::new();
        for point in self.surveyed.iter().filter(|point| point.position.is_some()) {
            floors.entry(Area::level(point)).or_default().surveyed.push(point);
        }
        for fault in self.faults {
            for mark in fault.marks.iter().filter(|mark| mark.location.position.is_some()) {
                floors.entry(Area::level(&mark.location)).or_default().faults.push((fault, mark));
            }
        }
        let Some(evaluation) = self.evaluation else { return floors };
        let loss = loss(evaluation);
        for scan in evaluation.outcomes().iter().filter(|scan| scan.has_position) {
            floors.entry(Area::level(&scan.truth)).or_default().scans.push((scan, loss(scan)));
        }
        for (number, spot) in (1..).zip(weak_spots(evaluation)) {
            let spots = &mut floors.entry(Area::level(spot.at)).or_default().spots;
            spots.extend(spot.at.position.map(|position| (number, position)));
        }
        floors
    }

    /// Its marks are letters and not backgrounds, which a printer leaves out.
    fn legend(&self, errors: Option<ErrorStats>) -> Markup {
        let marked = self.faults.iter().filter(|fault| !fault.marks.is_empty());
        let kinds = BTreeSet::from_iter(marked.map(|fault| (fault.kind, fault.title)));
        html! { ul.legend {
            @if !self.surveyed.is_empty() { li { i.surveyed { "●" } "surveyed point" } }
            @if let Some(errors) = errors {
                li { i.low { "●" } "up to " (metres(errors.median)) " (median)" }
                li { i.middle { "●" } "up to " (metres(errors.p95)) " (95%)" }
                li { i.high { "●" } "more" }
                li { i.astray { "●" } "wrong floor" }
                li { i.lost { "×" } "no fix" }
                li { i { "◯" } "survey next" }
            }
            @for (kind, title) in kinds {
                li { i class=(faults::class(kind)) { "◇" } (kind.letter()) ": " (title.to_lowercase()) }
            }
        } }
    }
}
