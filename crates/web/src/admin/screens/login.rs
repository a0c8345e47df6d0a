//! Signing in and out.

use std::sync::Arc;

use askama::Template;
use axum::Router;
use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Response};
use axum::routing::{get, post};

use crate::admin::frame::Frame;
use crate::app::App;
use crate::html::respond;

#[derive(Template)]
#[template(path = "admin/login.html")]
struct Login<'a> {
    frame: &'a Frame,
    error: Option<&'a str>,
}

pub fn router() -> Router<Arc<App>> {
    Router::new().route("/admin/login", get(form).post(login)).route("/admin/logout", post(logout))
}

fn enter(frame: &Frame, headers: &HeaderMap) -> Response {
    let session = match frame.app.open_session() {
        Ok(session) => session,
        Err(error) => return frame.fail(&error.into()),
    };
    (AppendHeaders(frame.app.session_cookies(headers, &frame.origin, Some(&session))), frame.go(frame.back(), None))
        .into_response()
}

async fn form(frame: Frame, headers: HeaderMap) -> Response {
    match frame.optional("code").map(|code| frame.app.console.invitation.redeem(code)) {
        None => respond(StatusCode::OK, &Login { frame: &frame, error: None }),
        Some(true) => enter(&frame, &headers),
        Some(false) => respond(StatusCode::FORBIDDEN, &Login { frame: &frame, error: Some(frame.words.link_spent) }),
    }
}

async fn login(mut frame: Frame, headers: HeaderMap, form: Bytes) -> Response {
    frame.add_form(&form);
    if frame.app.is_admin_token(frame.text("token")) {
        return enter(&frame, &headers);
    }
    respond(StatusCode::FORBIDDEN, &Login { frame: &frame, error: Some(frame.words.wrong_token) })
}

async fn logout(frame: Frame, headers: HeaderMap) -> Response {
    if let Some(Err(error)) = frame.session.as_ref().map(|session| frame.app.close_session(session)) {
        return frame.fail(&error.into());
    }
    (AppendHeaders(frame.app.session_cookies(&headers, &frame.origin, None)), frame.go("/login", None)).into_response()
}
