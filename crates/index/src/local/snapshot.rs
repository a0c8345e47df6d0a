//! The index at one moment, with the standings of its pages.

use std::sync::Arc;

use souluo_model::{Standing, Standings};
use tantivy::index::SegmentId;
use tantivy::{DocId, Opstamp, ReloadPolicy, SegmentReader};

use super::Generation;
use super::doc_set::{DocSet, GROUP};
use super::forward::ForwardFile;
use super::generation::retry_if_changed;
use super::postings::{self, PostingsFile};
use super::tally::Worths;
use crate::entry::PRIVATE_TAG;
use crate::terms::{Grade, List, Name, TermKey};
use crate::{Candidate, Error, Key, Record, Result, Statistics, Term};

#[derive(Clone)]
pub struct Snapshot {
    pub(super) segments: Arc<[Arc<SegmentView>]>,
    standings: Arc<Standings>,
    statistics: Statistics,
    /// In a page's text, its title, and its anchors.
    worths: Arc<[Worths; 3]>,
}

pub(super) struct SegmentView {
    /// The segment, and its last deletion.
    version: (SegmentId, Option<Opstamp>),
    pub docs: DocId,
    /// The documents that are no anchors, deleted ones included.
    pub pages: DocId,
    units: u64,
    title_terms: u64,
    /// Per document, of a term that its text has once.
    grades: Vec<Grade>,
    pub forward: ForwardFile,
    pub postings: PostingsFile,
    pub living: DocSet,
    pub living_pages: DocSet,
    pub ranks: Arc<Ranks>,
}

/// What the standings say of each document.
pub(super) struct Ranks {
    /// Its page's authority on a scale of 0 to 255. It has whole groups.
    pub priors: Vec<u8>,
    /// Where its standing is; past the end if it has none.
    places: Vec<u32>,
}

impl Ranks {
    fn new(forward: &ForwardFile, docs: usize, standings: &Standings) -> Self {
        let mut ranks = Self { priors: vec![0; docs.next_multiple_of(GROUP)], places: vec![u32::MAX; docs] };
        for (page, doc) in forward.entries().map(|(page, doc)| (page, doc as usize)).filter(|&(_, doc)| doc < docs) {
            let Some(place) = standings.place_of(page) else { continue };
            ranks.places[doc] = place as u32;
            ranks.priors[doc] = standings.at(place).map_or(0.0, |standing| standing.link_score() * 255.0) as u8;
        }
        ranks
    }
}

impl SegmentView {
    fn open(reader: &SegmentReader, standings: &Standings, ranks: Option<Arc<Ranks>>) -> Result<Self> {
        let (forward, postings, docs) = (ForwardFile::open(reader)?, postings::open(reader)?, reader.max_doc());
        let living = DocSet::of(docs, |doc| !reader.is_deleted(doc));
        let pages = DocSet::of(docs, |doc| forward.columns.holds_page(doc));
        Ok(Self {
            version: (reader.segment_id(), reader.delete_opstamp()),
            docs,
            pages: pages.len() as DocId,
            units: (0..docs).map(|doc| u64::from(postings.units(doc))).sum(),
            title_terms: (0..docs).map(|doc| u64::from(postings.title_terms(doc))).sum(),
            grades: (0..docs).map(|doc| Grade::of_length(List::Units, postings.units(doc))).collect(),
            ranks: ranks.unwrap_or_else(|| Ranks::new(&forward, docs as usize, standings).into()),
            living_pages: pages.combined(&living, |a, b| a & b),
            living,
            forward,
            postings,
        })
    }

    /// Visits the documents, deleted ones too, in which terms with these names follow one another in `list`: some at a
    /// time, with their grades.
    #[inline]
    pub fn each_with(&self, list: List, names: &[Name], mut visit: impl FnMut(&[DocId], &[u8])) {
        if let [name] = *names {
            let Some(postings) = self.postings.get(list.key(name)) else { return };
            let mut grades = postings.grades();
            return postings.each_block(|docs| visit(docs, grades.split_off(..docs.len()).unwrap_or_default()));
        }
        let runs = self.postings.runs(list, names);
        let graded = |docs: &[DocId]| Some((docs[0], self.grades.get(docs[0] as usize)?.times(docs.len() as u32).0));
        let (docs, grades): (Vec<_>, Vec<_>) = runs.chunk_by(|a, b| a == b).filter_map(graded).unzip();
        if !docs.is_empty() {
            visit(&docs, &grades);
        }
    }
}

impl Default for Snapshot {
    fn default() -> Self {
        Self::of(Arc::default(), Arc::default())
    }
}

impl Snapshot {
    /// `previous` saves the work that is the same for segments that it shares.
    pub fn open(generation: &Generation, standings: Arc<Standings>, previous: Option<&Self>) -> Result<Self> {
        // tantivy keeps a merge from deleting files only while it opens its own, and ours are opened after that.
        retry_if_changed(&generation.folder, || Self::open_once(generation, Arc::clone(&standings), previous))
    }

    fn open_once(generation: &Generation, standings: Arc<Standings>, previous: Option<&Self>) -> Result<Self> {
        let reader: tantivy::IndexReader =
            generation.index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        let reusable = previous.filter(|previous| Arc::ptr_eq(&previous.standings, &standings));
        let open = |reader: &SegmentReader| {
            let mut earlier = reusable.iter().flat_map(|previous| previous.segments.iter());
            match earlier.find(|view| view.version.0 == reader.segment_id()) {
                Some(view) if view.version.1 == reader.delete_opstamp() => Ok(Arc::clone(view)),
                view => SegmentView::open(reader, &standings, view.map(|view| Arc::clone(&view.ranks))).map(Arc::new),
            }
        };
        let segments = reader.searcher().segment_readers().iter().map(open).collect::<Result<_>>()?;
        Ok(Self::of(segments, standings))
    }

    fn of(segments: Arc<[Arc<SegmentView>]>, standings: Arc<Standings>) -> Self {
        let sum = |part: fn(&SegmentView) -> u64| segments.iter().map(|view| part(view)).sum::<u64>();
        let pages = sum(|view| view.pages.into());
        let average = |part| sum(part).max(1) as f32 / pages.max(1) as f32;
        let statistics = Statistics {
            pages,
            living_pages: sum(|view| view.living_pages.len()),
            average_length: average(|view| view.units),
            has_private_pages: sum(|view| view.postings.get(List::Tags.key(Name::of(PRIVATE_TAG))).is_some().into())
                > 0,
        };
        let worths = [
            Worths::new(List::Units, Some(statistics.average_length)),
            Worths::new(List::TitleTerms, Some(average(|view| view.title_terms))),
            Worths::new(List::AnchorTerms, None),
        ];
        Self { statistics, worths: worths.into(), segments, standings }
    }

    pub(super) fn worths(&self, list: List) -> &Worths {
        match list {
            List::TitleTerms => &self.worths[1],
            List::AnchorTerms => &self.worths[2],
            _ => &self.worths[0],
        }
    }

    pub fn statistics(&self) -> Statistics {
        self.statistics
    }

    pub fn standings(&self) -> &Arc<Standings> {
        &self.standings
    }

    #[inline]
    pub fn standing(&self, candidate: Candidate) -> Option<Standing> {
        self.standings.at(*self.segments[candidate.segment].ranks.places.get(candidate.doc as usize)? as usize)
    }

    pub fn pages_with(&self, term: &Term) -> Result<u64> {
        let (list, texts) = term.parts();
        Ok(texts.iter().map(|text| self.pages_with_key(list.key(Name::of(text)))).fold(self.statistics.pages, u64::min))
    }

    pub(super) fn pages_with_key(&self, key: TermKey) -> u64 {
        self.segments.iter().filter_map(|view| view.postings.get(key)).map(|postings| postings.count as u64).sum()
    }

    pub fn has_host(&self, host: &str) -> bool {
        self.segments.iter().any(|view| view.forward.columns.hosts.all().iter().any(|each| **each == *host))
    }

    /// Starts to load these pages' records all at once. One at a time, each would wait for the memory in turn.
    pub fn prefetch(&self, pages: &[Candidate]) {
        /// The codes and marks of a short page. In a longer one the processor follows on by itself.
        const BYTES: usize = 1920;
        let records: Vec<_> =
            pages.iter().filter_map(|page| self.segments[page.segment].forward.bytes(page.doc)).collect();
        std::hint::black_box(
            pages.iter().filter_map(|&page| self.standing(page)).fold(0, |sum, each| sum ^ each.original.0),
        );
        for offset in (0..BYTES).step_by(64) {
            std::hint::black_box(
                records.iter().filter_map(|record| record.get(offset)).fold(0, |sum, byte| sum ^ byte),
            );
        }
    }

    pub fn record(&self, candidate: Candidate) -> Result<Record<'_>> {
        let bytes = self.segments[candidate.segment].forward.bytes(candidate.doc);
        bytes.and_then(Record::parse).ok_or(Error::Damaged("a forward record cannot be read"))
    }

    pub fn find(&self, key: Key) -> Option<Candidate> {
        self.segments.iter().enumerate().find_map(|(segment, view)| {
            let doc = view.forward.find(key).filter(|&doc| view.living.contains(doc))?;
            Some(Candidate { page: view.forward.columns.page(doc), segment, doc })
        })
    }
}
