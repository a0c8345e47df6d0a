//! Reads a query in Latin letters as pinyin, choosing the Chinese that the collection has most.

use std::cmp::Reverse;

use souluo_index::{Condition, Snapshot, Term};
use souluo_text::{Pinyin, fold_text, is_dictionary_word};

use crate::Result;
use crate::query::{Plan, plain_spans};

/// How many ways of writing the letters so far are followed.
const BEAM: usize = 6;
/// Runs of characters that one query may look up.
const MOST_LOOKUPS: usize = 120;
const MOST_INITIALS: usize = 8;

/// Latin words that are read one by one.
const MOST_WORDS: usize = 5;

pub fn from_pinyin(query: &str, plan: &Plan, snapshot: &Snapshot) -> Result<Option<String>> {
    let spans = plain_spans(query);
    let (Some(first), Some(last)) = (spans.first(), spans.last()) else { return Ok(None) };
    let is_unknown =
        |letters: &str| plan.units.iter().any(|unit| unit.form == letters && plan.slots[unit.slot].pages == 0);
    let letters = fold_text(&query[first.start..last.end]).replace([' ', '\''], "");
    if let Some(chinese) = read(&letters, is_unknown(&letters), plan, snapshot)? {
        return Ok(Some(super::replaced(query, first.start..last.end, &chinese)));
    }
    let words = super::runs(query).map(|bytes| (fold_text(&query[bytes.clone()]), bytes));
    let words: Vec<_> =
        words.filter(|(word, _)| *word != letters && word.is_ascii() && is_unknown(word)).take(MOST_WORDS).collect();
    let mut reading = None;
    for (word, bytes) in words.into_iter().rev() {
        if let Some(chinese) = read(&word, false, plan, snapshot)? {
            reading = Some(super::replaced(reading.as_deref().unwrap_or(query), bytes, &chinese));
        }
    }
    Ok(reading)
}

fn read(letters: &str, may_be_initials: bool, plan: &Plan, snapshot: &Snapshot) -> Result<Option<String>> {
    let in_text = |units| Condition::Has(Term::Phrase(units));
    if let Some(pinyin) = Pinyin::in_full(letters)
        && let Some(chinese) = best_writing(&pinyin, in_text, plan, snapshot)?
    {
        return Ok(Some(chinese));
    }
    // Any few letters are the initials of something in a large collection, so these must be in a title.
    let initials = Pinyin::initials(letters).filter(|_| may_be_initials && letters.len() <= MOST_INITIALS);
    initials.map_or(Ok(None), |pinyin| best_writing(&pinyin, Condition::InTitle, plan, snapshot))
}

fn best_writing(
    pinyin: &Pinyin,
    stands: fn(Vec<String>) -> Condition,
    plan: &Plan,
    snapshot: &Snapshot,
) -> Result<Option<String>> {
    let mut words: Vec<_> =
        snapshot.words_stepped(pinyin.starts(), &|places, next| pinyin.after(places, next))?.into_iter().collect();

    words.sort_by_key(|(word, pages)| (Reverse(word.len()), Reverse(*pages)));
    let end = pinyin.end().trailing_zeros() as usize;
    // Per place in the letters: writings of all before it, with their words and the most pages they can be on.
    let mut offers = vec![Vec::<(String, usize, u64)>::new(); end + 1];
    let mut lookups = 0;
    for place in 0..=end {
        let mut offered = std::mem::take(&mut offers[place]);
        offered.sort_by_key(|&(_, words, pages)| (words, Reverse(pages)));
        let mut beam = if place == 0 { vec![(String::new(), 0, u64::MAX)] } else { Vec::new() };
        for (text, words, _) in offered.into_iter().take(4 * BEAM) {
            if beam.len() == BEAM || (lookups >= MOST_LOOKUPS && place < end) {
                break;
            }
            lookups += 1;
            let pages = plan.pages_meeting(stands(text.chars().map(String::from).collect()), snapshot)?;
            if pages > 0 && beam.iter().all(|(other, ..)| *other != text) {
                beam.push((text, words, pages));
            }
        }
        if place == end {
            // Many an English word sounds like two characters that happen to meet on some page.
            let is_word = |text: &str| is_dictionary_word(text) || plan.knowledge.words.contains(text);
            beam.retain(|(text, ..)| match text.chars().count() {
                1 => false,
                2 => is_word(text),
                _ => true,
            });
            return Ok(beam
                .into_iter()
                .min_by_key(|&(_, words, pages)| (words, Reverse(pages)))
                .map(|(text, ..)| text));
        }
        for (word, word_pages) in words.iter().filter(|_| !beam.is_empty()) {
            let ends = word.chars().fold(1 << place, |places, next| pinyin.after(places, next));
            for word_end in (place + 1..=end).filter(|at| ends >> at & 1 == 1) {
                let longer = beam
                    .iter()
                    .map(|(text, words, pages)| (format!("{text}{word}"), words + 1, *pages.min(word_pages)));
                offers[word_end].extend(longer);
            }
        }
    }
    Ok(None)
}
