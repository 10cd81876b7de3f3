//! The live page. The ignored tests need Chromium.

use serde_json::json;

use super::{Served, TOKEN, eventually};
use crate::browser::chromium;
use crate::live::SILENCED;
use crate::{Folder, SURVEY};

const MARKUP: &str = "<img src=x onerror=alert(1)>";
const AS_TEXT: &str = "&lt;img src=x onerror=alert(1)&gt;";

/// The page's markup once its script has run. `user` goes before the address.
fn rendered(served: &Served, user: &str) -> String {
    let address = format!("http://{user}{}/", served.address);
    chromium(&served.folder, &["--virtual-time-budget=2500", "--dump-dom", &address])
}

#[test]
fn the_page_may_load_nothing_from_elsewhere() {
    let page = Served::corridor("").get("/");
    assert!(page.head.contains("content-security-policy: default-src 'none'; script-src 'self';"));
    assert!(page.body.contains("page.js") && !page.body.contains("//"));
}

#[test]
#[ignore = "needs Chromium"]
fn the_demo_shows_walkers_on_every_floor_and_the_outage() {
    let served = Served::start(Folder::new(), "demo --serve", None);
    eventually(|| {
        (served.get("/v1/health").json()["findings"][0]["access_point"] == SILENCED).then_some(())
    });
    let page = rendered(&served, "");
    assert_eq!(page.matches("<svg ").count(), 6, "{page}");
    assert_eq!(page.matches("<circle class=\"radius\"").count(), 12, "{page}");
    for part in [
        "simulated",
        "12 devices",
        "library, floor 2",
        ">walker-11</text>",
        ">reading room</text>",
        "class=\"fault\"",
        SILENCED,
    ] {
        assert!(page.contains(part), "{part}: {page}");
    }
    assert!(!page.contains("NaN"));
}

#[test]
#[ignore = "needs Chromium"]
fn names_stay_text_and_the_token_is_the_password() {
    let with_map = SURVEY.replace("hall", &format!("place {MARKUP}"));
    let without_map =
        with_map.lines().map(|row| row.splitn(3, ',').last().unwrap().to_owned() + "\n").collect();
    for survey in [with_map, without_map] {
        let folder = Folder::new();
        folder.write("survey.csv", survey);
        folder.ok("train survey.csv -o model --pipeline knn");
        let served = Served::start(folder, "serve model", Some(TOKEN));
        let readings = json!({ "front": -41, "back": -80, format!("new {MARKUP}"): -60 });
        let scans =
            json!(vec![json!({ "readings": readings, "device": format!("phone {MARKUP}") }); 10]);
        served
            .ask(
                "POST /v1/locate",
                &[&format!("Authorization: Bearer {TOKEN}")],
                &scans.to_string(),
            )
            .json();

        let page = rendered(&served, &format!("anyone:{}@", TOKEN.replace('/', "%2F")));
        for name in ["place", "phone", "new"] {
            assert!(page.contains(&format!("{name} {AS_TEXT}")), "{name}: {page}");
        }
        assert!(page.contains("class=\"device\"") && !page.contains("<img"), "{page}");
    }
}
