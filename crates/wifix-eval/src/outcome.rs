//! How one fix compares with the truth.

use wifix_core::{Fix, Label, Labels, Location, Position, Source, Status};

use crate::{Error, Result};

const EVAAL_METRES_A_FLOOR: f64 = 4.0;
const EVAAL_METRES_A_BUILDING: f64 = 50.0;

/// The score of one scan. A part is `None` where the scan or the model lacks that kind of label.
#[derive(Debug, Clone, PartialEq)]
pub struct Outcome {
    /// The scan's number in its input.
    pub scan: usize,
    /// Where the scan was taken.
    pub truth: Location,
    /// The device that took it.
    pub device: Option<Label>,
    /// When it was taken.
    pub time: Option<f64>,
    /// The fix's best guess.
    pub guess: Option<Location>,
    /// The fix's status.
    pub status: Status,
    /// Whether the scan has coordinates to score against, even if it got no fix.
    pub has_position: bool,
    /// The horizontal error of the best guess in metres. `None` for a no-signal scan.
    pub error: Option<f64>,
    /// That error with the EvAAL penalties for floor and building.
    pub evaal_error: Option<f64>,
    /// The fix's 95% radius in metres.
    pub radius: Option<f64>,
    /// The fix's confidence.
    pub confidence: Option<f64>,
    /// Whether the building is right.
    pub building_hit: Option<bool>,
    /// Whether the floor is right, and the building too.
    pub floor_hit: Option<bool>,
    /// Whether the place is right, and its floor and building too.
    pub place_hit: Option<bool>,
}

impl Outcome {
    /// Whether all that the confidence speaks of holds. `None` if it has none, or if the scan lacks
    /// a label that it speaks of.
    pub(crate) fn is_right(&self) -> Option<bool> {
        let (guess, _) = self.guess.as_ref().zip(self.confidence)?;
        let is_within = self.error.zip(self.radius).map(|(error, radius)| error <= radius);
        let parts = [
            (guess.building.is_some(), self.building_hit),
            (guess.floor.is_some(), self.floor_hit),
            (guess.place.is_some(), self.place_hit),
            (self.radius.is_some(), is_within),
        ];
        let mut given = parts.into_iter().filter(|part| part.0 || part.1.is_some());
        given.try_fold(true, |all, (_, hit)| Some(all & hit?))
    }

    /// Whether the error is at most `limit`. A scan with no fix is not; one with no coordinates is `None`.
    pub(crate) fn is_within(&self, limit: Option<f64>) -> Option<bool> {
        self.has_position
            .then(|| self.error.zip(limit).is_some_and(|(error, limit)| error <= limit))
    }

    pub(crate) fn is_on_wrong_floor(&self) -> bool {
        self.guess.is_some() && [self.building_hit, self.floor_hit].contains(&Some(false))
    }
}

/// Scores each fix against the labels at the same index. `source` names a scan for an error.
pub(crate) fn score(
    truth: &[Labels],
    fixes: &[Fix],
    source: impl Fn(usize) -> Source,
) -> Result<Vec<Outcome>> {
    if truth.len() != fixes.len() {
        return Err(Error::Lengths { scans: truth.len(), fixes: fixes.len() });
    }
    if truth.is_empty() {
        return Err(Error::NoScans);
    }
    let labelled = Kinds::among(truth.iter().map(Location::from)).ok_or(Error::Unlabelled)?;
    // With no guess at all there is no telling what the model gives, and every label is missed.
    let given = Kinds::among(fixes.iter().filter_map(|fix| fix.best_guess.clone()));
    let given = given.unwrap_or(labelled);
    if !labelled.names().iter().any(|name| given.names().contains(name)) {
        let [truth, fixes] = [labelled, given].map(|kinds| kinds.names().join(" and "));
        return Err(Error::NothingInCommon { truth, fixes });
    }
    let scans = truth.iter().zip(fixes).enumerate();
    scans.map(|(scan, (truth, fix))| outcome(source(scan), truth, fix, given)).collect()
}

fn outcome(scan: Source, truth: &Labels, fix: &Fix, given: Kinds) -> Result<Outcome> {
    let (nowhere, number) = (Location::default(), scan.number);
    let guess = fix.best_guess.as_ref().unwrap_or(&nowhere);
    if !truth.position.iter().chain(&guess.position).all(|position| position.is_valid()) {
        return Err(Error::Coordinates(scan));
    }
    let distance = |(truth, guess): (Position, Position)| {
        truth.distance(guess).ok_or(Error::Units { scan, truth: units(truth), fixes: units(guess) })
    };
    let error = truth.position.zip(guess.position).map(distance).transpose()?;

    let same = |given: bool, truth: &Option<Label>, guess: &Option<Label>| {
        (given && truth.is_some()).then(|| truth == guess)
    };
    let building = same(given.building, &truth.building, &guess.building);
    let floor = same(given.floor, &truth.floor, &guess.floor);
    let place = same(given.place, &truth.place, &guess.place);
    let (wrong_building, wrong_floor) = (building == Some(false), floor == Some(false));

    let floors = if wrong_floor { floors_apart(&truth.floor, &guess.floor) } else { 0.0 };
    let penalty =
        EVAAL_METRES_A_FLOOR * floors + EVAAL_METRES_A_BUILDING * f64::from(wrong_building);
    // A fix that names no floor must not escape the penalty for a wrong one.
    let is_evaded =
        truth.floor.is_some() && !given.floor || truth.building.is_some() && !given.building;
    Ok(Outcome {
        scan: number,
        truth: Location::from(truth),
        device: truth.device.clone(),
        time: truth.time,
        guess: fix.best_guess.clone(),
        status: fix.status,
        has_position: given.position && truth.position.is_some(),
        error,
        evaal_error: error.filter(|_| !is_evaded).map(|metres| metres + penalty),
        radius: fix.radius.map(f64::from),
        confidence: fix.confidence.map(f64::from),
        building_hit: building,
        floor_hit: floor.map(|hit| hit && !wrong_building),
        place_hit: place.map(|hit| hit && !wrong_building && !wrong_floor),
    })
}

/// The number that a label spells, if it spells one.
pub(crate) fn number(label: &Option<Label>) -> Option<f64> {
    label.as_ref()?.as_str().trim().parse().ok().filter(|number: &f64| number.abs() < 1e12)
}

/// Different floors whose names are not numbers count as one apart.
fn floors_apart(a: &Option<Label>, b: &Option<Label>) -> f64 {
    number(a).zip(number(b)).map_or(1.0, |(a, b)| (a - b).abs())
}

fn units(position: Position) -> &'static str {
    match position {
        Position::Metres { .. } => "metres (x and y)",
        Position::Degrees { .. } => "degrees (lat and lon)",
    }
}

/// Which kinds of label occur.
#[derive(Clone, Copy, Default, PartialEq)]
struct Kinds {
    position: bool,
    building: bool,
    floor: bool,
    place: bool,
}

impl Kinds {
    /// `None` if there are no labels of any kind.
    fn among(locations: impl Iterator<Item = Location>) -> Option<Self> {
        let kinds = locations.fold(Self::default(), |kinds, location| Self {
            position: kinds.position || location.position.is_some(),
            building: kinds.building || location.building.is_some(),
            floor: kinds.floor || location.floor.is_some(),
            place: kinds.place || location.place.is_some(),
        });
        (kinds != Self::default()).then_some(kinds)
    }

    fn names(self) -> Vec<&'static str> {
        let kinds = [
            (self.position, "coordinates"),
            (self.building, "buildings"),
            (self.floor, "floors"),
            (self.place, "place names"),
        ];
        kinds.into_iter().filter_map(|(occurs, name)| occurs.then_some(name)).collect()
    }
}
