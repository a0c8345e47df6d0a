//! Reads WARC 1.0 and 1.1 records from a stream that is already decompressed.

use std::io::{self, BufRead, Read};

use bytes::Bytes;
use souluo_model::{Capture, CaptureKind, Headers, PageUrl, Timestamp};

use super::http;

const MAX_HEADER_BYTES: u64 = 1 << 18;

pub enum Record {
    Capture(Box<Capture>),
    /// A request, metadata, a DNS lookup: sound, but no page.
    Other,
    /// A page that cannot be used. The records after it can.
    Unusable(Fault),
}

#[derive(Debug, thiserror::Error)]
#[error("record {record}: {what}")]
pub struct Fault {
    /// Counted from 1.
    pub record: u64,
    pub what: String,
}

/// Yields an error, and then nothing, where the file breaks off or stops being WARC.
pub struct Reader<R> {
    input: Option<R>,
    records: u64,
    max_block_bytes: u64,
}

impl<R: BufRead> Reader<R> {
    pub fn new(input: R, max_block_bytes: usize) -> Self {
        Self { input: Some(input), records: 0, max_block_bytes: max_block_bytes as u64 }
    }

    fn read(&mut self, input: &mut R) -> io::Result<Option<Record>> {
        let Some(fields) = read_header(input)? else { return Ok(None) };
        let length: Option<u64> = fields.get("content-length").and_then(|length| length.parse().ok());
        let length = length.ok_or_else(|| io::Error::other("it has no Content-Length"))?;
        let kind = match fields.get("warc-type").unwrap_or_default().to_ascii_lowercase().as_str() {
            "response" => Some(CaptureKind::Response),
            "resource" => Some(CaptureKind::Resource),
            "conversion" => Some(CaptureKind::Conversion),
            _ => None,
        };
        // WARC 1.0's grammar put the URI in angle brackets, and wget still does.
        let uri = fields.get("warc-target-uri").unwrap_or_default().trim_matches(['<', '>']);
        let is_page = |_: &CaptureKind| {
            ["http:", "https:", "file:"].iter().any(|scheme| uri.to_ascii_lowercase().starts_with(scheme))
        };
        let kind = kind.filter(is_page);
        let keep = kind.is_some() && length <= self.max_block_bytes;
        let mut block = Vec::with_capacity(if keep { length.min(1 << 24) as usize } else { 0 });
        let mut content = input.take(length);
        let read =
            if keep { content.read_to_end(&mut block)? as u64 } else { io::copy(&mut content, &mut io::sink())? };
        if read < length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let capture = match kind {
            None => return Ok(Some(Record::Other)),
            Some(kind) if keep => capture(kind, uri, &fields, block.into()),
            Some(_) => Err(format!("it is over {} MB", self.max_block_bytes >> 20)),
        };
        Ok(Some(match capture {
            Ok(capture) => Record::Capture(Box::new(capture)),
            Err(what) => Record::Unusable(Fault { record: self.records, what: format!("{uri:.200}: {what}") }),
        }))
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Record, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut input = self.input.take()?;
        self.records += 1;
        let record = self.read(&mut input).transpose()?.map_err(|error| Fault {
            record: self.records,
            what: match error.kind() {
                io::ErrorKind::UnexpectedEof => "the file is cut short".to_owned(),
                _ => error.to_string(),
            },
        });
        self.input = record.is_ok().then_some(input);
        Some(record)
    }
}

/// `None` at the end of the file.
fn read_header(input: &mut impl BufRead) -> io::Result<Option<Headers>> {
    let mut input = input.take(MAX_HEADER_BYTES);
    let mut header = Vec::new();
    while header.trim_ascii().is_empty() {
        header.clear();
        if input.read_until(b'\n', &mut header)? == 0 && input.limit() > 0 {
            return Ok(None);
        }
        if input.limit() == 0 {
            break;
        }
    }
    if !header.starts_with(b"WARC/") && !b"WARC/".starts_with(&header) {
        return Err(io::Error::other("it does not start with `WARC/`"));
    }
    while !header.ends_with(b"\n\r\n") && !header.ends_with(b"\n\n") {
        match input.read_until(b'\n', &mut header)? {
            0 if input.limit() == 0 => return Err(io::Error::other("its header has no end")),
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            _ => {}
        }
    }
    Ok(Some(http::fields(header.split(|&byte| byte == b'\n').skip(1))))
}

fn capture(kind: CaptureKind, uri: &str, fields: &Headers, block: Bytes) -> Result<Capture, String> {
    let url = PageUrl::parse(uri).map_err(|why| format!("it is not a URL: {why}"))?;
    let fetched = fields.get("warc-date").and_then(Timestamp::parse_rfc3339).ok_or("it has no valid WARC-Date")?;
    let ip = fields.get("warc-ip-address").and_then(|ip| ip.parse().ok());
    let is_private = fields.get(super::PRIVATE_FIELD).is_some();
    if kind != CaptureKind::Response {
        let content_type = fields.get("content-type").unwrap_or_default();
        return Ok(Capture { kind, ip, is_private, ..Capture::resource(url, content_type, block, fetched) });
    }
    let (status, headers, body) = http::parse(&block).ok_or("it holds no HTTP response")?;
    Ok(Capture { url, kind, fetched, ip, status, headers, body, is_private })
}

/// Decompresses one record of our own archive.
pub fn unpack(member: &[u8]) -> Result<Vec<u8>, String> {
    // A gzip member ends with its length when unpacked; deflate packs at most about a thousand to one.
    let length = member.last_chunk().map_or(0, |length| u32::from_le_bytes(*length) as usize);
    let mut record = vec![0; length.min(member.len() * 1100)];
    libdeflater::Decompressor::new()
        .gzip_decompress(member, &mut record)
        .map_err(|_| "its compressed bytes are damaged")?;
    Ok(record)
}

pub fn decode_member(member: &[u8]) -> Result<Capture, String> {
    let record = unpack(member)?;
    match Reader::new(&record[..], usize::MAX).next() {
        Some(Ok(Record::Capture(capture))) => Ok(*capture),
        Some(Ok(Record::Unusable(fault)) | Err(fault)) => Err(fault.what),
        Some(Ok(Record::Other)) | None => Err("it is no page".to_owned()),
    }
}
