//! The catalog as the crawler's frontier: seeds, pages that wait, and pages that are due later.

use souluo_model::{PageId, SiteId, Timestamp};

use super::pages::{COLUMNS, read_page};
use super::{Catalog, Page};
use crate::Result;
use crate::database::params;

/// Running counts that say how large, rich and lively a site is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct SiteCounts {
    pub known: u64,
    /// Pages read, and the bytes of their main text.
    pub read: u64,
    pub text_bytes: u64,
    /// Later visits, and how many of them found a change.
    pub revisits: u64,
    pub changes: u64,
    /// Searchable pages at the last `learn`, and how many of them copied another site.
    pub judged: u64,
    pub copied: u64,
}

impl Catalog {
    pub fn site_counts(&self, site: SiteId) -> Result<SiteCounts> {
        let select = "SELECT known, read, text_bytes, revisits, changes, judged, copied FROM sites WHERE id = $1";
        let counts = self.database.one(select, params![site], |row| {
            let mut next = || row.unsigned();
            Ok(SiteCounts {
                known: next()?,
                read: next()?,
                text_bytes: next()?,
                revisits: next()?,
                changes: next()?,
                judged: next()?,
                copied: next()?,
            })
        });
        counts.map(Option::unwrap_or_default)
    }

    pub fn save_site_counts(&self, site: SiteId, counts: SiteCounts) -> Result<()> {
        let upsert = "INSERT INTO sites VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (id) DO UPDATE SET
            known = excluded.known, judged = excluded.judged, copied = excluded.copied,
            read = excluded.read, text_bytes = excluded.text_bytes, revisits = excluded.revisits, changes = excluded.changes";
        let SiteCounts { known, read, text_bytes, revisits, changes, judged, copied } = counts;
        self.write(upsert, params![site, known, read, text_bytes, revisits, changes, judged, copied])
    }

    /// Those with pages that copy another site.
    pub fn copying_sites(&self) -> Result<Vec<SiteId>> {
        self.database.all("SELECT id FROM sites WHERE copied > 0", &[], |row| row.unsigned().map(SiteId))
    }

    /// How far the crawler has explored a form, as it wrote that.
    pub fn form(&self, id: u64) -> Result<Option<String>> {
        self.database.one("SELECT state FROM forms WHERE id = $1", params![id], |row| row.next())
    }

    pub fn save_form(&self, id: u64, state: &str) -> Result<()> {
        let upsert = "INSERT INTO forms VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET state = excluded.state";
        self.write(upsert, params![id, state])
    }

    /// Each seed's URL, with its options as the crawler wrote them.
    pub fn seeds(&self) -> Result<Vec<(String, String)>> {
        self.database.all("SELECT url, options FROM seeds ORDER BY url", &[], |row| Ok((row.next()?, row.next()?)))
    }

    /// The seeds whose options hold this word.
    pub fn seeds_mentioning(&self, word: &str) -> Result<Vec<(String, String)>> {
        let (select, pattern) =
            ("SELECT url, options FROM seeds WHERE options LIKE $1 ORDER BY url", format!("%{word}%"));
        self.database.all(select, params![pattern.as_str()], |row| Ok((row.next()?, row.next()?)))
    }

    pub fn save_seed(&self, url: &str, options: &str) -> Result<()> {
        self.give_notice();
        let upsert = "INSERT INTO seeds VALUES ($1, $2) ON CONFLICT (url) DO UPDATE SET options = excluded.options";
        self.write(upsert, params![url, options])
    }

    pub fn forget_seed(&self, url: &str) -> Result<()> {
        self.give_notice();
        self.write("DELETE FROM seeds WHERE url = $1", params![url])
    }

    /// A hash of the crawl rules that the frontier was last checked against.
    pub fn rules_mark(&self) -> Result<Option<u64>> {
        self.number("rules_mark")
    }

    pub fn set_rules_mark(&self, mark: u64) -> Result<()> {
        self.set_number("rules_mark", mark)
    }

    /// The code of the strategy that the waiting pages are ordered by.
    pub fn strategy(&self) -> Result<Option<u64>> {
        self.number("strategy")
    }

    pub fn set_strategy(&self, code: u64) -> Result<()> {
        self.set_number("strategy", code)
    }

    /// When every page was last made due.
    pub fn refreshed(&self) -> Result<Option<Timestamp>> {
        Ok(self.number("refreshed")?.map(|time| Timestamp(time.cast_signed())))
    }

    pub fn set_refreshed(&self, time: Timestamp) -> Result<()> {
        self.set_number("refreshed", time.0.cast_unsigned())
    }

    /// A number above all that have ordered the frontier so far.
    pub fn arrivals(&self) -> Result<u64> {
        self.number("arrivals").map(Option::unwrap_or_default)
    }

    pub fn set_arrivals(&self, arrivals: u64) -> Result<()> {
        self.raise_number("arrivals", arrivals)
    }

    /// Each site that has waiting pages, with their number.
    pub fn waiting_sites(&self) -> Result<Vec<(SiteId, u64)>> {
        let select = "SELECT site, COUNT(*) FROM pages WHERE priority IS NOT NULL GROUP BY site";
        self.database.all(select, &[], |row| Ok((SiteId(row.unsigned()?), row.unsigned()?)))
    }

    /// The site's first waiting pages.
    pub fn waiting(&self, site: SiteId, limit: usize) -> Result<Vec<PageId>> {
        let select = "SELECT id FROM pages WHERE site = $1 AND priority IS NOT NULL ORDER BY priority LIMIT $2";
        self.database.all(select, params![site, limit as u64], |row| row.unsigned().map(PageId))
    }

    /// The pages whose next visit is at or before `time`, earliest first.
    pub fn due(&self, time: Timestamp, limit: usize) -> Result<Vec<Page>> {
        let select = format!(
            "SELECT {COLUMNS} FROM pages WHERE priority IS NULL AND next_visit IS NOT NULL AND next_visit <= $1
             ORDER BY next_visit LIMIT $2"
        );
        self.database.all(&select, params![time, limit as u64], read_page)
    }

    pub fn next_due(&self) -> Result<Option<Timestamp>> {
        let select = "SELECT MIN(next_visit) FROM pages WHERE priority IS NULL AND next_visit IS NOT NULL";
        self.database.one(select, &[], |row| row.optional_time()).map(Option::flatten)
    }

    /// Up to `limit` of the pages that the crawler knows and that wait, or else that do not, by id after `after`.
    pub fn planned(&self, are_waiting: bool, after: Option<PageId>, limit: usize) -> Result<Vec<Page>> {
        let wanted = if are_waiting { "priority IS NOT NULL" } else { "priority IS NULL AND plan IS NOT NULL" };
        let select = format!("SELECT {COLUMNS} FROM pages WHERE id > $1 AND {wanted} ORDER BY id LIMIT $2");
        let after = after.map_or(i64::MIN, |id| id.0.cast_signed());
        self.database.all(&select, params![after, limit as u64], read_page)
    }
}
