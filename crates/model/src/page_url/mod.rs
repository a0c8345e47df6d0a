//! URLs in one spelling, so that a page that is linked in several ways is fetched once.

mod tidy;

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use url::{Position, Url};

use self::tidy::{tidy_path, tidy_query};
use crate::{PageId, SiteId};

/// Longer URLs are data or traps; browsers and servers have long agreed on about this much.
pub const MAX_URL_BYTES: usize = 2048;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum UrlError {
    #[error("{0}")]
    Malformed(#[from] url::ParseError),
    #[error("the scheme `{0}` is not http or https")]
    Scheme(String),
    #[error("it is longer than {MAX_URL_BYTES} bytes")]
    TooLong,
}

/// A normalised `http`, `https` or `file` URL, without fragment, credentials or tracking parameters.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct PageUrl {
    url: Url,
    id: PageId,
}

impl PageUrl {
    pub fn parse(text: &str) -> Result<Self, UrlError> {
        Self::new(Url::parse(text)?)
    }

    pub fn new(mut url: Url) -> Result<Self, UrlError> {
        if !matches!(url.scheme(), "http" | "https" | "file") {
            return Err(UrlError::Scheme(url.scheme().to_owned()));
        }
        url.set_fragment(None);
        if !url.username().is_empty() || url.password().is_some() {
            // Both fail only on URLs that cannot carry credentials.
            let _ = (url.set_password(None), url.set_username(""));
        }
        if let Some(host) = url.domain().filter(|host| host.ends_with('.')) {
            let host = host.trim_end_matches('.').to_owned();
            url.set_host(Some(&host))?;
        }
        if url.as_str().len() > 4 * MAX_URL_BYTES {
            return Err(UrlError::TooLong);
        }
        // One change can uncover the next, and the result must be its own normal form.
        while let Some(path) = tidy_path(url.path()).filter(|path| path != url.path()) {
            url.set_path(&path);
        }
        if let Some(query) = url.query().map(tidy_query) {
            url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
        }
        if url.as_str().len() > MAX_URL_BYTES {
            return Err(UrlError::TooLong);
        }
        Ok(Self { id: PageId::of(url.as_str()), url })
    }

    /// Accepts `target` as the end of a link or redirect from this page. The web never leads to local files.
    pub fn link_to(&self, target: Url) -> Result<Self, UrlError> {
        if target.scheme() == "file" && !self.is_file() {
            return Err(UrlError::Scheme("file".to_owned()));
        }
        Self::new(target)
    }

    /// Resolves a reference that this page makes.
    pub fn join(&self, reference: &str) -> Result<Self, UrlError> {
        self.link_to(self.url.join(reference)?)
    }

    pub fn id(&self) -> PageId {
        self.id
    }

    pub fn site(&self) -> SiteId {
        SiteId::of(self.origin())
    }

    /// Scheme, host and port, as in `https://example.com:8443`.
    pub fn origin(&self) -> &str {
        &self.url[..Position::BeforePath]
    }

    /// Empty for a local file.
    pub fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default()
    }

    pub fn path(&self) -> &str {
        self.url.path()
    }

    pub fn path_and_query(&self) -> &str {
        &self.url[Position::BeforePath..]
    }

    /// The last part of the path, as a person would read it.
    pub fn file_name(&self) -> Cow<'_, str> {
        readable(self.path().rsplit('/').next().unwrap_or_default())
    }

    /// What follows the last dot of the file name, in lower case.
    pub fn extension(&self) -> Option<String> {
        let (_, extension) = self.path().rsplit('/').next()?.rsplit_once('.')?;
        Some(extension.to_ascii_lowercase())
    }

    pub fn is_file(&self) -> bool {
        self.url.scheme() == "file"
    }

    /// Whether this is the root of its host, or the root's usual other name.
    pub fn is_home(&self) -> bool {
        let name = self.path().trim_start_matches('/');
        self.url.query().is_none() && Self::is_index_name(name)
    }

    /// Whether this last part of a URL stands for its folder, as `index.html` does.
    pub fn is_index_name(name: &str) -> bool {
        !name.contains(['/', '?']) && matches!(name.split('.').next(), Some("" | "index" | "default" | "main"))
    }

    /// Whether the URL says that it is for logging in.
    pub fn names_login(&self) -> bool {
        // These also name other things, such as the academy at `cas.cn`, so they count only as a whole name.
        let is_service = |name: &str| matches!(name, "cas" | "auth" | "authorize" | "passport");
        let has_plain_word = |text: &str| {
            text.split(|character: char| !character.is_ascii_alphabetic()).any(|word| {
                let lower = word.to_ascii_lowercase();
                (lower.starts_with("login") || lower.ends_with("login") || word.contains("Login"))
                    || matches!(&*lower, "logon" | "signin" | "sso" | "authserver")
            })
        };
        let subdomain = self.host().split_once('.').filter(|(_, rest)| rest.contains('.')).map_or("", |(name, _)| name);
        let last = self.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
        has_plain_word(subdomain) || is_service(subdomain) || has_plain_word(self.path()) || is_service(&last)
    }

    /// The URL with its percent escapes decoded, for display and for its words.
    pub fn readable(&self) -> Cow<'_, str> {
        readable(self.as_str())
    }

    pub fn as_str(&self) -> &str {
        self.url.as_str()
    }

    pub fn as_url(&self) -> &Url {
        &self.url
    }
}

impl std::fmt::Display for PageUrl {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl serde::Serialize for PageUrl {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> serde::Deserialize<'de> for PageUrl {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(input)?).map_err(serde::de::Error::custom)
    }
}

/// Escapes that are not UTF-8, or that hide control or direction characters, stay as they are.
fn readable(text: &str) -> Cow<'_, str> {
    let misleads = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    percent_decode_str(text).decode_utf8().ok().filter(|text| !text.contains(misleads)).unwrap_or(Cow::Borrowed(text))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn url(text: &str) -> PageUrl {
        PageUrl::parse(text).unwrap()
    }

    #[test]
    fn spellings_of_one_page_become_one() {
        for (typed, normal) in [
            ("HTTP://Example.COM:80", "http://example.com/"),
            ("http://example.com./a/../b#part", "http://example.com/b"),
            ("http://user:secret@example.com/", "http://example.com/"),
            ("http://example.com/%7euser/%e9%99%84?", "http://example.com/~user/%E9%99%84"),
            ("http://example.com/附", "http://example.com/%E9%99%84"),
            ("http://example.com/?utm_source=x&id=1&&SPM=a.b", "http://example.com/?id=1"),
            ("http://example.com/shop;JSESSIONID=0A1B?x=1", "http://example.com/shop?x=1"),
            ("http://example.com/?sid=12&b=%2f&a", "http://example.com/?sid=12&b=%2F&a"),
            ("http://example.com/?sid=0123456789abcdef0123456789abcdef", "http://example.com/"),
            ("http://例子.中国/", "http://xn--fsqu00a.xn--fiqs8s/"),
        ] {
            assert_eq!(url(typed).as_str(), normal);
        }
    }

    #[test]
    fn only_pages_are_links() {
        let page = url("http://example.com/");
        for reference in ["mailto:a@example.com", "javascript:void(0)", "data:text/html,x", "file:///etc/passwd"] {
            assert!(matches!(page.join(reference), Err(UrlError::Scheme(_))), "{reference}");
        }
        assert_eq!(page.join(&"a".repeat(MAX_URL_BYTES)), Err(UrlError::TooLong));
        assert_eq!(url("file:///docs/a.html").join("b.html"), Ok(url("file:///docs/b.html")));
    }

    #[test]
    fn readable_form_hides_nothing() {
        assert_eq!(url("http://example.com/附件").readable(), "http://example.com/附件");
        assert_eq!(url("http://example.com/%CD%BC%CA%E9").readable(), "http://example.com/%CD%BC%CA%E9");
        assert_eq!(url("http://example.com/%1B[31m").readable(), "http://example.com/%1B[31m");
    }

    proptest! {
        #![proptest_config(souluo_testkit::seeded(2000))]

        /// The catalog stores the text of a URL, and must get the same id from it again.
        #[test]
        fn normalising_twice_changes_nothing(
            rest in "(/|%|%2e|%2E|%41|%2f|4|\\.|;jsessionid=1|;|\\?|&|=|utm_a|a|中| |#){0,10}",
        ) {
            let once = url(&format!("http://example.com/{rest}"));
            prop_assert_eq!(url(once.as_str()), once);
        }
    }

    #[test]
    fn a_login_is_named_by_whole_words() {
        let names_login = |text: &&str| PageUrl::parse(&format!("http://{text}")).unwrap().names_login();
        let logins =
            ["cas.a.edu.cn/", "sso.a.cn/x", "a.cn/cas/login", "a.cn/userLoginAction.do", "a.cn/dologin", "a.cn/auth/"];
        let others =
            ["a.cn/cataloging", "www.cas.cn/", "ict.cas.cn/news", "cas.cn/", "a.cn/passport-renewal", "a.cn/cas/news"];
        assert!(logins.iter().all(names_login) && !others.iter().any(names_login));
    }
}
