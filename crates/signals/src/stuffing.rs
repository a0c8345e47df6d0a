//! Keywords that a page repeats for search engines: in its title, in its text, or where visitors cannot see them.

use memchr::memmem;
use souluo_model::{Finding, MarkedText, Penalty};

/// A short text is stuffed if one keyword stands in it this often, and makes up a third of it.
const REPEATS_IN_SHORT_TEXT: usize = 5;
/// A paragraph is if a keyword of the title stands this often in a stretch of which it is half.
const REPEATS_IN_A_ROW: usize = 15;
const MOST_KEYWORDS: usize = 8;

pub fn stuffing(title: &str, content: &MarkedText, concealed: &str) -> Vec<Finding> {
    let in_title = repeated(title).map(|(keyword, times)| format!("the title has “{keyword}” {times} times"));
    let in_text = || {
        let keyword = keywords(title).find(|keyword| has_dense_stretch(content.as_str(), keyword))?;
        Some(format!("a paragraph has “{keyword}” {REPEATS_IN_A_ROW} times with little between"))
    };
    let hidden = repeated(concealed)
        .map(|(keyword, times)| format!("text that visitors cannot see has “{keyword}” {times} times"));
    let findings = [(Penalty::Stuffing, in_title.or_else(in_text)), (Penalty::HiddenText, hidden)];
    findings.into_iter().filter_map(|(penalty, evidence)| Some(Finding { penalty, evidence: evidence? })).collect()
}

/// Four letters, or two ideographs.
fn keywords(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphabetic()).filter(|piece| piece.len() >= 4).take(MOST_KEYWORDS)
}

fn repeated(text: &str) -> Option<(&str, usize)> {
    let counted = keywords(text).map(|keyword| (keyword, text.matches(keyword).count()));
    counted
        .filter(|(keyword, times)| *times >= REPEATS_IN_SHORT_TEXT && 3 * times * keyword.len() >= text.len())
        .max_by_key(|&(_, times)| times)
}

/// Lists and tables repeat words honestly, a line at a time, so a stretch lies within a line.
fn has_dense_stretch(text: &str, keyword: &str) -> bool {
    let places: Vec<_> = memmem::find_iter(text.as_bytes(), keyword).collect();
    places
        .windows(REPEATS_IN_A_ROW)
        .map(|places| &text[places[0]..places[REPEATS_IN_A_ROW - 1]])
        .any(|stretch| stretch.len() <= 2 * (REPEATS_IN_A_ROW - 1) * keyword.len() && !stretch.contains('\n'))
}
