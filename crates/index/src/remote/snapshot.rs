//! What one search process knows of the index between two commits: its statistics, and counts and records it has read.

use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use quick_cache::sync::Cache;
use serde_json::{Value, json};
use souluo_model::{PageId, Standings};

use super::Generation;
use super::client::Patience;
use super::queries::{any_page, meeting, run};
use super::records::{Held, RecordCache, record_cache};
use super::searches::{Hit, counting, listing};
use crate::{Condition, Result, Statistics, Term};

const CACHED_COUNTS: usize = 100_000;
/// A count this high takes OpenSearch longest and changes least, so it outlives its snapshot.
const LASTING_COUNT: u64 = 1000;
/// It does so for this long, or until the number of pages has changed by one in so many.
const LASTS_FOR: Duration = Duration::from_secs(600);
const LASTS_WITHIN: u64 = 100;
const BEST_LINKED: usize = 1000;
const HITS_A_STEP: usize = 5000;

pub struct Snapshot {
    pub(super) shared: Arc<Shared>,
    pub(super) held: Held,
}

pub(super) struct Shared {
    pub generation: Generation,
    pub records: RecordCache,
    standings: Arc<Standings>,
    best_linked: Arc<OnceLock<Vec<PageId>>>,
    statistics: Statistics,
    /// By the hash of the query.
    counts: Cache<u128, u64>,
    lasting: Arc<Lasting>,
}

struct Lasting {
    since: Instant,
    pages: u64,
    average_length: f32,
    counts: Cache<u128, u64>,
}

/// A clone holds no records yet.
impl Clone for Snapshot {
    fn clone(&self) -> Self {
        Self { shared: Arc::clone(&self.shared), held: Held::default() }
    }
}

impl Snapshot {
    pub fn open(generation: &Generation, standings: Arc<Standings>, previous: Option<&Self>) -> Result<Self> {
        let previous = previous.map(|previous| &*previous.shared);
        let searches = [any_page(), meeting(&Condition::Private, &standings)].map(|query| Some(counting(query)));
        let [pages, private] = generation.search_some(searches)?.map(|reply| reply.total());
        let lasts = |previous: &&Shared| {
            let Lasting { since, pages: earlier, .. } = *previous.lasting;
            previous.generation.name == generation.name
                && since.elapsed() < LASTS_FOR
                && pages >= LASTING_COUNT
                && pages.abs_diff(earlier) * LASTS_WITHIN < pages
        };
        let lasting = match previous.filter(lasts) {
            Some(previous) => Arc::clone(&previous.lasting),
            None => {
                let search = json!({"size": 0, "aggs": {"units": {"sum": {"field": "units"}}}});
                let units = generation.search(search, Patience::WRITE)?.0["aggregations"]["units"]["value"].as_f64();
                let average_length = units.unwrap_or(0.0).max(1.0) as f32 / pages.max(1) as f32;
                Arc::new(Lasting { since: Instant::now(), pages, average_length, counts: Cache::new(CACHED_COUNTS) })
            }
        };
        let same_standings = previous.filter(|previous| Arc::ptr_eq(&previous.standings, &standings));
        let shared = Shared {
            generation: generation.clone(),
            records: record_cache(),
            best_linked: same_standings.map(|previous| Arc::clone(&previous.best_linked)).unwrap_or_default(),
            standings,
            statistics: Statistics {
                pages,
                living_pages: pages,
                average_length: lasting.average_length,
                has_private_pages: private > 0,
            },
            counts: Cache::new(CACHED_COUNTS),
            lasting,
        };
        Ok(Self { shared: shared.into(), held: Held::default() })
    }

    pub fn statistics(&self) -> Statistics {
        self.shared.statistics
    }

    pub fn standings(&self) -> &Arc<Standings> {
        &self.shared.standings
    }

    /// Of the pages that stand above the average.
    pub(super) fn best_linked(&self) -> &[PageId] {
        self.shared.best_linked.get_or_init(|| {
            let mut best = std::collections::BinaryHeap::new();
            for standing in self.standings().iter().filter(|standing| standing.authority > 1.0) {
                // The bits of positive numbers are in the order of the numbers.
                best.push((Reverse(standing.authority.to_bits()), standing.page));
                if best.len() > BEST_LINKED {
                    best.pop();
                }
            }
            best.into_iter().map(|(_, page)| page).collect()
        })
    }

    pub fn pages_with(&self, term: &Term) -> Result<u64> {
        let (list, texts) = term.parts();
        let counts = self.totals(texts.chunks(1).map(|text| run(list, text, 1.0)))?;
        Ok(counts.into_iter().fold(self.statistics().pages, u64::min))
    }

    pub fn count(&self, condition: Condition) -> Result<u64> {
        Ok(self.counts([condition])?.into_iter().sum())
    }

    pub fn counts(&self, conditions: impl IntoIterator<Item = Condition>) -> Result<Vec<u64>> {
        self.totals(conditions.into_iter().map(|condition| meeting(&condition, self.standings())))
    }

    pub fn has_host(&self, host: &str) -> Result<bool> {
        Ok(self.totals([json!({"term": {"host": host}})])? != [0])
    }

    fn totals(&self, queries: impl IntoIterator<Item = Value>) -> Result<Vec<u64>> {
        let Shared { generation, counts, lasting, .. } = &*self.shared;
        let (mut totals, mut open, mut searches) = (Vec::new(), Vec::new(), Vec::new());
        for query in queries {
            let key = xxhash_rust::xxh3::xxh3_128(query.to_string().as_bytes());
            let known = counts.get(&key).or_else(|| lasting.counts.get(&key));
            if known.is_none() {
                open.push((totals.len(), key));
                searches.push(counting(query));
            }
            totals.push(known.unwrap_or(0));
        }
        for ((place, key), reply) in open.into_iter().zip(generation.search_all(&searches, Patience::QUERY)?) {
            totals[place] = reply.total();
            if reply.total() < LASTING_COUNT { counts } else { &lasting.counts }.insert(key, reply.total());
        }
        Ok(totals)
    }

    /// Visits pages in the order of their ids, with these fields.
    pub fn scan(
        &self,
        condition: &Condition,
        mut most: usize,
        fields: &[&str],
        mut visit: impl FnMut(Hit) -> Result<()>,
    ) -> Result<()> {
        let patience = if most > HITS_A_STEP { Patience::WRITE } else { Patience::QUERY };
        let mut search = listing(meeting(condition, self.standings()), &[], 0);
        search["docvalue_fields"] = fields.into();
        loop {
            search["size"] = most.min(HITS_A_STEP).into();
            let reply = self.shared.generation.search(search.clone(), patience)?;
            reply.hits().try_for_each(&mut visit)?;
            most = most.saturating_sub(reply.hits().len());
            match reply.hits().nth(HITS_A_STEP - 1).filter(|_| most > 0) {
                Some(last) => search["search_after"] = last.keys().into(),
                None => return Ok(()),
            }
        }
    }
}
