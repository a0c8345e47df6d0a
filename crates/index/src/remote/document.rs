//! Writes an entry as a document of OpenSearch.

use std::fmt::Write;

use data_encoding::BASE64;
use foldhash::{HashMap, HashMapExt};
use serde_json::{Value, json};

use super::layout::{field_of_list, field_of_shelf, number_of, push_token};
use crate::counter::Terms;
use crate::entry::PRIVATE_TAG;
use crate::record::shortened;
use crate::terms::{Grade, List, Name, Shelf, TermKey};
use crate::{Entry, Key, Result};

const COMPRESSION_LEVEL: i32 = 1;
/// Lucene refuses a term of more than 32,766 bytes, and with it the whole document.
const LONGEST_TEXT: usize = 8000;
/// Of a longer text only the start is kept. One document that a node with a small heap refuses would stop all writing.
const MOST_UNITS: usize = 500_000;
const MOST_TEXT_BYTES: usize = 4 << 20;
/// The terms of the title and the URL follow those of the text, and are fewer than this.
const LAST_TERMS: usize = 20_000;

pub fn document(entry: &Entry) -> Result<Value> {
    let (record, terms) = (entry.record(), &entry.terms);
    let packed = BASE64
        .encode(&zstd::bulk::compress(&shortened(&entry.record, MOST_UNITS, MOST_TEXT_BYTES), COMPRESSION_LEVEL)?);
    let mut document = if let Key::Anchors(_) = entry.key {
        json!({"kind": "anchors", "private": 0, field_of_list(List::AnchorTerms): counted(&terms.graded)})
    } else {
        let (before, rest) = terms.graded.split_at(terms.title_start);
        let (title, after) = rest.split_at(terms.title_terms as usize);
        let private = List::Tags.key(Name::of(PRIVATE_TAG));
        json!({
            "kind": "page",
            "private": u8::from(after.iter().any(|&(key, _)| key == private)),
            "units": terms.units,
            "url_bytes": record.url().len(),
            "title_bytes": record.title().len(),
            "title_hash": xxhash_rust::xxh3::xxh3_64(record.title().as_bytes()) as i64,
            "day": record.day(),
            "host": within_limit(record.host()),
            "category": within_limit(record.category()),
            "format": record.format.code(),
            "heading": BASE64.encode(json!([record.url(), record.title(), record.is_internal]).to_string().as_bytes()),
            field_of_list(List::Units): counted(both_ends(before).into_iter().flatten().chain(after)),
            field_of_list(List::TitleTerms): counted(title),
        })
    };
    document["page"] = number_of(record.page).into();
    document["record"] = packed.into();
    document["pairs"] = runs(&terms.pairs).into();
    for (shelf, texts) in Shelf::ALL.into_iter().zip(shelves(terms)) {
        document[field_of_shelf(shelf)] = texts.into();
    }
    Ok(document)
}

fn within_limit(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_TEXT)]
}

fn both_ends<T>(terms: &[T]) -> [&[T]; 2] {
    if terms.len() > MOST_UNITS + LAST_TERMS {
        [&terms[..MOST_UNITS], &terms[terms.len() - LAST_TERMS..]]
    } else {
        [terms, &[]]
    }
}

/// As `token|count token`.
fn counted<'a>(graded: impl IntoIterator<Item = &'a (TermKey, Grade)>) -> String {
    let (mut counts, mut text) = (HashMap::<_, f32>::new(), String::new());
    graded.into_iter().for_each(|&(key, grade)| *counts.entry(key).or_default() += grade.count());
    for (key, count) in counts {
        push_token(key, &mut text);
        let _ = if count < 2.0 { text.write_char(' ') } else { write!(text, "|{} ", count as u32) };
    }
    text
}

/// A value for each unbroken run of pairs. No phrase reaches from one value to the next.
fn runs(pairs: &[(TermKey, u32)]) -> Vec<String> {
    let run = |pairs: &[(TermKey, u32)]| {
        let mut text = String::with_capacity(9 * pairs.len());
        for &(key, _) in pairs {
            push_token(key, &mut text);
            text.push(' ');
        }
        text
    };
    both_ends(pairs).into_iter().flat_map(|pairs| pairs.chunk_by(|a, b| a.1 + 1 == b.1)).map(run).collect()
}

fn shelves(terms: &Terms) -> [Vec<String>; Shelf::ALL.len()] {
    let mut shelves: [Vec<String>; _] = Default::default();
    let mut keys: Vec<_> =
        both_ends(&terms.graded).into_iter().flatten().map(|&(key, _)| key).filter(|key| key.is_spelt_out()).collect();
    keys.sort_unstable();
    keys.dedup();
    for (shelf, text) in keys.into_iter().filter_map(TermKey::spelling) {
        shelves[shelf as usize].push(text.collect());
    }
    let mut bytes = [0; Shelf::ALL.len()];
    for (_, shelf, text) in terms.shelved() {
        bytes[shelf as usize] += text.len();
        if bytes[shelf as usize] <= MOST_TEXT_BYTES / 2 {
            shelves[shelf as usize].push(within_limit(text).to_owned());
        }
    }
    shelves
}
