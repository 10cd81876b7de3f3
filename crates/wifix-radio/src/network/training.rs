//! The network's settings, and its training by stochastic gradient descent.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use wifix_core::{Dataset, Error, Learner, Model, Result, Run, Shape};
use wifix_nn::{Activation, Embedding, Loss, SparseSgd, Training};

use super::examples::{BIAS_INPUT, Batch, Examples};
use super::{Constants, FittedNetwork, HIDDEN, Layers, Vector};
use crate::vote::AVERAGED_SPACINGS;
use crate::{Fingerprints, LevelScaler, Normalisation, Profiles};

const CONSTANTS: Constants =
    Constants { candidates: 48, sharpness: 1.3, softness: AVERAGED_SPACINGS };

/// A reading this many dB below the survey's faint ones counts as not heard.
const BELOW_FAINT: f32 = 9.0;
/// And one this many dB above that counts as the loudest.
const LOUDEST: f32 = 60.0;
/// The learning rate of each layer at the start, for one example.
const FIRST_RATE: f32 = 0.6;
const LAST_RATE: f32 = 0.15;
/// A step has an example for each of this many points, within `BATCH`. More would overshoot, since
/// the examples of a small site all change the same weights.
const POINTS_AN_EXAMPLE: usize = 8;
const BATCH: [usize; 2] = [4, 32];
/// A site trains as if it had this many points more.
const EXTRA_POINTS: usize = 60;
/// Beyond this many points, training grows only as their root: they lie close and share examples.
const FULL_POINTS: usize = 1000;
/// A probability that is this close to its target is not worth an update.
const CLOSE_ENOUGH: f32 = 0.002;
const EPOCHS: usize = 20;

/// One hidden layer, and a softmax over the surveyed points.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct AugmentedNetwork {
    /// How many disturbed scans it learns from for each surveyed point.
    pub scans_per_point: usize,
}

impl Default for AugmentedNetwork {
    fn default() -> Self {
        Self { scans_per_point: 250 }
    }
}

#[typetag::serde(name = "augmented-network")]
impl Learner for AugmentedNetwork {
    fn check(&self, input: Shape) -> Result<()> {
        let reason = "needs from 1 to 100000 `scans_per_point`";
        Error::require((1..=100_000).contains(&self.scans_per_point), "augmented-network", reason)?;
        input.require_readings("augmented-network")
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        self.check_for(data)?;
        let (readings, profiles) = (data.features(), Profiles::of(data));
        let scaler = LevelScaler {
            ceiling: LOUDEST,
            normalisation: Normalisation::Unit,
            ..LevelScaler::squared(profiles.faint - BELOW_FAINT)
        };
        let groups = profiles.all.iter().map(|profile| profile.rows.as_slice());
        let fingerprints = Fingerprints::of_groups(scaler, readings, groups)?;
        let examples = Examples::new(readings, &profiles, &fingerprints);
        Ok(Box::new(FittedNetwork {
            layers: self.train(&examples, readings.width(), profiles.all.len(), run)?,
            fingerprints,
            points: profiles.all.iter().map(|profile| profile.number).collect(),
            positions: profiles.all.iter().map(|profile| profile.point.xy).collect(),
            spacing: profiles.spacing,
            constants: CONSTANTS,
        }))
    }
}

impl AugmentedNetwork {
    fn train(
        &self,
        examples: &Examples<'_>,
        inputs: usize,
        points: usize,
        run: &Run,
    ) -> Result<Layers> {
        let mut rng = run.rng();
        let mut weights = Vec::from_iter((0..inputs * HIDDEN).map(|_| rng.random_range(-0.3..0.3)));
        weights.extend([0.0; HIDDEN]);
        let first = Embedding::new(weights, HIDDEN).map_err(Error::training)?;
        let last = Embedding::new(vec![0.0; points * HIDDEN], HIDDEN).map_err(Error::training)?;

        let batch = (points / POINTS_AN_EXAMPLE).clamp(BATCH[0], BATCH[1]);
        let scans = self.scans_per_point
            * (points + EXTRA_POINTS).min((points * FULL_POINTS).isqrt() + EXTRA_POINTS);
        // The loss is a mean over the batch, and the rates are for one example.
        let training = Training {
            batch,
            steps_per_epoch: scans.div_ceil(EPOCHS * batch),
            ..Training::new("augmented network", points, EPOCHS, batch, batch as f32)
        };
        let rates = vec![(first.clone(), FIRST_RATE), (last.clone(), LAST_RATE)];
        training.run::<SparseSgd>(Vec::new(), rates, run, |drawn, rng| {
            let Batch { inputs, points, targets } = examples.draw(drawn, rng);
            let hidden = first.weighted_sums(inputs)?.apply(&Activation::Relu)?;
            Loss::Softmax.sum(&last.scores(&hidden, points, CLOSE_ENOUGH / batch as f32)?, targets)
        })?;

        let rows = |table: Embedding| -> Result<Vec<Vector>> {
            Ok(table.values().map_err(Error::training)?.as_chunks().0.to_vec())
        };
        let mut first = rows(first)?;
        first[inputs] = first[inputs].map(|weight| weight * BIAS_INPUT);
        Ok(Layers { first, last: rows(last)? })
    }
}
