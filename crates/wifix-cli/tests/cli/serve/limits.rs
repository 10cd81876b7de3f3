//! Malformed, oversized and slow requests.

use std::io::{Read, Write};

use wifix_serve::{MAX_BODY_BYTES, MAX_SCANS};

use super::{PATIENCE, Reply, SCAN, Served};

#[test]
fn a_malformed_request_is_told_why() {
    let served = Served::corridor("");
    let long_name = format!(r#"{{"readings":{{}},"device":"{}"}}"#, "x".repeat(129));
    for (body, cause) in [
        ("", "empty"),
        ("[]", "no scans"),
        ("{", "not valid JSON"),
        (&"[".repeat(100_000), "not valid JSON"),
        ("{}", "readings"),
        ("null", "readings"),
        ("[[]]", "readings"),
        (r#"{"readings":[-41]}"#, "readings"),
        (&format!(r#"[{SCAN},{{"readings":{{"front":"loud"}}}}]"#), "scan 2"),
        (r#"{"readings":{"front":41}}"#, "front"),
        (r#"{"readings":{},"device":{}}"#, "`device`"),
        (&long_name, "128"),
        (r#"{"readings":{},"time":"noon"}"#, "`time`"),
    ] {
        served.locate(body).refused(400, cause);
    }
    served.ask("POST /v1/locate?best_gues=true", &[], SCAN).refused(400, "best_gues");
    let wrong_method = served.get("/v1/locate");
    wrong_method.refused(405, "method");
    assert!(wrong_method.head.contains("allow: POST"));
    assert_eq!(
        served.locate(r#"{"readings":{"front":-1e300,"back":null}}"#).json()["status"],
        "no-signal"
    );
}

#[test]
fn the_limits_on_size_are_exact() {
    let served = Served::corridor("");
    let batch = |count| format!("[{}]", vec![SCAN; count].join(","));
    assert_eq!(served.locate(batch(MAX_SCANS)).json()[MAX_SCANS - 1]["scan"], MAX_SCANS);
    served.locate(batch(MAX_SCANS + 1)).refused(400, "limit of 1000");

    let padded = |bytes: usize| SCAN.to_owned() + &" ".repeat(bytes - SCAN.len());
    served.locate(padded(MAX_BODY_BYTES)).json();
    let over = padded(MAX_BODY_BYTES + 1);
    served.locate(&over).refused(413, "bytes");
    Reply::read(served.send(super::gzipped("/v1/locate", &over))).refused(413, "bytes");
    let head = "POST /v1/locate HTTP/1.1\r\nConnection: close\r\n";
    let chunked =
        format!("{head}Transfer-Encoding: chunked\r\n\r\n{:x}\r\n{over}\r\n0\r\n\r\n", over.len());
    Reply::read(served.send(&chunked)).refused(413, "bytes");
    // It is refused before any of it is sent, and also if the client first sends all of it.
    Reply::read(served.send(format!("{head}Content-Length: 99999999999\r\n\r\n")))
        .refused(413, "bytes");
    served.locate(padded(8 * MAX_BODY_BYTES)).refused(413, "bytes");
}

#[test]
fn slow_clients_are_dropped() {
    let served = Served::corridor("--client-timeout 0.3");
    let quiet = ["", "POST /v1/loc"].map(|start| served.send(start));
    Reply::read(served.send("POST /v1/locate HTTP/1.1\r\nContent-Length: 50\r\n\r\n{"))
        .refused(408, "slowly");
    for mut stream in quiet {
        stream.read_to_end(&mut Vec::new()).unwrap();
    }

    // This one asks and asks, and reads nothing.
    let mut deaf = served.send("");
    deaf.set_write_timeout(Some(PATIENCE)).unwrap();
    let requests = "GET /openapi.json HTTP/1.1\r\n\r\n".repeat(1000);
    let error = std::iter::repeat_with(|| deaf.write_all(requests.as_bytes()))
        .find_map(Result::err)
        .unwrap();
    assert_ne!(error.kind(), std::io::ErrorKind::WouldBlock);
}
