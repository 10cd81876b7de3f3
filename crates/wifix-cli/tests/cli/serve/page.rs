//! The page's files. What it does is tested in real browsers, by `npm test` in `wifix-serve`.

use super::Served;

#[test]
fn the_page_may_load_nothing_from_elsewhere() {
    let page = Served::corridor("").get("/");
    assert!(page.head.contains("content-security-policy: default-src 'none'; script-src 'self';"));
    assert!(page.body.contains("scripts/main.js") && !page.body.contains("//"));
}

#[test]
fn every_module_that_the_page_imports_is_served() {
    let (served, mut modules) = (Served::corridor(""), vec!["main.js".to_owned()]);
    let mut next = 0;
    while let Some(module) = modules.get(next) {
        let script = served.get(&format!("/scripts/{module}"));
        assert_eq!(script.status, 200, "{module}");
        for rest in script.body.split("\"./").skip(1) {
            let name = rest.split('"').next().unwrap().to_owned();
            if !modules.contains(&name) {
                modules.push(name);
            }
        }
        next += 1;
    }
    assert!(modules.len() > 10);
}
