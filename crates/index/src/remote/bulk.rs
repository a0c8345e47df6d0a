//! Carries out a writer's commands on OpenSearch, many to a request.

use foldhash::HashMap;
use reqwest::Method;
use serde_json::{Value, json};

use super::Generation;
use super::client::{Attempt, FIRST_PAUSE, Patience, wait};
use super::document::document;
use super::layout::{REVISION_MARK, STAMP_MARK};
use super::trouble::{Trouble, Verdict, status_of};
use crate::writer::{Destination, Queued};
use crate::{Key, Result};

/// Well within what a node with a small heap takes from several writers at once.
const REQUEST_BYTES: usize = 4 << 20;
const REQUEST_ITEMS: usize = 5000;

/// Two lines of a bulk request.
struct Item {
    lines: String,
    revision: u64,
}

impl Item {
    /// With a revision, it gives way to any later one.
    fn new(id: &str, revision: Option<u64>, document: &Value) -> Self {
        let action = match revision {
            Some(revision) => json!({"_id": id, "version": revision, "version_type": "external_gte"}),
            None => json!({"_id": id}),
        };
        Self { lines: format!("{{\"index\":{action}}}\n{document}\n"), revision: revision.unwrap_or(0) }
    }
}

pub struct Bulk {
    generation: Generation,
    /// The last word on each entry.
    waiting: HashMap<Key, Item>,
    bytes: usize,
    /// Lowered if a request is too large for the server.
    request_bytes: usize,
    has_unrefreshed: bool,
}

impl Generation {
    pub fn destination(&self) -> Result<Bulk> {
        let (generation, waiting) = (self.clone(), HashMap::default());
        Ok(Bulk { generation, waiting, bytes: 0, request_bytes: REQUEST_BYTES, has_unrefreshed: true })
    }
}

impl Destination for Bulk {
    fn add(&mut self, queued: Queued, revision: u64) -> Result<()> {
        self.put(queued.entry.key, revision, &document(&queued.entry)?);
        if self.bytes >= REQUEST_BYTES { self.flush() } else { Ok(()) }
    }

    /// An empty document takes the entry's place. OpenSearch forgets the version of a deleted one after a minute
    /// (`gc_deletes`), and a stalled worker could then bring the page back.
    fn delete(&mut self, key: Key, revision: u64) -> Result<()> {
        // Before, not after: an add of the same key may follow.
        if self.waiting.len() >= REQUEST_ITEMS {
            self.flush()?;
        }
        self.put(key, revision, &json!({}));
        Ok(())
    }

    fn commit(&mut self, revision: u64) -> Result<()> {
        self.flush()?;
        let mut marks = vec![Item::new(REVISION_MARK, Some(revision), &json!({}))];
        if std::mem::take(&mut self.has_unrefreshed) {
            self.generation.refresh()?;
        }
        // Last, so that whoever sees the new stamp finds the new pages.
        marks.push(Item::new(STAMP_MARK, None, &json!({})));
        self.send(marks)
    }

    fn close(self) -> Result<()> {
        Ok(())
    }
}

impl Generation {
    pub(super) fn refresh(&self) -> Result<()> {
        self.cluster.client.persist(Patience::WRITE, |attempt| {
            let reply = attempt.call(Method::POST, &format!("{}/_refresh", self.alias()), None)?;
            // A copy that is not assigned does not count as failed. It is refreshed before it serves.
            let failed = || Trouble::new(Verdict::Busy, "some shards could not be refreshed");
            if reply["_shards"]["failed"] == 0 { Ok(()) } else { Err(failed()) }
        })
    }
}

impl Bulk {
    fn put(&mut self, key: Key, revision: u64, document: &Value) {
        if self.waiting.get(&key).is_none_or(|earlier| earlier.revision <= revision) {
            let item = Item::new(&key.term(), Some(revision), document);
            self.bytes += item.lines.len();
            self.bytes -= self.waiting.insert(key, item).map_or(0, |earlier| earlier.lines.len());
        }
    }

    fn flush(&mut self) -> Result<()> {
        let items: Vec<_> = self.waiting.drain().map(|(_, item)| item).collect();
        (self.bytes, self.has_unrefreshed) = (0, self.has_unrefreshed || !items.is_empty());
        self.send(items)
    }

    /// Goes on for as long as some items are taken, and more slowly while others are turned away.
    fn send(&mut self, mut items: Vec<Item>) -> Result<()> {
        let (client, mut pause) = (std::sync::Arc::clone(&self.generation.cluster.client), FIRST_PAUSE);
        while !items.is_empty() {
            let were_all_taken = client.persist(Patience::WRITE, |attempt| self.try_some(attempt, &mut items))?;
            pause = if were_all_taken { FIRST_PAUSE } else { wait(pause) };
        }
        Ok(())
    }

    /// Sends the first items and removes those that are done. Fails if none is.
    fn try_some(&mut self, attempt: &Attempt, items: &mut Vec<Item>) -> std::result::Result<bool, Trouble> {
        let (mut body, mut count) = (String::new(), 0);
        for item in items.iter().take(REQUEST_ITEMS) {
            if count > 0 && body.len() + item.lines.len() > self.request_bytes {
                break;
            }
            (body, count) = (body + &item.lines, count + 1);
        }
        let (alias, bytes) = (self.generation.alias(), body.len());
        let path = format!("{alias}/_bulk?require_alias=true&timeout=5s&filter_path=items.*.status,items.*.error");
        let reply = match attempt.post_lines(&path, body.into()) {
            Err(Trouble { status: 413, .. }) if count > 1 => {
                self.request_bytes = bytes / 2;
                return Ok(false);
            }
            outcome => outcome?,
        };
        let outcomes = reply["items"].as_array().filter(|each| each.len() == count).ok_or_else(Trouble::unreadable)?;
        let trouble_of = |outcome: &Value| match status_of(&outcome["index"]) {
            // After a conflict, a later revision stands.
            200..300 | 409 => None,
            status => Some(Trouble::of_reply(status, &outcome["index"])),
        };
        let troubles: Vec<_> = outcomes.iter().map(trouble_of).collect();
        let mut is_left = troubles.iter().map(Option::is_some);
        items.retain(|_| is_left.next().unwrap_or(true));
        let left = troubles.iter().flatten().count();
        match troubles.into_iter().flatten().max_by_key(|trouble| trouble.verdict == Verdict::Refused) {
            Some(trouble) if left == count || trouble.verdict == Verdict::Refused => Err(trouble),
            _ => Ok(left == 0),
        }
    }
}
