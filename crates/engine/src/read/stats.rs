//! Counts over a data folder.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use souluo_crawl::{SeedRecord, SiteSettings};
use souluo_model::{PageUrl, Reason, Status, Timestamp};

use super::Library;
use crate::Result;

/// As JSON, the output of `souluo stats --json`.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Stats {
    /// Searchable: `indexed` or `duplicate`.
    pub pages: u64,
    pub sites: u64,
    pub by_status: BTreeMap<Status, u64>,
    /// Why the URLs that are not searchable are not.
    pub left_out: BTreeMap<Reason, u64>,
    pub next_visit: Option<Timestamp>,
    pub seeds: Vec<SeedOptions>,
    pub archive_bytes: u64,
    pub index_bytes: u64,
    pub total_bytes: u64,
    pub format_version: u32,
}

/// A seed, with the command-line options that are remembered for it.
#[derive(Debug, Clone, Serialize)]
pub struct SeedOptions {
    pub url: PageUrl,
    pub options: SiteSettings,
}

impl Library {
    pub fn stats(&self) -> Result<Stats> {
        // A connection of its own, so that nothing waits while a large catalog is counted.
        let (catalog, folder) = (self.engine.folder.catalog()?, &self.engine.folder);
        let seed = |(url, record): (_, SeedRecord)| Some(SeedOptions { url, options: record.options()?.clone() });
        let sealed = folder.archive().is_sealed().then(|| catalog.sealed_bytes()).transpose()?;
        let remote_index = self.engine.index.remote_bytes()?;
        let mut stats = Stats {
            sites: catalog.searchable_sites()?,
            next_visit: catalog.next_due()?,
            seeds: SeedRecord::all(&catalog)?.into_iter().filter_map(seed).collect(),
            archive_bytes: sealed.unwrap_or_else(|| bytes_in(&folder.path().join("archive"))),
            index_bytes: remote_index.unwrap_or_else(|| bytes_in(&folder.index_path())),
            total_bytes: bytes_in(folder.path()) + sealed.unwrap_or(0) + remote_index.unwrap_or(0),
            format_version: souluo_store::FORMAT_VERSION,
            ..Stats::default()
        };
        // An unknown URL is a guess at a sitemap that was wrong.
        for tally in catalog.tallies()?.into_iter().filter(|tally| tally.status != Status::Unknown) {
            *stats.by_status.entry(tally.status).or_default() += tally.pages;
            match tally.reason {
                _ if tally.status.is_searchable() => stats.pages += tally.pages,
                Some(reason) => *stats.left_out.entry(reason).or_default() += tally.pages,
                None => {}
            }
        }
        Ok(stats)
    }
}

pub(crate) fn bytes_in(folder: &Path) -> u64 {
    let bytes = |entry: std::fs::DirEntry| match entry.metadata() {
        Ok(metadata) if metadata.is_dir() => bytes_in(&entry.path()),
        metadata => metadata.map_or(0, |metadata| metadata.len()),
    };
    folder.read_dir().into_iter().flatten().flatten().map(bytes).sum()
}
