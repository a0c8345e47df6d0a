//! Runs several searches in one round trip, and reads their hits.

use std::borrow::Cow;

use data_encoding::BASE64_NOPAD;
use serde_json::{Value, json};

use super::Generation;
use super::client::Patience;
use super::layout::page_of;
use super::trouble::{Trouble, unreadable};
use crate::{Candidate, Error, Heading, Result};

/// OpenSearch's `max_result_window`.
pub const MOST_HITS: usize = 10_000;
/// So that one request is answered in time.
const SEARCHES_A_REQUEST: usize = 100;

/// The first `size` hits by `order`, and then by page id. No stored field is read: the keys of the order say it all.
pub fn listing(query: Value, order: &[Value], size: usize) -> Value {
    let order = [order, &[json!("page"), json!("private")]].concat();
    let mut search =
        json!({"sort": order, "size": size.min(MOST_HITS), "stored_fields": "_none_", "track_total_hits": false});
    search["query"] = query;
    search
}

pub fn counting(query: Value) -> Value {
    let mut search = json!({"size": 0, "track_total_hits": true});
    search["query"] = query;
    search
}

impl Generation {
    /// A reply for each, from all shards. A part of them would lose hits unnoticed.
    pub(super) fn search_all(&self, searches: &[Value], patience: Patience) -> Result<Vec<Reply>> {
        let mut replies: Vec<_> = searches.iter().map(|_| None).collect();
        for (searches, replies) in searches.chunks(SEARCHES_A_REQUEST).zip(replies.chunks_mut(SEARCHES_A_REQUEST)) {
            self.cluster.client.persist(patience, |attempt| {
                let open: Vec<_> = searches.iter().zip(&mut *replies).filter(|(_, reply)| reply.is_none()).collect();
                let head = attempt.preference.as_ref().map_or(json!({}), |nodes| json!({"preference": nodes}));
                let lines: String = open.iter().map(|(search, _)| format!("{head}\n{search}\n")).collect();
                let mut whole = attempt.post_lines(&format!("{}/_msearch", self.alias()), lines.into())?;
                let given = whole["responses"].as_array_mut().filter(|given| given.len() == open.len());
                let mut outcome = Ok(());
                for ((_, reply), given) in open.into_iter().zip(given.ok_or_else(Trouble::unreadable)?) {
                    outcome = outcome.and(Trouble::unless_whole(given.take()).map(|given| *reply = Some(Reply(given))));
                }
                outcome
            })?;
        }
        Ok(replies.into_iter().flatten().collect())
    }

    pub(super) fn search(&self, search: Value, patience: Patience) -> Result<Reply> {
        self.search_all(&[search], patience)?.pop().ok_or_else(unreadable)
    }

    /// As [`Self::search_all`], for a query. A search that is not needed has an empty reply.
    pub(super) fn search_some<const N: usize>(&self, searches: [Option<Value>; N]) -> Result<[Reply; N]> {
        let is_needed = searches.each_ref().map(Option::is_some);
        let searches: Vec<_> = searches.into_iter().flatten().collect();
        let mut replies = self.search_all(&searches, Patience::QUERY)?.into_iter();
        Ok(is_needed.map(|is_needed| is_needed.then(|| replies.next()).flatten().unwrap_or_default()))
    }
}

#[derive(Default)]
pub struct Reply(pub Value);

impl Reply {
    pub fn total(&self) -> u64 {
        self.0["hits"]["total"]["value"].as_u64().unwrap_or(0)
    }

    pub fn hits(&self) -> impl ExactSizeIterator<Item = Hit<'_>> {
        items(&self.0["hits"]["hits"]).iter().map(Hit)
    }

    /// The values that an aggregation has counted.
    pub fn buckets(&self, name: &str) -> impl Iterator<Item = (&Value, u64)> {
        let buckets = items(&self.0["aggregations"][name]["buckets"]).iter();
        buckets.map(|bucket| (&bucket["key"], bucket["doc_count"].as_u64().unwrap_or(0)))
    }
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Of a [`listing`].
#[derive(Clone, Copy)]
pub struct Hit<'a>(&'a Value);

impl<'a> Hit<'a> {
    pub fn keys(self) -> &'a [Value] {
        items(&self.0["sort"])
    }

    pub fn candidate(self) -> Result<Candidate> {
        let [.., page, private] = self.keys() else { return Err(unreadable()) };
        Ok(Candidate::remote(page_of(page.as_i64().ok_or_else(unreadable)?), false, *private != 0))
    }

    pub fn bytes(self, field: &str) -> Result<Vec<u8>> {
        let text = self.0["fields"][field][0].as_str().ok_or(Error::Damaged("a document lacks a field"))?;
        BASE64_NOPAD.decode(text.trim_end_matches('=').as_bytes()).map_err(|_| unreadable())
    }

    pub fn heading(self) -> Result<Heading<'static>> {
        let (url, title, is_internal) = serde_json::from_slice(&self.bytes("heading")?).map_err(|_| unreadable())?;
        Ok(Heading { page: self.candidate()?.page, url: Cow::Owned(url), title: Cow::Owned(title), is_internal })
    }
}
