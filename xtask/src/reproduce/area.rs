//! The area-segmentation paper, on UJIIndoorLoc.

mod figures;
mod tables;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wifix::eval::Evaluation;
use wifix::preprocess::{Clustering, Dbscan, Reading, Unscaled};
use wifix::{
    Answer, Features, Fix, Labels, Locator, Region, Run, Site, Split, Survey, TransformLearner,
};

use super::Paper;
use super::lab::{HELD_OUT, Lab, sample};
use super::recipe::Recipe;
use super::scores::{Scores, Tested, time_a_fix};

pub const PAPER: Paper = Paper {
    title: "WiFi Indoor Location Based on Area Segmentation",
    protocol: &[
        "The site is UJIIndoorLoc, and a metre here is one unit of its coordinates. Accuracy is \
         the share of scans placed within 1.5 m. As in the paper, DBSCAN divides the whole survey \
         into core and edge, and then a random fifth of each is held out, so repeats of one scan \
         fall on both sides. The official test is the validation file, recorded three months later \
         and mostly off the surveyed points; each of its scans goes to the region of its nearest \
         surveyed scan.",
        "Where the paper is silent we chose a class for each surveyed point, layers of 256, 128 and \
         64 and then two of 128, batches of 256, standard Adam at a falling rate, and no dropout. \
         Every model answers with its likeliest surveyed point; boosting and the linear models, which \
         regress a position, with the nearest. To save time, the official test uses the models that \
         were trained on four fifths of the survey, and Figures 10 to 12 use one run. The built-in \
         area-segmentation pipeline is not this one: it adds dropout and picks its own radius.",
    ],
    experiments: &[
        ("area-figure-7", figures::segmentation),
        ("area-table-1", tables::scaling),
        ("area-table-2", tables::processing),
        ("area-table-3", tables::edge_models),
        ("area-table-4", tables::optimisers),
        ("area-table-5", tables::core_models),
        ("area-figures-9-13", figures::times),
        ("area-figure-10", figures::trees),
        ("area-figures-11-12", figures::learning),
        ("area-headline", tables::headline),
    ],
};

const SITE: &str = "uji";
const RADIUS: f32 = 227.0;
const MIN_POINTS: usize = 2;
/// What the file has for "not heard", which the paper's radius implies was left in.
const UNHEARD: f32 = 100.0;
const SCORED_TRAINING_SCANS: usize = 3000;

const MIN_MAX: &str = "{ type = 'min-max' }";
const AUTOENCODER: &str = "{ type = 'autoencoder', layers = [256, 128, 64], input_dropout = 0 }";
const DNN: &str = "{ type = 'dnn', layers = [128, 128], learning_rate = 0.007, epochs = 150, batch = 256, input_dropout = 0 }";
const FOREST: &str = "{ type = 'forest', trees = 22 }";
const BOOSTING: &str = "{ type = 'boosting' }";
const MLP: &str = "{ type = 'mlp' }";
const KNN: &str = "{ type = 'knn', k = 5, metric = 'euclidean' }";

/// The paper's network after a scaler.
fn dnn(scaler: &str) -> Result<Recipe> {
    Recipe::branch(&[scaler, AUTOENCODER], DNN)
}

/// A model on min-max readings.
fn scaled(model: &str) -> Result<Recipe> {
    Recipe::branch(&[MIN_MAX], model)
}

/// The scans that a model is trained and tested on.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Part {
    Whole,
    Core,
    Edge,
    /// The core, with building and floor in place of positions.
    CoreFloors,
}

/// What one training gave.
#[derive(Serialize, Deserialize)]
struct Trial {
    tested: Tested,
    training: Scores,
    microseconds_a_fix: f64,
    /// The classifier's loss in each epoch.
    losses: Vec<f32>,
}

fn trials(lab: &Lab, part: Part, recipe: &Recipe) -> Result<Vec<Trial>> {
    lab.each_run(|seed| trial(lab, part, recipe, seed))
}

fn trial(lab: &Lab, part: Part, recipe: &Recipe, seed: u64) -> Result<Trial> {
    let [survey, official] = scans(lab, part)?;
    lab.trained(&format!("{SITE}, {part:?}, seed {seed}"), recipe, |pipeline| {
        let (train, held_out) = Split::Random.survey(&survey, HELD_OUT, &Run::seeded(seed))?;
        let (sender, losses) = std::sync::mpsc::channel();
        let run = Run::seeded(seed).on_progress(move |progress| {
            if progress.task == "dnn" {
                _ = sender.send(progress.loss);
            }
        });
        let locator = pipeline.train(&train, &run)?;
        Ok(Trial {
            tested: Tested::by(|scans| score(&locator, scans), &held_out, &official)?,
            training: score(&locator, &sample(&train, SCORED_TRAINING_SCANS))?,
            microseconds_a_fix: time_a_fix(&locator, &held_out)?,
            losses: losses.try_iter().flatten().collect(),
        })
    })
}

/// Scores each scan at its likeliest surveyed point, as the paper's classifiers answer.
fn score(locator: &Locator, scans: &Survey) -> Result<Scores> {
    let site = locator.site();
    let fix = |answer: Option<Answer>| match answer.and_then(|answer| answer.likeliest()) {
        Some(point) => site.fix(&Answer::from_weights([(point, 1.0)])),
        None => Ok(Fix::NO_SIGNAL),
    };
    let fixes = locator.answers(&site.features(scans))?.into_iter().map(fix);
    Ok(Scores::of(&Evaluation::new(scans.labels(), &fixes.collect::<Result<Vec<_>, _>>()?)?))
}

/// A part of the survey, and the same part of the official test scans.
fn scans(lab: &Lab, part: Part) -> Result<[Survey; 2]> {
    let site = lab.site(SITE)?;
    let regions = lab.cached("the regions of the survey and the test scans", || {
        regions(&site.survey, &site.test)
    })?;
    let wanted = name(if part == Part::Edge { Region::Edge } else { Region::Core });
    Ok([(&site.survey, &regions[0]), (&site.test, &regions[1])].map(|(scans, regions)| {
        let is_wanted = |&scan: &usize| part == Part::Whole || regions[scan] == wanted;
        let mut scans = scans.select((0..scans.len()).filter(is_wanted));
        if part == Part::CoreFloors {
            for labels in scans.labels_mut() {
                *labels = Labels::place(&format!("{:?} {:?}", labels.building, labels.floor));
            }
        }
        scans
    }))
}

/// The region of each surveyed scan, and of each test scan's nearest one that is not noise.
fn regions(survey: &Survey, test: &Survey) -> Result<[Vec<String>; 2]> {
    let regions = cluster(&raw_cells(survey)?, RADIUS, MIN_POINTS)?.regions(Reading::Label);
    let mut named = survey.clone();
    for (labels, &region) in named.labels_mut().iter_mut().zip(&regions) {
        *labels = Labels::place(&name(region));
    }
    let named = named.select((0..named.len()).filter(|&scan| regions[scan] != Region::Noise));
    let nearest = scaled(KNN)?.set_in("knn", "k", 1).pipeline()?.train(&named, &Run::default())?;
    let routed =
        nearest.locate(test)?.into_iter().map(|fix| Some(fix.best_guess?.place?.to_string()));
    Ok([regions.into_iter().map(name).collect(), routed.map(Option::unwrap_or_default).collect()])
}

fn name(region: Region) -> String {
    format!("{region:?}")
}

/// Every row of the file as it is, including those that hear nothing.
fn raw_cells(survey: &Survey) -> Result<Features> {
    let (site, data) = Site::learn(survey)?;
    Ok(Unscaled { unheard: UNHEARD }.fit(&data, &Run::default())?.apply(&site.features(survey))?)
}

fn cluster(cells: &Features, radius: f32, min_points: usize) -> Result<Clustering> {
    let dbscan = Dbscan { radius: Some(radius), min_points, ..Dbscan::default() };
    Ok(dbscan.cluster(cells, &Run::default())?)
}
