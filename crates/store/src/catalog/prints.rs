//! What `learn` compares pages by, and the templates and findings that it derives.

use std::collections::BTreeMap;

use souluo_model::{Finding, PageId, SiteId};

use super::Catalog;
use super::lessons::{pack_findings, unpack_findings};
use crate::Result;
use crate::database::{Row, params};

/// A page's text, reduced for comparison with others.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Prints {
    /// As `souluo_signals::Sketch` packs it.
    pub sketch: Vec<u8>,
    /// Hashes of the parts that may be template.
    pub parts: Vec<u32>,
    /// Those of them that the page was indexed without, and those that it keeps for the whole site.
    pub removed: Vec<u32>,
    pub kept: Vec<u32>,
    pub is_home: bool,
    /// How long its text is.
    pub units: u32,
    /// The penalties that the page earns by itself.
    pub findings: Vec<Finding>,
}

fn pack(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn unpack(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|number| u32::from_le_bytes(*number)).collect()
}

const SELECT: &str = "SELECT page, sketch, parts, removed, kept, home, units, findings FROM prints";

fn read_prints(row: &mut Row) -> Result<(PageId, Prints)> {
    let page = PageId(row.unsigned()?);
    let prints = Prints {
        sketch: row.next()?,
        parts: unpack(row.bytes()?),
        removed: unpack(row.bytes()?),
        kept: unpack(row.bytes()?),
        is_home: row.next()?,
        units: row.next()?,
        findings: unpack_findings(row.bytes()?),
    };
    Ok((page, prints))
}

impl Catalog {
    pub fn save_prints(&self, page: PageId, prints: &Prints) -> Result<()> {
        let upsert = "INSERT INTO prints VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (page) DO UPDATE SET
                      sketch = excluded.sketch, units = excluded.units, findings = excluded.findings,
                      parts = excluded.parts, removed = excluded.removed, kept = excluded.kept, home = excluded.home";
        let [parts, removed, kept] = [&prints.parts, &prints.removed, &prints.kept].map(|numbers| pack(numbers));
        let (Prints { sketch, is_home, units, .. }, findings) = (prints, pack_findings(&prints.findings));
        self.write(
            upsert,
            params![page, &sketch[..], &parts[..], &removed[..], &kept[..], *is_home, *units, findings.as_bytes()],
        )
    }

    pub fn delete_prints(&self, page: PageId) -> Result<()> {
        self.write("DELETE FROM prints WHERE page = $1", params![page])
    }

    pub fn each_prints(&self, mut visit: impl FnMut(PageId, Prints)) -> Result<()> {
        self.database.each(SELECT, &[], |row| read_prints(row).map(|(page, prints)| visit(page, prints)))
    }

    pub fn prints(&self, page: PageId) -> Result<Option<Prints>> {
        Ok(self
            .database
            .one(&format!("{SELECT} WHERE page = $1"), params![page], read_prints)?
            .map(|(_, prints)| prints))
    }

    /// Per site, each part of its template with the page that keeps it.
    pub fn templates(&self) -> Result<BTreeMap<SiteId, BTreeMap<u32, PageId>>> {
        let mut templates = BTreeMap::<_, BTreeMap<_, _>>::new();
        for row in self.fact("templates")?.unwrap_or_default().as_chunks::<8>().0.as_chunks::<3>().0 {
            let [site, part, keeper] = row.map(u64::from_le_bytes);
            templates.entry(SiteId(site)).or_default().insert(part as u32, PageId(keeper));
        }
        Ok(templates)
    }

    pub fn set_templates(&self, templates: &BTreeMap<SiteId, BTreeMap<u32, PageId>>) -> Result<()> {
        let rows = templates
            .iter()
            .flat_map(|(site, parts)| parts.iter().flat_map(|(&part, keeper)| [site.0, part.into(), keeper.0]));
        self.set_fact("templates", &rows.flat_map(u64::to_le_bytes).collect::<Vec<_>>())
    }

    /// The pages that a stitched page is made of.
    pub fn stitched_from(&self, page: PageId) -> Result<Vec<PageId>> {
        let pairs = self.fact("stitched")?.unwrap_or_default();
        let pairs = pairs
            .as_chunks::<8>()
            .0
            .as_chunks::<2>()
            .0
            .iter()
            .map(|pair| pair.map(|id| PageId(u64::from_le_bytes(id))));
        Ok(pairs.filter(|[stitched, _]| *stitched == page).map(|[_, source]| source).collect())
    }

    /// Replaces all: each stitched page with each of its sources.
    pub fn set_stitched(&self, pairs: &[[PageId; 2]]) -> Result<()> {
        self.set_fact("stitched", &pairs.as_flattened().iter().flat_map(|id| id.0.to_le_bytes()).collect::<Vec<_>>())
    }
}
