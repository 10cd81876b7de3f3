//! Faults that need no labels: scans that are empty or repeated.

use std::collections::HashMap;

use wifix_core::{Location, Survey};

use super::{Case, Fault, FaultKind};

/// With fewer readings, two scans in a row may well agree by chance.
const LEAST_READINGS_IN_A_ROW: usize = 5;
/// With fewer, some two scans of a large survey may.
const LEAST_READINGS_ANYWHERE: usize = 12;

pub(super) fn faults(survey: &Survey) -> impl Iterator<Item = Fault> {
    let empty = (0..survey.len()).filter(|&scan| survey.readings(scan).is_empty());
    let empty = Fault::among(FaultKind::EmptyScans, empty.map(|scan| case(survey, scan, "")));
    empty.into_iter().chain(repeated(survey))
}

fn case(survey: &Survey, scan: usize, remark: &str) -> Case {
    let source = survey.source(scan);
    let locations = vec![Location::from(&survey.labels()[scan])];
    Case { text: format!("{source}{remark}"), scans: vec![source.number], locations }
}

fn repeated(survey: &Survey) -> Option<Fault> {
    let mut latest = HashMap::new();
    let repeat = |scan: usize| {
        let readings = survey.readings(scan);
        let bits: Vec<_> = readings.iter().map(|&(number, dbm)| (number, dbm.to_bits())).collect();
        let earlier = latest.insert(bits, scan)?;
        let least =
            if earlier + 1 == scan { LEAST_READINGS_IN_A_ROW } else { LEAST_READINGS_ANYWHERE };
        let has_moved =
            Location::from(&survey.labels()[scan]) != Location::from(&survey.labels()[earlier]);
        let remark = if has_moved { ", which was taken elsewhere" } else { "" };
        (readings.len() >= least)
            .then(|| case(survey, scan, &format!(" repeats {}{remark}", survey.source(earlier))))
    };
    Fault::among(FaultKind::RepeatedScans, (0..survey.len()).filter_map(repeat))
}
