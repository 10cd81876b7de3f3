//! Groups of nearby points.

use std::collections::BTreeMap;
use std::sync::Arc;

use wifix_math::plane;

use crate::{Dataset, Point, Points, Result};

/// The points that have rows in a dataset, divided into zones that never span two levels.
#[derive(Debug, Clone)]
pub struct Zones {
    /// The point numbers in each zone.
    pub members: Vec<Vec<u32>>,
}

impl Zones {
    /// The named places where they suit, and otherwise about `count` compact zones.
    ///
    /// Places suit when there are no coordinates, or when there are from half to twice `count`.
    pub fn of(data: &Dataset, count: usize) -> Self {
        let places = Self::grouped(data, |point| point.area);
        let suits = (count.div_ceil(2)..=count.saturating_mul(2)).contains(&places.members.len());
        let has_places = data.points().area_count() > data.points().level_count();
        if !data.points().has_coordinates() || (has_places && suits) {
            places
        } else {
            Self::compact(data, count)
        }
    }

    /// `count` zones, or one for each level if that is more, or one for each point if that is fewer.
    ///
    /// The zone whose points are most spread out is cut in two until there are enough.
    pub fn compact(data: &Dataset, count: usize) -> Self {
        let points = data.points();
        if !points.has_coordinates() {
            return Self::grouped(data, |point| point.area);
        }
        let levels = Self::grouped(data, |point| point.level).members;
        Self { members: plane::bisect(levels, count, |point| points[point as usize].xy) }
    }

    /// The same rows with each one's zone as its target. A zone lies at the mean of its points.
    pub fn relabel(&self, data: &Dataset) -> Result<Dataset> {
        let points = data.points();
        let mut zone_of = vec![u32::MAX; points.len()];
        let mut centres = Vec::new();
        let mut levels = BTreeMap::new();
        for (zone, members) in (0..).zip(&self.members) {
            members.iter().for_each(|&point| zone_of[point as usize] = zone);
            // Levels are numbered afresh, since some of the site's may have no rows here.
            let next = levels.len() as u32;
            let level = *levels
                .entry(members.first().map(|&point| points[point as usize].level))
                .or_insert(next);
            centres.push(Point {
                xy: plane::moments(members.iter().map(|&point| points[point as usize].xy))
                    .map(|axis| axis.0 as f32),
                level,
                area: zone,
            });
        }
        let targets = data.targets().iter().map(|&point| zone_of[point as usize]).collect();
        let centres = Arc::new(Points::new(centres, points.has_coordinates()));
        Ok(Dataset::new(data.features().clone(), targets, centres)?
            .with_origins(data.origins().iter().copied()))
    }

    fn grouped(data: &Dataset, key: impl Fn(Point) -> u32) -> Self {
        let mut groups = BTreeMap::<u32, Vec<u32>>::new();
        for point in data.classes().points {
            groups.entry(key(data.points()[point as usize])).or_default().push(point);
        }
        Self { members: groups.into_values().collect() }
    }
}
