//! Plain text and Markdown files.

use souluo_model::{Field, Format, MarkedText, PageUrl};

use crate::Document;
use crate::tidy::{MAX_TITLE_CHARACTERS, is_unspaced, one_line};

/// A first line that is longer is prose, not a title.
const LONGEST_TITLE_LINE: usize = 80;
/// A shorter line was ended by its author, not by the margin.
const SHORTEST_WRAPPED_BYTES: usize = 45;

pub fn read(text: &str, url: &PageUrl, format: Format) -> Document {
    let mut document = Document::new(format);
    let first_line = text.lines().map(|line| line.trim_start_matches('#').trim()).find(|line| !line.is_empty());
    let title = first_line.filter(|line| line.chars().nth(LONGEST_TITLE_LINE).is_none());
    document.title = one_line(title.unwrap_or(&url.file_name()), MAX_TITLE_CHARACTERS);
    document.content = unwrap_lines(text, format);
    document
}

/// Joins lines that were wrapped at a margin, so that a word or phrase split by the wrap is found.
fn unwrap_lines(text: &str, format: Format) -> MarkedText {
    let mut content = MarkedText::with_capacity(text.len());
    let mut wrapped_after = None;
    for raw in text.lines() {
        let line = one_line(raw, usize::MAX / 4);
        if format == Format::Markdown && line.starts_with('#') {
            content.end_line();
            content.push_line(Field::Heading, line.trim_start_matches('#').trim_start());
            wrapped_after = None;
            continue;
        }
        match (wrapped_after, raw.chars().next()) {
            (Some(last), Some(first)) if is_unspaced(last) && is_unspaced(first) => {}
            (Some(_), Some(first)) if first.is_alphabetic() => content.push(Field::Body, " "),
            _ => content.end_line(),
        }
        content.push(Field::Body, &line);
        wrapped_after = line.chars().next_back().filter(|&last| line.len() >= SHORTEST_WRAPPED_BYTES && last != '。');
    }
    content.end_line();
    content
}
