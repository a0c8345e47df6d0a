//! Logs what visitors search for and click, without keeping their addresses.

use std::hash::Hasher;
use std::net::IpAddr;
use std::sync::{Mutex, OnceLock};

use foldhash::HashSet;
use siphasher::sip::SipHasher;
use souluo_model::{PageId, Timestamp};
use souluo_search::{Clearance, Request, Results};
use souluo_store::Logged;

use super::{Library, lock};
use crate::Result;

/// Entries that may wait for the disk. More are dropped: a search never waits for its log.
const MOST_WAITING: usize = 50_000;
const LONGEST_LOGGED_QUERY: usize = 300;
/// A click counts on the day of its search and the next.
const CLICK_DAYS: i32 = 2;

#[derive(Default)]
pub struct Visitors {
    keyed: OnceLock<SipHasher>,
    waiting: Mutex<HashSet<Logged>>,
    /// The day on which old entries were last deleted.
    expired: Mutex<Option<i32>>,
}

impl Library {
    /// A keyed hash, which nobody without `visitor.key` can make or undo.
    fn seal(&self, parts: &[&[u8]]) -> Result<u64> {
        let mut hasher = match self.visitors.keyed.get() {
            Some(keyed) => *keyed,
            None => {
                let token = self.engine.folder.token("visitor.key")?;
                let key = siphasher::sip128::SipHasher::new().hash(token.as_bytes()).as_bytes();
                *self.visitors.keyed.get_or_init(|| SipHasher::new_with_key(&key))
            }
        };
        parts.iter().for_each(|part| hasher.write(part));
        Ok(hasher.finish())
    }

    /// So that no search depends on a disk that may be full by then. If this fails, the first search tries again.
    pub(super) fn prepare_visitor_key(&self) {
        let _ = (self.engine.settings.log_days > 0).then(|| self.seal(&[]));
    }

    /// If this fails, the first search tries again.
    pub(super) fn load_visitor_key(&self) {
        let _ = self.seal(&[]);
    }

    /// One subscriber has a whole /64 of IPv6 addresses.
    fn visitor(&self, address: IpAddr) -> Result<u64> {
        match address.to_canonical() {
            IpAddr::V4(address) => self.seal(&[b"v", &address.octets()]),
            IpAddr::V6(address) => self.seal(&[b"v", &address.octets()[..8]]),
        }
    }

    fn ticket(&self, query: &str, page: PageId, place: u32, day: i32) -> Result<String> {
        let seal =
            self.seal(&[b"c", &page.0.to_le_bytes(), &place.to_le_bytes(), &day.to_le_bytes(), query.as_bytes()])?;
        Ok(format!("{page}.{place}.{day}.{seal:x}"))
    }

    fn log(&self, entry: Logged) {
        let mut waiting = lock(&self.visitors.waiting);
        if waiting.len() < MOST_WAITING {
            waiting.insert(entry);
        }
    }

    /// Searches, notes what was shown, and gives each hit the address at which a click on it is reported.
    pub fn search_for_visitor(&self, request: &Request, address: IpAddr) -> Result<Results> {
        let mut results = self.search(request)?;
        self.note_shown(request, &results);
        let shown_for = results.corrected.as_ref().filter(|_| results.hits_are_for_corrected).unwrap_or(&request.query);
        let query = souluo_text::fold_query(shown_for);
        // What is asked of private pages must not become a suggestion, and places in a list by date say nothing of appeal.
        let may_be_private = request.clearance == Clearance::Token && self.has_private_pages();
        let is_telling = !may_be_private && request.sort == souluo_search::Sort::Relevance;
        if self.engine.settings.log_days == 0 || !is_telling || !(1..=LONGEST_LOGGED_QUERY).contains(&query.len()) {
            return Ok(results);
        }
        let (day, place) = (Timestamp::now().day(), request.offset as u32);
        let escaped: String = url::form_urlencoded::byte_serialize(query.as_bytes()).collect();
        for (place, hit) in (place..).zip(&mut results.hits) {
            hit.click = Some(format!("/click?q={escaped}&t={}", self.ticket(&query, hit.page, place, day)?));
        }
        let is_found = results.is_exemplary;
        let pages = results.hits.iter().map(|hit| hit.page).collect();
        self.log(Logged { query, visitor: self.visitor(address)?, day, place, is_click: false, pages, is_found });
        Ok(results)
    }

    /// False if the ticket is forged or too old.
    pub fn note_click(&self, query: &str, ticket: &str, address: IpAddr) -> Result<bool> {
        let read = || {
            let mut parts = ticket.split('.');
            Some((
                PageId(u64::from_str_radix(parts.next()?, 16).ok()?),
                parts.next()?.parse().ok()?,
                parts.next()?.parse::<i32>().ok()?,
            ))
        };
        let Some((page, place, day)) = read() else { return Ok(false) };
        let is_valid = crate::tokens_match(&self.ticket(query, page, place, day)?, ticket)
            && Timestamp::now().day() - day < CLICK_DAYS;
        if is_valid && self.engine.settings.log_days > 0 {
            let visitor = self.visitor(address)?;
            self.log(Logged {
                query: query.to_owned(),
                visitor,
                day,
                place,
                is_click: true,
                pages: vec![page],
                is_found: false,
            });
        }
        Ok(is_valid)
    }

    /// Writes what waits, and once a day deletes what has expired.
    pub fn save_log(&self) -> Result<()> {
        let (waiting, now) = (std::mem::take(&mut *lock(&self.visitors.waiting)), Timestamp::now());
        if !waiting.is_empty() {
            // After a failure they wait for the next try.
            let added = lock(&self.activity).add_to_log(waiting.iter().cloned());
            added.inspect_err(|_| waiting.into_iter().for_each(|entry| self.log(entry)))?;
        }
        let mut expired = lock(&self.visitors.expired);
        if *expired != Some(now.day()) {
            lock(&self.activity).expire_log(self.engine.settings.first_logged_day(now))?;
            *expired = Some(now.day());
        }
        Ok(())
    }
}
