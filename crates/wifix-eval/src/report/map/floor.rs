//! The map of one floor.

use maud::{Markup, html};
use wifix_core::{Location, Position};

use super::view::View;
use super::{MOST_MARKS, Subject, faults, paths};
use crate::figure::mean;
use crate::format::{metres, shortened};
use crate::names::{describe, grouped};
use crate::{ErrorStats, Fault, FloorPlan, Mark, Outcome};

const LONGEST_NAME: usize = 20;
/// The room that a letter of a place's name takes on a small screen, in pixels of the map.
const LETTER: [f64; 2] = [9.5, 20.0];

/// What is drawn on one floor.
#[derive(Default)]
pub(super) struct Floor<'a> {
    pub surveyed: Vec<&'a Location>,
    /// Each with how badly it was placed.
    pub scans: Vec<(&'a Outcome, f64)>,
    /// The numbered spots to survey next.
    pub spots: Vec<(usize, Position)>,
    pub faults: Vec<(&'a Fault, &'a Mark)>,
}

impl Floor<'_> {
    pub fn mean_error(&self) -> Option<f64> {
        mean(self.scans.iter().filter_map(|scan| scan.0.error))
    }

    pub fn caption(&self, subject: Subject) -> String {
        let counts = [(self.surveyed.len(), "points"), (self.scans.len(), "scans")].into_iter();
        let counts =
            counts.take(if subject == Subject::Points { 1 } else { 2 }).filter(|it| it.0 > 0);
        let mut parts = Vec::from_iter(counts.map(|(count, noun)| format!("{count} {noun}")));
        parts.extend(self.mean_error().map(|error| format!("mean {}", metres(error))));
        parts
            .extend((self.scans.len() > MOST_MARKS).then(|| "the worst and a sample drawn".into()));
        parts.join(", ")
    }

    fn locations(&self) -> impl Iterator<Item = &Location> + Clone {
        self.surveyed.iter().copied().chain(self.scans.iter().map(|scan| &scan.0.truth))
    }

    pub fn positions(&self) -> impl Iterator<Item = Position> + Clone {
        let marked = self.faults.iter().map(|fault| &fault.1.location);
        self.locations().chain(marked).filter_map(|location| location.position)
    }

    /// The worst scans and an even sample of the rest. The worst come last, so they lie on top.
    fn drawn(&self) -> Vec<&Outcome> {
        let mut scans = self.scans.clone();
        let error = |scan: &Outcome| scan.error.unwrap_or(f64::INFINITY);
        scans.sort_by(|a, b| a.1.total_cmp(&b.1).then(error(a.0).total_cmp(&error(b.0))));
        let (rest, worst) = scans.split_at(scans.len().saturating_sub(MOST_MARKS / 3));
        sample(rest, MOST_MARKS - worst.len()).chain(worst).map(|scan| scan.0).collect()
    }

    pub fn draw(
        &self,
        plan: Option<(usize, &FloorPlan)>,
        errors: Option<ErrorStats>,
        subject: Subject,
    ) -> Option<Markup> {
        let view = View::around(self.positions(), plan.map(|plan| plan.1))?;
        let dots = Vec::from_iter(
            self.drawn().into_iter().filter_map(|scan| Dot::of(scan, &view, errors, subject)),
        );
        let surveyed = sample(&self.surveyed, MOST_MARKS).filter_map(|at| view.pixel(at.position?));
        Some(
            html! { svg.map.crowded[self.scans.len() > MOST_MARKS / 3] viewBox=(view.view_box()) role="img" aria-label=(self.caption(subject)) {
                @if let Some(((number, _), transform)) = plan.zip(view.plan_transform()) {
                    use.plan href={ "#plan-" (number) } transform=(transform) {}
                }
                (view.axes())
                // A line of no length with round ends is the shortest way to write a dot.
                path.surveyed d={ @for [x, y] in surveyed { "M" (x) " " (y) "h0" } } {}
                @for Dot { band, from, to, .. } in dots.iter().filter(|_| subject != Subject::Paths) {
                    @if let Some(to) = to { line class=(band) x1=(from[0]) y1=(from[1]) x2=(to[0]) y2=(to[1]) {} }
                }
                @for Dot { band, from: [x, y], to, tip } in &dots {
                    @if to.is_some() {
                        circle class=(band) cx=(x) cy=(y) r="4" { title { (tip) } }
                    } @else {
                        path class=(band) d={ "M" (x) " " (y) "m-4 -4l8 8m0 -8l-8 8" } { title { (tip) } }
                    }
                }
                @if subject == Subject::Paths { (paths::draw(&self.scans, &view)) }
                (self.place_names(&view))
            (faults::draw(&self.faults, &view))
                @for &(number, at) in &self.spots { @if let Some([x, y]) = view.pixel(at) {
                    circle.spot cx=(x) cy=(y) r="12" {}
                    text.spot x=(x) y=(y) { (number) }
                } }
                } },
        )
    }

    /// Each name in the middle of its place, unless it would cover that of a larger place.
    fn place_names(&self, view: &View) -> Markup {
        let named =
            self.locations().filter_map(|at| Some((at.place.as_ref()?, view.pixel(at.position?)?)));
        let mut places = Vec::from_iter(grouped(named, |(place, _)| *place));
        places.sort_by_key(|(_, pixels)| std::cmp::Reverse(pixels.len()));
        let mut names: Vec<(String, [f64; 2], f64)> = Vec::new();
        for (place, pixels) in places {
            let name = shortened(place.as_str(), LONGEST_NAME);
            let reach = name.chars().count() as f64 * LETTER[0] / 2.0;
            let [x, y] =
                [0, 1].map(|axis| mean(pixels.iter().map(|it| it.1[axis])).unwrap_or(0.0).round());
            let x = View::kept_inside(x, reach);
            if names.iter().all(|(_, at, other)| {
                (at[0] - x).abs() > reach + other || (at[1] - y).abs() > LETTER[1]
            }) {
                names.push((name, [x, y], reach));
            }
        }
        html! { @for (name, [x, y], _) in names { text.place x=(x) y=(y) { (name) } } }
    }
}

/// A scan on a map.
struct Dot {
    /// Its class in the style sheet.
    band: &'static str,
    from: [f64; 2],
    /// Where it was placed, if anywhere.
    to: Option<[f64; 2]>,
    tip: String,
}

impl Dot {
    fn of(
        scan: &Outcome,
        view: &View,
        errors: Option<ErrorStats>,
        subject: Subject,
    ) -> Option<Self> {
        let band = match scan.error.zip(errors) {
            None => "lost",
            _ if scan.is_on_wrong_floor() => "astray",
            Some((error, errors)) if error <= errors.median => "low",
            Some((error, errors)) if error <= errors.p95 => "middle",
            _ => "high",
        };
        let fate = match scan.error.zip(scan.guess.as_ref()) {
            Some((error, guess)) => format!("{} off, at {}", metres(error), describe(guess)),
            None => scan.status.name().into(),
        };
        Some(Self {
            band,
            from: view.pixel(scan.truth.position?)?,
            to: scan.guess.as_ref().and_then(|guess| view.pixel(guess.position?)),
            tip: if subject == Subject::Points {
                fate
            } else {
                format!("scan {}: {fate}", scan.scan)
            },
        })
    }
}

fn sample<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(most).max(1))
}
