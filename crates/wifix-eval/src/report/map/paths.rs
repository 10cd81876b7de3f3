//! The path that each device took on a floor, and the path of its fixes.

use maud::{Markup, html};
use wifix_core::Position;

use super::MOST_MARKS;
use super::view::View;
use crate::Outcome;

/// Scans further apart than this many seconds are not joined: the way between them is not known.
const LONGEST_GAP: f64 = 60.0;

pub(super) fn draw(scans: &[(&Outcome, f64)], view: &View) -> Markup {
    let mut scans = Vec::from_iter(
        scans.iter().filter_map(|&(scan, _)| Some((scan.device.as_ref()?, scan.time?, scan))),
    );
    scans.sort_by(|a, b| a.0.cmp(b.0).then(a.1.total_cmp(&b.1)));
    let stride = scans.len().div_ceil(MOST_MARKS).max(1);
    let paths = scans.chunk_by(|a, b| a.0 == b.0 && b.1 - a.1 <= LONGEST_GAP);
    let taken: fn(&Outcome) -> Option<Position> = |scan| scan.truth.position;
    let placed: fn(&Outcome) -> Option<Position> = |scan| scan.guess.as_ref()?.position;
    html! { @for path in paths.filter(|path| path.len() > stride) {
        g.path {
            title { (path[0].0) }
            @for (class, position) in [("taken", taken), ("placed", placed)] {
                polyline class=(class) points={
                    @for [x, y] in path.iter().step_by(stride).filter_map(|scan| view.pixel(position(scan.2)?)) { (x) "," (y) " " }
                } {}
            }
        }
    } }
}
