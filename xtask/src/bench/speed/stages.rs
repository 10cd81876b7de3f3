//! Our side of each library job. `bench speed` and the criterion benchmarks time the same closures.

use std::hint::black_box;
use std::path::Path;

use anyhow::Result;
use wifix::models::{Dnn, Forest, Knn, Svm};
use wifix::nn::Activation;
use wifix::preprocess::{Dbscan, Join, MinMax, Strongest, Unscaled};
use wifix::reduce::{Lda, Pca};
use wifix::{Dataset, Features, Learner, Model, Run, Site, Survey, TransformLearner, Zones};

const EPOCH_ROWS: usize = 16_000;
/// Setting up and packing a network is not part of an epoch, so it is spread over several.
const EPOCHS_TIMED: usize = 5;
const SINGLE_FIXES: usize = 200;
const SVM_ROWS_A_ZONE: usize = 380;

/// Something to time.
pub struct Job<'a> {
    /// The name under which the peers report it too.
    pub key: &'static str,
    /// How many fixes or epochs one call does.
    pub units: usize,
    /// Does the work once.
    pub call: Box<dyn Fn() -> Result<()> + 'a>,
}

/// One site in every form that a job needs.
pub struct Inputs {
    raw: Features,
    levels: Dataset,
    queries: Features,
    zoned: Dataset,
    svm_rows: Dataset,
    svm_queries: Features,
}

impl Inputs {
    /// Scales and reduces a survey and its test scans.
    pub fn new(survey: &Survey, scans: &Survey) -> Result<Self> {
        let (site, readings) = Site::learn(survey)?;
        let run = Run::default();
        let scaler = MinMax {}.fit(&readings, &run)?;
        let levels = readings.with_features(scaler.apply(readings.features())?)?;
        let queries = scaler.apply(&site.features(scans))?;
        let zoned = Zones::of(&levels, Lda::default().groups).relabel(&levels)?;
        let parts: Vec<Box<dyn TransformLearner>> = vec![
            Box::new(Lda { components: 5, variance: 0.9, ..Lda::default() }),
            Box::new(Strongest::default()),
        ];
        let reducer = Join { parts }.fit(&levels, &run)?;
        // Few enough that our SVM, like the peer's, trains on every one.
        let thinned = |rows: Vec<usize>| {
            rows.clone().into_iter().step_by(rows.len().div_ceil(SVM_ROWS_A_ZONE))
        };
        let svm_rows =
            zoned.select(&Vec::from_iter(zoned.classes().rows().into_iter().flat_map(thinned)));
        Ok(Self {
            raw: Unscaled { unheard: 100.0 }.fit(&readings, &run)?.apply(readings.features())?,
            svm_rows: svm_rows.with_features(reducer.apply(svm_rows.features())?)?,
            svm_queries: reducer.apply(&queries)?,
            levels,
            queries,
            zoned,
        })
    }

    /// Writes the same numbers for the peers, dense, as `NAME_WIDTH.f32`; width 0 marks classes.
    pub fn write_arrays(&self, folder: &Path) -> Result<()> {
        let rows = |name, features: &Features| (name, features.width(), features.to_dense());
        let classes = |name, data: &Dataset| {
            (name, 0, data.targets().iter().map(|&class| class as f32).collect())
        };
        let arrays = [
            rows("raw", &self.raw),
            rows("levels", self.levels.features()),
            rows("queries", &self.queries),
            rows("svm-rows", self.svm_rows.features()),
            rows("svm-queries", &self.svm_queries),
            classes("classes", &self.levels),
            classes("zones", &self.zoned),
            classes("svm-zones", &self.svm_rows),
        ];
        for (name, width, cells) in arrays {
            std::fs::write(
                folder.join(format!("{name}_{width}.f32")),
                Vec::from_iter(cells.into_iter().flat_map(f32::to_ne_bytes)),
            )?;
        }
        Ok(())
    }

    /// The stored size of the forest.
    pub fn forest_bytes(&self) -> Result<usize> {
        Ok(wifix::store::to_bytes(&forest().fit(&self.levels, &Run::default())?)?.len())
    }

    /// Every job. Those that predict fit their model here, outside the timing.
    pub fn jobs(&self) -> Result<Vec<Job<'_>>> {
        let epoch_rows = self.levels.select(&Vec::from_iter(0..self.levels.len().min(EPOCH_ROWS)));
        let dnn = |epochs| Dnn {
            layers: vec![256, 128, 64, 128, 128],
            activation: Activation::Relu,
            learning_rate: 0.002,
            input_dropout: Some(0.0),
            epochs,
            ..Dnn::default()
        };
        let fit = |learner: &dyn Learner, data| learner.fit(data, &Run::default());
        let (forest, knn) = (forest(), Knn { k: 13, ..Knn::default() });
        let svm = Svm::default();
        let network = dnn(30).fit(&epoch_rows, &Run::default())?;
        let same_network = wifix::store::from_bytes(&wifix::store::to_bytes(&network)?)?;
        let dbscan = Dbscan { radius: Some(227.0), min_points: 2, ..Dbscan::default() };
        Ok(vec![
            one_by_one("forest-one", fit(&forest, &self.levels)?, &self.queries),
            one_by_one("dnn-one", network, &self.queries),
            batch("dnn-batch", same_network, &self.queries),
            one_by_one("knn-one", fit(&knn, &self.levels)?, &self.queries),
            batch("knn-batch", fit(&knn, &self.levels)?, &self.queries),
            batch("svm-batch", fit(&svm, &self.svm_rows)?, &self.svm_queries),
            job("dbscan", 1, move || dbscan.cluster(&self.raw, &Run::default())),
            job("forest-fit", 1, move || fit(&forest, &self.levels)),
            job("dnn-epoch", EPOCHS_TIMED, move || {
                dnn(EPOCHS_TIMED).fit(&epoch_rows, &Run::default())
            }),
            job("lda-fit", 1, || Lda::default().project(&self.levels)),
            job("pca-fit", 1, || Pca::default().project(self.levels.features())),
            job("svm-fit", 1, move || fit(&svm, &self.svm_rows)),
        ])
    }
}

/// As large as the area-segmentation paper's.
fn forest() -> Forest {
    Forest { trees: 22, ..Forest::default() }
}

fn job<'a, T>(
    key: &'static str,
    units: usize,
    call: impl Fn() -> Result<T, wifix::StageError> + 'a,
) -> Job<'a> {
    Job { key, units, call: Box::new(move || Ok(black_box(call()).map(drop)?)) }
}

/// A stage predicts on the calling thread.
fn batch<'a>(key: &'static str, model: Box<dyn Model>, queries: &'a Features) -> Job<'a> {
    job(key, queries.len(), move || model.predict(queries))
}

fn one_by_one<'a>(key: &'static str, model: Box<dyn Model>, queries: &Features) -> Job<'a> {
    let rows: Vec<Features> =
        (0..queries.len().min(SINGLE_FIXES)).map(|row| queries.select([row])).collect();
    job(key, rows.len(), move || {
        rows.iter().try_for_each(|row| black_box(model.predict(row)).map(drop))
    })
}
