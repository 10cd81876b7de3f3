//! Tables 1 to 5, Figure 8, and where the paper's 98.8% may come from.

use anyhow::Result;
use wifix::eval::{Figure, plot};
use wifix_math::stats::mean_and_variance;

use super::setup::Part::{self, *};
use super::setup::*;
use crate::reproduce::document::Section;
use crate::reproduce::lab::{Lab, with};
use crate::reproduce::scores::{self, NONE, Scores, Trial};

const Z_SCORE: &str = "min-max.type = ['z-score']";
const RAW: &str = "min-max.type = ['unscaled']\nmin-max.unheard = [100]";
const SIGMOID: &str = "dnn.output = ['sigmoid']";
/// Plain gradient descent has a rate of its own, which the paper does not give.
const DESCENT: &str = "dnn.optimiser = ['gradient-descent']\ndnn.learning_rate = [0.1, 0.3, 1]";
const DROPOUT: &str = "dnn.input_dropout = [0.3]\nautoencoder.input_dropout = [0.3]";

/// A row's name, the paper's figure, the scans, the model, and changes to it or more values to try.
type Case<'a> = (&'static str, &'static str, Part, Model, &'a str);

/// A table of the cases under each reading of accuracy, and how far each agrees with the paper.
fn accuracy(
    lab: &Lab,
    mut section: Section,
    cases: &[Case],
    plot: Option<&str>,
) -> Result<Section> {
    for target in Target::BOTH {
        let (mut table, mut bars, mut pairs) = (scores::table(target.name()), vec![], vec![]);
        table.header.push("Chosen".into());
        for &(name, paper, part, model, changes) in cases {
            // The paper has one network and one forest, whatever scans it gives them.
            let home = if part != Whole {
                part
            } else if model == DNN {
                Core
            } else {
                Edge
            };
            let base = target.model(lab, home, model)?;
            let Chosen { setting, pipeline } = match changes.contains(',') {
                true => target.choose(lab, part, &base.pipeline, changes)?,
                false => Chosen { pipeline: with(&base.pipeline, changes)?, ..base },
            };
            let trials = target.trials(lab, part, &pipeline, lab.seeds.end)?;
            let runs = trials.iter().map(|trial| &trial.tested);
            let last = |part: &str| part.split_once('.').map_or(NONE, |it| it.1).to_owned();
            let setting = Vec::from_iter(setting.split(", ").map(last)).join(", ");
            table.push(
                scores::row(name, paper, target.figure(), runs.clone())
                    .into_iter()
                    .chain([setting]),
            );
            let ours = Scores::mean(runs.map(|run| &run[0])).get(target.figure());
            bars.push((name.to_owned(), ours));
            pairs.extend(
                paper.split_once('%').and_then(|it| it.0.parse().ok()).map(|it| (it, ours)),
            );
        }
        section = section.table(table).text(agreement(&pairs));
        if let Some(title) = plot {
            section = section.plot(plot::bars(title, &format!("{}, %", target.name()), &bars));
        }
    }
    Ok(section)
}

/// From the paper's figure and ours in each row.
fn agreement(rows: &[(f64, f64)]) -> String {
    let gap = mean_and_variance(rows.iter().map(|(paper, ours)| (paper - ours).abs())).0;
    let pairs = rows.iter().flat_map(|a| rows.iter().filter(|b| a.0 > b.0).map(|b| a.1 > b.1));
    let (alike, all) = (pairs.clone().filter(|&is_alike| is_alike).count(), pairs.count());
    format!(
        "Mean gap to the paper: {gap:.1} points. Pairs of rows in the paper's order: {alike} of {all}."
    )
}

pub fn scaling(lab: &Lab) -> Result<Section> {
    let cases = [
        ("Core DNN, z-score", "94.9%", Core, DNN, Z_SCORE),
        ("Core DNN, min-max", "98.8%", Core, DNN, ""),
        ("Edge forest, z-score", "82.5%", Edge, FOREST, Z_SCORE),
        ("Edge forest, min-max", "87.2%", Edge, FOREST, ""),
    ];
    accuracy(lab, Section::new("Table 1: scaling").text(
        "Points are about 3 m apart, so 1.5 m mostly asks for the exact point, and neighbouring \
         points sound alike.",
    ), &cases, None)
}

pub fn processing(lab: &Lab) -> Result<Section> {
    let cases = [
        ("DNN, processed", "98.8%", Core, DNN, ""),
        ("DNN, unprocessed", "72.5%", Whole, DNN, RAW),
        ("Forest, processed", "87.2%", Edge, FOREST, ""),
        ("Forest, unprocessed", "69.6%", Whole, FOREST, RAW),
    ];
    accuracy(lab, Section::new("Table 2: scaling and segmentation together").text(
        "Unprocessed means the whole survey and the file's own numbers, less 100 so that not heard \
         is 0. A tree splits on the order of readings, so it gains nothing from their scale.",
    ), &cases, None)
}

pub fn edge_models(lab: &Lab) -> Result<Section> {
    let cases = [
        ("Random forest", "87.2% (0.047)", Edge, FOREST, ""),
        ("Gradient boosting", "87.7% (0.056)", Edge, BOOSTING, ""),
        ("MLP", "81.28% (2.05)", Edge, MLP, ""),
        ("k-NN", "over 80%", Edge, KNN, ""),
        ("Elastic net", NONE, Edge, ELASTIC_NET, ""),
        ("Lasso", NONE, Edge, LASSO, ""),
        ("Bayesian regression", NONE, Edge, BAYESIAN, ""),
    ];
    accuracy(lab, Section::new("Table 3 and Figure 8: models for the edge").text(
        "The paper's variances are in brackets. The last three regress a position, and seldom land \
         on the exact point.",
    ), &cases, Some("Figure 8: held-out edge scans"))
}

pub fn optimisers(lab: &Lab) -> Result<Section> {
    let both = format!("{DESCENT}\n{SIGMOID}");
    let cases = [
        ("Adam, softmax", "98.8%", Core, DNN, ""),
        ("Adam, sigmoid", "58%", Core, DNN, SIGMOID),
        ("Gradient descent, softmax", "96.5%", Core, DNN, DESCENT),
        ("Gradient descent, sigmoid", "53.5%", Core, DNN, &both),
    ];
    accuracy(lab, Section::new("Table 4: optimiser and output layer").text(
        "Adam has the paper's rate, and gradient descent its own best. Sigmoid outputs are trained \
         here with their own cross-entropy; the paper does not state its loss.",
    ), &cases, None)
}

pub fn core_models(lab: &Lab) -> Result<Section> {
    let cases = [
        ("DNN", "98.8% (0.128)", Core, DNN, ""),
        ("k-NN", "94% (0.092)", Core, KNN, ""),
        ("Gradient boosting", "93.68% (0.055)", Core, BOOSTING, ""),
        ("MLP", "95.58% (0.084)", Core, MLP, ""),
    ];
    let section = Section::new("Table 5: models for the core");
    accuracy(lab, section.text("The paper's variances are in brackets."), &cases, None)
}

pub fn headline(lab: &Lab) -> Result<Section> {
    let mut table = scores::table("Core DNN");
    table.header.push("On its training scans (paper: 99.7%)".into());
    for target in Target::BOTH {
        let trials =
            target.trials(lab, Core, &target.model(lab, Core, DNN)?.pipeline, lab.seeds.end)?;
        let row = scores::row(
            target.name(),
            "98.8%",
            target.figure(),
            trials.iter().map(|it| &it.tested),
        );
        let training = Scores::mean(trials.iter().map(|it| &it.training)).get(target.figure());
        table.push(row.into_iter().chain([format!("{training:.1}%")]));
    }
    let trials = |part, model, changes| {
        let pipeline = with(&Target::Points.model(lab, part, model)?.pipeline, changes)?;
        Target::Points.trials(lab, part, &pipeline, lab.seeds.end)
    };
    let [core_scans, edge_scans] =
        [Target::Points.scans(lab, Core)?, Target::Points.scans(lab, Edge)?];
    let (edge, mut errors) =
        (trials(Edge, FOREST, "")?, scores::table("Core DNN and edge forest together"));
    for (remark, changes) in [("", ""), (", with dropout", DROPOUT)] {
        let both = |(core, edge): (Trial, &Trial)| {
            let weights = |side: usize| [core_scans[side].len(), edge_scans[side].len()];
            [0, 1].map(|side| {
                Scores::weighted([&core.tested[side], &edge.tested[side]], weights(side))
            })
        };
        let both = Vec::from_iter(trials(Core, DNN, changes)?.into_iter().zip(&edge).map(both));
        for figure in [Figure::WITHIN_1_5_M, Figure::MEAN] {
            errors.push(scores::row(&format!("{}{remark}", figure.name), NONE, figure, &both));
        }
    }
    Ok(Section::new("The 98.8%").table(table).text(VERDICT).table(errors).text(
        "The random hold-out flatters the system, whose official error is several times larger. \
         Hiding 30% of the readings in training, which the paper does not do, recovers part of that.",
    ))
}

const VERDICT: &str = "Within 1.5 m, the 98.8% does not reproduce: the network cannot reach it even \
    on its own training scans, some of which are identical at different points. For building and \
    floor it comes close to both of the paper's figures, but the rest of the paper does not follow. \
    The edge forest has 99% there and not 87%, and neither sigmoid outputs nor unprocessed readings \
    cost the 26 points or more that the paper reports. Nor does its ranking follow: for building and \
    floor the four core models are level, and within 1.5 m the DNN is last and k-NN first. Only the \
    gain from min-max scaling holds under both readings.";
