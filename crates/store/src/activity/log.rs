//! The log of searches and clicks. A visitor is a salted hash, and time is a day.

use souluo_model::PageId;

use super::Activity;
use crate::Result;
use crate::database::params;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Logged {
    /// Folded.
    pub query: String,
    pub visitor: u64,
    pub day: i32,
    /// The place of the first of `pages`, from 0.
    pub place: u32,
    /// A click has one page; a search has those that it showed.
    pub is_click: bool,
    pub pages: Vec<PageId>,
    /// Whether the query found what it asked for, and so may be offered to others.
    pub is_found: bool,
}

impl Activity {
    /// What a visitor repeats within a day is kept once.
    pub fn add_to_log(&self, entries: impl IntoIterator<Item = Logged>) -> Result<()> {
        let insert = "INSERT INTO log VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING";
        let mut entries: Vec<_> = entries.into_iter().collect();
        // In one order, so that two servers never wait for each other's rows.
        entries.sort_unstable_by(|a, b| {
            (&a.query, a.visitor, a.day, a.place, a.is_click).cmp(&(&b.query, b.visitor, b.day, b.place, b.is_click))
        });
        self.database.transaction(|| {
            entries.into_iter().try_for_each(|Logged { query, visitor, day, place, is_click, pages, is_found }| {
                let pages: Vec<_> = pages.iter().flat_map(|page| page.0.to_le_bytes()).collect();
                self.database.send(insert, params![&*query, visitor, day, place, is_click, &pages[..], is_found])
            })
        })
    }

    /// Deletes the days before `first_day`, and overwrites them in the file.
    pub fn expire_log(&self, first_day: i32) -> Result<()> {
        self.database.pragma("secure_delete = ON")?;
        self.database.execute("DELETE FROM log WHERE day < $1", params![first_day]).map(drop)
    }

    /// Visits the entries of each query together, from `first_day` on.
    pub fn each_logged_query(&self, first_day: i32, mut visit: impl FnMut(&[Logged])) -> Result<()> {
        let mut entries: Vec<Logged> = Vec::new();
        // `+ 0` keeps to the order of the key: by way of the index of days, all would have to be sorted.
        self.database.each(
            "SELECT query, visitor, day, place, click, pages, found FROM log WHERE day + 0 >= $1 ORDER BY query",
            params![first_day],
            |row| {
                let entry = Logged {
                    query: row.next()?,
                    visitor: row.unsigned()?,
                    day: row.next()?,
                    place: row.next()?,
                    is_click: row.next()?,
                    pages: row.bytes()?.as_chunks().0.iter().map(|id| PageId(u64::from_le_bytes(*id))).collect(),
                    is_found: row.next()?,
                };
                if entries.first().is_some_and(|first| first.query != entry.query) {
                    visit(&std::mem::take(&mut entries));
                }
                entries.push(entry);
                Result::Ok(())
            },
        )?;
        if !entries.is_empty() {
            visit(&entries);
        }
        Ok(())
    }
}
