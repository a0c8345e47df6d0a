//! What the catalog knows about one URL.

use std::net::IpAddr;

use souluo_model::{Cause, PageId, PageUrl, Publication, Published, Status, Timestamp, is_internal};

use crate::{Fetches, Location, Plan};

#[derive(Debug, Clone, PartialEq)]
pub struct Page {
    pub url: PageUrl,
    pub status: Status,
    /// Why the page is left out or, on a page that stays searchable, why its last visit failed.
    pub cause: Option<Cause>,
    pub first_seen: Timestamp,
    /// Where a redirect leads, or what a duplicate copies.
    pub target: Option<PageId>,
    /// The batch that last changed what the index should hold for this page; 0 if none has.
    pub revision: u64,
    pub referral: Option<Referral>,
    /// `None` for a page that was only imported.
    pub plan: Option<Plan>,
    pub fetches: Fetches,
    pub stored: Option<Stored>,
}

/// The link that led to a file: it names the file, and says what the file is attached to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Referral {
    pub page: PageId,
    pub text: String,
}

/// The version of a page that the archive holds.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Stored {
    pub fetched: Timestamp,
    pub location: Location,
    pub ip: Option<IpAddr>,
    pub content_type: String,
    /// Bytes as sent.
    pub size: u64,
    pub last_modified: Option<String>,
    pub etag: Option<String>,
    /// A hash of the bytes.
    pub digest: u64,
    /// A hash of the title and main text, if there is enough text to compare.
    pub fingerprint: Option<u64>,
    pub title: String,
    pub published: Option<Published>,
    /// The page that this one names as its canonical form.
    pub canonical: Option<PageId>,
    /// Fetched with credentials.
    pub is_private: bool,
    /// Whether the page forbids showing a stored copy.
    pub noarchive: bool,
    /// Whether it is what a browser made of the page.
    pub is_rendered: bool,
}

impl Page {
    pub fn new(url: PageUrl, now: Timestamp) -> Self {
        Self {
            url,
            status: Status::Unknown,
            cause: None,
            first_seen: now,
            target: None,
            revision: 0,
            referral: None,
            plan: None,
            fetches: Fetches::default(),
            stored: None,
        }
    }

    pub fn id(&self) -> PageId {
        self.url.id()
    }

    /// Whether it is internal and not published, so that visitors from outside the network do not see it.
    pub fn is_withheld(&self, publication: &Publication) -> bool {
        let is_internal = |stored: &Stored| is_internal(self.url.as_str(), stored.ip, &stored.content_type);
        self.stored.as_ref().is_some_and(is_internal) && !publication.covers(self.url.as_str())
    }

    /// Empty if none is known.
    pub fn link_text(&self) -> &str {
        self.referral.as_ref().map_or("", |referral| &referral.text)
    }

    pub fn leave_out(&mut self, cause: Cause) {
        self.status = cause.reason.status();
        self.cause = Some(cause);
        self.target = None;
    }
}
