//! The built-in pipelines on public surveys. `WIFIX_DATA` names the folder that holds them.

use std::path::PathBuf;

use wifix::eval::Evaluation;
use wifix::preprocess::{Dbscan, Reading, Unscaled};
use wifix::{Dataset, Pipeline, Region, Run, Segmenter, Site, Survey, TransformLearner};

use crate::Outcome;

const UJI: [&str; 2] = ["uji/trainingData.csv", "uji/validationData.csv"];
const HCXY: [&str; 2] = ["sod/Training_HCXY_AP_30.csv", "sod/Testing_HCXY_AP.csv"];
const SYL: [&str; 2] = ["sod/Training_SYL_AP_30.csv", "sod/Testing_SYL_AP.csv"];

fn read(file: &str) -> Outcome<Survey> {
    let folder = PathBuf::from(std::env::var_os("WIFIX_DATA").ok_or("WIFIX_DATA is not set")?);
    Ok(wifix::ingest::read(&folder.join(file), &Default::default())?.survey)
}

fn assert_within(pipeline: &str, [survey, test]: [&str; 2], metres: f64) -> Outcome<Evaluation> {
    let result = Pipeline::built_in(pipeline)?
        .train(&read(survey)?, &Run::default())?
        .evaluate(&read(test)?)?;
    assert!(
        result.error.is_some_and(|error| error.mean <= metres),
        "{pipeline} on {test}:\n{result}"
    );
    Ok(result)
}

#[test]
#[ignore = "needs the public surveys"]
fn dbscan_gives_the_papers_counts() -> Outcome {
    let survey = read(UJI[0])?;
    // The paper counts the scans that hear nothing too, which training leaves out.
    let readings = Site::learn(&survey)?.0.features(&survey);
    let data = Dataset::with_classes(readings, vec![0; survey.len()])?;
    let raw = Unscaled { unheard: 100.0 }.fit(&data, &Run::default())?.apply(data.features())?;
    let dbscan =
        Dbscan { radius: Some(227.0), min_points: 2, reading: Reading::Label, ..Dbscan::default() };
    let regions = dbscan.segment(&raw, &Run::default())?;
    let count = |wanted| regions.iter().filter(|&&region| region == wanted).count();
    assert_eq!([Region::Core, Region::Edge, Region::Noise].map(count), [10_409, 9_524, 4]);
    Ok(())
}

#[test]
#[ignore = "needs the public surveys"]
fn knn_and_area_segmentation_meet_their_marks() -> Outcome {
    assert_within("knn", UJI, 6.6)?;
    assert_within("area-segmentation", UJI, 13.0).map(drop)
}

#[test]
#[ignore = "needs the public surveys"]
fn the_default_keeps_its_accuracy_and_its_radius() -> Outcome {
    assert_within("fusion", HCXY, 2.15)?;
    assert_within("fusion", SYL, 3.25)?;
    let uji = assert_within("fusion", UJI, 6.1)?;
    let coverage = uji.radius_coverage.ok_or("no radius")?;
    assert!(uji.floor_hit_rate >= Some(0.96) && (0.92..0.98).contains(&coverage), "{uji}");
    Ok(())
}

#[test]
#[ignore = "needs the public surveys"]
fn svm_dnn_meets_its_marks() -> Outcome {
    assert_within("svm-dnn", HCXY, 3.5)?;
    assert_within("svm-dnn", SYL, 4.3)?;
    assert!(assert_within("svm-dnn", UJI, 13.0)?.floor_hit_rate >= Some(0.85));
    Ok(())
}
