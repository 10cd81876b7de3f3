use proptest::prelude::*;
use wifix_core::{Labels, Run, Scan, Split, Survey};

fn survey() -> Survey {
    let labels = |scan: u32| Labels {
        device: Some(format!("phone {}", scan % 7).into()),
        time: Some(f64::from(scan / 2)),
        ..Labels::at(f64::from(scan % 20), 0.0)
    };
    (0..100).map(|scan| Scan::new([("a", -50.0)]).with(labels(scan))).collect()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_split_loses_no_scan_and_leaks_no_group(seed: u64, share in 0.1..0.6) {
        for split in [Split::Random, Split::Point, Split::Device, Split::Time] {
            let (train, test) = split.survey(&survey(), share, &Run::seeded(seed))?;
            prop_assert_eq!(train.len() + test.len(), 100);
            prop_assert!((test.len() as f64 / 100.0 - share).abs() < 0.16);
            let leaks = |a: &Labels, b: &Labels| match split {
                Split::Random => a == b,
                Split::Device => a.device == b.device,
                Split::Time => a.time >= b.time,
                _ => a.position == b.position,
            };
            prop_assert!(train.labels().iter().all(|a| test.labels().iter().all(|b| !leaks(a, b))));
        }
    }
}

#[test]
fn a_split_that_the_labels_cannot_give_is_refused() {
    let survey: Survey =
        (0..4).map(|x| Scan::new([("a", -50.0)]).with(Labels::at(x.into(), 0.0))).collect();
    for (split, cause) in [(Split::Device, "too few devices"), (Split::Time, "no time")] {
        let refusal = split.survey(&survey, 0.5, &Run::default());
        assert!(refusal.is_err_and(|error| error.to_string().contains(cause)));
    }
}

/// Thirty walks along one corridor, an hour apart, each with its own `group`.
fn walked() -> Survey {
    let labels = |scan: u32| Labels {
        time: Some(f64::from(scan / 10 * 3600 + scan % 10 * 2)),
        group: Some((scan / 10).to_string().into()),
        ..Labels::at(f64::from(scan % 10), f64::from(scan / 10) / 100.0)
    };
    (0..300).map(|scan| Scan::new([("a", -50.0)]).with(labels(scan))).collect()
}

#[test]
fn a_walked_survey_is_held_out_and_resampled_by_walk() -> wifix_core::Result<()> {
    assert_eq!(
        [walked(), survey()].map(|it| Split::Auto.resolved(&it)),
        [Split::Stretch, Split::Point]
    );
    for split in [Split::Auto, Split::Group] {
        let (train, test) = split.survey(&walked(), 0.2, &Run::default())?;
        assert_eq!(test.len(), 60);
        assert!(train.labels().iter().all(|a| test.labels().iter().all(|b| a.group != b.group)));
    }
    let clusters = Split::Auto.clusters(&walked())?;
    assert!(clusters.chunk_by(|a, b| a == b).map(<[_]>::len).eq([10; 30]));
    Ok(())
}

#[test]
fn folds_test_every_scan_once_and_keep_every_place() -> wifix_core::Result<()> {
    let scan =
        |number: u32| Scan::new([("a", -50.0)]).with(Labels::place(&(number / 25).to_string()));
    let rooms: Survey = (0..100).map(scan).collect();
    let splits = [Split::Random, Split::Point, Split::Stretch, Split::Device, Split::Time];
    for (split, scans) in
        splits.map(|it| (it, survey())).into_iter().chain([(Split::Auto, rooms.clone())])
    {
        let folds = split.folds(&scans, 5, &Run::default())?;
        let mut tested = Vec::from_iter(folds.iter().flat_map(|fold| fold.test.clone()));
        tested.sort_unstable();
        assert!(tested.into_iter().eq(0..100) && folds.len() == 5, "{split:?}");
    }
    let second = &Split::Auto.folds(&rooms, 5, &Run::default())?[1].test;
    assert_eq!(second[..6], [5, 6, 7, 8, 9, 30]);
    assert!(
        Split::Device
            .folds(&survey(), 8, &Run::default())
            .is_err_and(|it| it.to_string().contains("too few devices for 8"))
    );
    Ok(())
}
