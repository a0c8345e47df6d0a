//! `learn`: what only the whole collection can tell. Link rank, anchor text and copies.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use souluo_index::{Entry, Key};
use souluo_model::{PageId, Reason, Standing, Standings, Status};
use souluo_signals::{AnchorTally, Graph, pagerank};
use souluo_store::Node;
use souluo_text::Analyzer;

use super::{Writer, copies};
use crate::{Control, Progress, Result};

const MOST_REDIRECTS: usize = 10;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct LearnReport {
    pub pages: usize,
    pub links: usize,
    pub copies: usize,
}

/// The fetched pages, numbered from 0.
struct Collection {
    pages: Vec<Node>,
    /// A redirect has the number of the page that it ends at.
    numbers: HashMap<PageId, u32>,
    originals: Vec<usize>,
}

impl Collection {
    fn new(nodes: Vec<Node>) -> Self {
        let redirects: HashMap<_, _> = nodes
            .iter()
            .filter(|node| node.status == Status::Redirect)
            .filter_map(|node| Some((node.id, node.target?)))
            .collect();
        // A page that is not indexed still passes its link rank on.
        let pages: Vec<_> = nodes
            .into_iter()
            .filter(|node| node.status.is_searchable() || node.reason == Some(Reason::Noindex))
            .collect();
        let mut numbers: HashMap<_, _> = pages.iter().map(|page| page.id).zip(0..).collect();
        for (&source, &target) in &redirects {
            let mut chain = std::iter::successors(Some(target), |hop| redirects.get(hop).copied()).take(MOST_REDIRECTS);
            if let Some(number) = chain.find_map(|hop| numbers.get(&hop).copied()) {
                numbers.insert(source, number);
            }
        }
        Self { originals: copies::originals(&pages), pages, numbers }
    }
}

impl Writer {
    pub fn learn(&mut self, control: &Control) -> Result<LearnReport> {
        control.report(Progress::Learning);
        let collection = Collection::new(self.catalog.nodes()?);
        let (graph, anchors) = self.read_links(&collection)?;
        let revision = self.revision();
        self.catalog.set_standings(&standings(&collection, &graph), revision)?;
        self.save_anchors(&collection, anchors, revision)?;
        let mut report = LearnReport { pages: graph.pages(), links: graph.links(), copies: 0 };
        for (page, &original) in
            collection.pages.iter().zip(&collection.originals).filter(|(page, _)| page.status.is_searchable())
        {
            let original = Some(collection.pages[original].id).filter(|&original| original != page.id);
            report.copies += usize::from(original.is_some());
            if original != page.target {
                self.catalog.set_original(page.id, original)?;
            }
        }
        self.publish()?;
        Ok(report)
    }

    fn read_links(&self, Collection { pages, numbers, originals }: &Collection) -> Result<(Graph, AnchorTally)> {
        let (mut graph, mut anchors, mut targets) =
            (Graph::new(pages.len()), AnchorTally::new(pages.len()), Vec::new());
        self.catalog.each_link_list(|id, links| {
            let Some(&source) = numbers.get(&id).filter(|&&number| pages[number as usize].id == id) else { return };
            let from = &pages[source as usize];
            // A copy repeats its original's words. A private page's words must not make a public page findable.
            let lends_words = originals[source as usize] == source as usize;
            targets.clear();
            for (link, &target) in
                links.filter(|link| !link.nofollow).filter_map(|link| Some((link, numbers.get(&link.target)?)))
            {
                targets.push(target);
                let original = originals[target as usize];
                let to = &pages[original];
                if lends_words && !link.text.is_empty() && to.id != from.id && (to.is_private || !from.is_private) {
                    anchors.add(original as u32, link.text, Some(from.site).filter(|&site| site != to.site));
                }
            }
            graph.add(source, &mut targets);
        })?;
        Ok((graph, anchors))
    }

    /// Rewrites only the lists that differ from the last time.
    fn save_anchors(&mut self, collection: &Collection, mut tally: AnchorTally, revision: u64) -> Result<()> {
        let mut earlier = self.catalog.anchor_digests()?;
        let mut analyzer = Analyzer::default();
        for (number, page) in collection.pages.iter().enumerate().filter(|(_, page)| page.status.is_searchable()) {
            let (anchors, before) = (tally.take(number as u32), earlier.remove(&page.id));
            if before == souluo_store::Catalog::anchor_digest(&anchors) {
                continue;
            }
            self.catalog.save_anchors(page.id, &anchors, revision)?;
            if before.is_some() {
                self.index()?.delete(Key::Anchors(page.id))?;
            }
            if !anchors.is_empty() {
                self.index()?.add(Entry::of_anchors(&mut analyzer, page.id, &anchors))?;
            }
        }
        for page in earlier.into_keys() {
            self.catalog.save_anchors(page, &[], revision)?;
            self.index()?.delete(Key::Anchors(page))?;
        }
        Ok(())
    }
}

fn standings(Collection { pages, originals, .. }: &Collection, graph: &Graph) -> Standings {
    let (rank, inlinks) = (pagerank(graph), graph.inlinks());
    // An original has the credit of the links to its copies, but not the rank that every page starts with.
    let floor = rank.iter().copied().fold(f64::MAX, f64::min);
    let mut credit = rank.clone();
    for (copy, &original) in originals.iter().enumerate().filter(|&(copy, &original)| copy != original) {
        credit[original] += rank[copy] - floor;
    }
    let standing = |(number, page): (usize, &Node)| Standing {
        page: page.id,
        original: pages[originals[number]].id,
        pagerank: rank[number] as f32,
        authority: (credit[number] * pages.len() as f64) as f32,
        inlinks: inlinks[number],
    };
    Standings::new(pages.iter().enumerate().map(standing).collect())
}
