//! The filter on made-up answers.

use std::sync::Arc;

use rand::RngExt;
use wifix_core::{
    Answer, Certainty, Fix, Labels, Position, Run, Scan, Site, Status, TrackLearner, TrackModel,
};
use wifix_live::{BayesFilter, TrackLimits, Tracker, smooth};

/// The first point upstairs.
const UPSTAIRS: u32 = 100;

/// Two floors of a corridor with a point at every metre, in rooms that are 10 m long.
///
/// The surveyor's phone says that each metre along it is this far east and north.
fn corridor_walked(moved: Option<[f32; 2]>) -> (Site, Arc<dyn TrackModel>) {
    let scan = |point: u32| {
        let labels = Labels {
            floor: Some((point / UPSTAIRS).to_string().into()),
            place: Some(format!("room {}", point / 10).into()),
            time: Some(point.into()),
            moved,
            ..Labels::at((point % UPSTAIRS).into(), 0.0)
        };
        Scan::new([("beacon", -50.0)]).with(labels)
    };
    let (site, data) = Site::learn(&(0..2 * UPSTAIRS).map(scan).collect()).unwrap();
    let model = BayesFilter::default().fit(&site, &data).unwrap().into();
    (site, model)
}

fn tracker_with(limits: TrackLimits) -> Tracker {
    let (site, model) = corridor_walked(None);
    Tracker::new(&site, model, limits)
}

fn tracker() -> Tracker {
    tracker_with(TrackLimits::default())
}

/// An answer that is sure of a point, but for the room next door where that is near.
fn answer(point: u32) -> Answer {
    let near =
        [(point, 0.6), (point.saturating_sub(1), 0.2), ((point + 1).min(2 * UPSTAIRS - 1), 0.2)];
    let other_areas = if matches!(point % 10, 0 | 9) { 0.2 } else { 0.001 };
    let confidence = Certainty::COVERAGE * (0.999 - other_areas);
    let certainty = Some(Certainty { confidence, other_areas, radius: Some(10.0), unknown: false });
    Answer { certainty, ..Answer::from_weights(near) }
}

fn unknown(point: u32) -> Answer {
    let certainty =
        Certainty { confidence: 0.1, other_areas: 0.0, radius: Some(10.0), unknown: true };
    Answer { certainty: Some(certainty), ..answer(point) }
}

fn labels(device: &str, time: f64) -> Labels {
    Labels { device: Some(device.into()), time: Some(time), ..Labels::default() }
}

fn fix(tracker: &mut Tracker, labels: Labels, answer: Option<Answer>) -> Fix {
    tracker.fixes(&[labels], &[answer]).unwrap().remove(0)
}

/// The fixes of one phone whose scans are this many seconds apart.
fn follow_every(seconds: f64, answers: impl IntoIterator<Item = Answer>) -> Vec<Fix> {
    let mut tracker = tracker();
    let next = |(scan, answer)| {
        fix(&mut tracker, labels("phone", seconds * f64::from(scan)), Some(answer))
    };
    (0..).zip(answers).map(next).collect()
}

fn follow(points: impl IntoIterator<Item = u32>) -> Vec<Fix> {
    follow_every(2.0, points.into_iter().map(answer))
}

fn rooms(fixes: &[Fix]) -> Vec<u32> {
    let room = |fix: &Fix| fix.location()?.place.as_ref()?.as_str()["room ".len()..].parse().ok();
    fixes.iter().map(|fix| room(fix).unwrap()).collect()
}

fn east(fix: &Fix) -> f64 {
    fix.location().unwrap().position.unwrap().distance(Position::Metres { x: 0.0, y: 0.0 }).unwrap()
}

#[test]
fn a_phone_that_has_lain_still_keeps_its_room_and_names_the_other_as_an_alternative() {
    let fixes = follow([9; 60].into_iter().chain([10, 9, 10]));
    assert_eq!(rooms(&fixes), [0; 63]);
    let (confidence, other) = (fixes[62].confidence.unwrap(), &fixes[62].alternatives[0]);
    assert_eq!(other.location.place, Some("room 1".into()));
    assert!(confidence / Certainty::COVERAGE + other.probability <= 1.0001, "{:?}", fixes[62]);
}

#[test]
fn a_jump_is_followed_by_the_third_scan() {
    for goal in [15, 95, UPSTAIRS + 5] {
        let fixes = follow([5; 30].into_iter().chain([goal; 3]));
        assert_eq!(rooms(&fixes)[32], goal / 10);
        assert!((east(&fixes[32]) - f64::from(goal % UPSTAIRS)).abs() < 2.0, "{goal}: {fixes:?}");
    }
}

#[test]
fn a_walker_changes_room_a_step_past_the_door() {
    let walk = || (1..60).step_by(3).filter(|point| !matches!(point % 10, 0 | 9));
    assert_eq!(rooms(&follow(walk())), Vec::from_iter(walk().map(|point| point / 10)));
}

#[test]
fn earlier_scans_count_for_little_after_minutes() {
    let points = [5, 5, 5, UPSTAIRS + 5, 85, 25];
    for (fix, point) in follow_every(120.0, points.map(answer)).iter().zip(points) {
        assert_eq!(rooms(std::slice::from_ref(fix)), [point / 10]);
        assert!((east(fix) - f64::from(point % UPSTAIRS)).abs() < 0.3, "{point}: {fix:?}");
    }
}

#[test]
fn one_unknown_scan_is_put_down_to_chance_and_a_run_of_them_is_not() {
    let answers = "LLLLULLUUUUUUUUUULLL"
        .bytes()
        .map(|kind| if kind == b'L' { answer(5) } else { unknown(5) });
    let fixes = follow_every(2.0, answers);
    assert!(fixes[..8].iter().all(|fix| fix.status == Status::Located));
    assert!(fixes[4].confidence < Some(0.6) && fixes[6].confidence > Some(0.9));
    assert_eq!([fixes[10].status, fixes[19].status], [Status::Unknown, Status::Located]);
    assert_eq!(follow_every(540.0, [answer(5), unknown(5)])[1].status, Status::Unknown);
}

/// The mean error of a phone that goes 2 m along the corridor at each scan and says that it has
/// `moved`: located alone, tracked and smoothed. Every seventh scan has no signal.
fn errors(surveyed: Option<[f32; 2]>, moved: Option<[f32; 2]>) -> [f64; 3] {
    let ((site, model), mut rng) = (corridor_walked(surveyed), Run::seeded(1).rng());
    let (mut truth, mut scans, mut answers) = (Vec::new(), Vec::new(), Vec::new());
    for (phone, step) in (0..20).flat_map(|phone| (5..45_u32).map(move |step| (phone, step))) {
        truth.push(f64::from(2 * step));
        scans.push(Labels { moved, ..labels(&format!("phone {phone}"), 2.0 * f64::from(step)) });
        // Rooms are as unsure as positions here, so the answers spread over them.
        let centre = 2 * step + rng.random_range(0..=4) + rng.random_range(0..=4) - 4;
        let spread = Answer::from_weights((centre - 5..=centre + 5).map(|point| (point, 1.0)));
        let certainty =
            Certainty { confidence: 0.6, other_areas: 0.36, radius: Some(4.0), unknown: false };
        answers.push((step % 7 != 0).then_some(Answer { certainty: Some(certainty), ..spread }));
    }
    let alone = answers
        .iter()
        .map(|answer| answer.as_ref().map_or(Fix::NO_SIGNAL, |it| site.fix(it).unwrap()));
    let tracked =
        Tracker::new(&site, model.clone(), TrackLimits::default()).fixes(&scans, &answers);
    [alone.collect(), tracked.unwrap(), smooth(&site, &model, &scans, &answers).unwrap()].map(
        |fixes| {
            let heard =
                || fixes.iter().zip(&truth).filter(|pair| pair.0.status != Status::NoSignal);
            heard().map(|(fix, truth)| (east(fix) - truth).abs()).sum::<f64>()
                / heard().count() as f64
        },
    )
}

#[test]
fn motion_helps_on_a_turned_map_whether_the_survey_or_the_track_shows_the_turn() {
    for surveyed in [Some([0.0, 1.0]), None] {
        let [alone, tracked, smoothed] = errors(surveyed, Some([0.0, 2.0]));
        assert!(
            tracked < 0.85 * alone && smoothed < 0.85 * tracked,
            "{alone}, {tracked}, {smoothed}"
        );
    }
}

#[test]
fn wrong_motion_costs_little_against_none() {
    let without = errors(Some([0.0, 1.0]), None)[1];
    for moved in [[0.0, -2.0], [2.0, 0.0], [0.0; 2], [500.0, 0.0]] {
        let with = errors(Some([0.0, 1.0]), Some(moved))[1];
        assert!(with < 1.1 * without, "{moved:?}: {with} m against {without} m");
    }
}

#[test]
fn any_scans_give_sound_fixes_and_smoothing_does_not_depend_on_their_order() {
    let ((site, model), mut rng) = (corridor_walked(None), Run::seeded(2).rng());
    let (mut scans, mut answers, mut time) = (Vec::new(), Vec::new(), 0.0);
    for _ in 0..3000 {
        time += 10_f64.powf(rng.random_range(-3.0..2.9));
        let moved =
            rng.random_bool(0.7).then(|| [0, 1].map(|_| rng.random_range(-1.0_f32..9.0).powi(3)));
        scans.push(Labels { moved, ..labels("phone", time) });
        let mut answer =
            [answer, unknown][usize::from(rng.random_bool(0.2))](rng.random_range(0..2 * UPSTAIRS));
        answer.certainty.as_mut().unwrap().radius = Some(10_f32.powf(rng.random_range(-3.0..4.0)));
        answers.push(Some(answer));
    }
    let tracked =
        Tracker::new(&site, model.clone(), TrackLimits::default()).fixes(&scans, &answers).unwrap();
    let smoothed = smooth(&site, &model, &scans, &answers).unwrap();
    for fix in tracked.iter().chain(&smoothed) {
        let others: f32 = fix.alternatives.iter().map(|other| other.probability).sum();
        assert!((0.0..=1.001).contains(&(fix.confidence.unwrap() + others)), "{fix:?}");
        assert!(fix.radius.unwrap().is_normal(), "{fix:?}");
    }
    scans.reverse();
    answers.reverse();
    assert!(smooth(&site, &model, &scans, &answers).unwrap().iter().rev().eq(&smoothed));
}

#[test]
fn a_scan_that_follows_no_other_gets_its_own_fix() {
    let alone = corridor_walked(None).0.fix(&answer(50)).unwrap();
    let untimed = Labels { time: None, ..labels("phone", 0.0) };
    let unnamed = Labels { device: None, ..labels("", 1002.0) };
    for next in [
        labels("other", 1002.0),
        labels("phone", 990.0),
        labels("phone", 1601.0),
        labels("phone", f64::NAN),
        untimed,
        unnamed,
    ] {
        let mut tracker = tracker();
        fix(&mut tracker, labels("phone", 1000.0), Some(answer(5)));
        assert_eq!(fix(&mut tracker, next.clone(), Some(answer(50))), alone, "{next:?}");
    }
}

#[test]
fn the_least_recent_and_the_idle_devices_are_forgotten() {
    let mut tracker = tracker_with(TrackLimits { devices: 64, idle_seconds: 60.0 });
    for number in 0..1000 {
        for device in [&format!("passer-by {number}"), "resident"] {
            fix(&mut tracker, labels(device, 0.0), Some(answer(5)));
            assert!(tracker.device_count() <= 64);
        }
    }

    tracker.set_clock(50.0);
    // A device's own clock cannot keep it, or anyone else, from expiring.
    fix(&mut tracker, labels("resident", 1e10), Some(answer(5)));
    tracker.set_clock(70.0);
    assert_eq!(tracker.device_count(), 1);
    tracker.set_clock(111.0);
    assert_eq!(tracker.device_count(), 0);
}
