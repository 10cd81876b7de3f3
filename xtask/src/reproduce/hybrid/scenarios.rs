//! Tables 2 and 3 and Figures 5 and 6: accuracy with up to three access points silent.

use anyhow::Result;
use rand::seq::index;
use serde::{Deserialize, Serialize};
use wifix::eval::{Evaluation, Figure, Table, plot};
use wifix::experiment::Division;
use wifix::{Locator, Run, Survey};

use super::{INDOORS, OUTDOORS, PLACES, Place, pipeline, task};
use crate::reproduce::document::Section;
use crate::reproduce::lab::Lab;
use crate::reproduce::scores::{
    self, NONE, Scores, Tested, WITHIN_50_CM, WITHIN_90_CM, time_a_fix,
};

/// Scenario `n` has `n - 1` access points silent.
const SCENARIOS: usize = 4;
const DRAWS_A_RUN: usize = 10;
const QUICK_DRAWS: usize = 1;
const SCORED_SCANS: usize = 1200;

/// A measure, with the paper's figure in each scenario.
type Claim = (Figure, [&'static str; SCENARIOS]);

const INDOOR_CLAIMS: [Claim; 5] = [
    (WITHIN_50_CM, ["57.14%", "54.29%", "51.43%", "50%"]),
    (WITHIN_90_CM, ["95.71%", "97.14%", "92.86%", "90%"]),
    (Figure::MEAN, ["0.48 m", "0.48 m", "0.51 m", "0.53 m"]),
    (Figure::MAX, ["0.90 m", "0.90 m", "0.95 m", "0.97 m"]),
    (Figure::RMSE, ["0.062 m", "0.063 m", "0.068 m", "0.069 m"]),
];
const OUTDOOR_CLAIMS: [Claim; 3] = [
    (Figure::MIN, ["0.38 m", "0.31 m", "0.48 m", "0.38 m"]),
    (Figure::MEAN, [NONE; SCENARIOS]),
    (Figure::MAX, ["1.43 m", "1.53 m", "1.54 m", "1.89 m"]),
];

/// One model in each scenario.
#[derive(Serialize, Deserialize)]
struct Trial {
    /// With the silent access points named, as `--down` does.
    told: Vec<Tested>,
    untold: Vec<Tested>,
    microseconds_a_fix: f64,
}

fn trials(lab: &Lab, site: &'static str, has_imputer: bool) -> Result<Vec<Trial>> {
    let draws = if lab.is_quick { QUICK_DRAWS } else { DRAWS_A_RUN };
    let (task, official) =
        (task(lab, site, lab.seeds.end)?, lab.site(site)?.test.sample(SCORED_SCANS));
    let probe = |locator: &Locator, division: &Division| {
        let held_out = task.sides(division)[1].sample(SCORED_SCANS);
        // Every model of a run, and every scenario, loses the same access points.
        let (mut rng, trained) = (Run::seeded(division.seed).rng(), locator.site().size().inputs);
        let mut draw = |_| {
            index::sample(&mut rng, trained, SCENARIOS - 1)
                .into_iter()
                .map(|it| it as u32)
                .collect()
        };
        let draws: Vec<Vec<u32>> = (0..draws).map(&mut draw).collect();
        let scenarios = |is_told: bool| {
            let over_draws = |scans: &Survey, count: usize| {
                let scores =
                    draws.iter().map(|down| silenced(locator, scans, &down[..count], is_told));
                scores.collect::<wifix::Result<Vec<_>>>().map(|all| Scores::mean(all.iter()))
            };
            let scenario =
                |count| Ok([over_draws(&held_out, count)?, over_draws(&official, count)?]);
            (0..SCENARIOS).map(scenario).collect::<wifix::Result<_>>()
        };
        let microseconds_a_fix = time_a_fix(locator, &held_out)?;
        Ok(Trial { told: scenarios(true)?, untold: scenarios(false)?, microseconds_a_fix })
    };
    let candidate = lab.candidate(site, &pipeline(has_imputer)?)?;
    Ok(lab.runner.measure_with(&task, &candidate, (&format!("{draws} draws"), &probe))?.probed)
}

fn silenced(
    locator: &Locator,
    scans: &Survey,
    down: &[u32],
    is_told: bool,
) -> wifix::Result<Scores> {
    let is_down =
        |name: &String| locator.site().column(name).is_some_and(|column| down.contains(&column));
    let is_down: Vec<bool> = scans.access_points().iter().map(is_down).collect();
    let mut scans = scans.clone();
    scans.retain_readings(|number, _| !is_down[number as usize]);
    let fixes = locator.locate_without(&scans, if is_told { down } else { &[] })?;
    Ok(Scores::of(&Evaluation::new(scans.labels(), &fixes)?))
}

/// The paper's system, which has the imputer and knows what is down, beside the paper's claims.
fn beside(lab: &Lab, section: Section, (site, name): Place, claims: &[Claim]) -> Result<Section> {
    let trials = trials(lab, site, true)?;
    let runs = |scenario: usize| trials.iter().map(move |trial| &trial.told[scenario]);
    let mut table = scores::table(name);
    for (figure, paper) in claims {
        for (scenario, paper) in paper.iter().enumerate() {
            let name = format!("{}, scenario {}", figure.name, scenario + 1);
            table.push(scores::row(&name, paper, *figure, runs(scenario)));
        }
    }
    let line = |scenario: usize| {
        (
            format!("scenario {}", scenario + 1),
            Scores::mean(runs(scenario).map(|run| &run[0])).distribution(),
        )
    };
    let lines = Vec::from_iter((0..SCENARIOS).map(line));
    let title = format!("Errors at held-out points of {name}");
    Ok(section.table(table).plot(plot::lines_over(
        &title,
        "error (m)",
        "% of fixes within",
        &[100.0],
        &lines,
    )))
}

pub fn indoors(lab: &Lab) -> Result<Section> {
    let section = Section::new("Table 2 and Figure 5: indoors")
        .text(format!(
            "Scenarios 1 to 4 silence 0 to 3 trained access points, and the model is told which. \
             Each figure is the mean of {DRAWS_A_RUN} random draws a run."
        ))
        .text(
            "Our errors are several times the paper's: these are other buildings, and the paper's \
         mean is below half of their 1.2 m grid. Its RMSE is below its mean error, which no \
         RMSE can be; ours is the standard one.",
        );
    INDOORS
        .into_iter()
        .try_fold(section, |section, place| beside(lab, section, place, &INDOOR_CLAIMS))
}

pub fn outdoors(lab: &Lab) -> Result<Section> {
    beside(
        lab,
        Section::new("Table 3 and Figure 6: outdoors").text(
            "The paper's extremes are over 8 locations of its own site, and ours over about 1,000 \
         scans, so our least error is smaller and our largest far larger.",
        ),
        OUTDOORS,
        &OUTDOOR_CLAIMS,
    )
}

pub fn imputer(lab: &Lab) -> Result<Section> {
    let mut table = Table::new(["Mean error", "Scenario 1", "2", "3", "4", "Rise (paper: 10%)"]);
    for (site, name) in PLACES {
        for (has_imputer, is_told) in [(true, true), (true, false), (false, true), (false, false)] {
            let trials = trials(lab, site, has_imputer)?;
            let errors: [_; SCENARIOS] = std::array::from_fn(|scenario| {
                let runs = trials
                    .iter()
                    .map(|trial| &(if is_told { &trial.told } else { &trial.untold })[scenario]);
                [0, 1]
                    .map(|side| Scores::mean(runs.clone().map(|run| &run[side])).get(Figure::MEAN))
            });
            let imputer = if has_imputer { "imputer" } else { "no imputer" };
            let mut row =
                vec![format!("{name}, {imputer}{}", if is_told { ", --down" } else { "" })];
            row.extend(errors.map(|[held_out, official]| format!("{held_out:.2} / {official:.2}")));
            let rise = |side: usize| 100.0 * (errors[SCENARIOS - 1][side] / errors[0][side] - 1.0);
            row.push(format!("{:+.0}% / {:+.0}%", rise(0), rise(1)));
            table.push(row);
        }
    }
    Ok(Section::new("What the imputer and --down are worth")
        .text("Each cell has the held-out points, then the official test, in metres. The paper has no such comparison.")
        .table(table))
}

pub fn times(lab: &Lab) -> Result<Section> {
    let mut table = Table::new(["One fix", "Paper", "Ours", "Variance"]);
    for (site, name) in PLACES {
        let times = trials(lab, site, true)?.into_iter().map(|trial| trial.microseconds_a_fix);
        table.push(scores::time_row(name, "0.20 s", times).1);
    }
    Ok(Section::new("Positioning time")
        .table(table)
        .text("Ours is the median time of one scan alone; the paper timed Python and TensorFlow, on other hardware."))
}
