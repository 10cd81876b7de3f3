//! Finds the surveyed points that an unlabelled scan is most like.

use wifix_core::Size;

use super::baseline::{Baseline, Usual};

const NEIGHBOURS: usize = 16;
/// A point's weight falls with this power of its distance.
const SHARPNESS: i32 = 6;
/// A scan further than this Sørensen distance from every point was taken somewhere else.
const MAX_DISTANCE: f32 = 0.7;

/// A nearest-neighbour search over the baseline, in which access points can be switched off.
#[derive(Debug)]
pub(super) struct Matcher {
    baseline: Baseline,
    /// The reading whose level is 0.
    floor: f32,
    /// For each access point, the points that heard it, with its mean level there.
    heard_at: Vec<Vec<(u32, f32)>>,
    trusted: Vec<bool>,
    /// For each point, the total level of the trusted access points.
    totals: Vec<f32>,
    /// For each point, the total level of all of them.
    full_totals: Vec<f32>,
}

/// Which access points a scan is matched by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Using {
    Trusted,
    All,
}

impl Matcher {
    pub fn new(baseline: &Baseline, size: Size) -> Self {
        let mut matcher = Self {
            baseline: baseline.clone(),
            floor: baseline.weakest() - 1.0,
            heard_at: vec![Vec::new(); size.inputs],
            trusted: vec![true; size.inputs],
            totals: vec![0.0; size.points],
            full_totals: Vec::new(),
        };
        for point in 0..size.points as u32 {
            for usual in baseline.at(point) {
                let level = matcher.mean_level(usual);
                matcher.heard_at[usual.column as usize].push((point, level));
                matcher.totals[point as usize] += level;
            }
        }
        Self { full_totals: matcher.totals.clone(), ..matcher }
    }

    pub fn baseline(&self) -> &Baseline {
        &self.baseline
    }

    pub fn trusts(&self, column: u32) -> bool {
        self.trusted[column as usize]
    }

    pub fn uses(&self, column: u32, using: Using) -> bool {
        using == Using::All || self.trusts(column)
    }

    pub fn set_trust(&mut self, column: u32, trusted: bool) {
        self.trusted[column as usize] = trusted;
        for &(point, _) in &self.heard_at[column as usize] {
            let kept = self.baseline.at(point).filter(|usual| self.trusts(usual.column));
            self.totals[point as usize] = kept.map(|usual| self.mean_level(usual)).sum();
        }
    }

    /// The point at which the survey heard an access point best.
    pub fn loudest_point(&self, column: u32) -> Option<u32> {
        self.heard_at[column as usize].iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0)
    }

    /// The likeliest points, with weights that sum to 1. There are none for a scan from elsewhere.
    pub fn neighbours(&self, readings: &[(u32, f32)], using: Using) -> Vec<(u32, f32)> {
        let totals = if using == Using::All { &self.full_totals } else { &self.totals };
        let (mut shared, mut total) = (vec![0.0_f32; totals.len()], 0.0);
        for &(column, dbm) in readings.iter().filter(|reading| self.uses(reading.0, using)) {
            let level = self.level(dbm);
            total += level;
            for &(point, usual) in &self.heard_at[column as usize] {
                shared[point as usize] += if level < usual { level } else { usual };
            }
        }
        let (mut nearest, mut reach) = (Vec::<(u32, f32)>::with_capacity(NEIGHBOURS + 1), 1.0);
        for (point, (shared, usual)) in shared.iter().zip(totals).enumerate() {
            let distance = 1.0 - 2.0 * shared / (total + usual);
            if distance < reach {
                nearest.insert(
                    nearest.partition_point(|near| near.1 <= distance),
                    (point as u32, distance),
                );
                nearest.truncate(NEIGHBOURS);
                reach = nearest.get(NEIGHBOURS - 1).map_or(reach, |last| last.1);
            }
        }
        if nearest.first().is_none_or(|best| best.1 > MAX_DISTANCE) {
            return Vec::new();
        }
        let weight = |distance: f32| (distance + 0.01).powi(-SHARPNESS);
        let sum: f32 = nearest.iter().map(|near| weight(near.1)).sum();
        nearest.iter_mut().for_each(|near| near.1 = weight(near.1) / sum);
        nearest
    }

    /// Squared, so that the strong readings decide: weak ones come and go.
    fn level(&self, dbm: f32) -> f32 {
        (dbm - self.floor).max(0.0).powi(2)
    }

    fn mean_level(&self, usual: Usual) -> f32 {
        usual.share * self.level(usual.dbm)
    }
}
