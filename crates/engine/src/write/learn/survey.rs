//! A full run's reading: every page's row, links and prints, which also go into a new memo.

use souluo_model::{Publication, Status, Timestamp};
use souluo_signals::{Graph, Sketches};

use super::collection::{Collection, Record, is_ranked};
use super::memo::{FORMAT, Head, Kind, Packer};
use super::templates::Census;
use super::{Scope, Study};
use crate::write::Writer;
use crate::{Control, Result};

impl Writer {
    pub(super) fn survey(&mut self, now: Timestamp, publication: &Publication, control: &Control) -> Result<Study> {
        self.catalog.forget_memo()?;
        // For the second connection to see.
        self.commit()?;
        let mut records = Vec::new();
        self.catalog.each_node(publication, |node| {
            records.extend((is_ranked(&node) || node.status == Status::Redirect).then(|| Record::new(node, 0)));
        })?;
        let mut collection = Collection::new(records);
        collection.pages.iter_mut().chain(&mut collection.others).zip(0..).for_each(|(page, slot)| page.slot = slot);
        let keeps_memo = collection.pages.len() >= self.least_pages_for_memo;
        let (mut sketches, mut census) = (Sketches::new(collection.pages.len()), Census::of(&collection));
        let (mut conduct, folder) = (Vec::new(), &self.folder);
        let (graph, worded_links) = std::thread::scope(|scope| {
            let prints = scope.spawn(|| {
                folder.catalog()?.each_prints(|page, prints| {
                    let Some(number) = collection.number(page) else { return };
                    census.add(&collection.pages[number].node, &prints);
                    sketches.set(number, &prints.sketch);
                    conduct.push((number, prints.units, prints.findings));
                })
            });
            let graph = self.read_graph(&collection, keeps_memo);
            prints.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(graph)
        })?;
        for (number, units, findings) in conduct {
            (collection.pages[number].units, collection.pages[number].findings) = (units, findings);
        }
        let reread = self.learn_all_templates(&collection, census, control)?;
        for &page in &reread {
            if let Some((number, prints)) = collection.number(page).zip(self.catalog.prints(page)?) {
                collection.take_prints(number, prints, &mut sketches);
            }
        }
        if keeps_memo {
            let mut memo = Packer::new(&self.catalog, Kind::Sketches);
            for number in 0..collection.pages.len() {
                memo.slot(number as u32)?.numbers(sketches.numbers(number));
            }
            memo.flush()?;
        }
        let head =
            keeps_memo.then(|| Head { format: FORMAT, made: now.0, runs: 0, changed: 0, slots: collection.slots() });
        Ok(Study { collection, graph, sketches, reread: reread.len(), head, scope: Scope::All { worded_links } })
    }

    /// Also counts the links that have words.
    fn read_graph(&self, collection: &Collection, keeps_memo: bool) -> souluo_store::Result<(Graph, usize)> {
        let (mut graph, mut memo) = (Graph::new(collection.pages.len()), Packer::new(&self.catalog, Kind::Links));
        let (mut targets, mut others, mut worded_links) = (Vec::new(), Vec::new(), 0);
        self.catalog.each_link_list(|page, links| {
            let Some(source) = collection.number(page) else { return Ok(()) };
            targets.clear();
            others.clear();
            for link in links.iter().filter(|link| !link.nofollow) {
                worded_links += usize::from(link.has_text());
                match collection.number(link.target) {
                    Some(target) => targets.push(target as u32),
                    None => others.push(link.target),
                }
            }
            if keeps_memo {
                targets.sort_unstable();
                targets.dedup();
                memo.slot(source as u32)?.numbers(&targets).list(others.iter().map(|other| other.0.to_le_bytes()));
            }
            targets.extend(others.iter().filter_map(|&other| Some(collection.end(other)? as u32)));
            graph.add(source as u32, &mut targets);
            Ok(())
        })?;
        memo.flush().map(|()| (graph, worded_links))
    }
}
