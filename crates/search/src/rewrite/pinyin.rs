//! Reads a query in Latin letters as pinyin, choosing the Chinese that the collection has most.

use std::cmp::Reverse;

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
    let first_met = |writings: &[Vec<String>], having: fn(Vec<String>) -> Condition| {
        let condition = |words: &Vec<String>| having(words.concat().chars().map(String::from).collect());
        plan.foresee(writings.iter().map(condition), snapshot)?;
        let met = |words| is_met(condition(words)).map(|is_met| is_met.then(|| words.concat())).transpose();
        writings.iter().find_map(met).transpose()
    };
    let in_full =
        Pinyin::in_full(letters).map(|pinyin| writings(&pinyin, plan, snapshot)).transpose()?.unwrap_or_default();
    if let Some(text) = first_met(&in_full, |units| Condition::Has(Term::Phrase(units)))? {
        return Ok(Some(text));
    }
    // Whole words need not stand together. Lone characters would make Chinese of any syllables.
    if let Some(words) = in_full.first() {
        let whole = words.iter().filter(|word| is_dictionary_word(word) && word.chars().count() > 1);
        let whole: Vec<_> = whole.map(|word| Condition::Has(Term::Word(word.clone()))).collect();
        if whole.len() > 1 && whole.len() + 1 >= words.len() && is_met(Condition::All(whole))? {
            return Ok(Some(words.concat()));
        }
    }
    // Any few letters are the initials of something in a large collection, so these must be in a title.
    let initials = Pinyin::initials(letters).filter(|_| may_be_initials && letters.len() <= MOST_INITIALS);
    let by_initials = initials.map(|pinyin| writings(&pinyin, plan, snapshot)).transpose()?.unwrap_or_default();
    first_met(&by_initials, Condition::InTitle)
}

/// A way to write the letters up to some place: its last word, after another writing.
#[derive(Clone, Copy, Default)]
struct Writing<'a> {
    word: &'a str,
    /// The place at which that word starts, and the rank there of what comes before it.
    before: (usize, usize),
    words: usize,
    /// The logarithm of the product of the words' pages.
    commonness: f32,
}

/// The likeliest ways to write the letters in the collection's words: the fewest words first, then the commonest.
fn writings(pinyin: &Pinyin, plan: &Plan, snapshot: &Snapshot) -> Result<Vec<Vec<String>>> {
    let (end, width) =
        (pinyin.end().trailing_zeros() as usize, if pinyin.is_initials { BEAM_OF_INITIALS } else { BEAM });
    let (starts, mut words) = (pinyin.starts(), snapshot.words_written_in(pinyin.is_initials, &pinyin.characters())?);
    let ends_of = |word: &str, starts| {
        word.chars().try_fold(starts, |places, next| Some(pinyin.after(places, next)).filter(|&places| places != 0))
    };
    words.retain(|(word, _)| ends_of(word, starts).is_some());
    words.sort_by_key(|&(_, pages)| Reverse(pages));
    // Many an English word sounds like two characters that happen to meet on some page.
    let is_telling = |text: &str| match text.chars().count() {
        1 => false,
        2 => is_dictionary_word(text) || plan.knowledge.words.contains(text),
        _ => true,
    };
    let by_likelihood = |a: &Writing, b: &Writing| a.words.cmp(&b.words).then(b.commonness.total_cmp(&a.commonness));
    // Per place in the letters, the writings of all before it.
    let mut beams = vec![Vec::new(); end + 1];
    beams[0].push(Writing::default());
    for place in 0..end {
        let (done, later) = beams.split_at_mut(place + 1);
        let (beam, mut ranks) = (&mut done[place], vec![0; later.len()]);
        beam.sort_by(by_likelihood);
        for (word, pages) in words.iter().filter(|_| !beam.is_empty()) {
            let ends = ends_of(word, 1 << place).unwrap_or(0) >> (place + 1);
            for length in (0..later.len()).filter(|length| ends >> length & 1 == 1) {
                if place == 0 && length + 1 == end && !is_telling(word) {
                    continue;
                }
                // The n-th word after the m-th writing has n times m better ones before it.
                ranks[length] += 1;
                later[length].extend(beam.iter().take(width / ranks[length]).enumerate().map(|(rank, earlier)| {
                    Writing {
                        word,
                        before: (place, rank),
                        words: earlier.words + 1,
                        commonness: earlier.commonness + (*pages as f32).ln(),
                    }
                }));
            }
        }
    }
    beams[end].sort_by(by_likelihood);
    let spelt = |last: &Writing| {
        let chain = std::iter::successors(Some(last), |writing| Some(&beams[writing.before.0][writing.before.1]));
        let mut words: Vec<_> = chain.take(last.words).map(|writing| writing.word.to_owned()).collect();
        words.reverse();
        words
    };
    Ok(beams[end].iter().map(spelt).filter(|words| is_telling(&words.concat())).take(width).collect())
}
