//! The real binary, used as people use it.
#![allow(clippy::unwrap_used)]

mod browser;
mod commands;
mod experiment;
mod formats;
mod layout;
mod live;
mod outputs;
mod refusals;
mod reports;
mod score;
mod serve;

use std::path::PathBuf;

use assert_cmd::Command;

/// An empty folder in which commands run.
struct Folder(tempfile::TempDir);

/// Two access points along a corridor, with a room at each end.
const SURVEY: &str = "\
x,y,floor,place,front,back
0,0,1,hall,-40,-80
0,0,1,hall,-42,-79
5,0,1,hall,-52,-68
5,0,1,hall,-50,-70
10,0,1,study,-69,-51
10,0,1,study,-70,-53
15,0,1,study,-81,-41
15,0,1,study,,-40
";

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With [`SURVEY`] as `survey.csv`, and the `knn` pipeline trained on it as `model`.
    fn trained() -> Self {
        let folder = Self::new();
        folder.write("survey.csv", SURVEY);
        folder.ok("train survey.csv -o model --pipeline knn");
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// `wifix` with these arguments, which are split at spaces.
    fn wifix(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wifix"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    fn ok(&self, arguments: &str) -> String {
        String::from_utf8(self.wifix(arguments).assert().success().get_output().stdout.clone())
            .unwrap()
    }

    /// Asserts that a command exits with 2, prints no result, and says each of these things.
    #[track_caller]
    fn refused(&self, arguments: &str, causes: &[&str]) {
        let output = self.wifix(arguments).assert().code(2).stdout("");
        let message = String::from_utf8_lossy(&output.get_output().stderr);
        assert!(causes.iter().all(|cause| message.contains(cause)), "{arguments}: {message}");
    }
}
