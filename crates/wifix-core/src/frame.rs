//! Between a survey's coordinates and the centred metres that stages work in.

use serde::{Deserialize, Serialize};

use crate::{Position, Xy};

const EARTH_RADIUS: f64 = 6_371_008.8;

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
    /// The frame at the mean of the positions, or `None` if there are none or their kinds differ.
    pub(crate) fn around(positions: &[Position]) -> Option<Self> {
        let first = *positions.first()?;
        let mut sum = [0.0; 2];
        for position in positions {
            let [east, north] = position.offset_from(first)?;
            sum = [sum[0] + east, sum[1] + north];
        }
        Some(Self {
            origin: first.moved_by(sum.map(|total| (total / positions.len() as f64).round())),
        })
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
