//! Takes submitted URLs into the frontier, once their IndexNow key is found on their site.

use std::time::{Duration, Instant};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use souluo_crawl::Dispatcher;
use souluo_model::{Cause, PageUrl, SiteId, Timestamp};
use souluo_store::Submission;

use super::{Crawler, Message};
use crate::Result;

const TAKEN_AT_ONCE: usize = 200;
/// How long the verdict on a key stands.
const VALID_FOR: Duration = Duration::from_secs(3600);
const INVALID_FOR: Duration = Duration::from_secs(30);
/// Anyone can make up keys, and each costs the site a request. So a site gets one such request in this time.
const GAP_BETWEEN_KEYS: Duration = Duration::from_secs(2);
/// The waits before a key file that could not be reached is tried again. `crawl` stays for the first.
const RETRIES: [Duration; 3] = [GAP_BETWEEN_KEYS, Duration::from_secs(60), Duration::from_secs(600)];
/// Each `crawl` starts those retries afresh, so age must end them too.
const RETRIED_FOR: Duration = Duration::from_secs(86_400);

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct KeyProof {
    pub key: String,
    pub location: PageUrl,
}

#[derive(Clone, Copy)]
enum Key {
    Fetching { failures: usize },
    Unreachable { failures: usize, retry: Instant },
    Judged { is_valid: bool, until: Instant },
}

#[derive(Default)]
pub struct Pending {
    keys: HashMap<KeyProof, Key>,
    last_asked: HashMap<SiteId, Instant>,
    has_waiting: bool,
}

impl Pending {
    /// Whether any submission is about to be decided.
    pub fn is_busy(&self) -> bool {
        self.has_waiting
    }

    pub fn learn(&mut self, proof: KeyProof, file: std::result::Result<String, Cause>) {
        let failures = if let Some(Key::Fetching { failures }) = self.keys.get(&proof) { *failures } else { 0 };
        let key = match (&file, RETRIES.get(failures)) {
            (Err(cause), Some(&wait)) if cause.reason.is_transient() => {
                Key::Unreachable { failures: failures + 1, retry: Instant::now() + wait }
            }
            _ => {
                let is_valid = file.is_ok_and(|text| text.trim_start_matches('\u{feff}').trim() == proof.key);
                Key::Judged { is_valid, until: Instant::now() + if is_valid { VALID_FOR } else { INVALID_FOR } }
            }
        };
        self.keys.insert(proof, key);
    }

    fn forget_old(&mut self) {
        self.keys.retain(|_, key| match *key {
            Key::Fetching { .. } => true,
            Key::Unreachable { retry, .. } => retry.elapsed() < VALID_FOR,
            Key::Judged { until, .. } => until > Instant::now(),
        });
        self.last_asked.retain(|_, time| time.elapsed() < GAP_BETWEEN_KEYS);
    }
}

impl Crawler<'_> {
    pub(super) fn take_submissions(&mut self, dispatcher: &Dispatcher) -> Result<()> {
        self.submissions.forget_old();
        self.submissions.has_waiting = false;
        if !self.is_eldest() {
            return Ok(());
        }
        let mut decided = Vec::new();
        for Submission { id, sent, proof } in self.activity.submissions()? {
            let verdict = match proof.map(|proof| serde_json::from_str(&proof)) {
                None => Some(true),
                Some(Ok(proof)) => self.verdict(proof, sent, dispatcher),
                Some(Err(_)) => Some(false),
            };
            let Some(is_valid) = verdict else { continue };
            let urls = if is_valid { self.activity.submitted_urls(id)? } else { String::new() };
            for url in urls.lines().filter_map(|line| PageUrl::parse(line).ok()) {
                // A URL that the rules refuse is dropped, as a link to it would be.
                let _ = self.frontier.submit(&self.writer.catalog, &url, Timestamp::now())?;
            }
            decided.push(id);
            if decided.len() == TAKEN_AT_ONCE {
                break;
            }
        }
        if !decided.is_empty() {
            self.submissions.has_waiting = true;
            self.commit()?;
        }
        decided.into_iter().try_for_each(|id| Ok(self.activity.remove_submission(id)?))
    }

    /// `None` until the key file has been fetched.
    fn verdict(&mut self, proof: KeyProof, sent: Timestamp, dispatcher: &Dispatcher) -> Option<bool> {
        let pending = &mut self.submissions;
        let failures = match pending.keys.get(&proof).copied() {
            Some(Key::Judged { is_valid, .. }) => return Some(is_valid),
            Some(Key::Fetching { .. }) => {
                pending.has_waiting = true;
                return None;
            }
            Some(Key::Unreachable { .. }) if Timestamp::now().since(sent) > RETRIED_FOR => return Some(false),
            Some(Key::Unreachable { failures, retry }) if retry > Instant::now() => {
                pending.has_waiting |= failures == 1;
                return None;
            }
            Some(Key::Unreachable { failures, .. }) => failures,
            None => 0,
        };
        if self.frontier.rules().governing(&proof.location).is_none() {
            return Some(false);
        }
        pending.has_waiting = true;
        if let std::collections::hash_map::Entry::Vacant(turn) = pending.last_asked.entry(proof.location.site()) {
            turn.insert(Instant::now());
            pending.keys.insert(proof.clone(), Key::Fetching { failures });
            let mailbox = self.mailbox.0.clone();
            dispatcher.fetch_key_file(proof.location.clone(), move |file| {
                // Nobody listens once the crawl has ended.
                let _ = mailbox.send(Message::KeyFetched { proof, file });
            });
        }
        None
    }
}
