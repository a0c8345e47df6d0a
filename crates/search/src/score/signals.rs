//! What each signal measures. Most give from 0 to 1, whatever the length of the query.

use souluo_index::Record;
use souluo_model::{Field, Penalty, Standing};

use super::Matcher;
use super::tuning::{HALF_AGE_DAYS, HALF_DISTANCE, HALF_POSITION, OTHER_INFLECTION, SATURATION};

/// All that signals may look at.
pub struct Evidence<'a> {
    pub found: &'a Matcher<'a>,
    pub record: &'a Record<'a>,
    pub standing: Option<Standing>,
    /// Whether the page was found through pinyin or a synonym.
    pub is_other_reading: bool,
    /// From 0 to 1, by how many hits of its site stand above it.
    pub crowding: f32,
}

impl Evidence<'_> {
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
pub fn units(evidence: &Evidence) -> f32 {
    evidence.over_slots(|slot| saturate(evidence.found.unit_counts[slot]))
}

/// BM25F over whole words, which count most on word boundaries.
pub fn words(evidence: &Evidence) -> f32 {
    evidence.over_words(|word| saturate(evidence.found.words[word].count))
}

/// BM25F over each two neighbouring units of the query.
pub fn pairs(evidence: &Evidence) -> f32 {
    let plan = evidence.found.plan;
    let rarity = |pair: &[_]| pair.iter().map(|unit: &crate::query::Unit| plan.slots[unit.slot].rarity).sum();
    weighted_mean(
        plan.units.windows(2).zip(&evidence.found.pair_counts).map(|(pair, &count)| (rarity(pair), saturate(count))),
    )
}

/// A word in another inflection is still there; one that cuts across other words hardly is.
pub fn coverage(evidence: &Evidence) -> f32 {
    evidence.over_words(|word| (evidence.found.words[word].quality / OTHER_INFLECTION).min(1.0))
}

/// How close each word comes to the one before it in the query.
pub fn proximity(evidence: &Evidence) -> f32 {
    let Matcher { plan, words, .. } = evidence.found;
    weighted_mean((0..words.len()).filter(|&word| !plan.words[word].is_stop_word).filter_map(|word| {
        let rarity = plan.words[word].rarity.min(plan.words[evidence.found.previous_word(word)?].rarity);
        Some((rarity, HALF_DISTANCE / (HALF_DISTANCE + words[word].distance as f32)))
    }))
}

pub fn early(evidence: &Evidence) -> f32 {
    evidence.over_words(|word| HALF_POSITION / (HALF_POSITION + evidence.found.words[word].first as f32))
}

/// How much of the query the title has, times how much of the title that is.
pub fn title(evidence: &Evidence) -> f32 {
    let Evidence { found, record, .. } = evidence;
    let hits = &found.hits[..found.hits.partition_point(|hit| (hit.position as usize) < record.title_units)];
    let is_in_title = |slot: usize| hits.iter().any(|hit| usize::from(hit.wanted) == slot);
    let distinct = (0..found.plan.slots.len()).filter(|&slot| is_in_title(slot)).count();
    let of_query = evidence.over_slots(|slot| f32::from(is_in_title(slot)));
    of_query * of_query * (distinct as f32 / record.title_units.max(1) as f32).sqrt()
}

/// Whether the query is the title, with or without the site's name after it.
pub fn whole_title(evidence: &Evidence) -> f32 {
    let Evidence { found, record, .. } = evidence;
    let units = &found.plan.units;
    let is_whole = record.title_units > 0 && units.len() >= record.title_units && units.len() <= record.content_start;
    if !is_whole || !(0..units.len()).all(|at| found.stands_at(record, at, at)) {
        return 0.0;
    }
    if (0..units.len()).all(|at| record.inflection(at) == units[at].inflection) { 1.0 } else { 0.5 }
}

pub fn authority(evidence: &Evidence) -> f32 {
    evidence.standing.map_or(0.0, |standing| standing.link_score())
}

/// Whether this is the home page of a site, or less so of a section, whose name has the whole query.
pub fn home(evidence: &Evidence) -> f32 {
    let Evidence { found, record, .. } = evidence;
    let share = souluo_index::front_page_share(record.url());
    if share == 0.0 {
        return 0.0;
    }
    let is_in_name = |word| {
        let heading = found.occurrences.iter().take_while(|found| found.position < record.content_start);
        heading.filter(|found| found.word == word).any(|found| record.field(found.position) != Field::Description)
    };
    evidence.over_words(|word| f32::from(is_in_name(word))).powi(4) * share
}

/// A page without a date counts as a few years old, and so does one dated in the future.
pub fn recency(evidence: &Evidence) -> f32 {
    let age = evidence.found.plan.knowledge.today.saturating_sub(evidence.record.day());
    let age = if age < -1 || evidence.record.published().is_none() { 3.0 * HALF_AGE_DAYS } else { age.max(0) as f32 };
    HALF_AGE_DAYS / (HALF_AGE_DAYS + age)
}

pub fn site_boost(evidence: &Evidence) -> f32 {
    evidence.found.plan.knowledge.rules.boost(evidence.record.url())
}

/// From -1 to 1.
pub fn clicks(evidence: &Evidence) -> f32 {
    evidence
        .found
        .plan
        .appeal
        .iter()
        .find(|(page, _)| *page == evidence.record.page.0)
        .map_or(0.0, |&(_, appeal)| appeal)
}

/// 1 for the last pin of the query, and 1 more for each place above it.
pub fn pinned(evidence: &Evidence) -> f32 {
    let pins = evidence.found.plan.pins;
    pins.iter().position(|&page| page == evidence.record.page).map_or(0.0, |place| (pins.len() - place) as f32)
}

pub fn penalty(evidence: &Evidence, penalty: Penalty) -> f32 {
    let Evidence { found, record, standing, .. } = evidence;
    let is_earned = standing.is_some_and(|standing| standing.penalties.has(penalty));
    f32::from(is_earned && !found.plan.knowledge.rules.pardons(record.page, record.url()))
}
