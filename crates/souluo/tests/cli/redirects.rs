//! Redirects that must not be taken at their word, and seeds that move.

use souluo_testkit::{Reply, Site, page};

use crate::support::{Souluo, any_page, tree_path, tree_site};

#[test]
fn a_site_wide_temporary_redirect_replaces_no_page() {
    let (site, words) = tree_site(6, 1);
    let souluo = Souluo::crawled(&site, &[]);
    site.handle("/notice", any_page);
    // The home page still works at first, as when a rate limit sets in during a crawl.
    for first in [1, 0, 0] {
        for number in first..6 {
            site.serve(&tree_path(number), Reply::redirect(302, &format!("/notice?from={number}")));
        }
        souluo.attempt(&["crawl", "--refresh"]);
        assert!(words.iter().all(|word| souluo.urls(word).len() == 1), "from page {first}");
    }
}

#[test]
fn one_page_that_moves_by_a_temporary_redirect_is_followed() {
    let (site, words) = tree_site(3, 2);
    let souluo = Souluo::crawled(&site, &[]);
    site.serve("/1", Reply::redirect(302, "/new")).serve("/new", page("新址", "moved", &[]));
    souluo.run(&["crawl", "--refresh"]);
    assert_eq!((souluo.urls("moved").len(), souluo.urls(&words[1]).len()), (1, 0));
}

#[test]
fn a_redirect_does_not_show_that_a_site_works() {
    let (site, words) = tree_site(4, 3);
    site.serve("/1", Reply::redirect(301, "/2"));
    let souluo = Souluo::crawled(&site, &[]);
    for path in ["/", "/2", "/3"] {
        site.serve(path, Reply::status(404));
    }
    souluo.attempt(&["crawl", "--refresh"]);
    assert_eq!([0, 2, 3].map(|number| souluo.urls(&words[number]).len()), [1, 1, 1]);
}

#[test]
fn a_page_that_was_taken_for_a_sitemap_or_feed_is_indexed() {
    let site = Site::start();
    let feeds = ["/feed", "/plain"].map(|feed| format!("<link rel=alternate type=application/rss+xml href={feed}>"));
    site.handle("*", any_page).serve("/", page("首页", "", &["/first"]) + &feeds.concat());
    site.serve("/robots.txt", Reply::typed("text/plain", "Sitemap: /map.xml\nSitemap: /overview"));
    site.serve("/map.xml", Reply::redirect(302, "/about")).serve("/feed", Reply::redirect(301, "/news"));
    let souluo = Souluo::crawled(&site, &[]);
    assert_eq!(souluo.state(&site.url("/overview")), "excluded unsupported-type");
    site.serve("/first", page("甲", "", &["/overview"]));
    souluo.run(&["crawl", &site.url("/first"), "--refresh"]);
    for path in ["/about", "/news", "/plain", "/overview"] {
        assert_eq!(souluo.state(&site.url(path)), "indexed", "{path}");
    }
}

#[test]
fn a_seeds_redirect_keeps_to_exclude() {
    let site = Site::start();
    site.handle("*", any_page).serve("/", Reply::redirect(302, "/logout"));
    Souluo::new().fails(&["crawl", &site.url("/"), "--exclude", "*logout*"], 1, &["--exclude pattern"]);
    assert_eq!(site.count("/logout"), 0);
}

#[test]
fn what_a_seed_no_longer_redirects_to_loses_its_privileges() {
    let (site, parked) = (Site::start(), Site::start());
    parked.handle("*", any_page);
    site.handle("*", any_page).serve("/", Reply::redirect(302, &parked.url("/")));
    let souluo = Souluo::crawled(&site, &["--allow-net", &parked.address.ip().to_string()]);
    assert_eq!(souluo.state(&parked.url("/")), "indexed");
    site.serve("/", Reply::redirect(302, "/portal"));
    for _ in ["the move is seen", "the pages' next visit"] {
        souluo.run(&["crawl", "--refresh"]);
    }
    assert_eq!(souluo.state(&parked.url("/")), "excluded out-of-scope");
    assert_eq!(souluo.inspect(&site.url("/portal"))["found_by"], "seed");
    site.handle("/", any_page);
    souluo.run(&["crawl", "--refresh"]);
    assert_eq!(souluo.inspect(&site.url("/portal"))["found_by"], "link");
}
