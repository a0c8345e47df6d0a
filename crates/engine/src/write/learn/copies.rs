//! Groups pages with the same text, and chooses the original of each group.

use std::time::Duration;

use foldhash::{HashMap, HashSet};
use souluo_model::{PageId, Timestamp};
use souluo_signals::Provenance;
use souluo_store::Node;

use super::collection::{Record, clearance_for};

/// Within one crawl the order of sight is chance, so only a longer lead says who was first.
const CLEAR_LEAD: Duration = Duration::from_secs(24 * 3600);
const CLEARLY_BETTER_LINKED: f64 = 2.0;

pub struct Copies {
    /// Per page, the index of its original: its own, unless it is a copy.
    pub originals: Vec<usize>,
    /// Each stitched page with each of its sources.
    pub stitched: Vec<[PageId; 2]>,
}

/// `pages` are in the order of first sight, and `provenances` and `rank` in the same.
pub fn find(pages: &[Record], provenances: &[Provenance], rank: &[f64]) -> Copies {
    let mut first_with_text = HashMap::with_capacity_and_hasher(pages.len(), Default::default());
    let (mut firsts, mut stitched) = (Vec::<usize>::with_capacity(pages.len()), Vec::new());
    for (index, (Record { node: page, .. }, provenance)) in pages.iter().zip(provenances).enumerate() {
        // Identical pages are copies even if they are too short to trace.
        let identical =
            page.fingerprint.map(|text| *first_with_text.entry(text).or_insert(index)).filter(|&first| first != index);
        firsts.push(match (identical, provenance) {
            (Some(earlier), _) => firsts[earlier],
            (None, &Provenance::Reprint(earlier)) => firsts[earlier as usize],
            (None, own) => {
                // A private page's address must not show as the source of a public one.
                let sources = own.sources().iter().map(|&source| &pages[source as usize].node);
                stitched.extend(sources.filter(|source| !source.is_private).map(|source| [page.id, source.id]));
                index
            }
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
fn choose(group: &[usize], pages: &[Record], rank: &[f64]) -> usize {
    let node = |member: usize| &pages[member].node;
    let claimant = group
        .iter()
        .copied()
        .reduce(|best, next| if overturns(node(next), node(best), rank[next] / rank[best]) { next } else { best });
    let site = claimant.map(|claimant| node(claimant).site);
    // Or a copier could take the place of the original by naming one of its own two copies.
    let of_site = group.iter().map(|&member| node(member)).filter(|page| Some(page.site) == site);
    let named: HashSet<_> = of_site.filter_map(|page| page.canonical).collect();
    let order = |page: &Node| {
        (
            clearance_for(page),
            !named.contains(&page.id),
            Some(page.site) != site,
            page.url_length,
            page.first_seen,
            page.id,
        )
    };
    group.iter().copied().min_by_key(|&member| order(node(member))).expect("a group has members")
}

/// Whether a page seen later has the better claim. `Last-Modified` can be forged and links can be made, so it takes both
/// to outweigh a clear lead in sight. The date that a page states counts for nothing.
fn overturns(later: &Node, earlier: &Node, rank_ratio: f64) -> bool {
    let lead = |a: Timestamp, b: Timestamp| i32::from(b.since(a) > CLEAR_LEAD) - i32::from(a.since(b) > CLEAR_LEAD);
    let modified = later.last_modified.zip(earlier.last_modified).map_or(0, |(a, b)| lead(a, b));
    let linked = i32::from(rank_ratio > CLEARLY_BETTER_LINKED) - i32::from(rank_ratio < 1.0 / CLEARLY_BETTER_LINKED);
    3 * lead(later.first_seen, earlier.first_seen) + 2 * (modified + linked) > 0
}
