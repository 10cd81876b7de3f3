//! From a survey's coordinates to a map's pixels.

use maud::{Markup, html};
use wifix_core::Position;

use crate::names::axes;
use crate::report::FloorPlan;

const WIDTH: f64 = 560.0;
const LEAST_HEIGHT: f64 = 130.0;
const MOST_HEIGHT: f64 = 440.0;
const MARGIN: f64 = 18.0;
/// The room for one line of text beside the map.
const LINE: f64 = 24.0;
/// The least pixels between two ticks: enough for a coordinate of eight digits.
const TICK_GAP: f64 = 90.0;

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
            height: (tall * scale + 2.0 * MARGIN).round().max(LEAST_HEIGHT),
            plan_corners,
        })
    }

    pub fn view_box(&self) -> String {
        format!("-{LINE} -{MARGIN} {} {}", WIDTH + LINE, self.height + MARGIN + 2.0 * LINE)
    }

    /// The nearest `x` at which something that reaches this far to each side is on the map.
    pub fn kept_inside(x: f64, reach: f64) -> f64 {
        x.min(WIDTH - reach).max(reach).round()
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

    /// Grid lines with their coordinates, the names of the axes, and a scale bar.
    pub fn axes(&self) -> Markup {
        let scale = self.scale[0].abs();
        let metres = round_above(WIDTH / 10.0 / scale);
        let (length, bottom) = ((metres * scale).round(), self.height + 1.7 * LINE);
        let is_flat = matches!(self.origin, Position::Metres { .. });
        html! {
            @for (x, text) in self.ticks(0, WIDTH) {
                path.grid d={ "M" (x) " 0V" (self.height) } {}
                text.tick x=(Self::kept_inside(x, 6.5 * text.len() as f64)) y=(self.height + 0.7 * LINE) { (text) }
            }
            @for (y, text) in self.ticks(1, self.height) {
                path.grid d={ "M0 " (y) "H" (WIDTH) } {}
                text.tick transform={ "translate(-6 " (y) ") rotate(-90)" } { (text) }
            }
            path.scale d={ "M0 " (bottom - 7.0) "v6h" (length) "v-6" } {}
            text x=(length + 6.0) y=(bottom) { (metres) " m" }
            text.axes x=(WIDTH) y=(bottom) { @if is_flat { "x across, y along the side" } @else { "longitude across, latitude along the side" } }
        }
    }

    /// The pixel and the text of each round coordinate along an axis of `size` pixels.
    fn ticks(&self, axis: usize, size: f64) -> Vec<(f64, String)> {
        let [first, last] = [-0.5, 0.5].map(|side| {
            let mut offset = self.middle;
            offset[axis] += side * size / self.scale[axis];
            axes(self.origin.moved_by(offset))[axis]
        });
        let step = round_above((last - first).abs() * TICK_GAP.min(size / 2.5) / size);
        let digits = (-step.log10().floor()).clamp(0.0, 9.0) as usize;
        let lowest = (first.min(last) / step).ceil();
        let values =
            (0..(size / TICK_GAP) as u8 + 3).map(|count| (lowest + f64::from(count)) * step + 0.0);
        let tick = |value: f64| {
            (((value - first) / (last - first) * size).round(), format!("{value:.digits$}"))
        };
        values.map(tick).filter(|(pixel, _)| (0.0..=size).contains(pixel)).collect()
    }
}

/// The least of 1, 2 and 5 times a power of ten that is at least this.
fn round_above(least: f64) -> f64 {
    let decade = 10_f64.powi(least.log10().floor() as i32);
    [1.0, 2.0, 5.0]
        .map(|step| step * decade)
        .into_iter()
        .find(|&it| it >= least)
        .unwrap_or(10.0 * decade)
}
