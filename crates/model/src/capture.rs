//! A page as it arrived, before anything was read from it.

use std::net::IpAddr;

use bytes::Bytes;

use crate::{PageUrl, Timestamp};

/// The type under which an imported row is archived, as it was given.
pub const ROW_MEDIA_TYPE: &str = "application/vnd.souluo.page+json";

/// How a capture came about. The names are WARC's record types.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CaptureKind {
    /// An HTTP response.
    Response,
    /// A local file, or an imported row.
    Resource,
    /// What a browser or another tool made of the page.
    Conversion,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Capture {
    pub url: PageUrl,
    pub kind: CaptureKind,
    pub fetched: Timestamp,
    pub ip: Option<IpAddr>,
    /// 200 for anything but a response.
    pub status: u16,
    pub headers: Headers,
    /// Still in its `Content-Encoding`, but no longer in chunks.
    pub body: Bytes,
    /// Whether the request carried credentials.
    pub is_private: bool,
}

impl Capture {
    /// Content that no web server sent. An empty `content_type` leaves the type to the content and the file name.
    pub fn resource(url: PageUrl, content_type: &str, body: impl Into<Bytes>, fetched: Timestamp) -> Self {
        let mut headers = Headers::default();
        if !content_type.is_empty() {
            headers.push("Content-Type", content_type.as_bytes());
        }
        Self {
            url,
            kind: CaptureKind::Resource,
            fetched,
            ip: None,
            status: 200,
            headers,
            body: body.into(),
            is_private: false,
        }
    }

    pub fn is_internal(&self) -> bool {
        crate::is_internal(self.url.as_str(), self.ip, self.headers.get("content-type").unwrap_or_default())
    }
}

/// Header fields in the order sent. Values are bytes: Chinese servers put GBK in them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Headers(Vec<(String, Vec<u8>)>);

impl Headers {
    pub fn push(&mut self, name: &str, value: &[u8]) {
        self.0.push((name.to_owned(), value.to_owned()));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_slice()))
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a [u8]> {
        self.iter().filter(move |(each, _)| each.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim_ascii())
    }

    /// The first value of this name, if it is UTF-8.
    pub fn get<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        std::str::from_utf8(self.all(name).next()?).ok()
    }

    /// `Content-Type` without its parameters, in lower case; empty if there is none.
    pub fn media_type(&self) -> String {
        let value = self.get("content-type").unwrap_or_default();
        value.split([';', ',']).next().unwrap_or_default().trim().to_ascii_lowercase()
    }
}
