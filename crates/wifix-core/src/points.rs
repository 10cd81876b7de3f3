//! The surveyed points, which are what models choose between.

use serde::{Deserialize, Serialize};
use wifix_math::plane::{self, distance};
use wifix_math::stats::quantile;

use crate::store::packed;
use crate::{Error, Result};

/// Metres east and north of the centre of a site.
pub type Xy = plane::Xy;

/// A spot where scans were taken or, for data that is not a survey, a class.
#[derive(Debug, Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Point {
    /// Its position; zero when the survey has no coordinates.
    pub xy: Xy,
    /// The number of its level: one floor of one building.
    pub level: u32,
    /// The number of its area: one named place on one level, or the rest of that level.
    pub area: u32,
}

/// Every surveyed point of a site. Reads as a slice, in which a point's index is its number.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Points {
    #[serde(with = "packed")]
    points: Vec<Point>,
    has_coordinates: bool,
}

impl std::ops::Deref for Points {
    type Target = [Point];

    #[inline]
    fn deref(&self) -> &[Point] {
        &self.points
    }
}

impl Points {
    /// Points, whose `xy` mean something only if `has_coordinates`.
    pub fn new(points: Vec<Point>, has_coordinates: bool) -> Self {
        Self { points, has_coordinates }
    }

    /// Whether the points have positions, and not only names.
    pub fn has_coordinates(&self) -> bool {
        self.has_coordinates
    }

    /// One more than the highest level number.
    pub fn level_count(&self) -> usize {
        self.iter().map(|point| point.level as usize + 1).max().unwrap_or(0)
    }

    /// One more than the highest area number.
    pub fn area_count(&self) -> usize {
        self.iter().map(|point| point.area as usize + 1).max().unwrap_or(0)
    }

    /// Metres from the origin of `xy` to the farthest point.
    pub fn reach(&self) -> f32 {
        self.iter().map(|point| point.xy[0].hypot(point.xy[1])).fold(0.0, f32::max)
    }

    /// The number of the point nearest to `xy` among those that `eligible` accepts.
    pub fn nearest(&self, xy: Xy, eligible: impl Fn(&Point) -> bool) -> Option<u32> {
        let candidates = (0..).zip(self.iter()).filter(|(_, point)| eligible(point));
        // The bits of non-negative floats order as the floats do, and compare faster.
        candidates
            .min_by_key(|(_, point)| distance(point.xy, xy).to_bits())
            .map(|(number, _)| number)
    }

    /// For each of the points in `among`, the `count` nearest of them on its level, itself included.
    ///
    /// They come nearest first, as an index into `among` and a distance. Without coordinates a
    /// point is near to nothing but itself.
    pub fn neighbourhoods(&self, among: &[u32], count: usize) -> Vec<Vec<(u32, f32)>> {
        let mut found: Vec<_> = (0..among.len() as u32).map(|own| vec![(own, 0.0)]).collect();
        if !self.has_coordinates {
            return found;
        }
        let point = |index: u32| self[among[index as usize] as usize];
        let mut order: Vec<u32> = (0..among.len() as u32).collect();
        order.sort_by_key(|&index| point(index).level);
        for level in order.chunk_by(|&a, &b| point(a).level == point(b).level) {
            let spots = Vec::from_iter(level.iter().map(|&index| point(index).xy));
            for (&own, mut nearest) in level.iter().zip(plane::neighbourhoods(&spots, count)) {
                nearest.iter_mut().for_each(|near| near.0 = level[near.0 as usize]);
                found[own as usize] = nearest;
            }
        }
        found
    }

    /// The median distance from one of the points in `among` to its `rank`-th nearest.
    pub fn spacing(&self, among: &[u32], rank: usize) -> Option<f32> {
        let reaches = self.neighbourhoods(among, rank + 1);
        quantile(
            reaches
                .iter()
                .filter_map(|near| near.last())
                .map(|last| last.1)
                .filter(|&metres| metres > 0.0),
            0.5,
        )
    }

    /// Refuses loaded points that are not `count` sound ones.
    pub fn validate(&self, count: usize) -> Result<()> {
        let finite = self.iter().all(|point| point.xy.iter().all(|metres| metres.is_finite()));
        let numbered = self.level_count() <= count && self.area_count() <= count;
        Error::intact(self.len() == count && count > 0 && finite && numbered, "surveyed points")
    }
}
