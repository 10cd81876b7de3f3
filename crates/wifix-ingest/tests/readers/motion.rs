//! `moved`, as it is written and as it is worked out from a phone's sensors.

use std::f64::consts::{FRAC_PI_2, TAU};

use wifix_core::{Scan, Survey};
use wifix_ingest::{read_request, write_json_lines, write_table};

use crate::*;

fn motions(scans: &[Scan]) -> Vec<Option<[f32; 2]>> {
    scans.iter().map(|scan| scan.labels.moved).collect()
}

#[test]
fn every_spelling_gives_the_same_motion_and_it_survives_writing() {
    let files = [
        "{\"readings\":{\"a\":-50},\"moved\":null}\n{\"readings\":{\"a\":-51},\"moved\":[ 1.5,-0.25 ]}\n",
        "{\"readings\":{\"a\":-50}}\n{\"readings\":{\"a\":-51},\"moved_east\":1.5,\"moved_north\":-0.25}\n",
        "moved,ap1,ap2\n,-50,-60\n\"[1.5, -0.25]\",-51,-61\n",
        "moved_east (cm),moved_north (cm),ap1,ap2\n,,-50,-60\n150,-25,-51,-61\n",
        "Moved X;Moved Y;ap1;ap2\n;;-50;-60\n1,5;-0,25;-51;-61\n",
        "scan,ap,rssi,moved_east,moved_north\n1,a,-50,,\n1,b,-60,,\n2,a,-51,1.5,-0.25\n2,b,-61,1.5,-0.25\n",
    ];
    for file in files {
        let (read, mut lines, mut table) = (scans(file), Vec::new(), Vec::new());
        write_json_lines(&mut lines, &Survey::from_iter(read.clone())).unwrap();
        write_table(&mut table, &Survey::from_iter(read.clone())).unwrap();
        for read in [read, scans(lines), scans(table)] {
            assert_eq!(motions(&read), [None, Some([1.5, -0.25])], "{file}");
        }
    }
    let request = read_request(files[0].as_bytes()).unwrap();
    assert_eq!(request.scans.labels()[1].moved, Some([1.5, -0.25]));
}

#[test]
fn a_malformed_motion_is_refused_and_another_use_of_the_word_is_left_out() {
    let line = |moved: &str| format!("{{\"readings\":{{\"a\":-50}},\"moved\":{moved}}}\n");
    for moved in ["[1]", "[1,2,3]", "[1,null]", "[\"east\",2]", "[1e30,0]", "{\"x\":1,\"y\":2}"] {
        refused(line(moved), &["line 1", "`moved`"]);
        assert!(read_request(line(moved).as_bytes()).is_err(), "{moved}");
    }
    let loaded = load(line("true"));
    assert_eq!(loaded.survey.labels()[0].moved, None);
    assert!(loaded.notes.lines().concat().contains("`moved`"));
    assert!(read_request(line("true").as_bytes()).is_err());
}

/// Each 20 ms of a simulated phone that goes north for 10 s, west for 10 s and then stands, at two
/// steps a second: the time, the upward acceleration and the z of the rotation vector.
fn samples() -> impl Iterator<Item = (u32, f64, f64)> {
    (0..=30_000).step_by(20).map(|ms| {
        let bounce = if ms < 20_000 { 4.0 * (TAU * f64::from(ms) / 500.0).sin() } else { 0.0 };
        (ms, 9.8 + bounce, if ms < 10_000 { 0.0 } else { (FRAC_PI_2 / 2.0).sin() })
    })
}

#[test]
fn the_steps_of_a_walk_and_of_a_sensor_log_become_its_motion() {
    let (mut walk, mut log) = (String::new(), String::from("% GetSensorData\n"));
    for (ms, up, turn) in samples() {
        let s = f64::from(ms) / 1e3;
        walk += &format!(
            "{ms}\tTYPE_ACCELEROMETER\t0\t0\t{up}\t3\n{ms}\tTYPE_ROTATION_VECTOR\t0\t0\t{turn}\t3\n"
        );
        log += &format!("ACCE;{s:.3};{s:.3};0;0;{up};3\nAHRS;{s:.3};{s:.3};0;0;0;0;0;{turn};3\n");
    }
    // The sensors have stopped before the last scan.
    for s in [0, 10, 20, 30, 40] {
        walk += &format!("{s}000\tTYPE_WIFI\tlab\t{A}\t-50\t2412\t{s}000\n");
        log += &format!("WIFI;{s}.000;{s}.000;lab;{A};-50\n");
    }
    for file in [walk, log] {
        let [None, Some(north), Some(west), Some(still), None] = motions(&scans(file))[..] else {
            panic!("the first and the last scan have no motion, and the others have");
        };
        let is_near = |[x, y]: [f32; 2], [east, north]: [f32; 2]| (x - east).hypot(y - north) < 1.0;
        // Twenty steps of about 0.66 m.
        assert!(is_near(north, [0.0, 13.2]) && is_near(west, [-13.2, 0.0]), "{north:?}, {west:?}");
        assert!(is_near(still, [0.0; 2]), "{still:?}");
    }
}
