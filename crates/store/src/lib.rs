//! The data folder: the catalog of what is known, and the archive of what was fetched. All SQL lives here.

mod activity;
mod archive;
mod catalog;
mod database;
mod error;
mod folder;
mod runtime;
mod shared_files;
mod stores;
pub mod warc;
mod witness;

pub use activity::{Activity, JobState, Logged, Proposal, Submission};
pub use archive::{Archive, ArchiveWriter, Location};
pub use catalog::{
    Catalog, History, Mirroring, Node, PackedLink, PackedLinks, Page, Plan, Policy, Prints, Referral, RobotsFile, Role,
    SiteCounts, Source, Stored, Tally,
};
pub use catalog::{ChangedPage, pack_findings, unpack_findings};
pub use catalog::{Colleague, Departure, LEASE_LASTS, News, Round, Situation, Turn};
pub use catalog::{Extent, Fetch, Fetches, Group, Inlinks, Outcome, Period, Removal, Traffic, TrafficTally};
pub use error::{Error, Result};
pub use folder::{CrawlerLock, DataFolder, FORMAT_VERSION, UNFINISHED_BACKUP, WriterLock, random_token};
pub use stores::Stores;
