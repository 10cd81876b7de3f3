//! Listening, and stopping.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::{Service as _, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use wifix::Locator;
use wifix_survey::PlanFolder;

use crate::learning::{Learning, Trainer};
use crate::plans::Plans;
use crate::reload::Reloader;
use crate::socket::Socket;
use crate::{Error, MAX_CONNECTIONS, Result, Service, Settings, Token, mqtt, routes, upkeep};

const MAX_HEAD_BYTES: usize = 64 << 10;
/// How long to wait when a connection cannot be accepted, as when file descriptors run out.
const ACCEPT_PAUSE: Duration = Duration::from_millis(200);

/// A loaded model and a bound address.
pub struct Server {
    listener: std::net::TcpListener,
    address: SocketAddr,
    service: Service,
    source: Source,
}

/// Where later models come from.
enum Source {
    File(Reloader),
    Survey(Trainer),
}

/// Tells the service's threads and streams to end, however the server does.
struct StopOnDrop(Service);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop();
    }
}

impl Server {
    /// Loads the model and binds the address. Nothing is answered until the server is run.
    ///
    /// With a survey, neither it nor the model need exist yet.
    pub fn bind(model: impl AsRef<Path>, settings: Settings) -> Result<Self> {
        settings.check()?;
        let (model, address) = (model.as_ref(), settings.listen);
        let (source, locator, folder, learning) = match &settings.survey {
            Some(survey) => {
                let learning = Learning::open(survey)?;
                let (trainer, locator) = Trainer::new(model, &learning)?;
                (Source::Survey(trainer), locator, PlanFolder::beside(survey), Some(learning))
            }
            None => {
                let (reloader, locator) = (Reloader::watching(model), Locator::load(model)?);
                let folder = PlanFolder::of_model(model, &locator);
                (Source::File(reloader), Some(locator), folder, None)
            }
        };
        let plans = Plans::new(folder, &settings.plans);
        let service = Service::new(settings, learning, plans);
        service.swap(locator)?;
        let listener = std::net::TcpListener::bind(address)
            .map_err(|cause| Error::Listen { address, cause })?;
        listener.set_nonblocking(true)?;
        Ok(Self { address: listener.local_addr()?, listener, service, source })
    }

    /// The address that was bound.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// A handle that stays usable while the server runs.
    pub fn service(&self) -> Service {
        self.service.clone()
    }

    /// Serves on a runtime of its own, until the process is interrupted or told to terminate.
    pub fn run_until_signal(self, threads: usize) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(threads.max(1))
            // Besides batches, one may wait for the survey and one for the broker's address.
            .max_blocking_threads(threads.max(1) + 2)
            .enable_all()
            .build()?;
        let served = runtime.block_on(async { self.run(signal()?).await });
        // Batches whose clients have gone may still be queued.
        runtime.shutdown_background();
        served
    }

    /// Serves on the caller's tokio runtime until `stop` completes, then finishes open requests.
    pub async fn run(self, stop: impl Future<Output = ()>) -> Result<()> {
        let Self { listener, address, service, source } = self;
        let (listener, running) = (TcpListener::from_std(listener)?, StopOnDrop(service.clone()));
        let Settings { token, scanner_token, client_timeout, mqtt, .. } = service.settings();
        tracing::info!(url = format!("http://{address}/"), token = token.is_some(), "listening");
        if token.iter().chain(scanner_token).any(Token::is_short) {
            tracing::warn!("a token is short enough to guess; use 16 random characters or more");
        }
        service.plans().refresh();
        spawn("upkeep", &service, upkeep::run)?;
        spawn("models", &service, |service| match source {
            Source::File(reloader) => reloader.run(service),
            Source::Survey(trainer) => trainer.run(service),
        })?;
        let publishing =
            mqtt.clone().map(|broker| tokio::spawn(mqtt::run(service.clone(), broker)));

        let seats = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        tokio::select! {
            () = serve(listener, &service, &seats) => {}
            () = stop => {}
        }
        tracing::info!(connections = MAX_CONNECTIONS - seats.available_permits(), "stopping");
        drop(running);
        let drain = async {
            _ = seats.acquire_many(MAX_CONNECTIONS as u32).await;
            if let Some(publishing) = publishing {
                _ = publishing.await;
            }
        };
        let drained = tokio::time::timeout(*client_timeout, drain).await.is_ok();
        tracing::info!(drained, "stopped");
        Ok(())
    }
}

fn spawn(
    name: &str,
    service: &Service,
    work: impl FnOnce(&Service) + Send + 'static,
) -> Result<()> {
    let service = service.clone();
    std::thread::Builder::new().name(name.into()).spawn(move || work(&service))?;
    Ok(())
}

async fn serve(listener: TcpListener, service: &Service, seats: &Arc<Semaphore>) {
    let patience = service.settings().client_timeout;
    let router = TowerToHyperService::new(routes::router(service));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(patience).max_buf_size(MAX_HEAD_BYTES);
    // A client may close its side once it has sent its request.
    http.half_close(true);
    while let Some((seat, stream, peer)) = accept(&listener, seats).await {
        _ = stream.set_nodelay(true);
        let router = router.clone();
        let answer = service_fn(move |mut request: hyper::Request<_>| {
            request.extensions_mut().insert(peer.ip().to_canonical());
            if let Some(uri) = routes::without_double_slash(request.uri()) {
                *request.uri_mut() = uri;
            }
            router.call(request)
        });
        let socket = TokioIo::new(Socket::new(stream, patience, seat));
        let (connection, stopping) =
            (http.serve_connection(socket, answer).with_upgrades(), service.stopping());
        tokio::spawn(async move {
            let mut connection = std::pin::pin!(connection);
            // A connection's failure is its client's affair.
            tokio::select! {
                _ = &mut connection => return,
                () = stopping => connection.as_mut().graceful_shutdown(),
            }
            _ = connection.await;
        });
    }
}

async fn accept(
    listener: &TcpListener,
    seats: &Arc<Semaphore>,
) -> Option<(OwnedSemaphorePermit, TcpStream, SocketAddr)> {
    let seat = seats.clone().acquire_owned().await.ok()?;
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => return Some((seat, stream, peer)),
            Err(cause) if cause.kind() == std::io::ErrorKind::ConnectionAborted => {}
            Err(cause) => {
                tracing::warn!(%cause, "cannot accept a connection");
                tokio::time::sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}

/// The handlers are in place on return, before the log says that the service is listening.
#[cfg(unix)]
fn signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
