//! Tells what type of file a capture holds. Servers mislabel files, so the content has the last word.

use souluo_model::{Cause, Format, PageUrl, Reason};

const SAMPLE_BYTES: usize = 1024;

/// Whether the URL alone shows that fetching it is pointless.
pub fn names_unreadable_file(url: &PageUrl) -> bool {
    url.extension().is_some_and(|extension| {
        matches!(
            extension.as_str(),
            "png"
                | "jpg"
                | "jpeg"
                | "gif"
                | "webp"
                | "avif"
                | "bmp"
                | "ico"
                | "svg"
                | "tif"
                | "tiff"
                | "psd"
                | "mp3"
                | "wav"
                | "ogg"
                | "flac"
                | "m4a"
                | "wma"
                | "mp4"
                | "avi"
                | "mov"
                | "mkv"
                | "wmv"
                | "flv"
                | "webm"
                | "rmvb"
                | "mpg"
                | "swf"
                | "zip"
                | "rar"
                | "7z"
                | "gz"
                | "tgz"
                | "bz2"
                | "xz"
                | "zst"
                | "tar"
                | "exe"
                | "msi"
                | "dmg"
                | "apk"
                | "deb"
                | "rpm"
                | "iso"
                | "jar"
                | "dll"
                | "whl"
                | "css"
                | "woff"
                | "woff2"
                | "ttf"
                | "otf"
                | "eot"
        )
    })
}

/// Whether a body of this media type is worth downloading.
pub fn may_be_readable(media_type: &str) -> bool {
    let family = media_type.split('/').next().unwrap_or_default();
    let code = media_type.ends_with("script") || media_type.ends_with("/css");
    !code && !matches!(family, "image" | "audio" | "video" | "font")
}

pub(crate) fn format(url: &PageUrl, media_type: &str, body: &[u8]) -> Result<Format, Cause> {
    let sample = &body[..body.len().min(SAMPLE_BYTES)];
    let extension = url.extension().unwrap_or_default();
    let untyped = matches!(media_type, "" | "application/octet-stream" | "application/unknown");
    let unsupported = |what: &str| Err(Reason::UnsupportedType.because(what));
    if is_binary(sample) {
        return unsupported(if untyped || media_type.starts_with("text/") { "binary data" } else { media_type });
    }
    match (media_type, extension.as_str()) {
        ("text/html" | "application/xhtml+xml", _) => Ok(Format::Html),
        (_, "html" | "htm" | "xhtml" | "shtml") if untyped => Ok(Format::Html),
        ("text/markdown" | "text/x-markdown", _) => Ok(Format::Markdown),
        (_, "md" | "markdown") if untyped || media_type == "text/plain" => Ok(Format::Markdown),
        (_, "txt" | "text" | "rst") if untyped || media_type == "text/plain" => Ok(Format::Text),
        _ if may_be_readable(media_type) && looks_like_html(sample) => Ok(Format::Html),
        ("text/plain" | "text/csv", _) => Ok(Format::Text),
        // Many sites' "Word" and "Excel" downloads are a table in HTML, and many files are saved without their start.
        (_, "doc" | "xls") if sample.trim_ascii_start().starts_with(b"<") => Ok(Format::Html),
        _ => unsupported(if untyped { &extension } else { media_type }),
    }
}

/// Text has next to no control bytes, unless it is UTF-16.
fn is_binary(sample: &[u8]) -> bool {
    let controls = sample.iter().filter(|byte| matches!(byte, 1..=8 | 14..=26 | 28..=31)).count();
    controls > 1 + sample.len() / 50 && encoding_rs::Encoding::for_bom(sample).is_none()
}

/// PDF, a ZIP (new Office, OpenDocument, OFD), a compound file (old Office), or RTF.
pub(crate) fn is_binary_document(body: &[u8]) -> bool {
    // Download scripts often print a blank line or a byte order mark before a PDF, and readers allow that.
    let start = body[..body.len().min(SAMPLE_BYTES)].strip_prefix(b"\xef\xbb\xbf").unwrap_or(body).trim_ascii_start();
    start.starts_with(b"%PDF-")
        || [&b"PK\x03\x04"[..], b"\xd0\xcf\x11\xe0", b"{\\rtf"].iter().any(|magic| body.starts_with(magic))
}

/// How large a body of this media type may be. Only its content shows whether a download is a document.
pub fn most_bytes(media_type: &str) -> usize {
    if media_type.starts_with("text/") { crate::MAX_PAGE_BYTES } else { crate::MAX_DOCUMENT_BYTES }
}

fn looks_like_html(sample: &[u8]) -> bool {
    let sample = String::from_utf8_lossy(sample).to_ascii_lowercase();
    let sample = sample.trim_start_matches('\u{feff}').trim_start();
    sample.starts_with('<') && ["<!doctype html", "<html", "<head", "<body"].iter().any(|tag| sample.contains(tag))
}

/// Whether the URL alone shows that it is no attachment.
pub fn names_web_page(url: &PageUrl) -> bool {
    url.as_url().query().is_none()
        && (url.path().ends_with('/') || url.extension().is_some_and(|extension| extension.contains("htm")))
}
