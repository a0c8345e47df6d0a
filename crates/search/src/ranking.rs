//! Builds the list of results from which every page of results is cut.
//!
//! The list has a head, from the few likeliest candidates, and a tail that is scored only when someone pages that
//! far. The tail never reorders the head, so paging repeats and loses nothing.

use foldhash::{HashMap, HashSet};
use souluo_index::{Candidate, Key, Order, Record, Snapshot};
use souluo_model::PageId;

use crate::query::{Plan, Reach};
use crate::score::{Evidence, Matcher};
use crate::{MAX_LIMIT, MAX_OFFSET, Result, Sort};

/// Candidates scored for the head, by their own text and by anchor text alone.
const HEAD: usize = 50;
const HEAD_BY_ANCHORS: usize = 10;
/// Enough for the last page that may be asked for, with room for copies that fold.
const TAIL: usize = (MAX_OFFSET + MAX_LIMIT) * 5 / 4;
const TAIL_BY_ANCHORS: usize = 200;
/// With fewer pages that have every word, pages that lack some are listed too.
const ENOUGH_FULL_MATCHES: usize = 10;
/// The least share of the query, by rarity of its units, that such a page must have.
const LEAST_COVERAGE: f32 = 0.3;

/// A copy that scores this many times its original is found by what it does not copy, and is shown in its place.
const COPY_LEAD: f32 = 1.4;

#[derive(Debug, Clone, Copy)]
pub struct Ranked {
    pub candidate: Candidate,
    pub score: f32,
    pub similar: u32,
    day: i32,
    original: PageId,
    is_full_match: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Ranking {
    pub list: Vec<Ranked>,
    pub total: u64,
    /// Whether the list holds every result, so that `total` is its length.
    pub is_complete: bool,
    /// Whether a tail can still be added.
    pub has_tail: bool,
    scored: HashSet<PageId>,
}

pub struct Ranker<'a> {
    pub snapshot: &'a Snapshot,
    pub plan: &'a Plan,
    pub sort: Sort,
    pub collapse: bool,
}

impl<'a> Ranker<'a> {
    pub fn head(&self) -> Result<Ranking> {
        let mut ranking = Ranking { is_complete: true, ..Ranking::default() };
        if !self.plan.asks_for_something {
            return Ok(ranking);
        }
        // By date, a page found late could belong anywhere in the list, so the head looks as widely as the tail.
        let reach = if self.sort == Sort::Date { Reach::Runs } else { Reach::Words };
        let mut found = self.retrieve(reach, HEAD, HEAD_BY_ANCHORS)?;
        if self.sort == Sort::Relevance && found.pages.len() < HEAD && self.plan.has_chinese_words() {
            found = self.retrieve(Reach::Characters, HEAD, HEAD_BY_ANCHORS)?;
        }
        let mut scored = self.score(&found.pages, &mut ranking.scored)?;
        if scored.iter().filter(|ranked| ranked.is_full_match).count() >= ENOUGH_FULL_MATCHES || self.sort == Sort::Date
        {
            scored.retain(|ranked| ranked.is_full_match);
        }
        let dropped = found.pages.len().saturating_sub(scored.len());
        let all_are_full = dropped == 0 && scored.iter().all(|ranked| ranked.is_full_match);
        let folded = self.append(scored, &mut ranking.list);
        ranking.has_tail = found.full_matches > HEAD as u64 || (found.is_cut && all_are_full);
        ranking.is_complete = !ranking.has_tail;
        let estimate = if ranking.has_tail { found.full_matches.saturating_sub((dropped + folded) as u64) } else { 0 };
        ranking.total = estimate.max(ranking.list.len() as u64);
        Ok(ranking)
    }

    pub fn add_tail(&self, ranking: &mut Ranking) -> Result<()> {
        let found = self.retrieve(Reach::Runs, TAIL, TAIL_BY_ANCHORS)?;
        let mut scored = self.score(&found.pages, &mut ranking.scored)?;
        scored.retain(|ranked| ranked.is_full_match);
        self.append(scored, &mut ranking.list);
        ranking.has_tail = false;
        ranking.is_complete = found.full_matches <= TAIL as u64;
        ranking.total = if ranking.is_complete { 0 } else { ranking.total }.max(ranking.list.len() as u64);
        Ok(())
    }

    fn retrieve(&self, reach: Reach, limit: usize, anchor_limit: usize) -> Result<souluo_index::Candidates> {
        let order = if self.sort == Sort::Date { Order::Date } else { Order::Score };
        Ok(self.snapshot.retrieve(&self.plan.retrieval(reach, order, limit, anchor_limit))?)
    }

    /// Leaves what was found in the candidate's page, and in the links to it, in `matcher`.
    pub fn read(&self, candidate: Candidate, matcher: &mut Matcher) -> Result<Record<'a>> {
        let record = self.snapshot.record(candidate)?;
        let anchors = self.snapshot.find(Key::Anchors(candidate.page)).map(|entry| self.snapshot.record(entry));
        matcher.read(&record, anchors.transpose()?.as_ref());
        Ok(record)
    }

    /// Scores the candidates that are not in `done`, and drops those that have too little of the query.
    fn score(&self, candidates: &[Candidate], done: &mut HashSet<PageId>) -> Result<Vec<Ranked>> {
        let mut matcher = Matcher::new(self.plan);
        let mut scored = Vec::with_capacity(candidates.len());
        for &candidate in candidates.iter().filter(|candidate| done.insert(candidate.page)) {
            let record = self.read(candidate, &mut matcher)?;
            let evidence =
                Evidence { found: &matcher, record: &record, standing: self.snapshot.standings().get(candidate.page) };
            let is_full_match = matcher.missing().next().is_none();
            if is_full_match || evidence.unit_coverage() >= LEAST_COVERAGE {
                let original = evidence.standing.map_or(candidate.page, |standing| standing.original);
                scored.push(Ranked {
                    candidate,
                    score: evidence.score(),
                    similar: 0,
                    day: record.day(),
                    original,
                    is_full_match,
                });
            }
        }
        Ok(scored)
    }

    /// Sorts `scored` onto the end of `list`, and returns how many copies folded away.
    fn append(&self, mut scored: Vec<Ranked>, list: &mut Vec<Ranked>) -> usize {
        scored.sort_unstable_by(|a, b| {
            let first = if self.sort == Sort::Date { b.day.cmp(&a.day) } else { b.score.total_cmp(&a.score) };
            first.then(a.candidate.page.cmp(&b.candidate.page))
        });
        if !self.collapse || self.plan.lists_copies {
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
