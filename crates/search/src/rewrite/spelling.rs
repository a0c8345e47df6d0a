//! Corrects a query from the collection's own wording. Wording that some page has is never corrected.

use std::ops::Range;

use souluo_index::{Candidate, Condition, Record, Snapshot, Term};
use souluo_text::{Gap, Likeness, UnitKind, fold_text, homophones, is_dictionary_word, is_han, likeness};

use crate::Result;
use crate::query::{Plan, plain_spans};

const SHORTEST_ENGLISH: usize = 4;
/// From this length on, a word may be two edits off.
const LONG_ENGLISH: usize = 9;
const LONGEST_ENGLISH: usize = 30;
const MOST_CORRECTIONS: usize = 3;
/// The characters around a slip that a page must have too, if it is one of sound, and if the likeness is faint.
const CONTEXT_OF_SOUND: usize = 3;
const CONTEXT_OF_FAINT: usize = 4;
/// In a longer run only this many characters have to agree.
const AMPLE_CONTEXT: usize = 6;

/// `likely` are the pages that came closest to the query as typed.
pub fn corrected(query: &str, plan: &Plan, likely: &[Candidate], snapshot: &Snapshot) -> Result<Option<String>> {
    let mut corrections = Vec::new();
    for bytes in plain_spans(query).into_iter().flat_map(|span| runs(query, span)).take(16) {
        let typed = fold_text(&query[bytes.clone()]);
        if typed.is_ascii() {
            corrections.extend(english(&typed, plan, snapshot)?.map(|word| (bytes, word)));
        } else if let Some((at, meant)) = chinese(&typed.chars().collect::<Vec<_>>(), plan, likely, snapshot)? {
            let (offset, wrong) = query[bytes.clone()].char_indices().nth(at).expect("folding keeps the count");
            corrections.push((bytes.start + offset..bytes.start + offset + wrong.len_utf8(), meant.to_string()));
        }
    }
    let apply = |query: String, (bytes, text): &(Range<usize>, String)| super::replaced(&query, bytes.clone(), text);
    Ok((1..=MOST_CORRECTIONS)
        .contains(&corrections.len())
        .then(|| corrections.iter().rev().fold(query.to_owned(), apply)))
}

/// The runs of ideographs in a span, and its other units.
fn runs(query: &str, span: Range<usize>) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    let mut after_ideograph = false;
    for unit in souluo_text::units(&query[span.clone()]) {
        let (is_ideograph, bytes) =
            (matches!(unit.kind, UnitKind::Ideograph(_)), span.start + unit.start..span.start + unit.end);
        match runs.last_mut().filter(|run| is_ideograph && after_ideograph && run.end == bytes.start) {
            Some(run) => run.end = bytes.end,
            None => runs.push(bytes),
        }
        after_ideograph = is_ideograph;
    }
    runs
}

fn english(typed: &str, plan: &Plan, snapshot: &Snapshot) -> Result<Option<String>> {
    let slot = plan.units.iter().find(|unit| unit.form == typed).map(|unit| &plan.slots[unit.slot]);
    let is_word = (SHORTEST_ENGLISH..=LONGEST_ENGLISH).contains(&typed.len())
        && typed.bytes().all(|letter| letter.is_ascii_lowercase());
    if !is_word || !slot.is_some_and(|slot| slot.is_sought && slot.pages == 0) {
        return Ok(None);
    }
    let mut near = snapshot.units_near(typed, false)?;
    if near.is_empty() && typed.len() >= LONG_ENGLISH {
        near = snapshot.units_near(typed, true)?;
    }
    // People seldom miss the first letter.
    Ok(near
        .into_iter()
        .max_by_key(|(word, pages)| (word.bytes().next() == typed.bytes().next(), *pages))
        .map(|(word, _)| word))
}

/// The place of the one wrong character, and the right one.
fn chinese(typed: &[char], plan: &Plan, likely: &[Candidate], snapshot: &Snapshot) -> Result<Option<(usize, char)>> {
    if typed.len() < 2 || !typed.iter().all(|&character| is_han(character)) {
        return Ok(None);
    }
    let mut slips = Vec::new();
    for &candidate in likely {
        align(typed, &snapshot.record(candidate)?, &mut slips);
    }
    let slip = match slips.into_iter().rev().max_by_key(|slip| (slip.agreeing.len(), slip.likeness)) {
        Some(slip) => Some(slip),
        None => in_lone_word(typed, snapshot)?,
    };
    let Some(Slip { at, meant, agreeing, .. }) = slip else { return Ok(None) };
    let as_typed = Term::Phrase(typed[agreeing].iter().map(char::to_string).collect());
    Ok((plan.pages_meeting(Condition::Has(as_typed), snapshot)? == 0).then_some((at, meant)))
}

struct Slip {
    at: usize,
    meant: char,
    likeness: Likeness,
    /// The typed characters that the page has in a row, this one aside.
    agreeing: Range<usize>,
}

/// Finds the stretches of a page that differ from the typed text in one character.
fn align(typed: &[char], record: &Record, slips: &mut Vec<Slip>) {
    if typed.len() <= CONTEXT_OF_SOUND {
        return;
    }
    let codes: Vec<_> = typed.iter().map(|&character| u16::try_from(character).unwrap_or(Record::ABSENT)).collect();
    let mut hits = Vec::new();
    record.find(&codes, &mut hits);
    for hit in hits {
        let position = hit.position as usize;
        // A slip has an agreeing neighbour, and every hit is tried as one.
        for index in (0..typed.len()).filter(|&index| codes[index] == codes[usize::from(hit.wanted)]) {
            let place = |at: usize| (position + at).checked_sub(index).filter(|&place| place < record.units());
            let agrees = |at: &usize| place(*at).is_some_and(|place| record.code(place) == Some(codes[*at]));
            for at in [index.wrapping_sub(1), index + 1].into_iter().filter(|at| *at < typed.len() && !agrees(at)) {
                let agreeing = at - (0..at).rev().take_while(agrees).count()
                    ..at + 1 + (at + 1..typed.len()).take_while(agrees).count();
                let context = agreeing.len() - 1;
                if context < (typed.len() - 1).min(AMPLE_CONTEXT) {
                    continue;
                }
                let is_unbroken =
                    agreeing.clone().skip(1).filter_map(place).all(|place| record.gap(place) < Gap::Punctuation);
                let Some(meant) = place(at).and_then(|place| record.ideograph(place)).filter(|_| is_unbroken) else {
                    continue;
                };
                let likeness = likeness(typed[at], meant);
                if likeness == Likeness::Sound || (likeness == Likeness::Faint && context >= CONTEXT_OF_FAINT) {
                    slips.push(Slip { at, meant, likeness, agreeing });
                }
            }
        }
    }
}

/// Two or three characters give no context, so they must be no word, and sound like one that pages have.
fn in_lone_word(typed: &[char], snapshot: &Snapshot) -> Result<Option<Slip>> {
    if typed.len() > CONTEXT_OF_SOUND || is_dictionary_word(&typed.iter().collect::<String>()) {
        return Ok(None);
    }
    let mut best = None;
    for at in 0..typed.len() {
        for &meant in homophones(typed[at]) {
            let word: String = typed[..at].iter().chain([&meant]).chain(&typed[at + 1..]).collect();
            if is_dictionary_word(&word) {
                best = best.max(Some((snapshot.pages_with(&Term::Word(word))?, at, meant)));
            }
        }
    }
    let slip = |(_, at, meant)| Slip { at, meant, likeness: Likeness::Sound, agreeing: 0..typed.len() };
    Ok(best.filter(|&(pages, ..)| pages > 0).map(slip))
}
