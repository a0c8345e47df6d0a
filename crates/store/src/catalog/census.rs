//! Counts and lists pages by status, reason and site, from the indexes alone.

use souluo_model::{PageId, Reason, SiteId, Status};

use super::Catalog;
use crate::Result;
use crate::database::{Value, params};

/// Pages that share a status, a reason and, unless that is `None`, a site. They are never queued ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Group {
    pub status: Status,
    pub reason: Option<Reason>,
    pub site: Option<SiteId>,
    pub pages: u64,
}

impl Catalog {
    /// Each group of one site, in the order of status and reason.
    pub fn groups(&self) -> Result<Vec<Group>> {
        let select = "SELECT status, reason, site, COUNT(*) FROM pages WHERE status <> 1
                      GROUP BY status, reason, site ORDER BY status, reason NULLS FIRST, site";
        self.database.all(select, &[], |row| {
            Ok(Group {
                status: row.coded(Status::from_code)?,
                reason: row.optional_coded(Reason::from_code)?,
                site: Some(SiteId(row.unsigned()?)),
                pages: row.unsigned()?,
            })
        })
    }

    pub fn pages_of(&self, group: Group, offset: u64, limit: u64) -> Result<Vec<PageId>> {
        let mut values = vec![Value::from(group.status.code())];
        let mut place = |value| {
            values.push(value);
            format!("${}", values.len())
        };
        let reason = group.reason.map_or("IS NULL".to_owned(), |reason| format!("= {}", place(reason.code().into())));
        let site = group.site.map_or(String::new(), |site| format!("AND site = {}", place(site.into())));
        let (limit, offset) = (place(limit.into()), place(offset.into()));
        let select = format!(
            "SELECT id FROM pages WHERE status <> 1 AND status = $1 AND reason {reason} {site}
             ORDER BY site LIMIT {limit} OFFSET {offset}"
        );
        self.database.all(&select, &values, |row| row.unsigned().map(PageId))
    }

    /// Reads every URL that is known, so it is for rare work.
    pub fn pages_where(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<PageId>> {
        let mut pages = Vec::new();
        self.database.each("SELECT id, url FROM pages", params![], |row| {
            let page = PageId(row.unsigned()?);
            pages.extend(std::str::from_utf8(row.bytes()?).is_ok_and(&is_wanted).then_some(page));
            Result::Ok(())
        })?;
        Ok(pages)
    }
}
