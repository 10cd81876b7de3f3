//! Each site's survey alone, divided again. Settings are chosen on these, never on the test scans.

use std::collections::BTreeMap;

use anyhow::Result;
use wifix::{Fold, Labels, Run, Split, Survey};

use super::Scans;

const SHARE: f64 = 0.25;
/// A pause of this many seconds ends a walk.
const PAUSE: f64 = 6.0;
/// A scan further than this from every surveyed one, in the site's units, is off the survey.
const COVERED: f64 = 8.0;

/// Divides the survey of a site as its test scans differ from it, as far as the survey allows.
pub fn divide(name: &str, survey: &Survey) -> Result<Scans> {
    let by = |split: Split| {
        let (survey, test) = split.survey(survey, SHARE, &Run::default())?;
        anyhow::Ok(Scans { survey, test })
    };
    match name {
        "uji" => Ok(other_devices(&by(Split::Point)?)),
        "murdoch" => by(Split::Device),
        "walks" | "mall" => Ok(Scans::of(survey, every_fourth_walk(survey.labels()))),
        "minho" | "ncepu" => Ok(Scans::of(survey, last_of_each_point(survey.labels()))),
        _ => by(Split::Point),
    }
}

/// Keeps every third device for the test alone, where the others still cover its scans.
fn other_devices(Scans { survey, test }: &Scans) -> Scans {
    let mut devices = Vec::from_iter(survey.labels().iter().map(|labels| &labels.device));
    devices.sort();
    devices.dedup();
    let is_held_out = |labels: &Labels| devices.iter().step_by(3).any(|&it| *it == labels.device);
    let survey = survey.select((0..survey.len()).filter(|&at| !is_held_out(&survey.labels()[at])));
    let is_covered = |labels: &Labels| {
        survey.labels().iter().any(|other| {
            let gap = labels.position.zip(other.position).and_then(|(a, b)| a.distance(b));
            gap.is_some_and(|gap| gap < COVERED) && labels.floor == other.floor
        })
    };
    let is_kept = |at: &usize| is_held_out(&test.labels()[*at]) && is_covered(&test.labels()[*at]);
    Scans { test: test.select((0..test.len()).filter(is_kept)), survey }
}

fn every_fourth_walk(labels: &[Labels]) -> Fold {
    let mut walks = vec![0];
    for pair in labels.windows(2) {
        let gap = pair[1].time.zip(pair[0].time).map_or(0.0, |(later, earlier)| later - earlier);
        walks.push(walks[walks.len() - 1] + usize::from(gap.abs() > PAUSE));
    }
    Fold::new(labels.len(), |scan| walks[scan] % 4 == 0)
}

fn last_of_each_point(labels: &[Labels]) -> Fold {
    let mut points = BTreeMap::<_, Vec<usize>>::new();
    for (scan, labels) in labels.iter().enumerate() {
        points.entry(format!("{:?}", labels.position)).or_default().push(scan);
    }
    let mut is_held_out = vec![false; labels.len()];
    for scans in points.values() {
        scans[scans.len() / 2..].iter().for_each(|&scan| is_held_out[scan] = true);
    }
    Fold::new(labels.len(), |scan| is_held_out[scan])
}
