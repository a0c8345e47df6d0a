//! Groups pages with the same title and main text, and chooses the original of each group.

use souluo_store::Node;

/// Per page, the index of its original: its own, unless it is a copy.
pub fn originals(pages: &[Node]) -> Vec<usize> {
    let mut originals: Vec<usize> = (0..pages.len()).collect();
    let mut comparable: Vec<usize> = (0..pages.len()).filter(|&index| pages[index].fingerprint.is_some()).collect();
    comparable.sort_unstable_by_key(|&index| pages[index].fingerprint);
    for group in
        comparable.chunk_by(|&a, &b| pages[a].fingerprint == pages[b].fingerprint).filter(|group| group.len() > 1)
    {
        let original = choose(group, pages);
        group.iter().for_each(|&index| originals[index] = original);
    }
    originals
}

/// The page that the others name as canonical; else, on the site seen first, the one with the shortest URL.
fn choose(group: &[usize], pages: &[Node]) -> usize {
    let members = || group.iter().map(|&index| &pages[index]);
    let named: foldhash::HashSet<_> = members().filter_map(|page| page.canonical).collect();
    let first_site = members().min_by_key(|page| (page.first_seen, page.url_length, page.id)).map(|page| page.site);
    let rank = |page: &Node| {
        (
            page.is_private,
            !named.contains(&page.id),
            Some(page.site) != first_site,
            page.url_length,
            page.first_seen,
            page.id,
        )
    };
    group.iter().copied().min_by_key(|&index| rank(&pages[index])).expect("a group has members")
}
