//! MCP's Streamable HTTP. Every reply is one JSON body, and there are no sessions or streams.

use std::borrow::Cow;
use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::extract::rejection::BytesRejection;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::Value;
use url::{Host, Url};

use super::{
    Call, Fault, HANDSHAKE_VERSIONS, HEADER_MISMATCH, INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND, Responder,
    STATELESS_VERSIONS, VERSION_KEY,
};
use crate::app::App;
use crate::error::Failure;
use crate::protocols::openapi::Api;
use crate::visit::{Origin, Visit};

const VERSION_HEADER: &str = "mcp-protocol-version";

pub async fn post(
    State(app): State<Arc<App>>,
    visit: Visit,
    Origin(own): Origin,
    headers: HeaderMap,
    body: Result<Bytes, BytesRejection>,
) -> Result<Response, Failure> {
    let is_named = app.settings().public_url.is_some();
    let mut origins = headers.get_all(header::ORIGIN).into_iter();
    if !origins.all(|origin| origin.to_str().is_ok_and(|origin| is_trusted(origin, &own, is_named))) {
        let fault =
            Fault::new(INVALID_REQUEST, "pages of this origin may not call; set public-url if it is this server's");
        return Ok((StatusCode::FORBIDDEN, Json(fault.reply_to(&Value::Null))).into_response());
    }
    let body = body?;
    app.run(move |library| {
        let responder = Responder { library, clearance: visit.clearance, admit: &|call| admit(call, &headers) };
        Ok(match responder.reply(&body) {
            Some(reply) => (status(&reply, &headers), Json(reply)).into_response(),
            None => StatusCode::ACCEPTED.into_response(),
        })
    })
    .await
}

/// A site that points its own name at this server also sends that name as `Host`. So a match with the request's
/// host counts only for a number, or for the name that the operator has set.
fn is_trusted(origin: &str, own: &str, is_named: bool) -> bool {
    match Url::parse(origin).ok().as_ref().and_then(Url::host) {
        Some(Host::Domain(name)) => name == "localhost" || (is_named && origin == own),
        Some(Host::Ipv4(address)) => address.is_loopback() || origin == own,
        Some(Host::Ipv6(address)) => address.is_loopback() || origin == own,
        None => false,
    }
}

/// A header's value, which may be wrapped as `=?base64?…?=`.
fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<Cow<'a, str>> {
    let value = headers.get(name)?.to_str().ok()?;
    let Some(wrapped) = value.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) else {
        return Some(value.into());
    };
    String::from_utf8(data_encoding::BASE64.decode(wrapped.as_bytes()).ok()?).ok().map(Cow::Owned)
}

/// Gateways act on the headers, so these must say what the body says.
fn admit(call: &Call, headers: &HeaderMap) -> Result<(), Fault> {
    let Some(version) = call.version() else {
        return match text(headers, VERSION_HEADER).as_deref().filter(|_| call.method != "initialize") {
            Some(version) if STATELESS_VERSIONS.contains(&version) => {
                Err(Fault::new(INVALID_PARAMS, format!("_meta lacks {VERSION_KEY}")))
            }
            Some(version) if !HANDSHAKE_VERSIONS.contains(&version) => Err(Fault::unsupported(version)),
            _ => Ok(()),
        };
    };
    let tool = call.params["name"].as_str().filter(|_| call.method == "tools/call");
    let mirrored =
        [(VERSION_HEADER, version), ("mcp-method", call.method)].into_iter().chain(tool.map(|tool| ("mcp-name", tool)));
    for (name, value) in mirrored {
        if text(headers, name).as_deref() != Some(value) {
            return Err(Fault::new(HEADER_MISMATCH, format!("the header {name} must be `{value}`, as in the body")));
        }
    }
    Ok(())
}

/// Clients of the handshake versions read a method's own error only from a 200, and take a 404 for a lost session.
fn status(reply: &Value, headers: &HeaderMap) -> StatusCode {
    let is_stateless = text(headers, VERSION_HEADER).is_some_and(|version| STATELESS_VERSIONS.contains(&&*version));
    match reply["error"]["code"].as_i64().map(|code| code as i32) {
        None => StatusCode::OK,
        Some(METHOD_NOT_FOUND | INVALID_PARAMS) if !is_stateless => StatusCode::OK,
        Some(METHOD_NOT_FOUND) => StatusCode::NOT_FOUND,
        Some(_) => StatusCode::BAD_REQUEST,
    }
}

pub fn describe(api: &mut Api) {
    api.operation(
        "POST /mcp",
        "mcp",
        "Send a JSON-RPC message of the Model Context Protocol, which has the tools `search` and `read`",
    )
    .body::<serde_json::Map<String, Value>>("application/json")
    .returns::<Value>(200, "The JSON-RPC reply")
    .returns_nothing(202, "The message was a notification")
    .returns::<Value>(400, "A JSON-RPC error: the message or its headers are malformed")
    .returns::<Value>(403, "A JSON-RPC error: pages of this origin may not call")
    .returns::<Value>(404, "A JSON-RPC error: there is no such method");
}
