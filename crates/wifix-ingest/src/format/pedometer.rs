//! Pedestrian dead reckoning, from a phone that is held in front of its walker.
//!
//! A step is a peak in the length of the smoothed acceleration. Its length grows as the fourth root
//! of the swing (Weinberg, 2002), and it goes the way that the top of the phone points.

use crate::error::Result;
use crate::limits;

/// The time constant, in milliseconds, of each of the two stages that smooth the acceleration.
const SMOOTHING: f64 = 50.0;
/// A peak rises and falls by this many m/s².
const PROMINENCE: f64 = 1.2;
/// A step takes at least the first of these milliseconds, and is spread over at most the second.
const STEP_TIMES: [i64; 2] = [300, 700];
/// A step's metres, over the fourth root of its swing.
const STRIDE: f64 = 0.41;
/// After this many milliseconds without a sample, a sensor has stopped.
const LONGEST_GAP: i64 = 1000;

/// Takes samples in order of time, in milliseconds, and keeps only the steps.
#[derive(Default)]
pub(super) struct Pedometer {
    /// The time of the last acceleration, and its length after each stage of smoothing.
    smoothed: Option<(i64, [f64; 2])>,
    valley: f64,
    /// The time and height of a peak that has not fallen yet.
    peak: Option<(i64, f64)>,
    /// The time of the last heading, and the running sum of the headings since the last step.
    heading: Option<(i64, [f64; 2])>,
    /// Times, each with the metres east and north that had been walked by then.
    path: Vec<(i64, [f64; 2])>,
    /// The stretches of time in which both sensors ran.
    covered: Vec<[i64; 2]>,
}

impl Pedometer {
    /// Takes Android's rotation vector: a unit quaternion without its real part.
    pub fn turn(&mut self, time: i64, rotation: Option<[f64; 3]>) {
        let Some([x, y, z]) = rotation else { return };
        let real = (1.0 - x * x - y * y - z * z).max(0.0).sqrt();
        let top = [2.0 * (x * y - z * real), 1.0 - 2.0 * (x * x + z * z)];
        let (last, sum) = self.heading.unwrap_or((time, top));
        let kept = (-((time - last).abs() as f64) / STEP_TIMES[1] as f64).exp();
        self.heading = Some((time, [0, 1].map(|axis| kept * sum[axis] + top[axis])));
    }

    pub fn accelerate(&mut self, time: i64, acceleration: Option<[f64; 3]>) -> Result<()> {
        let Some([x, y, z]) = acceleration else { return Ok(()) };
        let length = (x * x + y * y + z * z).sqrt();
        if self.smoothed.is_none() {
            self.valley = length;
        }
        let (last, [mut once, mut twice]) = self.smoothed.unwrap_or((time, [length; 2]));
        if time < last {
            return Ok(());
        }
        let gain = 1.0 - ((last - time) as f64 / SMOOTHING).exp();
        once += gain * (length - once);
        twice += gain * (once - twice);
        self.smoothed = Some((time, [once, twice]));
        if self.heading.is_some_and(|heading| (time - heading.0).abs() <= LONGEST_GAP) {
            match self.covered.last_mut().filter(|stretch| time - stretch[1] <= LONGEST_GAP) {
                Some(stretch) => stretch[1] = time,
                None => self.covered.push([time; 2]),
            }
        }
        self.look_for_a_peak(time, twice);
        limits::check(self.path.len() / 2 + self.covered.len(), limits::SCANS, "steps in a walk")
    }

    fn look_for_a_peak(&mut self, time: i64, length: f64) {
        self.valley = self.valley.min(length);
        match self.peak {
            None if length < self.valley + PROMINENCE => {}
            Some((_, height)) if length <= height && length > height - PROMINENCE => {}
            Some((at, height)) if length <= height => {
                self.step(at, height - self.valley);
                (self.peak, self.valley) = (None, length);
            }
            _ => self.peak = Some((time, length)),
        }
    }

    fn step(&mut self, time: i64, swing: f64) {
        let (last, from) = self.path.last().copied().unwrap_or((time - STEP_TIMES[1], [0.0; 2]));
        if let Some((_, way)) = self.heading.as_mut().filter(|_| time - last >= STEP_TIMES[0]) {
            let scale = STRIDE * swing.powf(0.25) / way[0].hypot(way[1]).max(1e-9);
            let to = [0, 1].map(|axis| from[axis] + scale * way[axis]);
            self.path.extend([(last.max(time - STEP_TIMES[1]), from), (time, to)]);
            *way = way.map(|part| 1e-3 * part);
        }
    }

    /// The metres east and north from one time to another, if both sensors ran all the while.
    pub fn moved(&self, from: i64, to: i64) -> Option<[f32; 2]> {
        let stretch =
            self.covered.get(self.covered.partition_point(|it| it[1] + LONGEST_GAP < to))?;
        let (start, end) = (self.walked(from), self.walked(to));
        (stretch[0] - LONGEST_GAP <= from)
            .then(|| [0, 1].map(|axis| (end[axis] - start[axis]) as f32))
    }

    fn walked(&self, time: i64) -> [f64; 2] {
        let (before, after) = self.path.split_at(self.path.partition_point(|mark| mark.0 <= time));
        let Some(&(start, from)) = before.last() else { return [0.0; 2] };
        let Some(&(end, to)) = after.first() else { return from };
        let share = (time - start) as f64 / (end - start) as f64;
        [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]))
    }
}
