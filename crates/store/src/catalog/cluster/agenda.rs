//! When each site needs a worker, and what that worker finds to do.

use souluo_model::{SiteId, Timestamp};

use super::Turn;
use crate::catalog::pages::{COLUMNS, read_page};
use crate::database::params;
use crate::{Catalog, Page, Plan, Result};

const AT_ONCE: Timestamp = Timestamp(0);
/// A host whose next request is further off than this is resting.
pub(super) const LONGEST_PAUSE_MILLISECONDS: u32 = 60_000;

impl Catalog {
    /// Call within the transaction that makes it so.
    pub(in crate::catalog) fn call_worker(&self, site: SiteId, time: Timestamp) {
        if self.is_shared() {
            self.membership.due.borrow_mut().entry(site).and_modify(|due| *due = time.min(*due)).or_insert(time);
        }
    }

    pub(in crate::catalog) fn note_plan(&self, site: SiteId, plan: &Plan) {
        // A worker knows what waits on its own sites.
        let waits = (self.turn() != Some(Turn::Shared)).then_some(AT_ONCE);
        if let Some(time) = if plan.priority.is_some() { waits } else { plan.next_visit } {
            self.call_worker(site, time);
        }
    }

    pub fn send_note(&self, site: SiteId, note: &str) -> Result<()> {
        self.call_worker(site, AT_ONCE);
        self.write("INSERT INTO notes VALUES ($1, $2)", params![site, note])
    }

    /// Up to `limit` notes. If there may be more, the site stays due.
    pub fn take_notes(&self, site: SiteId, limit: usize) -> Result<Vec<String>> {
        self.begin()?;
        let delete = "DELETE FROM notes WHERE ctid = ANY (ARRAY(SELECT ctid FROM notes WHERE site = $1 LIMIT $2)) RETURNING note";
        let notes = self.database.all(delete, params![site, limit as u64], |row| row.next())?;
        if notes.len() == limit {
            self.call_worker(site, AT_ONCE);
        }
        Ok(notes)
    }

    pub fn sites_with_notes(&self) -> Result<Vec<SiteId>> {
        self.database.all("SELECT DISTINCT site FROM notes", &[], |row| row.unsigned().map(SiteId))
    }

    /// Lets a resting site be asked at once.
    pub fn end_rest(&self, site: SiteId) -> Result<()> {
        let update = "UPDATE leases SET resume = 0 WHERE site = $1 AND resume > clock() + $2";
        if self.is_shared() {
            self.database.execute(update, params![site, LONGEST_PAUSE_MILLISECONDS])?;
        }
        Ok(())
    }

    pub fn count_waiting(&self, site: SiteId) -> Result<u64> {
        let select = "SELECT COUNT(*) FROM pages WHERE site = $1 AND priority IS NOT NULL";
        self.database.one(select, params![site], |row| row.unsigned()).map(Option::unwrap_or_default)
    }

    /// As [`Self::due`], for one site.
    pub fn due_on(&self, site: SiteId, time: Timestamp, limit: usize) -> Result<Vec<Page>> {
        let select = format!(
            "SELECT {COLUMNS} FROM pages WHERE site = $1 AND priority IS NULL AND next_visit IS NOT NULL AND next_visit <= $2
             ORDER BY next_visit LIMIT $3"
        );
        self.database.all(&select, params![site, time, limit as u64], read_page)
    }

    /// Has a worker called when the site's next visit is due.
    pub fn plan_next_call(&self, site: SiteId) -> Result<()> {
        self.begin()?;
        let select =
            "SELECT MIN(next_visit) FROM pages WHERE site = $1 AND priority IS NULL AND next_visit IS NOT NULL";
        let next = self.database.one(select, params![site], |row| row.optional_time())?.flatten();
        next.into_iter().for_each(|time| self.call_worker(site, time));
        Ok(())
    }
}
