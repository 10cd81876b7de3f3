//! From a device's labels to the steps of its tracks.

use wifix_core::{Answer, Labels, Step, Xy};

/// What a track needs of a device's earlier scans. Its times are by the device's own clock.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Pace {
    /// The time of its last step.
    time: Option<f64>,
    /// What it has moved since, in scans with no signal. `None` if one of them did not say.
    moved: Option<Xy>,
}

impl Pace {
    /// Takes a scan with no signal, which is no step.
    pub fn skip(&mut self, labels: &Labels) {
        self.moved = self.moved.zip(labels.moved).map(|(a, b)| [a[0] + b[0], a[1] + b[1]]);
    }

    /// The step of a scan, and whether it follows the last. If not, it starts a new track.
    pub fn step<'a>(
        &mut self,
        labels: &Labels,
        answer: &'a Answer,
        idle_seconds: f64,
    ) -> (Step<'a>, bool) {
        self.skip(labels);
        let last = std::mem::replace(self, Self { time: labels.time, moved: Some([0.0; 2]) });
        match labels.time.zip(last.time).map(|(now, then)| now - then) {
            Some(seconds) if (0.0..=idle_seconds).contains(&seconds) => {
                (Step { answer, seconds: seconds as f32, moved: last.moved }, true)
            }
            _ => (Step { answer, seconds: 0.0, moved: None }, false),
        }
    }
}
