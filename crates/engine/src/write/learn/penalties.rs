//! Gathers each page's penalties: those seen when it was read, and those that only the collection shows.

use foldhash::HashMap;
use souluo_model::{Finding, PageId, Penalty, SiteId};
use souluo_signals::{Graph, link_farms};

use super::Collection;

/// A smaller site is judged by its pages alone.
const LEAST_SITE_PAGES: usize = 10;

/// What was noted of a page when it was read.
#[derive(Clone, Default)]
pub struct Conduct {
    pub units: u32,
    pub findings: Vec<Finding>,
}

pub fn find(
    collection: &Collection,
    conduct: Vec<Conduct>,
    graph: &Graph,
    originals: &[usize],
    stitched: &[[PageId; 2]],
) -> Vec<Vec<Finding>> {
    let pages = &collection.pages;
    let farms = link_farms(
        graph,
        &pages.iter().zip(&conduct).map(|(page, conduct)| (page.site, conduct.units)).collect::<Vec<_>>(),
    );
    let mut findings: Vec<_> = conduct.into_iter().map(|conduct| conduct.findings).collect();
    let mut sources = HashMap::<_, usize>::default();
    stitched.iter().for_each(|[page, _]| *sources.entry(*page).or_default() += 1);
    let mut sites = HashMap::<SiteId, (usize, usize)>::default();
    for (page, findings) in pages.iter().zip(&mut findings) {
        let evidence = sources.get(&page.id).map(|count| format!("its text comes from {count} pages of other sites"));
        findings.extend(evidence.map(|evidence| Finding { penalty: Penalty::Stitched, evidence }));
        let (all, spam) = sites.entry(page.site).or_default();
        (*all, *spam) = (*all + 1, *spam + usize::from(!findings.is_empty()));
    }
    for ((page, findings), &original) in pages.iter().zip(&mut findings).zip(originals) {
        let mut note = |penalty, evidence| findings.push(Finding { penalty, evidence });
        let (all, spam) = sites[&page.site];
        if all >= LEAST_SITE_PAGES && 2 * spam > all {
            note(Penalty::SpamSite, format!("{spam} of its site's {all} pages are stuffed, hide text or are stitched"));
        }
        if let Some(partners) = farms.get(&page.site) {
            note(Penalty::LinkFarm, format!("its site trades links with {partners} sites that have little else"));
        }
        if pages[original].site != page.site {
            note(Penalty::Copied, "another site has the original".to_owned());
        }
    }
    findings
}
