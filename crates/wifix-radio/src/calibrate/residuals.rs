//! How a scan differs from the fingerprints that sound most like it.
//!
//! A height is a reading's dB above silence. The nearest fingerprints give the expected height of
//! each access point. The device's offset is taken out first. An access point that was not heard
//! falls short only by as much as it should have stood above the scan's weakest reading.

use wifix_core::Row;
use wifix_math::Neighbour;

use crate::Fingerprints;

/// The fingerprints that are compared. The weight of one falls with this power of its distance.
pub(super) const NEIGHBOURS: usize = 6;
const FALL: i32 = 6;
/// The summed heights, in dB, that speak for a device with no offset.
const OFFSET_PRIOR: f32 = 20.0;

/// All are in dB but the cosine distance. In the means, louder access points count more.
#[derive(Debug, Clone, Copy)]
pub(super) struct Residuals {
    /// How much higher the device reads.
    pub offset: f32,
    /// The height of the weakest reading.
    pub weakest: f32,
    pub loudest_expected: f32,
    /// Between the squared heights and the expected ones.
    pub cosine_distance: f32,
    /// Of the residuals' sizes.
    pub mean: f32,
    pub root_mean_square: f32,
    /// The mean by which access points are weaker than expected, and the part due to those heard.
    pub shortfall: f32,
    pub heard_shortfall: f32,
    /// By how much readings are above those of every neighbour, and below.
    pub above_all: f32,
    pub below_all: f32,
}

/// One access point, in the scan and in its neighbours.
#[derive(Debug, Clone, Copy)]
struct Heights {
    own: f32,
    expected: f32,
    least: f32,
    greatest: f32,
}

/// The working memory for a series of scans.
pub(super) struct Comparison<'a> {
    survey: &'a Fingerprints,
    unavailable: &'a [u32],
    /// For each access point, its squared height in each neighbour. All zero between uses.
    squares: Vec<[f32; NEIGHBOURS]>,
    /// The access points that any neighbour has.
    met: Vec<u32>,
    heard: Vec<Heights>,
    /// The expected heights of the access points that the scan lacks.
    unheard: Vec<f32>,
}

impl<'a> Comparison<'a> {
    pub fn new(survey: &'a Fingerprints, unavailable: &'a [u32]) -> Self {
        let (met, heard, unheard) = Default::default();
        let squares = vec![[0.0; NEIGHBOURS]; survey.levels().width()];
        Self { survey, unavailable, squares, met, heard, unheard }
    }

    pub fn residuals(&mut self, scan: Row<'_>, nearest: &[Neighbour]) -> Residuals {
        self.align(scan, nearest);
        let (heard, unheard) = (|| self.heard.iter(), || self.unheard.iter().copied());
        let shared = |it: &Heights| it.own.min(it.expected).max(0.0);
        let offset = heard().map(|it| shared(it) * (it.own - it.expected)).sum::<f32>()
            / (OFFSET_PRIOR + heard().map(shared).sum::<f32>());
        let weakest = heard().map(|it| it.own - offset).reduce(f32::min).unwrap_or(0.0);

        let [mut sizes, mut squares, mut heard_shortfall, mut above_all] = [Mean::default(); 4];
        let (mut below_all, mut product, mut own_norm) = (0.0, 0.0, 0.0);
        for &Heights { own, expected, least, greatest } in heard() {
            let height = (own - offset).max(0.0);
            let residual = height - expected;
            sizes.add(residual.abs(), height.max(expected));
            squares.add(residual * residual, height.max(expected));
            heard_shortfall.add((-residual).max(0.0), expected * expected);
            above_all.add((height - greatest).max(0.0), height * height);
            below_all += (least - height).max(0.0).powi(2);
            product += (own.max(0.0) * expected).powi(2);
            own_norm += own.max(0.0).powi(4);
        }
        let mut shortfall = heard_shortfall;
        for expected in unheard() {
            let missed = (expected - weakest.max(0.0)).max(0.0);
            sizes.add(missed, missed);
            squares.add(missed * missed, missed);
            shortfall.add(missed, expected * expected);
            heard_shortfall.add(0.0, expected * expected);
        }
        let expected = || heard().map(|it| it.expected).chain(unheard());
        let expected_norm: f32 = expected().map(|height| height.powi(4)).sum();
        Residuals {
            offset,
            weakest,
            loudest_expected: expected().fold(0.0, f32::max),
            cosine_distance: 1.0 - product / (own_norm * expected_norm + 1.0).sqrt(),
            mean: sizes.value(),
            root_mean_square: squares.value().sqrt(),
            shortfall: shortfall.value(),
            heard_shortfall: heard_shortfall.value(),
            above_all: above_all.value(),
            below_all: (below_all / 3.0_f32).sqrt(),
        }
    }

    /// Fills `heard` and `unheard`.
    fn align(&mut self, scan: Row<'_>, nearest: &[Neighbour]) {
        let (scaler, mut weights) = (self.survey.scaler(), [0.0; NEIGHBOURS]);
        // With too few neighbours, the nearest come round again.
        for (lane, near) in nearest.iter().cycle().take(NEIGHBOURS).enumerate() {
            weights[lane] = (near.distance + 0.01).powi(-FALL);
            let levels = self.survey.levels().row(near.row as usize);
            let factor = scaler.undamping(levels.values);
            for (column, level) in levels.iter().filter(|entry| entry.1 > 0.0) {
                let squares = &mut self.squares[column as usize];
                self.met.extend((*squares == [0.0; NEIGHBOURS]).then_some(column));
                squares[lane] = factor * level;
            }
        }
        self.unavailable.iter().for_each(|&column| self.squares[column as usize].fill(0.0));
        let scale = (weights.iter().sum::<f32>() + f32::MIN_POSITIVE).recip();
        let expected = |squares: [f32; NEIGHBOURS]| {
            let sum: f32 =
                squares.iter().zip(weights).map(|(square, weight)| square * weight).sum();
            (scale * sum).sqrt()
        };
        let mut take = |column: u32| std::mem::take(&mut self.squares[column as usize]);
        self.heard.clear();
        self.heard.extend(scan.iter().map(|(column, dbm)| {
            let squares = take(column);
            let [least, greatest] =
                [f32::min, f32::max].map(|end| squares.into_iter().fold(squares[0], end).sqrt());
            Heights { own: scaler.height(dbm), expected: expected(squares), least, greatest }
        }));
        self.unheard.clear();
        let rest = self.met.drain(..).map(take).filter(|squares| *squares != [0.0; NEIGHBOURS]);
        self.unheard.extend(rest.map(expected));
    }
}

/// A weighted mean, which is 0 while the weights are slight.
#[derive(Debug, Clone, Copy, Default)]
struct Mean {
    sum: f32,
    weight: f32,
}

impl Mean {
    fn add(&mut self, value: f32, weight: f32) {
        (self.sum, self.weight) = (self.sum + weight * value, self.weight + weight);
    }

    fn value(self) -> f32 {
        self.sum / (self.weight + 1.0)
    }
}
