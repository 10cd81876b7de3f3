//! A fix agrees with itself.

use rand::RngExt;
use wifix_core::{
    Answer, Certainty, Fix, Labels, Position, Result, Run, Scan, Site, Survey, distance,
};

fn site(labels: impl IntoIterator<Item = Labels>) -> Result<Site> {
    let scans = labels.into_iter().map(|labels| Scan::new([("a", -50.0)]).with(labels));
    Ok(Site::learn(&Survey::from_iter(scans))?.0)
}

fn position(fix: &Fix) -> [f64; 2] {
    match fix.best_guess.as_ref().and_then(|guess| guess.position) {
        Some(Position::Metres { x, y }) => [x, y],
        _ => [f64::NAN; 2],
    }
}

/// A point on one floor of the west building, and on two of the east one, 100 m away.
fn two_buildings() -> Result<Site> {
    site([("west", "0", 0.0), ("east", "0", 100.0), ("east", "1", 102.0)].map(
        |(building, floor, x)| Labels {
            building: Some(building.into()),
            floor: Some(floor.into()),
            ..Labels::at(x, 0.0)
        },
    ))
}

#[test]
fn the_position_is_in_the_building_that_is_named() -> Result<()> {
    let site = two_buildings()?;
    // The likeliest floor is in the west, and most of the probability is in the east.
    let divided = Answer::from_weights([(0, 0.4), (1, 0.3), (2, 0.3)]);
    let contradicted =
        Answer { position: Some(site.points()[1].xy), ..Answer::from_weights([(0, 1.0)]) };
    for answer in [divided, contradicted] {
        let fix = site.fix(&answer)?;
        assert_eq!(fix.location().and_then(|it| it.building.clone()), Some("west".into()));
        assert!(position(&fix)[0].abs() < 0.01, "{fix:?}");
    }
    Ok(())
}

#[test]
fn doubt_between_floors_of_one_building_leaves_the_position_alone() -> Result<()> {
    let site = two_buildings()?;
    let answer = Answer {
        position: Some(site.points()[2].xy),
        ..Answer::from_weights([(1, 0.6), (2, 0.4)])
    };
    assert!((position(&site.fix(&answer)?)[0] - 102.0).abs() < 0.01);
    Ok(())
}

#[test]
fn the_position_is_in_the_room_that_is_named() -> Result<()> {
    // Nine rooms of 4 m a side, with four points each.
    let room = |[x, y]: [f64; 2]| [x, y].map(|metres| (metres / 4.0).floor().to_string()).join(" ");
    let site = site((0..36).map(|point| {
        let [x, y] = [point % 6, point / 6].map(|step| 1.0 + 2.0 * f64::from(step));
        Labels { place: Some(room([x, y]).into()), ..Labels::at(x, y) }
    }))?;
    let (mut rng, mut moved) = (Run::seeded(1).rng(), 0);
    for _ in 0..500 {
        let answer =
            Answer::from_weights([(); 5].map(|()| (rng.random_range(0..36), rng.random())));
        let (fix, free) = (site.fix(&answer)?, answer.decide(site.points())?.xy);
        assert_eq!(
            fix.location().and_then(|it| it.place.clone()),
            Some(room(position(&fix)).into())
        );
        let confined = position(&fix).map(|metres| metres as f32 - 6.0);
        moved += usize::from(distance(confined, free) > 0.01);
    }
    assert!((50..450).contains(&moved), "{moved} positions were moved");
    Ok(())
}

#[test]
fn alternatives_share_only_the_chance_of_another_area() -> Result<()> {
    let site = site(["hall", "den", "loft"].map(Labels::place))?;
    let certainty = Certainty { confidence: 0.8, other_areas: 0.004, radius: None, unknown: false };
    let answer = Answer::from_weights([(0, 0.96), (1, 0.03), (2, 0.01)]);
    let fix = site.fix(&Answer { certainty: Some(certainty), ..answer })?;
    let chances = fix.alternatives.iter().map(|other| (1e4 * other.probability).round());
    assert_eq!(Vec::from_iter(chances), [30.0, 10.0]);
    Ok(())
}
