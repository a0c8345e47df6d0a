//! Searches among the terms themselves: similar spellings, words by their sound, and titles by their start.

use std::sync::LazyLock;

use levenshtein_automata::{Distance, LevenshteinAutomatonBuilder, SINK_STATE};

use super::postings::join_shelves;
use super::snapshot::Snapshot;
use crate::entry::title_tag;
use crate::terms::Shelf;
use crate::{Candidate, Result};

/// Of the titles with one start, this many are taken from each segment, and at most that many looked at.
const MOST_TITLES: usize = 100;
const MOST_TITLES_TRIED: usize = 2000;

static ONE_EDIT: LazyLock<LevenshteinAutomatonBuilder> = LazyLock::new(|| LevenshteinAutomatonBuilder::new(1, true));
static TWO_EDITS: LazyLock<LevenshteinAutomatonBuilder> = LazyLock::new(|| LevenshteinAutomatonBuilder::new(2, true));

impl Snapshot {
    pub fn units_near(&self, unit: &str, allows_two_edits: bool) -> Result<Vec<(String, u64)>> {
        let automaton = if allows_two_edits { &TWO_EDITS } else { &ONE_EDIT }.build_dfa(unit);
        let mut found = Vec::new();
        for shelf in self.segments.iter().map(|view| view.postings.shelf(Shelf::Letters)) {
            let mut place = 0;
            while place < shelf.len() {
                let (text, mut state) = (shelf.text(place), automaton.initial_state());
                let hopeless = text.iter().position(|&byte| {
                    state = automaton.transition(state, byte);
                    state == SINK_STATE
                });
                found.extend(matches!(automaton.distance(state), Distance::Exact(_)).then(|| shelf.entry(place)));
                let is_passed = |other: &[u8]| {
                    hopeless.is_some_and(|at| other.len() > at && other.iter().zip(&text[..=at]).all(|(a, b)| a == b))
                };
                place = shelf.seek(place + 1, is_passed);
            }
        }
        Ok(joined(found))
    }

    pub fn words_written_in(&self, in_titles: bool, characters: &[char]) -> Result<Vec<(String, u64)>> {
        let (which, mut found) = (if in_titles { Shelf::ChineseOfTitles } else { Shelf::Chinese }, Vec::new());
        // Common ideographs are three bytes each.
        let code = |bytes: &[u8; 3]| {
            usize::from(bytes[0] & 0x0f) << 12 | usize::from(bytes[1] & 0x3f) << 6 | usize::from(bytes[2] & 0x3f)
        };
        let mut is_usable = [0u64; 1 << 10];
        characters
            .iter()
            .map(|&character| character as usize)
            .filter(|&code| code < 1 << 16)
            .for_each(|code| is_usable[code / 64] |= 1 << (code % 64));
        let is_written = |text: &[u8]| {
            let (characters, rest) = text.as_chunks::<3>();
            rest.is_empty()
                && characters
                    .iter()
                    .all(|bytes| bytes[0] >> 4 == 0xe && is_usable[code(bytes) / 64] >> (code(bytes) % 64) & 1 == 1)
        };
        for shelf in self.segments.iter().map(|view| view.postings.shelf(which)) {
            for first in characters.iter().filter_map(|&character| shelf.opening(character)) {
                let places = (first..shelf.len())
                    .take_while(|&place| shelf.text(place).first_chunk::<3>() == shelf.text(first).first_chunk());
                found.extend(places.filter(|&place| is_written(shelf.text(place))).map(|place| shelf.entry(place)));
            }
        }
        Ok(joined(found))
    }

    pub fn has_ideograph(&self, character: char) -> bool {
        self.segments.iter().any(|view| view.postings.shelf(Shelf::Chinese).opening(character).is_some())
    }

    pub fn titles_starting(&self, start: &str, site: Option<&str>) -> Result<Vec<Candidate>> {
        let (tag, mut found) = (title_tag(start), Vec::new());
        let is_within =
            |host: &str, site| host.strip_suffix(site).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
        for (segment, view) in self.segments.iter().enumerate() {
            let (shelf, columns) = (view.postings.shelf(Shelf::Titles), &view.forward.columns);
            let is_wanted =
                |doc| view.living.contains(doc) && site.is_none_or(|site| is_within(columns.hosts.of(doc), site));
            let page_of = |title: &[u8]| {
                let mut blocks = view.postings.get(Shelf::Titles.key(std::str::from_utf8(title).ok()?))?.blocks();
                loop {
                    if let Some(&doc) = blocks.reaching(0)?.iter().find(|&&doc| is_wanted(doc)) {
                        return Some(Candidate { page: columns.page(doc), segment, doc });
                    }
                }
            };
            let titles = shelf.texts_from(shelf.seek(0, |title| title < tag.as_bytes()));
            let titles = titles.take_while(|title| title.starts_with(tag.as_bytes())).take(MOST_TITLES_TRIED);
            found.extend(titles.filter_map(page_of).take(MOST_TITLES));
        }
        Ok(found)
    }
}

fn joined(mut entries: Vec<(&[u8], u32)>) -> Vec<(String, u64)> {
    join_shelves(&mut entries);
    entries.into_iter().map(|(text, docs)| (String::from_utf8_lossy(text).into_owned(), docs.into())).collect()
}
