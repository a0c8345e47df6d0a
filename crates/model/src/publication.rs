//! Which pages are internal, and which of those the operator has published to visitors from outside the network.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::net::IpAddr;

use crate::{ROW_MEDIA_TYPE, is_inner_host, is_public_address};

pub fn without_www(host: &str) -> &str {
    host.strip_prefix("www.").filter(|rest| rest.contains('.')).unwrap_or(host)
}

/// What the operator knows the site of a normalised URL or origin by: its host without `www.`. Local files are `file:`.
pub fn site_name(url: &str) -> &str {
    match url.split('/').nth(2).filter(|_| !url.starts_with("file:")) {
        Some(authority) => without_www(
            authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).map_or(authority, |(host, _)| host),
        ),
        None => "file:",
    }
}

/// A page is internal unless it is known to have come from a public address. A row of JSON Lines came from no address,
/// so its host decides.
pub fn is_internal(url: &str, address: Option<IpAddr>, content_type: &str) -> bool {
    url.starts_with("file:")
        || match address {
            Some(address) => !is_public_address(address),
            None => content_type != ROW_MEDIA_TYPE || is_inner_host(site_name(url)),
        }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Publication {
    /// For the sites and folders that are not named.
    pub by_default: bool,
    /// By [`site_name`]. A site does not take in the hosts below it.
    pub sites: BTreeMap<String, bool>,
    /// By URL, with a `/` at its end. The innermost folder decides.
    pub folders: BTreeMap<String, bool>,
}

impl Publication {
    /// Whether an internal page at this URL is published.
    pub fn covers(&self, url: &str) -> bool {
        if !url.starts_with("file:") {
            return self.covers_site(site_name(url));
        }
        let innermost = self.folders.iter().rev().find(|(folder, _)| url.starts_with(*folder));
        innermost.map_or(self.by_default, |(_, is_published)| *is_published)
    }

    pub fn covers_site(&self, name: &str) -> bool {
        self.sites.get(name).copied().unwrap_or(self.by_default)
    }

    pub fn digest(&self) -> u64 {
        let mut hasher = siphasher::sip::SipHasher::new();
        self.hash(&mut hasher);
        hasher.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_internal_unless_it_is_known_to_be_public() {
        for (url, address, content_type, expected) in [
            ("https://a.edu.cn/", "166.111.4.100", "text/html", false),
            ("https://a.edu.cn/", "10.0.0.1", "text/html", true),
            ("https://a.edu.cn/", "::ffff:127.0.0.1", "text/html", true),
            ("https://a.edu.cn/", "", "text/html", true),
            ("https://a.edu.cn/", "", ROW_MEDIA_TYPE, false),
            ("http://166.111.4.100:8080/", "", ROW_MEDIA_TYPE, false),
            ("http://[fd00::1]:8080/", "", ROW_MEDIA_TYPE, true),
            ("http://wiki/", "", ROW_MEDIA_TYPE, true),
            ("http://wiki.corp:81/", "", ROW_MEDIA_TYPE, true),
            ("file:///srv/a.txt", "166.111.4.100", ROW_MEDIA_TYPE, true),
        ] {
            assert_eq!(is_internal(url, address.parse().ok(), content_type), expected, "{url} {address}");
        }
    }

    #[test]
    fn a_site_is_published_alone_and_the_innermost_folder_decides() {
        let publication = Publication {
            by_default: false,
            sites: [("a.edu.cn".to_owned(), true)].into(),
            folders: [("file:///srv/".to_owned(), true), ("file:///srv/hr/".to_owned(), false)].into(),
        };
        for url in ["https://www.a.edu.cn:8443/x", "file:///srv/a.txt", "file:///srv/hr.txt"] {
            assert!(publication.covers(url), "{url}");
        }
        for url in ["https://oa.a.edu.cn/", "file:///srv/hr/a.txt", "file:///srv2/a.txt"] {
            assert!(!publication.covers(url), "{url}");
        }
    }
}
