//! Counters, in Prometheus's text format.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};
use std::sync::Arc;
use std::time::Duration;

use wifix::Fix;
use wifix::live::{Condition, HealthReport};

const BUCKET_SECONDS: [f64; 11] =
    [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 1.0, 10.0];

/// No label holds a client's text, so the number of series is bounded.
#[derive(Debug, Default, Clone)]
pub(crate) struct Metrics {
    requests: BTreeMap<(Arc<str>, u16), u64>,
    /// How many requests took no longer than each bucket.
    within: [u64; BUCKET_SECONDS.len()],
    seconds: f64,
    fixes: BTreeMap<&'static str, u64>,
    reloads: u64,
    refused_reloads: u64,
}

impl Metrics {
    pub fn count_request(&mut self, route: Arc<str>, status: u16, took: Duration) {
        *self.requests.entry((route, status)).or_default() += 1;
        self.seconds += took.as_secs_f64();
        for (count, limit) in self.within.iter_mut().zip(BUCKET_SECONDS) {
            *count += u64::from(took.as_secs_f64() <= limit);
        }
    }

    pub fn count_fixes(&mut self, fixes: &[Fix]) {
        fixes.iter().for_each(|fix| *self.fixes.entry(fix.status.name()).or_default() += 1);
    }

    pub fn count_reload(&mut self, accepted: bool) {
        *(if accepted { &mut self.reloads } else { &mut self.refused_reloads }) += 1;
    }

    pub fn render(&self, devices: usize, health: &HealthReport) -> String {
        let mut page = Page::default();
        page.family("wifix_requests_total", "counter", "HTTP requests answered.");
        for ((route, status), count) in &self.requests {
            page.sample(format_args!("{{route=\"{route}\",status=\"{status}\"}}"), count);
        }

        let total: u64 = self.requests.values().sum();
        page.family(
            "wifix_request_seconds",
            "histogram",
            "Time from a request's head to its answer.",
        );
        for (limit, count) in BUCKET_SECONDS.iter().zip(self.within) {
            page.sample(format_args!("_bucket{{le=\"{limit}\"}}"), count);
        }
        page.sample("_bucket{le=\"+Inf\"}", total);
        page.sample("_sum", self.seconds);
        page.sample("_count", total);

        page.family("wifix_fixes_total", "counter", "Scans answered.");
        page.by("status", &self.fixes);
        page.family("wifix_reloads_total", "counter", "Changes of the model.");
        page.by("result", [("accepted", self.reloads), ("refused", self.refused_reloads)]);
        page.family("wifix_devices", "gauge", "Devices being tracked.");
        page.sample("", devices);

        page.family("wifix_access_points", "gauge", "Access points by health.");
        page.by(
            "condition",
            [
                ("healthy", health.healthy),
                ("unobserved", health.unobserved),
                ("unconfirmed", health.unconfirmed.len()),
            ],
        );
        page.by(
            "condition",
            Condition::ALL.map(|condition| (<&str>::from(condition), health.count(condition))),
        );
        page.text
    }
}

#[derive(Default)]
struct Page {
    text: String,
    family: &'static str,
}

impl Page {
    fn family(&mut self, name: &'static str, kind: &str, help: &str) {
        self.family = name;
        _ = writeln!(self.text, "# HELP {name} {help}\n# TYPE {name} {kind}");
    }

    fn sample(&mut self, suffix: impl Display, value: impl Display) {
        _ = writeln!(self.text, "{}{suffix} {value}", self.family);
    }

    fn by(&mut self, label: &str, samples: impl IntoIterator<Item = (impl Display, impl Display)>) {
        for (name, value) in samples {
            self.sample(format_args!("{{{label}=\"{name}\"}}"), value);
        }
    }
}
