//! How a device's metres east and north lie on the map, by least squares on the survey's walks.

use serde::{Deserialize, Serialize};
use wifix_core::{Dataset, Position, Site, Xy};

use super::state::{Plane, plane};

/// Scans further apart than this many seconds may have had others between them.
const LONGEST_STEP: f64 = 30.0;
/// Steps are summed into legs of this many metres. The positions of single scans are too rough.
const LEG: f32 = 10.0;
/// The fit needs this many legs, and this correlation between theirs and the map's.
const LEAST_LEGS: usize = 5;
const LEAST_CORRELATION: f32 = 0.7;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Rotation {
    /// Whether the map is a mirror image, as when its y axis points down a plan.
    is_mirrored: bool,
    /// Where a metre east ends on the map, if that is known.
    east: Option<Xy>,
}

impl Rotation {
    /// Only a map in degrees is known to have north at the top.
    pub fn assumed(site: &Site) -> Self {
        let is_in_degrees = matches!(site.position([0.0; 2]), Some(Position::Degrees { .. }));
        Self { is_mirrored: false, east: is_in_degrees.then_some([1.0, 0.0]) }
    }

    pub fn learn(site: &Site, data: &Dataset) -> Self {
        let legs = legs(data);
        let fit = |is_mirrored: bool| {
            let unturned = Self { is_mirrored, east: None };
            let (mut product, mut lengths, mut moved_squares) = (Plane::default(), 0.0, 0.0);
            for &(moved, on_map) in &legs {
                let moved = unturned.orient(moved);
                product += on_map * moved.conj();
                lengths += on_map.norm() * moved.norm();
                moved_squares += moved.norm_sqr();
            }
            let east = product / moved_squares;
            (product.norm() / lengths, Self { is_mirrored, east: Some([east.re, east.im]) })
        };
        let [plain, mirrored] = [false, true].map(fit);
        // A straight corridor fits both alike, and most maps are not mirrored.
        let (correlation, best) = if mirrored.0 > plain.0 + 0.1 { mirrored } else { plain };
        let is_clear = legs.len() >= LEAST_LEGS && correlation >= LEAST_CORRELATION;
        if is_clear { best } else { Self::assumed(site) }
    }

    /// A device's `moved`, which then needs only to be turned and scaled.
    pub fn orient(self, moved: Xy) -> Plane {
        if self.is_mirrored { plane(moved).conj() } else { plane(moved) }
    }

    /// The mean and variance of that turn, for a device that has not been seen yet.
    pub fn prior(self, variance: f32) -> (Plane, f32) {
        self.east
            .map(plane)
            .map_or((Plane::default(), 1.0), |east| (east, variance * east.norm_sqr()))
    }
}

/// The legs of the survey's walks: as their devices tell them, and as they lie on the map.
fn legs(data: &Dataset) -> Vec<(Xy, Plane)> {
    let origin = |row: usize| data.origins()[row];
    let timed =
        (0..data.len()).filter_map(|row| Some((origin(row).device, origin(row).time?, row)));
    let mut order = Vec::from_iter(timed);
    order.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let step = |&[(device, then, from), (same, now, to)]: &[(u32, f64, usize); 2]| {
        let (moved, from, to) = (origin(to).moved?, data.point(from), data.point(to));
        let follows = device == same && now - then <= LONGEST_STEP && from.level == to.level;
        follows.then(|| (moved, plane(to.xy) - plane(from.xy)))
    };
    let (mut legs, mut leg) = (Vec::new(), (Xy::default(), Plane::default()));
    for step in order.array_windows().map(step) {
        let extended = |([x, y], way): (Xy, Plane)| ([leg.0[0] + x, leg.0[1] + y], leg.1 + way);
        leg = step.map(extended).unwrap_or_default();
        if plane(leg.0).norm() >= LEG {
            legs.push(std::mem::take(&mut leg));
        }
    }
    legs
}
