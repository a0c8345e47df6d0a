//! What stands in front of the routes: the base path, the limits on requests and load, tokens, and CORS.

mod load;
mod rate;

use std::sync::Arc;

use axum::body::HttpBody;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
pub use load::{Load, Overload, RETRY_AFTER_SECONDS, SMALL_BODY};
pub use rate::{RateLimit, subscriber};

use crate::app::App;
use crate::client::origin_host;
use crate::error::Failure;
use crate::pages::{Frame, is_for_person};
use crate::routes::MAX_BODY_BYTES;

/// These have proofs of their own, or are the way to get one.
const OPEN_ROUTES: &[&str] =
    &["/healthz", "/login", "/logout", "/language", "/indexnow", "/urls", "/admin", "/api/v1/admin"];
/// The operator gets in however busy the server is, and an overload is no reason to restart it.
const UNSHED_ROUTES: &[&str] = &["/healthz", "/admin", "/api/v1/admin"];
/// What a search box on another site calls.
const SHARED_ROUTES: &[&str] = &["/api/v1/search", "/api/v1/suggest", "/click"];

/// A proxy may pass the base path on, or take it off itself.
pub async fn strip_base_path(State(app): State<Arc<App>>, mut request: Request) -> Request {
    let whole = request.uri().path_and_query().map_or("", |whole| whole.as_str());
    let rest = whole.strip_prefix(app.base_path()).filter(|rest| rest.is_empty() || rest.starts_with(['/', '?']));
    if let Some(Ok(uri)) = rest.map(|rest| format!("/{}", rest.trim_start_matches('/')).parse::<Uri>()) {
        *request.uri_mut() = uri;
    }
    request
}

/// In a cluster any handler may wait for the network. Its thread's other connections then move to another thread.
pub async fn allow_blocking(request: Request, next: Next) -> Response {
    let mut answer = std::pin::pin!(next.run(request));
    std::future::poll_fn(|context| tokio::task::block_in_place(|| answer.as_mut().poll(context))).await
}

pub async fn admit(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let (mut parts, body) = request.into_parts();
    let path = parts.uri.path();
    let is_shared = SHARED_ROUTES.contains(&path);
    let origin = parts.headers.get(header::ORIGIN).filter(|_| is_shared && app.is_from_crawled_page(&parts)).cloned();
    let is_below = |route: &&str| path.strip_prefix(route).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    let lacks_token =
        app.settings().require_token && !OPEN_ROUTES.iter().any(is_below) && !app.has_token(&parts.headers);
    let wait =
        app.rate_limit.count(app.client_address(&parts.headers, &parts.extensions)).filter(|_| path != "/healthz");
    let is_shed = app.load.is_behind() && !UNSHED_ROUTES.iter().any(is_below);
    let mut response = if let Some(seconds) = wait {
        let why = format!("over {} requests a minute from one address", app.settings().rate_limit);
        let refusal = refuse(&app, &mut parts, Failure::new(StatusCode::TOO_MANY_REQUESTS, why)).await;
        ([(header::RETRY_AFTER, seconds.to_string())], refusal).into_response()
    } else if is_shed {
        refuse(&app, &mut parts, app.load.refuse(Overload::Work)).await
    } else if body.size_hint().lower() > MAX_BODY_BYTES as u64 {
        let why = format!("the body of a request has at most {} MB", MAX_BODY_BYTES >> 20);
        refuse(&app, &mut parts, Failure::new(StatusCode::PAYLOAD_TOO_LARGE, why)).await
    } else if lacks_token && is_for_person(&parts.headers) {
        let back = crate::html::escaped(&parts.uri.to_string());
        Redirect::to(&format!("{}/login?back={back}", app.base_path())).into_response()
    } else if lacks_token {
        let refusal =
            Failure::new(StatusCode::UNAUTHORIZED, "send a token from reader.token as `Authorization: Bearer`");
        ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
    } else {
        next.run(Request::from_parts(parts, body)).await
    };
    if is_shared {
        response.headers_mut().append(header::VARY, HeaderValue::from_static("Origin"));
    }
    // Credentials are never allowed, so no site can read a visitor's private results.
    if let Some(origin) = origin {
        response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    }
    response
}

async fn refuse(app: &Arc<App>, parts: &mut Parts, failure: Failure) -> Response {
    if !is_for_person(&parts.headers) {
        return failure.into_response();
    }
    let Ok(frame) = Frame::from_request_parts(parts, app).await;
    frame.explain(failure.status)
}

impl App {
    /// Whether the request is from a page of a crawled site that its sender may know of.
    fn is_from_crawled_page(&self, parts: &Parts) -> bool {
        origin_host(&parts.headers).is_some_and(|host| {
            self.library.has_site(&host, self.clearance(&parts.headers, &parts.extensions)).unwrap_or(false)
        })
    }
}
