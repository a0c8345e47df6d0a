//! Gathers candidates in two round trips: the full matches and the anchors first, then whatever those leave open.
//!
//! Link rank changes with every `learn`, so OpenSearch does not hold it. It lists more pages than are wanted, and link
//! rank is added here. Where that list is cut, the best-linked pages of all are searched on their own.

use foldhash::{HashMap, HashSet};
use serde_json::{Value, json};
use souluo_model::{Format, PageId};

use super::Snapshot;
use super::queries::{all_of, among, any_of, any_page, meeting, run};
use super::searches::{Hit, MOST_HITS, Reply, counting, listing};
use crate::record::NO_DAY;
use crate::terms::List;
use crate::{Candidate, Candidates, Order, Probe, Result, Retrieval, Tallies};

/// How many more pages are listed than wanted.
const SPARE: usize = 150;
/// With the conditions of the longest query, this stays below OpenSearch's 1024 clauses.
const MOST_PROBES: usize = 300;
/// OpenSearch refuses a negative weight, even -0.
const LEAST_WEIGHT: f32 = 1e-6;
/// Together these stay below its 65,535 buckets.
const MOST_NAMES: usize = 1000;
const MOST_DAYS: usize = 30_000;
/// A retrieval without words may be asking which sites there are.
const MOST_HOSTS_WITHOUT_WORDS: usize = 30_000;

/// The probes of one kind of entry.
struct Sought<'a> {
    probes: Vec<&'a Probe>,
    needs: u16,
}

impl<'a> Sought<'a> {
    fn new(retrieval: &'a Retrieval, in_anchors: bool) -> Self {
        let is_wanted = |probe: &&Probe| (probe.term.parts().0 == List::AnchorTerms) == in_anchors;
        let mut probes: Vec<_> = retrieval.probes.iter().filter(is_wanted).collect();
        probes.sort_by(|a, b| (b.covers != 0).cmp(&(a.covers != 0)).then(b.weight.total_cmp(&a.weight)));
        probes.truncate(MOST_PROBES);
        Self { probes, needs: retrieval.needs }
    }

    fn clauses(&self, is_wanted: impl Fn(&Probe) -> bool) -> Vec<Value> {
        let clause = |probe: &&Probe| run(probe.term.parts().0, probe.term.parts().1, probe.weight.max(LEAST_WEIGHT));
        self.probes.iter().filter(|probe| is_wanted(probe)).map(clause).collect()
    }

    /// A clause for each needed word.
    fn coverage(&self) -> Vec<Value> {
        let bits = (0..u16::BITS).map(|bit| 1 << bit).filter(|bit| self.needs & bit != 0);
        bits.map(|bit| any_of(self.clauses(|probe| probe.covers & bit != 0))).collect()
    }

    /// The documents that pass `filters` and have at least so many of the probes, with their rough scores.
    fn scoring(&self, filters: Vec<Value>, least: u8) -> Value {
        json!({"bool": {"filter": filters, "should": self.clauses(|_| true), "minimum_should_match": least}})
    }
}

impl Snapshot {
    pub fn retrieve(&self, retrieval: &Retrieval) -> Result<Candidates<'_>> {
        let Retrieval { limit, anchor_limit, .. } = *retrieval;
        let (text, generation) = (Sought::new(retrieval, false), &self.shared.generation);
        let allowed: Vec<_> = retrieval.condition.iter().map(|each| meeting(each, self.standings())).collect();
        let mut full = [text.coverage(), allowed.clone()].concat();
        full.extend(full.is_empty().then(any_page));
        let by_score = retrieval.order == Order::Score;
        let width = MOST_HITS.min(limit + if by_score { SPARE } else { 1 });
        // Among equals, as in a query without words, a short URL is the best guess at a well-linked page.
        let best = |query| listing(query, &[json!("_score"), json!("url_bytes")], width);
        let first = match retrieval.order {
            Order::Score => best(text.scoring(full.clone(), 0)),
            Order::Date => listing(all_of(full.clone()), &[json!({"day": "desc"})], width),
        };
        let [first, anchors] = generation.search_some([Some(first), anchors_search(retrieval)])?;

        let (listed, linked) = (first.hits().len(), self.ranked(anchors.hits(), retrieval)?);
        let is_whole = listed < width;
        // Anchors know nothing of their page, which may not meet the condition, or not be indexed at all.
        let named: Vec<_> = linked.iter().map(|each| each.page).chain(retrieval.favourites.iter().copied()).collect();
        let [counted, famous, partial, admitted] = generation.search_some([
            (!is_whole || retrieval.tallies).then(|| census(all_of(full.clone()), retrieval)),
            (!is_whole && by_score && !self.best_linked().is_empty()).then(|| {
                best(text.scoring([full.clone(), vec![among(self.best_linked().iter().copied())]].concat(), 0))
            }),
            (by_score && listed <= limit && retrieval.needs != 0 && !text.probes.is_empty())
                .then(|| best(text.scoring(allowed.clone(), 1))),
            (!named.is_empty())
                .then(|| listing(all_of([allowed, vec![among(named.iter().copied())]].concat()), &[], named.len())),
        ])?;

        let mut pages = match retrieval.order {
            Order::Score => self.ranked(first.hits().chain(famous.hits()), retrieval)?,
            Order::Date => first.hits().map(Hit::candidate).collect::<Result<_>>()?,
        };
        pages.extend(self.ranked(partial.hits(), retrieval)?);
        drop_repeats(&mut pages);
        let admitted = admitted.hits().map(|hit| hit.candidate().map(|each| (each.page, each)));
        let admitted: HashMap<PageId, Candidate> = admitted.collect::<Result<_>>()?;
        let linked: Vec<_> = linked.iter().filter_map(|each| admitted.get(&each.page)).collect();
        let is_cut = pages.len() > limit || linked.len() > anchor_limit;
        pages.truncate(limit);
        pages.extend(linked.into_iter().take(anchor_limit));
        pages.extend(retrieval.favourites.iter().filter_map(|page| admitted.get(page)));
        drop_repeats(&mut pages);
        Ok(Candidates {
            pages,
            full_matches: counted.total().max(listed as u64),
            tallies: self.tallies(&counted),
            is_cut,
        })
    }

    /// By rough score with link rank, and then by page id.
    fn ranked<'a>(&self, hits: impl Iterator<Item = Hit<'a>>, retrieval: &Retrieval) -> Result<Vec<Candidate>> {
        let scored = |hit: Hit| {
            let candidate = hit.candidate()?;
            let authority = self.standings().get(candidate.page).map_or(0.0, |standing| standing.link_score());
            Ok((hit.keys()[0].as_f64().unwrap_or(0.0) as f32 + retrieval.authority_weight * authority, candidate))
        };
        let mut scored = hits.map(scored).collect::<Result<Vec<_>>>()?;
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.page.cmp(&b.1.page)));
        Ok(scored.into_iter().map(|(_, candidate)| candidate).collect())
    }

    fn tallies(&self, counted: &Reply) -> Tallies<'_> {
        let names = |field| {
            let kept = |name: &Value| Some(self.held.names.push(name.as_str()?.to_owned()).1.as_str());
            counted.buckets(field).filter_map(|(name, count)| Some((kept(name)?, count as u32))).collect()
        };
        let numbers = |field| counted.buckets(field).filter_map(|(key, count)| Some((key.as_i64()?, count as u32)));
        Tallies {
            hosts: names("host"),
            categories: names("category"),
            formats: numbers("format")
                .filter_map(|(code, count)| Some((Format::from_code(code as u8)?, count)))
                .collect(),
            days: numbers("day").map(|(day, count)| (day as i32, count)).filter(|&(day, _)| day != NO_DAY).collect(),
        }
    }
}

fn drop_repeats(pages: &mut Vec<Candidate>) {
    let mut seen = HashSet::default();
    pages.retain(|candidate| seen.insert(candidate.page));
}

/// Those that cover every needed word come first.
fn anchors_search(retrieval: &Retrieval) -> Option<Value> {
    let sought = Some(Sought::new(retrieval, true)).filter(|sought| !sought.probes.is_empty())?;
    let lead = sought.probes.iter().map(|probe| probe.weight).sum::<f32>() + retrieval.authority_weight;
    let full = json!({"constant_score": {"filter": all_of(sought.coverage()), "boost": lead.max(LEAST_WEIGHT)}});
    let query = json!({"bool": {"must": sought.scoring(Vec::new(), 1), "should": full}});
    Some(listing(query, &[json!("_score")], retrieval.anchor_limit + SPARE))
}

fn census(query: Value, retrieval: &Retrieval) -> Value {
    let hosts = if retrieval.probes.is_empty() { MOST_HOSTS_WITHOUT_WORDS } else { MOST_NAMES };
    let mut search = counting(query);
    let fields = [("host", hosts), ("category", MOST_NAMES), ("format", MOST_NAMES), ("day", MOST_DAYS)];
    for (field, size) in fields.into_iter().filter(|_| retrieval.tallies) {
        search["aggs"][field] = json!({"terms": {"field": field, "size": size}});
    }
    search
}
