//! Some of the pages that link to each page. A row holds the lists of many pages, since `learn` writes them all.
//!
//! A run that looks only at changes adds one row of amendments, in place of rewriting nearly every row.

use foldhash::HashSet;
use souluo_model::PageId;

use super::Catalog;
use crate::Result;
use crate::database::params;

const ROWS: u32 = 1 << u8::BITS;

/// Per row, and in it per page: its id, the number of its sources, and their ids.
pub struct Inlinks(Vec<Vec<u8>>);

fn row_of(page: PageId) -> u8 {
    page.0 as u8
}

impl Default for Inlinks {
    fn default() -> Self {
        Self(vec![Vec::new(); ROWS as usize])
    }
}

impl Inlinks {
    pub const MOST_SOURCES: usize = 30;

    pub fn add(&mut self, page: PageId, sources: impl ExactSizeIterator<Item = PageId>) {
        let row = &mut self.0[usize::from(row_of(page))];
        row.extend(page.0.to_le_bytes());
        pack_list(row, sources);
    }
}

fn pack_list(row: &mut Vec<u8>, pages: impl ExactSizeIterator<Item = PageId>) {
    row.extend((pages.len() as u64).to_le_bytes());
    pages.for_each(|page| row.extend(page.0.to_le_bytes()));
}

fn take_list(numbers: &mut impl Iterator<Item = u64>) -> impl Iterator<Item = PageId> {
    let count = numbers.next().unwrap_or(0);
    numbers.take(count as usize).map(PageId)
}

impl Catalog {
    /// Replaces all.
    pub fn set_inlinks(&self, inlinks: &Inlinks) -> Result<()> {
        self.write("DELETE FROM inlinks WHERE part >= $1", params![ROWS])?;
        let upsert = "INSERT INTO inlinks VALUES ($1, $2)
                      ON CONFLICT (part) DO UPDATE SET packed = excluded.packed WHERE inlinks.packed <> excluded.packed";
        inlinks.0.iter().zip(0u32..).try_for_each(|(packed, row)| self.write(upsert, params![row, &packed[..]]))
    }

    /// Replaces the links from and to the `changed` pages with `inlinks`.
    pub fn amend_inlinks(&self, changed: &[PageId], inlinks: &Inlinks) -> Result<()> {
        let mut packed = Vec::new();
        pack_list(&mut packed, changed.iter().copied());
        inlinks.0.iter().for_each(|row| packed.extend(row));
        self.write("INSERT INTO inlinks SELECT MAX(part) + 1, $1 FROM inlinks", params![&packed[..]])
    }

    pub fn inlinks(&self, page: PageId) -> Result<Vec<PageId>> {
        let select = "SELECT part, packed FROM inlinks WHERE part = $1 OR part >= $2 ORDER BY part";
        let mut sources = Vec::new();
        self.database.each_of_few(select, params![row_of(page), ROWS], |row| {
            let is_amendment = row.next::<u32>()? >= ROWS;
            let mut numbers = row.bytes()?.as_chunks().0.iter().map(|number| u64::from_le_bytes(*number));
            if is_amendment {
                let changed: HashSet<_> = take_list(&mut numbers).collect();
                sources.retain(|source| !changed.contains(source) && !changed.contains(&page));
            }
            while let Some(target) = numbers.next() {
                let list = take_list(&mut numbers);
                if target == page.0 {
                    sources.splice(0..0, list);
                    break;
                }
                list.for_each(drop);
            }
            Result::Ok(())
        })?;
        sources.truncate(Inlinks::MOST_SOURCES);
        Ok(sources)
    }
}
