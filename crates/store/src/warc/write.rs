//! Captures to WARC 1.1 records, each in a gzip member of its own.

use std::io::Write;

use libdeflater::{CompressionLvl, Compressor};
use sha1::{Digest as _, Sha1};
use souluo_model::{Capture, CaptureKind, Timestamp};

use super::http;

/// The SHA-1 of a payload, which is what WARC tools expect.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Digest([u8; 20]);

impl Digest {
    pub fn of(payload: &[u8]) -> Self {
        Self(Sha1::digest(payload).into())
    }

    /// Enough of it to notice that a page came back unchanged.
    pub fn short(self) -> u64 {
        u64::from_le_bytes(std::array::from_fn(|at| self.0[at]))
    }
}

/// Keeps its buffers from record to record, so give each thread its own.
pub struct Encoder {
    compressor: Compressor,
    record: Vec<u8>,
    member: Vec<u8>,
}

impl Default for Encoder {
    fn default() -> Self {
        // Higher levels take twice the time to save a tenth.
        let level = CompressionLvl::new(1).expect("1 is a level");
        Self { compressor: Compressor::new(level), record: Vec::new(), member: Vec::new() }
    }
}

impl Encoder {
    /// The `warcinfo` record with which a file starts.
    pub fn preamble(&mut self, now: Timestamp) -> Vec<u8> {
        let block = concat!("software: Souluo/", env!("CARGO_PKG_VERSION"), "\r\nformat: WARC File Format 1.1\r\n");
        self.begin("warcinfo", now);
        self.field("Content-Type", "application/warc-fields");
        self.finish(&[block.as_bytes()])
    }

    pub fn encode(&mut self, capture: &Capture, digest: Digest) -> Vec<u8> {
        let own_type = capture.headers.get("content-type");
        let (kind, content_type, head) = match capture.kind {
            CaptureKind::Response => ("response", Some("application/http; msgtype=response"), http::head(capture)),
            CaptureKind::Resource => ("resource", own_type, Vec::new()),
            CaptureKind::Conversion => ("conversion", own_type, Vec::new()),
        };
        self.begin(kind, capture.fetched);
        self.field("WARC-Target-URI", &capture.url);
        if let Some(ip) = capture.ip {
            self.field("WARC-IP-Address", ip);
        }
        if capture.is_private {
            self.field(super::PRIVATE_FIELD, true);
        }
        self.field("WARC-Payload-Digest", format_args!("sha1:{}", data_encoding::BASE32.encode(&digest.0)));
        self.field("Content-Type", content_type.unwrap_or("application/octet-stream"));
        self.finish(&[&head, &capture.body])
    }

    fn begin(&mut self, kind: &str, date: Timestamp) {
        self.record.clear();
        self.record.extend(b"WARC/1.1\r\n");
        self.field("WARC-Type", kind);
        self.field("WARC-Record-ID", format_args!("<{}>", uuid::Uuid::new_v4().urn()));
        self.field("WARC-Date", format_args!("{date:#}"));
    }

    fn field(&mut self, name: &str, value: impl std::fmt::Display) {
        write!(self.record, "{name}: {value}\r\n").expect("writing to memory cannot fail");
    }

    fn finish(&mut self, block: &[&[u8]]) -> Vec<u8> {
        self.field("Content-Length", block.iter().map(|part| part.len()).sum::<usize>());
        self.record.extend(b"\r\n");
        block.iter().for_each(|part| self.record.extend_from_slice(part));
        self.record.extend(b"\r\n\r\n");
        let record = std::mem::take(&mut self.record);
        let member = self.gzip(&record);
        self.record = record;
        member
    }

    /// One gzip member.
    pub fn gzip(&mut self, bytes: &[u8]) -> Vec<u8> {
        let bound = self.compressor.gzip_compress_bound(bytes.len());
        self.member.resize(bound.max(self.member.len()), 0);
        let length = self.compressor.gzip_compress(bytes, &mut self.member).expect("the bound is enough");
        self.member[..length].to_vec()
    }
}
