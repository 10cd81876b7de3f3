//! Scans that are placed by waypoints.

use wifix_core::{Labels, Position, Scan};

use crate::*;

pub const WALK: &str = "\
#\tSiteName:mall\tFloorName:B1
10000\tTYPE_WAYPOINT\t0\t0
10500\tTYPE_ACCELEROMETER\t0.1\t0.2\t9.8\t2
11000\tTYPE_WIFI\t\t0c:11:22:33:44:0a\t-50\t2412\t10900
11000\tTYPE_WIFI\tlab\t0c:11:22:33:44:0b\t-60\t2412\t2000
14000\tTYPE_WAYPOINT\t8\t4
15000\tTYPE_WIFI\tlab\t0c:11:22:33:44:0b\t-55\t2412\t14900
";

pub const SENSOR_LOG: &str = "\
% LogFile created by the 'GetSensorData' App for Android.
% Date of creation: Wed Jan 31 09:30:00 GMT 2024
% Model:     \tPhone 7
POSI;0.000;1;40.0;-3.0;0;2
ACCE;0.200;900.2;0.1;0.2;9.8;3
WIFI;1.000;901.0;a;b;0c:11:22:33:44:0a;2437;-50
WIFI;1.002;870.0;;0c:11:22:33:44:0b;2437;-60
POSI;2.000;2;0.00000000;0.00000000;0;0
WIFI;3.000;903.0;lab;0c:11:22:33:44:0b;-55
POSI;4.000;3;40.5;-3.0;1;2
";

#[test]
fn a_walks_scans_lie_between_its_waypoints() {
    let labels = |x, y, time| Labels {
        floor: Some("B1".into()),
        device: Some("walker".into()),
        time: Some(time),
        ..Labels::at(x, y)
    };
    let expected = [
        Scan::new([(A, -50.0)]).with(labels(2.0, 1.0, 11.0)),
        Scan::new([(B, -55.0)]).with(labels(8.0, 4.0, 15.0)),
    ];
    assert_eq!(scans(WALK), expected);
    refused(WALK.replace("\t8\t4", "\t8"), &["line 6", "TYPE_WAYPOINT"]);
}

#[test]
fn a_sensor_logs_scans_lie_between_its_marks() {
    let labels = |lat, floor: &str, seconds: f64| Labels {
        position: Some(Position::Degrees { lat, lon: -3.0 }),
        floor: Some(floor.into()),
        building: Some("2".into()),
        device: Some("Phone 7".into()),
        time: Some(1_706_693_400.0 + seconds),
        ..Labels::default()
    };
    let expected = [
        Scan::new([(A, -50.0)]).with(labels(40.125, "0", 1.0)),
        Scan::new([(B, -55.0)]).with(labels(40.375, "1", 3.0)),
    ];
    assert_eq!(scans(SENSOR_LOG), expected);
    refused(SENSOR_LOG.replace(";1;2\n", ";1\n"), &["line 10", "POSI"]);
}
