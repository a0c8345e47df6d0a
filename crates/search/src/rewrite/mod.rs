//! Other ways to read a query: with synonyms, as pinyin, or with its spelling put right.
//!
//! Each gives a whole query, in which only plain words have changed. Phrases and operators stay as typed.

mod pinyin;
mod spelling;
mod synonyms;

use std::ops::Range;

pub use pinyin::from_pinyin;
use souluo_text::UnitKind;
pub use spelling::{Confidence, corrected};
pub use synonyms::with_synonyms;

use crate::query::plain_spans;

fn replaced(query: &str, bytes: Range<usize>, text: &str) -> String {
    [&query[..bytes.start], text, &query[bytes.end..]].concat()
}

/// The runs of ideographs among the plain words, and their other units.
fn runs(query: &str) -> impl Iterator<Item = Range<usize>> {
    plain_spans(query).into_iter().flat_map(|span| runs_in(query, span))
}

fn runs_in(query: &str, span: Range<usize>) -> Vec<Range<usize>> {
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
