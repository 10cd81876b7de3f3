//! The charts of a report.

use crate::evaluation::errors_by_radius;
use crate::figure::mean;
use crate::{Comparison, ComparisonRow, Evaluation, Page, plot};

/// The radius chart has a point for each of this many equal groups of fixes.
const RADIUS_GROUPS: usize = 5;
/// Smaller groups give shares too coarse to set against 95%.
const LEAST_IN_A_GROUP: usize = 10;

/// The distribution of each named evaluation's errors, and how well its radius covers them.
pub(super) fn errors(mut page: Page, named: &[(&str, &Evaluation)]) -> Page {
    let series = |line: fn(&Evaluation) -> Vec<(f64, f64)>| {
        // Empty lines stay, so that a pipeline has one colour in both charts.
        Vec::from_iter(named.iter().map(|(name, evaluation)| (name.to_string(), line(evaluation))))
    };
    let (errors, mut coverage) = (series(Evaluation::error_distribution), series(coverage));
    if errors.iter().any(|line| !line.1.is_empty()) {
        page = page.plot(plot::lines_over(
            "Error distribution",
            "error (m)",
            "% of fixes within",
            &[100.0],
            &errors,
        ));
    }
    let radii = || coverage.iter().flat_map(|line| &line.1).map(|point| point.0);
    if let Some((least, most)) = radii().reduce(f64::min).zip(radii().reduce(f64::max)) {
        coverage
            .iter_mut()
            .filter(|line| line.0.is_empty())
            .for_each(|line| line.0 = "measured".into());
        coverage.push(("promised".into(), vec![(least, 95.0), (most, 95.0)]));
        let (x, y) = ("stated radius (m), by fifth of the fixes", "% within their radius");
        page = page.plot(plot::lines_over("Radius coverage", x, y, &[50.0, 100.0], &coverage));
    }
    page
}

fn coverage(evaluation: &Evaluation) -> Vec<(f64, f64)> {
    let pairs = errors_by_radius(evaluation.outcomes());
    if pairs.len() < RADIUS_GROUPS * LEAST_IN_A_GROUP {
        return Vec::new();
    }
    let point = |group: &[(f64, f64)]| {
        let share = mean(group.iter().map(|(radius, error)| error <= radius))?;
        Some((mean(group.iter().map(|pair| pair.0))?, 100.0 * share))
    };
    pairs.chunks(pairs.len().div_ceil(RADIUS_GROUPS)).filter_map(point).collect()
}

/// What each pipeline costs in time.
pub(super) fn costs(page: Page, comparison: &Comparison) -> Page {
    let bars = |title, unit, value: fn(&ComparisonRow) -> f64| {
        let bars = comparison.rows.iter().map(|row| (row.pipeline.clone(), value(row)));
        plot::bars(title, unit, &Vec::from_iter(bars))
    };
    page.heading("Cost")
        .plot(bars("Training time", "seconds", |row| row.cost.training_seconds))
        .plot(bars("Time a fix", "microseconds", |row| row.cost.seconds_per_fix * 1e6))
}
