use wifix_core::{Labels, Position, Scan};
use wifix_ingest::{Omission, ReadOptions, Role, Scale, spreadsheet_text, stream};

use crate::*;

const CLEAN: &str = "x,y,place,north,south\n1.5,-20,Café,-40,\n3,-30,hall,-60.5,-70\n";

#[test]
fn ordinary_variants_give_the_same_scans() {
    let labels = |x, y, place: &str| Labels { place: Some(place.into()), ..Labels::at(x, y) };
    let expected = [
        Scan::new([("north", -40.0)]).with(labels(1.5, -20.0, "Café")),
        Scan::new([("north", -60.5), ("south", -70.0)]).with(labels(3.0, -30.0, "hall")),
    ];
    let (header, rows) = CLEAN.split_once('\n').unwrap();
    for text in [
        CLEAN.into(),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', ", "),
        CLEAN.replace("-40,", "-40,NaN").replace(',', "  "),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\r\n"),
        CLEAN.replace('\n', "\n\n,,,,\n"),
        CLEAN.replace('-', "\u{2212}"),
        CLEAN.replace("-70", "-70 dBm").replace("hall", "\"hall\""),
        CLEAN.replace('é', "e\u{301}"),
        CLEAN.trim_end().into(),
        format!("\u{feff}{CLEAN}"),
        format!("Survey, first floor\nVersion,2.5\n\n{CLEAN}"),
        format!("sep=,\n{header}\nm,m,,dBm,dBm\n{rows}"),
        format!("```csv\n{CLEAN}```\n"),
        format!("Pos X (m),Y_coord,ROOM ,North,SOUTH\n{rows}"),
        ",x,y,place,north,south\n0,1.5,-20,Café,-40,\n1,3,-30,hall,-60.5,-70\n".into(),
        "x,y,place,north,south\n1,1.5,-20,Café,-40,NA\n2,3,-30,hall,-60.5,-70\n".into(),
        format!(",,bssid,north,south\nx,y,place,,\n{rows}"),
        CLEAN.replace("-70", "-70,\t").replace("hall", "\"hall\"\t"),
        "x_cm,y_cm,place,north,south\n150,-2000,Café,-40,\n300,-3000,hall,-60.5,-70\n".into(),
    ] {
        assert_eq!(scans(&text), expected, "{text}");
    }
    assert_eq!(scans(gzip(CLEAN)), expected);
    assert_eq!(scans(utf16(CLEAN)), expected);
    let joined = format!("{CLEAN}\u{feff}\"{}\"\n{rows}", header.replace(',', "\", \""));
    assert_eq!(scans(joined), [expected.clone(), expected].concat());
}

#[test]
fn other_measurements_are_not_signals() {
    let loaded = load(
        "room,cafe,printer,mag_x,AccY,noise,visit,flag,tilt\n\
         a,-50,100,-31.5,-19,-95,1,0,-2\nb,100,-60,-40.2,-22,-93,2,0,-3\n",
    );
    assert_eq!(loaded.survey.access_points(), ["cafe", "printer"]);
    assert!(loaded.notes.lines().concat().contains("`mag_x`, `AccY`, `noise`, `visit`, `flag`"));
}

#[test]
fn seen_or_not_flags_are_not_signals() {
    let text = format!("room,{A},{B}\n{}", "a,-50,0\nb,,1\n".repeat(4));
    assert_eq!(load(text).survey.access_points(), [A]);
}

#[test]
fn a_signal_named_unlike_the_rest_is_asked_about_unless_it_is_sometimes_not_heard() {
    let text = "room,ap1,ap2,ap3,extra\na,-50,-60,-70,-44\n";
    refused(text, &["`extra`", "--column signal=extra", "--column ignore=extra"]);
    assert_eq!(load_with(text, &columns("signal=extra")).survey.access_points().len(), 4);
    assert_eq!(load(format!("{text}b,-50,-60,-70,\n")).survey.access_points().len(), 4);
    assert_eq!(load_with(text, &columns("ignore=extra")).survey.access_points().len(), 3);
}

#[test]
fn one_bssid_is_one_access_point() {
    let text = "room,wifi-0C:11:22:33:44:0A,0c1122.33440a,0c-11-22-33-44-0b,00:00:00:00:00:00\n\
                a,-50,-45,-70,-30\n";
    assert_eq!(scans(text), [in_place("a", &[(A, -45.0), (B, -70.0)])]);
    assert_eq!(load(text).notes.omitted(Omission::InvalidBssid), 1);
    let options = ReadOptions { exclude: vec!["0C-11-22-33-44-0B".into()], ..Default::default() };
    assert_eq!(scans_with(text, &options), [in_place("a", &[(A, -45.0)])]);
}

#[test]
fn the_marker_is_worked_out() {
    for marker in [100, 0, -100, -105, -110, -200, -999] {
        for repeats in [1, 20] {
            let rows = format!("a,-50,{marker}\nb,{marker},-93\n").repeat(repeats);
            let loaded = load(format!("room,p,q\n{rows}"));
            assert_eq!(loaded.notes.unheard, Some(marker as f32));
            assert_eq!(loaded.survey.readings(0), [(0, -50.0)]);
        }
    }
}

#[test]
fn zero_and_minus_100_are_readings_beside_another_marker() {
    for marker in ["100", ""] {
        let loaded = load(format!("room,ap1,ap2,ap3\na,0,-100,{marker}\n"));
        assert_eq!(loaded.survey.readings(0), [(0, 0.0), (1, -100.0)]);
    }
}

#[test]
fn many_zeros_are_not_heard_beside_another_marker_and_in_json() {
    let expected = in_place("a", &[("p", -50.0)]);
    let merged = scans(format!("room,p,q\n{}{}", "a,-50,100\n".repeat(20), "a,-50,0\n".repeat(9)));
    assert_eq!(merged, vec![expected.clone(); 29]);
    let loaded = load(r#"{"readings":{"p":-50,"q":0,"r":0,"s":0},"place":"a"}"#);
    assert_eq!(loaded.survey.scans().collect::<Vec<_>>(), [expected]);
    assert_eq!(loaded.notes.omitted(Omission::Zero), 3);
}

#[test]
fn a_row_of_units_converts_coordinates() {
    assert_eq!(scans("x,y,ap1\ncm,(cm),dBm\n150,200,-50\n"), scans("x,y,ap1\n1.5,2,-50\n"));
    assert_eq!(scans("id,ap,rssi\n,,dBm\n1,p,-50\n"), scans("id,ap,rssi\n1,p,-50\n"));
}

#[test]
fn a_padded_number_names_the_same_floor() {
    let floor = |name: &str| scans(format!("floor,ap1\n{name},-50\n")).remove(0).labels.floor;
    assert_eq!([floor("01"), floor("00"), floor("010.0")], [floor("1"), floor("0"), floor("10")]);
    assert_ne!(floor("10"), floor("1"));
}

#[test]
fn a_network_named_like_a_measurement_is_asked_about_unless_it_is_sometimes_not_heard() {
    let text = "room,Home,Sky-Max,noise floor\na,-50,-60,-95\n";
    refused(text, &["--column signal=Sky-Max", "--column ignore=Sky-Max"]);
    assert_eq!(load(format!("{text}b,-50,,-95\n")).survey.access_points(), ["home", "sky-max"]);
}

#[test]
fn a_marker_that_first_appears_far_down_is_found() {
    let text = format!("room,p,q\n{}{}", "a,-50,-60\n".repeat(5000), "b,-70,0\n".repeat(3));
    let loaded = load(text);
    assert_eq!(
        (loaded.notes.unheard, loaded.survey.readings(5002)),
        (Some(0.0), &[(0, -70.0)][..])
    );
}

#[test]
fn one_scan_follows_the_models_survey() {
    let heard = |survey_unheard| {
        let known_access_points = vec!["p".into()];
        let options = ReadOptions { survey_unheard, known_access_points, ..Default::default() };
        scans_with("p,q\n-50,-100\n", &options)[0].readings.len()
    };
    assert_eq!([heard(Some(-100.0)), heard(Some(100.0)), heard(None)], [1, 2, 2]);
}

#[test]
fn other_scales_need_their_option_or_their_sign() {
    let text = "room,p,q\na,60,0\nb,0,80\n";
    refused(text, &["--scale"]);
    let first = |scale| scans_with(text, &ReadOptions { scale, ..Default::default() }).remove(0);
    assert_eq!(first(Scale::Unsigned), in_place("a", &[("p", -60.0)]));
    assert_eq!(first(Scale::Percent), in_place("a", &[("p", -70.0)]));
    let floored = format!("room,p,q\n{}", "a,60,100\nb,100,80\n".repeat(4));
    let unsigned = ReadOptions { scale: Scale::Unsigned, ..Default::default() };
    assert_eq!(scans_with(floored, &unsigned)[0], first(Scale::Unsigned));
    assert_eq!(scans("room,p,q\na,60%,0%\n"), [first(Scale::Percent)]);
}

#[test]
fn projected_coordinates_are_never_degrees() {
    let first = |rows: &str| scans(format!("Longitude,Latitude,ap1\n{rows}"))[0].labels.position;
    let metres = |x, y| Some(Position::Metres { x, y });
    assert_eq!(first("-7000.5,4800000,-50\n"), metres(-7000.5, 4_800_000.0));
    assert_eq!(first("1.5,2,-50\n4,30.25,-60\n"), metres(1.5, 2.0));
    let degrees = Some(Position::Degrees { lat: 51.2, lon: 4.4 });
    assert_eq!(first("4.4,51.2,-50\n4.4002,51.2001,-60\n"), degrees);

    let doubtful = "lon,lat,ap1\n1.12345,2.12345,-50\n9.12345,30.12345,-60\n";
    refused(doubtful, &["--column x=lon --column y=lat"]);
    assert_eq!(
        scans_with(doubtful, &columns("x=1 y=2"))[0].labels.position,
        metres(1.12345, 2.12345)
    );
}

#[test]
fn a_place_under_an_unusual_name_is_guessed_only_when_nothing_else_could_be_one() {
    let rows = "-50,1\n-51,1\n-70,2\n-71,2\n";
    assert!(load(format!("V1,V2\n{rows}")).notes.columns.contains(&(Role::Place, "V2".into())));
    let loaded = load(format!("V1,V2,V3\n{}", rows.replace('\n', ",7\n")));
    assert!(loaded.notes.remarks.concat().contains("--column place=NAME"));
    assert_eq!(loaded.survey.labels()[0], Labels::default());
}

#[test]
fn a_table_with_no_header_goes_by_its_values() {
    let expected = in_place("1", &[("ap1", -64.0), ("ap2", -56.0)]);
    assert_eq!(scans("-64\t-56\t1\n-40\t-70\t2\n")[0], expected);
    assert_eq!(scans("Rooms,,\n1,-64,-56\n2,-40,-70\n")[0], expected);
    assert_eq!(scans("threshold=-95\n-64,-56,1\n-40,-70,2\n")[0], expected);
    assert_eq!(scans("-64,-56,1.2\n")[0].labels, Labels::place("1.2"));
    assert_eq!(scans("7,3\n-64,-56\n")[0], Scan::new([("7", -64.0), ("3", -56.0)]));
}

#[test]
fn times_are_read_in_their_usual_forms() {
    let time = |text: &str| scans(format!("time;ap1\n{text};-50\n"))[0].labels.time;
    for text in [
        "1706693400",
        "1706693400000",
        "2024-01-31T10:30:00+01:00",
        "2024-01-31 09:30:00",
        "2024-01-31-093000",
        "20240131093000",
        "31/01/2024 09:30",
        "1/31/2024 9:30:00 AM",
        "31 Jan 2024 09:30",
        "45322.395833333",
    ] {
        assert_eq!(time(text), Some(1_706_693_400.0), "{text}");
    }
    assert_eq!(
        scans("date,time,ap1\n2024-01-31,09:30:00,-50\n")[0].labels.time,
        time("1706693400")
    );
    assert_eq!(load("time,ap1\n01/02/2024,-50\n").notes.omitted(Omission::Time), 1);
}

#[test]
fn a_time_is_never_infinite() {
    let last = |rows: &str| scans(format!("time;ap1\n{rows};-50\n")).pop().unwrap().labels.time;
    assert_eq!(last("31/01/2024 9:30:00.5 AM"), Some(1_706_693_400.5));
    assert!(last("31/01/2024 9:30.5e999").is_none_or(f64::is_finite));
    assert_eq!(last(&format!("{}1e308", "45322.395833333;-50\n".repeat(3000))), None);
}

#[test]
fn a_scan_that_hears_nothing_is_kept() {
    assert_eq!(scans("p,q\n,\n-50,-60\n,\n").len(), 3);
    assert_eq!(scans("room,p,q\n,,\n,-50,-60\n").len(), 2);
    assert_eq!(load("room,p,q\na,-50,-60\n,,\n").notes.omitted(Omission::EmptyRow), 1);
}

#[test]
fn faults_are_named_by_line_and_column() {
    let after = |row: &str| format!("Title\nx,y,ap1,ap2\n{}{row}\n", "1,2,-50,-60\n".repeat(3000));
    refused(after("1,2,-50,weak"), &["input, line 3003, column 4 (`ap2`)", "`weak`"]);
    refused(after("1,2,55,-60"), &["line 3003, column 3", "--unheard 55"]);
    refused(after("1,2,-50"), &["line 3003", "expected 4 fields, found 3"]);
    refused(after("1,2,-50,-60,-70"), &["line 3003", "found 5"]);
    refused(after("1,,-50,-60"), &["line 3003", "both x and y"]);
    refused(after("1,2,\"-50,-60"), &["line 3003", "quote"]);
    refused("room,ap1\n\"a,-50\n\"b,-60\n", &["line 2", "quote"]);
    refused("x,x,y,ap1\n1,2,3,-50\n", &["two columns", "--column x="]);
    refused("x,y,ap1\n\"1,250\",2,-50\n3.5,2,-60\n", &["thousands"]);
    refused(b"room,ap1\nCaf\xe9,-50\n", &["line 2", "UTF-8"]);
    refused("x,y,ap1\n", &["no rows"]);
    refused(" \n", &["empty"]);
    refused(&gzip(CLEAN)[..30], &["input"]);
    refused_with(CLEAN, &columns("place=Raum"), &["`Raum`"]);
}

#[test]
fn a_line_break_in_a_cell_may_fall_between_blocks() {
    let loaded = load(format!("room,p,q\n{}", "\"a\nb\",-50,-60\n".repeat(3000)));
    assert_eq!(loaded.survey.len(), 3000);
    assert!(loaded.survey.labels().iter().all(|labels| *labels == Labels::place("a\nb")));
}

#[test]
fn streaming_gives_the_same_scans_in_blocks_and_passes_on_the_callers_error() {
    let rows: String = (0..9000).map(|row| format!("{row},0,-{}\n", 30 + row % 60)).collect();
    let (file, text) = (tempfile::NamedTempFile::new().unwrap(), format!("x,y,ap1\n{rows}"));
    std::fs::write(&file, &text).unwrap();
    let mut blocks: Vec<Vec<Scan>> = Vec::new();
    let notes = stream(&[file.path()], &ReadOptions::default(), |block| {
        blocks.push(block.scans().collect());
        Ok::<_, wifix_ingest::Error>(())
    });
    assert!(blocks.len() > 3);
    assert_eq!((notes.unwrap().scans, blocks.concat()), (9000, scans(text)));

    let stop = |_| Err(Box::<dyn std::error::Error>::from("enough"));
    let error = stream(&[file.path()], &ReadOptions::default(), stop).unwrap_err();
    assert_eq!(error.to_string(), "enough");
}

#[test]
fn formulas_are_escaped_and_numbers_are_not() {
    for formula in ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\tx", "-inf"] {
        assert_eq!(spreadsheet_text(formula), format!("'{formula}"));
    }
    for text in ["-1", "-2.5", "kitchen", "a=b", ""] {
        assert_eq!(spreadsheet_text(text), text);
    }
}

#[test]
fn a_few_weak_readings_are_no_marker() {
    let common =
        String::from_iter((0..300).map(|row| format!("a,-{},-{}\n", 70 + row % 29, 60 + row % 30)));
    let loaded = load(format!("room,p,q\n{}{common}", "a,-105,-60\n".repeat(6)));
    assert_eq!((loaded.notes.unheard, loaded.survey.readings(0).len()), (None, 2));

    let tiny = "room,p,q\na,-50,-100\nb,-96,-60\n";
    refused(tiny, &["--unheard -100", "--unheard none"]);
    let heard =
        |marker| scans_with(tiny, &ReadOptions { unheard: Some(marker), ..Default::default() });
    assert_eq!([-100.0, f32::NAN].map(|marker| heard(marker)[0].readings.len()), [1, 2]);
}

#[test]
fn with_no_minus_sign_a_label_or_a_count_is_still_no_signal() {
    let options = |scale| ReadOptions { scale, ..Default::default() };
    let table = |name: &str, value: fn(usize) -> usize| {
        let rows = (0..12)
            .map(|row| format!("{},{},{}\n", 40 + row * 7 % 9, 60 + row * 5 % 9, value(row)));
        format!("Tag north,Tag south,{name}\n{}", String::from_iter(rows))
    };
    for scale in [Scale::Unsigned, Scale::Percent] {
        for text in [
            table("serial", |row| 16 + row),
            table("stop", |row| 20 + row / 2),
            table("label", |row| 30 + row % 2 * 5),
            table("user", |_| 44),
        ] {
            assert_eq!(load_with(&text, &options(scale)).survey.access_points().len(), 2, "{text}");
        }
        let text = table("volts", |row| 30 + row % 2 * 5);
        refused_with(text, &options(scale), &["--column signal=volts", "--column ignore=volts"]);
    }
    let labelled = scans_with(table("label", |row| 30 + row % 2), &options(Scale::Percent));
    assert_eq!(labelled[1].labels, Labels::place("31"));
}

#[test]
fn a_column_just_called_rssi_names_no_access_point() {
    refused("room,rssi,esp\na,-50,-56.2\n", &["--column signal=rssi", "--column ignore=esp"]);
    refused("room,RSSI,RSSI\na,-50,-60\n", &["a name of its own"]);
    assert_eq!(load("room,RSSI,RSSI.1,RSSI.2\na,-50,-60,-70\n").survey.access_points().len(), 3);
}

#[test]
fn coarse_degrees_are_asked_about() {
    let text = format!("lat,lon,ap1\n{}", "47.11,9.5,-50\n47.13,9.52,-60\n".repeat(60));
    refused(&text, &["--column lon=lon --column lat=lat"]);
}

#[test]
fn quotes_may_be_spaced_doubled_or_plain_text() {
    for (cell, place) in [
        (r#""a, b""#, "a, b"),
        (r#" "a, b" "#, "a, b"),
        (r#""5"" pipe""#, r#"5" pipe"#),
        (r#"5" pipe"#, r#"5" pipe"#),
        (r#""Blue" room"#, r#""Blue" room"#),
    ] {
        let expected = [in_place(place, &[("p", -50.0)]), in_place("hall", &[("p", -60.0)])];
        assert_eq!(scans(format!("p,room\n-50,{cell}\n\"-60\",\"hall\"\n")), expected, "{cell}");
    }
    assert_eq!(
        scans("room,note,p\n\"a, b\",5\" screen,-50\n"),
        [in_place("a, b", &[("p", -50.0)])]
    );
    assert_eq!(scans("x y room p\n1  2 \"a  b\"   -50\n")[0].labels.place, Some("a  b".into()));
}

#[test]
fn a_total_below_the_rows_is_no_scan_and_a_model_is_no_table() {
    let text = "room,p,q\na,-50,-60\nb,-70,-40\n";
    assert_eq!(scans(format!("{text}Total,-120,-100\n")), scans(text));
    assert_eq!(scans(format!("{text}Average,-60,-50\nMax,-50,-40\n")), scans(text));
    assert_eq!(scans(format!("{text}Sum,-60,-50\nSum,-61,-51\n")).len(), 4);
    refused(b"WIFIXMDL\x01\0\0\0", &["this is a model"]);
}
