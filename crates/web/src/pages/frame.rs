//! What surrounds every page: the engine's name, the search box, and the choice of language.

use std::convert::Infallible;
use std::sync::Arc;

use askama::Template;
use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::Response;
use souluo_model::Locale;

use super::words::{Words, fill};
use crate::app::App;
use crate::html::{escaped, respond};
use crate::visit::Visit;

pub struct Frame {
    pub app: Arc<App>,
    pub visit: Visit,
    pub words: &'static Words,
    /// This page's path and query, below the base path.
    pub here: String,
    /// What the search box holds, and the site that it is limited to.
    pub query: String,
    pub site: Option<String>,
}

impl FromRequestParts<Arc<App>> for Frame {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Infallible> {
        let visit = Visit::from_request_parts(parts, app).await?;
        let here = parts.uri.path_and_query().map_or("/", |here| here.as_str()).to_owned();
        Ok(Self { app: Arc::clone(app), visit, words: Words::of(visit.locale), here, query: String::new(), site: None })
    }
}

#[derive(Template)]
#[template(path = "notice.html")]
struct Notice<'a> {
    frame: &'a Frame,
    message: &'a str,
}

impl Frame {
    pub fn base(&self) -> &str {
        self.app.base_path()
    }

    pub fn name(&self) -> &str {
        self.app.name(self.visit.locale)
    }

    pub fn other_locales(&self) -> impl Iterator<Item = &Locale> {
        Locale::ALL.iter().filter(|&&locale| locale != self.visit.locale)
    }

    pub fn prompt(&self) -> String {
        self.site.as_ref().map_or_else(|| self.words.prompt.to_owned(), |site| fill(self.words.prompt_in_site, site))
    }

    /// This page, as the value of a parameter.
    pub fn back(&self) -> String {
        escaped(&self.here)
    }

    pub fn notice(&self, status: StatusCode, message: &str) -> Response {
        respond(status, &Notice { frame: self, message })
    }

    /// A notice that says what the status of an error means.
    pub fn explain(&self, status: StatusCode) -> Response {
        let message = match status {
            StatusCode::TOO_MANY_REQUESTS => self.words.slow_down,
            StatusCode::PAYLOAD_TOO_LARGE => &fill(self.words.too_large, crate::routes::MAX_BODY_BYTES >> 20),
            StatusCode::SERVICE_UNAVAILABLE => self.words.busy,
            _ if status.is_server_error() => self.words.failed,
            _ => self.words.bad_request,
        };
        self.notice(status, message)
    }
}
