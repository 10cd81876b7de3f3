use wifix_core::{Answer, Certainty, Fix, Labels, Position, Scan, Site, Status};
use wifix_live::{TrackLimits, Tracker};

/// The first point upstairs.
const UPSTAIRS: u32 = 100;

/// Two floors of a corridor with a point at every metre, in rooms that are 10 m long.
fn corridor() -> Site {
    let scan = |point: u32| {
        let labels = Labels {
            floor: Some((point / UPSTAIRS).to_string().into()),
            place: Some(format!("room {}", point / 10).into()),
            ..Labels::at((point % UPSTAIRS).into(), 0.0)
        };
        Scan::new([("beacon", -50.0)]).with(labels)
    };
    Site::learn(&(0..2 * UPSTAIRS).map(scan).collect()).unwrap().0
}

fn tracker() -> Tracker {
    Tracker::new(&corridor(), TrackLimits::default())
}

fn answer(point: u32) -> Answer {
    let certainty =
        Some(Certainty { confidence: 0.9, other_areas: 0.05, radius: Some(5.0), unknown: false });
    Answer { certainty, ..Answer::from_weights([(point, 1.0)]) }
}

fn labels(device: &str, time: f64) -> Labels {
    Labels { device: Some(device.into()), time: Some(time), ..Labels::default() }
}

fn fix(tracker: &mut Tracker, labels: Labels, answer: Option<Answer>) -> Fix {
    tracker.fixes(&[labels], &[answer]).unwrap().remove(0)
}

/// The fixes of one phone whose scans, 2 seconds apart, are placed at these points.
fn follow(points: impl IntoIterator<Item = u32>) -> Vec<Fix> {
    let mut tracker = tracker();
    let next = |(scan, point)| {
        fix(&mut tracker, labels("phone", 2.0 * f64::from(scan)), Some(answer(point)))
    };
    (0..).zip(points).map(next).collect()
}

fn rooms(fixes: &[Fix]) -> Vec<u32> {
    let room = |fix: &Fix| fix.location()?.place.as_ref()?.as_str()["room ".len()..].parse().ok();
    fixes.iter().map(|fix| room(fix).unwrap()).collect()
}

fn east(fix: &Fix) -> f64 {
    fix.location().unwrap().position.unwrap().distance(Position::Metres { x: 0.0, y: 0.0 }).unwrap()
}

#[test]
fn a_still_phone_keeps_its_room_and_its_floor() {
    assert_eq!(rooms(&follow([9, 10, 9, 10, 10, 9, UPSTAIRS + 9, 10, 9])), [0; 9]);
}

#[test]
fn a_move_is_followed_by_the_third_scan() {
    for goal in [10, 15, 90, UPSTAIRS + 9] {
        let fixes = follow([9, 9, 9, goal, goal, goal]);
        assert_eq!(rooms(&fixes)[5], goal / 10);
        assert!((east(&fixes[5]) - f64::from(goal % UPSTAIRS)).abs() < 0.5, "{goal}: {fixes:?}");
    }
}

#[test]
fn a_walker_changes_room_at_the_door() {
    let walk = || (0..40).step_by(3);
    assert_eq!(rooms(&follow(walk())), Vec::from_iter(walk().map(|point| point / 10)));
}

#[test]
fn one_wild_scan_moves_the_track_no_faster_than_a_walk() {
    let fixes = follow([5, 5, 80, 5, 5]);
    assert!(fixes.windows(2).all(|pair| (east(&pair[1]) - east(&pair[0])).abs() < 6.0));
    assert_eq!(rooms(&fixes), [0; 5]);
    assert!(fixes[2].radius > Some(50.0), "the radius must admit that the scan may be right");
}

#[test]
fn a_vehicle_is_not_left_behind() {
    let fixes = follow([0, 33, 66, 99, 66]);
    assert_eq!([2, 3, 4].map(|scan| east(&fixes[scan])), [66.0, 99.0, 66.0]);
}

#[test]
fn an_overruled_room_becomes_the_first_alternative() {
    let fixes = follow([9, 9, 10]);
    let (confidence, other) = (fixes[2].confidence.unwrap(), &fixes[2].alternatives[0]);
    assert_eq!(other.location.place, Some("room 1".into()));
    assert!(confidence < 0.9 && confidence + other.probability <= 1.0001, "{:?}", fixes[2]);
}

#[test]
fn a_scan_that_follows_no_other_gets_its_own_fix() {
    let alone = corridor().fix(&answer(50)).unwrap();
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
fn scans_that_are_not_located_say_so_and_leave_the_track_alone() {
    let mut tracker = tracker();
    let mut unknown = answer(50);
    unknown.certainty.as_mut().unwrap().unknown = true;
    let answers = [Some(answer(9)), None, Some(unknown), Some(answer(10))];
    let fixes =
        tracker.fixes(&[0.0, 1.0, 2.0, 3.0].map(|time| labels("phone", time)), &answers).unwrap();
    assert_eq!([fixes[1].status, fixes[2].status], [Status::NoSignal, Status::Unknown]);
    assert_eq!(rooms(&fixes[3..]), [0]);
}

#[test]
fn the_least_recent_and_the_idle_devices_are_forgotten() {
    let mut tracker = Tracker::new(&corridor(), TrackLimits { devices: 64, idle_seconds: 60.0 });
    for number in 0..1000 {
        for device in [&format!("passer-by {number}"), "resident"] {
            fix(&mut tracker, labels(device, 0.0), Some(answer(5)));
            assert!(tracker.device_count() <= 64);
        }
    }
    let latest: Vec<_> = tracker.latest(2).iter().map(|seen| seen.device.to_string()).collect();
    assert_eq!(latest, ["passer-by 999", "resident"]);

    tracker.set_clock(50.0);
    // A device's own clock cannot keep it, or anyone else, from expiring.
    fix(&mut tracker, labels("resident", 1e10), Some(answer(5)));
    tracker.set_clock(70.0);
    assert_eq!((tracker.device_count(), tracker.latest(9)[0].age), (1, 20.0));
    tracker.set_clock(111.0);
    assert_eq!(tracker.device_count(), 0);
}
