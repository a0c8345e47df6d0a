//! Takes out of a page what its site repeats on most pages. Which lines those are is for the caller to count.

use souluo_model::{Field, PageKind};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Document;
use crate::html::title_ends;

/// A template stands above and below the content, so only this many lines at each end are compared.
const LINES_AT_EACH_END: usize = 120;
/// A shorter line in the main text is a heading or a label of the content, such as "Example", however often it recurs.
const SHORTEST_MAIN_LINE: usize = 24;
/// A page whose main text is repeated beyond this share may be one edition of many. Its text must still find it.
const MOST_SHARE_DROPPED: f32 = 0.75;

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
    /// The whole title, its last and first part, the description, and the name already cut from the title; 0 where
    /// there is none.
    head: [u32; 5],
    lines: Vec<Line>,
}

struct Line {
    number: usize,
    hash: u32,
    /// Its length, if it is main text; else 0.
    main_bytes: usize,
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
        let mut lines: Vec<_> = document.content.lines().enumerate().filter(may_repeat).collect();
        if lines.len() > 2 * LINES_AT_EACH_END {
            lines.drain(LINES_AT_EACH_END..lines.len() - LINES_AT_EACH_END);
        }
        // Pages that shed the site's name by themselves teach it to those that could not.
        let shed = title_ends(&document.title_rest).map_or(document.title_rest.as_str(), |[(last, _), _]| last);
        let head =
            [hash(&document.title, 1), hash(last, 2), hash(first, 2), hash(&document.description, 4), hash(shed, 2)];
        let line = |(number, (field, text)): (usize, (Field, &str))| Line {
            number,
            hash: hash(text, 0),
            main_bytes: if field.is_main_text() { text.len() } else { 0 },
        };
        Self { head: head.map(|hash| if is_page { hash } else { 0 }), lines: lines.into_iter().map(line).collect() }
    }

    /// Each once, in rising order.
    pub fn parts(&self) -> Vec<u32> {
        let mut parts: Vec<_> =
            self.head.into_iter().chain(self.lines.iter().map(|line| line.hash)).filter(|&hash| hash != 0).collect();
        parts.sort_unstable();
        parts.dedup();
        parts
    }

    pub fn remove_template(&self, document: &mut Document, judge: impl Fn(u32) -> Repeated) {
        let [title, last, first, description, _] =
            self.head.map(|hash| if hash == 0 { Repeated::No } else { judge(hash) });
        rename(document, title, [last, first]);
        if description == Repeated::Yes {
            document.description.clear();
        }
        let verdicts = self.lines.iter().map(|line| (line, judge(line.hash)));
        let repeated: Vec<_> = verdicts.filter(|(_, verdict)| *verdict != Repeated::No).collect();
        if repeated.is_empty() {
            return;
        }
        let repeated_bytes: usize = repeated.iter().map(|(line, _)| line.main_bytes).sum();
        let is_mostly_repeated = repeated_bytes as f32 > MOST_SHARE_DROPPED * document.main_text_bytes() as f32;
        let mut repeated = repeated.into_iter().peekable();
        document.content = document.content.edit_lines(|number| {
            let Some((line, verdict)) = repeated.next_if(|(line, _)| line.number == number) else { return Some(None) };
            let stays_findable = verdict == Repeated::KeptHere || (is_mostly_repeated && line.main_bytes > 0);
            stays_findable.then_some(Some(Field::Aside))
        });
    }
}

/// Moves the site's name from the title to `title_rest`, given the verdicts on the whole title and on its two ends.
fn rename(document: &mut Document, whole: Repeated, ends: [Repeated; 2]) {
    // The page that keeps a name may be any article, if the home page has another title.
    let stands_for_site = matches!(document.kind, PageKind::Home | PageKind::List);
    let goes = |verdict| verdict == Repeated::Yes || (verdict == Repeated::KeptHere && !stands_for_site);
    let renamed = if goes(whole) {
        Some((document.title.as_str(), document.headline.as_str()))
    } else {
        let mut parts = title_ends(&document.title).into_iter().flatten().zip(ends);
        parts.find(|&(_, verdict)| goes(verdict) && document.kind != PageKind::Home).map(|(parts, _)| parts)
    };
    if let Some((name, title)) = renamed.filter(|(_, title)| !title.is_empty() && *title != document.title) {
        (document.title, document.title_rest) =
            (title.to_owned(), format!("{name} {}", document.title_rest).trim_end().to_owned());
    }
}
