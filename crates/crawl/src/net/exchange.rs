//! One request and its response, within limits of size and time.

use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{COOKIE, HeaderMap, HeaderValue, IF_MODIFIED_SINCE, IF_NONE_MATCH};
use souluo_model::{Capture, CaptureKind, Cause, Headers, PageUrl, Reason, Timestamp};
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{Instant, timeout_at};

use super::Network;

/// A download earns a second for each this many bytes, so a large file on a slow line gets through and a trickle does not.
const SLOWEST_BYTES_PER_SECOND: f64 = 32_768.0;
/// A body this large needs one of the few permits for large bodies.
const LARGE_BODY: usize = 2 << 20;
/// Error pages and redirects say nothing that is used.
const MOST_BYTES_OF_NO_PAGE: usize = 16 << 10;
/// Redirects to the same page that are followed at once.
const MOST_BOUNCES: usize = 2;

#[derive(Debug, Clone, Default)]
pub struct Ask {
    pub etag: Option<String>,
    pub last_modified: Option<String>,
    pub most_bytes: usize,
    /// Whether a longer body is cut off. Otherwise it is refused.
    pub may_be_cut: bool,
    /// Whether to refuse images, scripts and the like before downloading them, and to hold text to its lower limit.
    pub is_for_page: bool,
    /// Whether to go without the operator's credentials, because a stranger chose the URL.
    pub is_anonymous: bool,
}

impl Ask {
    pub fn head_of(most_bytes: usize) -> Self {
        Self { most_bytes, may_be_cut: true, ..Self::default() }
    }
}

/// `None` if the capture is no redirect.
pub fn redirect_target(capture: &Capture) -> Option<Result<PageUrl, Cause>> {
    matches!(capture.status, 301 | 302 | 303 | 307 | 308).then(|| {
        let location = location(&capture.headers).ok_or_else(|| Reason::BadRedirect.because("it names no target"))?;
        capture.url.join(&location).map_err(|why| Reason::BadRedirect.because(why))
    })
}

/// RFC 9110, section 10.2.3: seconds, or a date.
pub fn retry_after(capture: &Capture) -> Option<Duration> {
    let value = capture.headers.get("retry-after")?;
    let until_date = || Timestamp::parse_rfc2822(value).map(|date| date.since(capture.fetched));
    value.parse::<u32>().ok().map(|seconds| Duration::from_secs(seconds.into())).or_else(until_date)
}

/// Bytes outside ASCII are escaped as they are, since they may be in any encoding.
fn location(headers: &Headers) -> Option<String> {
    let escaped = |&byte: &u8| if byte.is_ascii() { char::from(byte).to_string() } else { format!("%{byte:02X}") };
    Some(headers.all("location").next()?.iter().map(escaped).collect())
}

impl Network {
    /// Leaves redirects to the caller, except those back to the same page: servers use them to hand out a session.
    /// The permit, if there is one, must be kept for as long as the body.
    pub(crate) async fn get(&self, url: &PageUrl, ask: &Ask) -> Result<(Capture, Option<OwnedSemaphorePermit>), Cause> {
        let resolved = self.vet(url).await?;
        let (mut spelled, mut session) = (url.as_url().clone(), Vec::new());
        for _ in 0..=MOST_BOUNCES {
            let (mut capture, permit) = self.exchange(url, spelled.clone(), &session, ask).await?;
            // Through a proxy, all that tells an internal page from a public one is what its name resolves to here.
            capture.ip = capture.ip.or(resolved);
            if redirect_target(&capture).is_none_or(|target| target.as_ref() != Ok(url)) {
                return Ok((capture, permit));
            }
            let cookies =
                capture.headers.all("set-cookie").filter_map(|cookie| cookie.split(|&byte| byte == b';').next());
            let cookies = cookies.collect::<Vec<_>>().join(&b"; "[..]);
            let mut next =
                location(&capture.headers).and_then(|location| spelled.join(&location).ok()).unwrap_or(spelled.clone());
            let _ = (next.set_password(None), next.set_username(""));
            if next.origin() != spelled.origin() || (next == spelled && cookies.is_empty()) {
                break;
            }
            (spelled, session) = (next, cookies);
        }
        Err(Reason::BadRedirect.because("it redirects to itself"))
    }

    pub(crate) async fn room_for_large_body(&self) -> Option<OwnedSemaphorePermit> {
        Arc::clone(&self.large_bodies).acquire_owned().await.ok()
    }

    async fn exchange(
        &self,
        url: &PageUrl,
        spelled: url::Url,
        session: &[u8],
        ask: &Ask,
    ) -> Result<(Capture, Option<OwnedSemaphorePermit>), Cause> {
        let rules = self.rules();
        let rule = rules.rule(url);
        let allowed = Some(rule.settings.allow_net.as_deref().unwrap_or_default()).filter(|_| !rules.is_named(url));
        let client =
            self.clients.get(&rule.access.route, allowed, spelled.scheme() == "https", &self.dns).map_err(failure)?;
        let has_credentials = !ask.is_anonymous && rules.may_get_credentials(url);
        let mut headers = rule.access.headers.clone();
        add_validators(ask, session, &mut headers);
        if has_credentials {
            headers.extend(rule.access.credentials.clone());
        }

        let mut deadline = Instant::now() + self.timeout;
        let too_slow = |_| Reason::Timeout.because(format!("over {} s", self.timeout.as_secs_f32()));
        let sent = client.get(spelled).headers(headers).send();
        let mut response = timeout_at(deadline, sent).await.map_err(too_slow)?.map_err(failure)?;
        let mut capture = Capture {
            url: url.clone(),
            kind: CaptureKind::Response,
            fetched: Timestamp::now(),
            ip: response.remote_addr().map(|address| address.ip()).filter(|_| !rule.access.has_proxy()),
            status: response.status().as_u16(),
            headers: Headers::default(),
            body: bytes::Bytes::new(),
            is_private: rules.is_private(url),
        };
        response.headers().iter().for_each(|(name, value)| capture.headers.push(name.as_str(), value.as_bytes()));
        let is_page = response.status().is_success();
        if is_page && ask.is_for_page && !souluo_extract::may_be_readable(&capture.headers.media_type()) {
            return Err(Reason::UnsupportedType.because(capture.headers.media_type()));
        }
        let (most_bytes, may_be_cut) = if is_page {
            (
                ask.most_bytes.min(if ask.is_for_page {
                    souluo_extract::most_bytes(&capture.headers.media_type())
                } else {
                    usize::MAX
                }),
                ask.may_be_cut,
            )
        } else {
            (MOST_BYTES_OF_NO_PAGE, true)
        };
        let too_large = || Reason::TooLarge.because(format!("over {} MB", most_bytes >> 20));
        let announced = response.content_length().unwrap_or(0) as usize;
        if announced > most_bytes && !may_be_cut {
            return Err(too_large());
        }

        let (mut body, mut permit) = (Vec::with_capacity(announced.min(most_bytes).min(LARGE_BODY)), None);
        loop {
            let chunk = match timeout_at(deadline, response.chunk())
                .await
                .map_err(too_slow)
                .and_then(|chunk| chunk.map_err(failure))
            {
                Ok(Some(chunk)) => chunk,
                Err(cause) if is_page => return Err(cause),
                _ => break,
            };
            body.extend_from_slice(&chunk);
            deadline += Duration::from_secs_f64(chunk.len() as f64 / SLOWEST_BYTES_PER_SECOND);
            if body.len() > most_bytes {
                if !may_be_cut {
                    return Err(too_large());
                }
                body.truncate(most_bytes);
                break;
            }
            if body.len() > LARGE_BODY && permit.is_none() {
                let waiting_since = Instant::now();
                permit = self.room_for_large_body().await;
                deadline += waiting_since.elapsed();
            }
        }
        capture.body = body.into();
        Ok((capture, permit))
    }
}

fn add_validators(ask: &Ask, session: &[u8], headers: &mut HeaderMap) {
    let values =
        [ask.etag.as_ref().map(String::as_bytes), ask.last_modified.as_ref().map(String::as_bytes), Some(session)];
    for (name, value) in [IF_NONE_MATCH, IF_MODIFIED_SINCE, COOKIE].into_iter().zip(values) {
        if let Some(value) =
            value.filter(|value| !value.is_empty()).and_then(|value| HeaderValue::from_bytes(value).ok())
        {
            headers.insert(name, value);
        }
    }
}

/// The innermost error is the one that says what happened.
fn failure(error: reqwest::Error) -> Cause {
    let error = error.without_url();
    let mut innermost: &(dyn std::error::Error + 'static) = &error;
    loop {
        // `io::Error::source` skips the error that it wraps.
        let wrapped = innermost.downcast_ref::<std::io::Error>().and_then(std::io::Error::get_ref);
        match wrapped.map(|inner| inner as &(dyn std::error::Error + 'static)).or_else(|| innermost.source()) {
            Some(inner) => innermost = inner,
            None => break,
        }
    }
    match innermost.downcast_ref::<rustls::Error>() {
        Some(rustls::Error::InvalidCertificate(rustls::CertificateError::UnknownIssuer)) => {
            Reason::Tls.because("the certificate's issuer is unknown; the setting `extra-ca` adds one")
        }
        Some(
            rustls::Error::PeerIncompatible(_)
            | rustls::Error::AlertReceived(rustls::AlertDescription::ProtocolVersion),
        ) => Reason::Tls.because("the server may offer only TLS 1.0 or 1.1, which are not supported"),
        Some(other) => Reason::Tls.because(other),
        None => Reason::Connection.because(innermost),
    }
}
