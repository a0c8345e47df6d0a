//! The pages that visitors see. They are rendered here, and need no script.

mod filters;
mod forms;
mod frame;
mod results;
mod selection;
mod snapshot;
mod why;
mod words;

use std::sync::Arc;

use axum::Router;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
pub use frame::Frame;
pub use snapshot::describe;

pub use words::fill;

use crate::app::App;
use crate::error::Failure;

pub fn router(app: &Arc<App>) -> Router<Arc<App>> {
    Router::new()
        .route("/", get(results::search))
        // A POST for SearXNG's JSON is answered before it gets here.
        .route("/search", get(results::search).post(wrong_method))
        .route("/snapshot", get(snapshot::whole))
        .route("/read", get(snapshot::reader))
        .route("/add-site", get(forms::add_site_form).post(forms::add_site))
        .route("/login", get(forms::login_form).post(forms::login))
        .route("/logout", axum::routing::post(forms::logout))
        .route("/language", get(forms::choose_language))
        .route_layer(from_fn_with_state(Arc::clone(app), explain_failure))
}

/// Gives a person a notice in place of an error that is meant for programs.
async fn explain_failure(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let (parts, body) = request.into_parts();
    let asked = is_for_person(&parts.headers).then(|| parts.clone());
    let response = next.run(Request::from_parts(parts, body)).await;
    let status = response.status();
    let is_page = response.headers().get(header::CONTENT_TYPE).is_some_and(names_html);
    let Some(mut parts) = asked.filter(|_| status >= StatusCode::BAD_REQUEST && !is_page) else { return response };
    let Ok(frame) = Frame::from_request_parts(&mut parts, &app).await;
    frame.explain(status)
}

fn names_html(value: &HeaderValue) -> bool {
    value.as_bytes().starts_with(b"text/html")
}

/// Whether a person will read the reply, and not a program.
pub fn is_for_person(headers: &HeaderMap) -> bool {
    headers.get(header::ACCEPT).is_some_and(names_html)
}

pub async fn not_found(frame: Frame, headers: HeaderMap) -> Response {
    if is_for_person(&headers) {
        return frame.notice(StatusCode::NOT_FOUND, frame.words.not_found);
    }
    Failure::new(StatusCode::NOT_FOUND, "there is no such route").into_response()
}

pub async fn wrong_method(frame: Frame, headers: HeaderMap) -> Response {
    if is_for_person(&headers) {
        return frame.notice(StatusCode::METHOD_NOT_ALLOWED, frame.words.bad_request);
    }
    Failure::new(StatusCode::METHOD_NOT_ALLOWED, "this route does not take that method").into_response()
}
