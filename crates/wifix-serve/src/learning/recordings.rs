//! Labelling a device's next scans with where a person says that it stands.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::{Serialize, Serializer};
use wifix::ingest::Recorded;
use wifix::{Label, Labels, Location, Scan, Survey};
use wifix_survey::Spot;

use super::{Learning, is_cached};
use crate::Service;
use crate::error::Refusal;
use crate::events::Event;

const MAX_RECORDINGS: usize = 64;
/// A device that has sent no fresh scan for this long has probably been carried off.
const PATIENCE: Duration = Duration::from_secs(180);

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Recording,
    Done,
    Expired,
    Stopped,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Recording {
    device: Label,
    #[serde(serialize_with = "as_spot")]
    at: Location,
    state: State,
    wanted: usize,
    recorded: usize,
    repeats: usize,
    /// Why the last scan was not recorded.
    problem: Option<String>,
    /// The place that FIND3's app went on naming meanwhile.
    #[serde(skip)]
    overridden: Option<Label>,
    #[serde(skip)]
    last_progress: Instant,
}

fn as_spot<S: Serializer>(at: &Location, serializer: S) -> Result<S::Ok, S::Error> {
    Spot::from(at.clone()).serialize(serializer)
}

/// Each device's latest recording. One that has ended is kept a while, for the page to show.
#[derive(Default)]
pub(crate) struct Recordings(Mutex<BTreeMap<Label, Recording>>);

impl Recordings {
    pub fn start(
        &self,
        device: Label,
        location: Location,
        wanted: usize,
    ) -> Result<Recording, Refusal> {
        let mut all = self.0.lock();
        all.remove(&device);
        if all.len() >= MAX_RECORDINGS {
            all.retain(|_, recording| recording.state == State::Recording);
        }
        if all.len() >= MAX_RECORDINGS {
            return Err(Refusal::conflict(format!(
                "at most {MAX_RECORDINGS} devices can record at once"
            )));
        }
        let recording = Recording {
            device: device.clone(),
            at: location,
            state: State::Recording,
            wanted,
            recorded: 0,
            repeats: 0,
            problem: None,
            overridden: None,
            last_progress: Instant::now(),
        };
        all.insert(device, recording.clone());
        Ok(recording)
    }

    /// Tells whether the device was recording.
    pub fn stop(&self, device: &Label) -> bool {
        let mut all = self.0.lock();
        let recording = all.get_mut(device).filter(|it| it.state == State::Recording);
        recording.map(|it| it.state = State::Stopped).is_some()
    }

    /// The place that a device names, unless a recording has shown that name to be a leftover.
    ///
    /// It stays a leftover after the recording, until the device names another place or none.
    pub fn unless_overridden(&self, device: &Label, place: Option<Label>) -> Option<Label> {
        let mut all = self.0.lock();
        let Some(recording) = all.get_mut(device) else { return place };
        if recording.state == State::Recording || recording.overridden == place {
            recording.overridden = place;
            return None;
        }
        recording.overridden = None;
        place
    }

    pub fn all(&self) -> Vec<Recording> {
        self.0.lock().values().cloned().collect()
    }

    /// Ends those that have run out of patience, and tells whether there were any.
    pub fn expire(&self) -> bool {
        let mut all = self.0.lock();
        let is_over = |it: &&mut Recording| {
            it.state == State::Recording && it.last_progress.elapsed() > PATIENCE
        };
        all.values_mut().filter(is_over).map(|it| it.state = State::Expired).count() > 0
    }

    /// Where a device stands, if it is recording.
    pub fn location(&self, device: &Label) -> Option<Location> {
        let all = self.0.lock();
        all.get(device).filter(|it| it.state == State::Recording).map(|it| it.at.clone())
    }

    fn count(&self, device: &Label, at: &Location, outcome: &Result<Recorded, Refusal>) {
        let mut all = self.0.lock();
        // Another may have been started while the scan was written.
        let Some(recording) = all.get_mut(device).filter(|it| it.at == *at) else { return };
        recording.problem = outcome.as_ref().err().map(|refusal| refusal.message().into());
        match outcome {
            Ok(Recorded::Added { .. }) => {
                (recording.recorded, recording.last_progress) =
                    (recording.recorded + 1, Instant::now());
            }
            Ok(Recorded::Repeat) => recording.repeats += 1,
            Err(_) => {}
        }
        if recording.recorded >= recording.wanted {
            recording.state = State::Done;
        }
    }
}

impl Learning {
    /// Of unlabelled scans that have been located, those whose devices are recording.
    pub fn pick(service: &Service, scans: &Survey) -> Vec<Scan> {
        let Some(learning) = service.learning() else { return Vec::new() };
        let is_wanted = |scan: &Scan| {
            let Some(device) = &scan.labels.device else { return false };
            let is_recording = learning.recordings.location(device).is_some();
            if !is_recording {
                // It is remembered, so that a repeat of it can be told later.
                is_cached(service, scan);
            }
            is_recording
        };
        scans.scans().filter(is_wanted).collect()
    }

    /// Appends the scans that [`Learning::pick`] gave. Each recording is told how its own fared.
    pub async fn record(service: &Service, scans: Vec<Scan>) -> Result<(), Refusal> {
        if scans.is_empty() {
            return Ok(());
        }
        let record_all = |service: &Service, learning: &Learning| {
            let outcomes =
                Vec::from_iter(scans.into_iter().map(|scan| learning.record_one(service, scan)));
            service.events().send(Event::Survey);
            outcomes.into_iter().collect()
        };
        Self::on_disk(service, record_all).await
    }

    fn record_one(&self, service: &Service, scan: Scan) -> Result<(), Refusal> {
        let Some(device) = scan.labels.device.clone() else { return Ok(()) };
        let Some(at) = self.recordings.location(&device) else { return Ok(()) };
        let Location { position, floor, building, place } = at.clone();
        let labels =
            Labels { position, floor, building, place, moved: None, ..scan.labels.clone() };
        let outcome = self.append_if_fresh(service, scan.with(labels));
        self.recordings.count(&device, &at, &outcome);
        outcome.map(drop)
    }
}
