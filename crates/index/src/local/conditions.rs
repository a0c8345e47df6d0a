//! Finds the pages that meet a condition.

use souluo_model::Standings;

use super::doc_set::DocSet;
use super::snapshot::{Candidate, SegmentView, Snapshot};
use crate::entry::{PRIVATE_TAG, category_tag, format_tag, internal_tag, site_tag};
use crate::record::NO_DAY;
use crate::terms::{List, Name};
use crate::{Condition, Key, Result};

impl Snapshot {
    /// How many pages meet the condition.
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
        match condition {
            Condition::Has(term) => with_run(term.parts().0, term.parts().1),
            Condition::InTitle(units) => with_run(List::TitleUnits, units),
            Condition::InUrl(units) => with_run(List::UrlUnits, units),
            Condition::Site(host) => with_run(List::Tags, &[site_tag(host)]),
            Condition::Format(format) => with_run(List::Tags, &[format_tag(format)]),
            Condition::Category(category) => with_run(List::Tags, &[category_tag(category)]),
            Condition::Private => with_run(List::Tags, &[PRIVATE_TAG.to_owned()]),
            Condition::Internal(place) => with_run(List::Tags, &[internal_tag(place.as_deref())]),
            Condition::CopyOf(page) => {
                let original = standings.get(*page).map_or(*page, |standing| standing.original);
                let group =
                    standings.iter().filter(|standing| standing.original == original).map(|standing| standing.page);
                let mut set = DocSet::empty(self.docs);
                group
                    .chain([*page])
                    .filter_map(|page| self.forward.find(Key::Page(page)))
                    .for_each(|doc| set.insert(doc));
                Some(living(set))
            }
            Condition::Published(days) => {
                let days = days.start.max(NO_DAY + 1)..days.end;
                Some(living(DocSet::of(self.docs, |doc| days.contains(&self.forward.columns.day(doc)))))
            }
            Condition::All(parts) => {
                let Some((first, others)) = parts.split_first() else { return Some(self.living_pages.clone()) };
                let narrow = |set: DocSet, part| Some(set.combined(&self.meeting(part, standings)?, |a, b| a & b));
                others.iter().try_fold(self.meeting(first, standings)?, narrow)
            }
            Condition::Any(parts) => {
                let sets = parts.iter().filter_map(|part| self.meeting(part, standings));
                sets.reduce(|set, other| set.combined(&other, |a, b| a | b))
            }
            Condition::Not(part) => Some(
                self.living_pages.clone().combined(&self.meeting(part, standings).unwrap_or_default(), |a, b| a & !b),
            ),
        }
    }
}
