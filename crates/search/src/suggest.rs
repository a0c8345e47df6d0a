//! Completions and related searches, from titles and from queries that several visitors made.

use std::borrow::Cow;
use std::cmp::Reverse;

use souluo_index::{Condition, Heading, unnumbered};
use souluo_text::{fold_query, is_han};

use crate::query::Plan;
use crate::rewrite::from_pinyin;
use crate::{Clearance, Filter, Hit, Request, Result, Searcher, Sight};

const MOST_COMPLETIONS: usize = 10;
const MOST_RELATED: usize = 8;
/// A longer title makes a poor query.
const LONGEST_RELATED: usize = 40;
/// Of the titles that have the text further in, this many are looked at.
const MOST_INNER_MATCHES: usize = 24;
/// Of visitors' queries, this many are tried for a searcher from whom pages are withheld.
const MOST_QUERIES_TRIED: usize = 30;

pub struct Suggester<'a> {
    searcher: &'a Searcher,
    clearance: Clearance,
    sight: &'a Sight,
}

impl<'a> Suggester<'a> {
    pub fn new(searcher: &'a Searcher, clearance: Clearance) -> Result<Self> {
        Ok(Self { searcher, clearance, sight: searcher.sight(clearance)? })
    }

    /// Letters that complete nothing are tried as pinyin.
    pub fn completions(&self, typed: &str, site: Option<&str>) -> Result<Vec<String>> {
        let offers = self.completions_as_typed(typed, site)?;
        if !offers.is_empty() || !typed.is_ascii() {
            return Ok(offers);
        }
        let filter = Filter { site: site.map(str::to_owned), ..Filter::default() };
        let request = Request { filter, clearance: self.clearance, ..Request::new(typed) };
        let chinese = from_pinyin(typed, &Plan::new(typed, &request, self.searcher)?, self.searcher.snapshot())?;
        chinese.map_or(Ok(offers), |chinese| self.completions_as_typed(&chinese, site))
    }

    fn completions_as_typed(&self, typed: &str, site: Option<&str>) -> Result<Vec<String>> {
        let start = fold_query(typed);
        if start.is_empty() {
            return Ok(Vec::new());
        }
        let popular = self.searcher.knowledge().habits.popular.range(start.clone()..);
        let mut popular: Vec<_> =
            popular.take_while(|(query, _)| site.is_none() && query.starts_with(&start)).collect();
        popular.sort_by_key(|(_, visitors)| Reverse(**visitors));
        let asked = self.findable(popular.into_iter().map(|(query, _)| query.as_str()))?;
        Ok(distinct(asked.into_iter().map(Cow::from).chain(self.titles(&start, site)?), Vec::new(), MOST_COMPLETIONS))
    }

    pub fn related(&self, plan: &Plan, hits: &[Hit]) -> Result<Vec<String>> {
        let mut words: Vec<_> = plan.words.iter().filter(|word| word.is_needed).collect();
        words.sort_by(|a, b| b.rarity.total_cmp(&a.rarity));
        let asked =
            words.iter().filter_map(|word| plan.knowledge.habits.related.get(&fold_query(&word.typed))).flatten();
        let asked = self.findable(asked.map(String::as_str))?;
        let titles =
            self.titles(&plan.folded, None)?.into_iter().filter(|title| title.chars().count() <= LONGEST_RELATED);
        let unshown = titles.filter(|title| hits.iter().all(|hit| unnumbered(&hit.title) != unnumbered(title)));
        Ok(distinct(asked.into_iter().map(Cow::from).chain(unshown), vec![plan.folded.clone()], MOST_RELATED))
    }

    /// Visitors inside the network find withheld pages. Their query goes out only if a page in sight has all its words.
    fn findable<'q>(&self, queries: impl Iterator<Item = &'q str>) -> Result<Vec<&'q str>> {
        let Some(in_sight) = self.sight.condition.as_ref().filter(|_| !self.sight.withheld.is_empty()) else {
            return Ok(queries.collect());
        };
        let mut findable = Vec::new();
        for query in queries.take(MOST_QUERIES_TRIED) {
            // For its words alone, which cost least to weigh where nothing is hidden.
            let plan =
                Plan::new(query, &Request { clearance: Clearance::Token, ..Request::new(query) }, self.searcher)?;
            let words =
                plan.words.iter().filter(|word| !word.is_stop_word).map(|word| Condition::Has(word.term.clone()));
            let pages = self.searcher.snapshot().count(Condition::All(words.chain([in_sight.clone()]).collect()))?;
            findable.extend((pages > 0).then_some(query));
        }
        Ok(findable)
    }

    /// Those that start so come first; then the best-linked, and among equals the shortest.
    fn titles(&self, start: &str, site: Option<&str>) -> Result<Vec<Cow<'a, str>>> {
        let (snapshot, knowledge) = (self.searcher.snapshot(), self.searcher.knowledge());
        let (mut titles, mut pages) = (Vec::new(), snapshot.titles_starting(start, site)?);
        let starting = pages.len();
        // A Chinese title often has its subject last: 关于申请奖学金的通知.
        if starting < MOST_COMPLETIONS && start.chars().count() > 1 && start.chars().all(is_han) {
            let conditions = [Condition::InTitle(start.chars().map(String::from).collect()), Condition::public()];
            let conditions = conditions.into_iter().chain(self.sight.condition.clone());
            let within = Condition::All(conditions.chain(site.map(|site| Condition::Site(site.to_owned()))).collect());
            snapshot.each_heading(&within, MOST_INNER_MATCHES - starting, |page| pages.push(page))?;
        }
        for (place, Heading { page, url, mut title, is_internal }) in pages.into_iter().enumerate() {
            if !knowledge.is_penalised(page, &url, snapshot) && !self.sight.withholds(is_internal, &url) {
                let rank = snapshot.standings().get(page).map_or(0, |standing| (standing.link_score() * 10.0) as u8);
                if !fold_query(&title).starts_with(start) {
                    title = unnumbered(&title).to_owned().into();
                }
                let is_offered = place < starting || title.chars().count() <= LONGEST_RELATED;
                titles.extend(is_offered.then_some((place >= starting, Reverse(rank), title.len(), title)));
            }
        }
        titles.sort_unstable();
        Ok(titles.into_iter().map(|(.., title)| title).collect())
    }
}

fn distinct<'a>(offers: impl Iterator<Item = Cow<'a, str>>, mut seen: Vec<String>, most: usize) -> Vec<String> {
    let is_new = |offer: &Cow<str>| {
        let folded = fold_query(offer);
        let is_new = !seen.contains(&folded);
        seen.extend(is_new.then_some(folded));
        is_new
    };
    offers.filter(is_new).take(most).map(Cow::into_owned).collect()
}
