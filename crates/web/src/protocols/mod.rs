//! The routes that other programs call.

mod api;
mod click;
mod mcp;
mod metrics;
pub mod openapi;
mod opensearch;
mod root;
mod searxng;
mod submission;

use std::sync::Arc;

use axum::Router;
use axum::routing::{get, post};

pub use mcp::stdio::serve_mcp;
pub use metrics::{Metrics, count as count_request};
pub use searxng::intercept as answer_searxng;

use crate::app::App;

pub fn router() -> Router<Arc<App>> {
    Router::new()
        .route("/api/v1/search", get(api::search))
        .route("/api/v1/suggest", get(api::suggest))
        .route("/click", post(click::click))
        .route("/indexnow", get(submission::index_now_one).post(submission::index_now_many))
        .route("/urls", post(submission::push))
        .route("/feed", get(opensearch::feed))
        .route("/opensearch.xml", get(opensearch::description))
        .route("/mcp", post(mcp::http::post))
        .route("/openapi.json", get(openapi::document))
        .route("/metrics", get(metrics::metrics))
        .route("/healthz", get(metrics::health))
}
