//! The SVM and DNN paper, on the public sites that are most like its own.

mod design;
mod scenarios;

use anyhow::Result;
use wifix::experiment::{HoldOut, Task};
use wifix::{Pipeline, Split};

use super::Paper;
use super::lab::Lab;

pub const PAPER: Paper = Paper {
    title: "The SVM and DNN paper",
    protocol: &[
        "This paper's survey is private, so no figure here is measured on its data. HCXY and SYL \
         stand in for its building and Murdoch for its outdoor area; Murdoch's metre is one grid \
         cell, of unverified size. The paper tests at unknown locations, so a fifth of the surveyed \
         points is held out whole. The official test is each site's own test file, and user 4 at \
         Murdoch.",
        "The pipeline is the built-in svm-dnn, uncalibrated. To save time, the scenarios score at \
         most 1,200 of the held-out scans and of the official ones, the official test uses the models that \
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

/// The built-in pipeline without its calibration, which the paper lacks and which moves no fix.
fn pipeline(has_imputer: bool) -> Result<Pipeline> {
    Ok(Pipeline::built_in("svm-dnn")?.edited(|kind, stage| {
        if kind == "calibrate" {
            stage.remove("trials");
            stage["type"] = "branch".into();
            let transforms = stage["transforms"].as_array_mut().filter(|_| !has_imputer);
            transforms.into_iter().for_each(|all| all.retain(|it| it["type"] != "imputer".into()));
        }
    })?)
}

/// The first `runs` runs, each of which holds out a fifth of a site's points.
fn task(lab: &Lab, site: &'static str, runs: u64) -> Result<Task> {
    let hold_out = HoldOut { split: Split::Point, ..HoldOut::default() };
    Ok(Task::held_out(lab.site(site)?.survey.clone(), hold_out, 0..runs)?)
}
