//! Keeps a fix's position inside the building, floor and place that it names.
//!
//! A model's position draws on every likely point, which is best until they lie in different
//! buildings or rooms. The survey has no walls, so a spot belongs to its nearest surveyed point.

use wifix_math::plane::{distance, geometric_median, into_voronoi_cell};

use super::Site;
use crate::{Answer, Decision, Point, Xy};

/// With more probability than this in other buildings, a position has been pulled towards them.
const MOST_IN_OTHER_BUILDINGS: f32 = 0.1;
/// A position is off its level if a point of another is this many metres nearer. Floors of one
/// building are surveyed at different spots, so they are allowed more than buildings are.
const FLOOR_SLACK: f32 = 15.0;
const BUILDING_SLACK: f32 = 2.0;

impl Site {
    /// The decision's position, or the nearest thing to it that agrees with its level and area.
    pub(super) fn confine(&self, answer: &Answer, decision: &Decision) -> Xy {
        if self.frame.is_none() {
            return decision.xy;
        }
        let likely = answer
            .probabilities
            .iter()
            .map(|&(point, chance)| (self.points[point as usize], chance));
        let mut xy = decision.xy;
        if !answer.probabilities.is_empty() && self.is_off_level(likely.clone(), decision) {
            let on_level = likely.filter(|(point, _)| point.level == decision.level);
            let spots = Vec::from_iter(on_level.map(|(point, chance)| (point.xy, chance)));
            xy = geometric_median(&spots, 0.0);
        }
        if self.areas.iter().all(|area| area.place.is_none()) {
            return xy;
        }
        let level = self.points_on(decision.level);
        let spots = |inside: bool| {
            let chosen = level.iter().filter(move |point| (point.area == decision.area) == inside);
            chosen.map(|point| point.xy)
        };
        let nearest = |inside| spots(inside).min_by_key(|&spot| distance(spot, xy).to_bits());
        match (nearest(true), nearest(false)) {
            (Some(own), Some(other)) if distance(other, xy) <= distance(own, xy) => {
                into_voronoi_cell(xy, own, spots(false))
            }
            _ => xy,
        }
    }

    fn is_off_level(
        &self,
        likely: impl Iterator<Item = (Point, f32)> + Clone,
        decision: &Decision,
    ) -> bool {
        let building = |area: u32| &self.areas[area as usize].building;
        let is_in_building = |point: &Point| {
            point.level == decision.level || building(point.area) == building(decision.area)
        };
        let elsewhere = likely.clone().filter(|(point, _)| !is_in_building(point));
        if elsewhere.map(|(_, chance)| chance).sum::<f32>() > MOST_IN_OTHER_BUILDINGS {
            return true;
        }
        let gap = |point: &Point| distance(point.xy, decision.xy);
        let on_level = likely.map(|entry| entry.0).filter(|point| point.level == decision.level);
        // Most positions are close to a likely point, which spares a search of the whole site.
        if on_level.map(|point| gap(&point)).any(|gap| gap <= 2.0 * BUILDING_SLACK) {
            return false;
        }
        let own = self.points_on(decision.level).iter().map(gap).fold(f32::MAX, f32::min);
        self.points.iter().any(|point| {
            let lead = own - gap(point);
            lead > FLOOR_SLACK || (lead > BUILDING_SLACK && !is_in_building(point))
        })
    }

    fn points_on(&self, level: u32) -> &[Point] {
        let by_level = self.points_by_level.get_or_init(|| {
            let mut by_level = vec![Vec::new(); self.points.level_count()];
            self.points.iter().for_each(|point| by_level[point.level as usize].push(*point));
            by_level
        });
        &by_level[level as usize]
    }
}
