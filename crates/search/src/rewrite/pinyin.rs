//! Reads a query in Latin letters as pinyin, choosing the Chinese that the collection has most.

use souluo_index::{Condition, Snapshot, Term};
use souluo_text::{Pinyin, fold_text, is_dictionary_word};

use crate::Result;
use crate::query::{Plan, plain_spans};

/// How many ways of writing the letters so far are followed.
const BEAM: usize = 16;
/// Initials leave more open, and titles are quick to look in.
const BEAM_OF_INITIALS: usize = 100;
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
    let is_met = |condition| Result::Ok(plan.pages_meeting(condition, snapshot)? > 0);
    let units = |text: &str| text.chars().map(String::from).collect();
    let in_full =
        Pinyin::in_full(letters).map(|pinyin| writings(&pinyin, plan, snapshot)).transpose()?.unwrap_or_default();
    for writing in &in_full {
        if is_met(Condition::Has(Term::Phrase(units(&writing.words.concat()))))? {
            return Ok(Some(writing.words.concat()));
        }
    }
    // Whole words need not stand together. Lone characters would make Chinese of any syllables.
    if let Some(Writing { words, .. }) = in_full.first() {
        let whole = words.iter().filter(|word| is_dictionary_word(word) && word.chars().count() > 1);
        let whole: Vec<_> = whole.map(|word| Condition::Has(Term::Word(word.clone()))).collect();
        if whole.len() > 1 && whole.len() + 1 >= words.len() && is_met(Condition::All(whole))? {
            return Ok(Some(words.concat()));
        }
    }
    // Any few letters are the initials of something in a large collection, so these must be in a title.
    let initials = Pinyin::initials(letters).filter(|_| may_be_initials && letters.len() <= MOST_INITIALS);
    for writing in initials.map(|pinyin| writings(&pinyin, plan, snapshot)).transpose()?.unwrap_or_default() {
        if is_met(Condition::InTitle(units(&writing.words.concat())))? {
            return Ok(Some(writing.words.concat()));
        }
    }
    Ok(None)
}

#[derive(Clone, Default)]
struct Writing {
    words: Vec<String>,
    /// The logarithm of the product of the words' pages.
    commonness: f32,
}

/// The likeliest ways to write the letters in the collection's words: the fewest words first, then the commonest.
fn writings(pinyin: &Pinyin, plan: &Plan, snapshot: &Snapshot) -> Result<Vec<Writing>> {
    let words =
        snapshot.words_stepped(pinyin.is_initials, pinyin.starts(), &|places, next| pinyin.after(places, next))?;
    let end = pinyin.end().trailing_zeros() as usize;
    // Per place in the letters, the writings of all before it.
    let mut beams = vec![Vec::new(); end + 1];
    beams[0].push(Writing::default());
    let narrow = |mut beam: Vec<Writing>| {
        beam.sort_by(|a, b| a.words.len().cmp(&b.words.len()).then(b.commonness.total_cmp(&a.commonness)));
        beam.truncate(if pinyin.is_initials { BEAM_OF_INITIALS } else { BEAM });
        beam
    };
    for place in 0..end {
        let beam = narrow(std::mem::take(&mut beams[place]));
        for (word, &pages) in words.iter().filter(|_| !beam.is_empty()) {
            let ends = word.chars().fold(1 << place, |places, next| pinyin.after(places, next));
            for word_end in (place + 1..=end).filter(|at| ends >> at & 1 == 1) {
                beams[word_end].extend(beam.iter().map(|Writing { words, commonness }| Writing {
                    words: words.iter().chain([word]).cloned().collect(),
                    commonness: commonness + (pages as f32).ln(),
                }));
            }
        }
    }
    // Many an English word sounds like two characters that happen to meet on some page.
    let is_telling = |text: &str| match text.chars().count() {
        1 => false,
        2 => is_dictionary_word(text) || plan.knowledge.words.contains(text),
        _ => true,
    };
    Ok(narrow(beams.swap_remove(end).into_iter().filter(|writing| is_telling(&writing.words.concat())).collect()))
}
