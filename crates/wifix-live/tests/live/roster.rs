//! Who is where, and who has left.

use wifix_core::{Fix, Labels, Location, Status};
use wifix_live::{Roster, Sighting, TrackLimits, Whereabouts};

fn fix(status: Status) -> Fix {
    Fix { status, best_guess: Some(Location::from(&Labels::place("hall"))), ..Fix::NO_SIGNAL }
}

/// Whether the phone is away after each of these fixes.
fn is_away_after(roster: &mut Roster, statuses: &[Status], is_tracked: bool) -> Vec<bool> {
    let mut away = Vec::new();
    for &status in statuses {
        let note = |seen: Sighting| away.push(seen.whereabouts == Whereabouts::Away);
        roster.observe(&"Phone".into(), Some(&fix(status)), is_tracked, note);
    }
    away
}

#[test]
fn one_stray_scan_is_passed_over_and_two_are_not() {
    use Status::*;
    let roster = &mut Roster::new(TrackLimits::default());
    let statuses = [Located, Unknown, Located, NoSignal, Unknown, Unknown, Located];
    assert_eq!(
        is_away_after(roster, &statuses, false),
        [false, false, false, false, true, true, false]
    );
    assert_eq!(is_away_after(roster, &[Unknown, Located, NoSignal], true), [true, false, false]);
}

#[test]
fn a_device_that_falls_silent_after_a_stray_scan_is_away_and_then_forgotten() {
    let mut roster = Roster::new(TrackLimits { devices: 8, idle_seconds: 60.0 });
    is_away_after(&mut roster, &[Status::Located, Status::NoSignal], false);
    let mut changes = Vec::new();
    for seconds in [29.0, 31.0, 32.0, 61.0, 62.0] {
        roster.set_clock(seconds, |seen| changes.push((seconds, seen.whereabouts)));
    }
    assert_eq!(changes, [(31.0, Whereabouts::Away), (61.0, Whereabouts::Forgotten)]);
    assert_eq!(roster.get(&"phone".into()), None);
}

#[test]
fn a_full_roster_keeps_the_latest_and_says_whom_it_forgets() {
    let mut roster = Roster::new(TrackLimits { devices: 64, idle_seconds: 60.0 });
    let mut forgotten = 0;
    for number in 0..1000 {
        for device in [&format!("passer-by {number}"), "Resident"] {
            let count = |seen: Sighting| {
                forgotten += usize::from(seen.whereabouts == Whereabouts::Forgotten)
            };
            roster.observe(&device.into(), None, false, count);
            assert!(roster.device_count() <= 64);
        }
    }
    let names =
        |found: Vec<Sighting>| Vec::from_iter(found.iter().map(|seen| seen.device.to_string()));
    assert_eq!(names(roster.latest(2)), ["passer-by 999", "Resident"]);
    assert_eq!(names(roster.search("SID", 9)), ["Resident"]);
    assert_eq!(forgotten + roster.device_count(), 1001);
}
