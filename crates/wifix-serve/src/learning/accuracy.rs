//! How well the survey is learnt, measured on parts of it that are held out.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use wifix::eval::Evaluation;
use wifix::experiment::{Candidate, HoldOut, Runner, Task};
use wifix::{Label, Location, Pipeline, Position, Run, Survey};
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
        let (mut survey, lone) = (survey.clone(), places_of_one_point(survey));
        let is_lone = |at: &Location| lone.contains(&area(at));
        // With one point a room, holding a point out would hold its whole room out.
        if survey.labels().iter().all(|labels| is_lone(&labels.into())) {
            survey.labels_mut().iter_mut().for_each(|labels| labels.position = None);
        }
        let divide = |hold_out| Task::held_out(survey.clone(), hold_out, [0]);
        let folded = |folds| divide(HoldOut { folds: Some(folds), ..HoldOut::default() }).ok();
        let task = (2..=MOST_FOLDS).rev().filter(|_| survey.len() <= FOLDED_SCANS).find_map(folded);
        let task = task.map_or_else(|| divide(HoldOut::default()), Ok)?;

        let runner = Runner { run, ..Runner::default() };
        let evaluation =
            runner.measure(&task, &Candidate::new("", pipeline.clone()))?.row.evaluation;
        let weak_spot =
            |(at, own): (_, Evaluation)| WeakSpot { at: Spot::from(at), figures: (&own).into() };
        // A place that was held out whole could not have been named.
        let fair = evaluation
            .outcomes()
            .iter()
            .filter(|scan| !(scan.has_position && is_lone(&scan.truth)));
        let hits = Vec::from_iter(fair.filter_map(|scan| scan.place_hit));
        let right = hits.iter().filter(|&&is_hit| is_hit).count();
        let place_hit_rate = (!hits.is_empty()).then(|| right as f64 / hits.len() as f64);
        Ok(Self {
            method: task.to_string(),
            figures: Figures { place_hit_rate, ..(&evaluation).into() },
            next: evaluation.survey_next().into_iter().map(weak_spot).collect(),
        })
    }
}

type Area = [Option<Label>; 3];

fn area(at: &Location) -> Area {
    [&at.building, &at.floor, &at.place].map(Clone::clone)
}

fn places_of_one_point(survey: &Survey) -> BTreeSet<Area> {
    let mut points = BTreeMap::<Area, BTreeSet<_>>::new();
    for labels in survey.labels().iter().filter(|labels| labels.place.is_some()) {
        points
            .entry(area(&labels.into()))
            .or_default()
            .insert(labels.position.map(Position::to_bits));
    }
    points.into_iter().filter(|(_, points)| points.len() == 1).map(|(area, _)| area).collect()
}
