//! The collection as a graph: what `learn` reads, and the anchors and copies that it writes back.

use foldhash::HashMap;
use souluo_model::{Anchor, PageId, Publication, Reason, SiteId, Status, Timestamp, is_internal};
use xxhash_rust::xxh3::xxh3_64;

use super::{Catalog, PackedLinks};
use crate::database::{Row, params};
use crate::{Error, Result};

/// The little that `learn` needs of a fetched page.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Node {
    pub id: PageId,
    pub site: SiteId,
    pub status: Status,
    pub reason: Option<Reason>,
    pub target: Option<PageId>,
    pub first_seen: Timestamp,
    pub fingerprint: Option<u64>,
    pub url_length: u32,
    pub canonical: Option<PageId>,
    pub is_private: bool,
    pub is_withheld: bool,
    pub last_modified: Option<Timestamp>,
}

const SELECT_NODES: &str =
    "SELECT id, site, status, reason, target, first_seen, fingerprint, LENGTH(url), canonical, private,
                            last_modified, url, ip, content_type FROM pages WHERE fetched IS NOT NULL";

fn read_node(row: &mut Row, publication: &Publication) -> Result<Node> {
    Ok(Node {
        id: PageId(row.unsigned()?),
        site: SiteId(row.unsigned()?),
        status: row.coded(Status::from_code)?,
        reason: row.optional_coded(Reason::from_code)?,
        target: row.optional_unsigned()?.map(PageId),
        first_seen: Timestamp(row.next()?),
        fingerprint: row.optional_unsigned()?,
        url_length: row.next()?,
        canonical: row.optional_unsigned()?.map(PageId),
        is_private: row.next()?,
        last_modified: row.next::<Option<String>>()?.and_then(|date| Timestamp::parse_rfc2822(&date)),
        is_withheld: read_is_withheld(row, publication)?,
    })
}

fn read_is_withheld(row: &mut Row, publication: &Publication) -> Result<bool> {
    let url: String = row.next()?;
    let address = row.next::<Option<String>>()?.and_then(|address| address.parse().ok());
    Ok(is_internal(&url, address, &String::from_utf8_lossy(row.bytes()?)) && !publication.covers(&url))
}

impl Catalog {
    /// Visits every page that is stored, redirects included.
    pub fn each_node(&self, publication: &Publication, mut visit: impl FnMut(Node)) -> Result<()> {
        self.database.each(SELECT_NODES, &[], |row| read_node(row, publication).map(&mut visit))
    }

    /// `None` unless the page is stored.
    pub fn node(&self, page: PageId, publication: &Publication) -> Result<Option<Node>> {
        self.database.one(&format!("{SELECT_NODES} AND id = $1"), params![page], |row| read_node(row, publication))
    }

    /// The digest of the [`Publication`] that anchors and copies were learnt under. It is 0 while that changes.
    pub fn learnt_publication(&self) -> Result<u64> {
        self.number("learnt_publication").map(Option::unwrap_or_default)
    }

    pub fn set_learnt_publication(&self, digest: u64) -> Result<()> {
        self.set_number("learnt_publication", digest)
    }

    /// Marks a searchable page as a copy of `original`, or with `None` as its own.
    pub fn set_original(&self, page: PageId, original: Option<PageId>) -> Result<()> {
        let status = if original.is_some() { Status::Duplicate } else { Status::Indexed };
        let update = "UPDATE pages SET status = $1, reason = $2, detail = NULL, target = $3 WHERE id = $4";
        self.write(update, params![status.code(), original.map(|_| Reason::Copy.code()), original, page])
    }

    pub fn save_links(&self, page: PageId, links: &PackedLinks) -> Result<()> {
        if links.0.is_empty() {
            return self.write("DELETE FROM links WHERE page = $1", params![page]);
        }
        let upsert = "INSERT INTO links VALUES ($1, $2) ON CONFLICT (page) DO UPDATE SET packed = excluded.packed";
        self.write(upsert, params![page, &links.0[..]])
    }

    /// The targets that a stored page links to without `nofollow`.
    pub fn followed_links(&self, page: PageId) -> Result<Vec<PageId>> {
        Ok(self.links(page)?.iter().filter(|link| !link.nofollow).map(|link| link.target).collect())
    }

    /// The words with which one stored page links to another.
    pub fn link_text(&self, page: PageId, target: PageId) -> Result<Option<String>> {
        Ok(self.links(page)?.iter().find(|link| link.target == target).map(|link| link.text().to_owned()))
    }

    pub fn links(&self, page: PageId) -> Result<PackedLinks> {
        let packed = self.database.one("SELECT packed FROM links WHERE page = $1", params![page], |row| row.next())?;
        Ok(PackedLinks(packed.unwrap_or_default()))
    }

    /// Streams the links of every page.
    pub fn each_link_list(&self, mut visit: impl FnMut(PageId, &PackedLinks) -> Result<()>) -> Result<()> {
        let mut links = PackedLinks::default();
        self.database.each("SELECT page, packed FROM links", &[], |row| {
            let page = PageId(row.unsigned()?);
            row.bytes()?.clone_into(&mut links.0);
            visit(page, &links)
        })
    }

    pub fn anchors(&self, page: PageId) -> Result<Vec<Anchor>> {
        let select = "SELECT packed FROM anchors WHERE page = $1";
        self.database.one(select, params![page], |row| row.bytes().map(unpack_anchors)).map(Option::unwrap_or_default)
    }

    /// The [`Self::anchor_digest`] of each page that has anchors.
    pub fn anchor_digests(&self) -> Result<HashMap<PageId, u64>> {
        let select = "SELECT page, packed FROM anchors WHERE LENGTH(packed) > 0";
        Ok(self
            .database
            .all(select, &[], |row| Ok((PageId(row.unsigned()?), xxh3_64(row.bytes()?))))?
            .into_iter()
            .collect())
    }

    /// `None` for no anchors.
    pub fn anchor_digest(anchors: &[Anchor]) -> Option<u64> {
        (!anchors.is_empty()).then(|| xxh3_64(pack_anchors(anchors).as_bytes()))
    }

    /// An empty list is kept too: its revision tells the index to drop the old one.
    pub fn save_anchors(&self, page: PageId, anchors: &[Anchor], revision: u64) -> Result<()> {
        let packed = pack_anchors(anchors);
        let upsert = "INSERT INTO anchors VALUES ($1, $2, $3)
                      ON CONFLICT (page) DO UPDATE SET revision = excluded.revision, packed = excluded.packed";
        self.write(upsert, params![page, revision, packed.as_bytes()])
    }

    /// Visits the anchors of each page for which a batch after `revision` changed them.
    pub fn each_anchor_list_since<E: From<Error>>(
        &self,
        revision: u64,
        mut visit: impl FnMut(PageId, Vec<Anchor>) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let select = "SELECT page, packed FROM anchors WHERE revision > $1";
        self.database
            .each(select, params![revision], |row| visit(PageId(row.unsigned()?), unpack_anchors(row.bytes()?)))
    }
}

fn pack_anchors(anchors: &[Anchor]) -> String {
    anchors.iter().map(|anchor| format!("{} {} {}\n", anchor.internal, anchor.external, anchor.text)).collect()
}

fn unpack_anchors(packed: &[u8]) -> Vec<Anchor> {
    let anchor = |line: &str| {
        let mut parts = line.splitn(3, ' ');
        Some(Anchor {
            internal: parts.next()?.parse().ok()?,
            external: parts.next()?.parse().ok()?,
            text: parts.next()?.into(),
        })
    };
    String::from_utf8_lossy(packed).lines().filter_map(anchor).collect()
}
