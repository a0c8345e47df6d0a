//! Chooses the terms by which candidates are gathered: cheap ones first, and wider ones only where those find little.

use std::ops::Range;

use souluo_index::{Condition, Order, Probe, Retrieval, Snapshot, Term};
use souluo_model::PageId;
use souluo_text::Gap;

use super::{Plan, Word};

/// A longer query is gathered by its rarest words. A page counts as a full match by the first 16, which have a bit each.
const MOST_WORDS: usize = 32;
/// A word on fewer pages is also sought as a run of characters, which finds it where pages were cut differently.
const FEW_PAGES: u64 = 40;
const MANY_PAGES: u64 = 2000;
/// A character on more than this share of pages costs much to gather by, and tells little.
const COMMON_SHARE: f32 = 0.25;
/// Lists this short cost nothing to read, whatever their share.
const SHORT_LIST: u64 = 5000;
/// A query is sought as a whole up to this many units, and beyond in pieces of this length.
const LONGEST_RUN: usize = 32;
/// How many times likelier the words of one query are to share a page than words drawn at random.
const KINSHIP: f32 = 10.0;

// Each as a share of what the word weighs in a page's text.
const TITLE_WEIGHT: f32 = 0.8;
const FRONT_PAGE_WEIGHT: f32 = 2.0;
const UNIT_WEIGHT: f32 = 0.5;
const RUN_WEIGHT: f32 = 1.0;
/// As a share of all the words' weight.
const AUTHORITY_WEIGHT: f32 = 0.15;

/// How far to look.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Words,
    /// Also every word as a run of characters, however many pages have it as a word.
    Runs,
    /// Also single characters, for pages that have only parts of the words.
    Characters,
}

impl Plan<'_> {
    /// How many of the pages that this query may show meet `condition`.
    pub fn pages_meeting(&self, condition: Condition, snapshot: &Snapshot) -> crate::Result<u64> {
        Ok(snapshot.count(self.narrowed(condition))?)
    }

    /// Announces calls of [`Self::pages_meeting`].
    pub fn foresee(&self, conditions: impl Iterator<Item = Condition>, snapshot: &Snapshot) -> crate::Result<()> {
        Ok(snapshot.foresee(conditions.map(|condition| self.narrowed(condition)))?)
    }

    fn narrowed(&self, condition: Condition) -> Condition {
        Condition::All([condition].into_iter().chain(self.condition.clone()).collect())
    }

    pub fn retrieval(&self, reach: Reach, order: Order, limit: usize, anchor_limit: usize) -> Retrieval {
        let leading = self.leading_words();
        let bit = |index: usize| u16::from(leading[index].is_needed).unbounded_shl(index as u32);
        let mut probes = Vec::new();
        for (index, word) in leading.iter().enumerate() {
            let mut probe = |term: Term, weight: f32, covers: u16| probes.push(Probe { term, weight, covers });
            let mut names = |text: &String, weight: f32, covers: u16| {
                probe(Term::Title(text.clone()), weight * TITLE_WEIGHT, 0);
                if order == Order::Score {
                    probe(Term::Title(souluo_index::front_page_term(text)), weight * FRONT_PAGE_WEIGHT, 0);
                    if !self.sight.hides_anchors {
                        probe(Term::Anchor(text.clone()), weight, covers);
                    }
                }
            };
            match &word.term {
                Term::Unit(text) | Term::Word(text) => names(text, word.rarity, bit(index)),
                _ => self.slots_of(word).for_each(|slot| {
                    if let Term::Unit(text) | Term::Word(text) = &slot.term {
                        names(text, slot.rarity * UNIT_WEIGHT, 0);
                    }
                }),
            }
            // Such a word's run is on nearly the same pages, and its weight goes to the word.
            let stands_for_run = reach == Reach::Characters
                && word.pages > MANY_PAGES
                && matches!(word.term, Term::Word(_))
                && word.units.len() > 1;
            probe(word.term.clone(), word.rarity * if stands_for_run { 1.0 + UNIT_WEIGHT } else { 1.0 }, bit(index));
            if matches!(word.term, Term::Phrase(_)) {
                let telling = self.slots_of(word).filter(|slot| !self.is_common(slot.pages));
                telling.for_each(|slot| probe(slot.term.clone(), slot.rarity * UNIT_WEIGHT, 0));
            } else if word.units.len() > 1 && !stands_for_run && (reach != Reach::Words || word.pages < FEW_PAGES) {
                probe(self.run(word.units.clone()), word.rarity * UNIT_WEIGHT, bit(index));
            }
        }
        for units in self.runs_of_words() {
            let inside = || {
                (0..leading.len())
                    .filter(|&index| units.start <= leading[index].units.start && leading[index].units.end <= units.end)
            };
            let weight = RUN_WEIGHT * inside().map(|index| leading[index].rarity).sum::<f32>();
            probes.push(Probe {
                weight,
                covers: inside().fold(0, |bits, index| bits | bit(index)),
                term: self.run(units),
            });
        }
        if reach == Reach::Characters {
            let characters = self.slots.iter().filter(|slot| slot.is_sought && matches!(slot.term, Term::Unit(_)));
            let telling = characters.filter(|slot| !self.is_common(slot.pages)).take(MOST_WORDS);
            probes.extend(telling.map(|slot| Probe {
                term: slot.term.clone(),
                weight: slot.rarity * UNIT_WEIGHT,
                covers: 0,
            }));
        }
        Retrieval {
            probes,
            needs: (0..leading.len()).fold(0, |bits, index| bits | bit(index)),
            condition: self.condition.clone(),
            order,
            authority_weight: AUTHORITY_WEIGHT * leading.iter().map(|word| word.rarity).sum::<f32>().max(1.0),
            limit,
            anchor_limit,
            tallies: false,
            favourites: self
                .pins
                .iter()
                .copied()
                .chain(self.appeal.iter().filter(|(_, appeal)| *appeal > 0.0).map(|&(page, _)| PageId(page)))
                .collect(),
        }
    }

    /// Whether [`Reach::Characters`] can find more than [`Reach::Words`].
    pub fn has_chinese_words(&self) -> bool {
        self.words.iter().any(|word| word.units.len() > 1 && matches!(word.term, Term::Word(_)))
    }

    /// Whether `enough` pages may have every word: by chance, or because they have the query's wording.
    pub fn may_fill(&self, enough: u64, snapshot: &Snapshot) -> crate::Result<bool> {
        let (all, needed) = (self.statistics.pages as f32, || self.words.iter().filter(|word| word.is_needed));
        if needed().any(|word| word.pages < enough) {
            return Ok(false);
        }
        let by_chance = needed().map(|word| word.pages as f32 / all).product::<f32>() * all;
        if by_chance * KINSHIP >= enough as f32 {
            return Ok(true);
        }
        let wording: Vec<_> = self.runs_of_words().into_iter().map(|units| Condition::Has(self.run(units))).collect();
        Ok(wording.is_empty() || snapshot.count(Condition::All(wording))? > 0)
    }

    pub fn has_lone_character(&self) -> bool {
        self.words.len() > 1 && self.words.iter().any(|word| word.is_needed && matches!(word.term, Term::Unit(_)))
    }

    /// The words to gather by. A lone common character is left to the final score, if there is anything better.
    fn leading_words(&self) -> Vec<&Word> {
        let mut words: Vec<_> = self.words.iter().filter(|word| !word.is_stop_word).collect();
        let is_weak = |word: &Word| matches!(word.term, Term::Unit(_)) && self.is_common(word.pages);
        if words.iter().any(|word| word.is_needed && !is_weak(word)) {
            words.retain(|word| !is_weak(word));
        }
        words.sort_by(|a, b| b.rarity.total_cmp(&a.rarity));
        words.truncate(MOST_WORDS);
        words
    }

    fn is_common(&self, pages: u64) -> bool {
        pages > SHORT_LIST && pages as f32 > COMMON_SHARE * self.statistics.pages as f32
    }

    fn slots_of(&self, word: &Word) -> impl Iterator<Item = &super::plan::Slot> {
        self.units[word.units.clone()].iter().map(|unit| &self.slots[unit.slot])
    }

    fn run(&self, units: Range<usize>) -> Term {
        Term::Phrase(self.units[units].iter().map(|unit| unit.form.clone()).collect())
    }

    /// Stretches of several words typed without a gap. Seeking them whole is what lets any run of text find its page.
    fn runs_of_words(&self) -> Vec<Range<usize>> {
        let mut runs = Vec::new();
        let mut start = 0;
        for stretch in self.units.chunk_by(|_, next| next.gap <= Gap::Word) {
            for piece in stretch.chunks(LONGEST_RUN) {
                if piece[1..].iter().any(|unit| unit.gap == Gap::Word) {
                    runs.push(start..start + piece.len());
                }
                start += piece.len();
            }
        }
        runs.truncate(MOST_WORDS);
        runs
    }
}
