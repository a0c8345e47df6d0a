//! Tells visitors apart by their address, and takes their clicks.

use std::convert::Infallible;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::extract::rejection::QueryRejection;
use axum::extract::{ConnectInfo, FromRequestParts, Query, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::Deserialize;

use crate::error::Failure;
use crate::routes::App;

pub struct Visitor(pub IpAddr);

impl FromRequestParts<Arc<App>> for Visitor {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Infallible> {
        // The proxy appends the address that it saw. Those before it are the client's own claims.
        let forwarded =
            parts.headers.get_all("x-forwarded-for").iter().next_back().filter(|_| app.library.settings().behind_proxy);
        let forwarded = forwarded.and_then(|value| value.to_str().ok()?.rsplit(',').next()?.trim().parse().ok());
        let peer = parts.extensions.get::<ConnectInfo<SocketAddr>>().map(|peer| peer.ip());
        Ok(Self(forwarded.or(peer).unwrap_or(Ipv4Addr::UNSPECIFIED.into())))
    }
}

#[derive(Deserialize)]
pub struct Click {
    q: String,
    t: String,
}

pub async fn click(
    State(app): State<Arc<App>>,
    Visitor(address): Visitor,
    click: Result<Query<Click>, QueryRejection>,
) -> Result<StatusCode, Failure> {
    let Query(Click { q, t }) = click?;
    if app.library.note_click(&q, &t, address)? {
        Ok(StatusCode::NO_CONTENT)
    } else {
        Err(Failure::bad_request("this click address is not valid, or has expired"))
    }
}
