//! Bytes to a document: title, main text with emphasis, date and links. No I/O; every input may be hostile.

mod attachment;
mod barrier;
mod charset;
mod compression;
mod date;
mod directives;
mod document;
mod form;
mod gist;
mod html;
mod language;
mod markdown;
mod plain;
pub mod reading;
mod row;
mod sitemap;
mod sniff;
mod template;
mod tidy;

pub use barrier::Barrier;
pub use compression::decoded_body;
pub use directives::Directives;
pub use document::Document;
pub use form::{Form, Input, InputKind};
pub use gist::Gist;
pub use html::inert::Marker;
pub use html::menus::menus_of;
pub use html::survey::{Charset, Markup, Reference, Survey, SurveyedLink, Wording};
#[doc(hidden)]
pub use html::training;
pub use row::{Row, json_line};
pub use sitemap::{Listed, MAX_SITEMAP_BYTES, Sitemap};
pub use sniff::{may_be_readable, most_bytes, names_unreadable_file, names_web_page};
pub use souluo_model::ROW_MEDIA_TYPE;
pub use template::{Outline, Repeated};

use souluo_model::{Capture, CaptureKind, Cause, Converted, Format, Reason};

/// The most bytes of one page, before or after decompression. The largest real pages are a tenth of this.
pub const MAX_PAGE_BYTES: usize = 32 << 20;
/// The same for a PDF or an office document, which may be full of pictures.
pub const MAX_DOCUMENT_BYTES: usize = 128 << 20;

/// The name by which robots.txt, `<meta>` and `X-Robots-Tag` address this crawler.
pub const ROBOT_NAME: &str = "souluo";

/// A parsed document, or why it is unreadable. `None` means that it is no type that can be read.
pub type Conversion = Option<Result<Converted, String>>;

/// What reading a capture needs besides its bytes.
pub struct Context<'a> {
    /// The text of the link that led here, which names an attachment better than its own properties do.
    pub link_text: &'a str,
    /// Parses a binary document.
    pub convert: &'a dyn Fn(&[u8]) -> Conversion,
}

/// Like [`read_with`], for callers that need no binary documents.
pub fn read(capture: &Capture) -> Result<Document, Cause> {
    read_with(capture, &Context { link_text: "", convert: &|_| None })
}

/// Reads a successful capture. Crawl, import, reindex and `souluo extract` all come through here.
pub fn read_with(capture: &Capture, context: &Context) -> Result<Document, Cause> {
    let media_type = capture.headers.media_type();
    let body = decoded_body(capture, sniff::most_bytes(&media_type))?;
    let mut document = if is_row(capture) {
        Row::parse(&body).and_then(|row| row.read(&capture.url)).map_err(|why| Reason::Unreadable.because(why))?
    } else if sniff::is_binary_document(&body) {
        let converted = (context.convert)(&body).ok_or_else(|| Reason::UnsupportedType.because("binary data"))?;
        attachment::read(converted.map_err(|why| Reason::Unreadable.because(why))?, capture, context.link_text)
    } else {
        let format = sniff::format(&capture.url, &media_type, &body)?;
        if body.len() > MAX_PAGE_BYTES {
            return Err(compression::too_large(MAX_PAGE_BYTES));
        }
        let (text, encoding) = charset::decode(&body, capture.headers.get("content-type"), &capture.url);
        match format {
            Format::Html => html::read(&text, &capture.url, encoding),
            Format::Markdown => attachment::read_markdown(&text, capture, context.link_text),
            _ => attachment::read(Converted::new(format, String::new(), text.into_owned()), capture, context.link_text),
        }
    };
    // An untitled download, such as a "spreadsheet" that is a table in HTML.
    if document.title.is_empty() {
        document.title = tidy::one_line(context.link_text, tidy::MAX_TITLE_CHARACTERS);
    }
    document.language = language::of(&document);
    for value in capture.headers.all("x-robots-tag") {
        document.directives.add_header(&String::from_utf8_lossy(value), ROBOT_NAME);
    }
    if document.directives.nofollow {
        document.links.iter_mut().for_each(|link| link.nofollow = true);
    }
    Ok(document)
}

/// A web page as markup that runs and loads nothing, with the pieces marked that `mark` chooses. `None` for an imported
/// row of plain text.
pub fn inert_markup(capture: &Capture, mark: &mut Marker) -> Option<String> {
    let (markup, encoding) = markup_of(capture)?;
    Some(html::inert::rewrite(&markup, &capture.url, encoding, mark))
}

/// The source of a page, and the encoding that it came in.
fn markup_of(capture: &Capture) -> Option<(String, &'static encoding_rs::Encoding)> {
    let body = decoded_body(capture, MAX_PAGE_BYTES).ok()?;
    if is_row(capture) {
        return Some((Row::parse(&body).ok()?.into_html()?, encoding_rs::UTF_8));
    }
    let (markup, encoding) = charset::decode(&body, capture.headers.get("content-type"), &capture.url);
    Some((markup.into_owned(), encoding))
}

fn is_row(capture: &Capture) -> bool {
    capture.kind == CaptureKind::Resource && capture.headers.media_type() == ROW_MEDIA_TYPE
}
