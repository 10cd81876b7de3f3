//! Training pipelines and testing them on equal terms: what `compare` and `experiment` run on.
//!
//! A [`Task`] is a site's scans, divided for each seed and fold. A [`Candidate`] is a pipeline, with
//! any settings to sweep. A [`Runner`] measures one on the other, and can keep what it has finished.
//!
//! ```
//! use wifix::eval::Comparison;
//! use wifix::experiment::{Candidate, HoldOut, Runner, Task};
//! use wifix::{Pipeline, sim::Simulation};
//!
//! let task = Task::held_out(Simulation::demo(1).survey(3), HoldOut::default(), 0..2)?;
//! let knn = Candidate::new("knn", Pipeline::built_in("knn")?).sweep(&"knn.k = [3, 9]".parse()?)?;
//! let row = Runner::default().measure(&task, &knn)?.row;
//! println!("{}", Comparison { rows: vec![row], ..Comparison::default() });
//! # Ok::<(), wifix::Error>(())
//! ```

mod cache;
mod candidate;
mod hold_out;
mod runner;
mod task;

pub use cache::Cache;
pub use candidate::{Candidate, Sweep};
pub use hold_out::{Division, HoldOut, seeds};
pub use runner::{Choice, Measured, Runner};
pub use task::Task;

use wifix_core::{Fix, Survey};
use wifix_eval::Evaluation;

use crate::{Locator, Result};

/// Scores fixes as `wifix locate` prints them, so that their file scores the same.
pub fn score(scans: &Survey, fixes: impl IntoIterator<Item = Fix>) -> Result<Evaluation> {
    Ok(Evaluation::of_survey(scans, &Vec::from_iter(fixes.into_iter().map(Fix::rounded)))?)
}

impl Locator {
    /// Locates labelled scans and scores the fixes.
    pub fn evaluate(&self, scans: &Survey) -> Result<Evaluation> {
        score(scans, self.locate(scans)?)
    }
}
