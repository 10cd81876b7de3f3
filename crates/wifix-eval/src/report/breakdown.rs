//! Errors by floor and by device, and the places that are taken for each other.

use std::cmp::Reverse;

use super::MOST_ROWS;
use crate::evaluation::side_by_side;
use crate::format::percent;
use crate::names::{Area, Ranked, grouped};
use crate::{Evaluation, Outcome, Page, Table};

const MOST_CONFUSIONS: usize = 10;

/// A table by floor and one by device, where there are several.
pub(super) fn groups(page: Page, evaluation: &Evaluation) -> Page {
    let outcomes = || evaluation.outcomes().iter().cloned();
    let floors = grouped(outcomes(), |scan| Area::level(&scan.truth));
    let page = section(page, "Floor", floors.into_iter().map(|(area, scans)| (area.name(), scans)));
    let devices = grouped(outcomes(), |scan| Ranked::of(&scan.device)).into_iter();
    let named = devices
        .map(|(device, scans)| (device.map_or("unnamed".into(), |it| it.label.to_string()), scans));
    section(page, "Device", named)
}

fn section(page: Page, noun: &str, groups: impl Iterator<Item = (String, Vec<Outcome>)>) -> Page {
    let scored: Vec<_> = groups.map(|(name, scans)| (name, Evaluation::of(scans))).collect();
    if scored.len() < 2 {
        return page;
    }
    let rows: Vec<_> = scored.iter().map(|(name, scores)| (name.clone(), scores)).collect();
    let mut table = side_by_side(noun, &rows);
    table.push_column("Scans", rows.iter().map(|row| Some(row.1.scans.to_string())));
    page.heading(format!("By {}", noun.to_lowercase())).table(&table.cut_to(MOST_ROWS))
}

/// The commonest mistakes of place or, where places are not scored, of floor.
pub(super) fn confusions(page: Page, evaluation: &Evaluation) -> Page {
    let by_place = evaluation.place_hit_rate.is_some();
    let area = if by_place { Area::of } else { Area::level };
    let is_wrong = |scan: &&&Outcome| {
        scan.guess.is_some()
            && if by_place { scan.place_hit == Some(false) } else { scan.is_on_wrong_floor() }
    };
    let mut mistakes = Vec::new();
    for (truth, scans) in grouped(evaluation.outcomes(), |scan| area(&scan.truth)) {
        for (guess, wrong) in
            grouped(scans.iter().filter(is_wrong), |scan| scan.guess.as_ref().map(area))
        {
            let share = percent(wrong.len() as f64 / scans.len() as f64);
            let cells =
                [truth.name(), guess.unwrap_or_default().name(), wrong.len().to_string(), share];
            mistakes.push((Reverse(wrong.len()), cells));
        }
    }
    if mistakes.is_empty() {
        return page;
    }
    mistakes.sort_by_key(|mistake| mistake.0);
    let mut table = Table::new(["Taken in", "Placed in", "Scans", "Share of those taken there"]);
    mistakes.into_iter().for_each(|mistake| table.push(mistake.1));
    page.heading(if by_place { "Confused places" } else { "Confused floors" })
        .table(&table.cut_to(MOST_CONFUSIONS))
}
