//! The home page and the page of results.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use askama::Template;
use axum::extract::RawQuery;
use axum::http::StatusCode;
use axum::response::Response;
use souluo_model::{Format, PageUrl, grouped};
use souluo_search::{Hit, MAX_QUERY_CHARACTERS, Results};

use super::Frame;
use super::filters::{Menu, menus};
use super::selection::{LAST_PAGE, PER_PAGE, Parameters, Selection};
use super::why::Chart;
use super::words::fill;
use crate::error::Failure;
use crate::html::{escaped, respond};

const PAGE_LINKS: usize = 7;

#[derive(Template)]
#[template(path = "home.html")]
struct Home<'a> {
    frame: &'a Frame,
    state: Option<String>,
}

#[derive(Template)]
#[template(path = "results.html")]
struct ResultsPage<'a> {
    frame: &'a Frame,
    selection: &'a Selection<'a>,
    results: &'a Results,
    menus: Vec<Menu>,
    last_page: usize,
    state: Option<String>,
    is_empty: bool,
    /// The query string of this page, and the query alone, escaped once for the many links that carry them.
    query_string: String,
    escaped_query: String,
}

/// What a visitor should know about the index: that it is empty, or still growing.
fn state(frame: &Frame, pages: u64) -> Option<String> {
    match pages {
        0 => Some(frame.words.empty_index.to_owned()),
        _ => frame.app.library.is_growing().then(|| fill(frame.words.crawling, grouped(pages))),
    }
}

pub async fn search(mut frame: Frame, RawQuery(query): RawQuery) -> Result<Response, Failure> {
    let mut selection = Selection::new(&Parameters::new(query.as_deref()));
    (frame.query, frame.site) = (selection.query.to_string(), selection.filter.site.clone());
    let pages = frame.app.library.pages_in_sight(frame.visit.clearance)?;
    if frame.query.is_empty() {
        return Ok(respond(StatusCode::OK, &Home { frame: &frame, state: state(&frame, pages) }));
    }
    if frame.query.chars().count() > MAX_QUERY_CHARACTERS {
        return Ok(frame.notice(StatusCode::BAD_REQUEST, &fill(frame.words.too_long, MAX_QUERY_CHARACTERS)));
    }
    if frame.query.contains(char::REPLACEMENT_CHARACTER) {
        return Ok(frame.notice(StatusCode::BAD_REQUEST, frame.words.wrong_encoding));
    }
    let library = &frame.app.library;
    loop {
        let results = library.search_for_visitor(&selection.request(frame.visit.clearance), frame.visit.address)?;
        let last_page = (results.total as usize).div_ceil(PER_PAGE).clamp(1, LAST_PAGE);
        // An estimated total can promise a page that turns out not to exist. The last one stands in for it.
        if selection.page > last_page {
            selection.page = last_page;
            continue;
        }
        let page = ResultsPage {
            frame: &frame,
            selection: &selection,
            results: &results,
            menus: menus(&selection, &results, frame.words),
            last_page,
            state: state(&frame, pages),
            is_empty: pages == 0,
            query_string: selection.at_page(selection.page),
            escaped_query: escaped(&selection.query),
        };
        return Ok(respond(StatusCode::OK, &page));
    }
}

/// One result, with what the template derives from it.
struct Shown<'a> {
    hit: &'a Hit,
    place: usize,
    escaped_url: String,
    /// A browser will not open a local file from a web page, so the reader view stands in.
    is_local: bool,
    is_file: bool,
    host: &'a str,
    trail: String,
    chart: Option<Chart>,
}

impl ResultsPage<'_> {
    fn count(&self) -> String {
        let words = self.frame.words;
        match (self.results.total, self.results.total_is_exact) {
            (1, _) => words.one_result.to_owned(),
            (total, is_exact) => fill(if is_exact { words.results } else { words.about_results }, grouped(total)),
        }
    }

    fn page_numbers(&self) -> RangeInclusive<usize> {
        let latest_first = (self.last_page + 1).saturating_sub(PAGE_LINKS);
        let first = self.selection.page.saturating_sub(PAGE_LINKS / 2).min(latest_first).max(1);
        first..=self.last_page.min(first + PAGE_LINKS - 1)
    }

    fn shown(&self) -> impl Iterator<Item = Shown<'_>> {
        self.results.hits.iter().zip((self.selection.page - 1) * PER_PAGE + 1..).map(|(hit, place)| {
            let (host, trail) = address(&hit.url);
            let explanation = hit.explain.as_ref().filter(|_| self.selection.why == Some(place));
            Shown {
                hit,
                place,
                escaped_url: escaped(&hit.url),
                is_local: hit.url.starts_with("file:"),
                is_file: hit.format != Format::Html,
                host,
                trail,
                chart: explanation.map(|explanation| Chart::new(explanation, self.frame.visit.locale)),
            }
        })
    }
}

/// The host, and the steps below it without escapes. Of a local file, the name alone.
fn address(url: &str) -> (&str, String) {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let host = rest.split('/').next().unwrap_or_default();
    let decoded = url.contains('%').then(|| PageUrl::parse(url).ok()).flatten();
    let readable = decoded.as_ref().map_or(Cow::Borrowed(url), PageUrl::readable);
    let below = readable.splitn(4, '/').nth(3).unwrap_or_default();
    if url.starts_with("file:") {
        return ("", below.rsplit('/').next().unwrap_or_default().to_owned());
    }
    let (path, query) = below.split_at(below.find('?').unwrap_or(below.len()));
    (host, path.split('/').filter(|step| !step.is_empty()).flat_map(|step| [" › ", step]).chain([query]).collect())
}
