//! `wifix serve`, and the simulated walkers of `wifix demo --serve`

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use tracing::Level;
use wifix::eval::FloorPlan;
use wifix::live::TrackLimits;
use wifix::sim::Simulation;
use wifix_serve::{Error, Mqtt, Server, Service, Settings, Token};

use crate::{output, plan};

/// There is no option for the token itself, since any user can read a process's arguments.
const TOKEN_VARIABLE: &str = "WIFIX_TOKEN";
const SCANNER_TOKEN_VARIABLE: &str = "WIFIX_SCANNER_TOKEN";

const WALKERS: usize = 12;
const STEPS: usize = 900;
const STEP: Duration = Duration::from_secs(2);
/// The demo's faulty access point is off for this many steps, then on for as many.
const OUTAGE_STEPS: usize = 60;
const FAULTY_ACCESS_POINT: u32 = 3;

#[derive(clap::Args)]
pub struct Args {
    /// A model from `wifix train`, reloaded when the file changes; or where to keep that of --survey
    model: PathBuf,
    /// Append labelled scans to this survey, and keep the model trained on it; neither need exist
    #[arg(long, value_name = "FILE.jsonl")]
    survey: Option<PathBuf>,
    /// A floor plan for the page, with its edges in the survey's coordinates
    #[arg(long = "plan", value_name = plan::SHAPE, value_parser = plan::read)]
    plans: Vec<FloorPlan>,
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
    #[command(flatten)]
    publishing: Publishing,
}

#[derive(clap::Args)]
#[command(next_help_heading = "MQTT")]
struct Publishing {
    /// Publish each device to this broker, and to Home Assistant: mqtt://[USER@]HOST[:PORT][/SITE],
    /// or mqtts:// for TLS
    #[arg(long, value_name = "URL")]
    mqtt: Option<String>,
    /// A file that holds the user's password
    #[arg(long, value_name = "FILE", requires = "mqtt")]
    mqtt_password_file: Option<PathBuf>,
    /// The certificate authority to trust [default: the system's]
    #[arg(long, value_name = "FILE.pem", requires = "mqtt")]
    mqtt_ca: Option<PathBuf>,
}

impl Publishing {
    fn broker(&self) -> Result<Option<Mqtt>> {
        let Some(address) = &self.mqtt else { return Ok(None) };
        let password = self.mqtt_password_file.as_deref().map(read).transpose()?;
        let password = password.map(|text| text.trim_end_matches(['\r', '\n']).into());
        let authority = self.mqtt_ca.as_deref().map(read).transpose()?.map(String::into_bytes);
        Ok(Some(Mqtt::new(address, password, authority)?))
    }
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
    /// A file with a second token, which can only post scans [default: the variable WIFIX_SCANNER_TOKEN]
    #[arg(long, value_name = "FILE")]
    scanner_token_file: Option<PathBuf>,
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

/// A small text file, without the byte-order mark that some editors add.
fn read(path: &Path) -> Result<String> {
    let text = std::fs::read_to_string(path).with_context(|| path.display().to_string())?;
    Ok(text.trim_start_matches('\u{feff}').into())
}

fn token(file: Option<&Path>, variable: &'static str) -> Result<Option<Token>> {
    match (file, std::env::var_os(variable)) {
        (Some(path), _) => {
            read(path)?.parse().map(Some).with_context(|| path.display().to_string())
        }
        (None, Some(text)) => text.to_string_lossy().parse().map(Some).context(variable),
        (None, None) => Ok(None),
    }
}

impl Access {
    fn bind(&self, model: &Path, settings: Settings) -> Result<Server> {
        let scanner_token = token(self.scanner_token_file.as_deref(), SCANNER_TOKEN_VARIABLE)?;
        let token = token(self.token_file.as_deref(), TOKEN_VARIABLE)?;
        match Server::bind(
            model,
            Settings { listen: self.listen, token, scanner_token, ..settings },
        ) {
            Err(error @ Error::NeedsToken(_)) => {
                bail!("{error}: set {TOKEN_VARIABLE}, or give --token-file")
            }
            bound => Ok(bound?),
        }
    }
}

pub fn run(args: Args) -> Result<()> {
    if let Some(survey) = &args.survey {
        [survey, &args.model].into_iter().try_for_each(|path| output::check_is_file_name(path))?;
        let is_same = std::path::absolute(survey)? == std::path::absolute(&args.model)?;
        ensure!(!is_same, "the model and the survey must be two files");
    }
    let settings = Settings {
        survey: args.survey,
        plans: args.plans,
        mqtt: args.publishing.broker()?,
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
