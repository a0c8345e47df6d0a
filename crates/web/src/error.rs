//! A request that cannot be answered: a status, and `{"error": "…"}`.

use std::io::Write;

use axum::Json;
use axum::extract::rejection::{BytesRejection, QueryRejection};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use souluo_engine::Error;

#[derive(Debug)]
pub struct Failure {
    pub status: StatusCode,
    pub message: String,
}

impl Failure {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, message: message.to_string() }
    }

    pub fn bad_request(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    /// The cause may name paths on the server, so it goes to the operator alone.
    pub fn internal(cause: &dyn std::fmt::Display) -> Self {
        // The log may be on a disk that is full.
        let _ = writeln!(std::io::stderr(), "error: {cause}");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the search engine has failed; its log says why")
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Search(souluo_search::Error::Refused(message)) => Self::bad_request(message),
            Error::Refused(_) | Error::LeftOut(_) => Self::bad_request(error),
            Error::IndexWithdrawn => Self::new(StatusCode::SERVICE_UNAVAILABLE, error),
            Error::NotFound(message) => Self::new(StatusCode::NOT_FOUND, message),
            Error::Conflict(message) | Error::HandedOver(message) => Self::new(StatusCode::CONFLICT, message),
            // Its cause names the cluster's nodes. The server's own polling tells the operator.
            error if error.is_outage() => Self::new(
                StatusCode::SERVICE_UNAVAILABLE,
                "the search engine cannot reach its data at the moment; try again shortly",
            ),
            other => Self::internal(&other),
        }
    }
}

impl From<QueryRejection> for Failure {
    fn from(rejection: QueryRejection) -> Self {
        Self::new(rejection.status(), rejection.body_text())
    }
}

impl From<BytesRejection> for Failure {
    fn from(rejection: BytesRejection) -> Self {
        Self::new(rejection.status(), rejection.body_text())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Json(serde_json::json!({"error": self.message}))).into_response()
    }
}
