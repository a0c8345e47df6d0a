//! `/api/v1/search` and `/api/v1/suggest`.

use std::str::FromStr;
use std::sync::Arc;

use axum::Json;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use souluo_model::Format;
use souluo_search::{Filter, MAX_LIMIT, MAX_OFFSET, MAX_QUERY_CHARACTERS, Request, Results, Sort};

use super::openapi::Api;
use crate::app::App;
use crate::error::Failure;
use crate::visit::Visit;

const SUGGESTIONS: &str = "application/x-suggestions+json";

#[derive(Deserialize, JsonSchema)]
pub struct Typed {
    /// The query, in any of the search page's syntax.
    #[schemars(required, length(max = MAX_QUERY_CHARACTERS), example = &"奖学金 filetype:pdf")]
    q: Option<String>,
}

impl Typed {
    fn query(self) -> Result<String, Failure> {
        self.q.ok_or_else(|| Failure::bad_request("q is missing"))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Site {
    /// Keeps to this host and those below it. A path may follow it.
    #[schemars(length(max = MAX_QUERY_CHARACTERS))]
    site: Option<String>,
}

// Narrows the results. The values are those of `facets`.
#[derive(Deserialize, JsonSchema)]
pub struct Filters {
    #[serde(flatten)]
    site: Site,
    /// Keeps to files of this type.
    #[schemars(with = "Option<Format>")]
    r#type: Option<String>,
    /// Keeps to this section, as pages name it.
    #[schemars(length(max = MAX_QUERY_CHARACTERS))]
    category: Option<String>,
    /// Keeps to pages published within the past `day`, `week`, `month` or `year`, or in a year such as `2024`.
    #[schemars(pattern("^(day|week|month|year|[1-9][0-9]{3})$"))]
    time: Option<String>,
}

impl Filters {
    fn filter(self) -> Result<Filter, Failure> {
        fn read<T: FromStr<Err: std::fmt::Display>>(name: &str, value: Option<String>) -> Result<Option<T>, Failure> {
            let value = value.as_deref().map(str::trim).filter(|value| !value.is_empty());
            value.map(str::parse).transpose().map_err(|why| Failure::bad_request(format!("{name}: {why}")))
        }
        Ok(Filter {
            site: read("site", self.site.site)?,
            format: read("type", self.r#type)?,
            category: read("category", self.category)?,
            time: read("time", self.time)?,
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Start {
    #[serde(flatten)]
    typed: Typed,
    #[serde(flatten)]
    site: Site,
}

// Read as text, so that an error can name its parameter and an empty value can mean the default.
#[derive(Deserialize, JsonSchema)]
pub struct Paging {
    #[serde(flatten)]
    typed: Typed,
    #[serde(flatten)]
    filters: Filters,
    /// Hits to return.
    #[schemars(with = "Option<usize>", range(min = 1, max = MAX_LIMIT))]
    limit: Option<String>,
    /// Hits to skip.
    #[schemars(with = "Option<usize>", range(max = MAX_OFFSET))]
    offset: Option<String>,
    /// By date, the newest come first and pages without a date last.
    #[schemars(with = "Option<Sort>")]
    sort: Option<String>,
}

impl Paging {
    pub(super) fn applied_to(self, usual: Request) -> Result<Request, Failure> {
        Ok(Request {
            query: self.typed.query()?,
            filter: self.filters.filter()?,
            limit: parse("limit", self.limit, "a positive whole number", usual.limit)?,
            offset: parse("offset", self.offset, "a whole number, 0 or more", usual.offset)?,
            sort: parse("sort", self.sort, "relevance or date", usual.sort)?,
            ..usual
        })
    }

    pub(super) fn defaults(usual: &Request) -> Value {
        json!({"limit": usual.limit, "offset": usual.offset, "sort": usual.sort})
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Parameters {
    #[serde(flatten)]
    paging: Paging,
    /// Adds the parts of each score.
    #[schemars(with = "Option<bool>", extend("default" = usual().explain))]
    explain: Option<String>,
    /// Folds duplicates, and moves a site's further hits down.
    #[schemars(with = "Option<bool>", extend("default" = usual().collapse))]
    collapse: Option<String>,
    /// Answers a query that finds nothing in its corrected spelling.
    #[schemars(with = "Option<bool>", extend("default" = usual().correct))]
    correct: Option<String>,
    /// Adds counts of the matches.
    #[schemars(with = "Option<bool>", extend("default" = usual().facets))]
    facets: Option<String>,
    /// Adds related searches.
    #[schemars(with = "Option<bool>", extend("default" = usual().related))]
    related: Option<String>,
}

fn usual() -> Request {
    Request::new("")
}

fn parse<T: FromStr>(name: &str, value: Option<String>, expected: &str, default: T) -> Result<T, Failure> {
    let Some(value) = value.filter(|value| !value.is_empty()) else { return Ok(default) };
    value.to_ascii_lowercase().parse().map_err(|_| Failure::bad_request(format!("{name} must be {expected}")))
}

pub async fn search(
    State(app): State<Arc<App>>,
    visit: Visit,
    parameters: Result<Query<Parameters>, QueryRejection>,
) -> Result<Response, Failure> {
    let Query(given) = parameters?;
    let usual = given.paging.applied_to(usual())?;
    let request = Request {
        explain: parse("explain", given.explain, "true or false", usual.explain)?,
        collapse: parse("collapse", given.collapse, "true or false", usual.collapse)?,
        correct: parse("correct", given.correct, "true or false", usual.correct)?,
        facets: parse("facets", given.facets, "true or false", usual.facets)?,
        related: parse("related", given.related, "true or false", usual.related)?,
        clearance: visit.clearance,
        ..usual
    };
    // A shared cache must not hand one searcher's private results to the next.
    Ok(([(header::CACHE_CONTROL, "private")], Json(app.library.search_for_visitor(&request, visit.address)?))
        .into_response())
}

/// First the query, then its completions.
// Not a tuple, whose `prefixItems` few tools can read.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum Suggested {
    Query(String),
    Completions(Vec<String>),
}

/// In the format of OpenSearch suggestions.
pub async fn suggest(
    State(app): State<Arc<App>>,
    visit: Visit,
    start: Result<Query<Start>, QueryRejection>,
) -> Result<Response, Failure> {
    let Query(Start { typed, site: Site { site } }) = start?;
    let typed = typed.query()?;
    let completions = app.library.suggest(&typed, site.as_deref().filter(|site| !site.is_empty()), visit.clearance)?;
    Ok((
        [(header::CONTENT_TYPE, SUGGESTIONS), (header::CACHE_CONTROL, "private")],
        Json([Suggested::Query(typed), Suggested::Completions(completions)]),
    )
        .into_response())
}

pub fn describe(api: &mut Api) {
    api.operation("GET /api/v1/search", "search", "Search the pages")
        .query::<Parameters>()
        .defaults(&Paging::defaults(&usual()))
        .returns::<Results>(200, "A page of results")
        .fails(400, "A parameter is missing, malformed or past its limit");
    api.operation("GET /api/v1/suggest", "suggest", "Complete a query")
        .query::<Start>()
        .returns_as::<[Suggested; 2]>(200, SUGGESTIONS, "The query, and its completions")
        .fails(400, "The query is missing or too long");
}
