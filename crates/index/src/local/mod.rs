//! The embedded index. tantivy keeps its segments: it commits, deletes from and merges them. Each segment has two files of
//! ours, with its postings and its forward records.

mod columns;
mod conditions;
mod doc_set;
mod forward;
mod gather;
mod generation;
mod merging;
mod postings;
mod purge;
mod snapshot;
mod soundness;
mod tally;
mod vocabulary;
mod writer;

pub use generation::Generation;
pub use snapshot::Snapshot;
pub use soundness::{Inspector, Soundness};
