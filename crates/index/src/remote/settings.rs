//! Where OpenSearch is, and how an index is laid out there.

use std::fmt;
use std::num::NonZeroU16;
use std::path::PathBuf;

use url::Url;

use crate::{Error, Result};

/// OpenSearch allows 255 bytes, and a generation's name adds to this one.
const LONGEST_NAME: usize = 200;

#[derive(Clone, Default)]
pub struct RemoteSettings {
    /// `http(s)://[user:password@]host:9200/name` for each node, separated by commas.
    pub urls: String,
    /// A PEM file of further certificate authorities.
    pub extra_ca: Option<PathBuf>,
    /// Of a new generation. The default is one for each data node.
    pub shards: Option<NonZeroU16>,
    /// Of a new generation. The default is one, or none while there is a single node.
    pub replicas: Option<u8>,
}

impl fmt::Debug for RemoteSettings {
    fn fmt(&self, output: &mut fmt::Formatter) -> fmt::Result {
        let Self { urls: _, extra_ca, shards, replicas } = self;
        let nodes = self.addresses().map(|(nodes, name)| (nodes.into_iter().map(|node| node.base).collect(), name));
        let nodes: Option<(Vec<_>, _)> = nodes.ok();
        write!(output, "RemoteSettings({nodes:?}, {extra_ca:?}, {shards:?}, {replicas:?})")
    }
}

pub struct Address {
    /// Without credentials, and with no `/` at its end. It has a path if a proxy serves OpenSearch under one.
    pub base: String,
    pub login: Option<(String, String)>,
}

impl Address {
    pub fn is_secure(&self) -> bool {
        self.base.starts_with("https:")
    }
}

impl RemoteSettings {
    /// The nodes, and the name of the index. No error quotes a URL, which may hold a password.
    pub(super) fn addresses(&self) -> Result<(Vec<Address>, String)> {
        let (mut nodes, mut names) = (Vec::<Address>::new(), Vec::new());
        let urls = self.urls.trim_start_matches('\u{feff}').split(',').map(str::trim).filter(|url| !url.is_empty());
        for (number, url) in (1..).zip(urls) {
            let (mut node, name) = address(url).map_err(|what| Error::Settings(format!("URL {number} {what}")))?;
            // A login that is written once holds for the further nodes, but never goes from HTTPS to HTTP.
            let first = nodes.first().filter(|first| node.is_secure() || !first.is_secure());
            node.login = node.login.or_else(|| first?.login.clone());
            nodes.push(node);
            names.push(name);
        }
        names.dedup();
        match <[_; 1]>::try_from(names) {
            Ok([name]) => Ok((nodes, name)),
            Err(names) if names.is_empty() => Err(Error::Settings("it has no URL".to_owned())),
            Err(_) => Err(Error::Settings("all its URLs must end in the same name".to_owned())),
        }
    }
}

fn address(text: &str) -> std::result::Result<(Address, String), &'static str> {
    let is_plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.query().or(url.fragment()).is_none()
            && !url.path().contains('@')
    };
    let url = Url::parse(text)
        .ok()
        .filter(is_plain)
        .ok_or("is not like http://[user:password@]host:9200/name (in a password, write , / ? # as %2C %2F %3F %23)")?;
    let (path, name) = url.path().trim_end_matches('/').rsplit_once('/').unwrap_or_default();
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_.".contains(&byte);
    if !(1..=LONGEST_NAME).contains(&name.len()) || !name.bytes().all(is_allowed) || name.starts_with(['-', '_', '.']) {
        return Err(
            "must end in the index's name, such as /souluo: up to 200 small letters and digits, or - _ . within",
        );
    }
    let decoded = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    let login = Some(url.username()).filter(|user| !user.is_empty());
    let login = login.map(|user| (decoded(user), decoded(url.password().unwrap_or_default())));
    Ok((Address { base: url.origin().ascii_serialization() + path, login }, name.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(urls: &str) -> RemoteSettings {
        RemoteSettings { urls: urls.to_owned(), ..RemoteSettings::default() }
    }

    #[test]
    fn nodes_share_the_name_and_the_first_login() {
        let settings = settings(" https://me:se%2Ccret@a:9200/web/, HTTPS://b/os/web,http://c:9200/web,\r\n");
        let (nodes, name) = settings.addresses().unwrap();
        let login = Some(("me".to_owned(), "se,cret".to_owned()));
        let nodes: Vec<_> = nodes.iter().map(|node| (node.base.as_str(), &node.login)).collect();
        assert_eq!(nodes, [("https://a:9200", &login), ("https://b/os", &login), ("http://c:9200", &None)]);
        assert_eq!(name, "web");
        assert!(!format!("{settings:?}").contains("cret"));
    }

    #[test]
    fn a_bad_url_is_refused_without_its_password() {
        for urls in ["", "me:secret@a/web", "http://me:secret@a", "http://me:secret@a/Web", "http://me:1/secret@a/web"]
            .into_iter()
            .chain(["http://me:secret@a/_all", "http://me:secret@a/x*", "http://me:secret@a/x,http://b/y"])
        {
            let error = settings(urls).addresses().err().expect(urls);
            assert!(!format!("{error} {error:?} {:?}", settings(urls)).contains("secret"));
        }
    }
}
