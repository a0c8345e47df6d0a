//! Learns from the log of searches and clicks, and finds new words in it and in the pages.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;
use souluo_index::{Condition, Snapshot, Term};
use souluo_model::{Habits, PageId, Timestamp};
use souluo_signals::{ClickModel, Sighting, WordFinder};
use souluo_store::Logged;
use souluo_text::{Analyzer, is_dictionary_word, is_filler, is_han, is_stop_word};

use crate::failpoint::failpoint;
use crate::write::Writer;
use crate::{Result, Settings};

/// A query is offered to others, or taken for a word, only once this many visitors have made it.
const LEAST_VISITORS: usize = 5;
const MOST_POPULAR: usize = 50_000;
const LONGEST_POPULAR: usize = 60;
const RELATED_PER_WORD: usize = 9;
const LONGEST_WORD: usize = 6;
/// A searched word stands whole on this many pages, and on a third of those that have all its pieces.
const LEAST_PAGES: u64 = 2;
/// How much text new words are sought in, and how much of that one page may give.
const SAMPLE_UNITS: usize = 400_000;
const SAMPLE_UNITS_PER_PAGE: usize = 2000;
const SAMPLE_PAGES: usize = 20_000;
const PAGES_AT_A_TIME: usize = 100;

impl Writer {
    /// Reads the published index. Only a full run seeks words in the pages. Returns the number of new words.
    pub(super) fn learn_habits(&mut self, now: Timestamp, is_full: bool) -> Result<usize> {
        let activity = self.folder.activity()?;
        // A settings file that is being edited must not stop a running crawl.
        if let Ok(settings) = Settings::load(self.folder.path()) {
            activity.expire_log(settings.first_logged_day(now))?;
        }
        let (mut clicks, mut popular) = (ClickModel::default(), Vec::new());
        // A query that led to a page which has been removed since may be the very name that was to go.
        let mut known = foldhash::HashMap::default();
        let mut is_searchable = |&page: &PageId| {
            *known
                .entry(page)
                .or_insert_with(|| matches!(self.catalog.page(page), Ok(Some(page)) if page.status.is_searchable()))
        };
        activity.each_logged_query(i32::MIN, |entries| {
            let query = &entries[0].query;
            clicks.add(query, &mut entries.iter().flat_map(sightings).collect());
            if entries.len() < LEAST_VISITORS {
                return;
            }
            let found =
                entries.iter().filter(|entry| entry.is_found && entry.pages.first().is_some_and(&mut is_searchable));
            let visitors: HashSet<_> = found.map(|entry| entry.visitor).collect();
            if visitors.len() >= LEAST_VISITORS && query.chars().count() <= LONGEST_POPULAR {
                popular.push((query.clone(), visitors.len() as u32));
            }
        })?;
        popular.sort_by_key(|(_, visitors)| Reverse(*visitors));
        popular.truncate(MOST_POPULAR);
        let mut words = self.catalog.words_of_pages()?;
        if (is_full || !popular.is_empty())
            && let Some(generation) = self.index.current()?
        {
            let snapshot = Snapshot::open(&generation, Arc::default(), None)?;
            if is_full {
                words = words_of_pages(&snapshot)?;
                self.catalog.set_words_of_pages(&words)?;
            }
            for (query, _) in &popular {
                words.extend(is_new_word(query, &snapshot)?.then(|| query.clone()));
            }
        }
        words.sort_unstable();
        words.dedup();
        let habits = Habits {
            appeal: clicks.appeal().collect(),
            related: related(&popular),
            popular: popular.into_iter().collect(),
            words,
        };
        self.catalog.set_habits(&habits, now)?;
        failpoint("learn:habits-found")?;
        self.catalog.commit()?;
        Ok(habits.words.len())
    }
}

fn sightings(entry: &Logged) -> impl Iterator<Item = Sighting> {
    let sighting = |(place, &page)| Sighting { visitor: entry.visitor, page, place, is_clicked: entry.is_click };
    (entry.place as usize..).zip(&entry.pages).map(sighting)
}

/// `popular` has the most popular first.
fn related(popular: &[(String, u32)]) -> BTreeMap<String, Vec<String>> {
    let (mut related, mut analyzer) = (BTreeMap::<_, Vec<_>>::new(), Analyzer::default());
    for (query, _) in popular {
        for word in analyzer.segment(query) {
            let queries = related.entry(word.to_owned()).or_default();
            queries.extend((queries.len() < RELATED_PER_WORD).then(|| query.clone()));
        }
    }
    related
}

/// Whole words in a row, as in 图书馆开放时间, are a phrase: as one word they would find less.
fn is_new_word(query: &str, snapshot: &Snapshot) -> Result<bool> {
    if !(2..=LONGEST_WORD).contains(&query.chars().count()) || !query.chars().all(is_han) || is_dictionary_word(query) {
        return Ok(false);
    }
    let pieces = Analyzer::default().segment(query);
    let is_phrase = pieces.iter().all(|piece| piece.chars().count() > 1 && is_dictionary_word(piece));
    if is_phrase || pieces.iter().any(|piece| is_stop_word(piece) || is_filler(piece)) {
        return Ok(false);
    }
    let run = |text: &str| Condition::Has(Term::Phrase(text.chars().map(String::from).collect()));
    let whole = snapshot.count(Condition::All(vec![run(query), Condition::public()]))?;
    Ok(whole >= LEAST_PAGES
        && 3 * whole
            >= snapshot.count(Condition::All(pieces.into_iter().map(run).chain([Condition::public()]).collect()))?)
}

fn words_of_pages(snapshot: &Snapshot) -> Result<Vec<String>> {
    let (mut finder, mut sampled) = (WordFinder::default(), 0);
    for pages in snapshot.sample(&Condition::public(), SAMPLE_PAGES)?.chunks(PAGES_AT_A_TIME) {
        let (snapshot, mut pages) = (snapshot.visit(), pages.to_vec());
        snapshot.prefetch(&mut pages)?;
        for candidate in pages {
            let record = snapshot.record(candidate)?;
            let units = record.content_start..record.units().min(record.content_start + SAMPLE_UNITS_PER_PAGE);
            sampled += units.clone().filter(|&at| record.ideograph(at).is_some()).count().max(units.len() / 10);
            finder.add_page(units.map(|at| (record.ideograph(at), record.gap(at))));
            if sampled > SAMPLE_UNITS {
                return Ok(finder.words());
            }
        }
    }
    Ok(finder.words())
}
