//! Which handler answers which path, and what all of them share.

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{StatusCode, header};
use axum::routing::{get, post};
use souluo_engine::Library;

use crate::error::Failure;
use crate::{access, api, pages, submission, visitor};

/// Room for the 10,000 URLs that IndexNow allows in one request.
const MAX_BODY_BYTES: usize = 4 << 20;

pub struct App {
    pub library: Library,
    /// Either shows private pages.
    pub tokens: [String; 2],
}

impl App {
    /// Runs work that reads the disk or takes CPU time, off the threads that serve connections.
    pub async fn run<T: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&Library) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        tokio::task::spawn_blocking(move || work(&self.library))
            .await
            .unwrap_or_else(|error| Err(Failure::internal(&error)))
    }
}

pub fn router(app: Arc<App>) -> Router {
    let asset = |content_type, content: &'static str| {
        get(move || async move {
            ([(header::CONTENT_TYPE, content_type), (header::CACHE_CONTROL, "max-age=3600")], content)
        })
    };
    Router::new()
        .route("/", get(pages::search))
        .route("/search", get(pages::search))
        .route("/snapshot", get(pages::snapshot))
        .route("/add-site", get(pages::add_site_form).post(pages::add_site))
        .route("/login", get(pages::login_form).post(access::login))
        .route("/api/v1/search", get(api::search))
        .route("/api/v1/suggest", get(api::suggest))
        .route("/click", post(visitor::click))
        .route("/indexnow", get(submission::index_now_one).post(submission::index_now_many))
        .route("/urls", post(submission::push))
        .route("/healthz", get(|| async { "ok\n" }))
        .route("/robots.txt", asset("text/plain", "User-agent: *\nAllow: /$\nDisallow: /\n"))
        .route("/style.css", asset("text/css; charset=utf-8", include_str!("../assets/style.css")))
        .route("/icon.svg", asset("image/svg+xml", include_str!("../assets/icon.svg")))
        .fallback(pages::not_found)
        .method_not_allowed_fallback(|| async {
            Failure::new(StatusCode::METHOD_NOT_ALLOWED, "this route does not take that method")
        })
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state(app)
}
