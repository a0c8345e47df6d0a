//! The catalog: every known URL, the links between pages, and what was learnt from them.
//!
//! Writes join one open transaction, which [`Catalog::commit`] ends. The writer sees its own changes at once, so
//! links are followed before they are durable.

mod census;
mod cluster;
mod fetches;
mod frontier;
mod graph;
mod inlinks;
mod lessons;
mod links;
mod locations;
mod memo;
mod mirrors;
mod orders;
mod page;
mod pages;
mod plan;
mod prints;
mod robots;
mod traffic;
mod upkeep;

pub use census::Group;
pub use cluster::{Colleague, Departure, LEASE_LASTS, News, Round, Situation, Turn};
pub use fetches::{Fetch, Fetches};
pub use frontier::SiteCounts;
pub use graph::Node;
pub use inlinks::Inlinks;
pub use lessons::{pack_findings, unpack_findings};
pub use links::{PackedLink, PackedLinks};
pub use memo::ChangedPage;
pub use mirrors::Mirroring;
pub use orders::{Extent, Removal};
pub use page::{Page, Referral, Stored};
pub use pages::Tally;
pub use plan::{History, Plan, Policy, Role, Source};
pub use prints::Prints;
pub use robots::RobotsFile;
use souluo_model::Standings;
pub use traffic::{Outcome, Period, Traffic, TrafficTally};

use crate::Result;
use crate::database::{Database, Place, Value, params};

const MIGRATIONS: &[&str] = &[include_str!("schema.sql"), include_str!("schema_2.sql")];

/// Standings are cut into rows of this size: neither database holds more than a gigabyte in one.
const LARGEST_FACT: usize = 1 << 28;

pub struct Catalog {
    database: Database,
    membership: cluster::Membership,
}

impl Catalog {
    pub(crate) fn open(place: &Place) -> Result<Self> {
        let database = Database::open_at(place, "catalog", MIGRATIONS)?;
        database.postgres().map(|postgres| postgres.migrate("cluster", cluster::MIGRATIONS)).transpose()?;
        Ok(Self { database, membership: cluster::Membership::default() })
    }

    /// Empties the cache of disk pages.
    pub fn release_memory(&self) -> Result<()> {
        self.database.pragma("shrink_memory")
    }

    /// A catalog that is never written to disk, for simulations.
    pub fn in_memory() -> Result<Self> {
        Self::open(&Place::File(":memory:".into()))
    }

    /// Fills an empty catalog, within its transaction. Its pages still point into this catalog's archive.
    pub fn copy_into(&self, target: &Self) -> Result<()> {
        let archive_id = target.archive_id()?;
        target.write("DELETE FROM facts WHERE name <> 'turns'", &[])?;
        self.database.copy_tables(&target.database, MIGRATIONS)?;
        target
            .write("DELETE FROM facts WHERE name LIKE 'archive%' OR name IN ('discarded_bytes', 'has_index')", &[])?;
        archive_id.map(|id| target.set_archive_id(&id)).transpose()?;
        if target.is_shared() { target.derive_cluster_tables() } else { Ok(()) }
    }

    pub fn has_pages(&self) -> Result<bool> {
        Ok(self.database.one("SELECT 1 FROM pages LIMIT 1", &[], |_| Ok(()))?.is_some())
    }

    pub fn commit(&self) -> Result<()> {
        if self.has_uncommitted() {
            self.write_shared_rows().and_then(|()| self.database.batch("COMMIT"))
        } else {
            Ok(())
        }
    }

    pub fn has_uncommitted(&self) -> bool {
        self.database.in_transaction()
    }

    /// Opens the transaction, as any write does. Many small reads are quicker within one.
    pub fn begin(&self) -> Result<()> {
        if self.has_uncommitted() { Ok(()) } else { self.database.begin() }
    }

    fn write(&self, sql: &str, parameters: &[Value]) -> Result<()> {
        self.begin()?;
        self.database.send(sql, parameters)
    }

    /// The number of the last batch that changed what the index should hold.
    pub fn revision(&self) -> Result<u64> {
        self.number("revision").map(Option::unwrap_or_default)
    }

    /// Set if the archive is outside the data folder. It holds the same.
    pub(crate) fn archive_id(&self) -> Result<Option<Vec<u8>>> {
        self.fact("archive_id")
    }

    pub(crate) fn set_archive_id(&self, id: &[u8]) -> Result<()> {
        self.set_fact("archive_id", id)
    }

    /// The archive file last written to, and its durable length.
    pub fn archive_tail(&self) -> Result<Option<(u64, u64)>> {
        Ok(self.number("archive_file")?.zip(self.number("archive_length")?))
    }

    pub fn set_archive_tail(&self, (file, length): (u64, u64)) -> Result<()> {
        self.write_late(move |catalog| {
            catalog.set_number("archive_file", file)?;
            catalog.set_number("archive_length", length)
        })
    }

    /// The revision that the standings were learnt from. It tells readers when to load them again.
    pub fn learnt_revision(&self) -> Result<u64> {
        self.number("learnt_revision").map(Option::unwrap_or_default)
    }

    pub fn standings(&self) -> Result<Standings> {
        let (select, mut bytes) = ("SELECT value FROM facts WHERE name LIKE 'standings%' ORDER BY name", Vec::new());
        self.database.each_of_few(select, &[], |row| row.bytes().map(|part| bytes.extend(part)))?;
        Ok(Standings::from_bytes(bytes))
    }

    pub fn set_standings(&self, standings: &Standings, revision: u64) -> Result<()> {
        self.write("DELETE FROM facts WHERE name LIKE 'standings%'", &[])?;
        for (number, part) in standings.as_bytes().chunks(LARGEST_FACT).enumerate() {
            self.set_fact(&format!("standings{number:04}"), part)?;
        }
        self.set_number("learnt_revision", revision)
    }

    fn fact(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.database.one("SELECT value FROM facts WHERE name = $1", params![name], |row| row.next())
    }

    fn set_fact(&self, name: &str, value: &[u8]) -> Result<()> {
        let upsert = "INSERT INTO facts VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value";
        self.write(upsert, params![name, value])
    }

    fn number(&self, name: &str) -> Result<Option<u64>> {
        Ok(self.fact(name)?.and_then(|bytes| bytes.try_into().ok()).map(u64::from_le_bytes))
    }

    fn set_number(&self, name: &str, value: u64) -> Result<()> {
        self.set_fact(name, &value.to_le_bytes())
    }

    fn raise_number(&self, name: &'static str, least: u64) -> Result<()> {
        self.write_late(move |catalog| catalog.set_number(name, catalog.number(name)?.unwrap_or(0).max(least)))
    }

    fn add_to_number(&self, name: &'static str, more: u64) -> Result<()> {
        self.write_late(move |catalog| catalog.set_number(name, catalog.number(name)?.unwrap_or(0) + more))
    }

    fn count(&self, select: &str) -> Result<u64> {
        self.database.one(select, &[], |row| row.unsigned()).map(Option::unwrap_or_default)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_catalog_with_the_first_schema_keeps_its_pages() {
        let scratch = tempfile::tempdir().unwrap();
        let (path, url) =
            (scratch.path().join("catalog.db"), souluo_model::PageUrl::parse("http://a.example/").unwrap());
        let insert =
            "INSERT INTO pages (id, site, url, status, first_seen, revision, fetched, archive_file, archive_offset,
                      archive_length, content_type, size, digest, title, private, noarchive, rendered)
                      VALUES ($1, $2, $3, 2, 7, 1, 7, 1, 0, 9, '', 9, 0, '', 0, 0, 0)";
        Database::open(&path, &MIGRATIONS[..1])
            .unwrap()
            .execute(insert, params![url.id(), url.site(), url.as_str()])
            .unwrap();
        let page = Catalog::open(&Place::File(path)).unwrap().page(url.id()).unwrap().unwrap();
        assert_eq!((page.url, page.stored.unwrap().location.bytes()), (url, 9));
    }
}
