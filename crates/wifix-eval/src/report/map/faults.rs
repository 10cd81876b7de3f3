//! The marks of an inspection's faults on a map.

use maud::{Markup, html};

use super::MOST_MARKS;
use super::view::View;
use crate::format::shortened;
use crate::names::grouped;
use crate::{Fault, FaultKind, Mark};

/// Where a floor has more marks of one kind, their numbers would hide the map, and are only in tips.
const MOST_NUMBERED: usize = 20;
const LONGEST_TIP: usize = 200;

/// The class of a kind's marks in the style sheet.
pub(super) fn class(kind: FaultKind) -> &'static str {
    match kind {
        FaultKind::DoubtfulLabels | FaultKind::MovingAccessPoints => "grave",
        FaultKind::RepeatedScans => "slight",
        _ => "weak",
    }
}

/// One mark for the cases of one kind at one spot. The gravest lie on top.
pub(super) fn draw(marks: &[(&Fault, &Mark)], view: &View) -> Markup {
    let placed = marks.iter().filter_map(|&(fault, mark)| {
        Some((fault, mark.case, view.pixel(mark.location.position?)?))
    });
    html! { @for (kind, marks) in grouped(placed, |mark| mark.0.kind).into_iter().rev() {
        @let spots = grouped(marks, |mark| mark.2.map(f64::to_bits));
        @let is_numbered = spots.len() <= MOST_NUMBERED;
        @for cases in spots.values().take(MOST_MARKS) {
            @let (fault, case, [x, y]) = cases[0];
            @let name = |case: usize| format!("{}{case}", kind.letter());
            @let names = Vec::from_iter(cases.iter().map(|mark| name(mark.1))).join(", ");
            g class={ "mark " (class(kind)) } {
                title { (shortened(&names, LONGEST_TIP)) ": " (shortened(&fault.cases[case - 1], LONGEST_TIP)) }
                path d={ "M" (x) " " (y) @if is_numbered { "m0 -9l9 9l-9 9l-9 -9z" } @else { "m0 -5l5 5l-5 5l-5 -5z" } } {}
                @if is_numbered {
                    text x=(View::kept_inside(x, 20.0)) y=((y - 12.0).round()) { (name(case)) @if cases.len() > 1 { "+" } }
                }
            }
        }
    } }
}
