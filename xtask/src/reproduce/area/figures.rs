//! Figures 7 and 9 to 13: the sweeps and the times.

use anyhow::Result;
use wifix::Region;
use wifix::eval::{Table, plot};
use wifix::preprocess::Reading;
use wifix_math::stats::mean_and_variance;

use super::{
    BOOSTING, FOREST, MIN_MAX, MIN_POINTS, MLP, Part, RADIUS, SITE, Trial, cluster, dnn, raw_cells,
    scaled, trial, trials,
};
use crate::reproduce::document::Section;
use crate::reproduce::lab::Lab;
use crate::reproduce::scores::{self, Measure, NONE, Scores};

const ACCURACY: &str = "% within 1.5 m";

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
        .plot(plot::lines("Figure 7: the core, by radius and minimum points", "radius", "% of scans", &lines)))
}

pub fn times(lab: &Lab) -> Result<Section> {
    let cases = [
        ("Edge: random forest", "32 ms", Part::Edge, scaled(FOREST)?),
        ("Edge: gradient boosting", NONE, Part::Edge, scaled(BOOSTING)?),
        ("Edge: MLP", NONE, Part::Edge, scaled(MLP)?),
        ("Core: DNN", NONE, Part::Core, dnn(MIN_MAX)?),
        ("Core: gradient boosting", NONE, Part::Core, scaled(BOOSTING)?),
        ("Core: MLP", NONE, Part::Core, scaled(MLP)?),
    ];
    let (mut table, mut bars) = (Table::new(["Model", "Paper", "Ours", "Variance"]), Vec::new());
    for (name, paper, part, recipe) in cases {
        let times = trials(lab, part, &recipe)?.into_iter().map(|trial| trial.microseconds_a_fix);
        let (mean, variance) = mean_and_variance(times);
        table.push([name, paper, &format!("{mean:.0} µs"), &format!("{variance:.1}")]);
        bars.push((name.to_owned(), mean));
    }
    Ok(Section::new("Figures 9 and 13: positioning time")
        .table(table)
        .text(
            "Ours is the median time of one scan alone; the paper timed Python, on other hardware.",
        )
        .plot(plot::bars("Figures 9 and 13: one fix", "microseconds", &bars)))
}

pub fn trees(lab: &Lab) -> Result<Section> {
    let run = |trees: u8| {
        Ok((
            trees.into(),
            trial(lab, Part::Edge, &scaled(FOREST)?.set_in("forest", "trees", trees), 0)?,
        ))
    };
    let sweep = [2, 6, 10, 14, 22, 40].into_iter().map(run).collect::<Result<Vec<_>>>()?;
    let paper = |trees| match trees as u8 {
        14 | 40 => "86% to 87.2%",
        22 => "87.2%",
        _ => NONE,
    };
    Ok(Section::new("Figure 10: the number of trees")
        .table(sweep_table("Trees", &sweep, paper))
        .text(
            "Most of the gain comes by 14 trees, as in the paper, though ours goes on rising. The \
             level is lower, as in Table 1.",
        )
        .plot(sweep_plot("Figure 10: the edge forest", "trees", &sweep)))
}

pub fn learning(lab: &Lab) -> Result<Section> {
    const CHOSEN: f64 = 0.007;
    let run = |rate: f64| {
        let recipe = dnn(MIN_MAX)?.set_in("dnn", "learning_rate", rate);
        Ok((rate, trial(lab, Part::Core, &recipe, 0)?))
    };
    let sweep =
        [0.001, 0.003, CHOSEN, 0.015, 0.03].into_iter().map(run).collect::<Result<Vec<_>>>()?;
    let losses = |(rate, trial): &(f64, Trial)| {
        let points = (1..).zip(&trial.losses).map(|(epoch, &loss)| (f64::from(epoch), loss.into()));
        (format!("rate {rate}"), points.collect())
    };
    let losses: Vec<_> = sweep.iter().map(losses).collect();
    Ok(Section::new("Figures 11 and 12: the learning rate and the loss")
        .table(sweep_table("Rate", &sweep, |rate| if rate == CHOSEN { "98.8%" } else { NONE }))
        .text("No rate comes near the paper's figure, so the rate is not the cause of the gap.")
        .plot(sweep_plot("Figure 11: the core DNN", "learning rate", &sweep))
        .plot(plot::lines("Figure 12: training loss", "epoch", "cross-entropy", &losses)))
}

fn sweep_table(setting: &str, sweep: &[(f64, Trial)], paper: fn(f64) -> &'static str) -> Table {
    let mut table = scores::table(setting);
    for (value, trial) in sweep {
        table.push(scores::row(
            &value.to_string(),
            paper(*value),
            Measure::Within150Cm,
            [&trial.tested],
        ));
    }
    table
}

fn sweep_plot(title: &str, setting: &str, sweep: &[(f64, Trial)]) -> String {
    let line = |name: &str, scores: fn(&Trial) -> &Scores| {
        let points =
            sweep.iter().map(|(value, trial)| (*value, scores(trial).get(Measure::Within150Cm)));
        (name.to_owned(), points.collect())
    };
    let lines = [
        line("training", |trial| &trial.training),
        line("held out", |trial| &trial.tested.held_out),
        line("official test", |trial| &trial.tested.official),
    ];
    plot::lines_over(title, setting, ACCURACY, &[0.0, 100.0], &lines)
}
