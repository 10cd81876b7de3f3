//! The SVM and DNN paper, on the public sites that are most like its own.

mod design;
mod scenarios;

use anyhow::Result;
use wifix::{Run, Split, Survey};

use super::Paper;
use super::lab::{HELD_OUT, Lab, sample};
use super::recipe::Recipe;

pub const PAPER: Paper = Paper {
    title: "The SVM and DNN paper",
    protocol: &[
        "This paper's survey is private, so no figure here is measured on its data. HCXY and SYL \
         stand in for its building and Murdoch for its outdoor area; Murdoch's metre is one grid \
         cell, of unverified size. The paper tests at unknown locations, so a fifth of the surveyed \
         points is held out whole. The official test is each site's own test file, and user 4 at \
         Murdoch.",
        "The pipeline is the built-in svm-dnn, uncalibrated. To save time, at most 1,200 of the \
         held-out scans and of the official ones are scored, the official test uses the models that \
         were trained on four fifths of the points, Table 1 and Figures 2 and 3 leave out the \
         imputer, and Figure 3 uses one run.",
    ],
    experiments: &[
        ("svm-figure-2", design::components),
        ("svm-figure-3", design::layers),
        ("svm-table-1", design::zones),
        ("svm-table-2", scenarios::indoors),
        ("svm-table-3", scenarios::outdoors),
        ("svm-imputer", scenarios::imputer),
        ("svm-time", scenarios::times),
    ],
};

/// A site's name in [`crate::surveys`], and in the report.
type Place = (&'static str, &'static str);

const INDOORS: [Place; 2] = [("hcxy", "HCXY"), ("syl", "SYL")];
const OUTDOORS: Place = ("murdoch", "Murdoch");
const PLACES: [Place; 3] = [INDOORS[0], INDOORS[1], OUTDOORS];
const SCORED_SCANS: usize = 1200;

fn recipe(has_imputer: bool) -> Result<Recipe> {
    let recipe = Recipe::built_in("svm-dnn")?;
    Ok(if has_imputer { recipe } else { recipe.without("imputer") })
}

/// The scans to train on, those at held-out points, and the official ones.
fn scans(lab: &Lab, site: &'static str, seed: u64) -> Result<[Survey; 3]> {
    let site = lab.site(site)?;
    let (train, held_out) = Split::Point.survey(&site.survey, HELD_OUT, &Run::seeded(seed))?;
    Ok([train, sample(&held_out, SCORED_SCANS), sample(&site.test, SCORED_SCANS)])
}
