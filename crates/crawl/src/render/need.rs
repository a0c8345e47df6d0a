//! Learns, per host, whether its pages gain from a browser. Rendering costs a thousand times what reading does.

use foldhash::HashSet;
use souluo_extract::Document;
use xxhash_rust::xxh3::xxh3_64;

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
    /// Hashes of the links that this host's pages have had so far.
    links: HashSet<u64>,
}

fn class(plain: &Document) -> usize {
    usize::from(plain.main_text_bytes() < EMPTY_BYTES)
}

pub fn runs_scripts(plain: &Document) -> bool {
    plain.has_scripts && plain.redirect.is_none()
}

fn has_more_text(plain: &Document, rendered: &Document) -> bool {
    rendered.main_text_bytes() > plain.main_text_bytes() + plain.main_text_bytes() / 5 + 20
}

/// Whether the scripts added anything. A menu alone does not count on an empty page whose data failed to load.
pub fn adds_to(plain: &Document, rendered: &Document, is_whole: bool) -> bool {
    let has_more_links = rendered.links.len() > plain.links.len() || rendered.redirect.is_some();
    has_more_text(plain, rendered) || (has_more_links && (is_whole || plain.main_text_bytes() >= EMPTY_BYTES))
}

impl Experience {
    pub fn is_worth_rendering(&mut self, plain: &Document) -> bool {
        self.add_links(plain);
        let is_sampled = || plain.fingerprint().is_some_and(|hash| hash % SAMPLE == 0);
        runs_scripts(plain) && (self.fruitless[class(plain)] < PATIENCE[class(plain)] || is_sampled())
    }

    /// Returns whether the rendered page is the better one to keep.
    pub fn learn(&mut self, plain: &Document, rendered: &Document) -> bool {
        // A menu that scripts add to every page is a gain only the first time.
        let has_gained = self.add_links(rendered) || has_more_text(plain, rendered) || rendered.redirect.is_some();
        let fruitless = &mut self.fruitless[class(plain)];
        *fruitless = if has_gained { 0 } else { fruitless.saturating_add(1) };
        has_gained
    }

    /// Returns whether any was new. A known link with further parameters is not: scripts add those to keep state.
    fn add_links(&mut self, document: &Document) -> bool {
        let mut has_new = false;
        for url in document.links.iter().filter(|link| !link.nofollow).map(|link| link.url.as_str()) {
            let mut stems = url.match_indices(['?', '&']).map(|(end, _)| &url[..end]).chain([url]);
            if self.links.len() < MOST_LINKS && !stems.any(|stem| self.links.contains(&xxh3_64(stem.as_bytes()))) {
                has_new |= self.links.insert(xxh3_64(url.as_bytes()));
            }
        }
        has_new
    }
}

#[cfg(test)]
mod tests {
    use souluo_model::{Capture, PageUrl, Timestamp};

    use super::*;

    fn page(link: &str) -> Document {
        let html = format!("<script></script><p>{}<a href='{link}'>x</a>", "正文".repeat(100));
        souluo_extract::read(&Capture::resource(
            PageUrl::parse("http://a.example/").unwrap(),
            "text/html",
            html,
            Timestamp(0),
        ))
        .unwrap()
    }

    #[test]
    fn a_host_whose_scripts_only_decorate_links_stops_being_rendered() {
        let mut experience = Experience::default();
        assert!(experience.is_worth_rendering(&page("/a")) && experience.learn(&page("/a"), &page("/menu")));
        for number in 0..PATIENCE[0] {
            let plain = page(&format!("/{number}"));
            assert!(
                experience.is_worth_rendering(&plain)
                    && !experience.learn(&plain, &page(&format!("/{number}?os=unix")))
            );
        }
        assert!(!experience.is_worth_rendering(&page("/b")));
    }
}
