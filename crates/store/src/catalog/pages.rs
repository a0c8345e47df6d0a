//! Reads and writes whole pages.

use std::sync::LazyLock;

use souluo_model::{Cause, PageId, PageUrl, Published, Reason, SiteId, Status, Timestamp};

use super::locations::read_location;
use super::{Catalog, Fetches, Page, Plan, Referral, Stored};
use crate::database::{Row, params};
use crate::{Error, Result};

/// In the order in which `read_page` and `save_page` take them.
pub(super) const COLUMNS: &str = "url, status, reason, detail, first_seen, target, revision, referrer, link_text, \
    priority, next_visit, plan, fetches, \
    fetched, archive_file, archive_offset, archive_length, archive_before, ip, content_type, size, last_modified, \
    etag, digest, fingerprint, title, published, canonical, private, noarchive, rendered";

static SELECT_BY_ID: LazyLock<String> = LazyLock::new(|| format!("SELECT {COLUMNS} FROM pages WHERE id = $1"));

static UPSERT: LazyLock<String> = LazyLock::new(|| {
    let names: Vec<_> = COLUMNS.split(", ").collect();
    let places: Vec<_> = (1..=names.len() + 2).map(|number| format!("${number}")).collect();
    let updates: Vec<_> = names.iter().map(|name| format!("{name} = excluded.{name}")).collect();
    let (places, updates) = (places.join(", "), updates.join(", "));
    format!("INSERT INTO pages (id, site, {COLUMNS}) VALUES ({places}) ON CONFLICT (id) DO UPDATE SET {updates}")
});

/// How many pages share a status and a reason.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tally {
    pub status: Status,
    pub reason: Option<Reason>,
    pub pages: u64,
}

impl Catalog {
    pub fn page(&self, id: PageId) -> Result<Option<Page>> {
        self.database.one(&SELECT_BY_ID, params![id], read_page)
    }

    pub fn save_page(&self, page: &Page) -> Result<()> {
        let (cause, plan, stored) = (page.cause.as_ref(), page.plan.as_ref(), page.stored.as_ref());
        let ip = stored.and_then(|stored| stored.ip).map(|ip| ip.to_string());
        let packed_plan = plan.map(Plan::pack);
        let values = params![
            page.id(),
            page.url.site(),
            page.url.as_str(),
            page.status.code(),
            cause.map(|cause| cause.reason.code()),
            cause.map(|cause| cause.detail.as_str()),
            page.first_seen,
            page.target,
            page.revision,
            page.referral.as_ref().map(|referral| referral.page),
            page.referral.as_ref().map(|referral| referral.text.as_str()),
            plan.and_then(|plan| plan.priority),
            plan.and_then(|plan| plan.next_visit),
            packed_plan.as_deref(),
            Some(&page.fetches.0[..]).filter(|packed| !packed.is_empty()),
            stored.map(|stored| stored.fetched),
            stored.map(|stored| stored.location.file),
            stored.map(|stored| stored.location.offset),
            stored.map(|stored| stored.location.length),
            stored.map(|stored| stored.location.before),
            ip.as_deref(),
            stored.map(|stored| stored.content_type.as_str()),
            stored.map(|stored| stored.size),
            stored.and_then(|stored| stored.last_modified.as_deref()),
            stored.and_then(|stored| stored.etag.as_deref()),
            stored.map(|stored| stored.digest),
            stored.and_then(|stored| stored.fingerprint),
            stored.map(|stored| stored.title.as_str()),
            stored.and_then(|stored| stored.published).map(Published::day),
            stored.and_then(|stored| stored.canonical),
            stored.map(|stored| stored.is_private),
            stored.map(|stored| stored.noarchive),
            stored.map(|stored| stored.is_rendered),
        ];
        plan.into_iter().for_each(|plan| self.note_plan(page.url.site(), plan));
        self.write(&UPSERT, values)
    }

    /// Visits each page that a batch after `revision` changed. With 0, that is every page ever indexed or archived.
    pub fn each_page_since<E: From<Error>>(
        &self,
        revision: u64,
        mut visit: impl FnMut(Page) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let select = format!("SELECT {COLUMNS} FROM pages WHERE revision > $1");
        self.database.each(&select, params![revision], |row| visit(read_page(row)?))
    }

    /// Every known URL of a site under its four names: with and without TLS and `www`. It scans the table once.
    pub fn pages_of_sites(&self, sites: [SiteId; 4]) -> Result<Vec<Page>> {
        let ([a, b, c, d], select) = (sites, format!("SELECT {COLUMNS} FROM pages WHERE site IN ($1, $2, $3, $4)"));
        self.database.all(&select, params![a, b, c, d], read_page)
    }

    pub fn tallies(&self) -> Result<Vec<Tally>> {
        // Queued pages are not in `pages_by_status`: they are the rest.
        let select = "WITH counted AS (SELECT status, reason, COUNT(*) AS n FROM pages WHERE status <> 1 GROUP BY status, reason),
                           queued AS MATERIALIZED (SELECT (SELECT COUNT(*) FROM pages) - CAST(COALESCE(SUM(n), 0) AS BIGINT) AS n FROM counted)
                      SELECT status, reason, n FROM counted UNION ALL SELECT 1, NULL, n FROM queued WHERE n > 0
                      ORDER BY status, reason NULLS FIRST";
        self.database.all(select, &[], |row| {
            Ok(Tally {
                status: row.coded(Status::from_code)?,
                reason: row.optional_coded(Reason::from_code)?,
                pages: row.unsigned()?,
            })
        })
    }

    /// The number of origins with a searchable page.
    pub fn searchable_sites(&self) -> Result<u64> {
        let select = "SELECT COUNT(DISTINCT site) FROM pages WHERE status <> 1 AND status IN ($1, $2)";
        let statuses = params![Status::Indexed.code(), Status::Duplicate.code()];
        self.database.one(select, statuses, |row| row.unsigned()).map(Option::unwrap_or_default)
    }
}

pub(super) fn read_page(row: &mut Row) -> Result<Page> {
    let url = std::str::from_utf8(row.bytes()?).ok().and_then(|url| PageUrl::parse(url).ok());
    let url = url.ok_or_else(|| row.damaged("a page's URL is malformed"))?;
    let status = row.coded(Status::from_code)?;
    let (reason, detail) = (row.optional_coded(Reason::from_code)?, row.next::<Option<String>>()?);
    Ok(Page {
        url,
        status,
        cause: reason.map(|reason| Cause { reason, detail: detail.unwrap_or_default() }),
        first_seen: Timestamp(row.next()?),
        target: row.optional_unsigned()?.map(PageId),
        revision: row.unsigned()?,
        referral: row.optional_unsigned()?.zip(row.next()?).map(|(page, text)| Referral { page: PageId(page), text }),
        plan: read_plan(row)?,
        fetches: Fetches(row.next::<Option<_>>()?.unwrap_or_default()),
        stored: read_stored(row)?,
    })
}

fn read_plan(row: &mut Row) -> Result<Option<Plan>> {
    let (priority, next_visit) = (row.next()?, row.optional_time()?);
    let Some(packed) = row.next::<Option<Vec<u8>>>()? else { return Ok(None) };
    let plan = Plan::unpack(&packed).ok_or_else(|| row.damaged("a page's crawl plan is malformed"))?;
    Ok(Some(Plan { priority, next_visit, ..plan }))
}

fn read_stored(row: &mut Row) -> Result<Option<Stored>> {
    let Some(fetched) = row.optional_time()? else { return Ok(None) };
    Ok(Some(Stored {
        fetched,
        location: read_location(row)?,
        ip: row.next::<Option<String>>()?.and_then(|ip| ip.parse().ok()),
        content_type: row.next()?,
        size: row.unsigned()?,
        last_modified: row.next()?,
        etag: row.next()?,
        digest: row.unsigned()?,
        fingerprint: row.optional_unsigned()?,
        title: row.next()?,
        published: row.next::<Option<i32>>()?.and_then(Published::from_day),
        canonical: row.optional_unsigned()?.map(PageId),
        is_private: row.next()?,
        noarchive: row.next()?,
        is_rendered: row.next()?,
    }))
}
