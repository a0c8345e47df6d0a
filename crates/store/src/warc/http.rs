//! The HTTP message inside a `response` record.

use bytes::Bytes;
use souluo_model::{Capture, Headers};

/// Cookies are left out because they may be a login. The others describe a transfer that is over.
const NOT_ARCHIVED: &[&str] = &["set-cookie", "transfer-encoding", "content-length"];

/// The status line and headers, made true of the body as stored.
pub fn head(capture: &Capture) -> Vec<u8> {
    let phrase = if capture.status == 200 { "OK" } else { "" };
    let mut head = format!("HTTP/1.1 {} {phrase}\r\n", capture.status).into_bytes();
    for (name, value) in capture.headers.iter() {
        if !NOT_ARCHIVED.iter().any(|dropped| dropped.eq_ignore_ascii_case(name)) {
            [name.as_bytes(), b": ", value, b"\r\n"].iter().for_each(|part| head.extend_from_slice(part));
        }
    }
    head.extend(format!("content-length: {}\r\n\r\n", capture.body.len()).as_bytes());
    head
}

/// Status, headers and body.
pub fn parse(message: &Bytes) -> Option<(u16, Headers, Bytes)> {
    let mut lines = message.split_inclusive(|&byte| byte == b'\n');
    let status_line = lines.next().filter(|line| line.starts_with(b"HTTP/"))?;
    let status = String::from_utf8_lossy(status_line).split_whitespace().nth(1)?.parse().ok()?;
    let mut head_bytes = status_line.len();
    let headers =
        fields(lines.inspect(|line| head_bytes += line.len()).take_while(|line| !line.trim_ascii().is_empty()));
    let body = message.slice(head_bytes..);
    let is_chunked = headers.get("transfer-encoding").is_some_and(|coding| coding.eq_ignore_ascii_case("chunked"));
    // Some tools join the chunks but keep the header.
    let body = is_chunked.then(|| join_chunks(&body)).flatten().unwrap_or(body);
    Some((status, headers, body))
}

/// Reads `Name: value` lines, as HTTP and WARC both write them. An indented line continues the one before.
pub fn fields<'a>(lines: impl Iterator<Item = &'a [u8]>) -> Headers {
    let mut headers = Headers::default();
    let mut lines = lines.peekable();
    while let Some(line) = lines.next() {
        let Some(colon) = line.iter().position(|&byte| byte == b':') else { continue };
        let mut value = line[colon + 1..].trim_ascii().to_vec();
        while let Some(more) = lines.next_if(|next| next.starts_with(b" ") || next.starts_with(b"\t")) {
            value.push(b' ');
            value.extend(more.trim_ascii());
        }
        headers.push(String::from_utf8_lossy(&line[..colon]).trim(), value.trim_ascii());
    }
    headers
}

fn join_chunks(mut rest: &[u8]) -> Option<Bytes> {
    let mut body = Vec::with_capacity(rest.len());
    while !rest.is_empty() {
        let line = rest.split_inclusive(|&byte| byte == b'\n').next()?;
        let size = usize::from_str_radix(std::str::from_utf8(line).ok()?.split(';').next()?.trim(), 16).ok()?;
        if size == 0 {
            break;
        }
        let (chunk, after) = rest[line.len()..].split_at(size.min(rest.len() - line.len()));
        body.extend_from_slice(chunk);
        rest = after.trim_ascii_start();
    }
    Some(body.into())
}
