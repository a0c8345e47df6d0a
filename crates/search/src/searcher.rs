//! Answers requests from one snapshot of the index.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use quick_cache::sync::Cache;
use souluo_index::Snapshot;
use souluo_model::Publication;

use crate::answer::Answer;
use crate::query::Plan;
use crate::ranking::{Ranked, Ranker};
use crate::score::Matcher;
use crate::suggest::Suggester;
use crate::{Clearance, Error, Highlighter, Hit, Knowledge, Publishing, Request, Result, Results, Sight, snippet};

struct Cached {
    answer: Answer,
    uses: AtomicU32,
}

/// The cache lives and dies with the snapshot, so it never holds a page that the index has dropped.
#[derive(Clone)]
pub struct Searcher {
    snapshot: Snapshot,
    knowledge: Arc<Knowledge>,
    publishing: Publishing,
    /// For each clearance, once it is needed.
    sights: Arc<[OnceLock<Sight>; 3]>,
    cache: Option<Arc<Cache<Request, Arc<Cached>>>>,
}

impl Searcher {
    /// `cache_size` counts result lists; 0 turns the cache off.
    pub fn new(snapshot: Snapshot, knowledge: Arc<Knowledge>, cache_size: usize) -> Self {
        let cache = (cache_size > 0).then(|| Cache::new(cache_size).into());
        Self { snapshot, knowledge, publishing: Publishing::default(), sights: Default::default(), cache }
    }

    /// For a new searcher, which otherwise publishes no internal page.
    pub fn with_publishing(self, publishing: Publishing) -> Self {
        Self { publishing, ..self }
    }

    pub fn publication(&self) -> &Publication {
        &self.publishing.publication
    }

    pub fn sight(&self, clearance: Clearance) -> Result<&Sight> {
        let kept = &self.sights[clearance as usize];
        match kept.get() {
            Some(sight) => Ok(sight),
            None => Sight::new(clearance, &self.publishing, &self.snapshot).map(|sight| kept.get_or_init(|| sight)),
        }
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// For one request: see [`Snapshot::visit`]. It shares the cache.
    pub(crate) fn visit(&self) -> Cow<'_, Self> {
        if self.snapshot.is_remote() { Cow::Owned(self.clone()) } else { Cow::Borrowed(self) }
    }

    pub fn knowledge(&self) -> &Arc<Knowledge> {
        &self.knowledge
    }

    /// With a `site`, only its own titles are offered.
    pub fn suggest(&self, typed: &str, site: Option<&str>, clearance: Clearance) -> Result<Vec<String>> {
        Request::new(typed).check()?;
        Suggester::new(&self.visit(), clearance)?.completions(typed, site)
    }

    /// Marks the words of every reading of the query.
    pub fn highlighter(&self, request: &Request) -> Result<Highlighter> {
        request.check()?;
        Ok(Highlighter::new(&self.visit().answer(request)?.1))
    }

    pub fn search(&self, request: &Request) -> Result<Results> {
        let started = Instant::now();
        request.check()?;
        match self.visit().results(request, started) {
            // OpenSearch has moved on since the list was cached.
            Err(Error::Index(souluo_index::Error::Gone)) => {
                self.cache.as_ref().map(|cache| cache.remove(&request.list_key()));
                self.visit().results(request, started)
            }
            outcome => outcome,
        }
    }

    fn results(&self, request: &Request, started: Instant) -> Result<Results> {
        let (entry, plans, cached) = self.answer(request)?;
        let Answer { ranking, readings, corrected, is_for_corrected } = &entry.answer;
        let ranker = Ranker::new(&self.snapshot, &plans, request);
        let mut matchers: Vec<_> = plans.iter().map(Matcher::new).collect();
        let shown = ranking.list.iter().skip(request.offset).take(request.limit);
        if self.snapshot.is_remote() {
            self.snapshot.prefetch(&mut shown.clone().map(|ranked| ranked.candidate).collect())?;
        }
        let hits = shown.map(|ranked| hit(ranked, &ranker, &mut matchers[ranked.reading], request.explain));
        let hits: Vec<_> = hits.collect::<Result<_>>()?;
        let best = ranking
            .list
            .iter()
            .find(|ranked| ranked.is_full_match)
            .map(|ranked| self.snapshot.record(ranked.candidate))
            .transpose()?;
        Ok(Results {
            is_exemplary: plans[0].is_plain
                && best.is_some_and(|record| !self.knowledge.is_penalised(record.page, record.url(), &self.snapshot)),
            query: request.query.clone(),
            corrected: corrected.clone(),
            hits_are_for_corrected: *is_for_corrected,
            also_searched: readings[1..].to_vec(),
            total: ranking.total,
            total_is_exact: ranking.is_complete,
            related: request
                .related
                .then(|| Suggester::new(self, request.clearance)?.related(&plans[0], &hits))
                .transpose()?,
            facets: ranking.facets.clone(),
            hits,
            cached,
            took_ms: started.elapsed().as_micros() as f32 / 1000.0,
        })
    }

    /// With a plan for each of its readings, and whether the cache had it.
    fn answer(&self, request: &Request) -> Result<(Arc<Cached>, Vec<Plan<'_>>, bool)> {
        let is_too_short =
            |answer: &Answer| answer.ranking.has_tail && answer.ranking.list.len() < request.offset + request.limit;
        let key = request.list_key();
        let (mut answer, plans) = match self.cache.as_ref().and_then(|cache| cache.get(&key)) {
            Some(entry) => {
                entry.uses.fetch_add(1, Ordering::Relaxed);
                let plans = entry.answer.plans(request, self)?;
                if !is_too_short(&entry.answer) {
                    return Ok((entry, plans, true));
                }
                (entry.answer.clone(), plans)
            }
            None => Answer::find(request, self)?,
        };
        if is_too_short(&answer) {
            Ranker::new(&self.snapshot, &plans, request).add_tail(&mut answer.ranking)?;
        }
        let entry = Arc::new(Cached { answer, uses: AtomicU32::new(0) });
        if let Some(cache) = &self.cache {
            cache.insert(key, Arc::clone(&entry));
        }
        Ok((entry, plans, false))
    }

    /// Answers anew the queries that `earlier` was asked repeatedly, the most frequent first, for at most `time`.
    pub fn take_over_cache(&self, earlier: &Self, time: Duration) -> Result<()> {
        let started = Instant::now();
        let entries = earlier
            .cache
            .iter()
            .flat_map(|cache| cache.iter())
            .map(|(key, entry)| (entry.uses.load(Ordering::Relaxed), key));
        let mut frequent: Vec<_> = entries.filter(|&(uses, _)| uses > 0).collect();
        frequent.sort_unstable_by_key(|&(uses, _)| Reverse(uses));
        for (uses, request) in frequent.into_iter().take_while(|_| started.elapsed() < time) {
            // Halved, so that a query that is no longer asked drops out.
            self.visit().answer(&request)?.0.uses.fetch_add(uses / 2, Ordering::Relaxed);
        }
        Ok(())
    }
}

fn hit(ranked: &Ranked, ranker: &Ranker, matcher: &mut Matcher, explain: bool) -> Result<Hit> {
    let record = ranker.read(ranked.candidate, matcher)?;
    // A cached list may be older than the record.
    if matcher.plan.sight.withholds(record.is_internal, record.url()) {
        return Err(souluo_index::Error::Gone.into());
    }
    let (snippet, highlights) =
        if record.nosnippet { Default::default() } else { snippet::best_passage(&record, matcher) };
    Ok(Hit {
        page: record.page,
        url: record.url().to_owned(),
        title: record.title().to_owned(),
        title_highlights: snippet::title_highlights(&record, matcher),
        snippet,
        highlights,
        score: ranked.score,
        published: record.published(),
        fetched: record.fetched,
        format: record.format,
        category: Some(record.category().to_owned()).filter(|category| !category.is_empty()),
        attached_to: None,
        has_snapshot: !record.noarchive,
        similar: ranked.similar,
        missing: matcher
            .missing()
            .filter(|_| !matcher.plan.pins.contains(&record.page))
            .map(|word| word.typed.clone())
            .collect(),
        click: None,
        explain: explain
            .then(|| ranker.evidence(ranked.candidate, matcher, &record, ranked.reading, ranked.crowding).explain()),
    })
}
