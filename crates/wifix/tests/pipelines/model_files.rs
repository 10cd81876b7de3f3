use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use wifix::sim::Simulation;
use wifix::{Fix, Locator, Pipeline, Run, Scan, Survey};

use crate::Outcome;

const HEADER_BYTES: usize = 24;

#[test]
fn every_built_in_pipeline_repeats_itself_and_survives_saving() -> Outcome {
    let site = Simulation::home(1);
    let (survey, visits) = (site.survey(5), site.visits(30));
    let folder = tempfile::tempdir()?;
    for name in Pipeline::names() {
        let train = || Pipeline::built_in(name)?.train(&survey, &Run::seeded(5));
        let (locator, path) = (train()?, folder.path().join(name));
        assert_eq!(locator.to_bytes()?, train()?.to_bytes()?, "{name}");
        locator.save(&path)?;
        assert_eq!(Locator::load(&path)?.locate(&visits)?, locator.locate(&visits)?, "{name}");
        assert_eq!(locator.locate_one(&Scan::new([("a stranger", -40.0)]))?, Fix::NO_SIGNAL);
    }
    Ok(())
}

#[test]
fn a_scan_that_hears_only_access_points_that_are_down_has_no_signal() -> Outcome {
    let locator =
        Pipeline::built_in("knn")?.train(&Simulation::home(1).survey(5), &Run::default())?;
    let scans = Survey::from_iter([Scan::new([(&locator.site().access_points()[0], -50.0)])]);
    assert!(locator.locate_without(&scans, &[1])?[0].best_guess.is_some());
    assert_eq!(locator.locate_without(&scans, &[0])?, [Fix::NO_SIGNAL]);
    Ok(())
}

/// Each stored file, with the fixes that it gave when it was written.
#[test]
fn models_of_every_format_version_answer_as_they_did() -> Outcome {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored");
    for version in 1..=Locator::FORMAT_VERSION {
        let folder = stored.join(format!("v{version}"));
        for name in ["fusion", "every-stage"] {
            let locator = Locator::load(folder.join(format!("{name}.model")))?;
            let read = |file: &str| wifix::ingest::read(&stored.join(file), &Default::default());
            let fixes = locator.locate(&read("v1/simulated-survey.jsonl")?.survey)?;
            let expected = std::fs::read_to_string(folder.join(format!("{name}.jsonl")))?;
            assert_eq!(fixes.len(), expected.lines().count());
            for (fix, line) in fixes.iter().zip(expected.lines()) {
                let (now, then) =
                    (wifix::FixRecord::new(0, fix, true), line.parse::<serde_json::Value>()?);
                assert_eq!(
                    (Some(now.status), now.place),
                    (then["status"].as_str(), then["place"].as_str())
                );
                // Processors round differently.
                for (value, key) in [(now.x, "x"), (now.y, "y"), (now.radius, "radius")] {
                    assert!(
                        value.zip(then[key].as_f64()).is_some_and(|(a, b)| (a - b).abs() < 0.05),
                        "{name}: {key} of {line}"
                    );
                }
            }
        }
    }
    Ok(())
}

/// The checksum catches accidents. This is about bytes that pass it.
#[test]
fn a_forged_model_is_refused_or_answers_but_never_panics() -> Outcome {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored");
    let scans =
        wifix::ingest::read(&stored.join("v1/simulated-survey.jsonl"), &Default::default())?
            .survey
            .select(0..3);
    let cases = std::env::var("WIFIX_FORGERIES").map_or(Ok(1000), |count| count.parse())?;
    for name in
        ["v1/fusion.model", "v1/every-stage.model", "v2/fusion.model", "v2/every-stage.model"]
    {
        let whole = std::fs::read(stored.join(name))?;
        let config = Config {
            cases,
            rng_seed: RngSeed::Fixed(3),
            failure_persistence: None,
            ..Config::default()
        };
        let changes = prop::collection::vec((HEADER_BYTES..whole.len(), any::<u8>()), 1..3);
        TestRunner::new(config).run(&changes, |changes| {
            let mut bytes = whole.clone();
            changes.into_iter().for_each(|(at, byte)| bytes[at] = byte);
            prop_assert_eq!(Locator::from_bytes(&bytes).is_ok(), bytes == whole);
            let sum = crc32fast::hash(&bytes[HEADER_BYTES..]).to_le_bytes();
            bytes[HEADER_BYTES - sum.len()..HEADER_BYTES].copy_from_slice(&sum);
            if let Ok(fixes) =
                Locator::from_bytes(&bytes).and_then(|locator| locator.locate(&scans))
            {
                prop_assert_eq!(fixes.len(), scans.len());
            }
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn a_frame_of_scans_gives_a_frame_of_their_fixes() -> Outcome {
    use wifix::ingest::{polars::df, read_frame};

    let survey = df!("room" => ["hall", "den"], "p" => [-40, -80], "q" => [-80, -40])?;
    let survey = read_frame(&survey, &Default::default())?.survey;
    let locator = Pipeline::built_in(Pipeline::DEFAULT)?.train(&survey, &Run::default())?;
    let fixes = locator.locate_frame(&df!("q" => [Some(-41), None], "p" => [Some(-79), None])?)?;
    assert_eq!(Vec::from_iter(fixes["place"].str()?.iter()), [Some("den"), None]);
    Ok(())
}
