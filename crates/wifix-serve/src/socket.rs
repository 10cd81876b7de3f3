//! A deadline on writing and a lingering close, which hyper leaves to its caller.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{Sleep, sleep};

const LINGER: Duration = Duration::from_secs(1);

/// A connection that gives up on a client that does not read, and lingers when it is closed.
pub(crate) struct Socket {
    stream: TcpStream,
    patience: Duration,
    /// Runs from when a reply first stalls until all of it is written.
    stalled: Option<Pin<Box<Sleep>>>,
    lingering: Option<Pin<Box<Sleep>>>,
    /// Its place among the open connections, which it keeps if it becomes a WebSocket.
    _seat: OwnedSemaphorePermit,
}

impl Socket {
    pub fn new(stream: TcpStream, patience: Duration, seat: OwnedSemaphorePermit) -> Self {
        Self { stream, patience, stalled: None, lingering: None, _seat: seat }
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let Self { stream, patience, stalled, .. } = &mut *self;
        let written = Pin::new(stream).poll_write(context, bytes);
        if written.is_pending() {
            ready!(
                stalled.get_or_insert_with(|| Box::pin(sleep(*patience))).as_mut().poll(context)
            );
            return Poll::Ready(Err(io::ErrorKind::TimedOut.into()));
        }
        written
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.stalled = None;
        Pin::new(&mut self.stream).poll_flush(context)
    }

    /// Closing with a refused body unread would reset the connection, and lose the refusal.
    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let Self { stream, lingering, .. } = &mut *self;
        if lingering.is_none() {
            ready!(Pin::new(&mut *stream).poll_shutdown(context))?;
        }
        let deadline = lingering.get_or_insert_with(|| Box::pin(sleep(LINGER)));
        let mut discarded = [0; 8192];
        while deadline.as_mut().poll(context).is_pending() {
            let mut buffer = ReadBuf::new(&mut discarded);
            ready!(Pin::new(&mut *stream).poll_read(context, &mut buffer))?;
            if buffer.filled().is_empty() {
                break;
            }
        }
        Poll::Ready(Ok(()))
    }
}
