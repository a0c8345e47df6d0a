//! Ninety days of a changing site, under our schedule and under a uniform one with the same number of fetches.

use std::collections::HashMap;
use std::time::Duration;

use souluo_crawl::{CrawlSettings, Observation};
use souluo_model::{PageKind, PageUrl, Reason, Status, Timestamp};

use crate::driver::{Driver, START, content, url};

const DAYS: usize = 90;
const HOURS: usize = DAYS * 24;
const LISTS: usize = 10;
const OLD_PAGES: usize = 1500;
const NEW_ARTICLES: usize = 4 * DAYS;
const RESULTS_SEEN_PER_HOUR: usize = 20;
/// Days between changes, and the share of pages that change at about that rate.
const RATES: [(f64, f64); 5] = [(0.5, 0.02), (2.0, 0.05), (7.0, 0.13), (30.0, 0.3), (1000.0, 0.5)];

fn time(hour: usize) -> Timestamp {
    START + Duration::from_secs(3600 * hour as u64)
}

struct Page {
    url: PageUrl,
    kind: PageKind,
    born: usize,
    /// The hours at which it changes.
    changes: Vec<usize>,
    links: Vec<usize>,
}

/// The home page, the lists, and the articles. Page numbers are indexes.
struct World {
    pages: Vec<Page>,
    numbers: HashMap<PageUrl, usize>,
    /// Per hour, the pages that visitors see in results.
    seen: Vec<Vec<usize>>,
}

impl World {
    fn new(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let page = |number: usize, kind, born| Page {
            url: url(&format!("a.example/{}", "p/".repeat(number.min(1)) + &number.to_string())),
            kind,
            born,
            changes: Vec::new(),
            links: Vec::new(),
        };
        let mut pages = vec![Page { links: (1..=LISTS).collect(), ..page(0, PageKind::Home, 0) }];
        pages.extend((1..=LISTS).map(|number| page(number, PageKind::List, 0)));
        for article in 0..OLD_PAGES + NEW_ARTICLES {
            let born = if article < OLD_PAGES { 0 } else { random.usize(24..HOURS - 24) };
            let mut draw = random.f64();
            let (days, _) = RATES
                .into_iter()
                .find(|(_, share)| {
                    draw -= share;
                    draw < 0.0
                })
                .unwrap_or(RATES[4]);
            let changes = (born..HOURS).filter(|_| random.f64() < 1.0 / (24.0 * days)).collect();
            // The first lists get most of the articles.
            let (list, number) = (1 + (LISTS as f64 * random.f64().powi(2)) as usize, pages.len());
            pages[list].links.push(number);
            pages[list].changes.extend((born > 0).then_some(born));
            pages.push(Page { changes, ..page(number, PageKind::Article, born) });
        }
        // Zipf's law, over pages whose popularity has nothing to do with their rate of change.
        let mut popular = || LISTS + (OLD_PAGES as f64).powf(random.f64()) as usize;
        let seen = (0..HOURS).map(|_| (0..RESULTS_SEEN_PER_HOUR).map(|_| popular()).collect()).collect();
        Self {
            numbers: pages.iter().enumerate().map(|(number, page)| (page.url.clone(), number)).collect(),
            pages,
            seen,
        }
    }

    fn version(&self, number: usize, hour: usize) -> usize {
        self.pages[number].changes.iter().filter(|&&change| change <= hour).count()
    }

    fn links(&self, number: usize, hour: usize) -> impl Iterator<Item = usize> {
        self.pages[number].links.iter().copied().filter(move |&target| self.pages[target].born <= hour)
    }
}

/// What a schedule achieved.
#[derive(Default)]
struct Record {
    fetches: usize,
    /// Per page, the version in the index and the hour of the first fetch.
    indexed: HashMap<usize, (usize, usize)>,
    stale_results: usize,
}

impl Record {
    fn fetch(&mut self, world: &World, number: usize, hour: usize) {
        self.fetches += 1;
        self.indexed.entry(number).or_insert((0, hour)).0 = world.version(number, hour);
    }

    /// Visitors of an hour see the index as the hour before left it.
    fn serve(&mut self, world: &World, hour: usize) {
        let is_stale = |number: &&usize| {
            self.indexed.get(number).is_some_and(|(version, _)| *version != world.version(**number, hour))
        };
        self.stale_results += world.seen[hour].iter().filter(is_stale).count();
    }

    fn hours_to_find(&self, world: &World) -> f64 {
        let new = world.pages.iter().enumerate().filter(|(_, page)| page.born > 0);
        new.map(|(number, page)| self.indexed.get(&number).map_or(HOURS, |(_, found)| *found) - page.born)
            .sum::<usize>() as f64
            / NEW_ARTICLES as f64
    }
}

fn ours(world: &World) -> Record {
    let (mut driver, mut record) =
        (Driver::new(&[world.pages[0].url.clone()], &CrawlSettings::default()), Record::default());
    for hour in 0..HOURS {
        record.serve(world, hour);
        for &number in &world.seen[hour] {
            driver.frontier.add_shown(&driver.catalog, world.pages[number].url.id(), 1, time(hour)).unwrap();
        }
        let web = |url: &PageUrl| {
            let number = world.numbers[url];
            content(
                url,
                world.pages[number].kind,
                world.version(number, hour) as u64,
                world.links(number, hour).map(|target| world.pages[target].url.clone()),
            )
        };
        while let Some(url) = driver.visit_next(time(hour), web) {
            record.fetch(world, world.numbers[&url], hour);
        }
    }
    record
}

/// Every page in turn, and each new one as soon as a link shows it.
fn uniform(world: &World, budget: usize) -> Record {
    let (mut record, mut known, mut turn) = (Record::default(), Vec::new(), 0);
    let first_pass = 1 + LISTS + OLD_PAGES;
    for hour in 0..HOURS {
        record.serve(world, hour);
        let mut new = if hour == 0 { vec![0] } else { Vec::new() };
        while !new.is_empty() || record.fetches < first_pass + (budget - first_pass) * hour / (HOURS - 1) {
            let number = new.pop().inspect(|&number| known.push(number)).unwrap_or_else(|| {
                turn = (turn + 1) % known.len();
                known[turn]
            });
            record.fetch(world, number, hour);
            new.extend(world.links(number, hour).filter(|target| !record.indexed.contains_key(target)));
        }
    }
    record
}

#[test]
fn visitors_meet_half_the_stale_results_and_new_articles_are_found_in_half_the_time() {
    // Worlds differ much, by whether their few most popular pages happen to change often.
    let [mut stale, mut hours] = [[0.0; 2]; 2];
    for seed in 1..=5 {
        let world = World::new(seed);
        let ours = ours(&world);
        let uniform = uniform(&world, ours.fetches);
        assert!(uniform.fetches >= ours.fetches);
        for (side, (name, record)) in [("ours", ours), ("uniform", uniform)].into_iter().enumerate() {
            let found_after = record.hours_to_find(&world);
            println!(
                "world {seed}, {name}: {} fetches, {} stale, {found_after:.1} h",
                record.fetches, record.stale_results
            );
            stale[side] += record.stale_results as f64;
            hours[side] += found_after;
        }
    }
    println!("ours over uniform: stale results {:.2}, time to find {:.2}", stale[0] / stale[1], hours[0] / hours[1]);
    assert!(stale[0] * 2.0 <= stale[1] && hours[0] * 2.0 <= hours[1]);
}

#[test]
fn a_page_that_keeps_failing_goes_after_a_full_pass_and_not_before() {
    let (home, dying) = (url("a.example/"), url("a.example/dying"));
    let mut driver = Driver::new(std::slice::from_ref(&home), &CrawlSettings::default());
    let mut statuses = Vec::new();
    for hour in 0..24 * 70 {
        let web = |page: &PageUrl| match hour > 0 && *page == dying {
            true => Observation::Failed { cause: Reason::ServerError.into(), retry_after: None },
            false => content(page, PageKind::Article, 0, [dying.clone()]),
        };
        while driver.visit_next(time(hour), web).is_some() {}
        statuses.push(driver.catalog.page(dying.id()).unwrap().unwrap().status);
    }
    assert_eq!((statuses[24 * 30], statuses[24 * 45]), (Status::Indexed, Status::Failed));
}
