//! OFD, the Chinese standard for documents of fixed pages.

use quick_xml::events::BytesStart;
use souluo_model::{Converted, Format};

use super::xml::{Step, attribute, first_text, walk};
use super::{Archive, part};
use crate::MAX_TEXT_BYTES;

/// Text whose baseline moves less than this many millimetres stays on its line.
const SAME_LINE: f32 = 1.5;

/// `location` is absolute, or relative to the file `base`.
fn resolve(base: &str, location: &str) -> String {
    let mut parts: Vec<_> = base.split('/').filter(|_| !location.starts_with('/')).collect();
    parts.pop();
    for part in location.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// GB/T 33190: the root names a document, which lists its pages and their templates.
pub fn read(archive: &mut Archive) -> Result<Converted, String> {
    let root = part(archive, "OFD.xml")?;
    let document = resolve("", &first_text(&root, "DocRoot"));
    let (mut pages, mut templates) = (Vec::new(), Vec::new());
    walk(&part(archive, &document)?, |step| match step {
        Step::Open("Page", tag) => pages.extend(attribute(tag, "BaseLoc")),
        Step::Open("TemplatePage", tag) => templates.extend(attribute(tag, "BaseLoc")),
        _ => {}
    });
    let mut text = String::new();
    let (mut read, mut failure) = (foldhash::HashSet::default(), None);
    for location in pages.iter().chain(&templates).map(|location| resolve(&document, location)) {
        if text.len() < MAX_TEXT_BYTES && read.insert(location.clone()) {
            match part(archive, &location) {
                Ok(page) => push_ofd_page(&page, &mut text),
                Err(why) => failure = Some(why),
            }
        }
    }
    let title = first_text(&root, "Title");
    crate::of_pages(Format::Ofd, title, text, failure)
}

/// Text comes in pieces, often of one character, each with its place on the page.
fn push_ofd_page(xml: &str, text: &mut String) {
    let number = |tag: &BytesStart, name: &str, index: usize| {
        attribute(tag, name)?.split_whitespace().nth(index)?.parse::<f32>().ok()
    };
    let (mut top, mut scale, mut baseline, mut in_code) = (0.0, 1.0, None, false);
    walk(xml, |step| match step {
        Step::Open("TextObject", tag) => {
            (top, scale) = (number(tag, "Boundary", 1).unwrap_or(0.0), number(tag, "CTM", 3).unwrap_or(1.0))
        }
        Step::Open("TextCode", tag) => {
            in_code = true;
            // A piece without a place goes on from the one before.
            let Some(next) = number(tag, "Y", 0).map(|y| top + scale * y) else { return };
            if baseline.replace(next).is_none_or(|last: f32| (last - next).abs() > SAME_LINE) {
                text.push('\n');
            }
        }
        Step::Close("TextCode") => in_code = false,
        Step::Text(more) if in_code => text.push_str(more),
        _ => {}
    });
}
