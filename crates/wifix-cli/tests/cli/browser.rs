//! Chromium, which must be on the path or named in `CHROMIUM`.

use std::process::Command;

use crate::Folder;

/// The standard output of a headless browser that keeps its profile in the folder.
pub fn chromium(folder: &Folder, arguments: &[&str]) -> String {
    let mut browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    browser.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    browser.args(["--disable-background-networking", "--disable-component-update"]);
    browser.arg(format!("--user-data-dir={}", folder.path("profile").display()));
    // Chromium's sandbox does not work for root.
    if Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n") {
        browser.arg("--no-sandbox");
    }
    let output = browser.args(arguments).output().expect("Chromium is not installed");
    String::from_utf8(output.stdout).unwrap()
}
