//! Souluo as a library. A [`Library`] searches a data folder; an [`Engine`] changes it, or hands the change to the
//! process that is writing to it already.

pub mod admin;
mod audit;
mod backends;
mod backup;
mod change;
mod control;
mod crawling;
mod engine;
mod error;
mod evaluation;
mod failpoint;
mod import;
mod jobs;
mod read;
mod recovery;
mod rules;
mod serving;
mod settings;
mod text_file;
mod toml_file;
mod write;

pub use audit::AuditOrder;
pub use backends::Backends;
pub use backup::BackupReport;
pub use change::{Change, Changed};
pub use control::{Control, Progress};
pub use crawling::{CrawlOrder, CrawlReport};
pub use engine::Engine;
pub use error::{Error, Result};
pub use evaluation::{Evaluation, evaluate};
pub use import::{ImportOrder, ImportReport, Problems};
pub use read::{ExportFormat, Extracted, Inspection, Library, Refusal, Stats, StoredPage, Submissions, Usage};
pub use serving::{AddressRange, Colour, PublicUrl, ServingSettings};
pub use settings::Settings;
pub use souluo_audit::Report;
pub use souluo_extract::reading;
pub use text_file::{as_utf8, read_seed_list};
pub use write::{CompactReport, LearnReport, RebuildReport, run_as_document_parser_if_asked};

/// Compares in a time that does not tell how much of `given` was right.
pub fn tokens_match(issued: &str, given: &str) -> bool {
    issued.len() == given.len()
        && issued.bytes().zip(given.bytes()).fold(0, |differences, (a, b)| differences | (a ^ b)) == 0
}
