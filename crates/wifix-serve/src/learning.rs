//! Taking labelled scans into the survey, within the limits.

mod accuracy;
mod model_file;
mod recordings;
mod trainer;

use std::collections::HashSet;
use std::path::Path;

use axum::http::StatusCode;
use parking_lot::{Mutex, MutexGuard};
use wifix::ingest::{Recorded, SurveyFile, json_line};
use wifix::{Label, Location, Scan};
use wifix_survey::Spot;

pub(crate) use self::recordings::Recordings;
pub(crate) use self::trainer::{Progress, Trainer};
use crate::allowance::Allowance;
use crate::error::Refusal;
use crate::events::Event;
use crate::settings::{
    LEARNT_A_SECOND, MAX_READINGS, MAX_SURVEY_ACCESS_POINTS, MAX_SURVEY_BYTES, MAX_SURVEY_SCANS,
};
use crate::{Error, MAX_DEVICE_CHARS, MAX_SCANS, Result, Service, clock};

/// What a service with a survey has besides.
pub(crate) struct Learning {
    file: Mutex<SurveyFile>,
    /// Requests queue here, and so take up one thread between them while they wait for the disk.
    turn: tokio::sync::Mutex<()>,
    allowance: Mutex<Allowance>,
    pub recordings: Recordings,
    pub progress: Mutex<Progress>,
}

impl Learning {
    /// Reads the survey, if there is one yet. It writes nothing, so a full disk is no hindrance.
    pub fn open(path: &Path) -> Result<Self> {
        check_size(path)?;
        let mut file = SurveyFile::new(path);
        file.refresh().map_err(wifix::Error::from)?;
        Ok(Self {
            file: file.into(),
            turn: Default::default(),
            allowance: Allowance::new(LEARNT_A_SECOND, MAX_SCANS as f64).into(),
            recordings: Recordings::default(),
            progress: Mutex::default(),
        })
    }

    pub fn of(service: &Service) -> Result<&Self, Refusal> {
        let reason = "the service is read-only; start it with --survey FILE.jsonl to let it learn";
        service.learning().ok_or_else(|| Refusal::new(StatusCode::FORBIDDEN, "readOnly", reason))
    }

    /// Runs work that waits for the disk, away from the threads that serve connections.
    pub async fn on_disk<T: Send + 'static>(
        service: &Service,
        work: impl FnOnce(&Service, &Self) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let _turn = Self::of(service)?.turn.lock().await;
        let service = service.clone();
        let work = move || work(&service, Self::of(&service)?);
        tokio::task::spawn_blocking(work).await.map_err(Refusal::internal)?
    }

    /// The survey, with whatever other programs have done to it.
    pub fn file(&self) -> Result<MutexGuard<'_, SurveyFile>, Refusal> {
        let mut file = self.file.lock();
        file.refresh().map_err(Refusal::internal)?;
        Ok(file)
    }

    /// Appends all of the scans but the repeats, or none. They are on disk when this returns.
    pub fn append(
        &self,
        service: &Service,
        mut scans: Vec<Scan>,
    ) -> Result<Vec<Recorded>, Refusal> {
        scans.iter().try_for_each(check_scan)?;
        scans.iter_mut().for_each(|scan| _ = scan.labels.time.get_or_insert_with(clock::seconds));
        let mut file = self.file()?;
        check_room(&file, &scans)?;
        if !self.allowance.lock().take(scans.len()) {
            let reason = format!(
                "scans to learn are over the limit of {LEARNT_A_SECOND} a second; wait, and send them again"
            );
            return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, "rateLimitExceeded", reason));
        }
        let recorded = file.append(&scans).map_err(wifix_survey::Error::from)?;
        service.events().send(Event::Survey);
        Ok(recorded)
    }

    /// Appends one scan, unless its device sent the same readings from somewhere else.
    pub fn append_if_fresh(&self, service: &Service, scan: Scan) -> Result<Recorded, Refusal> {
        if is_cached(service, &scan) {
            return Ok(Recorded::Repeat);
        }
        Ok(self.append(service, vec![scan])?[0])
    }
}

/// Whether a device's last scan had these readings and another location, or none. If not, this
/// scan is remembered as its last.
///
/// Phones repeat their last result until they scan again, and that may be of another room.
fn is_cached(service: &Service, scan: &Scan) -> bool {
    let mut readings = crc32fast::Hasher::new();
    for (access_point, dbm) in &scan.readings {
        readings.update(access_point.as_bytes());
        readings.update(&dbm.to_le_bytes());
    }
    let at = Spot::from(Location::from(&scan.labels)).to_string();
    let now = [readings.finalize(), crc32fast::hash(at.as_bytes())];

    let mut roster = service.roster();
    let Some(last) = scan.labels.device.as_ref().and_then(|name| roster.memo(name)) else {
        return false;
    };
    let is_cached = last.is_some_and(|last| last[0] == now[0] && last[1] != now[1]);
    if !is_cached {
        *last = Some(now);
    }
    is_cached
}

/// Refuses scans that would take the survey past a limit.
fn check_room(file: &SurveyFile, scans: &[Scan]) -> Result<(), Refusal> {
    let (survey, bytes) =
        (file.scans(), scans.iter().map(|scan| json_line(scan).len() as u64).sum::<u64>());
    let mut new = HashSet::<&String>::from_iter(scans.iter().flat_map(|scan| scan.readings.keys()));
    survey.access_points().iter().for_each(|known| _ = new.remove(known));
    let limit = if survey.len() + scans.len() > MAX_SURVEY_SCANS {
        format!("{MAX_SURVEY_SCANS} scans")
    } else if file.bytes() + bytes > MAX_SURVEY_BYTES {
        format!("{MAX_SURVEY_BYTES} bytes")
    } else if !new.is_empty() && survey.access_points().len() + new.len() > MAX_SURVEY_ACCESS_POINTS
    {
        format!("{MAX_SURVEY_ACCESS_POINTS} access points")
    } else {
        return Ok(());
    };
    Err(Refusal::conflict(format!("the survey would be over its limit of {limit}")))
}

fn check_size(path: &Path) -> Result<()> {
    if path.metadata().is_ok_and(|file| file.len() > MAX_SURVEY_BYTES) {
        return Err(Error::Survey(format!(
            "{}: it is over the limit of {MAX_SURVEY_BYTES} bytes; use `wifix train`, and serve without --survey",
            path.display()
        )));
    }
    Ok(())
}

fn check_scan(scan: &Scan) -> Result<(), Refusal> {
    check_location(&Location::from(&scan.labels))?;
    check_names(
        scan.readings
            .keys()
            .map(String::as_str)
            .chain(scan.labels.device.as_ref().map(Label::as_str)),
    )?;
    if scan.readings.len() > MAX_READINGS {
        return Err(Refusal::malformed(format!(
            "a scan to learn has at most {MAX_READINGS} readings"
        )));
    }
    Ok(())
}

/// Refuses a location that a scan could not be learnt at.
pub(crate) fn check_location(at: &Location) -> Result<(), Refusal> {
    if at.position.is_none() && at.place.is_none() {
        return Err(Refusal::conflict(
            "a scan to learn needs a `place`, `x` and `y`, or `lat` and `lon`",
        ));
    }
    check_names([&at.place, &at.floor, &at.building].into_iter().flatten().map(Label::as_str))
}

pub(crate) fn check_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<(), Refusal> {
    if names.into_iter().any(|name| name.chars().count() > MAX_DEVICE_CHARS) {
        return Err(Refusal::malformed(format!(
            "a name is longer than {MAX_DEVICE_CHARS} characters"
        )));
    }
    Ok(())
}
