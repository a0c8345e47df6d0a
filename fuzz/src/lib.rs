//! The bodies of the fuzz targets. Each takes any bytes, and panics if a parser does or breaks a promise.

mod addresses;
mod containers;
mod pages;
mod queries;

pub use addresses::{robots, url};
pub use containers::{ofd, opendocument, rtf, warc};
pub use pages::{dates, html, sitemap, text};
pub use queries::query;
