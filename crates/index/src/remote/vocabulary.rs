//! Searches among the terms themselves: similar spellings, words by their sound, and titles by their start.

use serde_json::{Value, json};

use super::Snapshot;
use super::client::Patience;
use super::layout::field_of_shelf;
use super::queries::{all_of, any_page, meeting};
use super::searches::{Hit, items, listing};
use crate::entry::title_tag;
use crate::terms::Shelf;
use crate::{Condition, Heading, Result};

const MOST_TITLES: usize = 100;
const MOST_SPELLINGS: usize = 50;
const MOST_WORDS: usize = 20_000;
/// Words and titles are taken from at most this many pages of each shard that have one.
const SAMPLE: usize = 10_000;

impl Snapshot {
    /// Lucene allows two edits only after the first letter.
    pub fn units_near(&self, unit: &str, allows_two_edits: bool) -> Result<Vec<(String, u64)>> {
        let near = json!({
            "field": field_of_shelf(Shelf::Letters),
            "max_edits": 1 + u8::from(allows_two_edits),
            "size": MOST_SPELLINGS,
            "sort": "frequency",
            "suggest_mode": "always",
            "prefix_length": 0,
            "min_word_length": 1,
            "accuracy": 0,
            "max_term_freq": 1 << 30,
        });
        let search = json!({"size": 0, "suggest": {"near": {"text": unit, "term": near}}});
        let reply = self.shared.generation.search(search, Patience::QUERY)?;
        let entry = |option: &Value| Some((option["text"].as_str()?.to_owned(), option["freq"].as_u64()?));
        Ok(sorted(items(&reply.0["suggest"]["near"][0]["options"]).iter().filter_map(entry)))
    }

    pub fn words_written_in(&self, in_titles: bool, characters: &[char]) -> Result<Vec<(String, u64)>> {
        let field = field_of_shelf(if in_titles { Shelf::ChineseOfTitles } else { Shelf::Chinese });
        let class: String = characters.iter().filter(|each| !each.is_ascii()).collect();
        // Each length has a sample of its own, so that common short words do not crowd out the longer ones.
        let search = |length: &str| {
            let pattern = format!("[{class}]{length}");
            let query = if length.is_empty() { any_page() } else { json!({"regexp": {field: pattern}}) };
            let words = json!({"terms": {"field": field, "include": pattern, "size": MOST_WORDS}});
            Some(json!({"size": 0, "query": query, "terminate_after": SAMPLE, "aggs": {"words": words}}))
                .filter(|_| !class.is_empty())
        };
        let replies = self.shared.generation.search_some(["", "{2}", "{3,}"].map(search))?;
        let words = replies.iter().flat_map(|reply| reply.buckets("words"));
        Ok(sorted(words.filter_map(|(word, pages)| Some((word.as_str()?.to_owned(), pages)))))
    }

    /// The shortest.
    pub fn titles_starting(&self, start: &str, site: Option<&str>) -> Result<Vec<Heading<'static>>> {
        let tag = title_tag(start);
        // Lucene refuses a prefix of over 1000 bytes, and no title that long is offered.
        if tag.len() > 1000 {
            return Ok(Vec::new());
        }
        let on_site = site.map(|site| meeting(&Condition::Site(site.to_owned()), self.standings()));
        let filters = [json!({"prefix": {field_of_shelf(Shelf::Titles): tag}})].into_iter().chain(on_site);
        let mut search = listing(all_of(filters.collect()), &[json!("title_bytes")], MOST_TITLES);
        search["collapse"] = json!({"field": "title_hash"});
        search["docvalue_fields"] = json!(["heading"]);
        search["terminate_after"] = SAMPLE.into();
        self.shared.generation.search(search, Patience::QUERY)?.hits().map(Hit::heading).collect()
    }
}

fn sorted(words: impl Iterator<Item = (String, u64)>) -> Vec<(String, u64)> {
    let mut words: Vec<_> = words.collect();
    words.sort_unstable();
    words
}
