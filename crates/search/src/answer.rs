//! Decides how a query is read, and ranks its readings as one list.

use crate::query::Plan;
use crate::ranking::{Ranker, Ranking};
use crate::rewrite::{self, Confidence};
use crate::{Request, Result, Searcher, Sort};

/// With this many pages that have every word as typed, the letters are not tried as pinyin.
const ENOUGH_AS_TYPED: usize = 10;
/// The best results, whose wording a mistyped query is compared with.
const MODELS_OF_SPELLING: usize = 5;

#[derive(Clone)]
pub struct Answer {
    pub ranking: Ranking,
    /// The query as typed or corrected, and then its other readings.
    pub readings: Vec<String>,
    pub corrected: Option<String>,
    pub is_for_corrected: bool,
}

impl Answer {
    pub fn find<'a>(request: &Request, searcher: &'a Searcher) -> Result<(Self, Vec<Plan<'a>>)> {
        let (snapshot, knowledge) = (searcher.snapshot(), searcher.knowledge());
        let read = |query: &str, pinyin: Option<String>| {
            let readings = [query.to_owned()].into_iter().chain(pinyin).chain(rewrite::with_synonyms(query, knowledge));
            let mut answer = Self {
                ranking: Ranking::default(),
                readings: readings.collect(),
                corrected: None,
                is_for_corrected: false,
            };
            let plans = answer.plans(request, searcher)?;
            answer.ranking = Ranker::new(snapshot, &plans, request).head()?;
            Result::Ok((answer, plans))
        };
        let (mut typed, plans) = read(&request.query, None)?;
        let full_matches = typed.ranking.full_matches();
        // Many pages have a lone character somewhere, so with one in the query their number proves nothing.
        if full_matches >= ENOUGH_AS_TYPED && !plans[0].has_lone_character() {
            return Ok((typed, plans));
        }
        if let Some(chinese) = rewrite::from_pinyin(&request.query, &plans[0], snapshot)? {
            return read(&request.query, Some(chinese));
        }
        // A list by date has no partial matches, and those are the models.
        let by_relevance = (request.sort == Sort::Date)
            .then(|| Ranker::new(snapshot, &plans, &Request::new("")).head())
            .transpose()?;
        let models = by_relevance.as_ref().unwrap_or(&typed.ranking).list.iter().take(MODELS_OF_SPELLING);
        let likely: Vec<_> = models.map(|ranked| ranked.candidate).collect();
        if let Some((query, confidence)) = rewrite::corrected(&request.query, &plans[0], &likely, snapshot)? {
            let needed = if full_matches == 0 { Confidence::Likely } else { Confidence::Certain };
            // Only what this searcher can find is offered, so no word of a hidden page gets out.
            let (corrected, corrected_plans) = read(&query, None)?;
            if corrected.ranking.full_matches() > 0 {
                if confidence >= needed && request.correct {
                    return Ok((Self { corrected: Some(query), is_for_corrected: true, ..corrected }, corrected_plans));
                }
                typed.corrected = Some(query);
            }
        }
        Ok((typed, plans))
    }

    pub fn plans<'a>(&self, request: &Request, searcher: &'a Searcher) -> Result<Vec<Plan<'a>>> {
        self.readings.iter().map(|query| Plan::new(query, request, searcher)).collect()
    }
}
