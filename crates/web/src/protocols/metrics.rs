//! `/metrics`, in Prometheus's text format. Every label comes from a closed set, so none holds a query or a URL.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::header;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use souluo_engine::{Library, Stats, Usage};
use souluo_model::Status;

use super::openapi::Api;
use crate::app::App;
use crate::error::Failure;
use crate::visit::Visit;

/// Counts of pages are kept this many times as long as they took, so that scraping costs a hundredth of a core at most.
const KEPT_FOR: u32 = 100;

#[derive(Default)]
pub struct Metrics {
    /// By route, then status.
    replies: Mutex<BTreeMap<String, BTreeMap<u16, u64>>>,
    /// With the moment until which they hold.
    stats: Mutex<Option<(Arc<Stats>, Instant)>>,
}

impl Metrics {
    fn stats(&self, library: &Library) -> Result<Arc<Stats>, Failure> {
        let (mut kept, started) = (self.stats.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        if let Some((stats, _)) = kept.as_ref().filter(|(_, until)| started < *until) {
            return Ok(Arc::clone(stats));
        }
        let stats = Arc::new(library.stats()?);
        *kept = Some((Arc::clone(&stats), Instant::now() + started.elapsed() * KEPT_FOR));
        Ok(stats)
    }
}

pub async fn count(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().cloned();
    let response = next.run(request).await;
    let mut replies = app.metrics.replies.lock().unwrap_or_else(PoisonError::into_inner);
    let statuses = replies.entry(route.as_ref().map_or("other", MatchedPath::as_str).to_owned()).or_default();
    *statuses.entry(response.status().as_u16()).or_default() += 1;
    response
}

#[derive(Default)]
struct Exposition(String);

impl Exposition {
    /// Each sample is what follows the name, such as its labels, and a value.
    fn family<V: Display>(
        &mut self,
        kind: &str,
        name: &str,
        help: &str,
        samples: impl IntoIterator<Item = (String, V)>,
    ) {
        let _ = writeln!(self.0, "# HELP souluo_{name} {help}\n# TYPE souluo_{name} {kind}");
        for (suffix, value) in samples {
            let _ = writeln!(self.0, "souluo_{name}{suffix} {value}");
        }
    }

    fn single(&mut self, kind: &str, name: &str, help: &str, value: impl Display) {
        self.family(kind, name, help, [(String::new(), value)]);
    }

    fn usage(&mut self, usage: &Usage) {
        self.single("gauge", "start_time_seconds", "When the server started.", usage.since.0 / 1000);
        self.single("counter", "searches_total", "Searches, by all interfaces.", usage.searches);
        self.single("counter", "search_cache_hits_total", "Searches answered from the cache.", usage.cache_hits);
        self.single("counter", "searches_without_results_total", "Searches that found nothing.", usage.without_results);
        let buckets = usage.histogram.iter().map(|&(bound, count)| (bound.as_secs_f64().to_string(), count));
        let buckets = buckets.chain([("+Inf".to_owned(), usage.searches)]);
        let samples = buckets
            .map(|(bound, count)| (format!("_bucket{{le=\"{bound}\"}}"), count as f64))
            .chain([("_sum".to_owned(), usage.time.as_secs_f64()), ("_count".to_owned(), usage.searches as f64)]);
        self.family("histogram", "search_duration_seconds", "The time to rank and to cut snippets.", samples);
    }

    fn replies(&mut self, replies: &BTreeMap<String, BTreeMap<u16, u64>>) {
        let samples = replies.iter().flat_map(|(route, statuses)| {
            statuses.iter().map(move |(status, count)| (format!("{{route=\"{route}\",status=\"{status}\"}}"), count))
        });
        self.family("counter", "http_requests_total", "Requests answered.", samples);
    }

    fn collection(&mut self, stats: &Stats) {
        let statuses = Status::ALL.iter().filter(|&&status| status != Status::Unknown);
        let pages =
            statuses.map(|status| (format!("{{status=\"{status}\"}}"), stats.by_status.get(status).unwrap_or(&0)));
        self.family("gauge", "pages", "Known URLs. Those indexed or duplicate are searchable.", pages);
        let left_out = stats.left_out.iter().map(|(reason, count)| (format!("{{reason=\"{reason}\"}}"), count));
        self.family("gauge", "pages_left_out", "URLs that are not searchable.", left_out);
        self.single("gauge", "sites", "Sites with a searchable page.", stats.sites);
        self.single("gauge", "index_bytes", "The size of the index.", stats.index_bytes);
        self.single("gauge", "archive_bytes", "The size of the archive.", stats.archive_bytes);
        self.single("gauge", "data_bytes", "The size of the whole data folder.", stats.total_bytes);
        let next_visit = stats.next_visit.map(|moment| (String::new(), moment.0 / 1000));
        self.family("gauge", "next_visit_time_seconds", "When the next revisit is due.", next_visit);
    }
}

pub async fn metrics(State(app): State<Arc<App>>, visit: Visit) -> Result<Response, Failure> {
    let work = Arc::clone(&app).run(move |library| {
        let mut text = Exposition::default();
        let version = format!("{{version=\"{}\"}}", env!("CARGO_PKG_VERSION"));
        text.family("gauge", "build_info", "The running release.", [(version, 1)]);
        text.usage(&library.usage());
        text.replies(&app.metrics.replies.lock().unwrap_or_else(PoisonError::into_inner));
        // The counts take in hidden pages, of which a visitor may not learn even the number.
        if !library.hides_pages(visit.clearance)? {
            text.collection(&*app.metrics.stats(library)?);
        } else {
            text.0.push_str("# Some pages are private, so the figures on pages need a token.\n");
        }
        Ok(text.0)
    });
    let headers =
        [(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8"), (header::CACHE_CONTROL, "no-store")];
    Ok((headers, work.await?).into_response())
}

pub async fn health(State(app): State<Arc<App>>) -> Result<&'static str, Failure> {
    if app.library.can_search() { Ok("ok\n") } else { Err(souluo_engine::Error::IndexWithdrawn.into()) }
}

pub fn describe(api: &mut Api) {
    api.operation("GET /metrics", "metrics", "Counters for Prometheus").returns_as::<String>(
        200,
        "text/plain",
        "The text format, version 0.0.4",
    );
    api.operation("GET /healthz", "health", "Say whether searches can be answered")
        .with("security", serde_json::json!([]))
        .returns_as::<String>(200, "text/plain", "They can");
}
