//! Answers requests from one snapshot of the index.

use std::sync::Arc;
use std::time::Instant;

use quick_cache::sync::Cache;
use souluo_index::Snapshot;

use crate::query::Plan;
use crate::ranking::{Ranked, Ranker, Ranking};
use crate::score::{Evidence, Matcher};
use crate::{Hit, Request, Result, Results, Sort, snippet};

/// The query, its order, whether copies fold, and whether private pages show.
type CacheKey = (String, Sort, bool, bool);

/// The cache lives and dies with the snapshot, so it never holds a page that the index has dropped.
pub struct Searcher {
    snapshot: Snapshot,
    cache: Option<Cache<CacheKey, Arc<Ranking>>>,
}

impl Searcher {
    /// `cache_size` counts result lists; 0 turns the cache off.
    pub fn new(snapshot: Snapshot, cache_size: usize) -> Self {
        Self { snapshot, cache: (cache_size > 0).then(|| Cache::new(cache_size)) }
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub fn search(&self, request: &Request) -> Result<Results> {
        let started = Instant::now();
        request.check()?;
        let plan = Plan::new(&request.query, request.sees_private, &self.snapshot)?;
        let ranker = Ranker { snapshot: &self.snapshot, plan: &plan, sort: request.sort, collapse: request.collapse };
        let ranking = self.ranking(request, &ranker)?;
        let mut matcher = Matcher::new(&plan);
        let shown = ranking.list.iter().skip(request.offset).take(request.limit);
        Ok(Results {
            hits: shown
                .map(|ranked| self.hit(ranked, &ranker, &mut matcher, request.explain))
                .collect::<Result<_>>()?,
            query: request.query.clone(),
            total: ranking.total,
            total_is_exact: ranking.is_complete,
            took_ms: started.elapsed().as_micros() as f32 / 1000.0,
        })
    }

    fn ranking(&self, request: &Request, ranker: &Ranker) -> Result<Arc<Ranking>> {
        let is_too_short = |ranking: &Ranking| ranking.has_tail && ranking.list.len() < request.offset + request.limit;
        let key = || (request.query.clone(), request.sort, request.collapse, request.sees_private);
        let mut ranking = match self.cache.as_ref().and_then(|cache| cache.get(&key())) {
            Some(cached) if !is_too_short(&cached) => return Ok(cached),
            Some(cached) => Arc::unwrap_or_clone(cached),
            None => ranker.head()?,
        };
        if is_too_short(&ranking) {
            ranker.add_tail(&mut ranking)?;
        }
        let ranking = Arc::new(ranking);
        if let Some(cache) = &self.cache {
            cache.insert(key(), Arc::clone(&ranking));
        }
        Ok(ranking)
    }

    fn hit(&self, ranked: &Ranked, ranker: &Ranker, matcher: &mut Matcher, explain: bool) -> Result<Hit> {
        let record = ranker.read(ranked.candidate, matcher)?;
        let standing = self.snapshot.standings().get(record.page);
        let (snippet, highlights) = snippet::best_passage(&record, matcher);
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
            similar: ranked.similar,
            missing: matcher.missing().map(|word| word.typed.clone()).collect(),
            explain: explain.then(|| Evidence { found: matcher, record: &record, standing }.explain()),
        })
    }
}
