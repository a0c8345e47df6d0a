//! OpenSearch 1.1: the description by which a browser adds this engine, and results as an RSS feed.

use std::sync::Arc;

use askama::Template;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, RawQuery, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use souluo_search::{Request, Results, Sort};

use super::api::Paging;
use super::openapi::Api;
use super::root::Root;
use crate::app::App;
use crate::error::Failure;
use crate::visit::Visit;

const DESCRIPTION: &str = "application/opensearchdescription+xml";
const RSS: &str = "application/rss+xml";
/// The specification's limit, in characters.
const LONGEST_SHORT_NAME: usize = 16;
/// Enough that a reader who polls daily misses nothing on a busy site.
const FEED_ITEMS: usize = 30;

#[derive(Template)]
#[template(path = "opensearch.xml")]
struct Description<'a> {
    root: &'a str,
    short_name: String,
    description: String,
}

#[derive(Template)]
#[template(path = "feed.xml")]
struct Feed<'a> {
    root: Root,
    name: &'a str,
    description: String,
    /// The query string of this feed's own address.
    parameters: String,
    request: Request,
    results: Results,
}

impl Feed<'_> {
    /// Readers guess whether a title is HTML. With an unseen word joiner after it, `<` starts no tag.
    fn title(&self, text: &str) -> String {
        text.replace('<', "<\u{2060}")
    }
}

fn respond(media_type: &str, document: &impl Template) -> Result<Response, Failure> {
    let mut xml = document.render().map_err(|error| Failure::internal(&error))?;
    // XML has no way to write these, and a reader refuses the whole document for one of them.
    xml.retain(
        |character| !matches!(character, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}'),
    );
    let content_type = format!("{media_type}; charset=utf-8");
    let headers = [
        (header::CONTENT_TYPE, content_type.as_str()),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "private"),
    ];
    Ok((headers, xml).into_response())
}

pub async fn description(State(app): State<Arc<App>>, visit: Visit, root: Root) -> Result<Response, Failure> {
    let name = app.name(visit.locale);
    let description = visit.locale.pick(["用{}搜索", "用{}搜尋", "Search with {}"]).replace("{}", name);
    let short_name = name.chars().take(LONGEST_SHORT_NAME).collect();
    respond(DESCRIPTION, &Description { root: &root.0, short_name, description })
}

fn usual() -> Request {
    // People subscribe to what no page says yet, and do not want a word that is spelt like it.
    Request { limit: FEED_ITEMS, sort: Sort::Date, correct: false, ..Request::new("") }
}

pub async fn feed(
    State(app): State<Arc<App>>,
    visit: Visit,
    root: Root,
    RawQuery(parameters): RawQuery,
    given: Result<Query<Paging>, QueryRejection>,
) -> Result<Response, Failure> {
    let request = Request { clearance: visit.clearance, ..given?.0.applied_to(usual())? };
    let work = Arc::clone(&app).run(move |library| {
        let results = library.search(&request)?;
        let description = visit
            .locale
            .pick(["“{}”的搜索结果", "「{}」的搜尋結果", "Search results for “{}”"])
            .replace("{}", &request.query);
        let parameters = parameters.unwrap_or_default();
        respond(RSS, &Feed { root, name: app.name(visit.locale), description, parameters, request, results })
    });
    work.await
}

pub fn describe(api: &mut Api) {
    api.operation("GET /feed", "feed", "Follow a query")
        .query::<Paging>()
        .defaults(&Paging::defaults(&usual()))
        .returns_as::<String>(200, RSS, "RSS 2.0, with OpenSearch's response elements")
        .fails(400, "A parameter is missing, malformed or past its limit");
    api.operation("GET /opensearch.xml", "openSearchDescription", "Describe this engine to a browser")
        .returns_as::<String>(200, DESCRIPTION, "OpenSearch 1.1");
}
