//! What a page's address asks for, and the addresses of its neighbours: other pages, orders and filters.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use souluo_search::{Clearance, Filter, MAX_OFFSET, Request, Sort};
use url::form_urlencoded::Serializer;

pub const PER_PAGE: usize = 10;
pub const LAST_PAGE: usize = MAX_OFFSET / PER_PAGE + 1;

/// A query string as people and old forms send it: nothing in it is an error, and what makes no sense is ignored.
pub struct Parameters<'a> {
    pairs: Vec<(&'a str, &'a str)>,
    encoding: &'static Encoding,
}

impl<'a> Parameters<'a> {
    /// `ie` names the encoding, as it does in the forms that sites have for Baidu and Google.
    pub fn new(query: Option<&'a str>) -> Self {
        let pairs: Vec<_> = query.unwrap_or_default().split('&').filter_map(|pair| pair.split_once('=')).collect();
        let named =
            pairs.iter().find(|(name, _)| *name == "ie").and_then(|(_, label)| Encoding::for_label(label.as_bytes()));
        Self { encoding: named.map_or(UTF_8, Encoding::output_encoding), pairs }
    }

    pub fn text(&self, name: &str) -> Option<String> {
        let value = self.pairs.iter().find(|(each, _)| *each == name)?.1.replace('+', " ");
        let bytes = Cow::from(percent_encoding::percent_decode_str(&value));
        Some(self.encoding.decode_without_bom_handling(&bytes).0.trim().to_owned()).filter(|text| !text.is_empty())
    }

    fn value<T: std::str::FromStr>(&self, name: &str) -> Option<T> {
        self.text(name)?.parse().ok()
    }
}

#[derive(Clone)]
pub struct Selection<'a> {
    pub query: Cow<'a, str>,
    pub filter: Filter,
    pub sort: Sort,
    pub correct: bool,
    pub page: usize,
    /// The place of the result whose score is explained.
    pub why: Option<usize>,
}

impl Selection<'_> {
    pub fn new(parameters: &Parameters) -> Self {
        Self {
            query: parameters.text("q").unwrap_or_default().into(),
            filter: Filter {
                site: parameters.text("site"),
                format: parameters.value("type"),
                category: parameters.text("category"),
                time: parameters.value("time"),
            },
            sort: parameters.value("sort").unwrap_or(Sort::Relevance),
            correct: parameters.value("correct").unwrap_or(true),
            page: parameters.value("page").unwrap_or(1).clamp(1, LAST_PAGE),
            why: parameters.value("why"),
        }
    }

    pub fn request(&self, clearance: Clearance) -> Request {
        Request {
            filter: self.filter.clone(),
            limit: PER_PAGE,
            offset: (self.page - 1) * PER_PAGE,
            sort: self.sort,
            correct: self.correct,
            explain: self.why.is_some(),
            facets: true,
            related: self.filter.is_empty(),
            clearance,
            ..Request::new(&*self.query)
        }
    }

    /// The query string of the first page of these results, after `change`.
    pub fn changed(&self, change: impl FnOnce(&mut Selection)) -> String {
        let mut changed =
            Selection { query: Cow::Borrowed(&self.query), filter: self.filter.clone(), page: 1, why: None, ..*self };
        change(&mut changed);
        let Selection { query, filter, sort, correct, page, why } = changed;
        let unusual = [
            ("site", filter.site),
            ("type", filter.format.map(|format| format.to_string())),
            ("category", filter.category),
            ("time", filter.time.map(|time| time.to_string())),
            ("sort", (sort != Sort::Relevance).then(|| sort.to_string())),
            ("correct", (!correct).then(|| correct.to_string())),
            ("page", (page > 1).then(|| page.to_string())),
            ("why", why.map(|place| place.to_string())),
        ];
        let pairs = unusual.into_iter().filter_map(|(name, value)| Some((name, value?)));
        Serializer::new(String::with_capacity(3 * query.len() + 64))
            .append_pair("q", &query)
            .extend_pairs(pairs)
            .finish()
    }

    pub fn at_page(&self, page: usize) -> String {
        self.changed(|selection| selection.page = page)
    }

    pub fn with_query(&self, query: &str) -> String {
        self.changed(|selection| (selection.query, selection.correct) = (query.to_owned().into(), true))
    }

    pub fn as_typed(&self) -> String {
        self.changed(|selection| selection.correct = false)
    }

    pub fn unfiltered(&self) -> String {
        self.changed(|selection| selection.filter = Filter::default())
    }
}
