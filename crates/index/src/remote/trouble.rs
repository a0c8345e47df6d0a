//! Reads a failed request: whether another try can help, and what to tell the operator.

use serde_json::Value;

use crate::Error;

pub const NO_SUCH_INDEX: &str = "index_not_found_exception";
/// In characters. A reason may quote a whole query.
const LONGEST_REASON: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// The node does not answer.
    Down,
    /// Its certificate is not accepted. Another node's may be.
    Untrusted,
    /// It answers, but cannot do the work now.
    Busy,
    Refused,
}

#[derive(Debug)]
pub struct Trouble {
    pub verdict: Verdict,
    pub status: u16,
    /// OpenSearch's name for the error.
    pub kind: String,
    pub text: String,
}

impl Trouble {
    pub fn new(verdict: Verdict, text: impl Into<String>) -> Self {
        Self { verdict, status: 0, kind: String::new(), text: text.into() }
    }

    pub fn unreadable() -> Self {
        Self::new(Verdict::Refused, "its answer is not one of OpenSearch")
    }

    pub fn of_connection(error: &reqwest::Error) -> Self {
        let causes = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
        let cause = causes.last().map(ToString::to_string).unwrap_or_default();
        match () {
            () if error.is_timeout() => Self::new(Verdict::Down, "no answer in time"),
            () if cause.contains("certificate") => {
                Self::new(Verdict::Untrusted, format!("{cause}; `index-ca` names further certificate authorities"))
            }
            () => Self::new(Verdict::Down, cause),
        }
    }

    /// Of a whole reply, or of one item of it.
    pub fn of_reply(status: u16, reply: &Value) -> Self {
        let error = &reply["error"];
        let kind = error["type"].as_str().unwrap_or_default();
        let reasons = [&error["root_cause"][0]["reason"], &error["reason"], error];
        let reason = reasons.into_iter().find_map(Value::as_str).unwrap_or_default();
        let reason: String = reason.chars().filter(|each| !each.is_control()).take(LONGEST_REASON).collect();
        let text = match status {
            401 => "it needs another user or password (401)".to_owned(),
            413 => "a request is larger than its `http.max_content_length`, or than a proxy allows (413)".to_owned(),
            _ => format!("{status} {kind} {reason}").trim_end().to_owned(),
        };
        // A block is lifted when a full disk has room again. An index is missing for a moment while an alias is switched.
        let may_pass = matches!(status, 408 | 429 | 500 | 502..=504)
            || matches!(kind, "cluster_block_exception" | "search_context_missing_exception" | NO_SUCH_INDEX);
        Self { verdict: if may_pass { Verdict::Busy } else { Verdict::Refused }, status, kind: kind.to_owned(), text }
    }

    /// Passes a reply that every shard had a part in.
    pub fn unless_whole(reply: Value) -> Result<Value, Self> {
        if reply.get("error").is_some() {
            return Err(Self::of_reply(status_of(&reply), &reply));
        }
        let shards = &reply["_shards"];
        let total = shards["total"].as_u64().ok_or_else(Self::unreadable)?;
        if shards["successful"] == total && shards["failed"] == 0 && reply["timed_out"] != true {
            return Ok(reply);
        }
        let reason = shards["failures"][0]["reason"]["type"].as_str().unwrap_or("no copy of them is ready");
        Err(Self::new(Verdict::Busy, format!("some shards did not answer: {reason}")))
    }
}

pub fn status_of(item: &Value) -> u16 {
    item["status"].as_u64().map_or(500, |status| status as u16)
}

pub fn unreadable() -> Error {
    Error::Refused(Trouble::unreadable().text)
}
