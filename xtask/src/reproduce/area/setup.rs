//! The scans and the models of the area-segmentation paper.

use std::collections::HashSet;

use anyhow::Result;
use rand::seq::SliceRandom;
use wifix::eval::Figure;
use wifix::experiment::{Division, HoldOut, Task};
use wifix::preprocess::{Clustering, Dbscan, Reading, Unscaled};
use wifix::{Features, Fold, Labels, Pipeline, Region, Run, Site, Split, Survey, TransformLearner};

use crate::reproduce::lab::Lab;
use crate::reproduce::scores::Trial;

pub const SITE: &str = "uji";
pub const RADIUS: f32 = 227.0;
pub const MIN_POINTS: usize = 2;
/// What the file has for "not heard", which the paper's radius implies was left in.
const UNHEARD: f32 = 100.0;

/// A model, and the values to try for what the paper leaves open.
#[derive(Clone, Copy, PartialEq)]
pub struct Model(&'static str, &'static str);

const AUTOENCODER: &str = "{ type = 'autoencoder', layers = [256, 128, 64], input_dropout = 0 }";
pub const DNN: Model = Model(
    "type = 'dnn', layers = [128, 128], learning_rate = 0.007, epochs = 150, input_dropout = 0",
    "dnn.weight_decay = [0, 0.03, 0.3]",
);
pub const FOREST: Model =
    Model("type = 'forest', trees = 22", "forest.columns_tried = [8, 22, 64]");
pub const BOOSTING: Model = Model(
    "type = 'boosting', classify = true",
    "boosting.max_depth = [8, 32]\nboosting.learning_rate = [0.1, 0.3]",
);
pub const MLP: Model = Model("type = 'mlp'", "mlp.learning_rate = [0.003, 0.01, 0.03]");
pub const KNN: Model =
    Model("type = 'knn'", "knn.k = [1, 3, 5]\nknn.metric = ['euclidean', 'manhattan']");
pub const ELASTIC_NET: Model =
    Model("type = 'elastic-net'", "elastic-net.penalty = [1e-5, 1e-4, 1e-3]");
pub const LASSO: Model = Model("type = 'lasso'", "lasso.penalty = [1e-5, 1e-4, 1e-3]");
pub const BAYESIAN: Model = Model("type = 'bayesian'", "");

/// The scans that a model is trained and tested on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Part {
    Whole,
    Core,
    Edge,
}

/// What the paper's accuracy is taken to mean: the point within 1.5 m, or the building and floor.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Target {
    Points,
    Floors,
}

/// A pipeline, with the settings that were chosen for it.
pub struct Chosen {
    pub setting: String,
    pub pipeline: Pipeline,
}

impl Target {
    pub const BOTH: [Self; 2] = [Self::Points, Self::Floors];

    pub fn figure(self) -> Figure {
        if self == Self::Points { Figure::WITHIN_1_5_M } else { Figure::PLACE }
    }

    pub fn name(self) -> &'static str {
        if self == Self::Points { "Within 1.5 m" } else { "Building and floor" }
    }

    /// A model on min-max readings, at its best open settings.
    pub fn model(self, lab: &Lab, part: Part, Model(model, open): Model) -> Result<Chosen> {
        let reducer = if model == DNN.0 { AUTOENCODER } else { "" };
        let pipeline = Pipeline::from_toml(&format!(
            "type = 'likeliest'\n[model]\ntype = 'branch'\n\
             transforms = [{{ type = 'min-max' }}, {reducer}]\nmodel = {{ {model} }}"
        ))?;
        self.choose(lab, part, &pipeline, open)
    }

    /// Chooses on the half of the scans that no run holds out.
    pub fn choose(self, lab: &Lab, part: Part, pipeline: &Pipeline, open: &str) -> Result<Chosen> {
        let [survey, _] = self.scans(lab, part)?;
        let hold_out = HoldOut { split: Split::Random, ..HoldOut::default() };
        let mut task = Task::held_out(survey.select(halves(&survey).train), hold_out, [0])?;
        task.decided_by = Some(self.figure());
        let candidate =
            lab.candidate(&format!("{part:?} {self:?}"), pipeline)?.sweep(&open.parse()?)?;
        let (setting, pipeline) = &candidate.variants()[lab.runner.choose(&task, &candidate)?.best];
        Ok(Chosen { setting: setting.clone(), pipeline: pipeline.clone() })
    }

    /// The first `runs` runs. Each holds out a random fifth, from the other half of the scans.
    pub fn trials(
        self,
        lab: &Lab,
        part: Part,
        pipeline: &Pipeline,
        runs: u64,
    ) -> Result<Vec<Trial>> {
        let [survey, official] = self.scans(lab, part)?;
        let division = |seed| {
            let mut drawn = halves(&survey).test;
            drawn.shuffle(&mut Run::seeded(seed).part(1).rng());
            drawn.truncate((HoldOut::SHARE * survey.len() as f64) as usize);
            let drawn: HashSet<usize> = drawn.into_iter().collect();
            Division { seed, fold: 1, rows: Fold::new(survey.len(), |scan| drawn.contains(&scan)) }
        };
        let divisions = (0..runs).map(division).collect();
        lab.trials(
            &format!("{part:?} {self:?}"),
            pipeline,
            &Task::divided(survey, divisions)?,
            &official,
        )
    }

    /// A part of the survey, and the same part of the official test scans.
    pub fn scans(self, lab: &Lab, part: Part) -> Result<[Survey; 2]> {
        let site = lab.site(SITE)?;
        let regions = lab.cached("regions", || regions(&site.survey, &site.test))?;
        Ok([(&site.survey, &regions[0]), (&site.test, &regions[1])].map(|(scans, regions)| {
            let is_wanted =
                |&scan: &usize| part == Part::Whole || regions[scan] == format!("{part:?}");
            let mut scans = scans.select((0..scans.len()).filter(is_wanted));
            for labels in scans.labels_mut().iter_mut().filter(|_| self == Self::Floors) {
                *labels = Labels::place(&format!("{:?} {:?}", labels.building, labels.floor));
            }
            scans
        }))
    }
}

fn halves(survey: &Survey) -> Fold {
    let mut rng = Run::default().rng();
    let draws = Vec::from_iter((0..survey.len()).map(|_| rand::RngExt::random(&mut rng)));
    Fold::new(survey.len(), |scan| draws[scan])
}

/// The region of each surveyed scan, and of each test scan's nearest one that is not noise.
fn regions(survey: &Survey, test: &Survey) -> wifix::Result<[Vec<String>; 2]> {
    let regions = cluster(&raw_cells(survey)?, RADIUS, MIN_POINTS)?.regions(Reading::Label);
    let names = Vec::from_iter(regions.iter().map(|region| format!("{region:?}")));
    let mut named = survey.clone();
    named.labels_mut().iter_mut().zip(&names).for_each(|(it, name)| *it = Labels::place(name));
    let named = named.select((0..named.len()).filter(|&scan| regions[scan] != Region::Noise));
    let nearest =
        "type = 'branch'\ntransforms = [{ type = 'min-max' }]\nmodel = { type = 'knn', k = 1 }";
    let fixes = Pipeline::from_toml(nearest)?.train(&named, &Run::default())?.locate(test)?;
    let routed = fixes.into_iter().map(|fix| Some(fix.best_guess?.place?.to_string()));
    Ok([names, routed.map(Option::unwrap_or_default).collect()])
}

/// Every row of the file as it is, including those that hear nothing.
pub fn raw_cells(survey: &Survey) -> wifix::Result<Features> {
    let (site, data) = Site::learn(survey)?;
    Ok(Unscaled { unheard: UNHEARD }.fit(&data, &Run::default())?.apply(&site.features(survey))?)
}

pub fn cluster(cells: &Features, radius: f32, min_points: usize) -> wifix::Result<Clustering> {
    let dbscan = Dbscan { radius: Some(radius), min_points, ..Dbscan::default() };
    Ok(dbscan.cluster(cells, &Run::default())?)
}
