//! Finds a query's units, pairs and words in a page's records, and counts them by field.

use souluo_index::{Hit, Record};
use souluo_model::Field;
use souluo_text::Gap;

use super::tuning::*;
use crate::query::{Plan, Word};

/// A word of the query, in a page.
#[derive(Debug, Clone, Copy)]
pub struct Occurrence {
    pub position: usize,
    pub word: usize,
    /// 1 on word boundaries and in the query's own inflection; else less.
    pub quality: f32,
}

#[derive(Debug, Clone, Copy)]
pub struct WordMatch {
    /// Weighted by field and quality.
    pub count: f32,
    /// The best quality among its occurrences.
    pub quality: f32,
    /// The first position in the content, counted from the content's start.
    pub first: usize,
    /// The fewest units between this word and the query's previous one.
    pub distance: usize,
    last_end: Option<usize>,
}

impl WordMatch {
    const NONE: Self = Self { count: 0.0, quality: 0.0, first: usize::MAX, distance: usize::MAX, last_end: None };
}

/// Holds what was found in the last page, and keeps its buffers for the next.
pub struct Matcher<'a> {
    pub plan: &'a Plan<'a>,
    /// Per slot, its count weighted by field.
    pub unit_counts: Vec<f32>,
    /// Per unit of the query, the weighted count of that unit followed by the next.
    pub pair_counts: Vec<f32>,
    pub words: Vec<WordMatch>,
    /// Per slot, the page's code.
    pub codes: Vec<u16>,
    /// The sought slots in the page's own record, in order.
    pub hits: Vec<Hit>,
    pub occurrences: Vec<Occurrence>,
    sought: Vec<u16>,
    /// Per word, its neighbours in the query, stop words aside.
    neighbours: Vec<(Option<usize>, Option<usize>)>,
}

impl<'a> Matcher<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Self {
        let counts = |index: &usize| !plan.words[*index].is_stop_word;
        let neighbours = |index| ((0..index).rfind(counts), (index + 1..plan.words.len()).find(counts));
        Self {
            plan,
            unit_counts: vec![0.0; plan.slots.len()],
            pair_counts: vec![0.0; plan.units.len()],
            words: vec![WordMatch::NONE; plan.words.len()],
            codes: Vec::new(),
            hits: Vec::new(),
            occurrences: Vec::new(),
            sought: Vec::new(),
            neighbours: (0..plan.words.len()).map(neighbours).collect(),
        }
    }

    pub fn read(&mut self, page: &Record, anchors: Option<&Record>) {
        self.unit_counts.fill(0.0);
        self.pair_counts.fill(0.0);
        self.words.fill(WordMatch::NONE);
        if let Some(anchors) = anchors {
            self.count(anchors, &ANCHOR_WEIGHTS);
        }
        self.count(page, &self.field_weights(page));
        self.measure_places(page);
    }

    /// BM25F: each field's weight, diluted by the length of that field.
    fn field_weights(&self, page: &Record) -> [f32; Field::COUNT] {
        let dilution = |effect: f32, length: usize, usual: f32| 1.0 - effect + effect * length as f32 / usual;
        let title = dilution(TITLE_LENGTH_EFFECT, page.title_units, USUAL_TITLE_UNITS);
        let content = dilution(LENGTH_EFFECT, page.units(), self.plan.statistics.average_length);
        std::array::from_fn(|code| match Field::ALL[code] {
            field @ Field::Title => field_weight(field) / title,
            field @ (Field::Url | Field::Description) => field_weight(field),
            field => field_weight(field) / content,
        })
    }

    fn count(&mut self, record: &Record, weights: &[f32; 8]) {
        let plan = self.plan;
        self.codes.clear();
        self.codes.extend(plan.slots.iter().map(|slot| record.code_of(slot.key)));
        self.sought.clear();
        self.sought.extend(
            plan.slots.iter().zip(&self.codes).map(|(slot, &code)| if slot.is_sought { code } else { Record::ABSENT }),
        );
        record.find(&self.sought, &mut self.hits);
        self.occurrences.clear();
        for index in 0..self.hits.len() {
            let (position, slot) = (self.hits[index].position as usize, usize::from(self.hits[index].wanted));
            let weight = weights[usize::from(record.field_code(position))];
            self.unit_counts[slot] += weight;
            for &unit in &plan.slots[slot].units {
                if self.follows(record, position + 1, unit + 1) {
                    self.pair_counts[unit] += weight;
                }
                if self.follows_stop_word(record, position, unit) {
                    self.pair_counts[unit - 1] += weight;
                }
                let Some(word) = plan.units[unit].starts_word.filter(|&word| !plan.words[word].is_stop_word) else {
                    continue;
                };
                if let Some(quality) = self.quality(record, position, &plan.words[word]) {
                    self.words[word].quality = self.words[word].quality.max(quality);
                    self.words[word].count += weight * quality;
                    self.occurrences.push(Occurrence { position, word, quality });
                }
            }
        }
    }

    /// Whether the query's `unit` stands at `position`.
    #[inline]
    pub fn stands_at(&self, record: &Record, position: usize, unit: usize) -> bool {
        self.plan.units.get(unit).is_some_and(|unit| record.code(position) == Some(self.codes[unit.slot]))
    }

    /// The same, and on the line of the unit before.
    #[inline]
    pub fn follows(&self, record: &Record, position: usize, unit: usize) -> bool {
        self.stands_at(record, position, unit) && record.gap(position) != Gap::Line
    }

    /// Whether the query has a stop word before `unit`, and the page has it before `position`.
    #[inline]
    pub fn follows_stop_word(&self, record: &Record, position: usize, unit: usize) -> bool {
        unit > 0
            && !self.plan.slots[self.plan.units[unit - 1].slot].is_sought
            && record.gap(position) != Gap::Line
            && self.stands_at(record, position - 1, unit - 1)
    }

    /// How well a word whose first unit stands at `position` is there; `None` if it is not.
    #[inline]
    fn quality(&self, record: &Record, position: usize, word: &Word) -> Option<f32> {
        let units = word.units.clone();
        let edge = |position| match record.gap(position) {
            _ if word.is_own => 1.0,
            Gap::None => ACROSS_WORDS,
            Gap::Seam => ON_SEAM,
            _ => 1.0,
        };
        let mut quality = edge(position).min(edge(position + units.len()));
        for (offset, unit) in units.enumerate() {
            let at = position + offset;
            if offset > 0 && !self.follows(record, at, unit) {
                return None;
            }
            if offset > 0 && record.gap(at) >= Gap::Punctuation {
                quality *= INTERRUPTED;
            }
            if record.inflection(at) != self.plan.units[unit].inflection {
                quality *= OTHER_INFLECTION;
            }
        }
        Some(quality)
    }

    fn measure_places(&mut self, page: &Record) {
        for &Occurrence { position, word, .. } in &self.occurrences {
            let (previous, next) = self.neighbours[word];
            // The pair is kept with the later of its two words, whichever comes first on the page.
            for (neighbour, keeper) in
                [previous.map(|previous| (previous, word)), next.map(|next| (next, next))].into_iter().flatten()
            {
                if let Some(end) = self.words[neighbour].last_end {
                    self.words[keeper].distance = self.words[keeper].distance.min(position.saturating_sub(end));
                }
            }
            let found = &mut self.words[word];
            found.last_end = Some(position + self.plan.words[word].units.len());
            if position >= page.content_start && found.first == usize::MAX && page.field(position).is_main_text() {
                found.first = position - page.content_start;
            }
        }
    }

    pub fn previous_word(&self, word: usize) -> Option<usize> {
        self.neighbours[word].0
    }

    /// The needed words that the page lacks.
    pub fn missing(&self) -> impl Iterator<Item = &'a Word> {
        self.plan
            .words
            .iter()
            .zip(&self.words)
            .filter(|(word, found)| word.is_needed && found.count == 0.0)
            .map(|(word, _)| word)
    }
}
