//! All that can be asked of an index, whichever back end it has.

use std::borrow::Cow;
use std::sync::Arc;

use souluo_model::{PageId, Standing, Standings};

use crate::front::Either::{self, Local, Remote};
use crate::front::either;
use crate::{
    Candidate, Candidates, Condition, Generation, Heading, Key, Record, Result, Retrieval, Statistics, Tallies, Term,
    local, remote,
};

/// The index with the standings of its pages. Of a folder it is one moment. OpenSearch moves on beneath it, and what
/// has been read stays true only within one [`Self::visit`].
#[derive(Clone)]
pub struct Snapshot(Either<local::Snapshot, remote::Snapshot>);

impl Default for Snapshot {
    fn default() -> Self {
        Self(Local(local::Snapshot::default()))
    }
}

impl Snapshot {
    /// `previous` saves the work that is the same for both.
    pub fn open(generation: &Generation, standings: Arc<Standings>, previous: Option<&Self>) -> Result<Self> {
        let (local, remote) = match previous.map(|previous| &previous.0) {
            Some(Local(previous)) => (Some(previous), None),
            Some(Remote(previous)) => (None, Some(previous)),
            None => (None, None),
        };
        Ok(Self(match &generation.0 {
            Local(generation) => Local(local::Snapshot::open(generation, standings, local)?),
            Remote(generation) => Remote(remote::Snapshot::open(generation, standings, remote)?),
        }))
    }

    /// For one request. The records that it fetches are held until it is dropped.
    #[inline]
    pub fn visit(&self) -> Cow<'_, Self> {
        if self.is_remote() { Cow::Owned(self.clone()) } else { Cow::Borrowed(self) }
    }

    #[inline]
    pub fn is_remote(&self) -> bool {
        matches!(self.0, Remote(_))
    }

    #[inline]
    pub fn statistics(&self) -> Statistics {
        either!(&self.0, snapshot => snapshot.statistics())
    }

    /// OpenSearch may have gained its first private page since the statistics were taken.
    #[inline]
    pub fn may_have_private_pages(&self) -> bool {
        self.is_remote() || self.statistics().has_private_pages
    }

    #[inline]
    pub fn standings(&self) -> &Arc<Standings> {
        either!(&self.0, snapshot => snapshot.standings())
    }

    #[inline]
    pub fn standing(&self, candidate: Candidate) -> Option<Standing> {
        match &self.0 {
            Local(snapshot) => snapshot.standing(candidate),
            Remote(snapshot) => snapshot.standings().get(candidate.page),
        }
    }

    /// How many pages have the term. For a phrase, how many have its rarest unit.
    pub fn pages_with(&self, term: &Term) -> Result<u64> {
        either!(&self.0, snapshot => snapshot.pages_with(term))
    }

    /// How many pages meet the condition.
    pub fn count(&self, condition: Condition) -> Result<u64> {
        either!(&self.0, snapshot => snapshot.count(condition))
    }

    /// Announces counts that are about to be asked for, which then take one round trip together. A folder ignores it.
    #[inline]
    pub fn foresee(&self, counts: impl IntoIterator<Item = Condition>) -> Result<()> {
        if let Remote(snapshot) = &self.0 { snapshot.counts(counts).map(drop) } else { Ok(()) }
    }

    /// Whether a page of exactly this host is indexed, or was until lately.
    pub fn has_host(&self, host: &str) -> Result<bool> {
        match &self.0 {
            Local(snapshot) => Ok(snapshot.has_host(host)),
            Remote(snapshot) => snapshot.has_host(host),
        }
    }

    pub fn retrieve(&self, retrieval: &Retrieval) -> Result<Candidates<'_>> {
        either!(&self.0, snapshot => snapshot.retrieve(retrieval))
    }

    /// Loads these pages' records and those of their anchors all at once, and drops the pages that have gone.
    pub fn prefetch(&self, pages: &mut Vec<Candidate>) -> Result<()> {
        match &self.0 {
            Local(snapshot) => snapshot.prefetch(pages),
            Remote(snapshot) => snapshot.prefetch(pages)?,
        }
        Ok(())
    }

    /// Fails with [`crate::Error::Gone`] if the page has left OpenSearch, or has become private, since it was found.
    #[inline]
    pub fn record(&self, candidate: Candidate) -> Result<Record<'_>> {
        either!(&self.0, snapshot => snapshot.record(candidate))
    }

    #[inline]
    pub fn find(&self, key: Key) -> Result<Option<Candidate>> {
        match &self.0 {
            Local(snapshot) => Ok(snapshot.find(key)),
            Remote(snapshot) => snapshot.find(key),
        }
    }

    pub fn tally(&self, pages: impl IntoIterator<Item = Candidate>) -> Result<Tallies<'_>> {
        match &self.0 {
            Local(snapshot) => Ok(snapshot.tally(pages)),
            Remote(snapshot) => snapshot.tally(pages),
        }
    }

    pub fn each_meeting(&self, condition: &Condition, mut visit: impl FnMut(Candidate)) -> Result<()> {
        match &self.0 {
            Local(snapshot) => snapshot.each_meeting(condition, visit),
            Remote(snapshot) => snapshot.scan(condition, usize::MAX, &[], |hit| hit.candidate().map(&mut visit)),
        }
    }

    /// The pages with the lowest ids. Ids are hashes, so this is a random sample that stays the same.
    pub fn sample(&self, condition: &Condition, most: usize) -> Result<Vec<Candidate>> {
        let mut pages = Vec::new();
        match &self.0 {
            Local(snapshot) => snapshot.each_meeting(condition, |page| pages.push(page))?,
            Remote(snapshot) => {
                snapshot.scan(condition, most, &[], |hit| hit.candidate().map(|page| pages.push(page)))?
            }
        }
        pages.sort_unstable_by_key(|candidate| candidate.page);
        pages.truncate(most);
        Ok(pages)
    }

    /// Visits at most so many of the pages that meet the condition.
    pub fn each_heading<'a>(
        &'a self,
        condition: &Condition,
        most: usize,
        mut visit: impl FnMut(Heading<'a>),
    ) -> Result<()> {
        match &self.0 {
            Local(snapshot) => {
                let mut pages = Vec::new();
                snapshot.each_meeting(condition, |page| pages.extend((pages.len() < most).then_some(page)))?;
                pages.into_iter().try_for_each(|page| snapshot.record(page).map(Heading::of).map(&mut visit))
            }
            Remote(snapshot) => snapshot.scan(condition, most, &["heading"], |hit| hit.heading().map(&mut visit)),
        }
    }

    pub fn meets(&self, page: PageId, condition: &Condition) -> Result<bool> {
        Ok(self.count(Condition::All(vec![Condition::Among(vec![page]), condition.clone()]))? > 0)
    }

    /// A public page for each title that starts so, on `site` or below it if one is named.
    pub fn titles_starting(&self, start: &str, site: Option<&str>) -> Result<Vec<Heading<'_>>> {
        match &self.0 {
            Local(snapshot) => {
                let pages = snapshot.titles_starting(start, site)?;
                pages.into_iter().map(|page| snapshot.record(page).map(Heading::of)).collect()
            }
            Remote(snapshot) => snapshot.titles_starting(start, site),
        }
    }

    /// The units within one edit of `unit`, or two, each with the number of its pages.
    pub fn units_near(&self, unit: &str, allows_two_edits: bool) -> Result<Vec<(String, u64)>> {
        either!(&self.0, snapshot => snapshot.units_near(unit, allows_two_edits))
    }

    /// The ideographs and Chinese words that are written in these common `characters` alone, each with the number of its pages.
    pub fn words_written_in(&self, in_titles: bool, characters: &[char]) -> Result<Vec<(String, u64)>> {
        either!(&self.0, snapshot => snapshot.words_written_in(in_titles, characters))
    }

    /// False only if no page has it. OpenSearch is not asked, which would cost more than it saves.
    #[inline]
    pub fn may_have_ideograph(&self, character: char) -> bool {
        if let Local(snapshot) = &self.0 { snapshot.has_ideograph(character) } else { true }
    }
}
