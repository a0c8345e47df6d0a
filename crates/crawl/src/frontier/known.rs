//! A bounded cache of the URLs met lately. Most links lead to one of them, and then cost no query.

use foldhash::HashMap;
use souluo_model::PageId;

/// Entries in each of the two generations.
const GENERATION: usize = 400_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Waiting,
    /// Waits or was left out, having been reached only through pages that said nothing new.
    Suspect,
    OutOfScope,
    /// Taken for something else, which it has not proved to be, so it may yet be a page.
    MaybePage,
    /// Fetched, being fetched, or left out for good.
    Settled,
}

#[derive(Debug, Clone, Copy)]
pub struct Memo {
    pub place: Place,
    pub depth: u32,
    /// The weight in the catalog, and what links have added since.
    pub saved_weight: f32,
    pub added_weight: f32,
}

#[derive(Default)]
pub struct Known {
    young: HashMap<PageId, Memo>,
    old: HashMap<PageId, Memo>,
}

impl Known {
    pub fn get(&mut self, page: PageId) -> Option<&mut Memo> {
        if !self.old.is_empty()
            && let Some(memo) = self.old.remove(&page)
        {
            self.put(page, memo);
        }
        self.young.get_mut(&page)
    }

    pub fn put(&mut self, page: PageId, memo: Memo) {
        if self.young.len() >= GENERATION {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
        }
        self.old.remove(&page);
        self.young.insert(page, memo);
    }

    pub fn forget(&mut self, page: PageId) {
        self.young.remove(&page);
        self.old.remove(&page);
    }

    pub fn settle(&mut self, page: PageId, depth: u32) {
        self.put(page, Memo { place: Place::Settled, depth, saved_weight: 0.0, added_weight: 0.0 });
    }
}
