//! Figures 7 and 9 to 13: the sweeps and the times.

use anyhow::Result;
use wifix::Region;
use wifix::eval::{Table, plot};
use wifix::preprocess::Reading;

use super::setup::*;
use crate::reproduce::document::Section;
use crate::reproduce::lab::{Lab, with};
use crate::reproduce::scores::{self, NONE, Scores, Trial};

pub fn segmentation(lab: &Lab) -> Result<Section> {
    let cells = raw_cells(&lab.site(SITE)?.survey)?;
    // The scans in the core, the edge and the noise, by each reading.
    let counts = |radius: f32, min_points: usize| {
        lab.cached(&format!("DBSCAN, radius {radius}, {min_points} points"), || {
            let clustering = cluster(&cells, radius, min_points)?;
            Ok([Reading::Label, Reading::Textbook].map(|reading| {
                let regions = clustering.regions(reading);
                [Region::Core, Region::Edge, Region::Noise]
                    .map(|wanted| regions.iter().filter(|&&region| region == wanted).count())
            }))
        })
    };
    let mut table = Table::new(["Reading, at radius 227 and 2 points", "Core", "Edge", "Noise"]);
    for (name, counts) in
        ["By the label's sign", "Textbook"].iter().zip(counts(RADIUS, MIN_POINTS)?)
    {
        table.push([name.to_string()].into_iter().chain(counts.map(|count| count.to_string())));
    }
    let line = |min_points: usize| {
        let point = |radius: f32| {
            let [[core, ..], _] = counts(radius, min_points)?;
            Ok((radius.into(), 100.0 * core as f64 / cells.len() as f64))
        };
        let points = [100.0, 150.0, 200.0, RADIUS, 250.0, 300.0].into_iter().map(point);
        Ok((format!("{min_points} points"), points.collect::<Result<_>>()?))
    };
    let lines = [MIN_POINTS, 4, 8, 16, 32].into_iter().map(line).collect::<Result<Vec<_>>>()?;
    Ok(Section::new("Figure 7: DBSCAN")
        .table(table)
        .text(
            "The paper's radius makes sense only on the raw file, with 100 for not heard. Its core, \
             edge and noise are an index above, below and equal to 0, which we read as \
             scikit-learn's cluster label, since the textbook reading has no edge at 2 points. \
             Every table below uses the label's sign. The paper does not define the score that it \
             plots, so we plot the size of the core.",
        )
        .plot(plot::lines("Figure 7: the size of the core", "radius", "% of scans", &lines)))
}

pub fn times(lab: &Lab) -> Result<Section> {
    let cases = [
        ("Edge: random forest", "32 ms", Part::Edge, FOREST),
        ("Edge: gradient boosting", NONE, Part::Edge, BOOSTING),
        ("Edge: MLP", NONE, Part::Edge, MLP),
        ("Core: DNN", NONE, Part::Core, DNN),
        ("Core: gradient boosting", NONE, Part::Core, BOOSTING),
        ("Core: MLP", NONE, Part::Core, MLP),
    ];
    let mut section = Section::new("Figures 9 and 13: positioning time").text(
        "Ours is the median time of one scan alone; the paper timed Python, on other hardware.",
    );
    for target in Target::BOTH {
        let (mut table, mut bars) =
            (Table::new([target.name(), "Paper", "Ours", "Variance"]), vec![]);
        for (name, paper, part, model) in cases {
            let pipeline = target.model(lab, part, model)?.pipeline;
            let trials = target.trials(lab, part, &pipeline, lab.seeds.end)?;
            let (mean, row) =
                scores::time_row(name, paper, trials.iter().map(|it| it.microseconds_a_fix));
            table.push(row);
            bars.push((name.to_owned(), mean));
        }
        section = section.table(table).plot(plot::bars(target.name(), "microseconds a fix", &bars));
    }
    Ok(section)
}

pub fn trees(lab: &Lab) -> Result<Section> {
    let near = "86% to 87.2%";
    let values =
        [(2.0, NONE), (6.0, NONE), (10.0, NONE), (14.0, near), (22.0, "87.2%"), (40.0, near)];
    let section = Section::new("Figure 10: the number of trees in the edge forest")
        .text("Most of the gain comes by 14 trees, as in the paper.");
    sweep(lab, section, (Part::Edge, FOREST), "forest.trees", &values)
}

pub fn learning(lab: &Lab) -> Result<Section> {
    let values = [(0.001, NONE), (0.003, NONE), (0.007, "98.8%"), (0.015, NONE), (0.03, NONE)];
    let section = Section::new("Figures 11 and 12: the core DNN's learning rate and loss").text(
        "Within 1.5 m no rate comes near the paper's figure, so the rate is not the cause of the gap.",
    );
    sweep(lab, section, (Part::Core, DNN), "dnn.learning_rate", &values)
}

/// One run at each value of a setting, beside the paper's figure there.
fn sweep(
    lab: &Lab,
    mut section: Section,
    (part, model): (Part, Model),
    setting: &str,
    values: &[(f64, &str)],
) -> Result<Section> {
    for target in Target::BOTH {
        let base = target.model(lab, part, model)?.pipeline;
        let (mut table, mut trials) =
            (scores::table(&format!("{}, by {setting}", target.name())), vec![]);
        for &(value, paper) in values {
            let pipeline = with(&base, &format!("{setting} = [{value}]"))?;
            let trial = target.trials(lab, part, &pipeline, 1)?.remove(0);
            table.push(scores::row(&value.to_string(), paper, target.figure(), [&trial.tested]));
            trials.push((value, trial));
        }
        let line = |name: &str, scores: fn(&Trial) -> &Scores| {
            let points = trials.iter().map(|(value, it)| (*value, scores(it).get(target.figure())));
            (name.to_owned(), points.collect())
        };
        let lines = [
            line("training", |trial| &trial.training),
            line("held out", |trial| &trial.tested[0]),
            line("official test", |trial| &trial.tested[1]),
        ];
        section = section.table(table).plot(plot::lines_over(
            target.name(),
            setting,
            "%",
            &[0.0, 100.0],
            &lines,
        ));
        if model == DNN {
            let losses = trials.iter().map(|(rate, trial)| {
                let points = (1..).map(f64::from).zip(trial.losses.iter().map(|&loss| loss.into()));
                (format!("rate {rate}"), points.collect())
            });
            section = section.plot(plot::lines(
                "Training loss",
                "epoch",
                "cross-entropy",
                &Vec::from_iter(losses),
            ));
        }
    }
    Ok(section)
}
