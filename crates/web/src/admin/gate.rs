//! What stands before the console and its API: the Host check, the origin check, the token or a session, and CSRF.

use std::net::IpAddr;
use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use souluo_engine::tokens_match;

use super::frame::Frame;
use super::sessions::Session;
use super::{API_ROOT, ROOT};
use crate::app::App;
use crate::error::Failure;
use crate::html::escaped;
use crate::routes::MAX_BODY_BYTES;
use crate::visit::{Origin, cookies};

const LOGIN: &str = "/admin/login";
const PRIVATE: [(&str, &str); 5] = [
    ("cache-control", "no-store"),
    ("x-frame-options", "DENY"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-robots-tag", "noindex"),
];

enum Refusal {
    Host,
    Origin,
    Token,
    Csrf,
    TooLarge,
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

fn host(headers: &HeaderMap) -> Option<Authority> {
    text(headers, "host").filter(|host| !host.contains('@'))?.parse().ok()
}

/// Cookies know no ports, so two servers on one host would sign each other out.
fn cookie_name(headers: &HeaderMap) -> String {
    format!(
        "souluo_console{}",
        host(headers).and_then(|host| host.port_u16()).map(|port| format!("_{port}")).unwrap_or_default()
    )
}

impl App {
    pub(super) fn is_admin_token(&self, given: &str) -> bool {
        tokens_match(&self.tokens[1], given.trim())
    }

    /// Whoever owns a domain can point it at this server, and their pages would then be of its origin.
    fn is_own_host(&self, headers: &HeaderMap) -> bool {
        host(headers).is_some_and(|host| {
            let name = host.host().trim_end_matches('.');
            name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
                || name.eq_ignore_ascii_case("localhost")
                || self.settings().public_url.as_ref().is_some_and(|url| name.eq_ignore_ascii_case(url.host()))
        })
    }

    /// With `None`, they end the session in the browser. They go to no route that visitors use.
    pub(super) fn session_cookies(
        &self,
        headers: &HeaderMap,
        origin: &Origin,
        session: Option<&Session>,
    ) -> [(HeaderName, String); 2] {
        let (name, value) = (cookie_name(headers), session.map_or("; Max-Age=0", |session| &session.id));
        // The console may also be reached by its IP address, and then without TLS.
        let is_secure = text(headers, "origin").map_or_else(
            || host(headers).is_some_and(|host| origin.0.strip_prefix("https://") == Some(host.as_str())),
            |sender| sender.starts_with("https:"),
        );
        let secure = if is_secure { "; Secure" } else { "" };
        let cookie = |path| format!("{name}={value}; Path={}{path}; HttpOnly; SameSite=Lax{secure}", self.base_path());
        [ROOT, API_ROOT].map(|path| (header::SET_COOKIE, cookie(path)))
    }
}

/// Following a link is all that another site's page may do. Programs send neither header.
fn is_from_elsewhere(parts: &Parts, own: &Origin) -> bool {
    let headers = &parts.headers;
    match (text(headers, "sec-fetch-site"), text(headers, "origin")) {
        (Some("same-origin" | "none"), _) | (None, None) => false,
        (Some(_), _) => !(parts.method.is_safe() && text(headers, "sec-fetch-dest") == Some("document")),
        (None, Some(origin)) => {
            origin != own.0 && origin.split_once("://").map(|(_, rest)| rest) != text(headers, "host")
        }
    }
}

/// Leaves the session, if there is one, in the request's extensions.
async fn check(app: &Arc<App>, parts: &mut Parts, body: Body) -> Result<Body, Refusal> {
    let Ok(own) = Origin::from_request_parts(parts, app).await;
    if !app.is_own_host(&parts.headers) {
        return Err(Refusal::Host);
    }
    if is_from_elsewhere(parts, &own) {
        return Err(Refusal::Origin);
    }
    let bearer = text(&parts.headers, "authorization").and_then(|value| value.split_once(' '));
    let has_token =
        bearer.is_some_and(|(scheme, token)| scheme.eq_ignore_ascii_case("bearer") && app.is_admin_token(token));
    if has_token || parts.uri.path() == LOGIN {
        return Ok(body);
    }
    let name = cookie_name(&parts.headers);
    // A browser sends one for each path that it has one for, and each costs a query.
    let found = cookies(&parts.headers, &name).take(4).find_map(|id| app.find_session(id).ok().flatten());
    let session = found.ok_or(Refusal::Token)?;
    parts.extensions.insert(Arc::clone(&session));
    if parts.method.is_safe()
        || text(&parts.headers, "x-csrf-token").is_some_and(|given| tokens_match(&session.csrf, given))
    {
        return Ok(body);
    }
    let form = to_bytes(body, MAX_BODY_BYTES).await.map_err(|_| Refusal::TooLarge)?;
    let is_ours =
        url::form_urlencoded::parse(&form).any(|(name, given)| name == "csrf" && tokens_match(&session.csrf, &given));
    if is_ours { Ok(form.into()) } else { Err(Refusal::Csrf) }
}

async fn refuse(app: &Arc<App>, parts: &mut Parts, refusal: Refusal) -> Response {
    let (status, texts) = match refusal {
        Refusal::Host => (
            StatusCode::FORBIDDEN,
            [
                "控制台只接受 IP 地址、localhost 和设置项 public-url 中的主机名。要用这个域名访问，请在 souluo.toml 中设置 public-url。",
                "主控台只接受 IP 位址、localhost 和設定 public-url 中的主機名稱。要用這個網域造訪，請在 souluo.toml 中設定 public-url。",
                "The console answers only at an IP address, at localhost, and at the host of the setting public-url. To use this name, set public-url in souluo.toml.",
            ],
        ),
        Refusal::Origin => (
            StatusCode::FORBIDDEN,
            [
                "控制台不接受来自其他网站的请求。如果前面有反向代理，请在 souluo.toml 中设置 public-url。",
                "主控台不接受來自其他網站的請求。如果前面有反向代理，請在 souluo.toml 中設定 public-url。",
                "The console takes no request from another origin. Behind a proxy, set public-url in souluo.toml.",
            ],
        ),
        Refusal::Token => (
            StatusCode::UNAUTHORIZED,
            [
                "请以 Authorization: Bearer 发送 admin.token 中的令牌。",
                "請以 Authorization: Bearer 傳送 admin.token 中的權杖。",
                "Send the token in admin.token as Authorization: Bearer.",
            ],
        ),
        Refusal::Csrf => (
            StatusCode::FORBIDDEN,
            [
                "这个表单已过期，什么都没有改动。请返回，刷新后重试。",
                "這個表單已過期，什麼都沒有改動。請返回，重新整理後重試。",
                "This form has expired, and nothing was changed. Go back, reload and try again.",
            ],
        ),
        Refusal::TooLarge => (
            StatusCode::PAYLOAD_TOO_LARGE,
            ["提交的内容超过 4 MB。", "提交的內容超過 4 MB。", "What was sent is larger than 4 MB."],
        ),
    };
    let Ok(frame) = Frame::from_request_parts(parts, app).await;
    if parts.uri.path().starts_with(API_ROOT) {
        let challenge = (status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (challenge, Failure::new(status, souluo_model::Locale::English.pick(texts))).into_response()
    } else if status == StatusCode::UNAUTHORIZED {
        let back = if parts.method.is_safe() { &frame.here } else { ROOT };
        Redirect::to(&format!("{}{LOGIN}?back={}", app.base_path(), escaped(back))).into_response()
    } else {
        frame.turn_away(status, frame.locale.pick(texts))
    }
}

pub async fn admit(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let (mut parts, body) = request.into_parts();
    let mut response = match check(&app, &mut parts, body).await {
        Ok(body) => next.run(Request::from_parts(parts, body)).await,
        Err(refusal) => refuse(&app, &mut parts, refusal).await,
    };
    for (name, value) in PRIVATE {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
