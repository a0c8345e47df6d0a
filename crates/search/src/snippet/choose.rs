//! Chooses the units that a snippet may show.

use std::ops::Range;

use souluo_index::Record;
use souluo_model::Field;
use souluo_text::Gap;

use super::within;
use crate::score::{Matcher, Occurrence};

/// Matches this many units apart fit one snippet in either language.
const WINDOW: usize = 24;
/// How far back to look for the start of the sentence, and how much to show if it is further.
const LONGEST_LEAD: usize = 14;
const SHORT_LEAD: usize = 6;
/// More than fits a snippet.
const MOST_UNITS: usize = 100;
/// A passage ends where the main text does, unless that would leave it shorter than this.
const SHORTEST_PASSAGE: usize = 10;
/// A shorter description is a label, not a summary.
const SHORTEST_DESCRIPTION: usize = 8;
/// Bounds the time that a huge page takes.
const MOST_WINDOWS: usize = 5000;
/// Later passages must be better by this share, since pages say what they are about first.
const EARLIER_BONUS: f32 = 1.02;

pub fn passage(record: &Record, found: &Matcher) -> Option<Range<usize>> {
    let description_start =
        (record.title_units..record.content_start).find(|&at| record.field(at) == Field::Description);
    let description = description_start.unwrap_or(record.content_start)..record.content_start;
    let content = after_repeated_title(record)..record.units();
    let occurrences = |units: &Range<usize>| within(&found.occurrences, units, |occurrence| occurrence.position);
    let best = best_window(record, found, occurrences(&content));

    let shown = occurrences(&(description.start..description.end.min(description.start + 2 * WINDOW)));
    let has_word = |word| shown.iter().any(|occurrence| occurrence.word == word);
    let fits = best.iter().all(|occurrence| has_word(occurrence.word));
    if (description.len() >= SHORTEST_DESCRIPTION && fits) || (content.is_empty() && !description.is_empty()) {
        return Some(description);
    }
    let first_hit =
        || within(&found.hits, &content, |hit| hit.position as usize).first().map(|hit| hit.position as usize);
    let start = match best
        .first()
        .map(|occurrence| occurrence.position)
        .or_else(|| first_hit().filter(|_| found.occurrences.is_empty()))
    {
        Some(position) => lead_in(record, position, content.start),
        None => content.clone().find(|&at| record.field(at).is_main_text()).or(content.clone().next())?,
    };
    let is_main = record.field(start).is_main_text();
    let length = (start..content.end)
        .take(MOST_UNITS)
        .take_while(|&at| !is_main || at < start + SHORTEST_PASSAGE || record.field(at).is_main_text())
        .count();
    let last_match =
        best.last().map_or(0, |occurrence| occurrence.position + found.plan.words[occurrence.word].units.len());
    Some(start..(start + length).max(last_match))
}

/// The result already shows the title, so a heading that repeats it is passed over if more text follows.
fn after_repeated_title(record: &Record) -> usize {
    let start = record.content_start;
    let Some(heading) = (start..record.units()).take(MOST_UNITS).find(|&at| record.field(at).is_main_text()) else {
        return start;
    };
    let length = 1
        + (heading + 1..record.units()).take_while(|&at| record.gap(at) != Gap::Line).take(record.title_units).count();
    let repeats = |offset: usize| (0..length).all(|at| record.code(offset + at) == record.code(heading + at));
    let is_repeat =
        record.field(heading) == Field::Heading && (0..(record.title_units + 1).saturating_sub(length)).any(repeats);
    if is_repeat && heading == start && heading + length < record.units() { heading + length } else { start }
}

/// The occurrences within one window that show the most of the query.
fn best_window<'a>(record: &Record, found: &Matcher, occurrences: &'a [Occurrence]) -> &'a [Occurrence] {
    let mut best = (0.0, &occurrences[..0]);
    let mut worth = vec![0.0f32; found.plan.words.len()];
    let window_units = WINDOW.max(found.plan.units.len()).min(MOST_UNITS);
    for (index, first) in occurrences.iter().enumerate().take(MOST_WINDOWS) {
        let window = &occurrences[index..];
        let window = &window[..window.iter().take_while(|each| each.position < first.position + window_units).count()];
        let mut neighbours = 0.0;
        for (at, occurrence) in window.iter().enumerate() {
            let place = match record.field(occurrence.position) {
                // A word alone on its line, as in a table, shows nothing around it.
                Field::Body | Field::Emphasis if is_alone(record, found, occurrence) => 0.8,
                Field::Body | Field::Emphasis => 1.0,
                Field::Heading => 0.9,
                _ => 0.4,
            };
            let word = &found.plan.words[occurrence.word];
            worth[occurrence.word] = worth[occurrence.word].max(word.rarity * place * (1.0 + occurrence.quality));
            let as_typed = |next: &Occurrence| {
                next.word > occurrence.word
                    && next.position - occurrence.position == found.plan.words[next.word].units.start - word.units.start
            };
            neighbours += f32::from(window.get(at + 1).is_some_and(as_typed));
        }
        let score = window.iter().map(|each| std::mem::take(&mut worth[each.word])).sum::<f32>();
        let score = score * (1.0 + 0.1 * f32::min(neighbours, found.plan.words.len() as f32 - 1.0));
        if score > best.0 * EARLIER_BONUS {
            best = (score, window);
        }
    }
    best.1
}

fn is_alone(record: &Record, found: &Matcher, occurrence: &Occurrence) -> bool {
    let end = occurrence.position + found.plan.words[occurrence.word].units.len();
    record.gap(occurrence.position) == Gap::Line && record.gap(end) == Gap::Line
}

fn lead_in(record: &Record, position: usize, earliest: usize) -> usize {
    let back = |units: usize| position.saturating_sub(units).max(earliest)..=position;
    let sentence = back(LONGEST_LEAD).rfind(|&at| record.gap(at) >= Gap::Sentence);
    let clause = || back(LONGEST_LEAD).find(|&at| record.gap(at) == Gap::Punctuation);
    sentence.or_else(clause).or_else(|| back(SHORT_LEAD).find(|&at| record.gap(at) >= Gap::Word)).unwrap_or(position)
}
