//! A load generator that is light enough to share two cores with the service.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use wifix::Survey;

const PATIENCE: Duration = Duration::from_secs(10);
const BATCH_SCANS: usize = 1000;

/// Numbered requests, each due at a fixed time whatever became of the ones before.
pub struct Traffic {
    /// Each scan's readings, as JSON.
    readings: Vec<String>,
    devices: usize,
    start: Instant,
    interval: Duration,
}

impl Traffic {
    pub fn new(scans: &Survey, devices: usize, interval: Duration) -> Result<Self> {
        let readings = scans.scans().map(|scan| serde_json::to_string(&scan.readings));
        Ok(Self {
            readings: readings.collect::<Result<_, _>>()?,
            devices,
            start: Instant::now(),
            interval,
        })
    }

    pub fn due(&self, request: usize) -> Instant {
        self.start + self.interval.mul_f64(request as f64)
    }

    /// Sends these requests over one connection, and gives the seconds of each that succeeds.
    ///
    /// The clock starts when a request is due, so a stall counts against all that wait behind it.
    pub fn send(
        &self,
        address: SocketAddr,
        requests: impl Iterator<Item = usize>,
    ) -> Vec<Option<f32>> {
        let mut kept = None;
        let mut send = |request: usize| -> Result<f32> {
            let mut client = kept.take().map_or_else(|| Client::connect(address), Ok)?;
            let (due, readings) =
                (self.due(request), &self.readings[request % self.readings.len()]);
            let (device, time) = (request % self.devices, (due - self.start).as_secs_f64());
            let body =
                format!(r#"{{"readings":{readings},"device":"device-{device}","time":{time:.3}}}"#);
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            client.ask("POST /v1/locate", &body)?;
            kept = Some(client);
            Ok(due.elapsed().as_secs_f32())
        };
        requests.map(|request| send(request).ok()).collect()
    }

    /// Sends the largest batch that is allowed, every second until the request `last` is due.
    pub fn send_batches(&self, address: SocketAddr, last: usize) -> Result<()> {
        let mut client = Client::connect(address)?;
        while Instant::now() < self.due(last) {
            let time = self.start.elapsed().as_secs_f64();
            let scan = |(device, readings)| {
                format!(r#"{{"readings":{readings},"device":"batch-{device}","time":{time:.3}}}"#)
            };
            let scans =
                Vec::from_iter((0..BATCH_SCANS).zip(self.readings.iter().cycle()).map(scan));
            client.ask("POST /v1/locate", &scans.join("\n"))?;
            std::thread::sleep(Duration::from_secs(1));
        }
        Ok(())
    }
}

/// One connection that is kept alive.
pub struct Client(BufReader<TcpStream>);

impl Client {
    pub fn connect(address: SocketAddr) -> Result<Self> {
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        Ok(Self(BufReader::new(stream)))
    }

    /// The body of the answer, which must have status 200.
    pub fn ask(&mut self, method_and_path: &str, body: &str) -> Result<String> {
        let request = format!(
            "{method_and_path} HTTP/1.1\r\nhost: localhost\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        );
        self.0.get_mut().write_all(request.as_bytes())?;
        let mut head = String::with_capacity(256);
        while self.0.read_line(&mut head)? > "\r\n".len() {}
        ensure!(head.starts_with("HTTP/1.1 200"), "{head}");
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
        let mut answer = vec![0; length.context("no length")?.parse()?];
        self.0.read_exact(&mut answer)?;
        Ok(String::from_utf8(answer)?)
    }
}
