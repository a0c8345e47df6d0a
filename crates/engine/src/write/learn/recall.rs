//! A short run's reading: the memo, and from the catalog only the pages that have changed.

use std::time::Duration;

use foldhash::HashMap;
use souluo_model::{PageId, Publication, Status, Timestamp};
use souluo_signals::{Graph, Sketches};
use souluo_store::{ChangedPage, Node, PackedLinks};

use super::collection::{Collection, Record};
use super::memo::{FORMAT, Head, Kind, each_entry, numbers};
use super::{Scope, Study};
use crate::write::Writer;
use crate::{Control, Result};

/// Short runs slow down as changes add up, and leave a few things as they were. Past any of these, a full run follows.
const MOST_CHANGED_SHARE: f64 = 0.1;
const MOST_RUNS: u32 = 200;
const MEMO_LASTS: Duration = Duration::from_secs(7 * 86_400);

/// A page that was stored or forgotten since the last run.
pub struct Change {
    pub page: PageId,
    pub slot: u32,
    pub earlier: Option<Node>,
    pub earlier_links: PackedLinks,
    /// Whether it is the first change of this page since the last full run.
    pub is_first: bool,
}

impl Writer {
    /// `None` if a full run is due.
    pub(super) fn recall(
        &mut self,
        now: Timestamp,
        publication: &Publication,
        control: &Control,
    ) -> Result<Option<Study>> {
        let Some(mut recalled) = self.recall_pages(now, publication)? else { return Ok(None) };
        let reread = self.learn_changed_templates(&recalled.1, &recalled.2, control)?.len();
        if reread > 0 {
            drop(recalled);
            let Some(again) = self.recall_pages(now, publication)? else { return Ok(None) };
            recalled = again;
        }
        let (head, mut collection, changes) = recalled;
        let Some((graph, sketches)) = self.recall_links_and_sketches(&mut collection)? else { return Ok(None) };
        Ok(Some(Study { collection, graph, sketches, reread, head: Some(head), scope: Scope::Changes(changes) }))
    }

    fn recall_pages(
        &self,
        now: Timestamp,
        publication: &Publication,
    ) -> Result<Option<(Head, Collection, Vec<Change>)>> {
        self.catalog.begin()?;
        let changed = self.catalog.count_changes()? as usize;
        let head = self.catalog.memo_head()?.and_then(|head| serde_json::from_slice::<Head>(&head).ok());
        let Some(mut head) = head.filter(|head| {
            head.format == FORMAT
                && head.runs < MOST_RUNS
                && now.since(Timestamp(head.made)) < MEMO_LASTS
                && (head.changed + changed) as f64 <= MOST_CHANGED_SHARE * head.slots as f64
        }) else {
            return Ok(None);
        };
        let mut records = Vec::with_capacity(head.slots + changed);
        let is_sound = each_entry(&self.catalog, Kind::Records, |slot, entry| {
            let record = entry.record(slot)?;
            if slot as usize == records.len() {
                records.push(record);
            } else {
                *records.get_mut(slot as usize)? = record;
            }
            Some(())
        })?;
        if !is_sound || records.len() != head.slots {
            return Ok(None);
        }
        let changes = self.apply_changes(&mut records, publication)?;
        head.changed += changes.iter().filter(|change| change.is_first).count();
        (head.runs, head.slots) = (head.runs + 1, records.len());
        Ok(Some((head, Collection::new(records), changes)))
    }

    fn apply_changes(&self, records: &mut Vec<Record>, publication: &Publication) -> Result<Vec<Change>> {
        let (changed, mut changes) = (self.catalog.changes()?, Vec::new());
        let mut slots: HashMap<_, _> = changed.iter().map(|changed| (changed.page, None)).collect();
        for record in records.iter() {
            slots.get_mut(&record.node.id).into_iter().for_each(|slot| *slot = Some(record.slot));
        }
        for ChangedPage { page, earlier_links } in changed {
            let (slot, earlier) = match (slots[&page], self.catalog.node(page, publication)?) {
                (None, None) => continue,
                (None, Some(node)) => {
                    records.push(Record::new(node, records.len() as u32));
                    (records.len() as u32 - 1, None)
                }
                (Some(slot), node) => {
                    let known = &mut records[slot as usize].node;
                    let node = node.unwrap_or(Node { status: Status::Gone, reason: None, target: None, ..*known });
                    (slot, Some(std::mem::replace(known, node)))
                }
            };
            let record = &mut records[slot as usize];
            (record.units, record.findings) = (0, Vec::new());
            let is_first = !std::mem::replace(&mut record.has_changed, true);
            changes.push(Change { page, slot, earlier, earlier_links, is_first });
        }
        Ok(changes)
    }

    fn recall_links_and_sketches(&self, collection: &mut Collection) -> Result<Option<(Graph, Sketches)>> {
        // Per slot: where a link to it leads, and its number if the memo has its links and its sketch.
        let (mut ends, mut kept) = (collection.numbers_by_slot(), collection.numbers_by_slot());
        for other in &collection.others {
            ends[other.slot as usize] = collection.end(other.node.id).map(|number| number as u32);
        }
        let changed: Vec<_> = (0..collection.pages.len()).filter(|&at| collection.pages[at].has_changed).collect();
        changed.iter().for_each(|&number| kept[collection.pages[number].slot as usize] = None);

        let (mut graph, mut targets) = (Graph::new(collection.pages.len()), Vec::new());
        let has_links = each_entry(&self.catalog, Kind::Links, |slot, entry| {
            let (slots, others) = (entry.list()?, entry.list()?);
            let Some(source) = *kept.get(slot as usize)? else { return Some(()) };
            let others = others.as_chunks().0.iter().map(|id| PageId(u64::from_le_bytes(*id)));
            targets.clear();
            targets.extend(numbers(slots).filter_map(|slot| *ends.get(slot as usize)?));
            targets.extend(others.filter_map(|other| Some(collection.end(other)? as u32)));
            graph.add(source, &mut targets);
            Some(())
        })?;
        let mut sketches = Sketches::new(collection.pages.len());
        let has_sketches = each_entry(&self.catalog, Kind::Sketches, |slot, entry| {
            let sketch = entry.list()?;
            kept.get(slot as usize)?.iter().for_each(|&number| sketches.set(number as usize, sketch));
            Some(())
        })?;
        for number in changed {
            let page = collection.pages[number].node.id;
            let links = self.catalog.followed_links(page)?.into_iter();
            graph.add(number as u32, &mut links.filter_map(|target| Some(collection.end(target)? as u32)).collect());
            collection.take_prints(number, self.catalog.prints(page)?.unwrap_or_default(), &mut sketches);
        }
        Ok((has_links && has_sketches).then_some((graph, sketches)))
    }
}
