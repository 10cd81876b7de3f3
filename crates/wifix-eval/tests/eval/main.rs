//! Metrics, inspections and reports, through the public API.
#![allow(clippy::unwrap_used)]

mod comparisons;
mod inspection;
mod metrics;
mod rendering;
mod reports;

use proptest::test_runner::{Config, RngSeed};
use wifix_core::{Fix, Labels, Location, Status};
use wifix_eval::{Cost, Evaluation, Measurement};

/// A name that would break out of HTML, SVG, an attribute or a terminal line if it were not escaped.
const MARKUP: &str = "</svg><script>\"'&\u{1b}[2J\n";

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn fix_at(labels: &Labels) -> Fix {
    let Labels { position, floor, building, place, .. } = labels.clone();
    let best_guess = Some(Location { position, floor, building, place });
    Fix { status: Status::Located, best_guess, ..Fix::NO_SIGNAL }
}

/// One training, each of whose test scans is a cluster of its own.
fn measured(evaluation: Evaluation) -> Measurement {
    let cost = Cost { training_seconds: 1.5, seconds_per_fix: 40e-6, model_bytes: 2_500_000 };
    let clusters = (0..evaluation.scans as u32).collect();
    Measurement {
        seed: 0,
        fold: 1,
        setting: String::new(),
        trained_on: 1,
        evaluation,
        clusters,
        cost,
    }
}

fn assert_stays_text(document: &str) {
    assert!(!document.contains("<script") && !document.contains('\u{1b}'));
    assert!(document.contains("&lt;/svg&gt;&lt;script"));
    assert_eq!(document.matches("<svg").count(), document.matches("</svg>").count());
}
