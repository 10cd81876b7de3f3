//! Tables of one scan a row whose cells name their access points.

use wifix_core::{Labels, Scan};

use crate::*;

fn expected() -> [Scan; 3] {
    [
        in_place("hall", &[(A, -40.0), (B, -70.0)]),
        in_place("den", &[(B, -50.0)]),
        in_place("shed", &[(A, -80.0), (B, -81.0), ("0c:11:22:33:44:0c", -45.0)]),
    ]
}

/// The expected scans as rows, each with its readings as `list` writes them.
fn rows(list: impl Fn(Vec<(String, f32)>) -> String) -> String {
    let row = |scan: Scan| {
        format!("{},{}\n", scan.labels.place.unwrap(), list(scan.readings.into_iter().collect()))
    };
    expected().map(row).concat()
}

fn joined(separator: &str, entry: fn(&str, f32) -> String) -> String {
    rows(|heard| Vec::from_iter(heard.iter().map(|(ap, dbm)| entry(ap, *dbm))).join(separator))
}

#[test]
fn a_row_of_pairs_is_as_long_as_what_it_hears() {
    let rows = joined(",", |ap, dbm| format!("{ap},{dbm}"));
    for header in
        ["room,mac1,signal1,mac2,signal2,mac3,signal3\n", "room,mac1,rssi1,mac2,rssi2\n", ""]
    {
        assert_eq!(scans(format!("{header}{rows}")), expected(), "{header}");
    }
    let placed = format!("x,y,mac1,rssi1,mac2,rssi2\n1.5,2.5,{A},-40,{B},-70\n3.5,2.5,{B},-50\n");
    let placed = format!("{placed}4.5,2.5,{A},-45,{B},-60,,\n");
    assert_eq!(scans(placed.replace(',', ";").replace('.', ",")), scans(placed));
    let label_last = format!("bssid1,rssi1,bssid2,rssi2,room\n{A},-40,{B},-70,hall\n{A},-40,den\n");
    refused(label_last, &["line 3", "expected 5 fields"]);
}

#[test]
fn a_cell_may_hold_an_access_point_with_its_strength_or_several() {
    for separator in [",", ";", " ", "|"] {
        for entry in [|ap: &str, dbm| format!("{ap}:{dbm}"), |ap: &str, dbm| format!("{ap}={dbm}")]
        {
            let text = format!("room,scan data\n{}", joined(separator, entry));
            assert_eq!(scans(&text), expected(), "{text}");
        }
    }
    assert_eq!(scans(joined(",", |ap, dbm| format!("{ap}:{dbm}"))), expected());
    assert_eq!(scans("007:-43\n007:-50,7:-60\n")[1], Scan::new([("007", -50.0), ("7", -60.0)]));
    refused("007:-43,008:-50\n007:-43,008:-51\n007:-50,oops\n", &["line 3, column 2", "`oops`"]);
    refused("Node A: -70\nNode B: -68\n".repeat(5), &["each row has one reading"]);
}

#[test]
fn a_cell_may_hold_a_list_as_json_or_python_writes_it() {
    type Entry = fn(&str, f32) -> String;
    let styles: [(&str, Entry, &str); 4] = [
        (
            "[",
            |ap, dbm| {
                format!(r#"{{'bssid': '{ap}', 'ssid': ""Al's"", 'level': {dbm}, 'x': None}}"#)
            },
            "]",
        ),
        ("[", |ap, dbm| format!(r#"{{""mac"": ""{ap}"", ""rssi"": {dbm}}}"#), "]"),
        ("[", |ap, dbm| format!("('{ap}', {dbm})"), "]"),
        ("{", |ap, dbm| format!("'{ap}': {dbm}"), "}"),
    ];
    for (open, entry, close) in styles {
        let list = |heard: Vec<(String, f32)>| {
            let entries = Vec::from_iter(heard.iter().map(|(ap, dbm)| entry(ap, *dbm)));
            format!("\"{open}{}{close}\"", entries.join(", "))
        };
        let text = format!("room,networks\n{}loft,{open}{close}\n", rows(list));
        let silent = Scan::default().with(Labels::place("loft"));
        assert_eq!(scans(&text), [&expected()[..], &[silent]].concat(), "{text}");
    }
}

#[test]
fn pairs_may_have_a_marker_and_a_remark_is_no_pair() {
    for marker in ["0", "100", "-110"] {
        let rows = format!("hall,p:-40,q:{marker}\n").repeat(9) + "den,p:-70,q:-50\n";
        let heard = scans(rows);
        assert_eq!(heard[0], in_place("hall", &[("p", -40.0)]), "{marker}");
        assert_eq!(heard[9], in_place("den", &[("p", -70.0), ("q", -50.0)]), "{marker}");
    }
    assert_eq!(scans("room,p,q,note\nhall,-40,-70,best:-40\n"), scans("room,p,q\nhall,-40,-70\n"));
}
