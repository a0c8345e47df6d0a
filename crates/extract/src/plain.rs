//! Text without markup: plain files, and what comes out of documents.

use souluo_model::{Field, Format, MarkedText};

use crate::tidy::{is_unspaced, one_line};

/// A shorter line was ended by its author, not by the margin.
const SHORTEST_WRAPPED_BYTES: usize = 45;

/// Joins lines that were wrapped at a margin, so that a word or phrase split by the wrap is found.
pub fn unwrap_lines(text: &str, format: Format) -> MarkedText {
    // In the other formats a line is a paragraph or a row.
    let is_wrapped = matches!(format, Format::Text | Format::Pdf | Format::Ofd);
    let mut content = MarkedText::with_capacity(text.len());
    let mut wrapped_after = None;
    for raw in text.lines() {
        let line = one_line(raw, usize::MAX / 4);
        // Only in a plain file does an indent start a paragraph; in a PDF it is the margin.
        match (wrapped_after, if format == Format::Pdf { &line } else { raw }.chars().next()) {
            (Some(last), Some(first))
                if (is_unspaced(last) && !first.is_whitespace()) || (is_unspaced(first) && last.is_alphanumeric()) => {}
            (Some(_), Some(first)) if first.is_alphabetic() => content.push(Field::Body, " "),
            _ => content.end_line(),
        }
        content.push(Field::Body, &line);
        wrapped_after =
            line.chars().next_back().filter(|&last| is_wrapped && line.len() >= SHORTEST_WRAPPED_BYTES && last != '。');
    }
    content.end_line();
    content
}
