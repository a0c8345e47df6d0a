//! Turns units into the text as written, with highlights counted in code points.

use std::ops::Range;

use souluo_index::Record;
use souluo_text::Gap;

use super::Highlighted;

/// Two lines of a result, counting a Chinese character as two columns.
const COLUMNS: usize = 190;
/// A sentence that ends past this is a better end than a cut at the margin.
const LEAST_COLUMNS: usize = 130;
/// Marks before the first unit or after the last that are shown with it, such as `《` and `。`.
const MOST_EDGE_MARKS: usize = 3;

fn columns(text: &str) -> usize {
    text.chars().map(|character| if character < '\u{1100}' { 1 } else { 2 }).sum()
}

pub fn passage(record: &Record, units: Range<usize>, matches: &[Range<usize>]) -> Highlighted {
    // One unit more on the left, to reach the marks between it and the first.
    let before = usize::from(units.start > 0);
    let (text, spans) = record.text_of(units.start - before..units.end);
    let mut spans = spans.peekable();
    let previous_end = spans.next_if(|_| before == 1).map_or(0, |span| span.end);
    let Some(first) = spans.peek().cloned() else { return Highlighted::default() };
    let (mut shown, mut width, mut done) = (Vec::with_capacity(units.len()), 0, first.start);
    for (position, span) in units.clone().zip(spans) {
        let gap = record.gap(position);
        let may_end = gap >= Gap::Word || width > 2 * COLUMNS;
        width += columns(&text[done..span.end]);
        if !shown.is_empty() && ((width > COLUMNS && may_end) || (width > LEAST_COLUMNS && gap >= Gap::Sentence)) {
            break;
        }
        done = span.end;
        shown.push(span);
    }
    let opening = |mark: &char| "(（[【《〈“‘「『\"'*#$¥".contains(*mark);
    let lead: usize = text[previous_end..first.start]
        .chars()
        .rev()
        .take(MOST_EDGE_MARKS)
        .take_while(opening)
        .map(char::len_utf8)
        .sum();
    let closing = |mark: &char| !mark.is_whitespace() && !mark.is_alphanumeric() && !opening(mark);
    let trail: usize = text[done..].chars().take(MOST_EDGE_MARKS).take_while(closing).map(char::len_utf8).sum();

    let ellipsis = |position| if record.gap(position) < Gap::Sentence { "…" } else { "" };
    let (start, head) = (first.start - lead, ellipsis(units.start));
    let snippet = [head, &text[start..done + trail].replace('\n', " "), ellipsis(units.start + shown.len())].concat();
    (snippet, highlights(text, start, head.chars().count(), &shown, units.start, matches))
}

pub fn title_highlights(record: &Record, matches: &[Range<usize>]) -> Vec<[usize; 2]> {
    let Some(last) = matches.last() else { return Vec::new() };
    let spans: Vec<_> = souluo_text::units(record.title()).take(last.end).map(|unit| unit.start..unit.end).collect();
    highlights(record.title(), 0, 0, &spans, 0, matches)
}

/// `spans` are the bytes in `text` of the units from `first_unit` on. Byte `start` is code point `counted`.
fn highlights(
    text: &str,
    mut start: usize,
    mut counted: usize,
    spans: &[Range<usize>],
    first_unit: usize,
    matches: &[Range<usize>],
) -> Vec<[usize; 2]> {
    let mut code_points = |byte: usize| {
        counted += text[std::mem::replace(&mut start, byte)..byte].chars().count();
        counted
    };
    let shown = matches
        .iter()
        .filter_map(|units| spans.get(units.start - first_unit..(units.end - first_unit).min(spans.len())));
    shown.filter_map(|spans| Some([code_points(spans.first()?.start), code_points(spans.last()?.end)])).collect()
}
