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
                Split::Point => a.position == b.position,
                Split::Device => a.device == b.device,
                Split::Time => a.time >= b.time,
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
