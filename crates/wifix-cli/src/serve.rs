//! `wifix serve`, and the simulated walkers of `wifix demo --serve`

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tracing::Level;
use wifix::live::TrackLimits;
use wifix::sim::Simulation;
use wifix_serve::{Error, Server, Service, Settings, Token};

use crate::output;

/// There is no option for the token itself, since any user can read a process's arguments.
const TOKEN_VARIABLE: &str = "WIFIX_TOKEN";

const WALKERS: usize = 12;
const STEPS: usize = 900;
const STEP: Duration = Duration::from_secs(2);
/// The demo's faulty access point is off for this many steps, then on for as many.
const OUTAGE_STEPS: usize = 60;
const FAULTY_ACCESS_POINT: u32 = 3;

#[derive(clap::Args)]
pub struct Args {
    /// A model from `wifix train`; it is reloaded when the file changes
    model: PathBuf,
    #[command(flatten)]
    access: Access,
    /// Report faulty access points, but keep using them
    #[arg(long)]
    trust_all: bool,
    /// The most devices to track
    #[arg(long, value_name = "N", default_value_t = TrackLimits::default().devices)]
    max_devices: usize,
    /// Forget a device that sends nothing for this long
    #[arg(long, value_name = "SECONDS", default_value_t = TrackLimits::default().idle_seconds, value_parser = seconds)]
    device_timeout: f64,
    /// Drop a client that takes longer to send a request or to read its answer
    #[arg(long, value_name = "SECONDS", default_value_t = Settings::default().client_timeout.as_secs_f64(), value_parser = seconds)]
    client_timeout: f64,
    /// Log each request's route, status and duration
    #[arg(long)]
    log_requests: bool,
}

/// Who can reach the service.
#[derive(clap::Args)]
pub struct Access {
    /// Where to listen; anything but loopback needs a token
    #[arg(long, value_name = "ADDRESS:PORT", default_value_t = Settings::default().listen, value_parser = address)]
    listen: SocketAddr,
    /// A file that holds the token for clients [default: the variable WIFIX_TOKEN]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let is_sensible = |seconds: &f64| (0.01..=1e7).contains(seconds);
    text.parse().ok().filter(is_sensible).ok_or("expected a number from 0.01 to 10000000")
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let numeric = text.replacen("localhost", &Ipv4Addr::LOCALHOST.to_string(), 1);
    numeric
        .parse()
        .map_err(|_| "expected an address and a port, such as 127.0.0.1:8080 or [::1]:8080")
}

impl Access {
    fn token(&self) -> Result<Option<Token>> {
        let read = |path| Ok::<_, anyhow::Error>(std::fs::read_to_string(path)?.parse()?);
        match (&self.token_file, std::env::var_os(TOKEN_VARIABLE)) {
            (Some(path), _) => read(path).map(Some).with_context(|| path.display().to_string()),
            (None, Some(text)) => text.to_string_lossy().parse().map(Some).context(TOKEN_VARIABLE),
            (None, None) => Ok(None),
        }
    }

    fn bind(&self, model: &Path, settings: Settings) -> Result<Server> {
        match Server::bind(
            model,
            Settings { listen: self.listen, token: self.token()?, ..settings },
        ) {
            Err(error @ Error::NeedsToken(_)) => {
                bail!("{error}: set {TOKEN_VARIABLE}, or give --token-file")
            }
            bound => Ok(bound?),
        }
    }
}

pub fn run(args: Args) -> Result<()> {
    let settings = Settings {
        distrust: !args.trust_all,
        client_timeout: Duration::from_secs_f64(args.client_timeout),
        tracks: TrackLimits { devices: args.max_devices, idle_seconds: args.device_timeout },
        title: args.model.file_stem().unwrap_or_default().to_string_lossy().into(),
        ..Settings::default()
    };
    let level = if args.log_requests { Level::DEBUG } else { Level::INFO };
    serve(args.access.bind(&args.model, settings)?, level)
}

/// Serves the demo's model, and walks simulated devices through its site.
pub fn demo(model: &Path, site: Simulation, access: &Access) -> Result<()> {
    let title = "simulated site and walkers".into();
    let server = access.bind(model, Settings { title, ..Settings::default() })?;
    output::print(format_args!(
        "\nOpen http://{}/ to watch {WALKERS} simulated walkers. One access point is switched off, \
         and on again, every few minutes. Stop with Ctrl-C.",
        server.address()
    ))?;
    let service = server.service();
    std::thread::spawn(move || {
        if let Err(cause) = walk(&site, &service) {
            tracing::error!(%cause, "the walkers stopped");
        }
    });
    serve(server, Level::INFO)
}

fn walk(site: &Simulation, service: &Service) -> Result<()> {
    let walks: Vec<_> = (0..WALKERS).map(|walker| site.walk(walker, STEPS)).collect();
    for step in (0..STEPS).cycle() {
        let is_off = (step / OUTAGE_STEPS).is_multiple_of(2);
        for walk in &walks {
            let mut scan = walk.select([step]);
            scan.retain_readings(|number, _| !(is_off && number == FAULTY_ACCESS_POINT));
            service.locate(&scan, Ipv4Addr::LOCALHOST.into())?;
        }
        std::thread::sleep(STEP);
    }
    Ok(())
}

fn serve(server: Server, level: Level) -> Result<()> {
    let log = tracing_subscriber::fmt().json().flatten_event(true).with_target(false);
    // Reporting that standard error is closed would panic.
    log.log_internal_errors(false).with_max_level(level).with_writer(std::io::stderr).init();
    Ok(server.run_until_signal(rayon::current_num_threads())?)
}
