//! Binary documents to text. The parsers are large and their input is hostile, so call this in a process of its own.

mod office;
mod pdf;
mod rtf;
mod zipped;

use souluo_model::{Converted, Format};

/// Text past this is dropped. It is some ten thousand pages.
pub const MAX_TEXT_BYTES: usize = 16 << 20;

/// Tells the format by content. `None` if it is no document that we read; the error says why a document is unreadable.
pub fn convert(bytes: Vec<u8>) -> Option<Result<Converted, String>> {
    let converted = if bytes.starts_with(b"PK") {
        zipped::convert(bytes)?
    } else if bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        office::convert_compound(bytes)?
    } else if bytes.starts_with(b"{\\rtf") {
        Ok(Converted::new(Format::Rtf, String::new(), rtf::text(&bytes)))
    } else {
        pdf::convert(bytes)
    };
    Some(converted.map(|mut converted| {
        converted.text.truncate(converted.text.floor_char_boundary(MAX_TEXT_BYTES));
        converted
    }))
}

/// A document whose pages were read one by one. A page's `failure` matters only if no other page had text.
fn of_pages(format: Format, title: String, text: String, failure: Option<String>) -> Result<Converted, String> {
    match failure {
        _ if !text.trim().is_empty() => Ok(Converted::new(format, title, text)),
        Some(failure) => Err(failure),
        None => Ok(Converted { title, ..Converted::without_text(format, "its pages are pictures, as in a scan") }),
    }
}
