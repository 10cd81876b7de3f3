//! One column for each radio, however many networks it broadcasts.
//!
//! The networks of one radio are heard together and at nearly the same strength. That is judged
//! from the readings alone, since vendors number their BSSIDs in many ways.

use serde::{Deserialize, Serialize};
use wifix_core::store::packed;
use wifix_core::{Dataset, Error, Features, Form, Result, Run, Shape, Transform, TransformLearner};

/// Two access points must be heard together in this many different scans to be compared.
const LEAST_SHARED_SCANS: f32 = 8.0;
/// And in this share of the scans that hear the rarer one.
const LEAST_SHARE: f32 = 0.6;
/// Their readings must vary by this many times their difference, or they may agree by chance.
const LEAST_SWING: f32 = 1.5;
/// An access point is compared with the others in about this many of its scans.
const SAMPLED_SCANS: usize = 200;

/// On a large, dense site, averages the access points that are one radio, and keeps each scan's
/// strongest radios. It then trains and locates in a fraction of the time.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct MergeRadios {
    /// The most dB by which the readings of one radio differ, as a root mean square.
    pub tolerance: f32,
    /// A survey is left as it is unless its points times its readings a scan come to more than this.
    /// Scans are then cut to fit, since a model's size and time grow with that product.
    pub budget: usize,
    /// But a scan may always keep this many radios.
    pub strongest: usize,
}

impl Default for MergeRadios {
    fn default() -> Self {
        Self { tolerance: 3.0, budget: 160_000, strongest: 40 }
    }
}

#[typetag::serde(name = "merge-radios")]
impl TransformLearner for MergeRadios {
    fn check(&self, input: Shape) -> Result<Form> {
        let are_sound = (0.0..=20.0).contains(&self.tolerance) && self.strongest > 0;
        let reason = "needs a `tolerance` from 0 to 20 dB, and a `strongest` of at least 1";
        Error::require(are_sound, "merge-radios", reason)?;
        input.require_readings("merge-radios").map(|()| Form::Readings)
    }

    fn fit(&self, data: &Dataset, _: &Run) -> Result<Box<dyn Transform>> {
        self.check_for(data)?;
        let scans = data.features();
        scans.check_for_fit()?;
        let strongest = self.strongest.max(self.budget / data.classes().points.len());
        Ok(Box::new(if scans.values().len() / scans.len() > strongest {
            Radios { radios: radios(scans, self.tolerance), strongest }
        } else {
            Radios { radios: (0..scans.width() as u32).collect(), strongest: scans.width() }
        }))
    }
}

/// The radio of each access point. The most often heard claim the others first.
fn radios(scans: &Features, tolerance: f32) -> Vec<u32> {
    // Scanners repeat a cached scan, which is no new evidence.
    let is_fresh = |&row: &usize| row == 0 || scans.row(row).values != scans.row(row - 1).values;
    let scans = scans.select((0..scans.len()).filter(is_fresh));
    let by_column = scans.transposed();
    let heard = |column: usize| by_column.row(column).values.len();
    let mut order = Vec::from_iter(0..scans.width());
    order.sort_by_key(|&column| std::cmp::Reverse(heard(column)));

    let mut leaders = vec![None; scans.width()];
    // For each other access point: the scans in common, the sums of the leader's readings and of
    // their squares, and the sum of the squared differences.
    let (mut sums, mut met) = (vec![[0.0_f64; 4]; scans.width()], Vec::new());
    for leader in order {
        if leaders[leader].is_some() {
            continue;
        }
        leaders[leader] = Some(leader);
        let stride = heard(leader).div_ceil(SAMPLED_SCANS).max(1);
        for (scan, own) in by_column.row(leader).iter().step_by(stride) {
            for (other, dbm) in scans.row(scan as usize).iter() {
                let sums = &mut sums[other as usize];
                met.extend((sums[0] == 0.0).then_some(other as usize));
                let terms = [1.0, own, own * own, (own - dbm).powi(2)];
                sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += f64::from(term));
            }
        }
        for other in met.drain(..) {
            let [count, sum, squares, differences] = std::mem::take(&mut sums[other]);
            let swing = (squares / count - (sum / count).powi(2)).max(0.0).sqrt() as f32;
            let (count, gap) = (count as f32, (differences / count).sqrt() as f32);
            let is_same = count >= LEAST_SHARED_SCANS
                && count * stride as f32 >= LEAST_SHARE * heard(other) as f32
                && gap <= tolerance.min(swing / LEAST_SWING);
            if is_same {
                leaders[other].get_or_insert(leader);
            }
        }
    }
    let firsts = Vec::from_iter((0..scans.width()).filter(|&at| leaders[at] == Some(at)));
    let number = |leader| firsts.partition_point(|&first| first < leader) as u32;
    leaders.into_iter().flatten().map(number).collect()
}

#[derive(Debug, Serialize, Deserialize)]
struct Radios {
    /// The radio of each access point.
    #[serde(with = "packed")]
    radios: Vec<u32>,
    strongest: usize,
}

impl Radios {
    fn count(&self) -> usize {
        self.radios.iter().max().map_or(0, |&last| last as usize + 1)
    }

    /// The radios all of whose access points are unavailable.
    fn unavailable(&self, columns: &[u32]) -> Vec<u32> {
        if columns.is_empty() {
            return Vec::new();
        }
        let mut available = vec![0_u32; self.count()];
        self.radios.iter().for_each(|&radio| available[radio as usize] += 1);
        columns.iter().for_each(|&column| available[self.radios[column as usize] as usize] -= 1);
        (0..).zip(available).filter(|radio| radio.1 == 0).map(|radio| radio.0).collect()
    }
}

#[typetag::serde(name = "merge-radios")]
impl Transform for Radios {
    fn apply(&self, features: &Features) -> Result<Features> {
        features.check(self.radios.len())?;
        let count = self.count();
        // Radios are numbered in the order of their access points, so none has changed its column.
        if count == self.radios.len() && count <= self.strongest {
            return Ok(features.clone());
        }
        let mut merged = Features::sparse(count);
        let (mut readings, mut means) = (Vec::new(), Vec::new());
        let radio = |(column, dbm): (u32, f32)| (self.radios[column as usize], dbm);
        for scan in features.rows() {
            readings.clear();
            readings.extend(scan.iter().map(radio));
            readings.sort_unstable_by_key(|reading| reading.0);
            means.extend(readings.chunk_by(|a, b| a.0 == b.0).map(|same| {
                (same[0].0, same.iter().map(|reading| reading.1).sum::<f32>() / same.len() as f32)
            }));
            if means.len() > self.strongest {
                means.select_nth_unstable_by(self.strongest, |a, b| b.1.total_cmp(&a.1));
                means.truncate(self.strongest);
            }
            merged.push(means.drain(..));
        }
        let unlisted = (0..features.len()).map(|row| features.unlisted(row)).collect();
        Ok(merged
            .with_unlisted(unlisted)
            .with_unavailable(self.unavailable(features.unavailable())))
    }

    fn validate(&self, inputs: usize) -> Result<usize> {
        let is_sound = self.radios.len() == inputs && self.count() <= inputs && self.strongest > 0;
        Error::intact(is_sound, "radios").map(|()| self.count())
    }
}
