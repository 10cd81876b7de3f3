//! Progress bars on standard error, shown only on a terminal.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use wifix::Run;

const BAR: &str = "{prefix:24} {wide_bar} {pos}/{len} {eta:>4}";

/// A run with a bar for each task that reports to it. The bars go when the run is dropped.
pub fn run(seed: u64) -> Run {
    let (screen, bars) = (MultiProgress::new(), Mutex::new(HashMap::new()));
    Run::seeded(seed).on_progress(move |progress| {
        let mut bars = bars.lock().unwrap_or_else(PoisonError::into_inner);
        let bar = bars.entry(progress.task.to_owned()).or_insert_with(|| {
            let style =
                ProgressStyle::with_template(BAR).unwrap_or_else(|_| ProgressStyle::default_bar());
            let bar = ProgressBar::new(progress.total as u64).with_style(style);
            screen.add(
                bar.with_prefix(progress.task.to_owned()).with_finish(ProgressFinish::AndClear),
            )
        });
        // Trials of one task run side by side; the bar follows the furthest.
        bar.set_position(bar.position().max(progress.done as u64));
        if progress.done >= progress.total {
            bars.remove(progress.task);
        }
    })
}

/// A spinner for work whose size is not known. It goes when it is dropped.
pub fn spinner(task: String) -> ProgressBar {
    let spinner =
        ProgressBar::new_spinner().with_message(task).with_finish(ProgressFinish::AndClear);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(120));
    }
    spinner
}
