//! From a posterior to the answer that a user gets.

use wifix_core::{Answer, Certainty, Xy, distance};
use wifix_math::plane::geometric_median;
use wifix_math::stats::{heaviest, totals};

use super::{Hypothesis, Posterior};
use crate::filter::Filter;
use crate::filter::evidence::Evidence;
use crate::filter::transition::Mode;

const HALVINGS: usize = 12;

impl Posterior {
    pub fn answer(&self, filter: &Filter, scan: &Evidence<'_>) -> Answer {
        let points = &filter.layout.points;
        let point = |hypothesis: &Hypothesis| points[hypothesis.point as usize];
        let areas = totals(self.hypotheses.iter().map(|it| (point(it).area, it.weight)));
        // Within an area, the scan's own probabilities say which points are near.
        let named = scan.probabilities.iter().filter_map(|&(number, belief)| {
            let area = points[number as usize].area;
            let weight = areas.iter().find(|entry| entry.0 == area)?.1;
            Some((number, weight * belief / scan.area(area)?.belief))
        });
        let is_unnamed =
            |it: &&Hypothesis| scan.probabilities.is_empty() || scan.area(point(it).area).is_none();
        let unnamed = self.hypotheses.iter().filter(is_unnamed).map(|it| (it.point, it.weight));
        let probabilities = Answer::from_weights(named.chain(unnamed));

        let levels = totals(self.hypotheses.iter().map(|it| (point(it).level, it.weight)));
        let level = heaviest(&levels).unwrap_or_default().0;
        let on_level = || self.hypotheses.iter().filter(|it| point(it).level == level);
        let right = heaviest(&totals(on_level().map(|it| (point(it).area, it.weight))))
            .unwrap_or_default()
            .1
            .min(1.0);
        let spots = Vec::from_iter(on_level().map(|it| (it.state.xy(), it.weight)));
        let xy = geometric_median(&spots, scan.position.deviation);

        let at_most = |own: f32| 1.0 - filter.constants.least_doubt * (1.0 - own);
        let (here, right) =
            (self.here.min(at_most(scan.here)), right.min(at_most(scan.areas[0].chance)));
        let certainty = scan.certainty.map(|own| {
            let guided = self.hypotheses.iter().filter(|it| it.mode == Mode::Guided);
            let least = 1.0
                - (1.0 - filter.constants.least_radius) * guided.map(|it| it.weight).sum::<f32>();
            let radius = own.radius.map(|own| self.radius(filter, xy).max(least * own));
            Certainty {
                confidence: here * right * radius.map_or(1.0, |_| Certainty::COVERAGE),
                other_areas: here * (1.0 - right),
                radius,
                unknown: here < 0.5,
            }
        });
        Answer { position: Some(xy), certainty, ..probabilities }
    }

    /// The distance from `xy` that holds the device, by bisection. For one scan alone it is that scan's.
    fn radius(&self, filter: &Filter, xy: Xy) -> f32 {
        let (outside, deviation) = (1.0 - Certainty::COVERAGE, filter.constants.deviation);
        let own = |it: &Hypothesis| {
            let radius = it.state.variance().sqrt() / deviation;
            (radius.hypot(distance(it.state.xy(), xy)).max(0.01), it.weight)
        };
        let radii = Vec::from_iter(self.hypotheses.iter().map(own));
        let beyond = |radius: f32| -> f32 {
            radii
                .iter()
                .map(|(own, weight)| weight * (outside.ln() * (radius / own).powi(2)).exp())
                .sum()
        };
        let each = || radii.iter().map(|entry| entry.0);
        let (mut low, mut high) = (each().fold(f32::MAX, f32::min), each().fold(0.0, f32::max));
        for _ in 0..HALVINGS {
            let middle = (low * high).sqrt();
            *(if beyond(middle) > outside { &mut low } else { &mut high }) = middle;
        }
        high
    }
}
