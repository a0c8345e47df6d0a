//! What time and new settings do to known pages: outages, listed dates, refreshes and reviews.

use std::time::Duration;

use souluo_crawl::{CrawlSettings, Frontier, Interval, Observation, SiteSettings, Strategy};
use souluo_extract::{Listed, Sitemap};
use souluo_model::{PageKind, PageUrl, Reason, Timestamp};
use souluo_store::Page;

use crate::driver::{Driver, START, content, url};

const HOUR: Duration = Duration::from_secs(3600);

fn site(page: &PageUrl) -> Observation {
    content(page, PageKind::Article, 0, [url("a.example/1")])
}

fn failure() -> Observation {
    Observation::Failed { cause: Reason::ServerError.into(), retry_after: None }
}

fn crawl(driver: &mut Driver, now: Timestamp, web: impl Fn(&PageUrl) -> Observation) -> Vec<PageUrl> {
    std::iter::from_fn(|| driver.visit_next(now, &web)).collect()
}

fn crawled(settings: &CrawlSettings) -> Driver {
    let mut driver = Driver::new(&[url("a.example/")], settings);
    crawl(&mut driver, START, site);
    driver
}

fn article(driver: &Driver) -> Page {
    driver.catalog.page(url("a.example/1").id()).unwrap().unwrap()
}

#[test]
fn a_page_dies_only_on_a_site_that_works() {
    for is_site_down in [true, false] {
        let mut driver = crawled(&CrawlSettings::default());
        for day in 1..200 {
            crawl(&mut driver, START + HOUR * 24 * day, |page| {
                if is_site_down || !page.is_home() { failure() } else { site(page) }
            });
        }
        assert_eq!(article(&driver).status.is_searchable(), is_site_down);
    }
}

#[test]
fn a_crawl_waits_for_two_retries_at_most() {
    let mut settings = CrawlSettings::default();
    settings.revisit.full_pass = Some(Interval(Duration::from_secs(10)));
    let mut driver = Driver::new(&[url("a.example/")], &settings);
    for attempt in 0..10 {
        let now = START + HOUR * attempt;
        crawl(&mut driver, now, |_| failure());
        assert_eq!(driver.frontier.awaits_retry(now), attempt < 2, "{attempt}");
    }
}

#[test]
fn a_change_under_a_bare_or_future_date_is_seen_with_one_more_visit() {
    let today = Timestamp(i64::from(START.day()) * 86_400_000);
    for date in [today, START + HOUR * 8] {
        let mut driver = crawled(&CrawlSettings::default());
        driver.frontier.add_sitemaps(&driver.catalog, &url("a.example/"), &[], START).unwrap();
        let listed = Listed { url: url("a.example/1"), modified: Some(date), priority: None };
        let web = |page: &PageUrl| match page.path() {
            "/sitemap.xml" => Observation::Listing(Sitemap { pages: vec![listed.clone()], sitemaps: Vec::new() }),
            _ => site(page),
        };
        let visits = (1..72).flat_map(|hour| crawl(&mut driver, START + HOUR * hour, web));
        assert_eq!(visits.filter(|page| *page == listed.url).count(), 1, "{date}");
    }
}

#[test]
fn a_refresh_reads_each_page_again_once() {
    let mut driver = crawled(&CrawlSettings::default());
    let options = SiteSettings { forms: Some(true), ..SiteSettings::default() };
    driver.frontier.add_seeds(&driver.catalog, &[], &options, true, START + HOUR).unwrap();
    for (now, is_reread) in [(START + HOUR, true), (START + HOUR * 24 * 40, false)] {
        driver.frontier.queue_due(&driver.catalog, now).unwrap();
        let requests = driver.frontier.lease(&driver.catalog, url("a.example/").site(), 9, now).unwrap();
        assert!(requests.len() == 2 && requests.iter().all(|request| request.digest.is_none() == is_reread));
        requests.iter().for_each(|request| driver.frontier.take_back(&request.url));
        crawl(&mut driver, now, site);
    }
}

#[test]
fn only_admission_changes_the_mark_and_only_the_strategy_reorders() {
    let mut driver = Driver::new(&[url("a.example/")], &CrawlSettings::default());
    driver.visit_next(START, site);
    let resume = |options: SiteSettings, strategy| {
        let mut frontier =
            Frontier::open(&driver.catalog, &CrawlSettings { strategy, ..CrawlSettings::default() }).unwrap();
        frontier.add_seeds(&driver.catalog, &[], &options, false, START).unwrap();
        (driver.catalog.rules_mark().unwrap(), article(&driver).plan.unwrap().priority)
    };
    let (mark, priority) = resume(SiteSettings::default(), Strategy::Mixed);
    assert_eq!(resume(SiteSettings { delay: Some(3.0), ..SiteSettings::default() }, Strategy::Mixed), (mark, priority));
    let reordered = resume(SiteSettings::default(), Strategy::Depth);
    assert!(reordered.0 == mark && reordered.1 != priority);
    assert_ne!(resume(SiteSettings { max_depth: Some(3), ..SiteSettings::default() }, Strategy::Depth).0, mark);
}
