//! Puts the operator's synonyms in place of a query's words.

use souluo_text::fold_query;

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
    let words = analysis.words().map(|word| analysis.bytes(word));
    let words: Vec<_> = words.filter(|word| plain.iter().any(|span| span.contains(&word.start))).collect();
    let stretches = (0..words.len())
        .flat_map(|first| (first..words.len().min(first + LONGEST_SYNONYM)).map(move |last| (first, last)))
        .map(|(first, last)| words[first].start..words[last].end);
    let mut readings = vec![query.to_owned()];
    let mut found: Vec<_> = Vec::new();
    for bytes in stretches {
        let typed = fold_query(&query[bytes.clone()]);
        let members = groups.iter().filter(|group| group.iter().any(|(folded, _)| *folded == typed)).flatten();
        let others: Vec<_> = members.filter(|(folded, _)| *folded != typed).map(|(_, written)| written).collect();
        found.extend((!others.is_empty()).then_some((bytes, others)));
    }
    // From the end, so that the places of earlier words hold in every reading.
    let mut untouched = query.len();
    for (bytes, others) in found.into_iter().rev() {
        if bytes.end > untouched {
            continue;
        }
        untouched = bytes.start;
        let variants = readings
            .iter()
            .flat_map(|reading| others.iter().map(|other| super::replaced(reading, bytes.clone(), other)));
        let variants: Vec<_> = variants.take(MOST_READINGS + 1 - readings.len()).collect();
        readings.extend(variants);
    }
    readings.split_off(1)
}
