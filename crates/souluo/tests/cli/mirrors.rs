//! Sites that mirror or mostly copy others.

use std::ops::Range;

use souluo_testkit::{Prose, Site, page};

use crate::support::Souluo;

const PAGES: u64 = 100;

fn serve_home(site: &Site, title: &str, numbers: Range<u64>) {
    let links: Vec<_> = numbers.map(|number| format!("/{number}")).collect();
    site.serve("/", page(title, title, &links.iter().map(String::as_str).collect::<Vec<_>>()));
}

/// Sites with the same `edition` have the same page at each path.
fn serve_pages(site: &Site, edition: u64) {
    site.handle("*", move |request| match request.path[1..].parse::<u64>() {
        Ok(number) => page("文章", &Prose::new(edition * 1000 + number).chinese(12), &[]).into(),
        Err(_) => souluo_testkit::Reply::status(404),
    });
}

/// A source and then a second site with its home page, both crawled.
fn crawled_pair(second_edition: u64) -> (Souluo, Site) {
    let (source, second) = (Site::start(), Site::start());
    for (site, edition) in [(&source, 1), (&second, second_edition)] {
        serve_home(site, "首页", 0..PAGES);
        serve_pages(site, edition);
    }
    let souluo = Souluo::crawled(&source, &[]);
    souluo.run(&["crawl", &second.url("/")]);
    (souluo, second)
}

fn left_out(souluo: &Souluo, reason: &str) -> u64 {
    souluo.json(&["stats"])["left_out"][reason].as_u64().unwrap_or(0)
}

#[test]
fn a_mirror_costs_few_fetches_until_it_goes_its_own_way() {
    let (souluo, mirror) = crawled_pair(1);
    assert!(mirror.paths().len() < 40, "{}", mirror.paths().len());
    assert!(left_out(&souluo, "mirror") > 60);
    serve_pages(&mirror, 2);
    souluo.run(&["crawl", "--refresh"]);
    assert_eq!((left_out(&souluo, "mirror"), souluo.pages()), (0, 2 * (PAGES + 1)));
}

#[test]
fn a_site_with_only_the_home_page_in_common_is_crawled_in_full() {
    assert_eq!(crawled_pair(2).0.pages(), 2 * (PAGES + 1));
}

#[test]
fn a_site_that_mostly_copies_gets_few_new_pages_a_day() {
    let (source, copier) = (Site::start(), Site::start());
    for (site, title) in [(&source, "学院"), (&copier, "转载")] {
        serve_home(site, title, 0..30);
        serve_pages(site, 1);
    }
    let souluo = Souluo::crawled(&source, &[]);
    souluo.run(&["crawl", &copier.url("/")]);
    serve_home(&source, "学院", 100..180);
    serve_home(&copier, "转载", 200..280);
    souluo.run(&["crawl", "--refresh"]);
    assert_eq!((left_out(&souluo, "copying-site"), souluo.pages()), (30, 2 * 31 + 80 + 50));
}
