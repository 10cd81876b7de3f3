//! A map of each floor, with its surveyed points and the errors made on it.

mod paths;
mod view;

use std::collections::BTreeMap;

use maud::{Markup, html};
use wifix_core::{Position, Site};

use super::FloorPlan;
use super::next::weak_spots;
use crate::evaluation::mean;
use crate::format::metres;
use crate::names::{Area, describe};
use crate::{Error, ErrorStats, Evaluation, Outcome, Page, Result};
use view::View;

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

/// What is drawn on one floor.
#[derive(Default)]
struct Floor<'a> {
    surveyed: Vec<Position>,
    scans: Vec<&'a Outcome>,
    /// The numbered spots to survey next.
    spots: Vec<(usize, Position)>,
}

/// The maps, if the site has  coordinates.
pub(super) fn section(
    page: Page,
    site: &Site,
    evaluation: Option<&Evaluation>,
    plans: &[FloorPlan],
    subject: Subject,
) -> Result<Page> {
    let mut floors = Vec::from_iter(floors(site, evaluation));
    if !plans.iter().all(|plan| floors.iter().any(|(level, _)| plan.shows(level))) {
        return Err(Error::Plan("matches no floor that has coordinates".into()));
    }
    if floors.is_empty() {
        return Ok(page);
    }
    let mut page = page.heading("Maps");
    if floors.len() > MOST_MAPS {
        page = page.text(format!(
            "{MOST_MAPS} of the {} floors are drawn, the worst first.",
            floors.len()
        ));
        let error = |floor: &Floor<'_>| floor.mean_error().unwrap_or(0.0);
        let key = |floor: &Floor<'_>| (!floor.spots.is_empty(), error(floor).to_bits());
        floors.sort_by_key(|(_, floor)| std::cmp::Reverse(key(floor)));
        floors.truncate(MOST_MAPS);
    }
    let errors = evaluation.and_then(|evaluation| evaluation.error);
    Ok(page.markup(html! {
        @if let Some(errors) = errors { p { (subject.meaning()) } (legend(errors)) }
        // Each image is embedded once, however many floors it is drawn under.
        svg.hidden { defs { @for (number, plan) in plans.iter().enumerate() {
            image id={ "plan-" (number) } width="1" height="1" preserveAspectRatio="none" href=(plan.data_url) {}
        } } }
        div.maps.several[floors.len() > 4] { @for (level, floor) in &floors {
            figure.card {
                figcaption { b { (level.name()) } span { (floor.caption()) } }
                // A later plan wins, so a floor's own can follow one for all.
                (floor.draw(plans.iter().enumerate().rfind(|plan| plan.1.shows(level)), errors, subject).unwrap_or_default())
            }
        } }
    }))
}

fn floors<'a>(site: &Site, evaluation: Option<&'a Evaluation>) -> BTreeMap<Area, Floor<'a>> {
    let mut floors = BTreeMap::<Area, Floor<'a>>::new();
    for point in site.points().iter().map(|&point| site.location(point)) {
        if let Some(position) = point.position {
            floors.entry(Area::level(&point)).or_default().surveyed.push(position);
        }
    }
    let Some(evaluation) = evaluation else { return floors };
    for scan in evaluation.outcomes().iter().filter(|scan| scan.error.is_some()) {
        floors.entry(Area::level(&scan.truth)).or_default().scans.push(scan);
    }
    for (number, spot) in (1..).zip(weak_spots(evaluation)) {
        let spots = &mut floors.entry(Area::level(spot.at)).or_default().spots;
        spots.extend(spot.at.position.map(|position| (number, position)));
    }
    floors
}

fn legend(errors: ErrorStats) -> Markup {
    html! { ul.legend {
        li { i.surveyed {} "surveyed point" }
        li { i.low {} "up to " (metres(errors.median)) " (median)" }
        li { i.middle {} "up to " (metres(errors.p95)) " (95%)" }
        li { i.high {} "more" }
        li { i.astray {} "wrong floor" }
        li { i.spot {} "survey next" }
    } }
}

impl Floor<'_> {
    fn mean_error(&self) -> Option<f64> {
        mean(self.scans.iter().filter_map(|scan| scan.error))
    }

    fn caption(&self) -> String {
        let error = self.mean_error().map(|error| format!(", mean {}", metres(error)));
        let is_thinned = self.scans.len().max(self.surveyed.len()) > MOST_MARKS;
        let thinned = if is_thinned { " (a sample is drawn)" } else { "" };
        format!("{} points{}{thinned}", self.surveyed.len(), error.unwrap_or_default())
    }

    fn draw(
        &self,
        plan: Option<(usize, &FloorPlan)>,
        errors: Option<ErrorStats>,
        subject: Subject,
    ) -> Option<Markup> {
        let taken = self.scans.iter().filter_map(|scan| scan.truth.position);
        let view =
            View::around(self.surveyed.iter().copied().chain(taken), plan.map(|plan| plan.1))?;
        let drawn = || sample(&self.scans).filter_map(|scan| Mark::of(scan, &view, errors?));
        Some(
            html! { svg.map.crowded[self.scans.len() > MOST_MARKS / 3] viewBox=(view.view_box()) role="img" aria-label=(self.caption()) {
                @if let Some(((number, _), transform)) = plan.zip(view.plan_transform()) {
                    use.plan href={ "#plan-" (number) } transform=(transform) {}
                }
                // A line of no length with round ends is the shortest way to write a dot.
                path.surveyed d={ @for [x, y] in sample(&self.surveyed).filter_map(|&at| view.pixel(at)) { "M" (x) " " (y) "h0" } } {}
                @if subject == Subject::Paths {
                    (paths::draw(&self.scans, &view))
                } @else { @for Mark { band, from, to, .. } in drawn() {
                    line class=(band) x1=(from[0]) y1=(from[1]) x2=(to[0]) y2=(to[1]) {}
                } }
                @for Mark { band, from, tip, .. } in drawn() {
                    circle class=(band) cx=(from[0]) cy=(from[1]) r="4" { title { (tip) } }
                }
                @for &(number, at) in &self.spots { @if let Some([x, y]) = view.pixel(at) {
                    circle.spot cx=(x) cy=(y) r="12" {}
                    text.spot x=(x) y=(y) { (number) }
                } }
                (view.scale_bar())
            } },
        )
    }
}

/// A scan on a map.
struct Mark {
    /// Its class in the style sheet.
    band: &'static str,
    from: [f64; 2],
    to: [f64; 2],
    tip: String,
}

impl Mark {
    fn of(scan: &Outcome, view: &View, errors: ErrorStats) -> Option<Self> {
        let (error, guess) = (scan.error?, scan.guess.as_ref()?);
        let band = match error {
            _ if scan.is_on_wrong_floor() => "astray",
            error if error <= errors.median => "low",
            error if error <= errors.p95 => "middle",
            _ => "high",
        };
        let tip = format!("{} off, at {}", metres(error), describe(guess));
        Some(Self {
            band,
            from: view.pixel(scan.truth.position?)?,
            to: view.pixel(guess.position?)?,
            tip,
        })
    }
}

fn sample<T>(items: &[T]) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(MOST_MARKS).max(1))
}
