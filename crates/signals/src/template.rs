//! Learns which parts a site repeats on most of its pages.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use souluo_model::PageId;

/// A part is template once it is on this many different pages, and on this share of them all.
const FEWEST_PAGES: u32 = 8;
const SHARE: f32 = 0.4;
/// It stays so down to this share, since each change of mind means indexing pages again.
const SHARE_TO_STAY: f32 = 0.2;
/// Parts that were seen once are forgotten when there are this many.
const MOST_PARTS: usize = 50_000;

/// Each part of a template, with the one page on which it stays findable.
pub type Template = BTreeMap<u32, PageId>;

/// Counts the parts of one site's pages.
#[derive(Default)]
pub struct TemplateCounter {
    /// Per part, the pages that have it, and the best of them with its rank.
    parts: HashMap<u32, (u32, (u32, PageId))>,
    /// The pages counted, by what they say: twenty addresses of one page make no template of it.
    contents: HashSet<u64>,
}

impl TemplateCounter {
    /// Of the pages that have a part, the one with the lowest `rank` keeps it.
    pub fn add(&mut self, page: PageId, rank: u32, content: u64, parts: impl Iterator<Item = u32>) {
        let is_new = self.contents.insert(content);
        if self.parts.len() >= self.parts.capacity().max(MOST_PARTS) {
            self.parts.retain(|_, (pages, _)| *pages > 1);
        }
        for part in parts {
            let (pages, keeper) = self.parts.entry(part).or_insert((0, (rank, page)));
            (*pages, *keeper) = (*pages + u32::from(is_new), (rank, page).min(*keeper));
        }
    }

    pub fn pages(&self) -> usize {
        self.contents.len()
    }

    /// `was_template` tells the parts that some page is indexed without already.
    pub fn template(&self, was_template: impl Fn(u32) -> bool) -> Template {
        let is_template = |part: u32, pages: u32| {
            pages >= FEWEST_PAGES
                && pages as f32 >= self.pages() as f32 * if was_template(part) { SHARE_TO_STAY } else { SHARE }
        };
        self.parts
            .iter()
            .filter(|&(&part, &(pages, _))| is_template(part, pages))
            .map(|(&part, &(_, (_, keeper)))| (part, keeper))
            .collect()
    }
}
