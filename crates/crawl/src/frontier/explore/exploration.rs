//! Chooses what to submit to one form, round by round.
//!
//! First a few values of each menu show which menus change the results. Only those are combined, and only where a
//! list came back full. Then words go into the search box for as long as they turn up new pages.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use souluo_extract::{Form, InputKind};
use souluo_model::PageUrl;

use crate::Findings;

/// Values tried to see whether a menu matters.
const PROBES: usize = 4;
const WORDS_PER_ROUND: usize = 10;
/// The search box is done when this many rounds in a row find fewer than one new page for four words.
const POOR_ROUNDS: u32 = 3;
const MOST_WORDS: usize = 5000;
const MOST_SEEN: usize = 200_000;

/// Values for some inputs, in the order of the inputs.
pub type Query = Vec<(usize, String)>;

#[derive(Serialize, Deserialize)]
enum Stage {
    Start,
    /// Probes are out.
    Probing,
    /// Queries that set this many menus are out.
    Combining(usize),
    Typing,
    Done,
}

#[derive(Serialize, Deserialize)]
struct Answer {
    query: Query,
    /// How many pages were listed, and a hash of which.
    count: usize,
    signature: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Exploration {
    form: Form,
    pub depth: u32,
    budget: u32,
    stage: Stage,
    awaited: BTreeMap<u64, Query>,
    answers: Vec<Answer>,
    /// The links of the page with the form, which result pages repeat.
    furniture: BTreeSet<u64>,
    seen: BTreeSet<u64>,
    /// Per word, on how many pages it was; `None` once it is tried.
    words: BTreeMap<String, Option<u32>>,
    /// The operator's words, which go first.
    given_words: Vec<String>,
    seen_before_round: usize,
    poor_rounds: u32,
}

impl Exploration {
    pub fn new(form: Form, page: &Findings, depth: u32, budget: u32) -> Self {
        Self {
            form,
            depth,
            budget,
            stage: Stage::Start,
            awaited: BTreeMap::new(),
            answers: Vec::new(),
            furniture: page.links.iter().map(|link| link.url.id().0).collect(),
            seen: BTreeSet::new(),
            words: BTreeMap::new(),
            given_words: Vec::new(),
            seen_before_round: 0,
            poor_rounds: 0,
        }
    }

    pub fn is_of(&self, form: &Form) -> bool {
        self.form.inputs.iter().map(|input| &input.name).eq(form.inputs.iter().map(|input| &input.name))
    }

    pub fn add_words(&mut self, on_page: Vec<String>, given: &[String]) {
        self.given_words.extend_from_slice(given);
        for word in on_page.into_iter().collect::<BTreeSet<_>>() {
            if self.words.len() < MOST_WORDS || self.words.contains_key(&word) {
                let pages = self.words.entry(word).or_insert(Some(0));
                *pages = pages.map(|pages| pages + 1);
            }
        }
    }

    pub fn spend(&mut self) -> bool {
        let has_budget = self.budget > 0;
        self.budget -= u32::from(has_budget);
        has_budget
    }

    pub fn await_answer(&mut self, url: &PageUrl, query: Query) {
        self.awaited.insert(url.id().0, query);
        self.spend();
    }

    pub fn awaits(&self, url: &PageUrl) -> bool {
        self.awaited.contains_key(&url.id().0)
    }

    pub fn take_answer(&mut self, url: &PageUrl, results: Option<&Findings>) {
        let (Some(query), Some(results)) = (self.awaited.remove(&url.id().0), results) else { return };
        // Links back to the form's action repeat the query, and so differ on every answer.
        let listed = results.links.iter().filter(|link| link.url.path() != url.path() || link.url.site() != url.site());
        let listed: Vec<_> = listed.map(|link| link.url.id().0).filter(|id| !self.furniture.contains(id)).collect();
        if !matches!(self.stage, Stage::Typing) {
            self.answers.push(Answer {
                query,
                count: listed.len(),
                signature: listed.iter().fold(0, |sum, id| sum ^ id),
            });
        }
        self.seen.extend(listed.into_iter().take(MOST_SEEN.saturating_sub(self.seen.len())));
    }

    /// `None` while answers are awaited, and at the end.
    pub fn next_round(&mut self) -> Option<Vec<(PageUrl, Query)>> {
        if !self.awaited.is_empty() {
            return None;
        }
        let (stage, queries) = match self.stage {
            Stage::Done => return None,
            _ if self.budget == 0 => (Stage::Done, Vec::new()),
            Stage::Start => (Stage::Probing, self.probes()),
            Stage::Probing => (Stage::Combining(1), self.refinements(&Vec::new()).collect()),
            Stage::Combining(menus) => match self.refinements_of_full_lists(menus) {
                queries if queries.is_empty() => (Stage::Typing, self.next_words()),
                queries => (Stage::Combining(menus + 1), queries),
            },
            Stage::Typing => {
                let is_poor = (self.seen.len() - self.seen_before_round) * 4 < WORDS_PER_ROUND;
                self.poor_rounds = if is_poor && self.given_words.is_empty() { self.poor_rounds + 1 } else { 0 };
                let queries = if self.poor_rounds < POOR_ROUNDS { self.next_words() } else { Vec::new() };
                (if queries.is_empty() { Stage::Done } else { Stage::Typing }, queries)
            }
        };
        (self.stage, self.seen_before_round) = (stage, self.seen.len());
        if matches!(self.stage, Stage::Done) {
            (self.answers, self.furniture, self.seen, self.words) = Default::default();
            self.seen_before_round = 0;
        }
        let submit = |query: Query| {
            Some((
                self.form.submit(&query.iter().map(|(input, value)| (*input, value.as_str())).collect::<Vec<_>>())?,
                query,
            ))
        };
        Some(queries.into_iter().filter_map(submit).take(self.budget as usize).collect())
    }

    /// Each menu, with the values that differ from its default.
    fn menus(&self) -> impl Iterator<Item = (usize, Vec<&String>)> {
        self.form.inputs.iter().enumerate().filter_map(|(index, input)| match &input.kind {
            InputKind::Choice(values) => {
                Some((index, values.iter().filter(|value| **value != input.default).collect()))
            }
            _ => None,
        })
    }

    fn probes(&self) -> Vec<Query> {
        let spread = |(menu, values): (usize, Vec<&String>)| {
            let step = values.len().div_ceil(PROBES).max(1);
            values.into_iter().step_by(step).map(|value| vec![(menu, value.clone())]).collect::<Vec<_>>()
        };
        [Vec::new()].into_iter().chain(self.menus().flat_map(spread)).collect()
    }

    /// Whether setting the menu alone has given other results than setting nothing.
    fn matters(&self, menu: usize) -> bool {
        let of_menu = self.answers.iter().filter(|answer| answer.query.iter().all(|(input, _)| *input == menu));
        of_menu.map(|answer| answer.signature).collect::<BTreeSet<_>>().len() > 1
    }

    /// The query with each value of each later menu that matters.
    fn refinements<'a>(&'a self, query: &'a Query) -> impl Iterator<Item = Query> {
        let later =
            self.menus().filter(|(menu, _)| query.last().is_none_or(|(last, _)| menu > last) && self.matters(*menu));
        later.flat_map(move |(menu, values)| {
            values.into_iter().map(move |value| [query.clone(), vec![(menu, value.clone())]].concat())
        })
    }

    /// A list as long as the longest was probably cut short, so a narrower query shows more of it.
    fn refinements_of_full_lists(&self, menus: usize) -> Vec<Query> {
        let longest = self.answers.iter().map(|answer| answer.count).max().unwrap_or(0).max(1);
        let full = self.answers.iter().filter(|answer| answer.query.len() == menus && answer.count * 10 >= longest * 9);
        let telling = full.filter(|answer| answer.query.iter().all(|(menu, _)| self.matters(*menu)));
        telling.flat_map(|answer| self.refinements(&answer.query)).take(self.budget as usize).collect()
    }

    /// Words that several pages had find many results. The very commonest only find the same first ones again, but
    /// those are used up early.
    fn next_words(&mut self) -> Vec<Query> {
        let Some(input) = self.form.inputs.iter().position(|input| input.kind == InputKind::Text) else {
            return Vec::new();
        };
        let mut untried: Vec<_> = self
            .words
            .iter()
            .filter_map(|(word, pages)| Some((std::cmp::Reverse((*pages)?), word.chars().count(), word)))
            .collect();
        untried.sort_unstable();
        let given = self.given_words.drain(..self.given_words.len().min(WORDS_PER_ROUND));
        let chosen: Vec<_> =
            given.chain(untried.into_iter().map(|(.., word)| word.clone())).take(WORDS_PER_ROUND).collect();
        self.words.extend(chosen.iter().map(|word| (word.clone(), None)));
        chosen.into_iter().map(|word| vec![(input, word)]).collect()
    }
}
