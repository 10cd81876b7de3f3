//! Tracks and health with a trained model, on simulated sites.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wifix::eval::Evaluation;
use wifix::live::Monitor;
use wifix::sim::Simulation;
use wifix::{
    Answer, Dataset, Locator, Pipeline, Run, Site, Size, StageError, Step, Survey, Track,
    TrackLearner, TrackModel,
};

use crate::Outcome;

fn trained(survey: &Survey) -> Outcome<Locator> {
    Ok(Pipeline::built_in(Pipeline::DEFAULT)?.train(survey, &Run::default())?)
}

#[test]
fn tracking_costs_a_walker_next_to_nothing_at_any_interval_and_in_a_lift() -> Outcome {
    for (site, scans_a_point) in [(Simulation::home(7), 30), (Simulation::demo(7), 5)] {
        let locator = trained(&site.survey(scans_a_point))?;
        let walk = |stride: usize| {
            let all = site.walk(0, 200 * stride);
            all.select((0..all.len()).step_by(stride))
        };
        for scans in [1, 15, 60].map(walk).into_iter().chain(site.lift_rides(12)) {
            let alone = locator.evaluate(&scans)?;
            for fixes in [locator.track(&scans, &[])?, locator.smooth(&scans, &[])?] {
                let result = Evaluation::of_survey(&scans, &fixes)?;
                assert!(result.place_hit_rate >= alone.place_hit_rate.map(|rate| rate - 0.021));
                assert!(result.floor_hit_rate >= alone.floor_hit_rate.map(|rate| rate - 0.005));
                assert!(result.error.map(|it| it.mean) <= alone.error.map(|it| 1.02 * it.mean));
            }
        }
    }
    Ok(())
}

#[test]
fn phones_on_a_floor_that_was_not_surveyed_get_nothing_distrusted() -> Outcome {
    for (seed, floor) in [(1, "2"), (2, "1"), (3, "0")] {
        let (site, floor) = (Simulation::demo(seed), Some(floor.into()));
        let part = |scans: Survey, is_on_it: bool| {
            scans.select(
                (0..scans.len()).filter(|&scan| (scans.labels()[scan].floor == floor) == is_on_it),
            )
        };
        let (locator, scans) =
            (trained(&part(site.survey(5), false))?, part(site.visits(3000), true));
        let mut monitor = Monitor::new(locator.site(), locator.baseline())?;
        monitor.observe(&scans, &locator.answers_without(&scans, &[])?, ());
        for monitor in [monitor, locator.review(&scans)?] {
            assert_eq!(monitor.distrusted(), [0_u32; 0], "floor {floor:?}");
        }
    }
    Ok(())
}

/// A tracker of a team's own, which repeats a device's first answer.
#[derive(Debug, Serialize, Deserialize)]
struct Stubborn {}

#[typetag::serde(name = "stubborn")]
impl TrackLearner for Stubborn {
    fn check(&self) -> Result<(), StageError> {
        Ok(())
    }

    fn fit(&self, _: &Site, _: &Dataset) -> Result<Box<dyn TrackModel>, StageError> {
        Ok(Box::new(Self {}))
    }
}

#[typetag::serde(name = "stubborn")]
impl TrackModel for Stubborn {
    fn start(self: Arc<Self>) -> Box<dyn Track> {
        Box::new(FirstAnswer(None))
    }

    fn validate(&self, _: Size) -> Result<(), StageError> {
        Ok(())
    }
}

#[derive(Debug)]
struct FirstAnswer(Option<Answer>);

impl Track for FirstAnswer {
    fn follow(&mut self, step: Step<'_>) -> Result<Answer, StageError> {
        Ok(self.0.get_or_insert_with(|| step.answer.clone()).clone())
    }
}

#[test]
fn a_tracker_of_a_teams_own_is_named_saved_and_used() -> Outcome {
    let (site, knn) = (Simulation::home(1), Pipeline::built_in("knn")?);
    let in_a_file = Pipeline::from_toml(&format!("{}\n[tracker]\ntype = 'stubborn'", knn.text()))?;
    let in_code = Pipeline::from_toml(knn.with_tracker(Stubborn {})?.text())?;
    for pipeline in [in_a_file, in_code] {
        let locator =
            Locator::from_bytes(&pipeline.train(&site.survey(5), &Run::default())?.to_bytes()?)?;
        let walk = site.walk(0, 30);
        let alone = locator.locate(&walk)?;
        assert_ne!(alone, vec![alone[0].clone(); 30]);
        assert_eq!(locator.track(&walk, &[])?, vec![alone[0].clone(); 30]);
        assert_eq!(locator.smooth(&walk, &[])?, vec![alone[0].clone(); 30]);
    }
    Ok(())
}

#[test]
fn a_trackers_bad_setting_is_refused_by_name() {
    for (setting, named) in [("speed = 0", "`speed`"), ("sped = 1.0", "line 4")] {
        let text = format!("type = 'radio-map'\n[tracker]\ntype = 'bayes-filter'\n{setting}");
        let refusal =
            Pipeline::from_toml(&text).and_then(|it| it.check()).map_err(|it| it.to_string());
        assert!(refusal.as_ref().is_err_and(|text| text.contains(named)), "{refusal:?}");
    }
}
