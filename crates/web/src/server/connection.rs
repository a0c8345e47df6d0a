//! Serves one connection, and closes it when its client keeps the server waiting.
//!
//! A request only stores its times. The connection's one timer looks at them now and then.

use std::convert::Infallible;
use std::future::poll_fn;
use std::io::{self, IoSlice};
use std::net::SocketAddr;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, HttpBody};
use axum::extract::ConnectInfo;
use axum::http::{Request, StatusCode, header};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

use super::clients::{Client, NEVER, Seat};
use super::upload::Upload;
use crate::app::App;
use crate::guards::RETRY_AFTER_SECONDS;

/// The request line and the headers. A query at its limit takes 12 KB, and may come again as the referrer.
const MOST_HEAD_BYTES: usize = 64 << 10;
/// After a reply, a client has this many times `client-timeout` to read on, or to send its next request.
const IDLE_TIMEOUTS: u64 = 3;
/// A body, in or out, earns a millisecond for this many bytes: a slow line gets through, and a trickle does not.
pub const SLOWEST_BYTES_PER_MILLISECOND: u64 = 8;
const LINGER: Duration = Duration::from_secs(1);

/// What the parts of one connection share.
pub struct Line {
    pub app: Arc<App>,
    pub client: Arc<Client>,
    router: TowerToHyperService<Router>,
    peer: SocketAddr,
    /// `client-timeout`, in milliseconds.
    timeout: u64,
    has_had_body: AtomicBool,
}

pub async fn serve(mut stream: TcpStream, peer: SocketAddr, seat: Seat, router: Router, app: Arc<App>) {
    let _ = stream.set_nodelay(true);
    let (timeout, router) = (app.settings().client_timeout.as_millis() as u64, TowerToHyperService::new(router));
    let line =
        Arc::new(Line { app, client: Arc::clone(&seat.client), router, peer, timeout, has_had_body: false.into() });
    let (client, now) = (&line.client, || line.app.load.now());
    client.deadline.store(now() + timeout, Relaxed);
    let is_clean = {
        let paced = TokioIo::new(Paced { stream: &mut stream, line: &line });
        let service = service_fn(|request| Arc::clone(&line).answer(request));
        let mut connection = pin!(
            hyper::server::conn::http1::Builder::new().max_buf_size(MOST_HEAD_BYTES).serve_connection(paced, service)
        );
        loop {
            // No new deadline is nearer than `timeout`, so none is slept through.
            let left = client.deadline.load(Relaxed).saturating_sub(now()).min(timeout);
            tokio::select! {
                biased;
                outcome = connection.as_mut() => break outcome.is_ok(),
                () = client.bell.notified() => {
                    if client.is_evicted.load(Relaxed) {
                        return;
                    }
                    connection.as_mut().graceful_shutdown();
                }
                () = tokio::time::sleep(Duration::from_millis(left)) => {
                    if client.deadline.load(Relaxed) <= now() {
                        return;
                    }
                }
            }
        }
    };
    if !is_clean || line.has_had_body.load(Relaxed) {
        linger(&mut stream).await;
    }
}

/// Closing a socket with unread bytes resets it, and a client that is still sending would lose the refusal.
pub async fn linger(stream: &mut TcpStream) {
    let drain = async {
        poll_fn(|context| Pin::new(&mut *stream).poll_shutdown(context)).await?;
        let mut bytes = vec![0; 16 << 10];
        loop {
            let mut unread = ReadBuf::new(&mut bytes);
            poll_fn(|context| Pin::new(&mut *stream).poll_read(context, &mut unread)).await?;
            if unread.filled().is_empty() {
                return io::Result::Ok(());
            }
        }
    };
    let _ = tokio::time::timeout(LINGER, drain).await;
}

impl Line {
    async fn answer(self: Arc<Self>, mut request: Request<Incoming>) -> Result<Response, Infallible> {
        self.client.waiting_since.store(NEVER, Relaxed);
        self.client.deadline.store(NEVER, Relaxed);
        request.extensions_mut().insert(ConnectInfo(self.peer));
        let mut response = if request.body().is_end_stream() {
            self.router.call(request.map(Body::new)).await?
        } else {
            self.has_had_body.store(true, Relaxed);
            let upload = Arc::new(Upload::default());
            let response = self.router.call(request.map(|body| upload.watch(body, Arc::clone(&self)))).await?;
            upload.take_failure().map_or(response, |failure| ([(header::CONNECTION, "close")], failure).into_response())
        };
        if response.status() == StatusCode::SERVICE_UNAVAILABLE {
            response.headers_mut().insert(header::RETRY_AFTER, RETRY_AFTER_SECONDS.into());
        }
        let now = self.app.load.now();
        self.client.waiting_since.store(now, Relaxed);
        self.client.deadline.store(now + IDLE_TIMEOUTS * self.timeout, Relaxed);
        Ok(response)
    }

    /// Time cannot be saved up: the system's buffers take megabytes at once, whether the client reads or not.
    fn note_sent(&self, bytes: usize) {
        let deadline = self.client.deadline.load(Relaxed);
        if deadline != NEVER {
            let earned = deadline + bytes as u64 / SLOWEST_BYTES_PER_MILLISECOND;
            self.client.deadline.store(earned.min(self.app.load.now() + IDLE_TIMEOUTS * self.timeout), Relaxed);
        }
    }
}

/// The socket, which tells how fast the client reads.
struct Paced<'a> {
    stream: &'a mut TcpStream,
    line: &'a Line,
}

impl AsyncRead for Paced<'_> {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, bytes: &mut ReadBuf) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.stream).poll_read(context, bytes)
    }
}

impl AsyncWrite for Paced<'_> {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        parts: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        let sent = Pin::new(&mut *self.stream).poll_write_vectored(context, parts);
        if let Poll::Ready(Ok(bytes)) = sent {
            self.line.note_sent(bytes);
        }
        sent
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.stream).poll_shutdown(context)
    }
}
