//! `cargo xtask bench load`: the real service under steady load, while its model is reloaded.

mod client;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use wifix::eval::Table;
use wifix::ingest::write_json_lines;
use wifix::{Pipeline, Run};
use wifix_math::stats::quantile;

use super::speed::{commands::Wifix, process};
use crate::surveys;
use client::{Client, Traffic};

const CONNECTIONS: usize = 32;
/// The run is cut into this many parts. After each, memory is read and the model is written again.
const PARTS: u32 = 10;
/// The unit of CPU time in `/proc`.
const TICK_MICROSECONDS: f64 = 1e4;

/// The options of `bench load`.
#[derive(clap::Args)]
pub struct Args {
    /// Requests to send, with one scan in each.
    #[arg(long, default_value_t = 1_000_000)]
    requests: usize,
    /// Requests a second. Give more than the service can take to find its capacity.
    #[arg(long, default_value_t = 8000)]
    rate: u32,
    /// Devices that send them in turn.
    #[arg(long, default_value_t = 100_000)]
    devices: usize,
    /// Also post a batch of 1,000 scans every second. Its own latency is not counted.
    #[arg(long)]
    batches: bool,
    /// Serve with a survey, and add a scan to it in place of each reload, so that it is retrained.
    #[arg(long)]
    learn: bool,
}

/// Prints the load table of `docs/service.md`.
pub fn run(args: &Args) -> Result<()> {
    ensure!(args.requests > 0 && args.rate > 0 && args.devices > 0, "every option must be above 0");
    let scans = surveys::load("uji")?;
    let locator = Pipeline::built_in(Pipeline::DEFAULT)?.train(&scans.survey, &Run::default())?;
    let folder = tempfile::tempdir()?;
    let model = folder.path().join("uji.model");
    locator.save(&model)?;
    let (mut command, survey) = (Command::new(Wifix::build()?.0), folder.path().join("uji.jsonl"));
    command.arg("serve").arg(&model);
    if args.learn {
        write_json_lines(File::create(&survey)?, &scans.survey)?;
        command.arg("--survey").arg(&survey);
    }
    let server = Server::start(&mut command)?;

    let traffic = Traffic::new(&scans.test, args.devices, Duration::from_secs(1) / args.rate)?;
    let (cpu_before, mut megabytes) = (server.cpu_microseconds()?, Vec::new());
    let outcomes = std::thread::scope(|scope| {
        let (traffic, address) = (&traffic, server.address);
        let send = |first| {
            scope.spawn(move || traffic.send(address, (first..args.requests).step_by(CONNECTIONS)))
        };
        let senders: Vec<_> = (0..CONNECTIONS).map(send).collect();
        let batches =
            args.batches.then(|| scope.spawn(move || traffic.send_batches(address, args.requests)));
        for part in 1..=PARTS {
            let due = traffic.due(args.requests * part as usize / PARTS as usize);
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            let bytes =
                process::status_bytes(server.child.id(), "VmRSS").context("the service died")?;
            megabytes.push(format!("{:.0}", bytes / 1e6));
            if part < PARTS && args.learn {
                let mut line = Vec::new();
                write_json_lines(&mut line, &scans.survey.select([1000 * part as usize]))?;
                Client::connect(address)?.ask("POST /v1/learn", str::from_utf8(&line)?)?;
            } else if part < PARTS {
                locator.save(&model)?;
            }
        }
        batches.map_or(Ok(()), |batches| batches.join().ok().context("a sender panicked")?)?;
        senders
            .into_iter()
            .map(|sender| sender.join().ok().context("a sender panicked"))
            .collect::<Result<Vec<_>>>()
    })?;
    let seconds = traffic.due(0).elapsed().as_secs_f64();
    let cpu = server.cpu_microseconds()? - cpu_before;

    let answered = || outcomes.iter().flatten().flatten().copied();
    let latency = |share| format!("{:.2}", quantile(answered(), share).unwrap_or(f32::NAN) * 1e3);
    let metrics = Client::connect(server.address)?.ask("GET /metrics", "")?;
    let metric = |name: &str| {
        metrics.lines().find_map(|line| line.strip_prefix(name)).unwrap_or("?").trim().to_owned()
    };
    let mut table = Table::new(["Measure", "Value"]);
    for (measure, value) in [
        ("Requests a second", format!("{:.0}", args.requests as f64 / seconds)),
        ("Failed requests", (args.requests - answered().count()).to_string()),
        ("Models swapped in", metric("wifix_reloads_total{result=\"accepted\"}")),
        ("Devices tracked", metric("wifix_devices")),
        ("Latency in ms: median, p99, p99.9", [0.5, 0.99, 0.999].map(latency).join(", ")),
        ("Service's CPU time a request, in µs", format!("{:.0}", cpu / args.requests as f64)),
        ("Resident MB after each tenth", megabytes.join(", ")),
    ] {
        table.push([measure, &value]);
    }
    println!("{}", table.markdown());
    Ok(())
}

/// The service's process, which ends when this is dropped.
struct Server {
    child: Child,
    address: SocketAddr,
}

impl Server {
    fn start(command: &mut Command) -> Result<Self> {
        command.args(["--listen", "127.0.0.1:0"]).env_remove("WIFIX_TOKEN").stderr(Stdio::piped());
        let mut child = command.spawn()?;
        let mut log = BufReader::new(child.stderr.take().context("no log")?).lines();
        let first = log.next().context("the service said nothing")??;
        let port = first.split_once("127.0.0.1:").and_then(|(_, rest)| rest.split('/').next());
        let address = format!("127.0.0.1:{}", port.with_context(|| first.clone())?).parse()?;
        // A log that nobody reads would fill its pipe.
        std::thread::spawn(move || log.map_while(Result::ok).count());
        Ok(Self { child, address })
    }

    fn cpu_microseconds(&self) -> Result<f64> {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.child.id()))?;
        let user_and_system = stat.split_whitespace().skip(13).take(2).map(str::parse::<f64>);
        Ok(user_and_system.sum::<Result<f64, _>>()? * TICK_MICROSECONDS)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
