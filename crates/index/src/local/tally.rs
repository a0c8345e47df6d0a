//! Adds up the postings of a query's probes in one segment, and reads off each document's rough score.
//!
//! A document's tally is one number: the words that it covers, then 16 bits of score. So a posting costs one addition,
//! and the tallies are read a group at a time, in loops that the compiler turns into vector instructions.

use std::cell::RefCell;

use multiversion::multiversion;
use tantivy::DocId;

use super::doc_set::{DocSet, GROUP, lanes};
use super::snapshot::SegmentView;
use crate::terms::{Grade, LENGTH_EFFECT, List, Name, SATURATION, TermKey};
use crate::{Probe, Retrieval};

/// A full match has this bit, above its score.
pub const FULL: i32 = 1 << 16;
const WORTH_BITS: u32 = 15;

/// Per grade, the share of a probe's weight that it earns.
pub struct Worths([u16; 256]);

impl Worths {
    /// Without an average, length does not count.
    pub fn new(list: List, average_length: Option<f32>) -> Self {
        Self(std::array::from_fn(|grade| {
            let grade = Grade(grade as u8);
            let length = average_length.map_or(1.0, |average| grade.length(list) / average);
            let half = SATURATION * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * length);
            (grade.count() / (grade.count() + half) * (1 << WORTH_BITS) as f32) as u16
        }))
    }
}

/// Some of a retrieval's probes, with their weights as whole numbers whose sum fits a tally.
pub struct Scoring<'a> {
    probes: Vec<Sought<'a>>,
    /// Of all their terms and pairs.
    keys: Vec<TermKey>,
    needs: u32,
    authority_weight: u16,
}

struct Sought<'a> {
    list: List,
    units: Vec<Name>,
    weight: u32,
    covers: u32,
    worths: &'a Worths,
}

impl<'a> Scoring<'a> {
    pub fn new(retrieval: &Retrieval, is_wanted: impl Fn(List) -> bool, worths: impl Fn(List) -> &'a Worths) -> Self {
        let probes = || retrieval.probes.iter().filter(|probe| is_wanted(probe.term.parts().0));
        // Each probe adds at least 1, so that a tally of 0 means no match.
        let room = (FULL as usize - 2).saturating_sub(probes().count()) as f32;
        let scale = room / (probes().map(|probe| probe.weight).sum::<f32>() + retrieval.authority_weight).max(1.0);
        let sought = |Probe { term, weight, covers }: &Probe| Sought {
            list: term.parts().0,
            units: term.parts().1.iter().map(|text| Name::of(text)).collect(),
            weight: (weight * scale) as u32,
            covers: u32::from(*covers) << 16,
            worths: worths(term.parts().0),
        };
        let probes: Vec<_> = probes().map(sought).collect();
        Self {
            keys: probes.iter().flat_map(Sought::keys).collect(),
            probes,
            needs: u32::from(retrieval.needs) << 16,
            authority_weight: (retrieval.authority_weight * scale) as u16,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.probes.is_empty()
    }
}

/// All zero between uses.
#[derive(Default)]
struct Board {
    tallies: Vec<u32>,
    /// Per group.
    is_touched: Vec<bool>,
}

thread_local! {
    static BOARD: RefCell<Board> = RefCell::default();
}

/// What a pass over a segment has counted.
#[derive(Default)]
pub struct Matches {
    pub any: u64,
    pub full: u64,
}

impl SegmentView {
    /// Scores the `eligible` documents that have a probe's term, or with `takes_all` all of them. `visit` gets those whose
    /// score, with [`FULL`], is `least` or more, and returns the least that it wants from then on.
    pub fn tally(
        &self,
        scoring: &Scoring,
        eligible: &DocSet,
        takes_all: bool,
        least: i32,
        visit: &mut dyn FnMut(DocId, i32) -> i32,
    ) -> Matches {
        // Taken, so that a panic leaves no half-filled tallies behind.
        let mut board = BOARD.take();
        let groups = eligible.0.len();
        board.tallies.resize(board.tallies.len().max(groups * GROUP), 0);
        board.is_touched.resize(board.is_touched.len().max(groups), false);
        let (tallies, is_touched) = (&mut board.tallies[..groups * GROUP], &mut board.is_touched[..groups]);
        if takes_all {
            tallies.fill(1);
        }
        // Past this many postings, nearly every group has one.
        let mut worth_noting = if takes_all { 0 } else { 2 * groups };
        self.postings.prefetch(&scoring.keys);
        for sought in &scoring.probes {
            self.each_with(sought.list, &sought.units, |docs, grades| {
                sought.add(docs, grades, tallies);
                worth_noting = worth_noting.saturating_sub(docs.len());
                for &doc in if worth_noting > 0 { docs } else { &[] } {
                    is_touched[(doc as usize / GROUP).min(groups - 1)] = true;
                }
            });
        }
        if worth_noting == 0 {
            is_touched.fill(true);
        }
        let matches = read_off(tallies, is_touched, &self.ranks.priors, &eligible.0, scoring, least, visit);
        BOARD.set(board);
        matches
    }
}

impl Sought<'_> {
    fn keys(&self) -> impl Iterator<Item = TermKey> {
        let alone = self.units.first().filter(|_| self.units.len() == 1).map(|&name| self.list.key(name));
        alone.into_iter().chain(self.units.windows(2).map(|pair| self.list.pair(pair[0], pair[1])))
    }

    /// Apart from its callers, this loop has the registers to itself.
    #[inline(never)]
    fn add(&self, docs: &[DocId], grades: &[u8], tallies: &mut [u32]) {
        let Self { weight, covers, worths, .. } = *self;
        for (&doc, &grade) in docs.iter().zip(grades) {
            let Some(tally) = tallies.get_mut(doc as usize) else { return };
            *tally = (*tally + 1 + ((weight * u32::from(worths.0[usize::from(grade)])) >> WORTH_BITS)) | covers;
        }
    }
}

/// Leaves the board clear.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+bmi1+popcnt", "x86_64+avx2+bmi1+popcnt"))]
fn read_off(
    tallies: &mut [u32],
    is_touched: &mut [bool],
    priors: &[u8],
    eligible: &[u32],
    scoring: &Scoring,
    mut least: i32,
    visit: &mut dyn FnMut(DocId, i32) -> i32,
) -> Matches {
    let (needs, authority_weight) = (scoring.needs, u32::from(scoring.authority_weight));
    let score = |tally: u32, prior: u8| {
        let points = (tally & 0xffff) + ((u32::from(prior) * authority_weight) >> 8);
        -i32::from(tally != 0) & ((-i32::from(tally & needs == needs) & FULL) + points as i32)
    };
    let mut matches = Matches::default();
    let columns = tallies.as_chunks_mut::<GROUP>().0.iter_mut().zip(priors.as_chunks::<GROUP>().0).zip(eligible);
    for (group, (is_touched, ((tallies, priors), &eligible))) in is_touched.iter_mut().zip(columns).enumerate() {
        if !std::mem::take(is_touched) {
            continue;
        }
        let (mut any, mut full, mut wanted) = (0u32, 0u32, 0u32);
        for lane in 0..GROUP {
            let score = score(tallies[lane], priors[lane]);
            any |= u32::from(score > 0) << lane;
            full |= u32::from(score >= FULL) << lane;
            wanted |= u32::from(score >= least) << lane;
        }
        matches.any += u64::from((any & eligible).count_ones());
        matches.full += u64::from((full & eligible).count_ones());
        for lane in lanes(wanted & eligible) {
            least = visit((group * GROUP + lane) as DocId, score(tallies[lane], priors[lane]));
        }
        *tallies = [0; GROUP];
    }
    matches
}
