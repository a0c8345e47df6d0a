//! Undoes `Content-Encoding`, within a limit.

use std::borrow::Cow;
use std::io::Read;

use flate2::bufread::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use souluo_model::{Capture, Cause, Reason};

pub(crate) const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

/// The body as its author wrote it. More than `limit` bytes is an error.
pub fn decoded_body(capture: &Capture, limit: usize) -> Result<Cow<'_, [u8]>, Cause> {
    let mut body = Cow::Borrowed(&capture.body[..]);
    let codings = capture.headers.get("content-encoding").unwrap_or_default().to_ascii_lowercase();
    // Servers wrap a body twice by mistake; only an attack wraps it more often.
    for coding in codings.rsplit(',').take(3) {
        let decoded = match coding.trim() {
            "gzip" | "x-gzip" if body.starts_with(GZIP_MAGIC) => gunzip(&body, limit),
            // The standard says zlib, but many servers send a bare stream.
            "deflate" if body.first().is_some_and(|byte| byte & 0x0f == 8) => inflate(ZlibDecoder::new(&*body), limit),
            "deflate" => inflate(DeflateDecoder::new(&*body), limit),
            "br" => inflate(brotli_decompressor::Decompressor::new(&*body, 1 << 14), limit),
            "zstd" => zstd::Decoder::with_buffer(&*body).map_err(unreadable).and_then(|input| inflate(input, limit)),
            _ => continue,
        };
        body = Cow::Owned(decoded?);
    }
    if body.len() > limit { Err(too_large(limit)) } else { Ok(body) }
}

pub(crate) fn gunzip(body: &[u8], limit: usize) -> Result<Vec<u8>, Cause> {
    inflate(MultiGzDecoder::new(body), limit)
}

/// Like a browser, keeps what came before a fault: servers append stray bytes to good streams.
fn inflate(decoder: impl Read, limit: usize) -> Result<Vec<u8>, Cause> {
    let mut decoded = Vec::new();
    match decoder.take(limit as u64 + 1).read_to_end(&mut decoded) {
        _ if decoded.len() > limit => Err(too_large(limit)),
        Err(error) if decoded.is_empty() => Err(unreadable(error)),
        _ => Ok(decoded),
    }
}

fn unreadable(error: std::io::Error) -> Cause {
    Reason::Unreadable.because(format!("its compression is broken: {error}"))
}

pub(crate) fn too_large(limit: usize) -> Cause {
    Reason::TooLarge.because(format!("over {} MB", limit >> 20))
}
