//! Mutated samples of every format. `WIFIX_FUZZ_SECONDS=600` runs it for ten minutes.

use std::time::{Duration, Instant};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use wifix_ingest::{ReadOptions, Scale, read_from, read_request};

use crate::scanners::{AIRPORT, ESP, IW, IWINFO, IWLIST, NETSH, NMCLI, NMCLI_TABLE};
use crate::walks::{SENSOR_LOG, WALK};
use crate::workbooks::{ods, xlsx, zipped};
use crate::{columns, frames, gzip, utf16};

const LABELS: &str =
    "id,x,y,z,date,time\n1,1.5,2,3.7,31/01/2024,9:30:00.5 PM\n2,3,4,0,1 Feb 2024,10:00\n";
const SAMPLES: [&str; 25] = [
    AIRPORT,
    ESP,
    IWINFO,
    IWLIST,
    SENSOR_LOG,
    IW,
    NETSH,
    NMCLI,
    NMCLI_TABLE,
    WALK,
    LABELS,
    "id,x,y,floor,ap1,ap2,cafe\n1,1.5,2,1,-50,100,-70.5\n2,3,4,-1,100,-60,\n",
    "Title;;\r\nRoom;Time;wifi-0c:11:22:33:44:0a\r\n\"a;\"\"b\";2024-01-31-093000;-50,5\r\n",
    "lon\tlat\tspaceid\tWAP1\n-7000\t4800000\t3\t-50\n4.40001\t51.2\t3\t62%\n",
    "room,bssid1,rssi1,bssid2,rssi2\na,0c1122334401,-50,0c1122334402,-60\nb,0c1122334402,-50,,\n",
    "-64 -56 1\n-40 -100 2\n",
    "id,room,ssid,bssid,rssi,time\n1,a,n,0c1122334401,-50,20240131093000\n1,a,n,p,-60,45322.3958333\n",
    "{\"readings\":{\"p\":-50,\"q\":null},\"x\":1,\"y\":2,\"time\":\"2024-01-31T09:30:00Z\"}\n{\"readings\":{}}\n",
    r#"{"data":[{"d":"a","t":17,"l":"b","s":{"wifi":{"p":-58}},"gps":{"lat":1,"lon":2}}]}"#,
    r#"{"items":[{"position":{"latitude":1,"longitude":2},"wifiAccessPoints":[{"macAddress":"p","signalStrength":-5,"age":3}]}]}"#,
    "[\n{\"bssid\":\"0c:11:22:33:44:0a\",\"rssi\":-50,\"ssid\":\"n\",\"timestamp\":5}\n]",
    "1706693400,hall,007:-43,008:-61\n1706693401,den,007=-50;009=-70\n",
    "room,networks\nhall,\"[{'bssid': 'p', 'ssid': 'Al\\'s', 'level': -44}, ('q', -60)]\"\n",
    "time,lat,lon,accuracy,locationAge,mac,age,rssi,type\n1.1,48.1,11.5,5,0,p,300,-45,WIFI\n1.2,48.2,11.5,900,0,q,25000,-77,LTE\n",
    r#"{"pose":{"position":{"x":1,"y":2}},"scan":{"aps":[{"bssid":"p","rssi":-42}]},"tags":[1]}"#,
];
const TOKENS: &str = "\"~,~;~\t~\n~\r~ ~:~\\~{~}~[~]~-~.~%~#~é~\u{a0}~\u{feff}~\0~NaN~inf~-inf~1e999~1e-999\
    ~0~100~-100~2147483647~-9223372036854775808~99999999999999999999~x~scan~_nomap~pm";

fn mutated(rng: &mut Rng, sample: impl AsRef<[u8]>) -> Vec<u8> {
    let tokens: Vec<&str> = TOKENS.split('~').collect();
    let mut bytes = sample.as_ref().to_vec();
    for _ in 0..rng.random_range(1..6) {
        let start = rng.random_range(0..=bytes.len());
        let end = bytes.len().min(start + [0, 1, 3, 30].choose(rng).unwrap());
        let other = SAMPLES.choose(rng).unwrap().as_bytes();
        let replacement = match rng.random_range(0..40) {
            0..20 => tokens.choose(rng).unwrap().as_bytes().to_vec(),
            20..25 => vec![rng.random()],
            25..30 => {
                other.iter().skip(rng.random_range(0..other.len())).take(20).copied().collect()
            }
            30..35 => bytes[start..end].repeat(rng.random_range(2..5)),
            // Enough lines to cross from one block to the next.
            35 if rng.random_bool(0.02) => bytes[start..end].repeat(2500),
            _ => Vec::new(),
        };
        bytes.splice(start..end, replacement);
    }
    match rng.random_range(0..50) {
        0 => gzip(bytes).into_iter().take(rng.random_range(10..400)).collect(),
        1 => utf16(&String::from_utf8_lossy(&bytes)),
        _ => bytes,
    }
}

/// A binary file keeps its length, or nearly every case would fail at its first offset.
fn overwritten(rng: &mut Rng, file: &[u8]) -> Vec<u8> {
    let mut bytes = file.to_vec();
    for _ in 0..rng.random_range(1..4) {
        bytes[rng.random_range(0..file.len())] = rng.random();
    }
    bytes
}

/// A workbook whose cells, XML or zip file are mutated.
fn workbook(rng: &mut Rng) -> Vec<u8> {
    let book = *[xlsx, ods].choose(rng).unwrap();
    let table = "Title\nx,y,time,ap1,ap2\n1.5,2,@45322.5,-50,\n3,4,,100,-60\n";
    let members = book(&[("Labels", LABELS), ("Scans", table)]).into_iter();
    let mut members = Vec::from_iter(members.map(|(name, text)| (name, text.into_bytes())));
    if rng.random_bool(0.1) {
        return overwritten(rng, &zipped(&members));
    }
    let chosen = rng.random_range(0..members.len());
    members[chosen].1 = mutated(rng, &members[chosen].1);
    zipped(&members)
}

#[test]
fn no_input_panics_or_gives_an_impossible_scan() {
    let seconds = std::env::var("WIFIX_FUZZ_SECONDS").map_or(2, |text| text.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    let label_file = tempfile::NamedTempFile::new().unwrap();
    let labels = vec![label_file.path().into()];
    let settings = [
        ReadOptions { no_header: true, scale: Scale::Percent, ..columns("place=1 signal=2") },
        ReadOptions { scale: Scale::Unsigned, skip_unlabelled: true, ..columns("ap=2 scan=1") },
        ReadOptions { unheard: Some(-50.0), exclude: vec!["0c*".into()], ..columns("lat=1 lon=2") },
        ReadOptions { labels, floor_height: Some(3.7), ..Default::default() },
        ReadOptions { survey_columns: Some(2), ..Default::default() },
    ];
    let parquet = frames::parquet(frames::survey());
    let (mut cases, mut accepted, plain) = (0, 0, ReadOptions::default());
    while cases < 1000 || Instant::now() < end {
        let rng = &mut Rng::seed_from_u64(cases);
        let input = match SAMPLES.get(cases as usize % (SAMPLES.len() + 6)) {
            Some(sample) => mutated(rng, sample),
            None if cases % 3 == 0 => overwritten(rng, &parquet),
            None => workbook(rng),
        };
        let options = settings.get(rng.random_range(0..12)).unwrap_or(&plain);
        if !options.labels.is_empty() {
            std::fs::write(&label_file, mutated(rng, LABELS)).unwrap();
        }
        let outcome = std::panic::catch_unwind(|| is_accepted(&input, options));
        accepted += u64::from(outcome.unwrap_or_else(|_| {
            panic!("case {cases} with {options:?}:\n{}", input.escape_ascii());
        }));
        cases += 1;
    }
    println!("{cases} cases, of which {accepted} were accepted");
    assert!(accepted > cases / 10 && accepted < cases);
}

fn is_accepted(input: &[u8], options: &ReadOptions) -> bool {
    _ = read_request(input);
    let Ok(loaded) = read_from("input", input, options) else { return false };
    assert!(loaded.notes.scans == loaded.survey.len() && !loaded.notes.lines().is_empty());
    for scan in loaded.survey.scans() {
        assert!(scan.readings.values().all(|dbm| (-150.0..=0.0).contains(dbm)), "{scan:?}");
        assert!(scan.labels.position.is_none_or(|position| position.is_valid()), "{scan:?}");
        assert!(scan.labels.time.is_none_or(f64::is_finite), "{scan:?}");
    }
    true
}
