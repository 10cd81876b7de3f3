//! How well the survey is learnt, measured on parts of it that are held out.

use serde::Serialize;
use wifix::eval::Evaluation;
use wifix::experiment::{Candidate, HoldOut, Runner, Task};
use wifix::{Pipeline, Run, Survey};
use wifix_survey::Spot;

/// A fifth of a smaller survey says too little, so each part of it is held out in turn.
const FOLDED_SCANS: usize = 2000;
const MOST_FOLDS: usize = 5;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Accuracy {
    /// How the scans were held out.
    method: String,
    #[serde(flatten)]
    figures: Figures,
    /// Where more scans would help most, worst first.
    next: Vec<WeakSpot>,
}

#[derive(Debug, Clone, Serialize)]
struct WeakSpot {
    at: Spot,
    #[serde(flatten)]
    figures: Figures,
}

#[derive(Debug, Clone, Serialize)]
struct Figures {
    scans: usize,
    mean_error: Option<f64>,
    floor_hit_rate: Option<f64>,
    place_hit_rate: Option<f64>,
}

impl From<&Evaluation> for Figures {
    fn from(&Evaluation { scans, error, floor_hit_rate, place_hit_rate, .. }: &Evaluation) -> Self {
        Self { scans, mean_error: error.map(|error| error.mean), floor_hit_rate, place_hit_rate }
    }
}

impl Accuracy {
    /// As `wifix compare` measures it. It fails if the survey is too small to hold any out.
    pub fn measure(survey: &Survey, pipeline: &Pipeline, run: Run) -> wifix::Result<Self> {
        let divide = |hold_out| Task::held_out(survey.clone(), hold_out, [0]);
        let folded = |folds| divide(HoldOut { folds: Some(folds), ..HoldOut::default() }).ok();
        let task = (2..=MOST_FOLDS).rev().filter(|_| survey.len() <= FOLDED_SCANS).find_map(folded);
        let task = task.map_or_else(|| divide(HoldOut::default()), Ok)?;

        let runner = Runner { run, ..Runner::default() };
        let evaluation =
            runner.measure(&task, &Candidate::new("", pipeline.clone()))?.row.evaluation;
        let weak_spot =
            |(at, own): (_, Evaluation)| WeakSpot { at: Spot::from(at), figures: (&own).into() };
        Ok(Self {
            method: task.to_string(),
            figures: (&evaluation).into(),
            next: evaluation.survey_next().into_iter().map(weak_spot).collect(),
        })
    }
}
