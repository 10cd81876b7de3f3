//! Between a survey's coordinates and the centred metres that stages work in.

use serde::{Deserialize, Serialize};
use wifix_math::stats::quantile;

use crate::{Position, Xy};

const EARTH_RADIUS: f64 = 6_371_008.8;
/// A stray position is this many times further out than three quarters of the scans, and this far.
const STRAY_REACHES: f64 = 200.0;
const STRAY_METRES: f64 = 2000.0;

impl Position {
    /// The horizontal distance in metres, or `None` between metres and degrees.
    pub fn distance(self, other: Self) -> Option<f64> {
        self.offset_from(other).map(|[east, north]| east.hypot(north))
    }

    /// Metres east and north of `origin`, or `None` between metres and degrees.
    ///
    /// Degrees use the azimuthal equidistant projection, which keeps distances from the origin.
    pub fn offset_from(self, origin: Self) -> Option<[f64; 2]> {
        match (self, origin) {
            (Self::Metres { x, y }, Self::Metres { x: x0, y: y0 }) => Some([x - x0, y - y0]),
            (Self::Degrees { lat, lon }, Self::Degrees { lat: lat0, lon: lon0 }) => {
                let (sin, cos) = lat.to_radians().sin_cos();
                let (sin0, cos0) = lat0.to_radians().sin_cos();
                let (sin_turn, cos_turn) = (lon - lon0).to_radians().sin_cos();
                let [east, north] = [cos * sin_turn, cos0 * sin - sin0 * cos * cos_turn];
                let arc = east.hypot(north).atan2(sin0 * sin + cos0 * cos * cos_turn);
                let (sin_bearing, cos_bearing) = east.atan2(north).sin_cos();
                Some([EARTH_RADIUS * arc * sin_bearing, EARTH_RADIUS * arc * cos_bearing])
            }
            _ => None,
        }
    }

    /// The position this many metres east and north of here.
    pub fn moved_by(self, [east, north]: [f64; 2]) -> Self {
        match self {
            Self::Metres { x, y } => Self::Metres { x: x + east, y: y + north },
            Self::Degrees { lat, lon } => {
                let (sin0, cos0) = lat.to_radians().sin_cos();
                let (sin_arc, cos_arc) = (east.hypot(north) / EARTH_RADIUS).sin_cos();
                let (sin_bearing, cos_bearing) = east.atan2(north).sin_cos();
                let sin = (sin0 * cos_arc + cos0 * sin_arc * cos_bearing).clamp(-1.0, 1.0);
                let turn = (sin_bearing * sin_arc * cos0).atan2(cos_arc - sin0 * sin);
                let lon = (lon + turn.to_degrees() + 180.0).rem_euclid(360.0) - 180.0;
                Self::Degrees { lat: sin.asin().to_degrees(), lon }
            }
        }
    }

    /// The bits of the eastward and northward coordinates, as a key to look positions up by.
    pub fn to_bits(self) -> [u64; 2] {
        let (Self::Metres { x, y } | Self::Degrees { lat: y, lon: x }) = self;
        [x.to_bits(), y.to_bits()]
    }

    /// Whether the numbers are finite and, for degrees, on the globe.
    pub fn is_valid(self) -> bool {
        match self {
            Self::Metres { x, y } => x.abs() < 1e12 && y.abs() < 1e12,
            Self::Degrees { lat, lon } => lat.abs() <= 90.0 && lon.abs() <= 360.0,
        }
    }
}

/// A flat frame centred on a site, so that `f32` is precise enough for any position in it.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Frame {
    pub(crate) origin: Position,
}

impl Frame {
    /// The frame at the median of the positions, or `None` if there are none or their kinds differ.
    pub(crate) fn around(positions: &[Position]) -> Option<Self> {
        let first = *positions.first()?;
        let offsets: Vec<_> =
            positions.iter().map(|at| at.offset_from(first)).collect::<Option<_>>()?;
        let median = |axis: usize| quantile(offsets.iter().map(|offset| offset[axis]), 0.5);
        Some(Self {
            origin: first.moved_by([median(0)?, median(1)?].map(|metres| metres.round().into())),
        })
    }

    /// A position that is alone and absurdly far from the site, as a slip or a GPS with no fix
    /// gives, with its distance. A second site, with points of its own, is none.
    pub(crate) fn stray(self, positions: &[Position]) -> Option<(usize, f64)> {
        let away = |at: &Position| at.distance(self.origin).unwrap_or(0.0);
        let reach = f64::from(quantile(positions.iter().map(away), 0.75)?);
        let far =
            |at: &&Position| reach > 0.0 && away(at) > (STRAY_REACHES * reach).max(STRAY_METRES);
        let outliers: Vec<&Position> = positions.iter().filter(far).collect();
        let is_alone = |at: &Position| {
            let is_near =
                |other: &&Position| *other != at && at.distance(**other) < Some(away(at) / 10.0);
            !outliers.iter().any(is_near)
        };
        let stray = positions.iter().position(|at| far(&at) && is_alone(at))?;
        Some((stray, away(&positions[stray])))
    }

    pub(crate) fn project(self, position: Position) -> Option<Xy> {
        position.offset_from(self.origin).map(|offset| offset.map(|metres| metres as f32))
    }

    /// Rounds to about a millimetre, which hides the noise of `f32`.
    pub(crate) fn position(self, xy: Xy) -> Position {
        let round = |value: f64, parts: f64| (value * parts).round() / parts + 0.0;
        match self.origin.moved_by(xy.map(f64::from)) {
            Position::Metres { x, y } => Position::Metres { x: round(x, 1e3), y: round(y, 1e3) },
            Position::Degrees { lat, lon } => {
                Position::Degrees { lat: round(lat, 1e8), lon: round(lon, 1e8) }
            }
        }
    }
}
