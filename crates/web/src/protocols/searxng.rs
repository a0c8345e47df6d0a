//! SearXNG's JSON. It shares `/` and `/search` with the search page, and is chosen by `format=json` alone: Open WebUI
//! asks for it with `Accept: text/html`.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Request as HttpRequest, State};
use axum::http::{Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;
use souluo_search::{Filter, Hit, MAX_OFFSET, Period, Request, Time};
use url::{Url, form_urlencoded};

use super::openapi::Api;
use super::root::Root;
use crate::app::App;
use crate::error::Failure;
use crate::visit::Visit;

/// Most clients read the first page alone, and keep as many results as their user asks for.
const PER_PAGE: usize = 20;
const ENGINE: &str = "souluo";

/// Answers requests for JSON, and passes all others on.
pub async fn intercept(State(app): State<Arc<App>>, request: HttpRequest, next: Next) -> Result<Response, Failure> {
    if !matches!(request.uri().path(), "/" | "/search")
        || !matches!(*request.method(), Method::GET | Method::HEAD | Method::POST)
    {
        return Ok(next.run(request).await);
    }
    let (mut parts, mut body) = request.into_parts();
    let mut form = Bytes::new();
    if parts.method == Method::POST {
        form = Bytes::from_request(HttpRequest::from_parts(parts.clone(), body), &()).await?;
        body = form.clone().into();
    }
    let pairs = || {
        form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes()).chain(form_urlencoded::parse(&form))
    };
    if !pairs().any(|(name, value)| name == "format" && value.eq_ignore_ascii_case("json")) {
        return Ok(next.run(HttpRequest::from_parts(parts, body)).await);
    }
    // The last value counts: Open WebUI appends its own to whatever the configured address has.
    let parameters: HashMap<_, _> = pairs().map(|(name, value)| (name.into_owned(), value.into_owned())).collect();
    let Ok(visit) = Visit::from_request_parts(&mut parts, &app).await;
    let Ok(root) = Root::from_request_parts(&mut parts, &app).await;
    let search = Search::of(&parameters)?;
    app.run(move |library| {
        Ok(([(header::CACHE_CONTROL, "private")], Json(search.answer(library, visit, &root)?)).into_response())
    })
    .await
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "`Search::of` reads them, from the query and the form together")]
struct Parameters {
    /// The query.
    #[schemars(pattern(r"\S"), length(min = 1, max = souluo_search::MAX_QUERY_CHARACTERS))]
    q: String,
    /// Without it, the reply is the search page.
    #[schemars(extend("enum" = ["json"]))]
    format: String,
    /// The page of 20 results, from 1.
    #[schemars(range(min = 1))]
    pageno: Option<usize>,
    #[schemars(extend("enum" = ["day", "week", "month", "year"]))]
    time_range: Option<String>,
}

/// `answers`, `infoboxes` and `unresponsive_engines` are always empty.
#[derive(Default, Serialize, JsonSchema)]
struct SearxngReply {
    query: String,
    number_of_results: u64,
    results: Vec<SearxngResult>,
    answers: Vec<String>,
    corrections: Vec<String>,
    infoboxes: Vec<String>,
    suggestions: Vec<String>,
    unresponsive_engines: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct SearxngResult {
    url: String,
    title: String,
    content: String,
    #[serde(rename = "publishedDate")]
    published: Option<String>,
    engine: &'static str,
    engines: [&'static str; 1],
    category: &'static str,
    template: &'static str,
    /// As Python's `urlparse` divides it.
    parsed_url: Option<[String; 6]>,
    positions: [usize; 1],
    score: f64,
}

struct Search {
    query: String,
    period: Option<Period>,
    offset: usize,
}

impl Search {
    /// `language`, `categories`, `engines` and `safesearch` narrow nothing: clients send defaults that nobody chose.
    fn of(parameters: &HashMap<String, String>) -> Result<Self, Failure> {
        let given = |name| parameters.get(name).map(|value| value.trim()).filter(|value| !value.is_empty());
        let query = given("q").ok_or_else(|| Failure::bad_request("q is missing"))?.to_owned();
        let page = given("pageno").map_or(Ok(std::num::NonZeroUsize::MIN), str::parse);
        let page = page.map_err(|_| Failure::bad_request("pageno must be a positive whole number"))?;
        let period =
            given("time_range").filter(|range| !range.eq_ignore_ascii_case("none")).map(str::parse).transpose();
        let period = period.map_err(|_| Failure::bad_request("time_range must be day, week, month or year"))?;
        Ok(Self { query, period, offset: (page.get() - 1).saturating_mul(PER_PAGE) })
    }

    fn answer(&self, library: &souluo_engine::Library, visit: Visit, root: &Root) -> Result<SearxngReply, Failure> {
        let results = library.search(&Request {
            limit: PER_PAGE,
            offset: self.offset.min(MAX_OFFSET),
            related: true,
            clearance: visit.clearance,
            filter: Filter { time: self.period.map(Time::Past), ..Filter::default() },
            ..Request::new(&self.query)
        })?;
        // Clients ask for further pages until one is empty.
        let hits = if self.offset > MAX_OFFSET { &[] } else { &results.hits[..] };
        Ok(SearxngReply {
            query: self.query.clone(),
            number_of_results: results.total,
            results: hits.iter().zip(1..).map(|(hit, place)| result(hit, self.offset + place, root)).collect(),
            corrections: results.corrected.into_iter().collect(),
            suggestions: results.related.unwrap_or_default(),
            ..SearxngReply::default()
        })
    }
}

fn result(hit: &Hit, place: usize, root: &Root) -> SearxngResult {
    let link = root.link_to(hit).to_string();
    let divide = |url: Url| {
        [url.scheme(), url.authority(), url.path(), "", url.query().unwrap_or_default(), ""].map(str::to_owned)
    };
    SearxngResult {
        parsed_url: Url::parse(&link).ok().map(divide),
        url: link,
        title: if hit.title.is_empty() { &hit.url } else { &hit.title }.clone(),
        content: hit.snippet.clone(),
        published: hit.published.map(|day| format!("{day}T00:00:00")),
        engine: ENGINE,
        engines: [ENGINE],
        category: "general",
        template: "default.html",
        positions: [place],
        // Clients sort by it, and our own score need not fall with every place.
        score: 1.0 / place as f64,
    }
}

pub fn describe(api: &mut Api) {
    let (found, refused) = ("The results", "A parameter is missing, malformed or past its limit");
    api.operation("GET /search", "searxngSearch", "Search as with SearXNG")
        .query::<Parameters>()
        .returns_as::<String>(200, "text/html", found)
        .returns::<SearxngReply>(200, found)
        .fails(400, refused);
    api.operation("POST /search", "searxngSearchByForm", "Search as with SearXNG, by a form")
        .body::<Parameters>("application/x-www-form-urlencoded")
        .returns::<SearxngReply>(200, found)
        .fails(400, refused)
        .fails(405, "`format` is not `json`");
}
