//! Finds pages that reprint an earlier page, or that are stitched together from several.
//!
//! Only pages that are no reprints are filed under their clauses, and only so many under each. So a page is compared
//! with a bounded number of others, however often its text was reprinted.

use souluo_model::SiteId;

use crate::Sketch;
use crate::sketch::SKETCH_SIZE;

/// With fewer clauses, a page has too little text to call it a copy.
const FEWEST_CLAUSES: usize = 4;
const MOST_PAGES_PER_CLAUSE: u8 = 24;
/// What two pages must share, of the shorter and of the longer.
const SHARE_OF_SHORTER: f32 = 0.7;
const SHARE_OF_LONGER: f32 = 0.5;
/// A stitched page has this share from other sites, in pieces of at least this share from each of this many pages.
const STITCHED_SHARE: f32 = 0.7;
const PIECE_SHARE: f32 = 0.1;
const FEWEST_PIECES: usize = 3;
const FEWEST_CLAUSES_IN_PIECE: usize = 4;
const NONE: u32 = u32::MAX;

#[derive(Debug, Clone, PartialEq)]
pub enum Provenance {
    Own,
    /// Of this earlier page, which is no reprint itself.
    Reprint(usize),
    /// From these pages of other sites, which supply this share of it.
    Stitched {
        sources: Vec<usize>,
        share: f32,
    },
}

/// `pages` are in the order of first sight.
pub fn trace(pages: &[(SiteId, Sketch)]) -> Vec<Provenance> {
    let (shared, clauses) = shared_clauses(pages);
    // Per clause, a linked list of the pages filed under it.
    let (mut heads, mut lengths, mut entries) = (vec![NONE; clauses], vec![0u8; clauses], Vec::<(u32, u32)>::new());
    // Per earlier page, which of this page's shared clauses it has.
    let (mut overlaps, mut met) = (vec![0u64; pages.len()], Vec::new());
    let mut provenances = vec![Provenance::Own; pages.len()];
    for own in shared.chunk_by(|a, b| a.0 == b.0) {
        let page = own[0].0 as usize;
        for (bit, &(_, clause)) in own.iter().enumerate() {
            let mut next = heads[clause as usize];
            while let Some(&(other, after)) = entries.get(next as usize) {
                met.extend((overlaps[other as usize] == 0).then_some(other as usize));
                overlaps[other as usize] |= 1 << bit;
                next = after;
            }
        }
        let candidates = met.drain(..).map(|other| (other, std::mem::take(&mut overlaps[other])));
        let mut candidates: Vec<_> =
            candidates.filter(|(_, overlap)| overlap.count_ones() as usize >= FEWEST_CLAUSES).collect();
        candidates.sort_unstable_by_key(|&(other, overlap)| (overlap.count_zeros(), other));
        provenances[page] = judge(pages, page, &candidates);
        if !matches!(provenances[page], Provenance::Reprint(_)) {
            for clause in own.iter().map(|&(_, clause)| clause as usize) {
                if lengths[clause] < MOST_PAGES_PER_CLAUSE {
                    entries.push((page as u32, heads[clause]));
                    (heads[clause], lengths[clause]) = (entries.len() as u32 - 1, lengths[clause] + 1);
                }
            }
        }
    }
    provenances
}

/// Each page with the number of each of its clauses that another page has too, and how many such clauses there are.
fn shared_clauses(pages: &[(SiteId, Sketch)]) -> (Vec<(u32, u32)>, usize) {
    let comparable = pages.iter().zip(0u64..).filter(|((_, sketch), _)| sketch.clauses.len() >= FEWEST_CLAUSES);
    let mut all: Vec<_> = comparable
        .flat_map(|((_, sketch), page)| {
            sketch.clauses.iter().take(SKETCH_SIZE).map(move |&clause| u64::from(clause) << 32 | page)
        })
        .collect();
    all.sort_unstable();
    let (mut shared, mut clauses) = (Vec::new(), 0);
    for holders in all.chunk_by(|a, b| a >> 32 == b >> 32).filter(|holders| holders.len() > 1) {
        shared.extend(holders.iter().map(|&holder| (holder as u32, clauses)));
        clauses += 1;
    }
    drop(all);
    shared.sort_unstable_by_key(|&(page, clause)| u64::from(page) << 32 | u64::from(clause));
    (shared, clauses as usize)
}

/// `candidates` are earlier pages with the clauses that they share, most first.
fn judge(pages: &[(SiteId, Sketch)], page: usize, candidates: &[(usize, u64)]) -> Provenance {
    let (site, sketch) = &pages[page];
    let is_reprint_of = |&&(other, overlap): &&(usize, u64)| {
        let (other_site, other) = &pages[other];
        let (sizes, shared) = (comparable_sizes(sketch, other), overlap.count_ones() as f32);
        // A site's own pages are often alike without being the same: two functions in a manual, two meetings.
        let may_be_same = !sketch.is_other_edition(other) && (site != other_site || sketch.title == other.title);
        may_be_same
            && shared >= SHARE_OF_SHORTER * sizes[0].min(sizes[1])
            && shared >= SHARE_OF_LONGER * sizes[0].max(sizes[1])
    };
    if let Some(&(original, _)) = candidates.iter().find(is_reprint_of) {
        return Provenance::Reprint(original);
    }
    let size = sketch.clauses.len() as f32;
    let (mut sources, mut covered) = (Vec::new(), 0u64);
    for &(other, overlap) in candidates.iter().filter(|(other, _)| pages[*other].0 != *site) {
        let piece = (overlap & !covered).count_ones() as usize;
        if piece >= FEWEST_CLAUSES_IN_PIECE && piece as f32 >= PIECE_SHARE * size {
            sources.push(other);
            covered |= overlap;
        }
    }
    let share = covered.count_ones() as f32 / size;
    if sources.len() >= FEWEST_PIECES && share >= STITCHED_SHARE {
        Provenance::Stitched { sources, share }
    } else {
        Provenance::Own
    }
}

/// A full sketch is a sample up to its highest hash. Two sketches are compared below the lower of those.
fn comparable_sizes(a: &Sketch, b: &Sketch) -> [f32; 2] {
    let ceiling =
        [a, b].iter().filter_map(|sketch| sketch.clauses.get(SKETCH_SIZE - 1)).min().copied().unwrap_or(u32::MAX);
    [a, b].map(|sketch| sketch.clauses.partition_point(|&clause| clause <= ceiling) as f32)
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;

    fn page(site: usize, clauses: impl Iterator<Item = u32>) -> (SiteId, Sketch) {
        let mut clauses: Vec<_> = clauses.collect();
        clauses.sort_unstable();
        (SiteId(site as u64), Sketch { clauses, ..Sketch::default() })
    }

    /// The worst for comparing by shared clauses: every other page reprints the first, and the rest share some phrases.
    fn collection(pages: usize) -> Vec<(SiteId, Sketch)> {
        let mut random = fastrand::Rng::with_seed(1);
        let page = |number| match number % 2 {
            0 => page(number, 100..120),
            _ => page(number, (0..5).chain(std::iter::repeat_with(|| random.u32(1000..)).take(15))),
        };
        (0..pages).map(page).collect()
    }

    #[test]
    fn time_stays_close_to_linear_however_much_is_shared() {
        let seconds = |pages: usize| {
            let pages = collection(pages);
            let time = |_| {
                let start = Instant::now();
                let provenances = trace(&pages);
                assert_eq!(provenances[pages.len() - 2..], [Provenance::Reprint(0), Provenance::Own]);
                start.elapsed().as_secs_f64()
            };
            (0..3).map(time).fold(f64::MAX, f64::min)
        };
        // Quadratic time would make it 1,600; the rest of the margin is for a busy machine.
        let ratio = seconds(20_000) / seconds(500);
        assert!(ratio < 400.0, "40 times the pages take {ratio} times as long");
    }

    #[test]
    fn long_texts_are_compared_by_their_samples() {
        let sketch = |clauses: &mut dyn Iterator<Item = u32>| {
            let units = clauses.flat_map(|clause| (0..6).map(move |unit| (100_000 + clause * 6 + unit, unit == 0)));
            Sketch::new("", &mut std::iter::empty(), units)
        };
        // A clause that a table repeats in every row is still one clause.
        let refrains = (0..2000).chain((0..30_000).map(|row| row % 100));
        let pages =
            [sketch(&mut (0..2000)), sketch(&mut (0..1600)), sketch(&mut (1500..3500)), sketch(&mut { refrains })];
        assert_eq!(pages[0], pages[3]);
        let pages: Vec<_> = (0..).map(SiteId).zip(pages).collect();
        assert_eq!(trace(&pages), [Provenance::Own, Provenance::Reprint(0), Provenance::Own, Provenance::Reprint(0)]);
    }
}
