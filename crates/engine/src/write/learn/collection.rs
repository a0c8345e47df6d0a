//! The fetched pages as `learn` sees them, numbered from 0 in the order of first sight.

use foldhash::HashMap;
use souluo_model::{Finding, PageId, Reason, Status};
use souluo_search::Clearance;
use souluo_signals::{Provenance, Sketches};
use souluo_store::{Node, Prints};

const MOST_REDIRECTS: usize = 10;

/// What is known of one page, and kept for the next run.
pub struct Record {
    pub node: Node,
    /// Its place in the memo, which stays the same until the next full run.
    pub slot: u32,
    /// What was noted when it was read: the length of its text, and the penalties that it earns by itself.
    pub units: u32,
    pub findings: Vec<Finding>,
    /// What the last run found. Sources are named by their slots.
    pub provenance: Provenance,
    pub original: PageId,
    pub is_trusted: bool,
    /// Whether the links and the sketch that the last full run kept are out of date.
    pub has_changed: bool,
}

impl Record {
    pub fn new(node: Node, slot: u32) -> Self {
        let (original, provenance, findings) = (node.id, Provenance::Own, Vec::new());
        Self { node, slot, units: 0, findings, provenance, original, is_trusted: true, has_changed: false }
    }
}

/// A page that is not indexed still passes its link rank on.
pub fn is_ranked(node: &Node) -> bool {
    node.status.is_searchable() || node.reason == Some(Reason::Noindex)
}

/// The least with which the page is seen.
pub fn clearance_for(node: &Node) -> Clearance {
    Clearance::needed(node.is_private, node.is_withheld)
}

pub struct Collection {
    pub pages: Vec<Record>,
    /// Redirects, and pages that have gone since the last full run.
    pub others: Vec<Record>,
    numbers: HashMap<PageId, u32>,
    /// The number of the page at which each redirect ends.
    ends: HashMap<PageId, u32>,
}

impl Collection {
    pub fn new(mut pages: Vec<Record>) -> Self {
        let others: Vec<_> = pages.extract_if(.., |record| !is_ranked(&record.node)).collect();
        if !pages.is_sorted_by_key(|page| page.node.first_seen) {
            pages.sort_by_cached_key(|page| page.node.first_seen);
        }
        let numbers: HashMap<_, _> = pages.iter().enumerate().map(|(at, page)| (page.node.id, at as u32)).collect();
        let redirects = others.iter().map(|other| &other.node).filter(|node| node.status == Status::Redirect);
        let redirects: HashMap<_, _> = redirects.filter_map(|node| Some((node.id, node.target?))).collect();
        let end = |(&source, &target): (&PageId, &PageId)| {
            let mut chain = std::iter::successors(Some(target), |hop| redirects.get(hop).copied()).take(MOST_REDIRECTS);
            Some((source, *chain.find_map(|hop| numbers.get(&hop))?))
        };
        Self { ends: redirects.iter().filter_map(end).collect(), pages, others, numbers }
    }

    /// The number of the page itself, and not of one that it redirects to.
    #[inline]
    pub fn number(&self, page: PageId) -> Option<usize> {
        self.numbers.get(&page).map(|&number| number as usize)
    }

    /// The number of the page that a link to `target` leads to.
    #[inline]
    pub fn end(&self, target: PageId) -> Option<usize> {
        self.numbers.get(&target).or_else(|| self.ends.get(&target)).map(|&number| number as usize)
    }

    pub fn node(&self, page: PageId) -> Option<&Node> {
        self.number(page).map(|number| &self.pages[number].node)
    }

    pub fn slots(&self) -> usize {
        self.pages.len() + self.others.len()
    }

    /// Per slot, the number of its page.
    pub fn numbers_by_slot(&self) -> Vec<Option<u32>> {
        let mut numbers = vec![None; self.slots()];
        self.pages.iter().zip(0..).for_each(|(page, number)| numbers[page.slot as usize] = Some(number));
        numbers
    }

    pub fn take_prints(&mut self, number: usize, prints: Prints, sketches: &mut Sketches) {
        sketches.set(number, &prints.sketch);
        (self.pages[number].units, self.pages[number].findings) = (prints.units, prints.findings);
    }
}
