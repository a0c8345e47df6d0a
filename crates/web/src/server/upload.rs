//! The body of a request, within limits on its time and on the memory that all bodies take.

use std::pin::Pin;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::StatusCode;
use hyper::body::{Frame, Incoming, SizeHint};
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::Sleep;

use super::clients::NEVER;
use super::connection::{Line, SLOWEST_BYTES_PER_MILLISECOND};
use crate::error::Failure;
use crate::guards::SMALL_BODY;

/// It outlives the reading: the bytes are held until the request is answered.
#[derive(Default)]
pub struct Upload(Mutex<State>);

#[derive(Default)]
struct State {
    room: Option<OwnedSemaphorePermit>,
    /// A handler learns only that reading failed, so this takes the place of its answer.
    failure: Option<Failure>,
}

impl Upload {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn watch(self: &Arc<Self>, body: Incoming, line: Arc<Line>) -> Body {
        let deadline = Box::pin(tokio::time::sleep(line.app.settings().client_timeout));
        Body::new(Watched { body, upload: Arc::clone(self), since: line.app.load.now(), line, deadline, received: 0 })
    }

    pub fn take_failure(&self) -> Option<Failure> {
        self.state().failure.take()
    }
}

struct Watched {
    body: Incoming,
    upload: Arc<Upload>,
    line: Arc<Line>,
    since: u64,
    deadline: Pin<Box<Sleep>>,
    received: usize,
}

impl Watched {
    fn count(&mut self, bytes: usize) -> Result<(), Failure> {
        let earned =
            self.deadline.deadline() + Duration::from_micros(1000 * bytes as u64 / SLOWEST_BYTES_PER_MILLISECOND);
        // Time cannot be saved up, or most of a large body would hold its memory for minutes.
        self.deadline.as_mut().reset(earned.min(tokio::time::Instant::now() + self.line.app.settings().client_timeout));
        self.received += bytes;
        if self.received > SMALL_BODY {
            let more = self.line.app.load.hold(bytes)?;
            match &mut self.upload.state().room {
                Some(room) => room.merge(more),
                none => *none = Some(more),
            }
        }
        Ok(())
    }

    fn fail(&self, failure: Failure) -> axum::Error {
        axum::Error::new(self.upload.state().failure.insert(failure).message.clone())
    }
}

impl HttpBody for Watched {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let Poll::Ready(frame) = Pin::new(&mut self.body).poll_frame(context) else {
            self.line.client.waiting_since.store(self.since, Relaxed);
            ready!(self.deadline.as_mut().poll(context));
            let failure = Failure::new(StatusCode::REQUEST_TIMEOUT, "the body of the request came too slowly");
            return Poll::Ready(Some(Err(self.fail(failure))));
        };
        self.line.client.waiting_since.store(NEVER, Relaxed);
        Poll::Ready(frame.map(|frame| {
            let frame = frame.map_err(axum::Error::new)?;
            self.count(frame.data_ref().map_or(0, Bytes::len)).map_err(|failure| self.fail(failure))?;
            Ok(frame)
        }))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
