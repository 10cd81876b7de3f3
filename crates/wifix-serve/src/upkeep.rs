//! The work between requests: expiring devices and recordings, and watching health and the plans.

use std::time::{Duration, Instant};

use crate::Service;
use crate::events::Event;
use crate::model::Loaded;

const INTERVAL: Duration = Duration::from_millis(500);

/// Works until the service stops.
pub(crate) fn run(service: &Service) {
    let (start, mut distrusted) = (Instant::now(), Vec::new());
    while !service.is_stopping() {
        std::thread::sleep(INTERVAL);
        let (seconds, events) = (start.elapsed().as_secs_f64(), service.events());
        service.roster().set_clock(seconds, |seen| events.send(Event::Device(seen)));
        if let Some(model) = service.model() {
            model.tracker().set_clock(seconds);
            if model.health().has_news() {
                events.send(Event::Health);
            }
            distrusted = log_health(&model, &distrusted);
        }
        if service.learning().is_some_and(|learning| learning.recordings.expire()) {
            events.send(Event::Survey);
        }
        if service.plans().refresh() {
            events.send(Event::Site);
        }
    }
}

/// Logs how the distrusted access points differ from `before`, and gives their names, sorted.
fn log_health(model: &Loaded, before: &[String]) -> Vec<String> {
    let names = model.locator.site().access_points();
    let name = |&column: &u32| names[column as usize].clone();
    let now: Vec<String> = model.health().distrusted().iter().map(name).collect();
    for access_point in now.iter().filter(|name| before.binary_search(name).is_err()) {
        tracing::warn!(access_point, "access point is silent or has moved");
    }
    for access_point in before.iter().filter(|name| now.binary_search(name).is_err()) {
        tracing::info!(access_point, "access point is trusted again");
    }
    now
}
