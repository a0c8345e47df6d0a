//! What each strategy fetches first.

use souluo_crawl::{CrawlSettings, Strategy};
use souluo_model::{PageKind, PageUrl};

use crate::driver::{Driver, START, content, url};

fn first_visits(
    seeds: &[&str],
    settings: CrawlSettings,
    visits: usize,
    links: impl Fn(&PageUrl) -> Vec<String>,
) -> Vec<PageUrl> {
    let mut driver = Driver::new(&seeds.iter().map(|seed| url(seed)).collect::<Vec<_>>(), &settings);
    let web =
        |page: &PageUrl| content(page, PageKind::Article, 0, links(page).iter().map(|path| page.join(path).unwrap()));
    std::iter::from_fn(|| driver.visit_next(START, web)).take(visits).collect()
}

#[test]
fn weight_and_mixed_reach_popular_pages_before_breadth_does() {
    let links = |page: &PageUrl| {
        let mut random = fastrand::Rng::with_seed(page.id().0);
        (0..10)
            .map(|link| {
                if link % 5 == 4 {
                    format!("/popular/{}", random.u32(..100))
                } else {
                    format!("/other/{}", random.u32(..3000))
                }
            })
            .collect()
    };
    let popular = |strategy| {
        let visited = first_visits(&["a.example/"], CrawlSettings { strategy, ..CrawlSettings::default() }, 300, links);
        visited.iter().filter(|page| page.path().starts_with("/popular")).count() as f32
    };
    let breadth = popular(Strategy::Breadth);
    assert!(popular(Strategy::Weight) > 1.3 * breadth && popular(Strategy::Mixed) > 1.3 * breadth);
}

#[test]
fn mixed_prefers_clean_urls() {
    let links = |page: &PageUrl| {
        ["/list?a=1&b=2&c=3", "/a/b/c/d/e/f/g/h", "/news"]
            .iter()
            .filter(|_| page.is_home())
            .map(|path| path.to_string())
            .collect()
    };
    assert_eq!(first_visits(&["a.example/"], CrawlSettings::default(), 2, links)[1].path(), "/news");
}

#[test]
fn big_site_takes_named_sites_first_and_then_the_largest() {
    let size = |page: &PageUrl| if page.host() == "large.example" { 40 } else { 5 };
    let links = |page: &PageUrl| (0..size(page)).map(|number| format!("/{number}")).collect();
    let settings = CrawlSettings {
        strategy: Strategy::BigSite,
        big_sites: vec!["www.named.example".into()],
        ..CrawlSettings::default()
    };
    let visited = first_visits(&["small.example/", "large.example/", "named.example/"], settings, usize::MAX, links);
    let mut hosts: Vec<_> = visited[3..].iter().map(PageUrl::host).collect();
    hosts.dedup();
    assert_eq!(hosts, ["named.example", "large.example", "small.example"]);
}
