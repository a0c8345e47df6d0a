//! One visit to a page: the fetch, what its status means, and rendering if the page needs it.

use std::sync::Arc;
use std::time::Duration;

use souluo_extract::{MAX_DOCUMENT_BYTES, MAX_SITEMAP_BYTES};
use souluo_model::{Capture, Cause, Reason, Timestamp};
use souluo_store::Role;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::Instant;

use super::host::Shared;
use super::pace::Answer;
use super::{Context, Delivery, Fetched};
use crate::Request;
use crate::net::{Ask, read_local, redirect_target};

pub struct Visit {
    pub context: Arc<Context>,
    pub host: Arc<Shared>,
    pub request: Request,
    pub is_counted: bool,
}

impl Delivery {
    pub(super) fn failed(request: Request, cause: Cause) -> Self {
        Self { request, outcome: Err(cause), was_counted: false, retry_after: None, permits: Vec::new() }
    }
}

impl Visit {
    /// `turn` holds the host's and the crawler's connection.
    pub async fn run(self, turn: impl Send, backlog: OwnedSemaphorePermit) {
        let (started, mut permits) = (Instant::now(), vec![backlog]);
        let fetched = self.fetch().await.map(|(capture, permit)| {
            permits.extend(permit);
            capture
        });
        let answer = match &fetched {
            Ok(capture) if matches!(capture.status, 429 | 503) => Answer::Busy(retry_after(capture)),
            Ok(capture) if capture.status >= 500 => self.failure(),
            Err(cause) if cause.reason.is_transient() => self.failure(),
            // A large file is slow without the server being so.
            Ok(capture) if capture.body.len() < 1 << 19 => Answer::Served(started.elapsed()),
            _ => Answer::Neutral,
        };
        self.host.pace().answered(answer, Instant::now());
        let mut outcome = fetched.and_then(|capture| Fetched::of(capture, self.request.is_conditional()));
        let rules = self.context.network.rules();
        if let Ok(Fetched::Content { capture, rendered }) = &mut outcome
            && self.request.role == Role::Page
            && !capture.url.is_file()
            && rules.rule(&capture.url).renders()
        {
            *rendered = self
                .context
                .renderer
                .render_if_needed(capture, &self.context.network, &self.host.rendering)
                .await
                .map(Box::new);
        }
        drop(turn);
        let retry_after = if let Answer::Busy(wait) = answer { wait } else { None };
        (self.context.deliver)(Delivery {
            request: self.request,
            outcome,
            was_counted: self.is_counted,
            retry_after,
            permits,
        });
    }

    fn failure(&self) -> Answer {
        if self.request.is_retry { Answer::Neutral } else { Answer::Failed }
    }

    async fn fetch(&self) -> Result<(Capture, Option<OwnedSemaphorePermit>), Cause> {
        let Request { url, role, etag, last_modified, .. } = &self.request;
        let is_listing = matches!(role, Role::Sitemap | Role::Feed);
        let most_bytes = if is_listing { MAX_SITEMAP_BYTES } else { MAX_DOCUMENT_BYTES };
        if url.is_file() {
            let (url, rules) = (url.clone(), self.context.network.rules());
            let read = tokio::task::spawn_blocking(move || read_local(&url, &rules, most_bytes)).await;
            return read.map_err(|error| Reason::Unreadable.because(error))?.map(|capture| (capture, None));
        }
        let ask = Ask {
            etag: etag.clone(),
            last_modified: last_modified.clone(),
            most_bytes,
            may_be_cut: false,
            is_for_page: !is_listing,
        };
        self.context.network.get(url, &ask).await
    }
}

impl Fetched {
    /// What a response means. `was_conditional` says whether a 304 was possible.
    pub fn of(capture: Capture, was_conditional: bool) -> Result<Self, Cause> {
        if let Some(target) = redirect_target(&capture) {
            return Ok(Self::Redirect { target: target?, capture });
        }
        let reason = match capture.status {
            200 | 203 => return Ok(Self::Content { capture, rendered: None }),
            304 if was_conditional => return Ok(Self::Unchanged),
            404 | 410 => Reason::NotFound,
            408 | 425 | 429 | 500.. => Reason::ServerError,
            _ => Reason::Refused,
        };
        Err(reason.because(format!("HTTP {}", capture.status)))
    }
}

/// RFC 9110, section 10.2.3: seconds, or a date.
fn retry_after(capture: &Capture) -> Option<Duration> {
    let value = capture.headers.get("retry-after")?;
    let until_date = || Timestamp::parse_rfc2822(value).map(|date| date.since(capture.fetched));
    value.parse::<u32>().ok().map(|seconds| Duration::from_secs(seconds.into())).or_else(until_date)
}
