//! Puts the operator's synonyms in place of a query's words.

use std::cmp::Reverse;
use std::ops::Range;

use crate::Knowledge;
use crate::query::plain_spans;

/// Each costs a search of its own.
const MOST_READINGS: usize = 6;
/// A synonym is sought among this many neighbouring words.
const LONGEST_SYNONYM: usize = 8;

pub fn with_synonyms(query: &str, knowledge: &Knowledge) -> Vec<String> {
    let groups = &knowledge.rules.synonyms;
    if groups.is_empty() {
        return Vec::new();
    }
    let (mut analyzer, plain) = (knowledge.analyzer(), plain_spans(query));
    let analysis = analyzer.analyze(query);
    let words: Vec<_> = analysis.words().collect();
    let is_plain = |word: &Range<usize>| plain.iter().any(|span| span.contains(&analysis.bytes(word.clone()).start));
    let stretches = (1..=LONGEST_SYNONYM)
        .rev()
        .flat_map(|length| words.windows(length))
        .filter(|stretch| stretch.iter().all(is_plain));
    // The longest first: 江城大学 goes before 大学.
    let mut found: Vec<(Range<usize>, Vec<&String>)> = Vec::new();
    for tokens in stretches.map(|stretch| stretch[0].start..stretch[stretch.len() - 1].end) {
        let (typed, bytes) = (analysis.stems(tokens.clone()), analysis.bytes(tokens));
        let members = knowledge.rules.groups_of.get(&typed).into_iter().flatten().flat_map(|&place| &groups[place]);
        let others: Vec<_> = members.filter(|(stems, _)| *stems != typed).map(|(_, written)| written).collect();
        if !others.is_empty() && found.iter().all(|(taken, _)| taken.end <= bytes.start || bytes.end <= taken.start) {
            found.push((bytes, others));
        }
    }
    // From the end, so that the places of earlier words hold in every reading.
    found.sort_by_key(|(bytes, _)| Reverse(bytes.start));
    let mut readings = vec![query.to_owned()];
    for (bytes, others) in found {
        let variants = readings
            .iter()
            .flat_map(|reading| others.iter().map(|other| super::replaced(reading, bytes.clone(), other)));
        let variants: Vec<_> = variants.take(MOST_READINGS + 1 - readings.len()).collect();
        readings.extend(variants);
    }
    readings.split_off(1)
}
