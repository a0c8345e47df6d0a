//! Which handler answers which path.

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware::{from_fn, from_fn_with_state, map_request_with_state};
use tower_http::CompressionLevel;
use tower_http::compression::predicate::SizeAbove;
use tower_http::compression::{CompressionLayer, DefaultPredicate, Predicate};

use crate::app::App;
use crate::{admin, assets, guards, pages, protocols};

/// Room for the 10,000 URLs that IndexNow allows in one request.
pub const MAX_BODY_BYTES: usize = 4 << 20;
/// A shorter reply fits one packet as it is.
const LEAST_COMPRESSED_BYTES: u16 = 1200;

pub fn router(app: Arc<App>) -> Router {
    let compression = CompressionLayer::new()
        .quality(CompressionLevel::Fastest)
        .compress_when(DefaultPredicate::new().and(SizeAbove::new(LEAST_COMPRESSED_BYTES.into())));
    let routes = pages::router(&app)
        .merge(protocols::router())
        .method_not_allowed_fallback(pages::wrong_method)
        .layer(from_fn_with_state(Arc::clone(&app), protocols::answer_searxng))
        .layer(compression.clone())
        .merge(admin::router(&app))
        .fallback(pages::not_found)
        .layer(from_fn_with_state(Arc::clone(&app), guards::admit))
        .merge(assets::router(&app.theme).layer(compression))
        .layer(from_fn_with_state(Arc::clone(&app), protocols::count_request))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state(Arc::clone(&app));
    let routes = if app.library.is_cluster() { routes.layer(from_fn(guards::allow_blocking)) } else { routes };
    if app.base_path().is_empty() {
        return routes;
    }
    // A router's own layers run after it has chosen the route.
    Router::new().fallback_service(routes).layer(map_request_with_state(app, guards::strip_base_path))
}
