//! What the filter knows of a site: how large it is, and which areas adjoin.

use serde::{Deserialize, Serialize};
use wifix_core::store::packed;
use wifix_core::{Dataset, Points, Result, Size};
use wifix_math::plane::moments;
use wifix_radio::Fingerprints;

/// Two areas adjoin if one has a point among this many nearest to a point of the other.
const NEAREST_POINTS: usize = 8;
/// Without coordinates, a place adjoins this many that sound most like it.
const NEAREST_PLACES: usize = 6;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Layout {
    pub points: Points,
    /// The square metres of all levels, or the number of places where there are no coordinates.
    pub extent: f32,
    /// The usual distance between neighbouring points.
    pub spacing: f32,
    /// Whether there are both coordinates and named places.
    pub has_rooms: bool,
    /// Pairs of areas, in both orders and sorted. If there are none, all adjoin.
    #[serde(with = "packed")]
    adjoining: Vec<[u32; 2]>,
}

impl Layout {
    pub fn learn(data: &Dataset) -> Result<Self> {
        let layout = Self::of_points(data.points());
        if data.points().has_coordinates() || data.points().area_count() <= 1 + NEAREST_PLACES {
            return Ok(layout);
        }
        let places = data.classes().rows();
        let scaler = Fingerprints::of_survey(data)?.scaler().clone();
        let means =
            Fingerprints::of_groups(scaler, data.features(), places.iter().map(Vec::as_slice))?;
        let (area, mut searcher) =
            (|at: usize| data.point(places[at][0]).area, means.searcher(&[]));
        let mut pairs = Vec::new();
        for (place, mean) in means.levels().rows().enumerate() {
            let nearest = searcher.nearest(mean, 1 + NEAREST_PLACES);
            pairs.extend(nearest.iter().map(|near| [area(place), area(near.row as usize)]));
        }
        Ok(Self { adjoining: both_ways(pairs), ..layout })
    }

    pub fn of_points(points: &Points) -> Self {
        let all = Vec::from_iter(0..points.len() as u32);
        let (mut pairs, spacing) = (Vec::new(), points.spacing(&all, 1).unwrap_or(1.0));
        for (point, nearest) in points.iter().zip(points.neighbourhoods(&all, 1 + NEAREST_POINTS)) {
            pairs.extend(nearest.iter().map(|near| [point.area, points[near.0 as usize].area]));
        }
        let mut by_level = points.to_vec();
        by_level.sort_by_key(|point| point.level);
        // An even spread along a side has a twelfth of that side's square as its variance.
        let sides = by_level.chunk_by(|a, b| a.level == b.level).map(|level| {
            moments(level.iter().map(|point| point.xy))
                .map(|(_, variance)| (12.0 * variance).sqrt() as f32 + spacing)
        });
        let extent = match points.has_coordinates() {
            true => sides.map(|[width, depth]| width * depth).sum(),
            false => points.area_count() as f32,
        };
        let has_rooms = points.has_coordinates() && points.area_count() > points.level_count();
        Self { points: points.clone(), has_rooms, extent, spacing, adjoining: both_ways(pairs) }
    }

    pub fn adjoin(&self, a: u32, b: u32) -> bool {
        self.adjoining.is_empty() || self.adjoining.binary_search(&[a, b]).is_ok()
    }

    /// How many areas adjoin this one.
    pub fn neighbours(&self, area: u32) -> f32 {
        let before = |area: u32| self.adjoining.partition_point(|pair| pair[0] < area) as f32;
        if self.adjoining.is_empty() { self.extent - 1.0 } else { before(area + 1) - before(area) }
    }

    pub fn validate(&self, size: Size) -> Result<()> {
        self.points.validate(size.points)
    }
}

fn both_ways(pairs: Vec<[u32; 2]>) -> Vec<[u32; 2]> {
    let apart = pairs.into_iter().filter(|[a, b]| a != b);
    let mut pairs = Vec::from_iter(apart.flat_map(|[a, b]| [[a, b], [b, a]]));
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}
