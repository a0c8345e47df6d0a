//! The WARC format (ISO 28500:2017): captures to records, and records of any tool back to captures.

mod http;
mod read;
mod write;

pub(crate) use read::decode_member;
pub use read::{Fault, Reader, Record, unpack};
pub use write::{Digest, Encoder};

/// Marks a page that was fetched with credentials, so that it stays private through export and import.
const PRIVATE_FIELD: &str = "Souluo-Private";
