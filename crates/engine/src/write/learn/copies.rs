//! Groups pages with the same text, and chooses the original of each group.

use std::time::Duration;

use foldhash::{HashMap, HashSet};
use souluo_model::{PageId, SiteId, Timestamp};
use souluo_signals::{Provenance, Sketch, trace};
use souluo_store::Node;

/// Within one crawl the order of sight is chance, so only a longer lead says who was first.
const CLEAR_LEAD: Duration = Duration::from_secs(24 * 3600);
const CLEARLY_BETTER_LINKED: f64 = 2.0;

pub struct Copies {
    /// Per page, the index of its original: its own, unless it is a copy.
    pub originals: Vec<usize>,
    /// Each stitched page with each of its sources.
    pub stitched: Vec<[PageId; 2]>,
}

/// `pages` are in the order of first sight, and `sketches` and `rank` in the same.
pub fn find(pages: &[Node], sketches: &[(SiteId, Sketch)], rank: &[f64]) -> Copies {
    let (mut first_with_text, mut stitched) = (HashMap::default(), Vec::new());
    let mut firsts: Vec<usize> = Vec::with_capacity(pages.len());
    for (index, provenance) in trace(sketches).into_iter().enumerate() {
        // Identical pages are copies even if they are too short to trace.
        let identical = pages[index]
            .fingerprint
            .map(|text| *first_with_text.entry(text).or_insert(index))
            .filter(|&first| first != index);
        firsts.push(match (identical, provenance) {
            (Some(earlier), _) | (None, Provenance::Reprint(earlier)) => firsts[earlier],
            (None, Provenance::Stitched { sources, .. }) => {
                // A private page's address must not show as the source of a public one.
                stitched.extend(
                    sources
                        .into_iter()
                        .filter(|&source| !pages[source].is_private)
                        .map(|source| [pages[index].id, pages[source].id]),
                );
                index
            }
            (None, Provenance::Own) => index,
        });
    }
    let mut groups = HashMap::<usize, Vec<usize>>::default();
    for (index, &first) in firsts.iter().enumerate().filter(|&(index, &first)| index != first) {
        groups.entry(first).or_insert_with(|| vec![first]).push(index);
    }
    let mut originals = firsts;
    for group in groups.values() {
        let original = choose(group, pages, rank);
        group.iter().for_each(|&member| originals[member] = original);
    }
    Copies { originals, stitched }
}

/// A public page that the site with the best claim names as canonical; else that site's shortest URL.
fn choose(group: &[usize], pages: &[Node], rank: &[f64]) -> usize {
    let claimant = group
        .iter()
        .copied()
        .reduce(|best, next| if overturns(&pages[next], &pages[best], rank[next] / rank[best]) { next } else { best });
    let site = claimant.map(|claimant| pages[claimant].site);
    // Or a copier could take the place of the original by naming one of its own two copies.
    let of_site = group.iter().map(|&member| &pages[member]).filter(|page| Some(page.site) == site);
    let named: HashSet<_> = of_site.filter_map(|page| page.canonical).collect();
    let order = |page: &Node| {
        (page.is_private, !named.contains(&page.id), Some(page.site) != site, page.url_length, page.first_seen, page.id)
    };
    group.iter().copied().min_by_key(|&member| order(&pages[member])).expect("a group has members")
}

/// Whether a page seen later has the better claim. `Last-Modified` can be forged and links can be made, so it takes both
/// to outweigh a clear lead in sight. The date that a page states counts for nothing.
fn overturns(later: &Node, earlier: &Node, rank_ratio: f64) -> bool {
    let lead = |a: Timestamp, b: Timestamp| i32::from(b.since(a) > CLEAR_LEAD) - i32::from(a.since(b) > CLEAR_LEAD);
    let modified = later.last_modified.zip(earlier.last_modified).map_or(0, |(a, b)| lead(a, b));
    let linked = i32::from(rank_ratio > CLEARLY_BETTER_LINKED) - i32::from(rank_ratio < 1.0 / CLEARLY_BETTER_LINKED);
    3 * lead(later.first_seen, earlier.first_seen) + 2 * (modified + linked) > 0
}
