//! The nouns that every part of Souluo shares. No I/O, and no behaviour beyond keeping each noun valid.

mod address;
mod capture;
mod coded;
mod content;
mod habits;
mod id;
mod link;
mod locale;
mod page_url;
mod penalty;
mod publication;
mod published;
mod schema;
mod standing;
mod status;
mod time;

pub use address::{is_inner_host, is_public_address};
pub use capture::{Capture, CaptureKind, Headers, ROW_MEDIA_TYPE};
pub use content::{Converted, Field, Format, Language, MarkedText, PageKind};
pub use id::{PageId, SiteId};
pub use link::{Anchor, Link};
pub use locale::{Locale, grouped};
pub use page_url::{MAX_URL_BYTES, PageUrl, UrlError};
pub use publication::{Publication, is_internal, site_name, without_www};
pub use published::Published;
pub use standing::{LinkCounts, Standing, Standings};
pub use status::{Cause, Reason, Status};
pub use time::Timestamp;

pub use habits::Habits;
pub use penalty::{Finding, Penalties, Penalty};
#[doc(hidden)]
pub use {schemars, serde};
