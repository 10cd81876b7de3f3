//! Following a model file that another program writes.

use std::path::{Path, PathBuf};
use std::time::Duration;

use wifix::Locator;
use wifix::ingest::Stamp;

use crate::{Result, Service};

/// Polling sees a rename, a swapped link and a network file system alike.
const INTERVAL: Duration = Duration::from_millis(500);

pub(crate) struct Reloader {
    path: PathBuf,
    stamp: Option<Stamp>,
}

impl Reloader {
    /// Call this before the model is first read, so that no change can fall between the two.
    pub fn watching(path: &Path) -> Self {
        Self { path: path.into(), stamp: Stamp::of_path(path) }
    }

    pub fn run(mut self, service: &Service) {
        while !service.is_stopping() {
            std::thread::sleep(INTERVAL);
            let stamp = Stamp::of_path(&self.path);
            if std::mem::replace(&mut self.stamp, stamp) == stamp {
                continue;
            }
            let outcome = match stamp {
                Some(_) => self.reload(service).map_err(|cause| cause.to_string()),
                None => {
                    Err(format!("{}: the file is gone or cannot be opened", self.path.display()))
                }
            };
            service.metrics().count_reload(outcome.is_ok());
            if let Err(cause) = outcome {
                tracing::error!(cause, "model refused; the old one keeps serving");
            }
        }
    }

    fn reload(&self, service: &Service) -> Result<()> {
        let kept_state = service.swap(Some(Locator::load(&self.path)?))?;
        if !kept_state {
            service.reset_roster();
        }
        let version = service.model().map(|model| model.version);
        tracing::info!(model = %self.path.display(), version, kept_state, "model reloaded");
        Ok(())
    }
}
