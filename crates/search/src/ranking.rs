//! Builds the list of results from which every page of results is cut.
//!
//! The list has a head, from the few likeliest candidates, and a tail that is scored only when someone pages that
//! far. The tail never reorders the head, so paging repeats and loses nothing.

use foldhash::{HashMap, HashSet};
use souluo_index::{Candidate, Candidates, Key, Order, Record, Retrieval, Snapshot, Tallies};
use souluo_model::{PageId, SiteId};

use crate::query::{Plan, Reach};
use crate::score::{CROWDING, Evidence, Matcher};
use crate::{Facets, MAX_LIMIT, MAX_OFFSET, Request, Result, Sort};

/// Candidates scored for the head, by their own text and by anchor text alone.
const HEAD: usize = 50;
const HEAD_BY_ANCHORS: usize = 10;
/// Enough for the last page that may be asked for, with room for copies that fold.
const TAIL: usize = (MAX_OFFSET + MAX_LIMIT) * 5 / 4;
const TAIL_BY_ANCHORS: usize = 200;
/// With fewer pages that have every word, pages that lack some are listed too.
const ENOUGH_FULL_MATCHES: usize = 10;
/// The least share of the query, by rarity of its units, that such a page must have if it has no whole word.
const LEAST_COVERAGE: f32 = 0.15;
/// A site's hits move down after this many, and are half as far down as they can go after as many again.
const UNCROWDED_HITS: f32 = 3.0;

/// A copy that scores this many times its original is found by what it does not copy, and is shown in its place.
const COPY_LEAD: f32 = 1.4;

#[derive(Debug, Clone, Copy)]
pub struct Ranked {
    pub candidate: Candidate,
    pub score: f32,
    pub similar: u32,
    /// Which reading of the query found it.
    pub reading: usize,
    pub crowding: f32,
    site: SiteId,
    day: i32,
    original: PageId,
    pub is_full_match: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Ranking {
    pub list: Vec<Ranked>,
    pub total: u64,
    /// Whether the list holds every result, so that `total` is its length.
    pub is_complete: bool,
    /// Whether a tail can still be added.
    pub has_tail: bool,
    pub facets: Option<Facets>,
    scored: HashSet<PageId>,
}

impl Ranking {
    pub fn full_matches(&self) -> usize {
        self.list.iter().filter(|ranked| ranked.is_full_match).count()
    }
}

pub struct Ranker<'a> {
    snapshot: &'a Snapshot,
    /// One for each reading of the query.
    plans: &'a [Plan<'a>],
    sort: Sort,
    collapse: bool,
    is_filtered: bool,
    counts_facets: bool,
}

/// The candidates of all readings.
#[derive(Default)]
struct Found<'a> {
    /// Each page once, by the reading that suits it best.
    scored: Vec<Ranked>,
    candidates: usize,
    /// Of the reading that has most.
    full_matches: u64,
    tallies: Tallies<'a>,
    is_cut: bool,
}

impl<'a> Ranker<'a> {
    pub fn new(snapshot: &'a Snapshot, plans: &'a [Plan<'a>], request: &Request) -> Self {
        let Request { sort, collapse, facets, .. } = *request;
        Self { snapshot, plans, sort, collapse, is_filtered: !request.filter.is_empty(), counts_facets: facets }
    }

    pub fn head(&self) -> Result<Ranking> {
        let mut ranking = Ranking::default();
        let Found { mut scored, candidates, full_matches, tallies, is_cut } =
            self.find(&mut ranking.scored, |plan| {
                // By date, a page found late could belong anywhere in the list, so the head looks as widely as the tail.
                let reach = if self.sort == Sort::Date { Reach::Runs } else { Reach::Words };
                // A first look by words alone would be wasted.
                if self.sort == Sort::Relevance
                    && plan.has_chinese_words()
                    && !plan.may_fill(ENOUGH_FULL_MATCHES as u64, self.snapshot)?
                {
                    return self.retrieve(plan, Reach::Characters, HEAD, HEAD_BY_ANCHORS, self.counts_facets);
                }
                let found = self.retrieve(plan, reach, HEAD, HEAD_BY_ANCHORS, self.counts_facets)?;
                let is_short = found.pages.len() < HEAD || found.full_matches < ENOUGH_FULL_MATCHES as u64;
                if self.sort == Sort::Relevance && is_short && plan.has_chinese_words() {
                    return self.retrieve(plan, Reach::Characters, HEAD, HEAD_BY_ANCHORS, self.counts_facets);
                }
                Ok(found)
            })?;
        // A filter shows the results that were counted for it, and does not fill up with worse ones.
        let enough = if self.is_filtered { 1 } else { ENOUGH_FULL_MATCHES };
        if scored.iter().filter(|ranked| ranked.is_full_match).count() >= enough || self.sort == Sort::Date {
            scored.retain(|ranked| ranked.is_full_match);
        }
        let dropped = candidates.saturating_sub(scored.len());
        let all_are_full = dropped == 0 && scored.iter().all(|ranked| ranked.is_full_match);
        self.spread_sites(&mut scored);
        let folded = self.append(scored, &mut ranking.list);
        ranking.has_tail = full_matches > HEAD as u64 || (is_cut && all_are_full);
        // Only the best partial matches are listed.
        let omits_partial_matches = is_cut && ranking.full_matches() < ranking.list.len();
        ranking.is_complete = !ranking.has_tail && !omits_partial_matches;
        let estimate = if ranking.has_tail { full_matches.saturating_sub((dropped + folded) as u64) } else { 0 };
        ranking.total = estimate.max(ranking.list.len() as u64);
        ranking.facets = self.counts_facets.then(|| self.facets(&ranking, tallies)).transpose()?;
        Ok(ranking)
    }

    /// A whole list is counted as it stands. Of a longer one, the index has counted the full matches.
    fn facets(&self, ranking: &Ranking, full_matches: Tallies) -> Result<Facets> {
        let has_full_match = ranking.full_matches() > 0;
        let listed = ranking.list.iter().filter(|ranked| ranked.is_full_match == has_full_match);
        let tallies =
            if ranking.has_tail { full_matches } else { self.snapshot.tally(listed.map(|ranked| ranked.candidate))? };
        Ok(Facets::new(
            &tallies,
            self.plans[0].knowledge.today,
            !ranking.has_tail && (has_full_match || ranking.is_complete),
        ))
    }

    pub fn add_tail(&self, ranking: &mut Ranking) -> Result<()> {
        let mut found =
            self.find(&mut ranking.scored, |plan| self.retrieve(plan, Reach::Runs, TAIL, TAIL_BY_ANCHORS, false))?;
        found.scored.retain(|ranked| ranked.is_full_match);
        self.append(found.scored, &mut ranking.list);
        ranking.has_tail = false;
        ranking.is_complete = found.full_matches <= TAIL as u64;
        ranking.total = if ranking.is_complete { 0 } else { ranking.total }.max(ranking.list.len() as u64);
        Ok(())
    }

    /// Scores the pages that are not in `done` yet.
    fn find(&self, done: &mut HashSet<PageId>, gather: impl Fn(&Plan) -> Result<Candidates<'a>>) -> Result<Found<'a>> {
        let (mut found, mut pages) = (Found::default(), Vec::new());
        for (reading, plan) in self.plans.iter().enumerate().filter(|(_, plan)| plan.asks_for_something) {
            let mut gathered = gather(plan)?;
            gathered.pages.retain(|candidate| !done.contains(&candidate.page));
            self.snapshot.prefetch(&mut gathered.pages)?;
            self.score(reading, &gathered.pages, &mut found.scored)?;
            pages.extend(gathered.pages.iter().map(|candidate| candidate.page));
            if gathered.full_matches > found.full_matches {
                (found.full_matches, found.tallies) = (gathered.full_matches, gathered.tallies);
            }
            found.is_cut |= gathered.is_cut;
        }
        found.candidates = pages.into_iter().filter(|&page| done.insert(page)).count();
        if self.plans.len() > 1 {
            found.scored.sort_by(|a, b| {
                (a.candidate.page, b.is_full_match)
                    .cmp(&(b.candidate.page, a.is_full_match))
                    .then(b.score.total_cmp(&a.score))
            });
            found.scored.dedup_by_key(|ranked| ranked.candidate.page);
        }
        Ok(found)
    }

    fn retrieve(
        &self,
        plan: &Plan,
        reach: Reach,
        limit: usize,
        anchor_limit: usize,
        tallies: bool,
    ) -> Result<Candidates<'a>> {
        let order = if self.sort == Sort::Date { Order::Date } else { Order::Score };
        Ok(self.snapshot.retrieve(&Retrieval { tallies, ..plan.retrieval(reach, order, limit, anchor_limit) })?)
    }

    pub fn evidence<'e>(
        &self,
        candidate: Candidate,
        found: &'e Matcher,
        record: &'e Record,
        reading: usize,
        crowding: f32,
    ) -> Evidence<'e> {
        Evidence { found, record, standing: self.snapshot.standing(candidate), is_other_reading: reading > 0, crowding }
    }

    /// Leaves what was found in the candidate's page, and in the links to it, in `matcher`.
    pub fn read(&self, candidate: Candidate, matcher: &mut Matcher) -> Result<Record<'a>> {
        let record = self.snapshot.record(candidate)?;
        let anchors = self.snapshot.find(Key::Anchors(candidate.page))?.filter(|_| !matcher.plan.sight.hides_anchors);
        let anchors = anchors.map(|entry| self.snapshot.record(entry));
        matcher.read(&record, anchors.transpose()?.as_ref());
        Ok(record)
    }

    /// Drops the candidates that have too little of the query.
    fn score(&self, reading: usize, candidates: &[Candidate], scored: &mut Vec<Ranked>) -> Result<()> {
        let plan = &self.plans[reading];
        let mut matcher = Matcher::new(plan);
        for &candidate in candidates {
            let record = self.read(candidate, &mut matcher)?;
            let evidence = self.evidence(candidate, &matcher, &record, reading, 0.0);
            let is_full_match = matcher.missing().next().is_none() || plan.pins.contains(&candidate.page);
            // One character of a word is no match: 火车 does not answer 火锅.
            let has_enough = || {
                matcher.unit_counts.iter().filter(|&&count| count > 0.0).count() > 1
                    && evidence.unit_coverage() >= LEAST_COVERAGE
            };
            let has_word =
                || plan.words.iter().zip(&matcher.words).any(|(word, found)| found.count > 0.0 && !word.is_filler);
            if (is_full_match || has_word() || has_enough()) && !plan.sight.withholds(record.is_internal, record.url())
            {
                let original = evidence.standing.map_or(candidate.page, |standing| standing.original);
                let (score, day, site) = (evidence.score(), record.day(), record.site);
                scored.push(Ranked {
                    candidate,
                    score,
                    similar: 0,
                    reading,
                    crowding: 0.0,
                    site,
                    day,
                    original,
                    is_full_match,
                });
            }
        }
        Ok(())
    }

    /// Moves a site's further hits down a little, so that other sites get a place.
    fn spread_sites(&self, scored: &mut [Ranked]) {
        if !self.collapse || self.sort == Sort::Date || scored.iter().all(|ranked| ranked.site == scored[0].site) {
            return;
        }
        scored.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.candidate.page.cmp(&b.candidate.page)));
        let (weight, mut hits) = (self.plans[0].knowledge.rules.weights.of(CROWDING), HashMap::<_, f32>::default());
        for ranked in scored {
            let count = hits.entry(ranked.site).or_default();
            *count += 1.0;
            ranked.crowding = 1.0 - UNCROWDED_HITS / count.max(UNCROWDED_HITS);
            ranked.score -= weight * ranked.crowding;
        }
    }

    /// Sorts `scored` onto the end of `list`, and returns how many copies folded away.
    fn append(&self, mut scored: Vec<Ranked>, list: &mut Vec<Ranked>) -> usize {
        scored.sort_unstable_by(|a, b| {
            let first = if self.sort == Sort::Date { b.day.cmp(&a.day) } else { b.score.total_cmp(&a.score) };
            first.then(a.candidate.page.cmp(&b.candidate.page))
        });
        if !self.collapse || self.plans[0].lists_copies {
            list.extend(scored);
            return 0;
        }
        let (settled, offered) = (list.len(), scored.len());
        let mut places: HashMap<_, _> =
            list.iter().enumerate().map(|(place, ranked)| (ranked.original, place)).collect();
        let originals = scored.iter().filter(|ranked| ranked.candidate.page == ranked.original);
        let originals: HashMap<_, _> = originals.map(|ranked| (ranked.original, ranked.score)).collect();
        let gives_way = |ranked: &Ranked| {
            ranked.candidate.page != ranked.original
                && originals.get(&ranked.original).is_some_and(|score| ranked.score < COPY_LEAD * score)
        };
        let (copies, shown): (Vec<_>, Vec<_>) = scored.into_iter().partition(gives_way);
        for ranked in shown.into_iter().chain(copies) {
            match *places.entry(ranked.original).or_insert(list.len()) {
                place if place == list.len() => list.push(ranked),
                place if place >= settled => list[place].similar += 1,
                _ => {}
            }
        }
        settled + offered - list.len()
    }
}
