//! `learn`: what only the whole collection can tell. Templates, link rank, copies, penalties, anchor text and habits.
//!
//! A full run reads every page from the catalog, and keeps a memo. A short run reads the memo and the changed pages.
//! Both then take the same way, on which the short one skips the pages that the changes cannot have touched.

mod anchors;
mod collection;
mod copies;
mod habits;
mod inlinks;
mod memo;
mod penalties;
mod recall;
mod survey;
mod templates;
#[cfg(test)]
mod tests;

use collection::{Collection, Record};
use foldhash::HashMap;
use memo::{Head, Kind, Packer};
use serde::{Deserialize, Serialize};
use souluo_model::{Finding, Penalties, Penalty, Reason, SiteId, Standing, Standings, Status, Timestamp};
use souluo_signals::{Backlinks, Graph, LinkedPage, Prior, Provenance, Sketches, authority, pagerank, retrace, trace};

use super::Writer;
use crate::failpoint::failpoint;
use crate::{Control, Progress, Result};

/// With fewer pages, a full run takes too little time for a memo to pay.
pub(super) const LEAST_PAGES_FOR_MEMO: usize = 10_000;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct LearnReport {
    pub pages: usize,
    pub links: usize,
    pub copies: usize,
    /// Pages with a penalty other than being a copy.
    pub penalised: usize,
    pub new_words: usize,
    /// Pages that were indexed again, because their site's template has changed.
    pub reread: usize,
    /// The number of changed pages that a short run started from. `None` after a full run.
    pub changed: Option<usize>,
    /// Per site: its searchable pages, and how many of them copy another site.
    #[serde(skip)]
    pub copying: HashMap<SiteId, (u64, u64)>,
}

/// What a run has read.
struct Study {
    collection: Collection,
    graph: Graph,
    sketches: Sketches,
    reread: usize,
    /// Of the memo that it leaves.
    head: Option<Head>,
    scope: Scope,
}

enum Scope {
    All { worded_links: usize },
    Changes(Vec<recall::Change>),
}

impl Writer {
    /// A short run if it can be, else a full one.
    pub fn learn(&mut self, control: &Control) -> Result<LearnReport> {
        self.learn_from(false, control)
    }

    pub fn learn_from(&mut self, scratch: bool, control: &Control) -> Result<LearnReport> {
        control.report(Progress::Learning);
        let now = Timestamp::now();
        let publication = souluo_crawl::publication(&self.catalog, &self.crawl_settings)?;
        let is_changed = self.catalog.learnt_publication()? != publication.digest();
        if is_changed {
            self.catalog.set_learnt_publication(0)?;
        }
        let recalled = if scratch || is_changed { None } else { self.recall(now, &publication, control)? };
        let study = recalled.map_or_else(|| self.survey(now, &publication, control), Ok)?;
        failpoint("learn:studied")?;
        let mut report = self.conclude(study, now)?;
        self.publish()?;
        if is_changed {
            self.catalog.set_learnt_publication(publication.digest())?;
            self.catalog.commit()?;
        }
        report.new_words = self.learn_habits(now, report.changed.is_none())?;
        Ok(report)
    }

    /// Whether the operator has published or withheld a site since the last run, which bears on anchors and copies.
    pub fn has_unlearnt_publication(&self) -> Result<bool> {
        let digest = souluo_crawl::publication(&self.catalog, &self.crawl_settings)?.digest();
        Ok(self.committed > 0 && self.catalog.learnt_publication()? != digest)
    }

    fn conclude(&mut self, study: Study, now: Timestamp) -> Result<LearnReport> {
        let Study { mut collection, graph, sketches, reread, head, scope } = study;
        let sites: Vec<_> = collection.pages.iter().map(|page| page.node.site).collect();
        let provenances = match &scope {
            Scope::All { .. } => trace(&sites, &sketches),
            Scope::Changes(changes) => retrace(&sites, &sketches, priors(&collection, changes)),
        };
        drop(sketches);
        let (rank, backlinks) = (pagerank(&graph), graph.backlinks());
        let copies::Copies { originals, stitched } = copies::find(&collection.pages, &provenances, &rank);
        let findings = penalties::find(&collection.pages, &graph, &originals, &stitched);
        let mut report = LearnReport { pages: graph.pages(), links: graph.links(), reread, ..LearnReport::default() };
        drop(graph);

        let (pages, revision) = (&collection.pages, self.revision()?);
        let linked = linked_pages(pages, &originals, &findings);
        self.catalog.set_standings(&standings(pages, &linked, &findings, &backlinks, &rank, now), revision)?;
        self.catalog.set_findings(pages.iter().zip(&findings).map(|(page, findings)| (page.node.id, &findings[..])))?;
        self.catalog.set_stitched(&stitched)?;
        let is_penalised = |findings: &Vec<Finding>| findings.iter().any(|finding| finding.penalty != Penalty::Copied);
        report.penalised = findings.into_iter().filter(is_penalised).count();
        inlinks::save(&self.catalog, &collection, &sites, &backlinks, &scope)?;
        self.learn_anchors(
            &anchors::Linking { collection: &collection, linked: &linked, backlinks: &backlinks },
            &scope,
        )?;

        failpoint("learn:concluded")?;
        let mut is_outdated = vec![matches!(scope, Scope::All { .. }); collection.slots()];
        if let Scope::Changes(changes) = &scope {
            changes.iter().for_each(|change| is_outdated[change.slot as usize] = true);
            report.changed = Some(changes.len());
        }
        self.settle(&mut collection.pages, &linked, &provenances, &mut is_outdated, &mut report)?;
        // The memo comes last: a run that fails is then done again from the same changes.
        if let Some(head) = head {
            let records = collection.pages.iter().chain(&collection.others);
            let mut records: Vec<_> = records.filter(|record| is_outdated[record.slot as usize]).collect();
            records.sort_unstable_by_key(|record| record.slot);
            let mut memo = Packer::new(&self.catalog, Kind::Records);
            records.into_iter().try_for_each(|record| memo.record(record))?;
            memo.flush()?;
            self.catalog.seal_memo(&serde_json::to_vec(&head).expect("a head is plain data"))?;
        }
        Ok(report)
    }

    /// Marks the copies in the catalog, and brings the records up to date.
    fn settle(
        &self,
        pages: &mut [Record],
        linked: &[LinkedPage],
        provenances: &[Provenance],
        is_outdated: &mut [bool],
        report: &mut LearnReport,
    ) -> Result<()> {
        for (number, (linked, provenance)) in linked.iter().zip(provenances).enumerate() {
            let provenance = provenance.renumbered(|source| Some(pages[source as usize].slot)).unwrap_or_default();
            let (original, original_site) = (pages[linked.original].node.id, pages[linked.original].node.site);
            let page = &mut pages[number];
            is_outdated[page.slot as usize] |=
                (&page.provenance, page.original, page.is_trusted) != (&provenance, original, linked.is_trusted);
            (page.provenance, page.original, page.is_trusted) = (provenance, original, linked.is_trusted);
            let node = &mut page.node;
            if !node.status.is_searchable() {
                continue;
            }
            let target = Some(original).filter(|&original| original != node.id);
            report.copies += usize::from(target.is_some());
            let (judged, copied) = report.copying.entry(node.site).or_default();
            (*judged, *copied) = (*judged + 1, *copied + u64::from(original_site != node.site));
            if target != node.target {
                self.catalog.set_original(node.id, target)?;
                (node.target, node.reason) = (target, target.map(|_| Reason::Copy));
                node.status = node.reason.map_or(Status::Indexed, Reason::status);
            }
        }
        Ok(())
    }
}

fn priors(collection: &Collection, changes: &[recall::Change]) -> Vec<Prior> {
    let numbers = collection.numbers_by_slot();
    let prior = |(number, page): (u32, &Record)| {
        let provenance =
            page.provenance.renumbered(|slot| numbers.get(slot as usize)?.filter(|&source| source < number));
        // A page whose source has gone may take its place.
        provenance.map_or(Prior::New, Prior::Unchanged)
    };
    let mut priors: Vec<_> = (0..).zip(&collection.pages).map(prior).collect();
    for change in changes {
        let Some(number) = numbers[change.slot as usize] else { continue };
        let was_there = change.earlier.as_ref().is_some_and(|node| node.status.is_searchable());
        priors[number as usize] = if was_there { Prior::Edited } else { Prior::New };
    }
    priors
}

fn linked_pages(pages: &[Record], originals: &[usize], findings: &[Vec<Finding>]) -> Vec<LinkedPage> {
    let linked = |((page, &original), findings): ((&Record, _), &Vec<_>)| LinkedPage {
        site: page.node.site,
        first_seen: page.node.first_seen,
        original,
        is_trusted: !Penalties::of(findings).has(Penalty::LinkFarm),
    };
    pages.iter().zip(originals).zip(findings).map(linked).collect()
}

fn standings(
    pages: &[Record],
    linked: &[LinkedPage],
    findings: &[Vec<Finding>],
    backlinks: &Backlinks,
    rank: &[f64],
    now: Timestamp,
) -> Standings {
    let standing = |(number, (authority, links)): (usize, _)| Standing {
        page: pages[number].node.id,
        original: pages[linked[number].original].node.id,
        pagerank: rank[number] as f32,
        authority,
        links,
        penalties: Penalties::of(&findings[number]),
    };
    Standings::new(authority(backlinks, rank, linked, now).into_iter().enumerate().map(standing).collect())
}
