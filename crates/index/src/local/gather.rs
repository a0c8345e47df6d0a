//! Gathers candidates. One pass yields full matches, partial matches and their counts, with link rank and filters applied.

use std::cmp::Reverse;

use tantivy::DocId;

use super::doc_set::DocSet;
use super::snapshot::Snapshot;
use super::tally::{FULL, Scoring};
use crate::terms::{List, Name};
use crate::{Candidate, Candidates, Key, Order, Result, Retrieval, Tallies};

/// The pages with the highest keys so far. Ties go to the lower page id, so that the result does not depend on the segments.
struct Best<'a> {
    snapshot: &'a Snapshot,
    /// Each with its segment. The list is cut back now and then, which costs less than a heap.
    offers: Vec<(i32, u32, DocId)>,
    limit: usize,
    /// A lower key cannot get in.
    least: i32,
}

impl<'a> Best<'a> {
    fn new(snapshot: &'a Snapshot, limit: usize, least: i32) -> Self {
        Self { snapshot, offers: Vec::with_capacity(3 * limit + 1), limit, least }
    }

    #[inline]
    fn offer(&mut self, key: i32, segment: usize, doc: DocId) {
        if key >= self.least && self.limit > 0 {
            self.offers.push((key, segment as u32, doc));
            if self.offers.len() > 3 * self.limit {
                self.cut_back();
            }
        }
    }

    fn cut_back(&mut self) {
        let (snapshot, last) = (self.snapshot, self.limit - 1);
        let page =
            |&(_, segment, doc): &(i32, u32, DocId)| snapshot.segments[segment as usize].forward.columns.page(doc);
        self.least =
            self.offers.select_nth_unstable_by(last, |a, b| b.0.cmp(&a.0).then_with(|| page(a).cmp(&page(b)))).1.0;
        self.offers.truncate(self.limit);
    }

    fn into_candidates(mut self) -> Vec<Candidate> {
        if self.offers.len() > self.limit {
            self.cut_back();
        }
        let candidate = |(key, segment, doc): (i32, u32, DocId)| {
            let segment = segment as usize;
            (key, Candidate { page: self.snapshot.segments[segment].forward.columns.page(doc), segment, doc })
        };
        let mut best: Vec<_> = self.offers.into_iter().map(candidate).collect();
        best.sort_unstable_by_key(|&(key, candidate)| (Reverse(key), candidate.page));
        best.into_iter().map(|(_, candidate)| candidate).collect()
    }
}

/// Per segment, the pages that meet a retrieval's condition, if it has one.
struct Allowed(Option<Vec<DocSet>>);

impl Allowed {
    fn contains(&self, page: &Candidate) -> bool {
        self.0.as_ref().is_none_or(|sets| sets[page.segment].contains(page.doc))
    }
}

impl Snapshot {
    pub fn tally(&self, pages: impl IntoIterator<Item = Candidate>) -> Tallies<'_> {
        let (mut tallies, mut docs) = (Tallies::default(), vec![Vec::new(); self.segments.len()]);
        pages.into_iter().for_each(|candidate| docs[candidate.segment].push(candidate.doc));
        for (view, docs) in self.segments.iter().zip(docs).filter(|(_, docs)| !docs.is_empty()) {
            view.forward.columns.tally(&docs, &mut tallies);
        }
        tallies
    }

    pub fn retrieve(&self, retrieval: &Retrieval) -> Result<Candidates<'_>> {
        let meeting = |condition| {
            self.segments.iter().map(|view| view.meeting(condition, self.standings()).unwrap_or_default()).collect()
        };
        let allowed = Allowed(retrieval.condition.as_ref().map(meeting));
        let mut found = self.by_text(retrieval, &allowed);
        let (linked, matches) = self.by_anchors(retrieval, &allowed);
        found.is_cut |= matches > retrieval.anchor_limit as u64;
        let favourites = retrieval.favourites.iter().filter_map(|&page| self.find(Key::Page(page)));
        for page in linked.into_iter().chain(favourites.filter(|page| allowed.contains(page))) {
            if !found.pages.contains(&page) {
                found.pages.push(page);
            }
        }
        Ok(found)
    }

    fn by_text(&self, retrieval: &Retrieval, allowed: &Allowed) -> Candidates<'_> {
        let scoring = Scoring::new(retrieval, |list| list != List::AnchorTerms, |list| self.worths(list));
        let is_by_date = retrieval.order == Order::Date;
        let mut best = Best::new(self, retrieval.limit, if is_by_date { i32::MIN } else { 1 });
        let (mut found, mut offered, mut tallied) = (Candidates::default(), 0, Vec::new());
        // Dates and tallies need every full match.
        let wanted = |best: &Best| match () {
            () if is_by_date => FULL,
            () if retrieval.tallies => best.least.min(FULL),
            () => best.least,
        };
        for (segment, view) in self.segments.iter().enumerate().filter(|(_, view)| view.pages > 0) {
            let (eligible, columns) =
                (allowed.0.as_ref().map_or(&view.living_pages, |sets| &sets[segment]), &view.forward.columns);
            if eligible.0.is_empty() {
                continue;
            }
            let matches = view.tally(&scoring, eligible, retrieval.needs == 0, wanted(&best), &mut |doc, score| {
                tallied.extend((retrieval.tallies && score >= FULL).then_some(doc));
                best.offer(if is_by_date { columns.day(doc) } else { score }, segment, doc);
                wanted(&best)
            });
            found.full_matches += matches.full;
            offered += if is_by_date { matches.full } else { matches.any };
            if !tallied.is_empty() {
                columns.tally(&tallied, &mut found.tallies);
                tallied.clear();
            }
        }
        Candidates { is_cut: offered > retrieval.limit as u64, pages: best.into_candidates(), ..found }
    }

    /// With the number of pages whose anchors match.
    fn by_anchors(&self, retrieval: &Retrieval, allowed: &Allowed) -> (Vec<Candidate>, u64) {
        let scoring = Scoring::new(retrieval, |list| list == List::AnchorTerms, |list| self.worths(list));
        if scoring.is_empty() {
            return (Vec::new(), 0);
        }
        let (few, mut best, mut offered) =
            (self.anchors_of_few(retrieval, allowed), Best::new(self, retrieval.anchor_limit, 1), 0);
        for (segment, view) in self.segments.iter().enumerate().filter(|(_, view)| view.pages < view.docs) {
            let eligible = few.as_ref().map_or(&view.living, |sets| &sets[segment]);
            let matches = view.tally(&scoring, eligible, false, best.least, &mut |doc, score| {
                if let Some(page) =
                    self.find(Key::Page(view.forward.columns.page(doc))).filter(|page| allowed.contains(page))
                {
                    best.offer(score, page.segment, page.doc);
                }
                best.least
            });
            offered += matches.any;
        }
        (best.into_candidates(), offered)
    }

    /// If fewer pages are allowed than anchors match, it is quicker to look up the anchors of those pages than the reverse.
    fn anchors_of_few(&self, retrieval: &Retrieval, allowed: &Allowed) -> Option<Vec<DocSet>> {
        const FEW: u64 = 5000;
        let sets = allowed.0.as_ref()?;
        let terms =
            retrieval.probes.iter().map(|probe| probe.term.parts()).filter(|(list, _)| *list == List::AnchorTerms);
        let matches: u64 = terms.map(|(list, texts)| self.pages_with_key(list.key(Name::of(&texts[0])))).sum();
        if sets.iter().map(DocSet::len).sum::<u64>() >= matches.min(FEW) {
            return None;
        }
        let mut anchors: Vec<_> = self.segments.iter().map(|view| DocSet::empty(view.docs)).collect();
        for (view, set) in self.segments.iter().zip(sets) {
            set.for_each(|doc| {
                if let Some(entry) = self.find(Key::Anchors(view.forward.columns.page(doc))) {
                    anchors[entry.segment].insert(entry.doc);
                }
            });
        }
        Some(anchors)
    }
}
