//! Reaches pages behind forms, by GET only and within a budget. Result lists are followed, not indexed.

mod exploration;

use std::collections::hash_map::Entry;

use exploration::Exploration;
use foldhash::{HashMap, HashSet};
use souluo_model::{PageUrl, SiteId, Timestamp};
use souluo_store::{Catalog, Role, Source};
use souluo_text::Analyzer;

use super::discover::Lead;
use super::{Findings, Frontier};
use crate::Result;

/// Requests for one form, further pages of results included.
const DEFAULT_BUDGET: u32 = 1000;
/// A form without an action is another form on every page that has it.
const MOST_FORMS_PER_SITE: usize = 30;
const MOST_FORMS_PER_ACTION: usize = 4;

/// The forms under way, by a hash of where they submit to.
#[derive(Default)]
pub struct Explorer {
    forms: HashMap<u64, Vec<Exploration>>,
    changed: HashSet<u64>,
    started: HashMap<SiteId, usize>,
    analyzer: Analyzer,
}

fn action_key(url: &PageUrl) -> u64 {
    xxhash_rust::xxh3::xxh3_64(format!("{}{}", url.origin(), url.path()).as_bytes())
}

impl Explorer {
    fn at(&mut self, catalog: &Catalog, key: u64) -> Result<&mut Vec<Exploration>> {
        Ok(match self.forms.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            // State that cannot be read only means exploring again, and known URLs are not fetched twice.
            Entry::Vacant(new) => {
                new.insert(catalog.form(key)?.and_then(|state| serde_json::from_str(&state).ok()).unwrap_or_default())
            }
        })
    }

    pub fn flush(&mut self, catalog: &Catalog) -> Result<()> {
        for key in self.changed.drain() {
            catalog.save_form(key, &serde_json::to_string(&self.forms[&key]).expect("the state is plain data"))?;
        }
        self.forms.clear();
        Ok(())
    }

    /// Words worth typing into a search box.
    fn words(&mut self, text: &str) -> Vec<String> {
        let is_telling = |word: &&str| {
            let least = if word.is_ascii() { 4 } else { 2 };
            (least..=20).contains(&word.chars().count())
                && word.chars().all(char::is_alphabetic)
                && !souluo_text::is_stop_word(word)
        };
        self.analyzer.segment(text).into_iter().filter(is_telling).map(str::to_lowercase).collect()
    }
}

impl Frontier {
    /// Starts on those of a page's forms that are new.
    pub(super) fn explore_forms(
        &mut self,
        catalog: &Catalog,
        page: &Findings,
        depth: u32,
        now: Timestamp,
    ) -> Result<()> {
        for form in &page.forms {
            let Some(blank) =
                form.submit(&[]).filter(|url| self.rules.admit(url, Role::Results, Source::Form, depth + 1).is_ok())
            else {
                continue;
            };
            let (key, settings) = (action_key(&blank), &self.rules.rule(&blank).settings);
            let has_room =
                self.explorer.started.get(&blank.site()).is_none_or(|&started| started < MOST_FORMS_PER_SITE);
            let known = self.explorer.at(catalog, key)?;
            if !has_room
                || known.len() >= MOST_FORMS_PER_ACTION
                || known.iter().any(|exploration| exploration.is_of(form))
            {
                continue;
            }
            let mut exploration =
                Exploration::new(form.clone(), page, depth + 1, settings.form_budget.unwrap_or(DEFAULT_BUDGET));
            exploration.add_words(self.explorer.words(&page.text), settings.form_words.as_deref().unwrap_or_default());
            self.explorer.at(catalog, key)?.push(exploration);
            *self.explorer.started.entry(blank.site()).or_default() += 1;
            self.submit_next(catalog, key, now)?;
        }
        Ok(())
    }

    /// Takes the answer to a submission; `None` if there was none.
    pub(super) fn explore_results(
        &mut self,
        catalog: &Catalog,
        url: &PageUrl,
        results: Option<&Findings>,
        now: Timestamp,
    ) -> Result<()> {
        let words = results.map(|results| self.explorer.words(&results.text)).unwrap_or_default();
        let key = action_key(url);
        if let Some(exploration) =
            self.explorer.at(catalog, key)?.iter_mut().find(|exploration| exploration.awaits(url))
        {
            exploration.take_answer(url, results);
            exploration.add_words(words, &[]);
            self.submit_next(catalog, key, now)?;
        }
        Ok(())
    }

    /// Charges a further page of results to its form's budget, if any is left.
    pub(super) fn may_page_through(&mut self, catalog: &Catalog, url: &PageUrl) -> Result<bool> {
        if catalog.page(url.id())?.is_some() {
            return Ok(true);
        }
        let key = action_key(url);
        let may = self.explorer.at(catalog, key)?.iter_mut().any(Exploration::spend);
        self.explorer.changed.insert(key);
        Ok(may)
    }

    fn submit_next(&mut self, catalog: &Catalog, key: u64, now: Timestamp) -> Result<()> {
        let mut explorations = std::mem::take(self.explorer.at(catalog, key)?);
        for exploration in &mut explorations {
            while let Some(round) = exploration.next_round() {
                for (url, query) in round {
                    // No answer will come for a URL that is known already, or refused.
                    if self.discover(catalog, Lead::new(&url, Role::Results, Source::Form, exploration.depth), now)? {
                        exploration.await_answer(&url, query);
                    }
                }
            }
        }
        self.explorer.forms.insert(key, explorations);
        self.explorer.changed.insert(key);
        Ok(())
    }
}
