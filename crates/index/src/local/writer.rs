//! Adds and deletes entries on a thread of its own, so that a commit does not hold up the crawl.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::JoinHandle;

use tantivy::IndexWriter;
use tantivy::indexer::IndexWriterOptions;
use tantivy::schema::Field;

use super::Generation;
use super::generation::KEY_FIELD;
use super::merging::Merging;
use crate::{Entry, Error, Key, Result};

/// Entries that wait to be indexed may take this much; then [`Writer::add`] waits.
const QUEUE_BYTES: usize = 24 << 20;
/// Postings that one thread gathers before it writes a segment, in a bulk load. Otherwise it gathers a fifth of that: a
/// crawl commits every few seconds anyway, and memory costs most when it is first touched.
const SEGMENT_BYTES: usize = 224 << 20;
const BULK_FACTOR: usize = 5;

#[derive(Default)]
struct Backlog {
    bytes: Mutex<usize>,
    shrunk: Condvar,
}

/// An entry on its way into a segment. Dropping it makes room for the next.
pub struct Queued {
    pub entry: Entry,
    key: String,
    /// How many times its postings count towards the size of a segment.
    pub weight: usize,
    backlog: Arc<Backlog>,
}

impl Queued {
    fn new(entry: Entry, weight: usize, backlog: &Arc<Backlog>) -> Self {
        let bytes = backlog.bytes.lock().unwrap_or_else(PoisonError::into_inner);
        let room = backlog.shrunk.wait_while(bytes, |bytes| *bytes > QUEUE_BYTES);
        *room.unwrap_or_else(PoisonError::into_inner) += entry.bytes();
        Self { key: entry.key.term(), entry, weight, backlog: Arc::clone(backlog) }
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

impl tantivy::Document for Queued {
    type Value<'a> = &'a str;
    type FieldsValuesIter<'a> = std::iter::Once<(Field, &'a str)>;

    fn iter_fields_and_values(&self) -> Self::FieldsValuesIter<'_> {
        std::iter::once((KEY_FIELD, self.key.as_str()))
    }
}

enum Command {
    Add(Box<Queued>),
    Delete(Key),
    Commit { revision: u64, done: Sender<()> },
    Close,
}

/// Dropping it abandons what is not committed, and any merge under way.
pub struct Writer {
    commands: Option<Sender<Command>>,
    thread: Option<JoinHandle<Result<()>>>,
    backlog: Arc<Backlog>,
    committed: Arc<AtomicU64>,
    /// Whether many entries come in one go, which are best kept in few segments.
    pub is_bulk: bool,
}

impl Writer {
    pub fn open(generation: &Generation) -> Result<Self> {
        // Reading and analysing pages takes about five times the time of indexing them.
        let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(4).min(8));
        let options = IndexWriterOptions::builder().memory_budget_per_thread(SEGMENT_BYTES).num_worker_threads(threads);
        let writer = generation.index.writer_with_options(options.num_merge_threads(threads).build())?;
        writer.set_merge_policy(Box::new(Merging::new(generation.path())));
        let (commands, inbox) = mpsc::channel();
        let committed = Arc::<AtomicU64>::default();
        let noted = Arc::clone(&committed);
        let thread = std::thread::Builder::new().name("index".to_owned()).spawn(move || obey(writer, inbox, &noted))?;
        Ok(Self { commands: Some(commands), thread: Some(thread), backlog: Arc::default(), committed, is_bulk: false })
    }

    /// An entry that may be there already must be deleted first.
    pub fn add(&mut self, entry: Entry) -> Result<()> {
        self.send(Command::Add(Box::new(Queued::new(entry, if self.is_bulk { 1 } else { BULK_FACTOR }, &self.backlog))))
    }

    pub fn delete(&mut self, key: Key) -> Result<()> {
        self.send(Command::Delete(key))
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

    pub fn committed(&self) -> u64 {
        self.committed.load(Ordering::Acquire)
    }

    /// Waits for the merges under way.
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
        self.thread.take().map_or(Ok(()), |thread| thread.join().unwrap_or(Err(Error::Stopped)))
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        // Whatever failed, the catalog has the pages and the next writer indexes them.
        let _ = self.join();
    }
}

fn obey(mut writer: IndexWriter<Queued>, inbox: Receiver<Command>, committed: &AtomicU64) -> Result<()> {
    for command in inbox {
        match command {
            Command::Add(queued) => drop(writer.add_document(*queued)?),
            Command::Delete(key) => drop(writer.delete_term(tantivy::Term::from_field_text(KEY_FIELD, &key.term()))),
            Command::Commit { revision, done } => {
                let mut commit = writer.prepare_commit()?;
                commit.set_payload(&revision.to_string());
                commit.commit()?;
                committed.store(revision, Ordering::Release);
                // Nobody listens after `start_commit`.
                let _ = done.send(());
            }
            Command::Close => return Ok(writer.wait_merging_threads()?),
        }
    }
    Ok(())
}
