//! Who may ask, and what the log gives away.

use super::{SCAN, Served, TOKEN};
use crate::Folder;

const GUARDED: [&str; 9] = [
    "GET /",
    "GET /scripts/main.js",
    "GET /v1/devices",
    "GET /v1/site",
    "GET /v1/health",
    "GET /metrics",
    "GET /openapi.json",
    "POST /v1/locate",
    "GET /nowhere",
];
/// `anyone:` and the token, in Base64.
const SIGNED_IN: &str = "Authorization: Basic YW55b25lOmNvcnJlY3QtaG9yc2UrYmF0dGVyeS9zdGFwbGU=";

fn guarded() -> Served {
    Served::start(Folder::trained(), "serve model --log-requests", Some(TOKEN))
}

#[test]
fn any_address_but_loopback_needs_a_token() {
    let folder = Folder::trained();
    folder.refused("serve model --listen 0.0.0.0:0", &["needs a token", "WIFIX_TOKEN"]);
    folder.refused("serve model --listen [::]:0", &["needs a token"]);
    folder.write("blank", "\n");
    folder.refused("serve model --listen 127.0.0.1:0 --token-file blank", &["blank", "one word"]);
}

#[test]
fn the_token_guards_everything_but_the_probe() {
    let served = guarded();
    let (right, longer) =
        (format!("Authorization: bearer {TOKEN}"), format!("Authorization: Bearer {TOKEN}s"));
    for request in GUARDED {
        for headers in [
            &[][..],
            &[longer.as_str()],
            &["Authorization: Bearer "],
            &["Authorization: Basic Og=="],
        ] {
            served.ask(request, headers, SCAN).refused(401, "token");
        }
        for header in [&right, SIGNED_IN] {
            let status = served.ask(request, &[header], SCAN).status;
            assert_eq!(status, if request.ends_with("nowhere") { 404 } else { 200 }, "{request}");
        }
    }
    assert!(
        served.get("/").head.contains("www-authenticate: Basic"),
        "a browser must ask for the token"
    );
    assert_eq!(served.get("/healthz").json()["status"], "ok");
}

#[test]
fn a_key_in_the_address_opens_geolocate_only() {
    let folder = Folder::trained();
    folder.write("token", format!("{TOKEN}\n"));
    let served = Served::start(folder, "serve model --token-file token", None);
    let key = TOKEN.replace('+', "%2B");
    served
        .ask(&format!("POST /v1/geolocate?key={key}"), &[], "{}")
        .refused(404, "no Wi-Fi readings");
    let error = served.ask("POST /v1/geolocate?key=wrong", &[], "{}").refused(400, "key");
    assert_eq!(
        [&error["errors"][0]["domain"], &error["errors"][0]["reason"]],
        ["usageLimits", "keyInvalid"]
    );
    served.get(&format!("/v1/devices?key={key}")).refused(401, "token");
}

#[test]
fn without_a_token_only_loopback_names_are_answered() {
    let served = Served::corridor("");
    for host in ["localhost:8080", "LOCALHOST", "127.0.0.1", "[::1]:80"] {
        served.ask("GET /v1/devices", &[&format!("Host: {host}")], "").json();
    }
    for host in ["rebound.example:8080", "localhost.example", "127.0.0.1.example", "ünknown", ""] {
        served.ask("GET /v1/devices", &[&format!("Host: {host}")], "").refused(403, "localhost");
    }
}

#[test]
fn a_page_of_another_origin_cannot_post_scans() {
    for (served, header) in [(Served::corridor(""), "Accept: */*"), (guarded(), SIGNED_IN)] {
        for origin in
            ["Origin: https://other.example", "Origin: http://127.0.0.1:1", "Origin: null"]
        {
            served.ask("POST /v1/locate", &[header, origin], SCAN).refused(403, "origin");
        }
        served
            .ask("POST /v1/locate", &[header, &format!("Origin: http://{}", served.address)], SCAN)
            .json();
    }
}

#[test]
fn the_log_is_json_and_holds_no_scan_device_or_token() {
    let served = guarded();
    let bearer = format!("Authorization: Bearer {TOKEN}");
    served
        .ask("POST /v1/locate", &[&bearer], r#"{"readings":{"front":-41},"device":"secret"}"#)
        .json();
    served
        .ask("POST /v1/locate", &[&bearer], r#"{"readings":{"secret":"front"}}"#)
        .refused(400, "secret");
    served.ask(&format!("POST /v1/geolocate?key={TOKEN}"), &[], "{}");
    served.get("/secret");
    let log = served.log();
    assert_eq!(
        crate::live::parsed(&log).iter().filter(|entry| entry["message"] == "request").count(),
        4
    );
    assert!(["secret", "front", "horse"].iter().all(|word| !log.contains(word)), "{log}");
}
