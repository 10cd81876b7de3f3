//! What one scan says by itself.

use wifix_core::{Certainty, Decision, Point, Result, Step, Xy, distance};

use super::Filter;
use super::state::{Measurement, Plane, plane};
use super::transition::Mode;

/// A hypothesis may move into this many of a scan's likeliest areas.
const CANDIDATES: usize = 3;
/// Scans with equal times were taken apart, by a clock that is too coarse to show it.
const LEAST_SECONDS: f32 = 0.5;
/// A `moved` that is this many times faster than the usual speed is ignored.
const MOST_SPEEDS: f32 = 10.0;
/// The radius of a model that has none, against the spread of its answer.
const RADIUS_A_SPREAD: f32 = 2.5;

/// An area that the scan may be from.
#[derive(Debug, Clone, Copy)]
pub(super) struct Candidate {
    pub area: u32,
    /// The likeliest of its points.
    pub point: u32,
    /// The sum of its points' probabilities.
    pub belief: f32,
    /// That, calibrated, if the scan is from the survey.
    pub chance: f32,
    /// The mean of those points.
    pub xy: Xy,
}

#[derive(Debug)]
pub(super) struct Evidence<'a> {
    pub probabilities: &'a [(u32, f32)],
    pub certainty: Option<Certainty>,
    pub seconds: f32,
    pub moved: Option<Plane>,
    /// The chance that the scan is from the survey.
    pub here: f32,
    /// The model's own choice first, and then by chance.
    pub areas: Vec<Candidate>,
    pub position: Measurement,
}

impl<'a> Evidence<'a> {
    pub fn of(filter: &Filter, Step { answer, seconds, moved }: Step<'a>) -> Result<Self> {
        let (Filter { settings, layout, constants, .. }, certainty) = (filter, answer.certainty);
        let (decision, seconds) = (answer.decide(&layout.points)?, seconds.max(LEAST_SECONDS));
        let radius = certainty.and_then(|certainty| certainty.radius);
        let radius = radius.unwrap_or(RADIUS_A_SPREAD * (decision.spread + layout.spacing));
        let is_credible = |moved: &Plane| {
            settings.use_motion && moved.norm() <= MOST_SPEEDS * settings.speed * seconds
        };
        let here = certainty.map_or(1.0, Certainty::surveyed);
        let wrong = certainty.map(|it| (it.other_areas / here.max(f32::MIN_POSITIVE)).min(1.0));
        Ok(Self {
            probabilities: &answer.probabilities,
            certainty,
            seconds,
            moved: moved.map(|moved| filter.rotation.orient(moved)).filter(is_credible),
            here,
            areas: areas(filter, &answer.probabilities, &decision, wrong),
            position: Measurement {
                xy: plane(decision.xy),
                deviation: constants.deviation * radius.max(0.01),
                shared: constants.shared,
            },
        })
    }

    /// The likelihood of an area that has this `chance`, for a device in a mode that was at `last`.
    pub fn likelihood(&self, filter: &Filter, mode: Mode, last: Point, chance: f32) -> f32 {
        let (constants, named) =
            (&filter.constants, filter.layout.points[self.areas[0].point as usize]);
        // A wall is near enough to mislead scan after scan. A floor is not.
        if named.level != last.level {
            return chance;
        }
        let alike = (-(self.seconds / constants.alike_seconds).powi(2)).exp();
        let (least, chance) = match mode {
            Mode::Still => (constants.least_still_chance, {
                let tempered = |chance: f32| chance.powf(1.0 - alike * constants.tempering);
                let sum: f32 = self.candidates().iter().map(|it| tempered(it.chance)).sum();
                tempered(chance) / sum.max(1.0).powf(constants.normalising)
            }),
            _ => (constants.least_moving_chance, chance),
        };
        // An unknown scan says little about the area.
        let least = alike * least.max((1.0 - self.here) * constants.unknown_by_chance);
        least + (1.0 - least) * chance
    }

    /// The area of the likely point on this level that is nearest to `xy`.
    pub fn area_at(&self, filter: &Filter, xy: Xy, level: u32) -> Option<u32> {
        let likely = self.probabilities.iter().map(|entry| filter.layout.points[entry.0 as usize]);
        let on_level = likely.filter(|point| point.level == level);
        on_level.min_by_key(|point| distance(point.xy, xy).to_bits()).map(|point| point.area)
    }

    pub fn candidates(&self) -> &[Candidate] {
        &self.areas[..self.areas.len().min(CANDIDATES)]
    }

    pub fn area(&self, area: u32) -> Option<&Candidate> {
        self.areas.iter().find(|candidate| candidate.area == area)
    }
}

/// The areas of the likely points. `wrong` is the calibrated chance that the decision's is wrong.
fn areas(
    filter: &Filter,
    probabilities: &[(u32, f32)],
    decision: &Decision,
    wrong: Option<f32>,
) -> Vec<Candidate> {
    let points = &filter.layout.points;
    let mut likely = Vec::from_iter(probabilities.iter().copied().filter(|entry| entry.1 > 0.0));
    if likely.is_empty() {
        let nearest = points.nearest(decision.xy, |point| point.area == decision.area);
        likely.push((nearest.unwrap_or(0), 1.0));
    }
    let area = |entry: &(u32, f32)| points[entry.0 as usize].area;
    likely.sort_by_key(area);
    let of_area = |entries: &[(u32, f32)]| {
        let belief: f32 = entries.iter().map(|entry| entry.1).sum();
        let sum: Plane = entries.iter().map(|it| plane(points[it.0 as usize].xy) * it.1).sum();
        let point = wifix_math::stats::heaviest(entries).unwrap_or_default().0;
        let (area, mean) = (area(&entries[0]), sum / belief);
        let (chance, xy) = match wrong {
            _ if area == decision.area => (wrong.map_or(belief, |wrong| 1.0 - wrong), decision.xy),
            Some(wrong) => {
                (wrong * belief / (1.0 - decision.probability).max(belief), [mean.re, mean.im])
            }
            None => (belief, [mean.re, mean.im]),
        };
        Candidate { area, point, belief, chance, xy }
    };
    let mut areas = Vec::from_iter(likely.chunk_by(|a, b| area(a) == area(b)).map(of_area));
    let is_other = |candidate: &Candidate| candidate.area != decision.area;
    areas.sort_by(|a, b| is_other(a).cmp(&is_other(b)).then(b.chance.total_cmp(&a.chance)));
    // Calibration may doubt the model's choice, and never prefers another area to it.
    let most = areas[0].chance.max(f32::EPSILON);
    areas[1..].iter_mut().for_each(|other| other.chance = other.chance.min(0.99 * most));
    areas
}
