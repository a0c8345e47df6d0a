//! How one page fares for a query: its place and signals, or why it has no place.

use serde::Serialize;
use souluo_index::Key;
use souluo_model::{PageId, coded_enum};

use crate::answer::Answer;
use crate::ranking::Ranker;
use crate::score::Matcher;
use crate::{Clearance, Explanation, Request, Result, Searcher};

coded_enum! {
    pub enum Fate {
        Listed = 0 "listed",
        NotIndexed = 1 "not-indexed",
        /// Only searchers with a token see it.
        Private = 2 "private",
        /// A phrase, an exclusion or a filter of the query rules it out.
        Filtered = 3 "filtered",
        /// A copy of it, or its original, is shown in its place.
        Folded = 4 "folded",
        LacksWords = 5 "lacks-words",
        /// It has every word, but the list ends before it.
        Outranked = 6 "outranked",
    }
}

#[derive(Debug, Clone, Serialize, schemars::JsonSchema)]
pub struct Examination {
    pub fate: Fate,
    /// From 1: its own, or that of the page that it is folded under.
    pub place: Option<usize>,
    pub folded_under: Option<String>,
    /// The words of the query that it lacks.
    pub missing: Vec<String>,
    /// What it scores, or would if it were listed.
    pub score: f32,
    pub explain: Explanation,
}

impl Searcher {
    /// The pages as they fare in the whole list of results.
    pub fn examine(&self, request: &Request, pages: &[PageId]) -> Result<Vec<Examination>> {
        request.check()?;
        let searcher = &*self.visit();
        let snapshot = searcher.snapshot();
        let (mut answer, plans) = Answer::find(request, searcher)?;
        let ranker = Ranker::new(snapshot, &plans, request);
        let is_listed = |page: &PageId| answer.ranking.list.iter().any(|ranked| ranked.candidate.page == *page);
        if answer.ranking.has_tail && !pages.iter().all(is_listed) {
            ranker.add_tail(&mut answer.ranking)?;
        }
        let list = &answer.ranking.list;
        let original = |page| snapshot.standings().get(page).map_or(page, |standing| standing.original);
        let examine = |&page: &PageId| {
            let mut found = Examination {
                fate: Fate::NotIndexed,
                place: None,
                folded_under: None,
                missing: Vec::new(),
                score: 0.0,
                explain: Explanation::default(),
            };
            let Some(candidate) = snapshot.find(Key::Page(page))? else { return Ok(found) };
            let own = list.iter().position(|ranked| ranked.candidate.page == page);
            let (reading, crowding) = own.map_or((0, 0.0), |place| (list[place].reading, list[place].crowding));
            let mut matcher = Matcher::new(&plans[reading]);
            let record = ranker.read(candidate, &mut matcher)?;
            let evidence = ranker.evidence(candidate, &matcher, &record, reading, crowding);
            (found.score, found.explain) = (evidence.score(), evidence.explain());
            found.missing = matcher.missing().map(|word| word.typed.clone()).collect();
            let meets = |condition| snapshot.meets(page, condition);
            let stand_in = list.iter().position(|ranked| original(ranked.candidate.page) == original(page));
            (found.fate, found.place) = match (own, stand_in) {
                (Some(place), _) => (Fate::Listed, Some(place + 1)),
                _ if request.clearance < Clearance::Token && meets(&souluo_index::Condition::Private)? => {
                    (Fate::Private, None)
                }
                _ if !plans[0].condition.as_ref().map_or(Ok(true), meets)? => (Fate::Filtered, None),
                (_, Some(place)) => {
                    found.folded_under = Some(snapshot.record(list[place].candidate)?.url().to_owned());
                    (Fate::Folded, Some(place + 1))
                }
                _ if !found.missing.is_empty() || !plans[0].asks_for_something => (Fate::LacksWords, None),
                _ => (Fate::Outranked, None),
            };
            Ok(found)
        };
        pages.iter().map(examine).collect()
    }
}
