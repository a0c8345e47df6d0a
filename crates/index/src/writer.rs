//! Adds and deletes entries on a thread of its own, so that a commit does not hold up the crawl.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::JoinHandle;

use crate::front::either;
use crate::{Entry, Error, Generation, Key, Result};

/// Entries that wait to be indexed may take this much; then [`Writer::add`] waits.
const QUEUE_BYTES: usize = 24 << 20;

/// What a back end does with a [`Writer`]'s calls.
pub trait Destination: Send + 'static {
    fn add(&mut self, queued: Queued, revision: u64) -> Result<()>;
    fn delete(&mut self, key: Key, revision: u64) -> Result<()>;
    fn commit(&mut self, revision: u64) -> Result<()>;
    fn close(self) -> Result<()>;
}

#[derive(Default)]
struct Backlog {
    bytes: Mutex<usize>,
    shrunk: Condvar,
}

/// An entry on its way into the index. Dropping it makes room for the next.
pub struct Queued {
    pub entry: Entry,
    pub key: String,
    pub is_bulk: bool,
    backlog: Arc<Backlog>,
}

impl Queued {
    fn new(entry: Entry, is_bulk: bool, backlog: &Arc<Backlog>) -> Self {
        let bytes = backlog.bytes.lock().unwrap_or_else(PoisonError::into_inner);
        let room = backlog.shrunk.wait_while(bytes, |bytes| *bytes > QUEUE_BYTES);
        *room.unwrap_or_else(PoisonError::into_inner) += entry.bytes();
        Self { key: entry.key.term(), entry, is_bulk, backlog: Arc::clone(backlog) }
    }
}

impl Drop for Queued {
    fn drop(&mut self) {
        let mut bytes = self.backlog.bytes.lock().unwrap_or_else(PoisonError::into_inner);
        let before = *bytes;
        *bytes -= self.entry.bytes();
        // Waking the writer only once there is room for many entries saves a switch of threads for each.
        if before > QUEUE_BYTES / 2 && *bytes <= QUEUE_BYTES / 2 {
            self.backlog.shrunk.notify_all();
        }
    }
}

enum Command {
    Add(Box<Queued>, u64),
    Delete(Key, u64),
    Commit { revision: u64, done: Sender<()> },
    Close,
}

/// Dropping it abandons what is not committed, and any merge under way. OpenSearch keeps what it has been sent by then.
pub struct Writer {
    commands: Option<Sender<Command>>,
    thread: Option<JoinHandle<Result<()>>>,
    backlog: Arc<Backlog>,
    committed: Arc<AtomicU64>,
    is_bulk: bool,
    /// If an outage has ended the thread, every later call tells of it.
    outage: Option<String>,
}

impl Writer {
    /// A folder takes one writer, and OpenSearch any number.
    pub fn open(generation: &Generation) -> Result<Self> {
        either!(&generation.0, generation => Self::start(generation.destination()?))
    }

    fn start(destination: impl Destination) -> Result<Self> {
        let ((commands, inbox), committed) = (mpsc::channel(), Arc::<AtomicU64>::default());
        let noted = Arc::clone(&committed);
        let thread =
            std::thread::Builder::new().name("index".to_owned()).spawn(move || obey(destination, inbox, &noted))?;
        let (commands, thread) = (Some(commands), Some(thread));
        Ok(Self { commands, thread, backlog: Arc::default(), committed, is_bulk: false, outage: None })
    }

    /// Whether many entries come in one go, which are best kept in few segments.
    pub fn set_bulk(&mut self, is_bulk: bool) {
        self.is_bulk = is_bulk;
    }

    /// An entry that may be there already must be deleted first. In OpenSearch, a write of a later revision stands.
    pub fn add(&mut self, entry: Entry, revision: u64) -> Result<()> {
        self.send(Command::Add(Box::new(Queued::new(entry, self.is_bulk, &self.backlog)), revision))
    }

    pub fn delete(&mut self, key: Key, revision: u64) -> Result<()> {
        self.send(Command::Delete(key, revision))
    }

    /// Makes everything so far durable and searchable, and notes the catalog revision that it reflects.
    pub fn commit(&mut self, revision: u64) -> Result<()> {
        let (done, finished) = mpsc::channel();
        self.send(Command::Commit { revision, done })?;
        finished.recv().or_else(|_| self.join().and(Err(Error::Stopped)))
    }

    /// The same, without waiting. A failure comes out of a later call.
    pub fn start_commit(&mut self, revision: u64) -> Result<()> {
        self.send(Command::Commit { revision, done: mpsc::channel().0 })
    }

    /// The revision of this writer's last finished commit, or 0.
    pub fn committed(&self) -> u64 {
        self.committed.load(Ordering::Acquire)
    }

    /// Waits for the commits and merges under way.
    pub fn close(mut self) -> Result<()> {
        self.send(Command::Close)?;
        self.join()
    }

    fn send(&mut self, command: Command) -> Result<()> {
        let sent = self.commands.as_ref().is_some_and(|commands| commands.send(command).is_ok());
        if sent { Ok(()) } else { self.join().and(Err(Error::Stopped)) }
    }

    fn join(&mut self) -> Result<()> {
        self.commands = None;
        let Some(thread) = self.thread.take() else {
            return self.outage.clone().map(Error::Outage).map_or(Ok(()), Err);
        };
        let outcome = thread.join().unwrap_or(Err(Error::Stopped));
        if let Err(Error::Outage(cause)) = &outcome {
            self.outage = Some(cause.clone());
        }
        outcome
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        // Whatever failed, the catalog has the pages and the next writer indexes them.
        let _ = self.join();
    }
}

fn obey(mut destination: impl Destination, inbox: Receiver<Command>, committed: &AtomicU64) -> Result<()> {
    for command in inbox {
        match command {
            Command::Add(queued, revision) => destination.add(*queued, revision)?,
            Command::Delete(key, revision) => destination.delete(key, revision)?,
            Command::Commit { revision, done } => {
                destination.commit(revision)?;
                committed.store(revision, Ordering::Release);
                // Nobody listens after `start_commit`.
                let _ = done.send(());
            }
            Command::Close => return destination.close(),
        }
    }
    Ok(())
}
