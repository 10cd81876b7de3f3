//! `wifix serve`, on a free port of the loopback address.

mod access;
mod answers;
mod crashes;
mod devices;
mod find3;
mod learning;
mod lifetime;
mod limits;
mod mqtt;
mod page;

use std::fs::File;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::Folder;

const TOKEN: &str = "correct-horse+battery/staple";
/// A scan in the hall of [`crate::SURVEY`].
const SCAN: &str = r#"{"readings":{"front":-41,"back":-80}}"#;
const LEARNING: &str = "serve home.model --survey home.jsonl";
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// Waits until `look` finds something.
#[track_caller]
fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let pause = Duration::from_millis(20);
    for _ in 0..PATIENCE.div_duration_f32(pause) as u32 {
        if let Some(found) = look() {
            return found;
        }
        std::thread::sleep(pause);
    }
    panic!("it never happened");
}

/// A whole request with a gzipped body.
fn gzipped(path: &str, body: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(body.as_bytes()).unwrap();
    let body = encoder.finish().unwrap();
    let head = format!("POST {path} HTTP/1.1\r\nConnection: close\r\nContent-Encoding: gzip\r\n");
    [format!("{head}Content-Length: {}\r\n\r\n", body.len()).into_bytes(), body].concat()
}

fn spawn(command: &mut Command, folder: &Folder) -> Child {
    command.stdout(Stdio::null()).stderr(File::create(folder.path("log")).unwrap()).spawn().unwrap()
}

/// A running service, which ends when this is dropped.
struct Served {
    command: Command,
    child: Child,
    address: String,
    folder: Folder,
}

struct Reply {
    status: u16,
    head: String,
    body: String,
}

impl Reply {
    fn read(mut stream: TcpStream) -> Self {
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Self { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
    }

    #[track_caller]
    fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }

    /// Asserts the status, and that the reason is JSON and says `cause`.
    #[track_caller]
    fn refused(&self, status: u16, cause: &str) -> Value {
        assert_eq!(self.status, status, "{}", self.body);
        let error = serde_json::from_str::<Value>(&self.body).unwrap()["error"].take();
        assert!(
            error["code"] == status && error["message"].as_str().unwrap().contains(cause),
            "{error}"
        );
        error
    }
}

impl Served {
    /// Runs `wifix` with these arguments, which are split at spaces.
    fn start(folder: Folder, arguments: &str, token: Option<&str>) -> Self {
        Self::start_by(Command::new(env!("CARGO_BIN_EXE_wifix")), folder, arguments, token)
    }

    fn start_by(
        mut command: Command,
        folder: Folder,
        arguments: &str,
        token: Option<&str>,
    ) -> Self {
        command
            .current_dir(folder.path(""))
            .args(arguments.split_whitespace())
            .args(["--listen", "127.0.0.1:0"]);
        command.env_remove("WIFIX_TOKEN").envs(token.map(|token| ("WIFIX_TOKEN", token)));
        let child = spawn(&mut command, &folder);
        let mut served = Self { command, child, address: String::new(), folder };
        served.find_address();
        served
    }

    fn find_address(&mut self) {
        let url = self.logged("listening")["url"].take();
        self.address = url.as_str().unwrap()["http://".len()..].trim_end_matches('/').into();
    }

    /// Kills the service, and starts it again with a new log once `meanwhile` has run.
    fn restart(&mut self, meanwhile: impl FnOnce(&Folder)) {
        _ = self.child.kill().and_then(|()| self.child.wait());
        meanwhile(&self.folder);
        self.child = spawn(&mut self.command, &self.folder);
        self.find_address();
    }

    /// Learns in an empty folder.
    fn learning() -> Self {
        Self::start(Folder::new(), LEARNING, None)
    }

    /// Serves the model of [`Folder::trained`].
    fn corridor(options: &str) -> Self {
        Self::start(Folder::trained(), &format!("serve model {options}"), None)
    }

    fn log(&self) -> String {
        String::from_utf8(self.folder.read("log")).unwrap()
    }

    /// Waits for the first entry whose message starts so.
    #[track_caller]
    fn logged(&self, message: &str) -> Value {
        let is_it =
            |entry: &Value| entry["message"].as_str().is_some_and(|text| text.starts_with(message));
        eventually(|| {
            self.log().lines().filter_map(|line| serde_json::from_str(line).ok()).find(is_it)
        })
    }

    /// Opens a connection, and sends exactly this.
    fn send(&self, bytes: impl AsRef<[u8]>) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(bytes.as_ref()).unwrap();
        stream
    }

    /// A `Host` among the headers replaces the right one.
    fn ask(&self, method_and_path: &str, headers: &[&str], body: &str) -> Reply {
        let mut head = format!(
            "{method_and_path} HTTP/1.1\r\nConnection: close\r\nContent-Length: {}\r\n",
            body.len()
        );
        if !headers.iter().any(|header| header.starts_with("Host:")) {
            head += &format!("Host: {}\r\n", self.address);
        }
        head.extend(headers.iter().flat_map(|header| [header, "\r\n"]));
        Reply::read(self.send(format!("{head}\r\n{body}")))
    }

    fn get(&self, path: &str) -> Reply {
        self.ask(&format!("GET {path}"), &[], "")
    }

    fn post(&self, path: &str, body: impl ToString) -> Reply {
        self.ask(&format!("POST {path}"), &[], &body.to_string())
    }

    fn locate(&self, body: impl ToString) -> Reply {
        self.post("/v1/locate", body)
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
