//! Souluo as a library. A [`Library`] searches a data folder; an [`Engine`] changes it, or hands the change to the
//! process that is writing to it already.
//!
//! This crawls a folder of pages and searches it. A URL would do as the seed too.
//!
//! ```
//! use souluo_engine::{Control, Engine, Request, Seed, SiteSettings};
//!
//! fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     // PDF and office files are read in child processes of this program, which start here.
//!     souluo_engine::run_as_document_parser_if_asked();
//! #   let scratch = tempfile::tempdir()?;
//! #   std::env::set_current_dir(&scratch)?;
//!     std::fs::create_dir_all("site")?;
//!     std::fs::write("site/index.html", "<title>图书馆</title><p>开放时间为每天八点至二十二点。")?;
//!
//!     // `Control::new` takes a function that is told the progress, and `stop` ends the work from another thread.
//!     let control = Control::default();
//!     let engine = Engine::open_or_create("souluo-data".as_ref())?;
//!     let order = engine.crawl_order(&[Seed::parse_argument("./site")?], SiteSettings::default(), false)?;
//!     engine.crawl(order, &control)?;
//!
//!     // Threads can share a library. `refresh` shows it the pages that were stored since.
//!     let library = engine.library(&control)?;
//!     let results = library.search(&Request::new("開放時間"))?;
//!     assert_eq!(results.hits[0].title, "图书馆");
//!     Ok(())
//! }
//! ```

pub mod admin;
mod audit;
mod backends;
mod backup;
mod change;
mod check;
mod control;
mod crawling;
mod engine;
mod error;
mod evaluation;
mod failpoint;
mod import;
mod jobs;
mod outage;
mod read;
mod recovery;
mod rules;
mod seed_list;
mod serving;
mod settings;
mod text_file;
mod toml_file;
mod transfer;
mod write;

pub use audit::AuditOrder;
pub use backends::Backends;
pub use backup::BackupReport;
pub use change::{Change, Changed};
pub use check::CheckReport;
pub use control::{Control, Progress};
pub use crawling::{CrawlOrder, CrawlReport};
pub use engine::Engine;
pub use error::{Error, Result};
pub use evaluation::{Evaluation, evaluate};
pub use import::{ImportOrder, ImportReport, Problems};
pub use read::{ExportFormat, Extracted, Inspection, Library, Refusal, Stats, StoredPage, Submissions, Usage};
pub use seed_list::read_seed_list;
pub use serving::{AddressRange, Colour, PublicUrl, ServingSettings};
pub use settings::Settings;
pub use souluo_audit::Report;
pub use souluo_crawl::{Seed, SiteSettings};
pub use souluo_extract::reading;
pub use souluo_search::{Hit, Request, Results};
pub use text_file::as_utf8;
pub use write::{CompactReport, LearnReport, RebuildReport, Repair, RepairReport, run_as_document_parser_if_asked};

/// Compares in a time that does not tell how much of `given` was right.
pub fn tokens_match(issued: &str, given: &str) -> bool {
    issued.len() == given.len()
        && issued.bytes().zip(given.bytes()).fold(0, |differences, (a, b)| differences | (a ^ b)) == 0
}
