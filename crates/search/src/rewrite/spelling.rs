//! Corrects a query from the collection's own wording. Wording that some page has is never corrected.

use std::ops::Range;

use souluo_index::{Candidate, Condition, Record, Snapshot, Term};
use souluo_text::{
    Gap, Likeness, fold_text, homophones, is_dictionary_word, is_filler, is_han, is_stop_word, likeness,
};

use crate::Result;
use crate::query::Plan;

const SHORTEST_ENGLISH: usize = 4;
/// From this length on, a word may be two edits off.
const LONG_ENGLISH: usize = 9;
/// In letters or characters. Longer text was pasted, not typed.
const LONGEST_RUN: usize = 40;
const MOST_CORRECTIONS: usize = 3;
/// The characters around a slip that a page must have too, if it is one of sound, and if the likeness is faint.
const CONTEXT_OF_SOUND: usize = 3;
const CONTEXT_OF_FAINT: usize = 4;
/// In a longer run only this many characters have to agree.
const AMPLE_CONTEXT: usize = 6;

/// Shorter words have too many honest neighbours: `rust` is no slip for `rest`, nor 微信 for 微型.
const TELLING_ENGLISH: usize = 6;
const TELLING_CHINESE: usize = 3;
const MOST_RUNS: usize = 6;
const MOST_STRAYS: usize = 4;
const LONGEST_WORD: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    Possible,
    /// Enough to search for, if no page has every word as typed.
    Likely,
    /// The wrong character makes no word, so pages that have it somewhere are no matches.
    Certain,
}

/// `likely` are the pages that came closest to the query as typed.
pub fn corrected(
    query: &str,
    plan: &Plan,
    likely: &[Candidate],
    snapshot: &Snapshot,
) -> Result<Option<(String, Confidence)>> {
    let (mut corrections, mut confidence) = (Vec::new(), Confidence::Certain);
    for bytes in super::runs(query).take(MOST_RUNS) {
        let typed = fold_text(&query[bytes.clone()]);
        if typed.is_ascii() {
            let Some((word, sureness)) = english(&typed, plan, snapshot)? else { continue };
            confidence = confidence.min(sureness);
            corrections.push((bytes, word));
        } else if let Some((slip, sureness)) = chinese(&typed, plan, likely, snapshot)? {
            let (offset, wrong) = query[bytes.clone()].char_indices().nth(slip.at).expect("folding keeps the count");
            confidence = confidence.min(sureness);
            corrections.push((bytes.start + offset..bytes.start + offset + wrong.len_utf8(), slip.meant.to_string()));
        }
    }
    let apply = |query: String, (bytes, text): &(Range<usize>, String)| super::replaced(&query, bytes.clone(), text);
    Ok((1..=MOST_CORRECTIONS)
        .contains(&corrections.len())
        .then(|| (corrections.iter().rev().fold(query.to_owned(), apply), confidence)))
}

fn english(typed: &str, plan: &Plan, snapshot: &Snapshot) -> Result<Option<(String, Confidence)>> {
    let slot = plan.units.iter().find(|unit| unit.form == typed).map(|unit| &plan.slots[unit.slot]);
    let is_word = (SHORTEST_ENGLISH..=LONGEST_RUN).contains(&typed.len())
        && typed.bytes().all(|letter| letter.is_ascii_lowercase());
    if !is_word || !slot.is_some_and(|slot| slot.is_sought && slot.pages == 0) {
        return Ok(None);
    }
    for allows_two_edits in [false, true].into_iter().take(1 + usize::from(typed.len() >= LONG_ENGLISH)) {
        let (mut best, near) = (None, snapshot.units_near(typed, allows_two_edits)?);
        let having = |word: &String| Condition::Has(Term::Unit(word.clone()));
        plan.foresee(near.iter().map(|(word, _)| having(word)), snapshot)?;
        for (word, _) in near {
            let pages = plan.pages_meeting(having(&word), snapshot)?;
            // People seldom miss the first letter.
            best = best.max((pages > 0).then(|| (word.bytes().next() == typed.bytes().next(), pages, word)));
        }
        if let Some((.., word)) = best {
            let is_telling = typed.len() >= TELLING_ENGLISH && !allows_two_edits;
            return Ok(Some((word, if is_telling { Confidence::Likely } else { Confidence::Possible })));
        }
    }
    Ok(None)
}

fn chinese(run: &str, plan: &Plan, likely: &[Candidate], snapshot: &Snapshot) -> Result<Option<(Slip, Confidence)>> {
    let typed: Vec<_> = run.chars().collect();
    if !(2..=LONGEST_RUN).contains(&typed.len()) || !typed.iter().all(|&character| is_han(character)) {
        return Ok(None);
    }
    let mut slips = Vec::new();
    for &candidate in likely {
        if !align(&typed, &snapshot.record(candidate)?, &mut slips) {
            return Ok(None);
        }
    }
    let strays = strays(run, plan);
    let slip = match slips.into_iter().rev().max_by_key(|slip| (slip.agreeing.len(), slip.likeness)) {
        Some(slip) => Some(slip),
        None if strays.len() <= MOST_STRAYS => by_dictionary(&typed, &strays, plan, snapshot)?,
        None => None,
    };
    let Some(slip) = slip else { return Ok(None) };
    let confidence = match slip.agreeing.len() {
        ..TELLING_CHINESE => Confidence::Possible,
        _ if strays.contains(&slip.at) => Confidence::Certain,
        _ => Confidence::Likely,
    };
    Ok((plan.pages_meeting(having(&typed[slip.agreeing.clone()]), snapshot)? == 0).then_some((slip, confidence)))
}

fn having(run: &[char]) -> Condition {
    Condition::Has(Term::Phrase(run.iter().map(char::to_string).collect()))
}

/// The places of the characters that are part of no known word.
fn strays(run: &str, plan: &Plan) -> Vec<usize> {
    let mut analyzer = plan.knowledge.analyzer();
    let analysis = analyzer.analyze(run);
    let is_stray = |word: &Range<usize>| {
        let form = analysis.form(word.clone());
        // The dictionary has common slips too, such as 图书管. In a longer run, a word must also be on some page.
        let is_unused = || {
            run.chars().count() >= TELLING_CHINESE
                && plan.words.iter().any(|word| word.pages == 0 && word.term == Term::Word(form.clone()))
        };
        let is_known =
            word.len() > 1 && (plan.knowledge.words.contains(&form) || (is_dictionary_word(&form) && !is_unused()));
        !is_known && !is_stop_word(&form) && !is_filler(&form)
    };
    analysis.words().filter(is_stray).flatten().collect()
}

struct Slip {
    at: usize,
    meant: char,
    likeness: Likeness,
    /// The typed characters that the page has in a row, this one aside.
    agreeing: Range<usize>,
}

/// Finds the stretches of a page that differ from the typed text in one character. False if the page has it as typed.
fn align(typed: &[char], record: &Record, slips: &mut Vec<Slip>) -> bool {
    let codes: Vec<_> = typed.iter().map(|&character| u16::try_from(character).unwrap_or(Record::ABSENT)).collect();
    let mut hits = Vec::new();
    record.find(&codes, &mut hits);
    for hit in hits {
        let position = hit.position as usize;
        // A slip has an agreeing neighbour, and every hit is tried as one.
        for index in (0..typed.len()).filter(|&index| codes[index] == codes[usize::from(hit.wanted)]) {
            let place = |at: usize| (position + at).checked_sub(index).filter(|&place| place < record.units());
            let agrees = |at: &usize| place(*at).is_some_and(|place| record.code(place) == Some(codes[*at]));
            if (0..typed.len()).all(|at| agrees(&at)) {
                return false;
            }
            for at in [index.wrapping_sub(1), index + 1].into_iter().filter(|at| *at < typed.len() && !agrees(at)) {
                let agreeing = at - (0..at).rev().take_while(agrees).count()
                    ..at + 1 + (at + 1..typed.len()).take_while(agrees).count();
                let context = agreeing.len() - 1;
                if context < (typed.len() - 1).clamp(CONTEXT_OF_SOUND, AMPLE_CONTEXT) {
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
    true
}

/// Tries each stray character's homophones, for a dictionary word that pages have.
fn by_dictionary(typed: &[char], strays: &[usize], plan: &Plan, snapshot: &Snapshot) -> Result<Option<Slip>> {
    let (mut trials, mut changed, mut word) = (Vec::new(), typed.to_vec(), String::new());
    for &at in strays {
        for &meant in homophones(typed[at]).iter().filter(|&&meant| snapshot.may_have_ideograph(meant)) {
            changed[at] = meant;
            let starts = (at + 1).saturating_sub(LONGEST_WORD)..=at;
            for (start, end) in starts.flat_map(|start| {
                ((at + 1).max(start + 2)..=typed.len().min(start + LONGEST_WORD)).map(move |end| (start, end))
            }) {
                word.clear();
                word.extend(&changed[start..end]);
                if !is_dictionary_word(&word) {
                    continue;
                }
                // Two characters within a longer run prove little without their neighbours.
                let margin = if end - start < TELLING_CHINESE { 2 } else { 0 };
                let (start, end) = (start.saturating_sub(margin), typed.len().min(end + margin));
                trials.push((having(&changed[start..end]), start..end, at, meant));
            }
        }
        changed[at] = typed[at];
    }
    plan.foresee(trials.iter().map(|(condition, ..)| condition.clone()), snapshot)?;
    let mut best = None;
    for (condition, run, at, meant) in trials {
        let pages = plan.pages_meeting(condition, snapshot)?;
        best = best.max((pages > 0).then_some((run.len(), pages, at, meant, run.start)));
    }
    Ok(best.map(|(length, _, at, meant, start)| Slip {
        at,
        meant,
        likeness: Likeness::Sound,
        agreeing: start..start + length,
    }))
}
