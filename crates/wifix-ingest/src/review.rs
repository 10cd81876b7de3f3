//! What can be told about a file's labels only once all of them are read.

use std::collections::{BTreeMap, BTreeSet};

use wifix_core::{Label, Labels, Position};

use crate::raw::is_labelled;
use crate::{Format, Notes, ReadOptions, Role};

/// Deals with a survey in which only some scans are labelled in some way.
pub(crate) fn review_labels(scans: &mut [Labels], options: &ReadOptions, notes: &mut Notes) {
    fill_floors(scans, notes);
    let unlabelled = scans.iter().filter(|labels| !is_labelled(labels)).count();
    if (1..scans.len()).contains(&unlabelled) {
        notes.remark(format!(
            "scans with no position or place: {unlabelled} (--skip-unlabelled leaves them out)"
        ));
    } else if unlabelled > 0 && notes.columns.iter().any(|(role, _)| *role == Role::Ignore) {
        notes.remark(
            "no column is a position or place (--column place=NAME, x=NAME or y=NAME names one)",
        );
    } else if unlabelled > 1
        && !notes.signal_columns.is_empty()
        && options.known_access_points.is_empty()
    {
        notes.remark("it has no positions or places (--labels FILE takes them from another file)");
    }
    // A phone that names its rooms adds a GPS fix only when it happens to have one.
    let is_fix = |labels: &Labels| matches!(labels.position, Some(Position::Degrees { .. }));
    let is_named = |labels: &Labels| labels.place.is_some();
    let fixes = scans.iter().filter(|labels| is_fix(labels)).count();
    if notes.format == Format::Json
        && (1..scans.len()).contains(&fixes)
        && scans.iter().all(is_named)
    {
        scans.iter_mut().for_each(|labels| labels.position = None);
        notes.remark(format!("only {fixes} scans have coordinates, so the places alone are used"));
    }
}

/// People write a floor once and leave it blank below. A blank takes the floor of the other scans
/// at its spot, if they name just one.
fn fill_floors(scans: &mut [Labels], notes: &mut Notes) {
    let blanks = |scans: &[Labels]| scans.iter().filter(|labels| labels.floor.is_none()).count();
    let before = blanks(scans);
    if !(1..scans.len()).contains(&before) {
        return;
    }
    let spot = |labels: &Labels| {
        (format!("{:?}", labels.position), labels.building.clone(), labels.place.clone())
    };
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
