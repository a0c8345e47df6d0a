//! What a result shows of its page: the description where that fits the query, else the best passage.

mod choose;
mod render;

use std::ops::Range;

use souluo_index::Record;

use crate::score::Matcher;

/// Text, and the start and end of each match in it, in code points.
type Highlighted = (String, Vec<[usize; 2]>);

pub fn best_passage(record: &Record, found: &Matcher) -> Highlighted {
    choose::passage(record, found).map_or_else(Highlighted::default, |units| {
        render::passage(record, units.clone(), &matches(record, found, units))
    })
}

pub fn title_highlights(record: &Record, found: &Matcher) -> Vec<[usize; 2]> {
    render::title_highlights(record, &matches(record, found, 0..record.title_units))
}

/// The stretches of units within `units` to highlight, in order and apart.
fn matches(record: &Record, found: &Matcher, units: Range<usize>) -> Vec<Range<usize>> {
    let plan = found.plan;
    let mut stretches = Vec::new();
    for occurrence in within(&found.occurrences, &units, |occurrence| occurrence.position) {
        let word = &plan.words[occurrence.word].units;
        // A stop word is marked only as part of what was typed around it.
        let (mut start, mut end) = (occurrence.position, occurrence.position + word.len());
        start -= usize::from(start > units.start && found.follows_stop_word(record, start, word.start));
        let mut next = word.end;
        while found.follows(record, end, next)
            && plan.units[next].starts_word.is_none_or(|word| plan.words[word].is_stop_word)
        {
            (end, next) = (end + 1, next + 1);
        }
        stretches.push(start..end.min(units.end));
    }
    // Of a word that the page lacks, it may still have two characters together.
    for word in found.missing().filter(|word| word.units.len() > 2) {
        for position in within(&found.hits, &units, |hit| hit.position as usize).iter().map(|hit| hit.position as usize)
        {
            let is_pair =
                |unit| found.stands_at(record, position, unit) && found.follows(record, position + 1, unit + 1);
            if (word.units.start..word.units.end - 1).any(is_pair) {
                stretches.push(position..(position + 2).min(units.end));
            }
        }
    }
    if stretches.is_empty() && found.occurrences.is_empty() {
        let hits = within(&found.hits, &units, |hit| hit.position as usize);
        stretches.extend(hits.iter().map(|hit| hit.position as usize..hit.position as usize + 1));
    }
    stretches.sort_unstable_by_key(|stretch| stretch.start);
    stretches.dedup_by(|later, earlier| {
        let joins = later.start < earlier.end
            || (later.start == earlier.end && record.gap(later.start) <= souluo_text::Gap::Word);
        if joins {
            earlier.end = earlier.end.max(later.end);
        }
        joins
    });
    stretches
}

fn within<'a, T>(sorted: &'a [T], units: &Range<usize>, position: impl Fn(&T) -> usize) -> &'a [T] {
    &sorted[sorted.partition_point(|each| position(each) < units.start)
        ..sorted.partition_point(|each| position(each) < units.end)]
}
