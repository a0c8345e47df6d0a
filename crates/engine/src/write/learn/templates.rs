//! Finds each site's template from all its pages, and indexes again the pages that were read under another.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use souluo_extract::Repeated;
use souluo_model::{PageId, SiteId};
use souluo_signals::{Template, TemplateCounter};
use souluo_store::Prints;

use super::Collection;
use crate::write::templates::{judge, keeper_rank};
use crate::write::{Preparer, Writer, in_order};
use crate::{Control, Result};

/// Smaller sites have no template that could be told from their content.
const FEWEST_PAGES: usize = 8;

impl Writer {
    /// Returns the number of pages that were indexed again.
    pub(super) fn learn_templates(&mut self, collection: &Collection, control: &Control) -> Result<usize> {
        let templates = self.count_parts(collection)?;
        let (none, mut outdated) = (Template::new(), Vec::new());
        self.catalog.each_prints(|page, prints| {
            let template = collection.node(page).and_then(|node| templates.get(&node.site)).unwrap_or(&none);
            let with = |verdict| prints.parts.iter().filter(move |&&part| judge(template, page, part) == verdict);
            outdated.extend(
                (!with(Repeated::Yes).eq(&prints.removed) || !with(Repeated::KeptHere).eq(&prints.kept))
                    .then_some(page),
            );
        })?;
        self.catalog.set_templates(&templates)?;
        self.templates.replace(templates.into_iter());
        self.reread(&outdated, control)?;
        Ok(outdated.len())
    }

    fn count_parts(&self, collection: &Collection) -> Result<BTreeMap<SiteId, Template>> {
        let mut sizes = HashMap::<_, usize>::default();
        collection.pages.iter().for_each(|page| *sizes.entry(page.site).or_default() += 1);
        let mut sites = HashMap::<SiteId, (TemplateCounter, HashSet<u32>)>::default();
        self.catalog.each_prints(|page, Prints { parts, removed, is_home, .. }| {
            let Some(node) = collection.node(page).filter(|node| sizes[&node.site] >= FEWEST_PAGES) else { return };
            let (counter, in_use) = sites.entry(node.site).or_default();
            counter.add(
                page,
                keeper_rank(is_home, node.url_length as usize),
                node.fingerprint.unwrap_or(page.0),
                parts.into_iter(),
            );
            in_use.extend(removed);
        })?;
        let templates =
            sites.into_iter().map(|(site, (counter, in_use))| (site, counter.template(|part| in_use.contains(&part))));
        Ok(templates.filter(|(_, template)| !template.is_empty()).collect())
    }

    fn reread(&mut self, pages: &[PageId], control: &Control) -> Result<()> {
        // The readers need the records, and the pages, to be on disk.
        self.commit()?;
        let (folder, archive, templates) =
            (self.folder.clone(), self.folder.archive(), std::sync::Arc::clone(&self.templates));
        let produce = |send: &mut dyn FnMut(_, usize) -> bool| {
            let catalog = folder.catalog()?;
            for &page in pages {
                let Some(page) = catalog.page(page)?.filter(|page| page.status.is_searchable()) else { continue };
                let size = page.stored.as_ref().map_or(0, |stored| stored.size as usize);
                if !send(page, size) {
                    break;
                }
            }
            Ok(())
        };
        let work = |preparer: &mut Preparer, page| (preparer.reread(&page, &archive, &templates), page);
        in_order(produce, work, |(indexed, mut page)| {
            control.check()?;
            // A page that the archive no longer yields stays as it was indexed.
            let Ok(indexed) = indexed else { return Ok(()) };
            self.index()?.delete(souluo_index::Key::Page(page.id()))?;
            self.add_to_index(&mut page, indexed)?;
            Ok(self.catalog.save_page(&page)?)
        })
    }
}
