//! Who sends a request, in which language, and under which name they know this server.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::header::{self, AsHeaderName};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use souluo_model::Locale;
use souluo_search::Clearance;

use crate::app::App;
use crate::client::peer;

pub const LANGUAGE_COOKIE: &str = "souluo_language";

#[derive(Clone, Copy)]
pub struct Visit {
    pub address: IpAddr,
    pub locale: Locale,
    pub clearance: Clearance,
}

impl Visit {
    pub fn has_token(&self) -> bool {
        self.clearance == Clearance::Token
    }
}

/// The scheme, host and port in the visitor's address bar, for the places where a link must be whole.
pub struct Origin(pub String);

impl FromRequestParts<Arc<App>> for Visit {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Infallible> {
        Ok(Self {
            address: app.client_address(&parts.headers, &parts.extensions),
            locale: locale(&parts.headers),
            clearance: app.clearance(&parts.headers, &parts.extensions),
        })
    }
}

impl FromRequestParts<Arc<App>> for Origin {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Infallible> {
        if let Some(url) = &app.settings().public_url {
            return Ok(Self(url.origin()));
        }
        let is_proxied = app.trusts(peer(&parts.extensions));
        let forwarded = |name| items(&parts.headers, name, ',').next().filter(|_| is_proxied);
        let scheme = forwarded("x-forwarded-proto").filter(|&scheme| scheme == "https").unwrap_or("http");
        let host = forwarded("x-forwarded-host").or_else(|| items(&parts.headers, header::HOST, ',').next());
        let host = host.filter(|host| host.parse::<Authority>().is_ok() && !host.contains('@'));
        Ok(Self(format!("{scheme}://{}", host.unwrap_or("localhost"))))
    }
}

/// The items of a header that is a list, over all its lines.
pub fn items(headers: &HeaderMap, name: impl AsHeaderName, separator: char) -> impl DoubleEndedIterator<Item = &str> {
    // One item in another encoding, such as a neighbouring site's cookie, must not hide the others.
    let lines = headers.get_all(name).into_iter();
    let items = lines.flat_map(move |line| line.as_bytes().split(move |&byte| char::from(byte) == separator));
    items.filter_map(|item| Some(std::str::from_utf8(item).ok()?.trim()))
}

pub fn cookies<'a>(headers: &'a HeaderMap, name: &'a str) -> impl Iterator<Item = &'a str> {
    items(headers, header::COOKIE, ';').filter_map(move |pair| pair.strip_prefix(name)?.strip_prefix('='))
}

/// The visitor's choice, or the browser's. Chinese, unless the browser names languages and none of ours.
fn locale(headers: &HeaderMap) -> Locale {
    let weighted = |item: &str| {
        let (tag, weight) = item.split_once(';').unwrap_or((item, "q=1"));
        let weight = weight.trim().strip_prefix("q=")?.parse::<f32>().ok().filter(|&weight| weight > 0.0)?;
        Some((if tag == "*" { Locale::Simplified } else { Locale::of_tag(tag)? }, weight))
    };
    let chosen = cookies(headers, LANGUAGE_COOKIE).find_map(Locale::of_tag);
    chosen.unwrap_or_else(|| {
        let wanted = items(headers, header::ACCEPT_LANGUAGE, ',').filter_map(weighted);
        let other = if headers.contains_key(header::ACCEPT_LANGUAGE) { Locale::English } else { Locale::Simplified };
        wanted.min_by(|(_, a), (_, b)| b.total_cmp(a)).map_or(other, |(locale, _)| locale)
    })
}
