//! Tables 1 to 5, Figure 8, and where the paper's 98.8% may come from.

use anyhow::Result;
use wifix::eval::{Table, plot};
use wifix_math::stats::mean_and_variance;

use super::{BOOSTING, FOREST, KNN, MIN_MAX, MLP, Part, UNHEARD, dnn, scaled, trials};
use crate::reproduce::document::Section;
use crate::reproduce::lab::Lab;
use crate::reproduce::recipe::Recipe;
use crate::reproduce::scores::{self, Measure, NONE, Tested};

/// The share of readings that is hidden in training, in the rows that depart from the paper.
const DROPOUT: f64 = 0.3;

/// A row's name, the paper's figure, and what to train on which scans.
type Case = (&'static str, &'static str, Part, Recipe);

/// The accuracy of each case, with its mean error on the official scans; and the same as bars.
fn accuracy(lab: &Lab, heading: &str, cases: &[Case]) -> Result<(Table, Vec<(String, f64)>)> {
    let (mut table, mut bars) = (scores::table(heading), Vec::new());
    table.header.push("Official mean error".into());
    for (name, paper, part, recipe) in cases {
        let trials = trials(lab, *part, recipe)?;
        let runs = || trials.iter().map(|trial| &trial.tested);
        let mut row = scores::row(name, paper, Measure::Within150Cm, runs());
        let mean = Tested::average(runs());
        row.push(format!("{:.1} m", mean.official.get(Measure::Mean)));
        table.push(row);
        bars.push((name.to_string(), mean.held_out.get(Measure::Within150Cm)));
    }
    Ok((table, bars))
}

pub fn scaling(lab: &Lab) -> Result<Section> {
    let z_score = "{ type = 'z-score' }";
    let cases = [
        ("Core DNN, z-score", "94.9%", Part::Core, dnn(z_score)?),
        ("Core DNN, min-max", "98.8%", Part::Core, dnn(MIN_MAX)?),
        ("Edge forest, z-score", "82.5%", Part::Edge, Recipe::branch(&[z_score], FOREST)?),
        ("Edge forest, min-max", "87.2%", Part::Edge, scaled(FOREST)?),
    ];
    Ok(Section::new("Table 1: scaling").table(accuracy(lab, "Model", &cases)?.0).text(
        "Min-max wins, as in the paper. Our figures are lower: points are about 3 m apart, so \
             1.5 m mostly asks for the exact point, and neighbouring points sound alike.",
    ))
}

pub fn processing(lab: &Lab) -> Result<Section> {
    let raw = format!("{{ type = 'unscaled', unheard = {UNHEARD} }}");
    let cases = [
        ("DNN, processed", "98.8%", Part::Core, dnn(MIN_MAX)?),
        ("DNN, unprocessed", "72.5%", Part::Whole, dnn(&raw)?),
        ("Forest, processed", "87.2%", Part::Edge, scaled(FOREST)?),
        ("Forest, unprocessed", "69.6%", Part::Whole, Recipe::branch(&[&raw], FOREST)?),
    ];
    Ok(Section::new("Table 2: scaling and segmentation together")
        .text(
            "Unprocessed means the whole survey and the file's own numbers, less 100 so that not \
             heard is 0.",
        )
        .table(accuracy(lab, "Model", &cases)?.0)
        .text(
            "The network gains, as the paper found. The forest gains nothing on the hold-out, \
             since a tree splits on the order of readings and not on their scale.",
        ))
}

pub fn edge_models(lab: &Lab) -> Result<Section> {
    let cases = [
        ("Random forest", "87.2% (0.047)", Part::Edge, scaled(FOREST)?),
        ("Gradient boosting", "87.7% (0.056)", Part::Edge, scaled(BOOSTING)?),
        ("MLP", "81.28% (2.05)", Part::Edge, scaled(MLP)?),
        ("k-NN", "80% or more", Part::Edge, scaled(KNN)?),
        ("Elastic net", NONE, Part::Edge, scaled("{ type = 'elastic-net' }")?),
        ("Lasso", NONE, Part::Edge, scaled("{ type = 'lasso' }")?),
        ("Bayesian regression", NONE, Part::Edge, scaled("{ type = 'bayesian' }")?),
    ];
    let (table, bars) = accuracy(lab, "Model", &cases)?;
    Ok(Section::new("Table 3 and Figure 8: models for the edge")
        .table(table)
        .text("The paper's variances are in brackets. The paper does not say what its models predict; \
         ours that regress a position seldom land on the exact point.")
        .plot(plot::bars("Figure 8: held-out edge scans", "% within 1.5 m", &bars)))
}

pub fn optimisers(lab: &Lab) -> Result<Section> {
    let case = |name, paper, optimiser: &str, output: &str| -> Result<Case> {
        let recipe =
            dnn(MIN_MAX)?.set_in("dnn", "optimiser", optimiser).set_in("dnn", "output", output);
        Ok((name, paper, Part::Core, recipe))
    };
    let cases = [
        case("Adam, softmax", "98.8%", "adam", "softmax")?,
        case("Adam, sigmoid", "58%", "adam", "sigmoid")?,
        case("Gradient descent, softmax", "96.5%", "gradient-descent", "softmax")?,
        case("Gradient descent, sigmoid", "53.5%", "gradient-descent", "sigmoid")?,
    ];
    Ok(Section::new("Table 4: optimiser and output layer")
        .table(accuracy(lab, "Core DNN", &cases)?.0)
        .text("Gradient descent is given Adam's rate of 0.007, since the paper names no other, and at \
         that rate it hardly learns in 150 epochs. Sigmoid outputs are trained here with their \
         own cross-entropy; the paper does not state its loss."))
}

pub fn core_models(lab: &Lab) -> Result<Section> {
    let cases = [
        ("DNN", "98.8% (0.128)", Part::Core, dnn(MIN_MAX)?),
        ("k-NN", "94% (0.092)", Part::Core, scaled(KNN)?),
        ("Gradient boosting", "93.68% (0.055)", Part::Core, scaled(BOOSTING)?),
        ("MLP", "95.58% (0.084)", Part::Core, scaled(MLP)?),
    ];
    Ok(Section::new("Table 5: models for the core").table(accuracy(lab, "Model", &cases)?.0).text(
        "The paper's variances are in brackets. All of ours are lower, which suggests that \
             the paper scored an easier task; see area-headline. The DNN does not lead on the \
             hold-out, and without dropout it is the worst on the official scans by mean error.",
    ))
}

pub fn headline(lab: &Lab) -> Result<Section> {
    let network = dnn(MIN_MAX)?;
    let [core, floors] = [Part::Core, Part::CoreFloors].map(|part| trials(lab, part, &network));
    let (core, floors, edge) = (core?, floors?, trials(lab, Part::Edge, &scaled(FOREST)?)?);
    let mut table = scores::table("Core DNN");
    table.header.push("On its training scans (paper: 99.7%)".into());
    for (name, measure, trials) in [
        ("Within 1.5 m", Measure::Within150Cm, &core),
        ("Trained on building and floor: both right", Measure::PlaceRight, &floors),
    ] {
        let mut row = scores::row(name, "98.8%", measure, trials.iter().map(|trial| &trial.tested));
        let training = mean_and_variance(trials.iter().map(|trial| trial.training.get(measure))).0;
        row.push(format!("{training:.1}%"));
        table.push(row);
    }
    let with_dropout = network.set_everywhere("input_dropout", DROPOUT);
    let mut routed = scores::table("Core DNN and edge forest together");
    for (remark, core) in [("", core), (", with dropout", trials(lab, Part::Core, &with_dropout)?)]
    {
        let both = core
            .iter()
            .zip(&edge)
            .map(|(core, edge)| Tested::average([&core.tested, &edge.tested]));
        let both: Vec<_> = both.collect();
        for (name, measure) in
            [("Within 1.5 m", Measure::Within150Cm), ("Mean error", Measure::Mean)]
        {
            routed.push(scores::row(&format!("{name}{remark}"), NONE, measure, &both));
        }
    }
    Ok(Section::new("The 98.8%").table(table).text("The 98.8% does not reproduce: the network cannot reach it even on its own training \
         scans, some of which are identical at different points. Trained on building and floor, \
         it comes close to both of the paper's figures, so that may be what was measured.").table(routed).text("The random hold-out flatters the system, whose official error is several times larger. \
         Hiding 30% of the readings in training, which the paper does not do, recovers part of \
         that."))
}
