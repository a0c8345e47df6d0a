//! Terms in, candidates out. The index does not rank: it gathers likely pages and hands over their forward records.

mod counter;
mod entry;
mod error;
mod front;
mod local;
mod record;
mod remote;
mod retrieval;
mod snapshot;
mod terms;
mod writer;

pub use entry::{Entry, Key, PageText, front_page_share, front_page_term, unnumbered};
pub use error::{Error, Result};
pub use front::{Generation, Index};
pub use local::{Inspector, Soundness};
pub use record::{Hit, Record, UnitKey, host_of};
pub use remote::RemoteSettings;
pub use retrieval::{Candidate, Candidates, Condition, Heading, Order, Probe, Retrieval, Statistics, Tallies, Term};
pub use snapshot::Snapshot;
pub use writer::Writer;

/// Raised when terms or records change. An index of another format is rebuilt from the archive.
pub const FORMAT: u32 = 4;
