//! Listening, and stopping.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::{Service as _, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::socket::Socket;
use crate::upkeep::Upkeep;
use crate::{Error, MAX_CONNECTIONS, Result, Service, Settings, guard, routes};

const MAX_HEAD_BYTES: usize = 64 << 10;
/// How long to wait when a connection cannot be accepted, as when file descriptors run out.
const ACCEPT_PAUSE: Duration = Duration::from_millis(200);

/// A loaded model and a bound address.
pub struct Server {
    listener: std::net::TcpListener,
    address: SocketAddr,
    service: Service,
    upkeep: Upkeep,
}

impl Server {
    /// Loads the model and binds the address. Nothing is answered until the server is run.
    pub fn bind(model: impl AsRef<Path>, settings: Settings) -> Result<Self> {
        let address = settings.listen;
        if settings.token.is_none() && !guard::is_loopback(address.ip()) {
            return Err(Error::NeedsToken(address));
        }
        let upkeep = Upkeep::watching(model.as_ref());
        let service = Service::load(model.as_ref(), settings)?;
        let listener = std::net::TcpListener::bind(address)
            .map_err(|cause| Error::Listen { address, cause })?;
        listener.set_nonblocking(true)?;
        Ok(Self { address: listener.local_addr()?, listener, service, upkeep })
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
            .max_blocking_threads(threads.max(1))
            .enable_all()
            .build()?;
        let served = runtime.block_on(async { self.run(signal()?).await });
        // Batches whose clients have gone may still be queued.
        runtime.shutdown_background();
        served
    }

    /// Serves on the caller's tokio runtime until `stop` completes, then finishes open requests.
    pub async fn run(self, stop: impl Future<Output = ()>) -> Result<()> {
        let Self { listener, address, service, upkeep } = self;
        let listener = TcpListener::from_std(listener)?;
        let (_keep_up, stop_upkeep) = mpsc::channel();
        let kept = service.clone();
        std::thread::Builder::new()
            .name("upkeep".into())
            .spawn(move || upkeep.run(&kept, &stop_upkeep))?;

        let Settings { token, client_timeout, .. } = service.settings();
        tracing::info!(url = format!("http://{address}/"), token = token.is_some(), "listening");
        if token.as_ref().is_some_and(|token| token.is_short()) {
            tracing::warn!("the token is short enough to guess; use 16 random characters or more");
        }
        let connections = GracefulShutdown::new();
        tokio::select! {
            () = serve(listener, &service, &connections) => {}
            () = stop => {}
        }
        tracing::info!(connections = connections.count(), "stopping");
        let drained = tokio::time::timeout(*client_timeout, connections.shutdown()).await.is_ok();
        tracing::info!(drained, "stopped");
        Ok(())
    }
}

async fn serve(listener: TcpListener, service: &Service, connections: &GracefulShutdown) {
    let patience = service.settings().client_timeout;
    let router = TowerToHyperService::new(routes::router(service));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(patience).max_buf_size(MAX_HEAD_BYTES);
    // A client may close its side once it has sent its request.
    http.half_close(true);
    let seats = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Some((seat, stream, peer)) = accept(&listener, &seats).await {
        _ = stream.set_nodelay(true);
        let router = router.clone();
        let answer = service_fn(move |mut request: hyper::Request<_>| {
            request.extensions_mut().insert(peer.ip().to_canonical());
            router.call(request)
        });
        let connection = http.serve_connection(TokioIo::new(Socket::new(stream, patience)), answer);
        let connection = connections.watch(connection);
        tokio::spawn(async move {
            // A connection's failure is its client's affair.
            _ = connection.await;
            drop(seat);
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
