//! Whatever scans are written in a format, the reader gives them back.

use std::collections::BTreeMap;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use wifix_core::{Labels, Scan, Survey};
use wifix_ingest::{write_json_lines, write_table};

use crate::*;

fn heard() -> impl Strategy<Value = BTreeMap<String, f32>> {
    let bssid = (0..12_u8).prop_map(|last| format!("0c:11:22:33:44:{last:02x}"));
    btree_map(bssid, (-90..=-20_i8).prop_map(f32::from), 1..8)
}

fn name() -> impl Strategy<Value = String> {
    "[a-zé=@+][a-z ,;:\"\\\\=]{0,6}[0-9]"
}

fn survey() -> impl Strategy<Value = Vec<Scan>> {
    let scan = (heard(), -1e3..1e7, -90.0..0.0, -2..5_i8, name()).prop_map(
        |(readings, x, y, floor, place)| {
            let (floor, place) = (Some(floor.to_string().into()), Some(place.into()));
            Scan { readings, labels: Labels { floor, place, ..Labels::at(x, y) } }
        },
    );
    vec(scan, 1..12)
}

fn readings(scans: &[Scan]) -> Vec<&BTreeMap<String, f32>> {
    scans.iter().map(|scan| &scan.readings).collect()
}

/// The text that `entry` gives for each reading, joined.
fn listed(heard: &BTreeMap<String, f32>, entry: impl Fn(&str, f32) -> String) -> String {
    heard.iter().map(|(bssid, &dbm)| entry(bssid, dbm)).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn our_own_files_read_back(survey in survey()) {
        let (mut table, mut lines) = (Vec::new(), Vec::new());
        write_table(&mut table, &Survey::from_iter(survey.clone())).unwrap();
        write_json_lines(&mut lines, &Survey::from_iter(survey.clone())).unwrap();
        prop_assert_eq!(&scans(table), &survey);
        prop_assert_eq!(&scans(lines), &survey);
    }

    #[test]
    fn wide_tables_in_any_dialect(
        survey in survey(),
        separator in prop::sample::select(vec![",", ";", "\t", "|"]),
        marker in prop::sample::select(vec!["", "NaN", "100", "0", "-100", "-110.0", "-200"]),
        end in prop::sample::select(vec!["\n", "\r\n", "\r", "\n\n"]),
        quote in prop::sample::select(vec!["", "\""]),
    ) {
        let names = Survey::from_iter(survey.clone()).access_points().to_vec();
        let line = |cells: Vec<String>| {
            format!("{quote}{}{quote}{end}", cells.join(&format!("{quote}{separator}{quote}")))
        };
        let mut text = line([vec!["room".into()], names.clone()].concat());
        for scan in &survey {
            let cell = |name| scan.readings.get(name).map_or(marker.into(), f32::to_string);
            text += &line(["hall".into()].into_iter().chain(names.iter().map(cell)).collect());
        }
        let read = scans(text);
        prop_assert_eq!(readings(&read), readings(&survey));
    }

    #[test]
    fn paired_columns(heard in heard()) {
        let header: String = (0..=heard.len()).map(|n| format!("bssid{n},rssi{n},")).collect();
        let row = listed(&heard, |bssid, dbm| format!("{bssid},{dbm},"));
        prop_assert_eq!(&scans(format!("{header}room\n{row},,hall\n"))[0].readings, &heard);
    }

    #[test]
    fn long_tables_in_any_order(
        (survey, order) in survey().prop_flat_map(|survey| {
            let rows = survey.iter().map(|scan| scan.readings.len()).sum();
            (Just(survey), Just((0..rows).collect::<Vec<usize>>()).prop_shuffle())
        }),
    ) {
        let rows = survey.iter().enumerate().map(|(id, scan)| {
            listed(&scan.readings, |bssid, dbm| format!("{id},{id},0,{bssid},{dbm}\n"))
        });
        let rows: String = rows.collect();
        let rows: Vec<&str> = rows.lines().collect();
        let shuffled: Vec<&str> = order.into_iter().map(|row| rows[row]).collect();
        let read = scans(format!("scan,x,y,bssid,rssi\n{}", shuffled.join("\n")));
        prop_assert_eq!(read.len(), survey.len());
        for (id, scan) in survey.into_iter().enumerate() {
            prop_assert!(read.contains(&scan.with(Labels::at(id as f64, 0.0))));
        }
    }

    #[test]
    fn scanners_whatever_the_networks_are_called(heard in heard(), network in name()) {
        let iw = listed(&heard, |bssid, dbm| {
            format!("BSS {bssid}(on wlan0)\n\tsignal: {dbm:.2} dBm\n\tSSID: {network}\n")
        });
        prop_assert_eq!(&scans(iw)[0].readings, &heard);

        let capped = |most: f32| Scan::new(heard.iter().map(|(bssid, dbm)| (bssid, dbm.min(most))));
        let netsh = listed(&capped(-50.0).readings, |bssid, dbm| {
            let quality = 2.0 * (dbm + 100.0);
            format!("SSID 1 : {network}\n  BSSID 1 : {bssid}\n    Signal : {quality}%\n")
        });
        prop_assert_eq!(scans(netsh), [capped(-50.0)]);

        let escaped = |text: &str| text.replace('\\', "\\\\").replace(':', "\\:");
        let nmcli = listed(&capped(-40.0).readings, |bssid, dbm| {
            let quality = ((dbm + 100.0) * 5.0 / 3.0).ceil();
            format!("{}:{}:2412 MHz:{quality}\n", escaped(bssid), escaped(&network))
        });
        prop_assert_eq!(scans(nmcli), [capped(-40.0)]);
    }

    #[test]
    fn other_peoples_json(heard in heard(), network in name()) {
        let list = |name: &str, strength: &str| -> Value {
            let entry = |(bssid, dbm)| json!({name: bssid, strength: dbm, "ssid": network});
            heard.iter().map(entry).collect()
        };
        for document in [
            list("bssid", "rssi"),
            json!({"items": [{"wifiAccessPoints": list("macAddress", "signalStrength")}]}),
            json!({"f": network, "s": {"wifi": heard}}),
        ] {
            prop_assert_eq!(&scans(document.to_string())[0].readings, &heard);
            prop_assert_eq!(&scans(format!("{document:#}"))[0].readings, &heard);
        }
    }

    #[test]
    fn walks_at_a_steady_pace(heard in heard(), time in 0..=1024_u32) {
        let wifi = listed(&heard, |bssid, dbm| {
            format!("{time}\tTYPE_WIFI\t\t{bssid}\t{dbm}\t2412\t0\n")
        });
        let read = scans(format!("0\tTYPE_WAYPOINT\t0\t5\n{wifi}1024\tTYPE_WAYPOINT\t1024\t5\n"));
        prop_assert_eq!(&read[0].readings, &heard);
        prop_assert_eq!(read[0].labels.position, Labels::at(time.into(), 5.0).position);
    }
}
