//! Recognises a scan that was taken on the very spot of a surveyed point.
//!
//! Reflections give each spot a pattern of its own, which is gone a step away. Models that
//! interpolate smooth it out, and [`Histograms`](crate::Histograms) keep it. So if the histograms
//! of one likely point fit a scan far better than those of the others, the scan was taken there.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wifix_core::{
    Answer, Branch, CrossFit, Dataset, Features, Learner, Model, Points, Result, Row, Run, Shape,
    Size, Trial, distance,
};

use crate::histograms::{FittedHistograms, has_distributions};

/// How a scan is answered. A model stores these.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Constants {
    /// This many of the likeliest points are compared.
    candidates: usize,
    /// As the best one's lead in log-probability grows from the first of these to the second, the
    /// position moves all the way to it.
    leads: [f32; 2],
    /// A position moves by at most this many spacings.
    reach: f32,
}

const CONSTANTS: Constants = Constants { candidates: 8, leads: [4.5, 6.0], reach: 1.5 };

/// Moves its branch's position to a surveyed point nearby, if the scan is plainly from that spot.
///
/// Without coordinates, or with few scans a point, the model is just the branch's.
#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Snap {
    /// What answers. A pipeline file has its `transforms` and `model`.
    pub branch: Branch,
}

#[typetag::serde(name = "snap")]
impl Learner for Snap {
    fn check(&self, input: Shape) -> Result<()> {
        input.require_readings("snap")?;
        self.branch.check(input)
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        Ok(self.cross_fit(data, &[], run)?.model)
    }

    fn is_tuned_on_trials(&self) -> bool {
        self.branch.is_tuned_on_trials()
    }

    fn cross_fit(&self, data: &Dataset, trials: &[Trial], run: &Run) -> Result<CrossFit> {
        self.check_for(data)?;
        let CrossFit { model, mut answers } = self.branch.cross_fit(data, trials, run)?;
        let Some(spots) = Spots::of(data) else { return Ok(CrossFit { model, answers }) };
        trials.par_iter().zip(&mut answers).try_for_each(|(trial, answers)| {
            let histograms = FittedHistograms::of(&trial.training_set(data)?);
            let spots = Spots { histograms, points: spots.points.clone(), ..spots };
            spots.snap_each(trial.test.features(), answers)
        })?;
        Ok(CrossFit { model: Box::new(Snapped { model, spots }), answers })
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Spots {
    histograms: FittedHistograms,
    points: Points,
    /// The usual distance between neighbouring points.
    spacing: f32,
    constants: Constants,
}

impl Spots {
    fn of(data: &Dataset) -> Option<Self> {
        let points = data.points();
        (points.has_coordinates() && has_distributions(data)).then_some(())?;
        Some(Self {
            spacing: points.spacing(&data.classes().points, 1)?,
            histograms: FittedHistograms::of(data),
            points: Points::clone(points),
            constants: CONSTANTS,
        })
    }

    fn snap_each(&self, scans: &Features, answers: &mut [Answer]) -> Result<()> {
        let Constants { leads: [least, full], reach, .. } = self.constants;
        for (scan, answer) in scans.rows().zip(answers) {
            answer.check(&self.points)?;
            let from =
                answer.position.map_or_else(|| answer.decide(&self.points).map(|it| it.xy), Ok)?;
            let is_near =
                |point: u32| distance(from, self.points[point as usize].xy) <= reach * self.spacing;
            let likely = self.candidates(answer);
            // Where points are dense in places, most scans are out of reach, and need no scores.
            if likely.iter().any(|entry| is_near(entry.0))
                && let Some((point, lead)) = self.leader(&likely, scan, scans.unavailable())
                && lead > least
                && is_near(point)
            {
                let (to, share) =
                    (self.points[point as usize].xy, ((lead - least) / (full - least)).min(1.0));
                answer.position = Some([0, 1].map(|at| from[at] + share * (to[at] - from[at])));
            }
        }
        Ok(())
    }

    fn candidates(&self, answer: &Answer) -> Vec<(u32, f32)> {
        let mut likely = answer.probabilities.clone();
        if likely.len() > self.constants.candidates {
            likely.select_nth_unstable_by(self.constants.candidates, |a, b| b.1.total_cmp(&a.1));
            likely.truncate(self.constants.candidates);
        }
        likely
    }

    /// The likely point whose histograms fit the scan best, and its lead over the next.
    fn leader(
        &self,
        likely: &[(u32, f32)],
        scan: Row<'_>,
        unavailable: &[u32],
    ) -> Option<(u32, f32)> {
        let scored = |(point, _)| Some((point, self.histograms.score(point, scan, unavailable)?));
        let mut scores = Vec::from_iter(likely.iter().copied().filter_map(scored));
        scores.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        let [(point, best), (_, next)] = *scores.first_chunk()?;
        Some((point, best - next))
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Snapped {
    model: Box<dyn Model>,
    spots: Spots,
}

#[typetag::serde(name = "snap")]
impl Model for Snapped {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        let mut answers = self.model.predict(features)?;
        self.spots.snap_each(features, &mut answers)?;
        Ok(answers)
    }

    fn validate(&self, size: Size) -> Result<()> {
        self.spots.histograms.validate(size)?;
        self.spots.points.validate(size.points)?;
        self.model.validate(size)
    }
}
