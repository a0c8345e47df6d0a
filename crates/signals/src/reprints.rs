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
