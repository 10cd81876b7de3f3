//! The work between requests: reloading the model, expiring devices and logging health.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};

use crate::Service;

/// Polling sees a rename, a swapped link and a network file system alike.
const INTERVAL: Duration = Duration::from_millis(500);

/// What tells one version of a file from the next without reading it.
#[derive(PartialEq)]
struct Stamp {
    bytes: u64,
    modified: Option<SystemTime>,
    /// The inode and its change time, which differ even if a copy kept the size and the date.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Stamp {
    /// `None` if the file cannot be opened, so that it is read once it can.
    fn of(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        let file =
            path.metadata().ok().filter(|file| file.is_file() && File::open(path).is_ok())?;
        Some(Self {
            bytes: file.len(),
            modified: file.modified().ok(),
            #[cfg(unix)]
            inode: (file.ino(), file.ctime(), file.ctime_nsec()),
        })
    }
}

pub(crate) struct Upkeep {
    path: PathBuf,
    stamp: Option<Stamp>,
    /// The distrusted access points that the log has been told of, sorted.
    distrusted: Vec<String>,
}

impl Upkeep {
    /// Call this before the model is first read, so that no change can fall between the two.
    pub fn watching(path: &Path) -> Self {
        Self { path: path.into(), stamp: Stamp::of(path), distrusted: Vec::new() }
    }

    /// Works until the sender of `stop` is dropped.
    pub fn run(mut self, service: &Service, stop: &Receiver<()>) {
        let start = Instant::now();
        while stop.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
            self.reload_if_changed(service);
            service.model().tracker().set_clock(start.elapsed().as_secs_f64());
            self.log_health(service);
        }
    }

    fn reload_if_changed(&mut self, service: &Service) {
        let stamp = Stamp::of(&self.path);
        if stamp == self.stamp {
            return;
        }
        self.stamp = stamp;
        let outcome = match self.stamp {
            Some(_) => service.reload(&self.path).map_err(|cause| cause.to_string()),
            None => Err(format!("{}: the file is gone or cannot be opened", self.path.display())),
        };
        service.metrics().count_reload(outcome.is_ok());
        if let Err(cause) = outcome {
            tracing::error!(cause, "model refused; the old one keeps serving");
        }
    }

    fn log_health(&mut self, service: &Service) {
        let model = service.model();
        let names = model.locator.site().access_points();
        let name = |&column: &u32| names[column as usize].clone();
        let now: Vec<String> = model.health().distrusted().iter().map(name).collect();
        for access_point in now.iter().filter(|name| self.distrusted.binary_search(name).is_err()) {
            tracing::warn!(access_point, "access point is silent or has moved");
        }
        for access_point in self.distrusted.iter().filter(|name| now.binary_search(name).is_err()) {
            tracing::info!(access_point, "access point is trusted again");
        }
        self.distrusted = now;
    }
}
