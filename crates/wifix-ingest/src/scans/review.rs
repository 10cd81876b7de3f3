//! What can be told about an input's labels only once all of them are read.

use std::collections::{BTreeMap, BTreeSet};

use wifix_core::{Label, Labels, Position, Survey};

use super::sink::without_unlabelled;
use crate::error::{Error, Result};
use crate::notes::{Format, Notes, Omission};
use crate::options::ReadOptions;
use crate::role::Role;
use crate::value::cell::decimals;
use crate::value::labels::{is_labelled, spot};

/// A survey has at least this many scans.
const SURVEY_SCANS: usize = 8;

/// Deals with a survey in which only some scans are labelled in some way, or in the wrong unit.
pub(crate) fn review(survey: &mut Survey, options: &ReadOptions, notes: &mut Notes) -> Result<()> {
    fill_floors(survey.labels_mut(), notes);
    let has_poor_positions = notes.omitted(Omission::PoorPosition) > 0;
    if notes.format == Format::Json || has_poor_positions {
        prefer_places(survey.labels_mut(), options, notes);
    }
    if has_poor_positions && !options.has_model() && survey.labels().iter().any(is_labelled) {
        *survey = without_unlabelled(survey, notes);
        notes.scans = survey.len();
    }
    let unlabelled = survey.labels().iter().filter(|labels| !is_labelled(labels)).count();
    let from_names = "--column place=@file or place=@folder takes each scan's place from that name";
    notes.location_advice = if (1..survey.len()).contains(&unlabelled) {
        Some(format!(
            "scans with no position or place: {unlabelled} (--skip-unlabelled leaves them out)"
        ))
    } else if unlabelled > 1 {
        let has_files = survey.source(0).file.is_some() && !options.has_model();
        notes.location_advice.take().or(has_files.then(|| from_names.into()))
    } else {
        None
    };
    notes.location_advice.clone().into_iter().for_each(|advice| notes.remark(advice));
    if !options.exclude.is_empty() && notes.omitted(Omission::Excluded) == 0 {
        notes.remark("--exclude matches no reading in it");
    }
    let in_json = (notes.format == Format::Json).then(|| ["x".into(), "y".into()]);
    let Some([x, y]) = notes.axes.clone().or(in_json).filter(|_| !options.has_model()) else {
        return Ok(());
    };
    match doubt_metres(survey.labels(), &x, &y, notes.format) {
        Some(doubt) if options.gives(Role::X) => notes.remark(doubt),
        Some(doubt) => {
            let metres = format!("if they are metres, --column x={x} --column y={y}");
            return Err(Error::invalid(format!("{doubt}; {metres}")));
        }
        None => {}
    }
    Ok(())
}

/// A phone that names its rooms adds a GPS fix only when it happens to have one. A survey of rooms
/// that is being put on a plan has metres for only some of them.
fn prefer_places(scans: &mut [Labels], options: &ReadOptions, notes: &mut Notes) {
    let is_fix = |labels: &&Labels| match labels.position {
        Some(Position::Metres { .. }) => notes.format == Format::Json && !options.has_model(),
        degrees => degrees.is_some(),
    };
    let fixes = scans.iter().filter(is_fix).count();
    if (1..scans.len()).contains(&fixes) && scans.iter().all(|labels| labels.place.is_some()) {
        scans.iter_mut().for_each(|labels| labels.position = None);
        notes.remark(format!("only {fixes} scans have coordinates, so the places alone are used"));
    }
}

/// What to say of an x and a y that are on the globe and, as metres, make a site the size of a desk.
fn doubt_metres(scans: &[Labels], x: &str, y: &str, format: Format) -> Option<String> {
    let in_metres = |labels: &Labels| match labels.position? {
        Position::Metres { x, y } => Some([x, y]),
        Position::Degrees { .. } => None,
    };
    let points = Vec::from_iter(scans.iter().filter_map(in_metres));
    if points.iter().flatten().any(|value| value.abs() > 360.0) {
        return None;
    }
    // A GPS with no fix writes zeros.
    let [(middle_x, width), (middle_y, height)] = [0, 1].map(|axis| {
        let values = points.iter().filter(|&&point| point != [0.0; 2]).map(|point| point[axis]);
        let (low, high) =
            (values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max));
        (((low + high) / 2.0).abs(), high - low)
    });
    let span = width.max(height);
    let digits = || points.iter().flatten().map(|&value| decimals(value)).max().unwrap_or(0);
    // Shares of a floor plan are small numbers too, but lie near 0.
    let is_far_out = middle_x.max(middle_y) > 2.0;
    let could_be_degrees = match span {
        _ if span <= 0.0 || middle_x.min(middle_y) > 90.0 => false,
        // A few scans, or those that `record --at` wrote, need the digits of a GPS as well.
        _ if points.len() < SURVEY_SCANS || format == Format::Json => {
            is_far_out && span < 0.5 && digits() >= 4
        }
        ..0.5 if is_far_out => true,
        ..2.0 if is_far_out => digits() >= 5,
        _ => span < 0.1 && digits() >= 4,
    };
    let (lat, lon) = if middle_y > 90.0 { (x, y) } else { (y, x) };
    let swap = if middle_x.max(middle_y) > 90.0 { "" } else { ", or the other way round" };
    could_be_degrees.then(|| {
        format!(
            "as metres, its positions span only {span:.3} m; if they are degrees, use \
             --column lat={lat} --column lon={lon}{swap}"
        )
    })
}

/// People write a floor once and leave it blank below. A blank takes the floor of the other scans
/// at its spot, if they name just one.
fn fill_floors(scans: &mut [Labels], notes: &mut Notes) {
    let blanks = |scans: &[Labels]| scans.iter().filter(|labels| labels.floor.is_none()).count();
    let before = blanks(scans);
    if !(1..scans.len()).contains(&before) {
        return;
    }
    let spot = |labels: &Labels| spot(&Labels { floor: None, device: None, ..labels.clone() });
    let mut floors = BTreeMap::<_, BTreeSet<Label>>::new();
    for labels in scans.iter().filter(|labels| is_labelled(labels)) {
        floors.entry(spot(labels)).or_default().extend(labels.floor.clone());
    }
    for labels in scans.iter_mut().filter(|labels| labels.floor.is_none()) {
        labels.floor = floors
            .get(&spot(labels))
            .filter(|named| named.len() == 1)
            .and_then(BTreeSet::first)
            .cloned();
    }
    let filled = before - blanks(scans);
    if filled > 0 {
        notes.remark(format!("blank floors taken from other scans at the same spot: {filled}"));
    }
}
