//! What is in a survey, and what is wrong with it.

mod fault;
mod fingerprints;
mod labels;
mod movers;
mod scans;
mod thin;

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;
use wifix_core::{Label, Location, Site, Survey};

use fault::Case;
pub use fault::{Fault, FaultKind, Mark};
use fingerprints::Fingerprints;

use crate::figure::mean;
use crate::format::metres;
use crate::names::{Area, grouped};
use crate::{Evaluation, Table};

/// Longer lists of floors or places are cut short in a terminal.
const MOST_PRINTED_ROWS: usize = 40;

/// How much of a survey is on one floor, or in one place.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Count {
    /// As the survey wrote it.
    pub building: Option<Label>,
    /// As the survey wrote it.
    pub floor: Option<Label>,
    /// As the survey wrote it; `None` for a whole floor.
    pub place: Option<Label>,
    /// The surveyed points.
    pub points: usize,
    /// The scans that hear something. A model does not keep this.
    pub scans: Option<usize>,
}

/// The counts and the faults of a survey, or the counts of a model's site.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Inspection {
    /// How many scans there are. A model does not keep this.
    pub scans: Option<usize>,
    /// How many access points are heard.
    pub access_points: usize,
    /// How many more are named and never heard.
    pub never_heard: usize,
    /// How many access points a scan hears, on average.
    pub readings_per_scan: Option<f64>,
    /// How many devices are named.
    pub devices: usize,
    /// How many points were surveyed.
    pub points: usize,
    /// The median distance in metres from a point to the nearest other on its floor.
    pub spacing: Option<f64>,
    /// Each floor of each building, if any is named.
    pub floors: Vec<Count>,
    /// Each named place.
    pub places: Vec<Count>,
    /// What looks wrong.
    pub faults: Vec<Fault>,
    #[serde(skip)]
    site: Option<Site>,
    /// The survey located against itself, which shows where its points are hard to tell apart.
    #[serde(skip)]
    pub(crate) self_check: Option<Evaluation>,
}

impl Inspection {
    /// Counts a survey and looks for faults. One that cannot be trained on has that as a fault.
    pub fn of_survey(survey: &Survey) -> Self {
        let readings = || (0..survey.len()).map(|scan| survey.readings(scan));
        let mut is_heard = vec![false; survey.access_points().len()];
        readings().flatten().for_each(|reading| is_heard[reading.0 as usize] = true);
        let access_points = is_heard.iter().filter(|&&heard| heard).count();
        let devices = survey.labels().iter().filter_map(|labels| labels.device.as_ref());
        let mut inspection = match Fingerprints::of(survey) {
            Ok(fingerprints) => Self::of_points(fingerprints, survey),
            Err(cause) => Self { faults: vec![Fault::untrainable(&cause)], ..Self::default() },
        };
        inspection.faults.extend(scans::faults(survey));
        inspection.faults.sort_by_key(|fault| fault.kind);
        Self {
            scans: Some(survey.len()),
            access_points,
            never_heard: is_heard.len() - access_points,
            readings_per_scan: mean(readings().map(|heard| heard.len() as f64)),
            devices: BTreeSet::from_iter(devices).len(),
            ..inspection
        }
    }

    /// Counts what a model knows of its site.
    pub fn of_site(site: &Site) -> Self {
        Self::counted(site.clone(), |_| None)
    }

    fn of_points(fingerprints: Fingerprints, survey: &Survey) -> Self {
        let counted =
            Self::counted(fingerprints.site.clone(), |point| Some(fingerprints.rows[point].len()));
        let faults = [
            labels::doubtful(&fingerprints),
            movers::moving(&fingerprints),
            thin::few_scans(&fingerprints),
            thin::few_access_points(&fingerprints),
        ];
        let faults = faults.into_iter().flatten().collect();
        Self { faults, self_check: fingerprints.self_check(survey), ..counted }
    }

    fn counted(site: Site, scans_at: impl Fn(usize) -> Option<usize>) -> Self {
        let points = site.points();
        let counts = |area: fn(&Location) -> Area| {
            let count = |(area, members): (Area, Vec<usize>)| {
                let [building, floor, place] = area.labels().map(Option::<&Label>::cloned);
                let scans = members.iter().map(|&point| scans_at(point)).sum();
                Count { building, floor, place, points: members.len(), scans }
            };
            let groups = grouped(0..points.len(), |&point| area(&site.location(points[point])));
            groups.into_iter().filter(|group| group.0 != Area::default()).map(count)
        };
        Self {
            access_points: site.access_points().len(),
            points: points.len(),
            spacing: points.spacing(&Vec::from_iter(0..points.len() as u32), 1).map(f64::from),
            floors: counts(Area::level).collect(),
            places: counts(Area::of).filter(|count| count.place.is_some()).collect(),
            site: Some(site.clone()),
            ..Self::default()
        }
    }

    /// The surveyed points, unless the survey cannot be trained on.
    pub fn locations(&self) -> Vec<Location> {
        self.site.as_ref().map(Site::locations).unwrap_or_default()
    }

    /// The totals that apply, each with its name.
    pub(crate) fn totals(&self) -> Vec<(&'static str, String)> {
        let some = |count: usize| (count > 0).then(|| count.to_string());
        let totals = [
            ("Scans", self.scans.map(|count| count.to_string())),
            ("Access points", Some(self.access_points.to_string())),
            ("Never heard", some(self.never_heard)),
            ("Readings a scan", self.readings_per_scan.map(|mean| format!("{mean:.1}"))),
            ("Surveyed points", some(self.points)),
            ("Point spacing", self.spacing.map(metres)),
            ("Floors", some(self.floors.len())),
            ("Places", some(self.places.len())),
            ("Devices", some(self.devices)),
        ];
        totals.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    /// The counts by floor and by place, each with its noun, where there are any.
    pub(crate) fn breakdowns(&self) -> impl Iterator<Item = (&'static str, Table)> {
        let table = |(noun, counts): (&'static str, &Vec<Count>)| {
            let mut table = Table::new([noun, "Points"]);
            for Count { building, floor, place, points, .. } in counts.iter().cloned() {
                let area = Area::of(&Location { position: None, building, floor, place });
                table.push([area.name(), points.to_string()]);
            }
            table.push_column("Scans", counts.iter().map(|count| Some(count.scans?.to_string())));
            (noun, table)
        };
        let both = [("Floor", &self.floors), ("Place", &self.places)];
        both.into_iter().filter(|entry| !entry.1.is_empty()).map(table)
    }
}

impl fmt::Display for Inspection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut totals = Table::new(["Measure", "Value"]);
        self.totals().iter().for_each(|(name, value)| totals.push([name, value.as_str()]));
        write!(formatter, "{totals}")?;
        for (_, table) in self.breakdowns() {
            write!(formatter, "\n\n{}", table.cut_to(MOST_PRINTED_ROWS))?;
        }
        if self.faults.is_empty() && self.scans.is_some() {
            write!(formatter, "\n\nNo faults found.")?;
        }
        self.faults.iter().try_for_each(|fault| write!(formatter, "\n\n{fault}"))
    }
}
