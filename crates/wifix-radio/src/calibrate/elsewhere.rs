//! What scans from nowhere surveyed sound like, learnt by leaving parts of the survey out.

use rand::RngExt;
use rayon::prelude::*;
use wifix_core::{Dataset, Features, Fold, Result, Rng, Run};
use wifix_math::stats::quantile;

use super::conditions::{Condition, imitate, sample};
use super::quality::Quality;
use crate::Fingerprints;

/// The parts that are left out in turn, at most, and their scans in all.
const PARTS: usize = 5;
const SCANS: usize = 2500;
/// On a single level, this share of the survey at one side is left out. Its outer half is tested,
/// since the rest is too close to what stays.
const SIDE: f64 = 0.4;
/// This many more scans are made up, to stand for those from far away.
const SCRAMBLED: usize = 150;

/// The quality of scans from outside a survey, and the condition of each. `whole` has its fingerprints.
pub(super) fn qualities(
    data: &Dataset,
    whole: &Fingerprints,
    run: &Run,
) -> Result<Vec<(Quality, Condition)>> {
    let folds = left_out(data);
    let of_fold = |(number, Fold { train, test }): (usize, &Fold)| {
        let mut rng = run.part(number).rng();
        let rows = sample(test, SCANS / folds.len(), &mut rng);
        let imitated = imitate(data, &rows, train, &mut rng)?;
        let qualities = Quality::of_each(
            imitated.scans.features(),
            &Fingerprints::of_survey(&data.select(train))?,
        );
        let conditions = imitated.sources.iter().map(|source| source.1);
        Ok(Vec::from_iter(qualities.into_iter().zip(conditions)))
    };
    let mut all = folds.par_iter().enumerate().map(of_fold).collect::<Result<Vec<_>>>()?.concat();
    let scrambled = Quality::of_each(&scrambled(data, &mut run.rng()), whole);
    all.extend(scrambled.into_iter().map(|quality| (quality, Condition::Partial)));
    Ok(all)
}

/// Floors if there are several, else places if there are no coordinates, else the site's sides.
fn left_out(data: &Dataset) -> Vec<Fold> {
    let by = |part: &dyn Fn(usize) -> u32| {
        let mut parts = Vec::from_iter((0..data.len()).map(part));
        parts.sort_unstable();
        parts.dedup();
        // Parts that are left out together are far apart in number, and so mostly on the ground.
        let rank = |row: usize| parts.partition_point(|&other| other < part(row));
        let fold = |number| Fold::new(data.len(), |row| rank(row) % PARTS == number);
        Vec::from_iter((0..parts.len().min(PARTS)).map(fold))
    };
    let side = |[east, north]: [f32; 2]| {
        let along = |row: usize| east * data.point(row).xy[0] + north * data.point(row).xy[1];
        let [inner, outer] = [SIDE, SIDE / 2.0]
            .map(|share| quantile((0..data.len()).map(along), 1.0 - share).unwrap_or_default());
        let rows =
            |keep: &dyn Fn(f32) -> bool| (0..data.len()).filter(|&row| keep(along(row))).collect();
        Fold { train: rows(&|at| at < inner), test: rows(&|at| at >= outer) }
    };
    let mut folds = match by(&|row| data.point(row).level) {
        _ if !data.points().has_coordinates() => by(&|row| data.point(row).area),
        levels if levels.len() > 1 => levels,
        _ => [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]].map(side).into(),
    };
    folds.retain(|fold| fold.train.iter().any(|&row| !data.features().row(row).values.is_empty()));
    folds
}

/// Scans whose readings are given to the wrong access points.
fn scrambled(data: &Dataset, rng: &mut Rng) -> Features {
    let (survey, width) = (data.features(), data.features().width() as u32);
    let mut scans = Features::sparse(survey.width());
    for row in sample(&Vec::from_iter(0..data.len()), SCRAMBLED, rng) {
        let shift = rng.random_range(1..width.max(2));
        scans.push(survey.row(row).iter().map(|(column, dbm)| ((column + shift) % width, dbm)));
    }
    scans
}
