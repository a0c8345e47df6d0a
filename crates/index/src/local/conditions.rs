//! Finds the pages that meet a condition.

use souluo_model::Standings;

use super::doc_set::DocSet;
use super::snapshot::{SegmentView, Snapshot};
use crate::retrieval::Test;
use crate::terms::Name;
use crate::{Candidate, Condition, Key, Result};

impl Snapshot {
    pub fn count(&self, condition: Condition) -> Result<u64> {
        Ok(self
            .segments
            .iter()
            .filter_map(|view| view.meeting(&condition, self.standings()))
            .map(|set| set.len())
            .sum())
    }

    pub fn each_meeting(&self, condition: &Condition, mut visit: impl FnMut(Candidate)) -> Result<()> {
        for (segment, view) in self.segments.iter().enumerate() {
            let set = view.meeting(condition, self.standings()).unwrap_or_default();
            set.for_each(|doc| visit(Candidate { page: view.forward.columns.page(doc), segment, doc }));
        }
        Ok(())
    }
}

impl SegmentView {
    /// Living pages alone. `None` stands for none: most phrases that spelling tries are on no page, and cost no set.
    pub fn meeting(&self, condition: &Condition, standings: &Standings) -> Option<DocSet> {
        let living = |set: DocSet| set.combined(&self.living_pages, |a, b| a & b);
        let with_run = |list, texts: &[String]| {
            let (units, mut set): (Vec<_>, Option<DocSet>) = (texts.iter().map(|text| Name::of(text)).collect(), None);
            self.each_with(list, &units, |docs, _| {
                let set = set.get_or_insert_with(|| DocSet::empty(self.docs));
                docs.iter().for_each(|&doc| set.insert(doc));
            });
            set.map(living)
        };
        match condition.test(standings) {
            Test::Run(list, texts) => with_run(list, &texts),
            Test::Among(pages) => {
                let mut set = DocSet::empty(self.docs);
                pages.into_iter().filter_map(|page| self.forward.find(Key::Page(page))).for_each(|doc| set.insert(doc));
                Some(living(set))
            }
            Test::Days(days) => {
                Some(living(DocSet::of(self.docs, |doc| days.contains(&self.forward.columns.day(doc)))))
            }
            Test::All(parts) => {
                let Some((first, others)) = parts.split_first() else { return Some(self.living_pages.clone()) };
                let narrow = |set: DocSet, part| Some(set.combined(&self.meeting(part, standings)?, |a, b| a & b));
                others.iter().try_fold(self.meeting(first, standings)?, narrow)
            }
            Test::Any(parts) => {
                let sets = parts.iter().filter_map(|part| self.meeting(part, standings));
                sets.reduce(|set, other| set.combined(&other, |a, b| a | b))
            }
            Test::Not(part) => Some(
                self.living_pages.clone().combined(&self.meeting(part, standings).unwrap_or_default(), |a, b| a & !b),
            ),
        }
    }
}
