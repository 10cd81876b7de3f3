//! From a survey's coordinates to a map's pixels.

use maud::{Markup, html};
use wifix_core::Position;

use crate::report::FloorPlan;

const WIDTH: f64 = 560.0;
const MOST_HEIGHT: f64 = 440.0;
const MARGIN: f64 = 18.0;
const SCALE_BAR_HEIGHT: f64 = 16.0;

/// A window on a floor, with one scale for both axes.
pub(super) struct View {
    origin: Position,
    /// The middle of the window, in metres from the origin.
    middle: [f64; 2],
    /// Pixels a metre along each axis; negative where the page runs against it.
    scale: [f64; 2],
    height: f64,
    plan_corners: Option<[[f64; 2]; 2]>,
}

impl View {
    /// The window that holds the positions and the plan. North is up, unless the plan differs.
    pub fn around(
        positions: impl Iterator<Item = Position> + Clone,
        plan: Option<&FloorPlan>,
    ) -> Option<Self> {
        let origin = positions.clone().next()?;
        let plan_corners = plan.and_then(|plan| plan.corners(origin));
        let offsets = positions.filter_map(|position| position.offset_from(origin));
        let (mut low, mut high) = ([0.0_f64; 2], [0.0_f64; 2]);
        for [x, y] in offsets.chain(plan_corners.into_iter().flatten()) {
            (low, high) = ([low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]);
        }
        let [wide, tall] = [0, 1].map(|axis| (high[axis] - low[axis]).max(1.0));
        let scale = ((WIDTH - 2.0 * MARGIN) / wide).min((MOST_HEIGHT - 2.0 * MARGIN) / tall);
        let [first, last] = plan_corners.unwrap_or([[0.0, 1.0], [1.0, 0.0]]);
        Some(Self {
            origin,
            middle: [0, 1].map(|axis| (low[axis] + high[axis]) / 2.0),
            scale: [0, 1].map(|axis| scale.copysign(last[axis] - first[axis])),
            height: (tall * scale + 2.0 * MARGIN).round(),
            plan_corners,
        })
    }

    pub fn view_box(&self) -> String {
        format!("0 0 {WIDTH} {}", self.height + SCALE_BAR_HEIGHT)
    }

    pub fn pixel(&self, position: Position) -> Option<[f64; 2]> {
        position.offset_from(self.origin).map(|offset| self.pixel_at(offset))
    }

    fn pixel_at(&self, offset: [f64; 2]) -> [f64; 2] {
        [(0, WIDTH), (1, self.height)].map(|(axis, size)| {
            let pixel = size / 2.0 + (offset[axis] - self.middle[axis]) * self.scale[axis];
            (pixel * 10.0).round() / 10.0
        })
    }

    /// What stretches a unit square over the plan's place.
    pub fn plan_transform(&self) -> Option<String> {
        let [[left, top], [right, bottom]] = self.plan_corners?.map(|corner| self.pixel_at(corner));
        Some(format!("translate({left} {top}) scale({:.1} {:.1})", right - left, bottom - top))
    }

    /// A round number of metres, up to a quarter of the map wide.
    pub fn scale_bar(&self) -> Markup {
        let scale = self.scale[0].abs();
        let most = WIDTH / 4.0 / scale;
        let decade = 10_f64.powi(most.log10().floor() as i32);
        let metres =
            [5.0, 2.0].map(|step| step * decade).into_iter().find(|&metres| metres <= most);
        let metres = metres.unwrap_or(decade);
        let (length, y) = ((metres * scale).round(), self.height + SCALE_BAR_HEIGHT / 2.0);
        html! {
            path.scale d={ "M" (MARGIN) " " (y - 4.0) "v5h" (length) "v-5" } {}
            text.scale x=(MARGIN + length + 6.0) y=(y + 3.0) { (metres) " m" }
        }
    }
}
