//! Learns each result's appeal from its clicks, against the clicks that its places earn by themselves.

use foldhash::{HashMap, HashSet};
use souluo_model::PageId;

/// Places below these are too seldom seen to be told apart.
const PLACES: usize = 30;
/// Until there are clicks to go by, the first place is taken to be clicked this often, and the nth an nth of it.
const USUAL_FIRST_RATE: f32 = 0.3;
const USUAL_RATE_WORTH: f32 = 50.0;
/// Every result starts with this many clicks, all expected, so that the first few real ones move it little.
const PRIOR_CLICKS: f32 = 5.0;
/// Appeal is full at this many times the expected clicks.
const FULL_RATIO: f32 = 4.0;
/// A result rises once this many visitors have clicked it, and sinks once as many have clicked others.
const LEAST_CLICKERS: usize = 3;
const LEAST_APPEAL: f32 = 0.05;

/// A result that a visitor was shown.
#[derive(Debug, Clone, Copy)]
pub struct Sighting {
    pub visitor: u64,
    pub page: PageId,
    /// From 0.
    pub place: usize,
    pub is_clicked: bool,
}

#[derive(Default)]
pub struct ClickModel {
    /// Per place: sightings, and clicks.
    places: [(f32, f32); PLACES],
    results: Vec<(String, Vec<Seen>)>,
}

struct Seen {
    page: PageId,
    clicks: usize,
    /// Each place, with the visitors who saw the result there.
    places: Vec<(usize, f32)>,
}

impl ClickModel {
    /// Takes all sightings of one query. A visitor counts once for each result, however often they came.
    pub fn add(&mut self, query: &str, sightings: &mut Vec<Sighting>) {
        sightings.sort_unstable_by_key(|seen| (seen.page, seen.visitor, !seen.is_clicked, seen.place));
        sightings.dedup_by_key(|seen| (seen.page, seen.visitor));
        for seen in sightings.iter_mut() {
            seen.place = seen.place.min(PLACES - 1);
            self.places[seen.place].0 += 1.0;
            self.places[seen.place].1 += f32::from(seen.is_clicked);
        }
        let clickers: HashSet<_> = sightings.iter().filter(|seen| seen.is_clicked).map(|seen| seen.visitor).collect();
        if clickers.len() < LEAST_CLICKERS {
            return;
        }
        let summary = |of_page: &[Sighting]| {
            let mut places = HashMap::<_, f32>::default();
            of_page.iter().for_each(|seen| *places.entry(seen.place).or_default() += 1.0);
            Seen {
                page: of_page[0].page,
                clicks: of_page.iter().filter(|seen| seen.is_clicked).count(),
                places: places.into_iter().collect(),
            }
        };
        self.results.push((query.to_owned(), sightings.chunk_by(|a, b| a.page == b.page).map(summary).collect()));
    }

    /// Per query, the pages whose appeal is worth noting, from -1 to 1.
    pub fn appeal(self) -> impl Iterator<Item = (String, Vec<(u64, f32)>)> {
        let rates: [f32; PLACES] = std::array::from_fn(|place| {
            let (sightings, clicks) = self.places[place];
            (clicks + USUAL_RATE_WORTH * USUAL_FIRST_RATE / (place + 1) as f32) / (sightings + USUAL_RATE_WORTH)
        });
        let judge = move |seen: Seen| {
            let expected: f32 = seen.places.iter().map(|&(place, visitors)| visitors * rates[place]).sum();
            let appeal =
                ((seen.clicks as f32 + PRIOR_CLICKS) / (expected + PRIOR_CLICKS)).log(FULL_RATIO).clamp(-1.0, 1.0);
            (appeal <= -LEAST_APPEAL || (appeal >= LEAST_APPEAL && seen.clicks >= LEAST_CLICKERS))
                .then_some((seen.page.0, appeal))
        };
        let judged = self
            .results
            .into_iter()
            .map(move |(query, seen)| (query, seen.into_iter().filter_map(judge).collect::<Vec<_>>()));
        judged.filter(|(_, pages)| !pages.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ten results, shown to visitors who each click one place.
    fn appeal(clicks: impl Iterator<Item = (u64, usize)>) -> HashMap<u64, f32> {
        let shown = |(visitor, clicked)| {
            (0..10).map(move |place| Sighting {
                visitor,
                page: PageId(place as u64),
                place,
                is_clicked: place == clicked,
            })
        };
        let mut model = ClickModel::default();
        model.add("q", &mut clicks.flat_map(shown).collect());
        model.appeal().flat_map(|(_, pages)| pages).collect()
    }

    #[test]
    fn a_click_far_down_counts_for_more() {
        let appeal = appeal((0..20).map(|visitor| (visitor, if visitor % 2 == 0 { 0 } else { 8 })));
        assert!(appeal[&8] > 2.0 * appeal[&0] && appeal[&1] < 0.0, "{appeal:?}");
    }

    #[test]
    fn one_visitor_moves_nothing() {
        assert!(appeal((0..500).map(|_| (1, 8))).is_empty());
    }
}
