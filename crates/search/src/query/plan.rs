//! A query analysed against one snapshot: its units and words, how rare each is, and its conditions.

use std::ops::Range;

use souluo_index::{Condition, Snapshot, Statistics, Term, UnitKey};
use souluo_model::PageId;
use souluo_text::{Analysis, Analyzer, Gap, Symbol, fold_query, is_filler, is_stop_word};

use super::conditions::{condition, of_filter};
use super::syntax::{Clause, parse};
use crate::{Knowledge, Request, Result, Searcher, Sight};

/// What a stop word weighs where it joins other words in a phrase.
const STOP_WORD_RARITY: f32 = 0.3;

/// What is left of the weight of a word such as `how` or 怎么.
const FILLER_SHARE: f32 = 0.3;

/// Further repeats of a unit form no pairs, which bounds the work for a query that is one character a thousand times.
const MOST_REPEATS: usize = 8;

/// A distinct unit of the query.
pub struct Slot {
    pub key: UnitKey,
    /// An ideograph, or a stem.
    pub term: Term,
    pub pages: u64,
    pub rarity: f32,
    /// Whether pages are searched for it. Stop words are only checked for beside other matches.
    pub is_sought: bool,
    /// Where it stands in the query.
    pub units: Vec<usize>,
}

pub struct Unit {
    pub slot: usize,
    pub form: String,
    pub inflection: u8,
    pub gap: Gap,
    /// The word that starts here, unless that repeats an earlier one.
    pub starts_word: Option<usize>,
}

pub struct Word {
    pub units: Range<usize>,
    pub typed: String,
    /// A unit, a Chinese word, a stem, or for `pg_dump` a phrase.
    pub term: Term,
    /// How many pages have `term`.
    pub pages: u64,
    pub rarity: f32,
    pub is_stop_word: bool,
    pub is_filler: bool,
    /// Not of the dictionary, so pages were not cut with it in mind.
    pub is_own: bool,
    /// False for a stop word, a filler, and for an alternative in `a OR b`.
    pub is_needed: bool,
}

pub struct Plan<'a> {
    pub knowledge: &'a Knowledge,
    /// The whole query, as rules and habits know it.
    pub folded: String,
    pub pins: &'a [PageId],
    pub appeal: &'a [(u64, f32)],
    pub slots: Vec<Slot>,
    pub units: Vec<Unit>,
    pub words: Vec<Word>,
    pub condition: Option<Condition>,
    /// False if the query only excludes, or is empty. It then has no results.
    pub asks_for_something: bool,
    /// Whether the query asks for copies, which then must not fold.
    pub lists_copies: bool,
    /// Whether it has no operator and no phrase.
    pub is_plain: bool,
    pub sight: &'a Sight,
    pub statistics: Statistics,
}

impl<'a> Plan<'a> {
    /// `query` is one reading of the request.
    pub fn new(query: &str, request: &Request, searcher: &'a Searcher) -> Result<Self> {
        let (snapshot, knowledge, sight) =
            (searcher.snapshot(), searcher.knowledge(), searcher.sight(request.clearance)?);
        let (mut analyzer, folded) = (knowledge.analyzer(), fold_query(query));
        let mut plan = Self {
            knowledge,
            pins: knowledge.rules.pins.get(&folded).map_or(&[], Vec::as_slice),
            appeal: knowledge.habits.appeal.get(&folded).map_or(&[], Vec::as_slice),
            folded,
            slots: Vec::new(),
            units: Vec::new(),
            words: Vec::new(),
            condition: None,
            asks_for_something: false,
            lists_copies: false,
            is_plain: true,
            sight,
            statistics: snapshot.statistics(),
        };
        let mut conditions = Vec::new();
        for clause in parse(query) {
            plan.lists_copies |= matches!(clause, Clause::Copies(_));
            plan.add_text_of(&clause, true, &mut analyzer);
            if !matches!(clause, Clause::Words(_)) {
                plan.is_plain = false;
                conditions.extend(condition(&clause, &mut analyzer));
            }
        }
        conditions.iter_mut().try_for_each(|condition| sight.veil(condition, snapshot))?;
        plan.asks_for_something =
            !plan.words.is_empty() || conditions.iter().any(|part| !matches!(part, Condition::Not(_)));
        conditions.extend(of_filter(&request.filter, knowledge.today, &mut analyzer));
        conditions.extend(sight.condition.clone());
        plan.statistics.pages = plan.statistics.pages.saturating_sub(sight.hidden_pages);
        plan.condition = Some(conditions).filter(|parts| !parts.is_empty()).map(Condition::All);
        plan.settle_stop_words();
        for slot in &mut plan.slots {
            let mut uses = 0..;
            slot.units.retain(|&unit| plan.units[unit].starts_word.is_some() || uses.next() < Some(MOST_REPEATS));
        }
        plan.weigh(snapshot)?;
        Ok(plan)
    }

    fn add_text_of(&mut self, clause: &Clause, is_needed: bool, analyzer: &mut Analyzer) {
        match clause {
            Clause::Words(text) | Clause::Phrase(text) | Clause::InTitle(text) => {
                let analysis = analyzer.analyze(text);
                analysis.words().for_each(|tokens| self.add_word(text, &analysis, tokens, is_needed));
            }
            Clause::Any(alternatives) => {
                alternatives.iter().for_each(|clause| self.add_text_of(clause, false, analyzer))
            }
            _ => {}
        }
    }

    fn add_word(&mut self, text: &str, analysis: &Analysis, tokens: Range<usize>, is_needed: bool) {
        let units = self.units.len()..self.units.len() + tokens.len();
        tokens.clone().for_each(|token| self.add_unit(analysis, token));
        let form = analysis.form(tokens.clone());
        let (first, last) = (&analysis.tokens[tokens.start], &analysis.tokens[tokens.end - 1]);
        let is_own = tokens.len() > 1 && self.knowledge.words.contains(&form);
        let term = match first.symbol {
            _ if tokens.len() == 1 => self.slots[self.units[units.start].slot].term.clone(),
            Symbol::Ideograph(_) if !is_own => Term::Word(form.clone()),
            _ => Term::Phrase(self.units[units.clone()].iter().map(|unit| unit.form.clone()).collect()),
        };
        if let Some(same) = self.words.iter_mut().find(|word| word.term == term) {
            same.is_needed |= is_needed;
            return;
        }
        self.units[units.start].starts_word = Some(self.words.len());
        let is_stop_word =
            (tokens.len() == 1 && is_stop_word(&form)) || self.knowledge.rules.stop_words.contains(&form);
        let typed = text[first.start as usize..last.end as usize].to_owned();
        self.words.push(Word {
            units,
            typed,
            term,
            pages: 0,
            rarity: STOP_WORD_RARITY,
            is_stop_word,
            is_filler: is_filler(&form),
            is_own,
            is_needed,
        });
    }

    fn add_unit(&mut self, analysis: &Analysis, index: usize) {
        let (token, form) = (&analysis.tokens[index], analysis.form(index..index + 1));
        let spelling = match token.symbol {
            Symbol::Spelled(number) => Some(analysis.spelling(number)),
            Symbol::Ideograph(_) => None,
        };
        let key = UnitKey::of(analysis, token);
        let slot = self.slots.iter().position(|slot| slot.key == key).unwrap_or_else(|| {
            let stem = spelling.filter(|spelling| !spelling.is_stop_word).map(|spelling| spelling.stem.to_string());
            let term = stem.map_or_else(|| Term::Unit(form.clone()), Term::Word);
            self.slots.push(Slot {
                key,
                term,
                pages: 0,
                rarity: STOP_WORD_RARITY,
                is_sought: false,
                units: Vec::new(),
            });
            self.slots.len() - 1
        });
        self.slots[slot].units.push(self.units.len());
        let inflection = spelling.map_or(0, |spelling| spelling.inflection);
        self.units.push(Unit { slot, form, inflection, gap: token.gap, starts_word: None });
    }

    /// In `to be or not to be` the stop words are the query.
    fn settle_stop_words(&mut self) {
        let stop_units = self.units.iter().filter(|unit| is_stop_word(&unit.form)).count();
        let mostly_stop_words =
            stop_units * 4 > self.units.len() * 3 || self.words.iter().all(|word| word.is_stop_word);
        let has_subject = self.words.iter().any(|word| !word.is_stop_word && !word.is_filler);
        for word in &mut self.words {
            word.is_stop_word &= !mostly_stop_words;
            word.is_filler &= has_subject;
            word.is_needed &= !word.is_stop_word && !word.is_filler;
            for unit in &self.units[word.units.clone()] {
                self.slots[unit.slot].is_sought |= !word.is_stop_word;
            }
        }
    }

    fn weigh(&mut self, snapshot: &Snapshot) -> Result<()> {
        // A score must not tell how many hidden pages have a word.
        let in_sight = &self.sight.condition;
        let having =
            |term: &Term| Condition::All([Condition::Has(term.clone())].into_iter().chain(in_sight.clone()).collect());
        let pages_with =
            |term: &Term| if in_sight.is_some() { snapshot.count(having(term)) } else { snapshot.pages_with(term) };
        let is_counted = |word: &Word| matches!(word.term, Term::Word(_)) && word.units.len() > 1;
        let of_slots = self.slots.iter().filter(|slot| slot.is_sought).map(|slot| &slot.term);
        let of_words = self.words.iter().filter(|word| !word.is_stop_word && is_counted(word)).map(|word| &word.term);
        snapshot.foresee(of_slots.chain(of_words).map(having))?;
        let all = self.statistics.pages as f32;
        let rarity = |pages: u64| (1.0 + ((all - pages as f32).max(0.0) + 0.5) / (pages as f32 + 0.5)).ln();
        for slot in self.slots.iter_mut().filter(|slot| slot.is_sought) {
            slot.pages = pages_with(&slot.term)?;
            slot.rarity = rarity(slot.pages);
        }
        for word in self.words.iter_mut().filter(|word| !word.is_stop_word) {
            let slots = || self.units[word.units.clone()].iter().map(|unit| &self.slots[unit.slot]);
            word.pages = if is_counted(word) {
                pages_with(&word.term)?
            } else {
                slots().map(|slot| slot.pages).min().unwrap_or(0)
            };
            // The segmenter sometimes glues common characters into a word that no page has. That makes it no rarer.
            word.rarity = rarity(word.pages).min(slots().map(|slot| slot.rarity).sum());
            if word.is_filler {
                word.rarity *= FILLER_SHARE;
            }
        }
        for slot in self.slots.iter_mut().filter(|slot| slot.is_sought) {
            let mut holders = self.words.iter().filter(|word| slot.units.iter().any(|unit| word.units.contains(unit)));
            if holders.all(|word| word.is_filler) {
                slot.rarity *= FILLER_SHARE;
            }
        }
        Ok(())
    }
}
