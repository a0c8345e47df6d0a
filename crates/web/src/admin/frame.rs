//! What surrounds every screen, and what its request holds: the language, the session, and the fields that were sent.

use std::convert::Infallible;
use std::str::FromStr;
use std::sync::Arc;

use askama::Template;
use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use souluo_model::Locale;
use url::form_urlencoded;

use super::ROOT;
use super::sessions::{Notice, Session};
use super::words::Words;
use crate::app::App;
use crate::error::Failure;
use crate::html::{escaped, respond};
use crate::visit::{Origin, Visit};

pub type Answer = Result<Response, Failure>;

pub struct Frame {
    pub app: Arc<App>,
    pub locale: Locale,
    pub words: &'static Words,
    /// What every link within the console starts with.
    pub root: String,
    /// This screen's path and query, below the base path.
    pub here: String,
    pub origin: Origin,
    pub session: Option<Arc<Session>>,
    pub notice: Option<Notice>,
    pub has_crawler: bool,
    /// Those of a form come before those of the address.
    fields: Vec<(String, String)>,
}

impl FromRequestParts<Arc<App>> for Frame {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Infallible> {
        let Visit { locale, .. } = Visit::from_request_parts(parts, app).await?;
        let session = parts.extensions.get::<Arc<Session>>().cloned();
        // A screen that refreshes itself must not use up the notice of another.
        let is_shown = parts.method.is_safe() && !parts.headers.contains_key("x-refresh");
        Ok(Self {
            app: Arc::clone(app),
            locale,
            origin: Origin::from_request_parts(parts, app).await?,
            words: Words::of(locale),
            root: format!("{}{ROOT}", app.base_path()),
            here: parts.uri.path_and_query().map_or(ROOT, |here| here.as_str()).to_owned(),
            notice: session
                .as_ref()
                .filter(|_| is_shown)
                .and_then(|session| session.notice.clone().inspect(|_| app.set_notice(session, None))),
            session,
            has_crawler: true,
            fields: form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes()).into_owned().collect(),
        })
    }
}

#[derive(Template)]
#[template(path = "admin/refusal.html")]
struct Refusal<'a> {
    frame: &'a Frame,
    message: &'a str,
}

#[derive(Template)]
#[template(path = "admin/failure.html")]
struct Failed<'a> {
    frame: &'a Frame,
    failure: &'a Failure,
}

impl Frame {
    pub fn add_form(&mut self, form: &[u8]) {
        self.fields.splice(..0, form_urlencoded::parse(form).into_owned());
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.fields.iter().filter(move |(each, _)| each == name).map(|(_, value)| value.as_str())
    }

    /// Empty if it was not sent.
    pub fn text(&self, name: &str) -> &str {
        self.all(name).next().unwrap_or_default().trim_start_matches('\u{feff}').trim()
    }

    pub fn optional(&self, name: &str) -> Option<&str> {
        Some(self.text(name)).filter(|text| !text.is_empty())
    }

    /// For what an address holds: a value that makes no sense is as good as none.
    pub fn value<T: FromStr>(&self, name: &str) -> Option<T> {
        self.text(name).parse().ok()
    }

    pub fn offset(&self) -> u64 {
        self.value::<u32>("offset").unwrap_or(0).into()
    }

    pub fn base(&self) -> &str {
        self.app.base_path()
    }

    pub fn name(&self) -> &str {
        self.app.name(self.locale)
    }

    pub fn csrf(&self) -> &str {
        self.session.as_ref().map_or("", |session| &session.csrf)
    }

    /// Below the console's root, without the query.
    pub fn path(&self) -> &str {
        self.here.split('?').next().and_then(|path| path.strip_prefix(ROOT)).unwrap_or_default().trim_end_matches('/')
    }

    pub fn is_at(&self, path: &str) -> bool {
        self.path() == path
    }

    /// Whether this screen is one of those below `path`.
    pub fn is_in(&self, path: &str) -> bool {
        self.path() == path
            || (!path.is_empty() && self.path().strip_prefix(path).is_some_and(|rest| rest.starts_with('/')))
    }

    /// The address of this screen with one parameter changed.
    pub fn with(&self, name: &str, value: impl ToString) -> String {
        let query = self.here.split_once('?').map_or("", |(_, query)| query);
        let others = form_urlencoded::parse(query.as_bytes()).filter(|(each, value)| each != name && !value.is_empty());
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(others)
            .append_pair(name, &value.to_string())
            .finish();
        format!("{}{}?{query}", self.root, self.path())
    }

    pub fn switch_to(&self, locale: &Locale) -> String {
        format!("{}/language?to={locale}&back={}", self.base(), escaped(&self.here))
    }

    pub fn show(&self, screen: &impl Template) -> Answer {
        let has_failed = self.notice.as_ref().is_some_and(|notice| notice.is_error) && self.optional("csrf").is_some();
        Ok(respond(if has_failed { StatusCode::BAD_REQUEST } else { StatusCode::OK }, screen))
    }

    /// For a form that is shown again as it was filled in.
    pub fn complain(&mut self, text: String) {
        self.notice = Some(Notice { text, is_error: true });
    }

    pub fn not_done(&self, why: &str) -> String {
        self.fill(self.words.not_done, why)
    }

    /// Where a form asks to return to, if that is within the console.
    pub fn back(&self) -> &str {
        let below = self.text("back").strip_prefix(ROOT).filter(|rest| rest.is_empty() || rest.starts_with(['/', '?']));
        below.filter(|rest| rest.bytes().all(|byte| byte.is_ascii_graphic())).unwrap_or_default()
    }

    /// Sends the browser to `path`, below the console's root, where it is told `notice`.
    pub fn go(&self, path: &str, notice: Option<Notice>) -> Response {
        if let Some(session) = &self.session {
            self.app.set_notice(session, notice);
        }
        Redirect::to(&format!("{}{path}", self.root)).into_response()
    }

    pub fn done(&self, path: &str, text: impl ToString) -> Answer {
        Ok(self.go(path, Some(Notice { text: text.to_string(), is_error: false })))
    }

    /// For an order that only a crawler carries out.
    pub fn ordered(&self, path: &str, text: impl ToString) -> Answer {
        let note = if self.has_crawler { "" } else { self.words.waits_for_crawler };
        self.done(path, text.to_string() + note)
    }

    pub fn fail(&self, failure: &Failure) -> Response {
        if self.optional("back").is_some() && self.session.is_some() {
            return self.go(self.back(), Some(Notice { text: self.not_done(&failure.message), is_error: true }));
        }
        respond(failure.status, &Failed { frame: self, failure })
    }

    pub fn turn_away(&self, status: StatusCode, message: &str) -> Response {
        respond(status, &Refusal { frame: self, message })
    }
}
