use wifix_core::{Answer, Error, Labels, Position, Result, Scan, Site, Survey, access_point_id};

fn survey(labels: impl IntoIterator<Item = Labels>) -> Survey {
    labels.into_iter().map(|labels| Scan::new([("a", -50.0)]).with(labels)).collect()
}

#[test]
fn every_spelling_of_a_bssid_is_one_access_point() {
    for name in [
        "0A:1B:2C:03:4E:5F",
        "0a-1b-2c-03-4e-5f",
        "0a1b.2c03.4e5f",
        "0A1B2C034E5F",
        " a:1b:2c:3:4e:5f ",
    ] {
        assert_eq!(access_point_id(name), "0a:1b:2c:03:4e:5f");
    }
}

#[test]
fn large_coordinates_and_degrees_keep_their_millimetres() -> Result<()> {
    let metres = [4_864_921.123, 4_864_950.456].map(|y| Position::Metres { x: -7541.264, y });
    let degrees = [179.9999, -179.9998].map(|lon| Position::Degrees { lat: -16.8, lon });
    for positions in [metres, degrees] {
        let (site, _) = Site::learn(&survey(
            positions.map(|at| Labels { position: Some(at), ..Labels::default() }),
        ))?;
        for (point, surveyed) in (0..).zip(positions) {
            let fix = site.fix(&Answer::from_weights([(point, 1.0)]))?;
            let miss = fix.location().and_then(|location| location.position?.distance(surveyed));
            assert!(miss.is_some_and(|metres| metres < 1e-3), "{miss:?}");
        }
    }
    Ok(())
}

#[test]
fn alternatives_are_ranked_and_named_as_the_survey_wrote_them() -> Result<()> {
    let (site, _) = Site::learn(&survey(["Hall", "Kitchen", "hall", "Study"].map(Labels::place)))?;
    let fix = site.fix(&Answer::from_weights([(0, 0.3), (1, 0.1), (2, 0.6)]))?;
    let ranked = fix.best_guess.iter().chain(fix.alternatives.iter().map(|other| &other.location));
    let names: Vec<_> =
        ranked.flat_map(|location| &location.place).map(|place| place.as_str()).collect();
    assert_eq!(names, ["Study", "Hall", "Kitchen"]);
    Ok(())
}

#[test]
fn a_survey_that_cannot_teach_anything_is_refused() {
    let refusal = |labels: [Labels; 2]| {
        Site::learn(&survey(labels)).map(drop).map_err(|cause| cause.to_string())
    };
    assert_eq!(
        refusal([Labels::at(1.0, 1.0), Labels::at(1.0, 1.0)]),
        Err("every scan is at one point or place; a survey needs at least two".into())
    );
    assert!(
        refusal([Labels::at(1.0, 1.0), Labels::place("hall")])
            .is_err_and(|text| text.contains("scan 2"))
    );
    assert!(
        refusal([Labels::default(), Labels::default()])
            .is_err_and(|text| text.contains("no position"))
    );
    assert!(matches!(Site::learn(&Survey::default()), Err(Error::Empty(_))));
}
