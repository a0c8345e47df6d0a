//! Bytes to a document: title, main text with emphasis, date and links. No I/O; every input may be hostile.

mod barrier;
mod charset;
mod compression;
mod date;
mod directives;
mod document;
mod form;
mod gist;
mod html;
mod plain;
mod row;
mod sitemap;
mod sniff;
mod tidy;

pub use barrier::Barrier;
pub use compression::decoded_body;
pub use directives::Directives;
pub use document::Document;
pub use form::{Form, Input, InputKind};
pub use gist::Gist;
pub use row::{ROW_MEDIA_TYPE, Row};
pub use sitemap::{Listed, MAX_SITEMAP_BYTES, Sitemap};
pub use sniff::{may_be_readable, names_unreadable_file};

use souluo_model::{Capture, CaptureKind, Cause, Format, Reason};

/// The most bytes of one page, before or after decompression. The largest real pages are a tenth of this.
pub const MAX_PAGE_BYTES: usize = 32 << 20;

/// The name by which robots.txt, `<meta>` and `X-Robots-Tag` address this crawler.
pub const ROBOT_NAME: &str = "souluo";

/// Reads a successful capture. Crawl, import, reindex and `souluo extract` all come through here.
pub fn read(capture: &Capture) -> Result<Document, Cause> {
    let body = decoded_body(capture, MAX_PAGE_BYTES)?;
    let media_type = capture.headers.media_type();
    if capture.kind == CaptureKind::Resource && media_type == ROW_MEDIA_TYPE {
        return Row::parse(&body).and_then(|row| row.read(&capture.url)).map_err(|why| Reason::Unreadable.because(why));
    }
    let format = sniff::format(&capture.url, &media_type, &body)?;
    let (text, encoding) = charset::decode(&body, capture.headers.get("content-type"), &capture.url);
    let mut document = match format {
        Format::Html => html::read(&text, &capture.url, encoding),
        Format::Text | Format::Markdown => plain::read(&text, &capture.url, format),
    };
    for value in capture.headers.all("x-robots-tag") {
        document.directives.add_header(&String::from_utf8_lossy(value));
    }
    if document.directives.nofollow {
        document.links.iter_mut().for_each(|link| link.nofollow = true);
    }
    Ok(document)
}
