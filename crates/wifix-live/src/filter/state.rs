//! The Kalman filter of one hypothesis.
//!
//! Points of the plane are complex numbers. The state is the position `z`, the error `b` that
//! successive scans share, in units of a scan's deviation `σ`, and the turn and scale `c` from the
//! device's `moved` to the map. A step is `z' = z + c · moved + noise`, and a scan's position is
//! `z + σ · b + noise`. Both are linear, so the turn is learnt along the track like the rest.

use nalgebra::{Complex, Matrix3, Vector3};
use wifix_core::Xy;

pub(super) type Plane = Complex<f32>;

const POSITION: usize = 0;
const SHARED: usize = 1;
const TURN: usize = 2;

pub(super) fn plane([x, y]: Xy) -> Plane {
    Plane::new(x, y)
}

/// How the state changes between two scans.
#[derive(Debug, Clone, Copy)]
pub(super) struct Motion {
    /// Zero unless the device's word is taken.
    pub moved: Plane,
    /// What the position gains, in square metres.
    pub variance: f32,
    /// The share of the shared error that stays.
    pub kept: f32,
    /// The variance that the shared error tends to.
    pub shared: f32,
    /// The deviations of the last scan and this one, if the position takes up every change in the
    /// shared error, or else 0. Without `moved` the two cannot be told apart, and trying makes a track lag.
    pub taken_up: [f32; 2],
}

/// A scan's position.
#[derive(Debug, Clone, Copy)]
pub(super) struct Measurement {
    pub xy: Plane,
    pub deviation: f32,
    /// The share of its variance that it has in common with its neighbours.
    pub shared: f32,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct State {
    mean: Vector3<Plane>,
    covariance: Matrix3<Plane>,
}

impl State {
    /// What one scan says alone, with the mean and variance of the turn.
    pub fn of_scan(scan: Measurement, (turn, turn_variance): (Plane, f32)) -> Self {
        let Measurement { xy, deviation, shared } = scan;
        let variances = Vector3::new(deviation * deviation, shared, turn_variance);
        let mut covariance = Matrix3::from_diagonal(&variances.map(Plane::from));
        covariance[(POSITION, SHARED)] = (-shared * deviation).into();
        covariance[(SHARED, POSITION)] = covariance[(POSITION, SHARED)];
        Self { mean: Vector3::new(xy, Plane::default(), turn), covariance }
    }

    pub fn xy(&self) -> Xy {
        [self.mean[POSITION].re, self.mean[POSITION].im]
    }

    /// The expected square of the distance from [`State::xy`].
    pub fn variance(&self) -> f32 {
        self.covariance[(POSITION, POSITION)].re.max(0.0)
    }

    pub fn turn(&self) -> (Plane, f32) {
        (self.mean[TURN], self.covariance[(TURN, TURN)].re.max(0.0))
    }

    pub fn predicted(&self, motion: Motion) -> Self {
        /// A turn that was never in doubt again could not follow a phone into a pocket.
        const TURN_DRIFT: f32 = 1e-4;
        let step = step(motion);
        let faded = motion.shared * (1.0 - motion.kept * motion.kept);
        let mut noise = Matrix3::from_diagonal(&Vector3::new(motion.variance, 0.0, TURN_DRIFT));
        let change = Vector3::new(-motion.taken_up[1], 1.0, 0.0);
        noise += faded * change * change.transpose();
        let covariance = step * self.covariance * step.adjoint() + noise.map(Plane::from);
        Self { mean: step * self.mean, covariance }
    }

    /// The state after a scan, and the density of that scan's position.
    ///
    /// For the gain, the part of its variance that is not shared counts as at most `most_jitter`.
    pub fn updated(
        &self,
        Measurement { xy, deviation, shared }: Measurement,
        most_jitter: f32,
    ) -> (Self, f32) {
        let miss = xy - self.mean[POSITION] - self.mean[SHARED] * deviation;
        let with_scan =
            self.covariance.column(POSITION) + self.covariance.column(SHARED).scale(deviation);
        let expected = (with_scan[POSITION].re + with_scan[SHARED].re * deviation).max(0.0);
        let jitter = (1.0 - shared) * deviation * deviation;
        let variance = expected + jitter;
        let density = (-miss.norm_sqr() / variance).exp() / (std::f32::consts::PI * variance);
        let gain = with_scan.unscale(expected + jitter.min(most_jitter));
        let covariance = self.covariance - gain * with_scan.adjoint();
        (Self { mean: self.mean + gain * miss, covariance }, density)
    }

    /// This state, given the state `later` that it led to by `motion` (Rauch, Tung and Striebel, 1965).
    pub fn smoothed(&self, motion: Motion, later: &Self) -> Self {
        let predicted = self.predicted(motion);
        let Some(precision) = predicted.covariance.try_inverse() else { return *self };
        let gain = self.covariance * step(motion).adjoint() * precision;
        Self {
            mean: self.mean + gain * (later.mean - predicted.mean),
            covariance: self.covariance
                + gain * (later.covariance - predicted.covariance) * gain.adjoint(),
        }
    }

    /// Becomes the Gaussian with the moments of a mixture, in which `other` has this share.
    pub fn merge(&mut self, other: &Self, share: f32) {
        let gap = other.mean - self.mean;
        let spread = gap.scale(share * (1.0 - share)) * gap.adjoint();
        self.covariance += (other.covariance - self.covariance).scale(share) + spread;
        self.mean += gap.scale(share);
    }
}

/// The matrix of a motion.
fn step(motion: Motion) -> Matrix3<Plane> {
    let mut step = Matrix3::identity();
    step[(POSITION, TURN)] = motion.moved;
    step[(POSITION, SHARED)] = (motion.taken_up[0] - motion.taken_up[1] * motion.kept).into();
    step[(SHARED, SHARED)] = motion.kept.into();
    step
}
