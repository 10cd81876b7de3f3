//! The fixes of a whole recording, each drawing on later scans too.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use wifix_core::{Answer, Error, Fix, Labels, Result, Site, TrackModel};

use crate::TrackLimits;
use crate::steps::Pace;

/// The fix of each scan, from its labels and the model's answer; `None` is no signal.
///
/// Each device's scans are taken in order of time. One with no device or no time gets its own fix.
pub fn smooth(
    site: &Site,
    model: &Arc<dyn TrackModel>,
    labels: &[Labels],
    answers: &[Option<Answer>],
) -> Result<Vec<Fix>> {
    let (mut devices, mut fixes) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for (scan, (labels, answer)) in labels.iter().zip(answers).enumerate() {
        let mut alone = answer.as_ref();
        if let Some((name, time)) = labels.device.as_ref().zip(labels.time) {
            devices.entry(name.canonical()).or_default().push((time, scan));
            alone = None;
        }
        fixes.push(alone.map_or(Ok(Fix::NO_SIGNAL), |answer| site.fix(answer))?);
    }
    let mut tracks: Vec<Vec<_>> = Vec::new();
    for mut scans in devices.into_values() {
        scans.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut pace = Pace::default();
        for (_, scan) in scans {
            let Some(answer) = &answers[scan] else {
                pace.skip(&labels[scan]);
                continue;
            };
            let (step, follows) =
                pace.step(&labels[scan], answer, TrackLimits::default().idle_seconds);
            match tracks.last_mut().filter(|_| follows) {
                Some(track) => track.push((scan, step)),
                None => tracks.push(vec![(scan, step)]),
            }
        }
    }
    let of_track = |track: Vec<_>| -> Result<Vec<(usize, Fix)>> {
        let (scans, steps): (Vec<_>, Vec<_>) = track.into_iter().unzip();
        let answers = model.clone().smooth(&steps)?;
        if answers.len() != steps.len() {
            return Err(Error::Data("a tracker did not give one answer a scan".into()));
        }
        scans
            .into_iter()
            .zip(answers)
            .map(|(scan, answer)| Ok((scan, site.fix(&answer)?)))
            .collect()
    };
    let smoothed: Vec<_> = tracks.into_par_iter().map(of_track).collect::<Result<_>>()?;
    smoothed.into_iter().flatten().for_each(|(scan, fix)| fixes[scan] = fix);
    Ok(fixes)
}
