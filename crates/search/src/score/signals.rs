//! The table of signals. Each gives a value from 0 to 1, whatever the length of the query, and has a weight.

use souluo_index::Record;
use souluo_model::Standing;

use super::Matcher;
use super::tuning::{HALF_DISTANCE, HALF_POSITION, SATURATION};
use crate::Explanation;

/// All that signals may look at.
pub struct Evidence<'a> {
    pub found: &'a Matcher<'a>,
    pub record: &'a Record<'a>,
    pub standing: Option<Standing>,
}

#[derive(Clone, Copy)]
enum Part {
    Relevance,
    Link,
}

struct Signal {
    name: &'static str,
    part: Part,
    weight: f32,
    value: fn(&Evidence) -> f32,
}

const SIGNALS: &[Signal] = &[
    Signal { name: "units", part: Part::Relevance, weight: 8.0, value: units },
    Signal { name: "words", part: Part::Relevance, weight: 4.0, value: words },
    Signal { name: "pairs", part: Part::Relevance, weight: 2.0, value: pairs },
    Signal { name: "coverage", part: Part::Relevance, weight: 2.0, value: coverage },
    Signal { name: "proximity", part: Part::Relevance, weight: 1.5, value: proximity },
    Signal { name: "early", part: Part::Relevance, weight: 0.7, value: early },
    Signal { name: "title", part: Part::Relevance, weight: 2.0, value: title },
    Signal { name: "whole-title", part: Part::Relevance, weight: 3.0, value: whole_title },
    Signal { name: "authority", part: Part::Link, weight: 1.5, value: authority },
];

impl Evidence<'_> {
    pub fn score(&self) -> f32 {
        SIGNALS.iter().map(|signal| signal.weight * (signal.value)(self)).sum()
    }

    pub fn explain(&self) -> Explanation {
        let mut explanation = Explanation::default();
        for signal in SIGNALS {
            let points = signal.weight * (signal.value)(self);
            explanation.details.insert(signal.name, points);
            *match signal.part {
                Part::Relevance => &mut explanation.relevance,
                Part::Link => &mut explanation.link,
            } += points;
        }
        explanation
    }

    /// The share of the query's units that the page has, by rarity.
    pub fn unit_coverage(&self) -> f32 {
        self.over_slots(|slot| f32::from(self.found.unit_counts[slot] > 0.0))
    }

    fn over_slots(&self, value: impl Fn(usize) -> f32) -> f32 {
        let sought = self.found.plan.slots.iter().enumerate().filter(|(_, slot)| slot.is_sought);
        weighted_mean(sought.map(|(index, slot)| (slot.rarity, value(index))))
    }

    fn over_words(&self, value: impl Fn(usize) -> f32) -> f32 {
        let counted = self.found.plan.words.iter().enumerate().filter(|(_, word)| !word.is_stop_word);
        weighted_mean(counted.map(|(index, word)| (word.rarity, value(index))))
    }
}

fn weighted_mean(values: impl Iterator<Item = (f32, f32)>) -> f32 {
    let (weights, sum) =
        values.fold((0.0, 0.0), |(weights, sum), (weight, value)| (weights + weight, sum + weight * value));
    if weights > 0.0 { sum / weights } else { 0.0 }
}

fn saturate(count: f32) -> f32 {
    count / (count + SATURATION)
}

/// BM25F over characters and stems.
fn units(evidence: &Evidence) -> f32 {
    evidence.over_slots(|slot| saturate(evidence.found.unit_counts[slot]))
}

/// BM25F over whole words, which count most on word boundaries.
fn words(evidence: &Evidence) -> f32 {
    evidence.over_words(|word| saturate(evidence.found.words[word].count))
}

/// BM25F over each two neighbouring units of the query.
fn pairs(evidence: &Evidence) -> f32 {
    let plan = evidence.found.plan;
    let rarity = |pair: &[_]| pair.iter().map(|unit: &crate::query::Unit| plan.slots[unit.slot].rarity).sum();
    weighted_mean(
        plan.units.windows(2).zip(&evidence.found.pair_counts).map(|(pair, &count)| (rarity(pair), saturate(count))),
    )
}

fn coverage(evidence: &Evidence) -> f32 {
    evidence.over_words(|word| f32::from(evidence.found.words[word].count > 0.0))
}

/// How close each word comes to the one before it in the query.
fn proximity(evidence: &Evidence) -> f32 {
    let Matcher { plan, words, .. } = evidence.found;
    weighted_mean((0..words.len()).filter(|&word| !plan.words[word].is_stop_word).filter_map(|word| {
        let rarity = plan.words[word].rarity.min(plan.words[evidence.found.previous_word(word)?].rarity);
        Some((rarity, HALF_DISTANCE / (HALF_DISTANCE + words[word].distance as f32)))
    }))
}

fn early(evidence: &Evidence) -> f32 {
    evidence.over_words(|word| HALF_POSITION / (HALF_POSITION + evidence.found.words[word].first as f32))
}

/// How much of the query the title has, times how much of the title that is.
fn title(evidence: &Evidence) -> f32 {
    let Evidence { found, record, .. } = evidence;
    let hits = &found.hits[..found.hits.partition_point(|hit| (hit.position as usize) < record.title_units)];
    let is_in_title = |slot: usize| hits.iter().any(|hit| usize::from(hit.wanted) == slot);
    let distinct = (0..found.plan.slots.len()).filter(|&slot| is_in_title(slot)).count();
    let of_query = evidence.over_slots(|slot| f32::from(is_in_title(slot)));
    of_query * of_query * (distinct as f32 / record.title_units.max(1) as f32).sqrt()
}

/// Whether the query is the title, with or without the site's name after it.
fn whole_title(evidence: &Evidence) -> f32 {
    let Evidence { found, record, .. } = evidence;
    let units = &found.plan.units;
    let is_whole = record.title_units > 0 && units.len() >= record.title_units && units.len() <= record.content_start;
    if !is_whole || !(0..units.len()).all(|at| found.stands_at(record, at, at)) {
        return 0.0;
    }
    if (0..units.len()).all(|at| record.inflection(at) == units[at].inflection) { 1.0 } else { 0.5 }
}

fn authority(evidence: &Evidence) -> f32 {
    evidence.standing.map_or(0.0, |standing| standing.link_score())
}
