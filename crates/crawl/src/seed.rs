//! Reads what an operator types as a seed.

use std::path::Path;

use souluo_model::PageUrl;
use url::Url;

use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Seed {
    /// A web address, or a local folder as a `file:` URL.
    Url(PageUrl),
    /// A host typed without a scheme. The first is used if it answers.
    Bare { secure: PageUrl, plain: PageUrl },
}

impl Seed {
    /// A URL, a bare host name, or a local folder. Only the command line may name a folder.
    pub fn parse_argument(text: &str) -> Result<Self> {
        let path = Url::parse(text).ok().and_then(|url| url.to_file_path().ok().filter(|_| url.scheme() == "file"));
        let path = path.as_deref().unwrap_or(Path::new(text));
        let refuse = |why: String| Error::Seed { seed: text.to_owned(), why };
        if path.is_dir() {
            let folder = path.canonicalize().map_err(|error| refuse(error.to_string()))?;
            let url = Url::from_directory_path(folder).map_err(|()| refuse("its path is no URL".to_owned()))?;
            return PageUrl::new(url).map(Self::Url).map_err(|error| refuse(error.to_string()));
        }
        if path.is_file() {
            return Err(refuse("it is a file: name its folder, or use --seeds for a list of seeds".to_owned()));
        }
        if text.starts_with(['.', '/', '~']) || text.starts_with("file:") {
            return Err(refuse("there is no such folder".to_owned()));
        }
        Self::parse_address(text)
    }

    /// A URL or a bare host name.
    pub fn parse_address(text: &str) -> Result<Self> {
        let text = with_plain_host(text.trim());
        // The message must not repeat a password.
        let shown = text.rsplit_once('@').map_or(text.as_str(), |(_, rest)| rest);
        let refuse = |why: &str| Error::Seed { seed: shown.to_owned(), why: why.to_owned() };
        let parse = |text: &str| {
            let url = Url::parse(text).map_err(|error| refuse(&format!("it is not a URL: {error}")))?;
            if !url.username().is_empty() || url.password().is_some() {
                return Err(refuse("a login belongs in souluo.toml, as `basic-auth`"));
            }
            if url.scheme() == "file" {
                return Err(refuse("a local folder can be named only on the command line"));
            }
            if url
                .domain()
                .is_some_and(|host| host.contains(|mark: char| !mark.is_alphanumeric() && !"-_.".contains(mark)))
            {
                return Err(refuse("that is no host name"));
            }
            PageUrl::new(url).map_err(|error| refuse(&error.to_string()))
        };
        if text.contains("://") {
            return parse(&text).map(Self::Url);
        }
        let mistyped = || refuse("it is not a URL, a host name or a folder; a URL starts with http:// or https://");
        let (secure, plain) =
            (parse(&format!("https://{text}")).map_err(|_| mistyped())?, parse(&format!("http://{text}"))?);
        let is_host =
            plain.host().contains(['.', ':']) || plain.host() == "localhost" || plain.as_url().port().is_some();
        if is_host { Ok(Self::Bare { secure, plain }) } else { Err(mistyped()) }
    }
}

/// Undoes the full-width forms of an input method before the path. In the path they may be meant.
fn with_plain_host(text: &str) -> String {
    let host = text.find("//").map_or(0, |slashes| slashes + 2);
    let (start, path) = text.split_at(text[host..].find('/').map_or(text.len(), |slash| host + slash));
    start.chars().map(souluo_text::half_width).chain(path.chars()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mistyped_seeds_say_what_is_wrong() {
        for (typed, hint) in [
            ("htp://example.com", "`htp` is not http"),
            ("http//example.com", "starts with http://"),
            ("https:/example.com", "starts with http://"),
            ("http://", "empty host"),
            ("http://a,example.com", "no host name"),
            ("./no-such-folder", "no such folder"),
            ("http://me:secret@example.com/", "`example.com/`: a login belongs"),
        ] {
            let message = Seed::parse_argument(typed).unwrap_err().to_string();
            assert!(message.contains(hint), "{typed}: {message}");
        }
        assert!(Seed::parse_address("file:///etc/").is_err());
        assert!(matches!(Seed::parse_argument("example.edu.cn/news"), Ok(Seed::Bare { .. })));
    }
}
