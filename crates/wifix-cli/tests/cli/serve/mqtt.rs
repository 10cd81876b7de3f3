//! Publishing to a real Mosquitto on loopback. The ignored tests need it, its clients and `openssl`.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use serde_json::Value;

use super::devices::{leave, scan_of};
use super::{PATIENCE, Served, eventually};
use crate::Folder;

const PASSWORD: &str = "a secret pass";

/// A broker that takes only TLS and a password, and keeps nothing when it stops.
struct Broker {
    folder: Folder,
    port: u16,
    child: Option<Child>,
}

impl Broker {
    fn new() -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let broker = Self { folder: Folder::new(), port, child: None };
        let certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
        broker.shell(&format!(
            "{certify} -subj /CN=authority -keyout ca.key -out ca.pem && {certify} -subj /CN=broker -CA ca.pem -CAkey ca.key \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -keyout broker.key -out broker.pem && \
             mosquitto_passwd -b -c users wifix '{PASSWORD}' && \
             printf '%s\\n' \"user $(id -un)\" 'listener {port} 127.0.0.1' 'certfile broker.pem' 'keyfile broker.key' 'password_file users' >config"
        )).unwrap();
        broker.folder.write("password", format!("{PASSWORD}\n"));
        broker
    }

    fn shell(&self, script: &str) -> Option<String> {
        let output = Command::new("sh")
            .args(["-c", script])
            .current_dir(self.folder.path(""))
            .output()
            .unwrap();
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
    }

    fn start(&mut self) {
        let mut command = Command::new("mosquitto");
        command.args(["-c", "config"]).current_dir(self.folder.path("")).stderr(Stdio::null());
        self.child = Some(command.spawn().expect("Mosquitto is not installed"));
        eventually(|| TcpStream::connect(("127.0.0.1", self.port)).ok());
    }

    fn stop(&mut self) {
        self.child.take().iter_mut().for_each(|child| _ = child.kill().and_then(|()| child.wait()));
    }

    fn options(&self) -> String {
        let [password, authority] =
            ["password", "ca.pem"].map(|name| self.folder.path(name).display().to_string());
        format!(
            "--mqtt mqtts://wifix@127.0.0.1:{}/Home --mqtt-password-file {password} --mqtt-ca {authority}",
            self.port
        )
    }

    /// Waits until the topic's retained message holds this text.
    #[track_caller]
    fn retained(&self, topic: &str, text: &str) -> String {
        let read = format!(
            "mosquitto_sub -h 127.0.0.1 -p {} --cafile ca.pem -u wifix -P '{PASSWORD}' -C 1 -W 1 -t {topic}",
            self.port
        );
        // With nothing retained, the reader waits a second.
        let start = Instant::now();
        eventually(|| {
            assert!(start.elapsed() < PATIENCE, "{topic} never said {text}");
            self.shell(&read).filter(|message| message.contains(text))
        })
    }
}

impl Drop for Broker {
    fn drop(&mut self) {
        self.stop();
    }
}

#[test]
#[ignore = "needs Mosquitto"]
fn devices_are_published_through_a_restart_of_the_broker() {
    let mut broker = Broker::new();
    let mut served = Served::corridor(&broker.options());
    let (name, id) = ("Ann/+#{{ 1 }}", "ann_2f_2b_23_7b_7b_201_20_7d_7d");
    let topic = &format!("wifix/home/devices/{id}");
    assert_eq!(served.locate(scan_of(name, -41)).json()["place"], "hall");
    served.logged("no connection to the MQTT broker");

    broker.start();
    broker.retained(topic, r#""where":"hall""#);
    served.locate(scan_of(name, -80)).json();
    let state: Value = serde_json::from_str(&broker.retained(topic, "study")).unwrap();
    assert!(state["device"] == name && state["x"].as_f64() > Some(10.0), "{state}");

    broker.stop();
    leave(&served, name);
    broker.start();
    broker.retained(topic, r#""where":"away""#);
    let config = broker.retained(&format!("homeassistant/device/wifix__home__{id}/config"), topic);
    assert_eq!(serde_json::from_str::<Value>(&config).unwrap()["device"]["name"], name);
    broker.retained("wifix/home/status", "online");
    served.child.kill().unwrap();
    broker.retained("wifix/home/status", "offline");
    assert!(!served.log().contains("secret") && !served.log().contains("Ann"));
}

#[test]
#[ignore = "needs Mosquitto"]
fn a_device_that_falls_silent_is_away_even_if_the_service_was_restarted() {
    let mut broker = Broker::new();
    broker.start();
    let mut served = Served::corridor(&format!("{} --device-timeout 5", broker.options()));
    for (device, is_restarted) in [("ann", false), ("bob", true)] {
        served.locate(scan_of(device, -41)).json();
        broker.retained(&format!("wifix/home/devices/{device}"), "hall");
        if is_restarted {
            served.restart(|_| ());
        }
        broker.retained(&format!("wifix/home/devices/{device}"), r#""state":"away""#);
    }
}

#[test]
#[ignore = "needs Mosquitto"]
fn a_wrong_password_and_an_unknown_certificate_are_logged() {
    let (mut broker, other) = (Broker::new(), Broker::new());
    broker.start();
    let cause =
        |options: &str| Served::corridor(options).logged("no connection")["cause"].to_string();
    let authority = |broker: &Broker| broker.folder.path("ca.pem").display().to_string();
    assert!(
        cause(&broker.options().replace(&authority(&broker), &authority(&other)))
            .contains("certificate")
    );
    broker.folder.write("password", "wrong");
    assert!(cause(&broker.options()).contains("NotAuthorized"));
}

#[test]
fn a_bad_address_is_refused_without_its_password() {
    let folder = Folder::trained();
    for (address, cause) in [
        ("mqtt://ann:secret@localhost", "in a file"),
        ("localhost", "mqtt://host"),
        ("mqtt://localhost:99999", "mqtt://host"),
    ] {
        let output = folder
            .wifix(&format!("serve model --listen 127.0.0.1:0 --mqtt {address}"))
            .assert()
            .code(2);
        let message = String::from_utf8_lossy(&output.get_output().stderr);
        assert!(message.contains(cause) && !message.contains("secret"), "{message}");
    }
}
