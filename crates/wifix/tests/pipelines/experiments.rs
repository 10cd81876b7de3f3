//! The engine of `compare` and `experiment`.

use wifix::eval::{Difference, Figure, Verdict};
use wifix::experiment::{Candidate, HoldOut, Runner, Task};
use wifix::sim::Simulation;
use wifix::{Labels, Pipeline, Run};

use crate::Outcome;

fn on_levels(model: &str) -> Outcome<Pipeline> {
    let text =
        format!("type = 'branch'\ntransforms = [{{ type = 'powed' }}]\nmodel = {{ {model} }}");
    Ok(Pipeline::from_toml(&text)?)
}

#[test]
fn only_an_oracle_chooses_by_the_test_scans() -> Outcome {
    let site = Simulation::demo(1);
    let (survey, mut test) = (site.survey(2), site.visits(100));
    // Labelled with the very fixes of the poor setting, the test scans favour it.
    let poor =
        on_levels("type = 'knn', k = 300")?.train(&survey, &Run::default())?.locate(&test)?;
    for (labels, fix) in test.labels_mut().iter_mut().zip(poor) {
        *labels =
            Labels { position: fix.best_guess.and_then(|it| it.position), ..Labels::default() };
    }
    let task = Task::tested_on(survey, &test, HoldOut::default(), [0])?;
    let swept =
        Candidate::new("knn", on_levels("type = 'knn'")?).sweep(&"knn.k = [300, 5]".parse()?)?;
    let fair = Runner::default().measure(&task, &swept)?;
    let oracle = Runner::default().measure(&task, &swept.oracle())?.row;
    assert_eq!(fair.row.measurements()[0].setting, "knn.k=5");
    assert!(fair.choices[0].tried.iter().all(|it| it.trained_on + it.evaluation.scans == 600));
    assert_eq!(
        (&*oracle.pipeline, &*oracle.measurements()[0].setting),
        ("knn (oracle)", "knn.k=300")
    );
    Ok(())
}

#[test]
fn a_setting_that_cannot_be_trained_is_passed_over() -> Outcome {
    let task = Task::held_out(Simulation::home(1).survey(10), HoldOut::default(), [0])?;
    let network = || on_levels("type = 'dnn', optimiser = 'gradient-descent', epochs = 5");
    let measure = |rates: &str| -> Outcome<_> {
        let sweep = format!("dnn.learning_rate = [{rates}]").parse()?;
        Ok(Runner::default().measure(&task, &Candidate::new("dnn", network()?).sweep(&sweep)?))
    };
    let choice = &measure("1e20, 0.1")??.choices[0];
    assert!(choice.best == 1 && choice.failures[0].contains("no longer finite"), "{choice:?}");
    assert!(measure("1e20, 1e21")?.is_err_and(|it| it.to_string().contains("no longer finite")));
    Ok(())
}

#[test]
#[ignore = "trains 800 models"]
fn forests_that_differ_only_in_their_seed_are_seldom_told_apart() -> Outcome {
    const RUNS: u64 = 400;
    let mut told_apart = 0;
    for seed in 0..RUNS {
        let task = Task::held_out(Simulation::demo(seed).survey(3), HoldOut::default(), [seed])?;
        let row = |seed| -> Outcome<_> {
            let forest = on_levels(&format!("type = 'forest', trees = 10, seed = {seed}"))?;
            Ok(Runner::default().measure(&task, &Candidate::new("forest", forest))?.row)
        };
        let difference = Difference::new(Figure::MEAN, &row(1)?, &row(2)?).ok_or("unpaired")?;
        told_apart += u64::from(difference.verdict() != Verdict::TooCloseToCall);
    }
    assert!((1..=RUNS * 7 / 100).contains(&told_apart), "{told_apart}");
    Ok(())
}
