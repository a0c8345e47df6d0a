//! Takes out of a page what its site repeats on most pages. Which lines those are is for the caller to count.

use souluo_model::Field;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Document;
use crate::html::title_ends;

/// A template stands above and below the content, so only this many lines at each end are compared.
const LINES_AT_EACH_END: usize = 120;
/// A shorter line in the main text is a heading or a label of the content, such as "Example", however often it recurs.
const SHORTEST_MAIN_LINE: usize = 24;

/// What the site's other pages say about one part of this one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Repeated {
    No,
    /// It is part of the template, and this is the page on which it stays findable.
    KeptHere,
    Yes,
}

/// Hashes of the parts of a page that may belong to a template.
pub struct Outline {
    /// The whole title, its last and first part, and the description; 0 where there is none.
    head: [u32; 4],
    /// With the number of each line.
    lines: Vec<(usize, u32)>,
}

fn hash(text: &str, place: u64) -> u32 {
    if text.is_empty() { 0 } else { xxh3_64_with_seed(text.as_bytes(), place) as u32 | 1 }
}

impl Outline {
    pub fn of(document: &Document) -> Self {
        let [last, first] = title_ends(&document.title).map_or([""; 2], |ends| ends.map(|(end, _)| end));
        let is_page = document.format == souluo_model::Format::Html;
        let may_repeat = |&(_, (field, line)): &(usize, (Field, &str))| {
            is_page && (!field.is_main_text() || line.len() >= SHORTEST_MAIN_LINE)
        };
        let mut lines: Vec<_> =
            document.content.lines().enumerate().filter(may_repeat).map(|(number, (_, line))| (number, line)).collect();
        if lines.len() > 2 * LINES_AT_EACH_END {
            lines.drain(LINES_AT_EACH_END..lines.len() - LINES_AT_EACH_END);
        }
        let head = [hash(&document.title, 1), hash(last, 2), hash(first, 3), hash(&document.description, 4)];
        Self {
            head: head.map(|hash| if is_page { hash } else { 0 }),
            lines: lines.into_iter().map(|(number, line)| (number, hash(line, 0))).collect(),
        }
    }

    /// Each once, in rising order.
    pub fn parts(&self) -> Vec<u32> {
        let mut parts: Vec<_> =
            self.head.into_iter().chain(self.lines.iter().map(|&(_, hash)| hash)).filter(|&hash| hash != 0).collect();
        parts.sort_unstable();
        parts.dedup();
        parts
    }

    pub fn remove_template(&self, document: &mut Document, judge: impl Fn(u32) -> Repeated) {
        let [title, last, first, description] = self.head.map(|hash| hash != 0 && judge(hash) == Repeated::Yes);
        let ends = title_ends(&document.title).into_iter().flatten().zip([last, first]);
        let renamed = match ends.filter(|(_, is_repeated)| *is_repeated).map(|((end, rest), _)| (rest, end)).next() {
            _ if title => Some((document.headline.as_str(), document.title.as_str())),
            other => other,
        };
        if let Some((title, rest)) = renamed.filter(|(title, _)| !title.is_empty() && *title != document.title) {
            (document.title, document.title_rest) =
                (title.to_owned(), format!("{rest} {}", document.title_rest).trim_end().to_owned());
        }
        if description {
            document.description.clear();
        }
        let mut verdicts = self
            .lines
            .iter()
            .map(|&(number, hash)| (number, judge(hash)))
            .filter(|(_, verdict)| *verdict != Repeated::No)
            .peekable();
        if verdicts.peek().is_some() {
            document.content =
                document.content.edit_lines(|line| match verdicts.next_if(|(number, _)| *number == line) {
                    None => Some(None),
                    Some((_, Repeated::KeptHere)) => Some(Some(Field::Aside)),
                    Some(_) => None,
                });
        }
    }
}
