//! A stored page: whole but inert, or its main text reflowed for reading.

use std::cell::RefCell;
use std::sync::Arc;

use askama::Template;
use axum::extract::RawQuery;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use souluo_engine::StoredPage;
use souluo_engine::reading::Part;
use souluo_model::{Format, Language, PageUrl};
use souluo_search::{Highlighter, Request};

use super::Frame;
use super::selection::Parameters;
use super::words::fill;
use crate::error::Failure;
use crate::html::respond;
use crate::protocols::openapi::Api;

/// With no `allow-scripts`, a fault in making a page inert still runs nothing.
const POLICY: &str = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; \
                      sandbox allow-forms allow-same-origin";

#[derive(Template)]
#[template(path = "snapshot.html")]
struct Snapshot<'a> {
    frame: &'a Frame,
    page: &'a StoredPage,
    /// The whole page. Without it, `text` is shown.
    markup: Option<String>,
    has_other_view: bool,
    title: Vec<(&'a str, bool)>,
    text: Parts<'a>,
}

/// Lists and tables hold further parts, so the template renders itself for each.
#[derive(Template)]
#[template(path = "reading.html")]
struct Parts<'a> {
    parts: &'a [Part],
    highlighter: &'a RefCell<Highlighter>,
}

impl<'a> Parts<'a> {
    fn inner(&self, parts: &'a [Part]) -> askama::Result<String> {
        Self { parts, highlighter: self.highlighter }.render()
    }

    fn pieces<'t>(&self, text: &'t str) -> Vec<(&'t str, bool)> {
        self.highlighter.borrow_mut().pieces(text)
    }
}

impl Snapshot<'_> {
    fn language(&self) -> &'static str {
        Some(self.page.document.language).filter(|&language| language != Language::Unknown).map_or("", Language::name)
    }
}

pub async fn whole(frame: Frame, RawQuery(query): RawQuery) -> Result<Response, Failure> {
    show(frame, query, true).await
}

pub async fn reader(frame: Frame, RawQuery(query): RawQuery) -> Result<Response, Failure> {
    show(frame, query, false).await
}

async fn show(mut frame: Frame, query: Option<String>, is_whole: bool) -> Result<Response, Failure> {
    let parameters = Parameters::new(query.as_deref());
    let url = parameters.text("url").ok_or_else(|| Failure::bad_request("url is missing"))?;
    let url = PageUrl::parse(&url).map_err(|why| Failure::bad_request(format!("url is not a URL: {why}")))?;
    frame.query = parameters.text("q").unwrap_or_default();
    let clearance = frame.visit.clearance;
    let app = Arc::clone(&frame.app);
    let shown = Arc::clone(&app).run(move |library| {
        let Some(page) = library.stored_page(&url)?.filter(|page| !page.noarchive && clearance >= page.clearance)
        else {
            return Ok(frame.notice(StatusCode::NOT_FOUND, frame.words.no_snapshot));
        };
        let mut highlighter = library.highlighter(&Request { clearance, ..Request::new(&frame.query) })?;
        let markup = is_whole.then(|| page.inert_markup(&mut |text| highlighter.pieces(text))).flatten();
        let parts =
            if markup.is_some() { Vec::new() } else { page.reading().without_title(&page.document.title).parts };
        let title = highlighter.pieces(&page.document.title);
        let snapshot = Snapshot {
            frame: &frame,
            page: &page,
            has_other_view: markup.is_some() || (!is_whole && page.document.format == Format::Html),
            title,
            text: Parts { parts: &parts, highlighter: &RefCell::new(highlighter) },
            markup,
        };
        let mut response = respond(StatusCode::OK, &snapshot);
        response.headers_mut().insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
        Ok(response)
    });
    app.load.hold_reply(shown.await?).await
}

#[derive(schemars::JsonSchema)]
#[expect(dead_code, reason = "`show` reads them, in the visitor's encoding")]
struct Wanted {
    /// The `url` of a hit.
    #[schemars(url, length(min = 1))]
    url: String,
    /// A query, whose words are marked.
    q: Option<String>,
}

pub fn describe(api: &mut Api) {
    for (route, id, summary) in [
        ("GET /snapshot", "snapshot", "Show a stored page, made inert"),
        ("GET /read", "read", "Show the main text of a stored page or document"),
    ] {
        api.operation(route, id, summary)
            .query::<Wanted>()
            .returns_as::<String>(200, "text/html", "The page")
            .fails(400, "`url` is missing or malformed")
            .returns_as::<String>(404, "text/html", "The page is not stored, or forbids showing a copy");
    }
}
