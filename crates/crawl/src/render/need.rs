//! Learns, per host, whether its pages gain from a browser. Rendering costs a thousand times what reading does.

use foldhash::HashSet;
use souluo_extract::Document;
use souluo_model::PageId;

/// A page with scripts and less main text than this is probably waiting for them.
const EMPTY_BYTES: usize = 200;
/// Renderings in a row without gain after which a host's pages are no longer tried: those with text, and those without.
const PATIENCE: [u32; 2] = [8, 40];
/// Even then one page in this many is tried, since a site's sections differ.
const SAMPLE: u64 = 64;
const MOST_LINKS: usize = 200_000;

#[derive(Default)]
pub struct Experience {
    /// For pages with text, and for pages without.
    fruitless: [u32; 2],
    /// The links that this host's pages have had so far.
    links: HashSet<PageId>,
}

fn class(plain: &Document) -> usize {
    usize::from(plain.main_text_bytes() < EMPTY_BYTES)
}

impl Experience {
    pub fn is_worth_rendering(&mut self, plain: &Document) -> bool {
        self.add_links(plain);
        let is_sampled = || plain.fingerprint().is_some_and(|hash| hash % SAMPLE == 0);
        plain.has_scripts
            && plain.redirect.is_none()
            && (self.fruitless[class(plain)] < PATIENCE[class(plain)] || is_sampled())
    }

    /// Returns whether the rendered page is the better one to keep.
    pub fn learn(&mut self, plain: &Document, rendered: &Document) -> bool {
        let has_more_text = rendered.main_text_bytes() > plain.main_text_bytes() + plain.main_text_bytes() / 5 + 20;
        // A menu that scripts add to every page is a gain only the first time.
        let has_gained = self.add_links(rendered) || has_more_text || rendered.redirect.is_some();
        let fruitless = &mut self.fruitless[class(plain)];
        *fruitless = if has_gained { 0 } else { fruitless.saturating_add(1) };
        has_gained
    }

    /// Returns whether any was new.
    fn add_links(&mut self, document: &Document) -> bool {
        let before = self.links.len();
        self.links.extend(document.links.iter().map(|link| link.url.id()).take(MOST_LINKS.saturating_sub(before)));
        self.links.len() > before
    }
}
