//! The text of scanners, and walks.

use wifix_core::{Labels, Scan};
use wifix_ingest::{Omission, ReadOptions};

use crate::*;

pub const IW: &str = "\
BSS 0c:11:22:33:44:0a(on wlan0) -- associated
\tlast seen: 900.125s [boottime]
\tsignal: -58.00 dBm
\tlast seen: 120 ms ago
\tSSID: lab
\tBSS Load:
\t\t * station count: 2
BSS 0c:11:22:33:44:0b(on wlan0)
\tsignal: -70.00 dBm
\tlast seen: 28000 ms ago
BSS 0c:11:22:33:44:0c(on wlan0)
\tsignal: 40/100
BSS 0c:11:22:33:44:0d(on wlan0)
\tsignal: -61.00 dBm
\tSSID: home_nomap
BSS ff:ff:ff:ff:ff:ff(on wlan0)
\tsignal: -61.00 dBm
";

pub const NMCLI: &str = "\
0C\\:11\\:22\\:33\\:44\\:0A:cafe\\: up\\\\:5180 MHz:70
0C\\:11\\:22\\:33\\:44\\:0B:42:2412 МГц:100
";

pub const NMCLI_TABLE: &str = "\
IN-USE  BSSID              SSID      MODE   CHAN  RATE        SIGNAL  BARS  SECURITY
*       0C:11:22:33:44:0A  my cafe   Infra  36    270 Mbit/s  70      ***   WPA2
        0C:11:22:33:44:0B  図書館    Infra  1     54 Mbit/s   100     ****  --
";

pub const NETSH: &str = "\
Nom de l'interface : Wi-Fi

SSID 1\u{a0}: lab
    BSSID 1\u{a0}     : 0c:11:22:33:44:0a
         Signal\u{a0}: 62\u{a0}%
         Bss Load:
             Channel Utilization: 90 (35 %)
    BSSID 2 : 0c:11:22:33:44:0b
         Señal  : 99%
SSID 2 : home_nomap
    BSSID 1 : 0c:11:22:33:44:0c
         Signal : 80%
";

pub const WALK: &str = "\
#\tSiteName:mall\tFloorName:B1
10000\tTYPE_WAYPOINT\t0\t0
10500\tTYPE_ACCELEROMETER\t0.1\t0.2\t9.8\t2
11000\tTYPE_WIFI\t\t0c:11:22:33:44:0a\t-50\t2412\t10900
11000\tTYPE_WIFI\tlab\t0c:11:22:33:44:0b\t-60\t2412\t2000
14000\tTYPE_WAYPOINT\t8\t4
15000\tTYPE_WIFI\tlab\t0c:11:22:33:44:0b\t-55\t2412\t14900
";

#[test]
fn iw_drops_and_counts_what_cannot_be_used() {
    assert_eq!(scans(IW), [Scan::new([(A, -58.0)])]);
    let reasons = [Omission::Stale, Omission::NoStrength, Omission::NoMap, Omission::InvalidBssid];
    assert_eq!(reasons.map(|reason| load(IW).notes.omitted(reason)), [1; 4]);
    refused("scan aborted!\n", &["scan again"]);
    refused(format!("BSS {A}\n\tsignal: 40/100\n"), &["dBm"]);
}

#[test]
fn a_network_is_excluded_by_name_or_by_the_start_of_its_bssid() {
    for name in ["LAB", "0c:11:22:*"] {
        let options = ReadOptions { exclude: vec![name.into()], ..Default::default() };
        assert_eq!(scans_with(IW, &options), [Scan::default()]);
    }
}

#[test]
fn nmcli_is_read_in_any_order_that_shows_the_signal() {
    let [a, b] = [A, B].map(|bssid| bssid.replace(':', "\\:"));
    for text in [NMCLI, NMCLI_TABLE, &format!("lab:{a}:70:11\nlab:{b}:100:36\n")] {
        assert_eq!(scans(text), [Scan::new([(A, -58.0), (B, -40.0)])], "{text}");
    }
    refused(format!("{a}:36:40\n"), &["which field is the signal", "-f BSSID,SSID,FREQ,SIGNAL"]);
}

#[test]
fn netsh_is_read_in_any_language_and_as_powershell_saves_it() {
    let expected = [Scan::new([(A, -69.0), (B, -50.5)])];
    assert_eq!(scans(NETSH), expected);
    assert_eq!(scans(utf16(&NETSH.replace('\n', "\r\n"))), expected);
}

#[test]
fn a_walks_scans_lie_between_its_waypoints() {
    let labels =
        |x, y, time| Labels { floor: Some("B1".into()), time: Some(time), ..Labels::at(x, y) };
    let expected = [
        Scan::new([(A, -50.0)]).with(labels(2.0, 1.0, 11.0)),
        Scan::new([(B, -55.0)]).with(labels(8.0, 4.0, 15.0)),
    ];
    assert_eq!(scans(WALK), expected);
    refused(WALK.replace("\t8\t4", "\t8"), &["line 6", "TYPE_WAYPOINT"]);
}

#[test]
fn a_folder_gives_the_scans_of_its_files() {
    let folder = tempfile::tempdir().unwrap();
    let files =
        [("a.txt", WALK), ("b.txt", WALK), ("floor.json", "{\"width\":3}"), ("plan.png", "")];
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let loaded = wifix_ingest::read(folder.path(), &ReadOptions::default()).unwrap();
    assert_eq!((loaded.survey.len(), loaded.notes.omitted(Omission::OtherFile)), (4, 2));
}
