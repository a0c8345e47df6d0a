//! Takes submitted URLs into the frontier, once their IndexNow key is found on their site.

use std::time::{Duration, Instant};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use souluo_crawl::Dispatcher;
use souluo_model::{PageUrl, SiteId, Timestamp};

use super::{Crawler, Message};
use crate::Result;

const TAKEN_AT_ONCE: u32 = 200;
/// How long the verdict on a key stands.
const VALID_FOR: Duration = Duration::from_secs(3600);
const INVALID_FOR: Duration = Duration::from_secs(30);
/// Anyone can make up keys, and each costs the site a request. So a site gets one such request in this time.
const GAP_BETWEEN_KEYS: Duration = Duration::from_secs(2);

#[derive(Debug, Serialize, Deserialize)]
pub struct Submission {
    pub urls: Vec<PageUrl>,
    /// `None` if a token has shown already that the site's owner sent them.
    pub proof: Option<KeyProof>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct KeyProof {
    pub key: String,
    pub location: PageUrl,
}

#[derive(Default)]
pub struct Pending {
    /// `None` while the key is being fetched; then the verdict, and until when it stands.
    keys: HashMap<KeyProof, Option<(bool, Instant)>>,
    last_asked: HashMap<SiteId, Instant>,
    has_waiting: bool,
}

impl Pending {
    pub fn is_busy(&self) -> bool {
        self.has_waiting
    }

    pub fn learn(&mut self, proof: KeyProof, is_valid: bool) {
        self.keys.insert(proof, Some((is_valid, Instant::now() + if is_valid { VALID_FOR } else { INVALID_FOR })));
    }
}

impl Crawler<'_> {
    pub(super) fn take_submissions(&mut self, dispatcher: &Dispatcher) -> Result<()> {
        let waiting = self.activity.submissions(TAKEN_AT_ONCE)?;
        self.submissions.keys.retain(|_, verdict| verdict.is_none_or(|(_, until)| until > Instant::now()));
        self.submissions.last_asked.retain(|_, time| time.elapsed() < GAP_BETWEEN_KEYS);
        let mut decided = Vec::new();
        for (id, content) in &waiting {
            let Submission { urls, proof } =
                serde_json::from_str(content).unwrap_or(Submission { urls: Vec::new(), proof: None });
            let Some(is_valid) = proof.map_or(Some(true), |proof| self.verdict(proof, dispatcher)) else { continue };
            for url in urls.iter().filter(|_| is_valid) {
                // A URL that the rules refuse is dropped, as a link to it would be.
                let _ = self.frontier.submit(&self.writer.catalog, url, Timestamp::now())?;
            }
            decided.push(*id);
        }
        self.submissions.has_waiting = !waiting.is_empty();
        if !decided.is_empty() {
            self.commit()?;
        }
        decided.into_iter().try_for_each(|id| Ok(self.activity.remove_submission(id)?))
    }

    /// `None` until the key file has been fetched.
    fn verdict(&mut self, proof: KeyProof, dispatcher: &Dispatcher) -> Option<bool> {
        if let Some(verdict) = self.submissions.keys.get(&proof) {
            return verdict.map(|(is_valid, _)| is_valid);
        }
        if self.frontier.rules().governing(&proof.location).is_none() {
            return Some(false);
        }
        if let std::collections::hash_map::Entry::Vacant(turn) =
            self.submissions.last_asked.entry(proof.location.site())
        {
            turn.insert(Instant::now());
            self.submissions.keys.insert(proof.clone(), None);
            let mailbox = self.mailbox.0.clone();
            dispatcher.fetch_text(proof.location.clone(), move |text| {
                let is_valid = text.is_some_and(|text| text.trim_start_matches('\u{feff}').trim() == proof.key);
                // Nobody listens once the crawl has ended.
                let _ = mailbox.send(Message::KeyFetched { proof, is_valid });
            });
        }
        None
    }
}
