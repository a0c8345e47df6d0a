//! How much the server has in hand. Past these bounds it answers 503 at once, and so never falls far behind.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::body::{Bytes, HttpBody, to_bytes};
use axum::http::StatusCode;
use axum::response::Response;
use souluo_model::coded_enum;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::error::Failure;

/// Slower work, such as snapshots, that may be running or waiting for a thread.
const MOST_JOBS: usize = 256;
/// A request that has waited this long for a thread shows that more comes in than goes out.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// For all large bodies on their way in or out. A small one is never refused for want of room.
const MOST_HELD_BYTES: usize = 256 << 20;
pub const SMALL_BODY: usize = 32 << 10;
pub const RETRY_AFTER_SECONDS: u16 = 2;

coded_enum! {
    pub enum Overload {
        Clients = 0 "all connections are in use",
        ClientsOfAddress = 1 "one address has too many connections",
        Files = 2 "no more files can be opened",
        Work = 3 "too many requests are waiting",
        Bytes = 4 "too many large bodies are on their way",
    }
}

pub struct Load {
    started: Instant,
    jobs: Arc<Semaphore>,
    bytes: Arc<Semaphore>,
    /// When the probe that still waits for a thread was sent, or 0.
    probe_sent: Arc<AtomicU64>,
    /// The latest, until the log has told of it.
    overload: Mutex<Option<Overload>>,
}

impl Default for Load {
    fn default() -> Self {
        Self {
            started: Instant::now(),
            jobs: Semaphore::new(MOST_JOBS).into(),
            bytes: Semaphore::new(MOST_HELD_BYTES).into(),
            probe_sent: Arc::default(),
            overload: Mutex::default(),
        }
    }
}

impl Load {
    /// Milliseconds since the start, from 1.
    pub fn now(&self) -> u64 {
        self.started.elapsed().as_millis() as u64 + 1
    }

    pub fn refuse(&self, overload: Overload) -> Failure {
        *self.overload.lock().unwrap_or_else(PoisonError::into_inner) = Some(overload);
        Failure::new(StatusCode::SERVICE_UNAVAILABLE, format!("the server is busy: {overload}; try again shortly"))
    }

    pub fn take_overload(&self) -> Option<Overload> {
        self.overload.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// Searches run on the threads that serve connections, so their queue is the runtime's own. An empty task measures it.
    pub fn probe(&self, runtime: &tokio::runtime::Runtime) {
        if self.probe_sent.compare_exchange(0, self.now(), Relaxed, Relaxed).is_ok() {
            let sent = Arc::clone(&self.probe_sent);
            runtime.spawn(async move {
                // It has passed the shared queue, and now waits in a thread's own.
                tokio::task::yield_now().await;
                sent.store(0, Relaxed);
            });
        }
    }

    pub fn is_behind(&self) -> bool {
        let sent = self.probe_sent.load(Relaxed);
        sent != 0 && Duration::from_millis(self.now().saturating_sub(sent)) > LONGEST_WAIT
    }

    pub fn queue_job(&self) -> Result<Job, Failure> {
        let place = Arc::clone(&self.jobs).try_acquire_owned().map_err(|_| self.refuse(Overload::Work))?;
        Ok(Job { queued: Instant::now(), _place: place })
    }

    pub fn hold(&self, bytes: usize) -> Result<OwnedSemaphorePermit, Failure> {
        let room = Arc::clone(&self.bytes).try_acquire_many_owned(bytes.min(MOST_HELD_BYTES) as u32);
        room.map_err(|_| self.refuse(Overload::Bytes))
    }

    /// Counts a large reply against the room for bodies until it is sent, or its reader is given up on.
    pub async fn hold_reply(&self, response: Response) -> Result<Response, Failure> {
        let length = response.body().size_hint().lower() as usize;
        if length <= SMALL_BODY {
            return Ok(response);
        }
        let (room, (parts, body)) = (self.hold(length)?, response.into_parts());
        let bytes = to_bytes(body, length).await.map_err(|error| Failure::internal(&error))?;
        Ok(Response::from_parts(parts, Bytes::from_owner(Held { bytes, _room: room }).into()))
    }
}

/// A place in the queue of slower work.
pub struct Job {
    queued: Instant,
    _place: OwnedSemaphorePermit,
}

impl Job {
    pub fn is_late(&self) -> bool {
        self.queued.elapsed() > LONGEST_WAIT
    }
}

struct Held {
    bytes: Bytes,
    _room: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for Held {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_queue_refuses_until_a_job_ends() {
        let load = Load::default();
        let mut jobs: Vec<_> = (0..MOST_JOBS).map(|_| load.queue_job().unwrap()).collect();
        assert_eq!(load.queue_job().err().map(|failure| failure.status), Some(StatusCode::SERVICE_UNAVAILABLE));
        jobs.pop();
        assert!(load.queue_job().is_ok());
        assert_eq!(load.take_overload(), Some(Overload::Work));
    }

    #[tokio::test]
    async fn a_large_reply_keeps_its_room_until_it_is_dropped() {
        let (load, reply) = (Load::default(), |length| Response::new(vec![0; length].into()));
        let _others = load.hold(MOST_HELD_BYTES - 3 * SMALL_BODY).unwrap();
        let first = load.hold_reply(reply(3 * SMALL_BODY)).await.unwrap();
        assert!(load.hold_reply(reply(2 * SMALL_BODY)).await.is_err());
        assert!(load.hold_reply(reply(SMALL_BODY)).await.is_ok());
        drop(first);
        assert!(load.hold_reply(reply(2 * SMALL_BODY)).await.is_ok());
    }

    #[test]
    fn threads_that_do_not_get_to_the_probe_are_behind_until_they_do() {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        let mut load = Load::default();
        load.probe(&runtime);
        assert!(!load.is_behind());
        load.started -= 2 * LONGEST_WAIT;
        assert!(load.is_behind());
        runtime.block_on(async { tokio::time::sleep(Duration::from_millis(20)).await });
        assert!(!load.is_behind());
    }
}
