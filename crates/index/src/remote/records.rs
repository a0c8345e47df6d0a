//! Fetches forward records, many at a time, and holds them for as long as a request reads them.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use serde_json::json;
use souluo_model::PageId;

use super::Snapshot;
use super::client::{Patience, lock};
use super::searches::listing;
use crate::record::NO_DAY;
use crate::{Candidate, Error, Key, Record, Result, Tallies};

const CACHE_BYTES: u64 = 128 << 20;
/// About what an entry of the cache takes beside its record.
const ENTRY_BYTES: u64 = 100;
const RECORDS_A_REQUEST: usize = 400;

pub struct Fetched {
    bytes: Vec<u8>,
    is_private: bool,
}

#[derive(Clone)]
pub struct ByBytes;

impl Weighter<Key, Option<Arc<Fetched>>> for ByBytes {
    fn weight(&self, _: &Key, fetched: &Option<Arc<Fetched>>) -> u64 {
        ENTRY_BYTES + fetched.as_ref().map_or(0, |fetched| fetched.bytes.len() as u64)
    }
}

/// It knows of absent entries too: most pages have no anchors.
pub type RecordCache = Cache<Key, Option<Arc<Fetched>>, ByBytes>;

pub fn record_cache() -> RecordCache {
    Cache::with_weighter(20_000, CACHE_BYTES, ByBytes)
}

type Row<T> = Box<[OnceLock<T>]>;

/// A list that grows while its items are borrowed. Each row is twice as long as the one before.
pub struct Store<T> {
    rows: Box<[OnceLock<Row<T>>; 32]>,
    length: AtomicUsize,
}

impl<T> Default for Store<T> {
    fn default() -> Self {
        Self { rows: Box::default(), length: AtomicUsize::new(0) }
    }
}

impl<T> Store<T> {
    pub fn push(&self, item: T) -> (usize, &T) {
        let place = self.length.fetch_add(1, Ordering::Relaxed);
        (place, self.cell(place).get_or_init(|| item))
    }

    fn cell(&self, place: usize) -> &OnceLock<T> {
        let row = (place + 1).ilog2();
        &self.rows[row as usize].get_or_init(|| (0..1 << row).map(|_| OnceLock::new()).collect())
            [place + 1 - (1 << row)]
    }
}

/// What a request has read. The cache may drop it meanwhile.
#[derive(Default)]
pub struct Held {
    places: Mutex<HashMap<Key, Option<usize>>>,
    records: Store<Arc<Fetched>>,
    pub names: Store<String>,
}

impl Held {
    fn keep(&self, key: Key, fetched: Option<Arc<Fetched>>) {
        lock(&self.places).entry(key).or_insert_with(|| fetched.map(|fetched| self.records.push(fetched).0));
    }
}

impl Candidate {
    /// In the place of a segment and a document, it notes which of the page's entries it is and whether that was private.
    pub(super) fn remote(page: PageId, is_anchors: bool, is_private: bool) -> Self {
        Self { page, segment: is_anchors.into(), doc: is_private.into() }
    }

    fn key(self) -> Key {
        if self.segment == 0 { Key::Page(self.page) } else { Key::Anchors(self.page) }
    }
}

impl Snapshot {
    fn load(&self, keys: impl IntoIterator<Item = Key>) -> Result<()> {
        let mut open = Vec::new();
        for key in keys.into_iter().filter(|key| !lock(&self.held.places).contains_key(key)) {
            match self.shared.records.get(&key) {
                Some(fetched) => self.held.keep(key, fetched),
                None => open.push(key),
            }
        }
        for keys in open.chunks(RECORDS_A_REQUEST) {
            let ids: Vec<_> = keys.iter().map(|key| key.term()).collect();
            let query =
                json!({"bool": {"filter": [{"ids": {"values": ids}}, {"terms": {"kind": ["page", "anchors"]}}]}});
            let mut search = listing(query, &[], keys.len());
            search["docvalue_fields"] = json!(["record"]);
            let mut found = HashMap::default();
            for hit in self.shared.generation.search(search, Patience::QUERY)?.hits() {
                let bytes = zstd::decode_all(&hit.bytes("record")?[..]).map_err(|_| damaged())?;
                let record = Record::parse(&bytes).ok_or_else(damaged)?;
                let key = if record.url().is_empty() { Key::Anchors(record.page) } else { Key::Page(record.page) };
                found.insert(key, Arc::new(Fetched { bytes, is_private: hit.candidate()?.doc != 0 }));
            }
            for &key in keys {
                self.shared.records.insert(key, found.get(&key).cloned());
                self.held.keep(key, found.get(&key).cloned());
            }
        }
        Ok(())
    }

    fn fetched(&self, key: Key) -> Result<Option<&Fetched>> {
        self.load([key])?;
        let place = lock(&self.held.places).get(&key).copied().flatten();
        Ok(place.and_then(|place| self.held.records.cell(place).get()).map(|fetched| &**fetched))
    }

    /// A page that was found as a public one is not handed out in a later, private version.
    fn bytes(&self, candidate: Candidate) -> Result<Option<&[u8]>> {
        let fetched = self.fetched(candidate.key())?.filter(|fetched| !fetched.is_private || candidate.doc != 0);
        Ok(fetched.map(|fetched| &fetched.bytes[..]))
    }

    pub fn prefetch(&self, pages: &mut Vec<Candidate>) -> Result<()> {
        self.load(pages.iter().flat_map(|each| [Key::Page(each.page), Key::Anchors(each.page)]))?;
        pages.retain(|&page| !matches!(self.bytes(page), Ok(None)));
        Ok(())
    }

    pub fn record(&self, candidate: Candidate) -> Result<Record<'_>> {
        Record::parse(self.bytes(candidate)?.ok_or(Error::Gone)?).ok_or_else(damaged)
    }

    pub fn find(&self, key: Key) -> Result<Option<Candidate>> {
        let (Key::Page(page) | Key::Anchors(page)) = key;
        Ok(self.fetched(key)?.map(|fetched| Candidate::remote(page, key != Key::Page(page), fetched.is_private)))
    }

    pub fn tally(&self, pages: impl IntoIterator<Item = Candidate>) -> Result<Tallies<'_>> {
        let (mut tallies, mut pages) = (Tallies::default(), pages.into_iter().collect());
        self.prefetch(&mut pages)?;
        for page in pages {
            let record = self.record(page)?;
            *tallies.hosts.entry(record.host()).or_default() += 1;
            *tallies.categories.entry(record.category()).or_default() += 1;
            *tallies.formats.entry(record.format).or_default() += 1;
            if record.day() != NO_DAY {
                *tallies.days.entry(record.day()).or_default() += 1;
            }
        }
        Ok(tallies)
    }
}

fn damaged() -> Error {
    Error::Damaged("a forward record cannot be read")
}
