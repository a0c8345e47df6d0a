//! Tallies the words of links, and indexes the lists that differ from the last time.

use foldhash::HashMap;
use rayon::prelude::*;
use souluo_index::{Entry, Key};
use souluo_model::{Anchor, PageId};
use souluo_signals::{AnchorTally, Backlinks, LinkedPage};
use souluo_store::{Catalog, Node, PackedLink, PackedLinks};
use souluo_text::Analyzer;

use super::Scope;
use super::collection::{Collection, clearance_for, is_ranked};
use super::recall::Change;
use crate::Result;
use crate::write::Writer;

/// A tally takes about 100 bytes a wording. A collection that may have more wordings is tallied in several passes.
const WORDINGS_A_PASS: usize = 4_000_000;
/// Looking up one page's links costs about as much as passing over this many.
const LOOKUP_COST: usize = 8;
const ENTRIES_A_BATCH: usize = 4096;
const LEAST_ENTRIES_A_THREAD: usize = 512;

pub struct Linking<'a> {
    pub collection: &'a Collection,
    pub linked: &'a [LinkedPage],
    pub backlinks: &'a Backlinks,
}

fn worded(links: &PackedLinks) -> impl Iterator<Item = PackedLink<'_>> {
    links.iter().filter(|link| !link.nofollow && link.has_text())
}

impl Linking<'_> {
    /// The words of links to a copy count for its original.
    fn credited(&self, target: PageId) -> Option<usize> {
        self.collection.end(target).map(|target| self.linked[target].original)
    }

    /// A copy only repeats its original's words.
    fn is_heard(&self, source: usize) -> bool {
        self.linked[source].original == source && self.linked[source].is_trusted
    }

    /// Per page, whether its anchors may differ from the last run's.
    fn affected(&self, changes: &[Change], catalog: &Catalog) -> Result<Vec<bool>> {
        let (pages, mut targets) = (&self.collection.pages, Vec::new());
        let mut is_affected = vec![false; pages.len()];
        for Change { page, earlier, earlier_links, .. } in changes {
            let links = catalog.links(*page)?;
            let [mut old, mut new] = [earlier_links, &links].map(|links| worded(links).collect::<Vec<_>>());
            let role = |node: &Node| is_ranked(node).then_some((node.status.is_searchable(), clearance_for(node)));
            let now = self.collection.node(*page).and_then(role);
            if now.is_some() && now == earlier.as_ref().and_then(role) {
                old.sort_unstable();
                new.sort_unstable();
                let uses = |links: &[PackedLink], link: &PackedLink| {
                    links.partition_point(|other| other <= link) - links.partition_point(|other| other < link)
                };
                let differing = old.iter().chain(&new).filter(|link| uses(&old, link) != uses(&new, link));
                targets.extend(differing.map(|link| link.target));
            } else {
                targets.extend(old.iter().chain(&new).map(|link| link.target));
                // Its earlier original, or where it redirected to.
                targets.extend([Some(*page), earlier.as_ref().and_then(|node| node.target)].into_iter().flatten());
            }
        }
        for (number, (page, linked)) in pages.iter().zip(self.linked).enumerate() {
            if (page.original, page.is_trusted) != (pages[linked.original].node.id, linked.is_trusted) {
                is_affected[number] = true;
                targets.extend([page.node.id, page.original]);
                targets.extend(worded(&catalog.links(page.node.id)?).map(|link| link.target));
            }
        }
        targets.into_iter().filter_map(|target| self.credited(target)).for_each(|page| is_affected[page] = true);
        Ok(is_affected)
    }

    /// Reads the pages that link to the wanted ones.
    fn tally(&self, is_wanted: &[bool], catalog: &Catalog) -> Result<AnchorTally> {
        let (pages, mut tally) = (&self.collection.pages, AnchorTally::new(self.linked.len()));
        // Whether a page's links may count; and what a link to each counts for, if that is wanted.
        let (mut is_source, mut wanted) = (vec![false; pages.len()], HashMap::default());
        for (number, linked) in self.linked.iter().enumerate().filter(|(_, linked)| is_wanted[linked.original]) {
            let (to, sources) = (&pages[linked.original].node, self.backlinks.of(number));
            wanted.extend(
                (!sources.is_empty()).then_some((pages[number].node.id, (linked.original, to.site, clearance_for(to)))),
            );
            sources.iter().for_each(|&source| is_source[source as usize] = true);
        }
        for redirect in self.collection.others.iter().map(|other| other.node.id) {
            let end = self.collection.end(redirect).and_then(|end| wanted.get(&pages[end].node.id).copied());
            wanted.extend(end.map(|end| (redirect, end)));
        }
        let mut add = |source: usize, links: &PackedLinks| {
            let from = &pages[source].node;
            for link in worded(links) {
                let Some(&(target, site, clearance)) = wanted.get(&link.target) else { continue };
                // A page's words must not find another for those who may not see them.
                if target != source && clearance >= clearance_for(from) {
                    tally.add(target as u32, link.text(), Some(from.site).filter(|&from| from != site));
                }
            }
        };
        let counts = |&source: &usize| is_source[source] && self.is_heard(source);
        let sources: Vec<_> = (0..pages.len()).filter(counts).collect();
        if sources.len() * LOOKUP_COST < pages.len() {
            for source in sources {
                add(source, &catalog.links(pages[source].node.id)?);
            }
        } else {
            catalog.each_link_list(|page, links| {
                self.collection.number(page).filter(counts).into_iter().for_each(|source| add(source, links));
                Ok(())
            })?;
        }
        Ok(tally)
    }
}

impl Writer {
    pub(super) fn learn_anchors(&mut self, linking: &Linking, scope: &Scope) -> Result<()> {
        let pages = &linking.collection.pages;
        // The digests of the lists that must go, unless they are found again.
        let mut earlier;
        match scope {
            Scope::All { worded_links } => {
                earlier = self.catalog.anchor_digests()?;
                let passes = (*worded_links).min(AnchorTally::TRACKED * pages.len()).div_ceil(WORDINGS_A_PASS);
                for pass in 0..passes {
                    let is_wanted: Vec<_> = (0..pages.len()).map(|number| number % passes == pass).collect();
                    self.renew_anchors(linking, &is_wanted, &mut earlier)?;
                }
            }
            Scope::Changes(changes) => {
                earlier = HashMap::default();
                let is_wanted = linking.affected(changes, &self.catalog)?;
                let wanted = pages.iter().zip(&is_wanted).filter(|(_, is_wanted)| **is_wanted);
                let gone =
                    changes.iter().map(|change| change.page).filter(|&page| linking.collection.node(page).is_none());
                for page in wanted.map(|(page, _)| page.node.id).chain(gone) {
                    earlier.extend(Catalog::anchor_digest(&self.catalog.anchors(page)?).map(|digest| (page, digest)));
                }
                self.renew_anchors(linking, &is_wanted, &mut earlier)?;
            }
        }
        earlier.into_keys().try_for_each(|page| self.replace_anchors(page, &[], true))
    }

    fn renew_anchors(
        &mut self,
        linking: &Linking,
        is_wanted: &[bool],
        earlier: &mut HashMap<PageId, u64>,
    ) -> Result<()> {
        let (mut tally, mut batch) = (linking.tally(is_wanted, &self.catalog)?, Vec::new());
        for (number, page) in linking.collection.pages.iter().map(|page| &page.node).enumerate() {
            if !is_wanted[number] || !page.status.is_searchable() {
                continue;
            }
            let (anchors, before) = (tally.take(number as u32), earlier.remove(&page.id));
            if before != Catalog::anchor_digest(&anchors) {
                self.replace_anchors(page.id, &anchors, before.is_some())?;
                batch.extend((!anchors.is_empty()).then_some((page.id, anchors)));
            }
            if batch.len() == ENTRIES_A_BATCH {
                self.index_anchors(std::mem::take(&mut batch))?;
            }
        }
        self.index_anchors(batch)
    }

    /// The caller indexes the new list.
    fn replace_anchors(&mut self, page: PageId, anchors: &[Anchor], had_some: bool) -> Result<()> {
        let revision = self.revision()?;
        self.catalog.save_anchors(page, anchors, revision)?;
        if had_some { self.change_index(Key::Anchors(page), None) } else { Ok(()) }
    }

    fn index_anchors(&mut self, lists: Vec<(PageId, Vec<Anchor>)>) -> Result<()> {
        let entry =
            |analyzer: &mut Analyzer, (page, anchors): (_, Vec<_>)| (page, Entry::of_anchors(analyzer, page, &anchors));
        let entries: Vec<_> =
            lists.into_par_iter().with_min_len(LEAST_ENTRIES_A_THREAD).map_init(Analyzer::default, entry).collect();
        entries.into_iter().try_for_each(|(page, entry)| self.change_index(Key::Anchors(page), Some(entry)))
    }
}
