//! How to reach a site: the headers, credentials, proxy and certificates of its settings, checked once.

use std::sync::Arc;

use reqwest::header::{
    ACCEPT, ACCEPT_ENCODING, ACCEPT_LANGUAGE, AUTHORIZATION, COOKIE, FROM, HeaderMap, HeaderName, HeaderValue, REFERER,
    USER_AGENT,
};

use crate::{Error, Result, SiteSettings};

const DEFAULT_USER_AGENT: &str = concat!("Mozilla/5.0 (compatible; Souluo/", env!("CARGO_PKG_VERSION"), ")");

#[derive(Debug)]
pub struct Access {
    pub headers: HeaderMap,
    /// Marked as sensitive, so that no debug output shows them.
    pub credentials: HeaderMap,
    pub route: Route,
}

/// What a client must be built with.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Route {
    pub proxy: Option<String>,
    /// PEM.
    pub extra_ca: Option<Arc<[u8]>>,
}

impl std::fmt::Debug for Route {
    /// A proxy's URL may hold a password.
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Route").finish_non_exhaustive()
    }
}

fn refuse(name: &'static str, why: impl ToString) -> Error {
    Error::Setting { name, why: why.to_string() }
}

fn value(setting: &'static str, text: &str) -> Result<HeaderValue> {
    HeaderValue::from_bytes(text.trim().as_bytes())
        .map_err(|_| refuse(setting, "it holds a line break or control character"))
}

impl Access {
    pub fn new(settings: &SiteSettings) -> Result<Self> {
        let (mut headers, mut credentials) = (HeaderMap::new(), HeaderMap::new());
        headers.insert(USER_AGENT, value("user-agent", settings.user_agent.as_deref().unwrap_or(DEFAULT_USER_AGENT))?);
        headers.insert(ACCEPT, HeaderValue::from_static("text/html,application/xhtml+xml,*/*;q=0.8"));
        headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("gzip, deflate, br, zstd"));
        for (name, text) in settings.headers.iter().flatten() {
            let name =
                HeaderName::try_from(name).map_err(|_| refuse("headers", format!("`{name}` is no header name")))?;
            // Any other header may be a key of some kind, so it is treated as one.
            let is_harmless = [ACCEPT, ACCEPT_LANGUAGE, FROM, REFERER, USER_AGENT].contains(&name);
            if is_harmless { &mut headers } else { &mut credentials }.insert(name, value("headers", text)?);
        }
        if let Some(cookie) = &settings.cookie {
            credentials.insert(COOKIE, value("cookie", cookie)?);
        }
        if let Some(login) = &settings.basic_auth {
            let login = Some(login)
                .filter(|login| login.contains(':'))
                .ok_or_else(|| refuse("basic-auth", "write it as user:password"))?;
            credentials.insert(
                AUTHORIZATION,
                value("basic-auth", &format!("Basic {}", data_encoding::BASE64.encode(login.as_bytes())))?,
            );
        }
        credentials.values_mut().for_each(|value| value.set_sensitive(true));
        Ok(Self { headers, credentials, route: Route::new(settings)? })
    }

    pub fn has_proxy(&self) -> bool {
        self.route.proxy.is_some()
    }
}

impl Route {
    fn new(settings: &SiteSettings) -> Result<Self> {
        // An empty proxy takes one site off the proxy of all sites.
        let proxy = settings.proxy.clone().filter(|proxy| !proxy.is_empty());
        if proxy
            .as_ref()
            .is_some_and(|proxy| !url::Url::parse(proxy).is_ok_and(|url| matches!(url.scheme(), "http" | "https")))
        {
            return Err(refuse("proxy", "it must be an http:// or https:// URL"));
        }
        let read = |path: &std::path::PathBuf| {
            let pem = std::fs::read(path)
                .map_err(|error| refuse("extra-ca", format!("cannot read {}: {error}", path.display())))?;
            match reqwest::Certificate::from_pem_bundle(&pem) {
                Ok(certificates) if !certificates.is_empty() => Ok(pem.into()),
                _ => Err(refuse("extra-ca", format!("{} holds no PEM certificate", path.display()))),
            }
        };
        Ok(Self { proxy, extra_ca: settings.extra_ca.as_ref().map(read).transpose()? })
    }
}
