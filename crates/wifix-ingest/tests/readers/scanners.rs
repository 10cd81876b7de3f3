//! The text of scanners.

use wifix_core::Scan;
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
*       0C:11:22:33:44:0A  my cafe   Infra  36    270 Mbit/s  62      ***   WPA2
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

pub const AIRPORT: &str = "\
      SSID BSSID             RSSI CHANNEL HT CC SECURITY (auth/unicast/group)
   my cafe 0c:11:22:33:44:0a -58  36,+1   Y  -- WPA(PSK/TKIP/TKIP) WPA2(PSK/AES/AES)
       -12 0c:11:22:33:44:0b -70  6       Y  DE NONE
home_nomap 0c:11:22:33:44:0c -61  6       Y  -- NONE
";

pub const IWLIST: &str = r#"lo        Interface doesn't support scanning.

wlan0     Scan completed :
          Cell 01 - Address: 0C:11:22:33:44:0A
                    Quality=52/70  Signal level=-58 dBm  Noise level=-95 dBm
                    ESSID:"Signal: -1 dBm"
                    Extra: Last beacon: 40ms ago
          Cell 02 - Address: 0C:11:22:33:44:0B
                    Quality:40  Signal level:-70 dBm
          Cell 03 - Address: 0C:11:22:33:44:0C
                    Signal level=-61 dBm
                    ESSID:"home_nomap"
          Cell 04 - Address: 0C:11:22:33:44:0D
                    Quality=60/100  Signal level=60/100  Noise level=-95 dBm
          Cell 05 - Address: 0C:11:22:33:44:0E
                    Signal level=-61 dBm
                    Extra: Last beacon: 25000ms ago
"#;

pub const IWINFO: &str = r#"Cell 01 - Address: 0C:11:22:33:44:0A
          ESSID: unknown
          Signal: -58 dBm  Quality: 52/70

Cell 02 - Address: 0C:11:22:33:44:0B
          Signal: -70 dBm  Quality: 40/70

Cell 03 - Address: 0C:11:22:33:44:0C
          ESSID: "home_nomap"
          Signal: -61 dBm  Quality: 49/70
"#;

pub const ESP: &str = r#"AT+CWLAP
+CWLAP:(3,"a "b",-1,"c",-58,"0c:11:22:33:44:0a",6,-1,-1,4,4,7,0)
+CWLAP:(-70,"0c:11:22:33:44:0b")
+CWLAP:(0,"home_nomap",-61,"0c:11:22:33:44:0c",1)

OK
"#;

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
    refused(
        format!("{a}:36:40\n"),
        &["which field is the signal", "-f IN-USE,BSSID,SSID,FREQ,SIGNAL"],
    );
}

#[test]
fn netsh_is_read_in_any_language_and_as_powershell_saves_it() {
    let expected = [Scan::new([(A, -69.0), (B, -50.5)])];
    assert_eq!(scans(NETSH), expected);
    assert_eq!(scans(utf16(&NETSH.replace('\n', "\r\n"))), expected);
}

#[test]
fn iw_gives_a_network_its_own_name_as_people_type_it() {
    let named = |name: &str| format!("BSS {A}(on wlan0)\n\tsignal: -50.00 dBm\n\tSSID: {name}\n");
    let nested = named("home_nomap") + "\tOWE Transition Mode:\n\t\tSSID: home-owe\n";
    assert_eq!(load(nested).notes.omitted(Omission::NoMap), 1);
    let options = ReadOptions { exclude: vec!["Zoë’s phone".into()], ..Default::default() };
    assert_eq!(scans_with(named(r"Zo\xc3\xab\xe2\x80\x99s phone"), &options), [Scan::default()]);
}

#[test]
fn nmcli_pads_its_table_by_width_on_the_screen() {
    let table = format!(
        "BSSID              SSID      SIGNAL \n{A}  図書館🏠  85     \n{B}  e\u{301}  7      100    \n"
    );
    assert_eq!(scans(table), [Scan::new([(A, -49.0), (B, -40.0)])]);
}

#[test]
fn nmcli_rates_the_connected_access_point_on_another_scale() {
    let [a, b] = [A, B].map(|bssid| bssid.replace(':', "\\:"));
    for [yes, no] in [["*", " "], ["yes", "no"], ["oui", "non"]] {
        let loaded = load(format!("{yes}:{a}:lab:5180 MHz:80\n{no}:{b}:lab:5200 MHz:100\n"));
        assert_eq!(Vec::from_iter(loaded.survey.scans()), [Scan::new([(A, -40.0), (B, -40.0)])]);
        assert!(loaded.notes.remarks.is_empty());
    }
    assert!(load(NMCLI).notes.remarks[0].contains("-f IN-USE,"));
}

#[test]
fn nmcli_may_warn_and_may_make_up_its_bssids() {
    assert_eq!(scans(format!("Warnung: Die Versionen passen nicht.\n{NMCLI}")), scans(NMCLI));
    refused("00\\:01\\:02\\:00\\:00\\:07:lab:2417 MHz:64\n", &["iwd", "iw dev wlan0 scan"]);
}

#[test]
fn netsh_may_misspell_bssid_or_lack_its_permission() {
    assert_eq!(scans(NETSH.replace("BSSID", "BSSIDD")), scans(NETSH));
    let denied = "Standortzugriff fehlt.\n\nstart ms-settings:privacy-location\n";
    refused(denied, &["location permission", "Standortzugriff fehlt."]);
    refused("SSID 1 : lab\n    Network type : Infrastructure\n", &["mode=bssid"]);
}

#[test]
fn airport_iwlist_iwinfo_and_esp_modules_are_read() {
    for text in [AIRPORT, IWLIST, IWINFO, ESP] {
        let loaded = load(text);
        let expected = Scan::new([(A, -58.0), (B, -70.0)]);
        assert_eq!(Vec::from_iter(loaded.survey.scans()), [expected], "{text}");
        assert_eq!(loaded.notes.omitted(Omission::NoMap), 1, "{text}");
    }
}

#[test]
fn a_scanner_that_failed_is_quoted_or_explained() {
    refused(AIRPORT.replace(['a', 'b', 'c'], " "), &["sudo"]);
    refused("WARNING: The airport command line tool is deprecated.\n", &["macOS 14.4"]);
    refused("wlan0     No scan results\n", &["No scan results"]);
    refused("command failed: Operation not permitted (-1)\n", &["not permitted"]);
    refused("AT+CWLAP\nERROR\n", &["AT+CWMODE=1"]);
    refused("+CWLAP:(\"lab\",-58)\n", &["AT+CWLAPOPT"]);
}

#[test]
fn several_runs_in_one_file_are_not_one_scan() {
    assert_eq!(scans(NMCLI.repeat(2)), scans(NMCLI));
    refused(NMCLI.repeat(3), &["several runs"]);
}
