//! Workers share a crawl, come, go, die and stall.

use std::time::Duration;

use souluo_testkit::{Reply, Site, page, wait_for};

use super::Web;
use crate::support::Souluo;

const SLOWLY: &[&str] = &["--delay", "0.1", "--connections", "2"];

fn count(souluo: &Souluo, select: &str) -> usize {
    souluo.cluster().sql(select).parse().unwrap_or(0)
}

fn wait_for_workers(souluo: &Souluo, workers: usize) {
    souluo.run(&["stats"]);
    wait_for("leases", || {
        count(souluo, "SELECT COUNT(DISTINCT worker) FROM leases WHERE server IS NOT NULL") == workers
    });
}

/// Arrival times jitter. Two workers on one host would halve many of its gaps.
fn assert_polite(site: &Site, delay: Duration) {
    let times: Vec<_> = site.requests().iter().map(|request| request.time).collect();
    let short = times.windows(2).filter(|pair| pair[1].saturating_duration_since(pair[0]) < delay / 2).count();
    assert!(short * 10 <= times.len(), "{short} of {} requests came too soon", times.len());
}

#[test]
#[ignore = "needs servers"]
fn a_worker_that_joins_late_gets_a_share_and_no_page_is_fetched_twice() {
    let (web, souluo) = (Web::new(6, 60), Souluo::in_cluster());
    let first = web.crawl(&souluo, &["--delay", "0.15"]);
    wait_for("every site", || web.sites.iter().all(|site| site.count("/") > 0));
    let colleague = souluo.colleague();
    let second = colleague.spawn(&["crawl"]);
    wait_for_workers(&souluo, 2);
    for outcome in [first.wait(), second.wait()] {
        assert_eq!(outcome.code, Some(0), "{}", outcome.log);
    }
    assert_eq!(web.fetched(), web.words.len());
    web.sites.iter().for_each(|site| assert_polite(site, Duration::from_millis(150)));
    web.assert_found_by(&souluo.colleague());
    assert_eq!(count(&souluo, "SELECT COUNT(*) FROM workers") + count(&souluo, "SELECT COUNT(*) FROM unindexed"), 0);
}

#[test]
#[ignore = "needs servers"]
fn sites_on_one_address_have_one_worker() {
    let sites = (0..8).map(|number| Site::start_at(&format!("127.4.0.{}:0", 1 + number % 2))).collect();
    let (web, souluo) = (Web::of(sites, 25, Duration::ZERO), Souluo::in_cluster());
    let others = [souluo.colleague(), souluo.colleague()];
    let workers: Vec<_> = others.iter().chain([&souluo]).map(|souluo| web.crawl(souluo, SLOWLY)).collect();
    wait_for_workers(&souluo, 2);
    let most = "SELECT MAX(n) FROM (SELECT COUNT(DISTINCT worker) AS n FROM leases WHERE server IS NOT NULL GROUP BY server) AS t";
    wait_for("the end", || {
        assert!(count(&souluo, most) <= 1);
        web.fetched() >= web.words.len()
    });
    workers.into_iter().for_each(|worker| assert_eq!(worker.wait().code, Some(0)));
    web.assert_found_by(&souluo);
}

#[test]
#[ignore = "needs servers"]
fn a_killed_workers_sites_and_pages_are_taken_over() {
    let (web, souluo) = (Web::new(4, 50), Souluo::in_cluster());
    let colleague = souluo.colleague();
    let (victim, survivor) = (web.crawl(&souluo, SLOWLY), web.crawl(&colleague, SLOWLY));
    wait_for_workers(&souluo, 2);
    wait_for("some pages", || web.fetched() > 60);
    drop(victim);
    assert_eq!(survivor.wait().code, Some(0));
    web.assert_found_by(&colleague);
}

#[test]
#[ignore = "needs servers"]
fn a_stalled_worker_loses_its_sites_and_can_neither_fetch_nor_write_afterwards() {
    let (web, souluo) = (Web::new(2, 40), Souluo::in_cluster());
    let stalled = web.crawl(&souluo, SLOWLY);
    wait_for("some pages", || web.fetched() > 20);
    stalled.signal("STOP");
    let removed = web.sites[0].url("/3");
    souluo.colleague().run(&["crawl"]);
    souluo.colleague().run(&["remove", &removed]);
    let fetched = web.fetched();
    stalled.signal("CONT");
    let outcome = stalled.wait();
    assert!(outcome.code == Some(0) && outcome.log.contains("cannot use the catalog"), "{}", outcome.log);
    assert_eq!(web.fetched(), fetched);
    let (gone, words): (Vec<_>, _) = web.words.into_iter().partition(|(_, url)| *url == removed);
    assert!(souluo.urls(&gone[0].0).is_empty());
    Web { words, ..web }.assert_found_by(&souluo);
}

#[test]
#[ignore = "needs servers"]
fn orders_reach_running_workers() {
    let (web, souluo) = (Web::new(2, 8), Souluo::in_cluster());
    let (worker, operator) = (souluo.serve(&["start"]), souluo.colleague());
    assert_eq!(web.crawl(&operator, &[]).wait().code, Some(0));
    let (word, url) = &web.words[3];
    wait_for("the page", || worker.urls(word) == [url.as_str()]);
    for order in [&["remove", url][..], &["reindex"], &["compact"], &["crawl", "--refresh"], &["learn", "--full"]] {
        operator.run(order);
    }
    assert_eq!((worker.urls(word).len(), web.sites[0].count("/3"), web.sites[0].count("/4")), (0, 1, 2));
    assert!(
        operator.run(&["audit", &web.sites[1].url("/"), "--format", "json"]).output.contains("missing-description")
    );
}

#[test]
#[ignore = "needs servers"]
fn a_crawl_waits_for_its_retries_and_outlasts_the_removal_of_a_page_under_way() {
    let (web, souluo) = (Web::new(1, 13), Souluo::in_cluster());
    let (site, (release, released)) = (&web.sites[0], std::sync::mpsc::channel::<()>());
    let (flaky, released) = (site.clone(), std::sync::Mutex::new(released));
    site.serve("/start", page("入口", "入口", &["/slow", "/flaky"]));
    site.handle("/slow", move |_| (released.lock().unwrap().recv(), page("慢", "慢", &[])).1);
    site.handle("/flaky", move |_| {
        if flaky.count("/flaky") == 1 { Reply::status(500) } else { page("门", "门", &["/"]).into() }
    });
    let worker = souluo.spawn(&["crawl", &site.url("/start"), "--delay", "0.2"]);
    wait_for("the slow page", || site.count("/slow") == 1);
    souluo.colleague().run(&["remove", &site.url("/slow")]);
    wait_for("more pages", || site.count("/") == 1);
    drop(release);
    assert_eq!(worker.wait().code, Some(0));
    web.assert_found_by(&souluo);
    assert_eq!(souluo.state(&site.url("/slow")), "excluded removed");

    let again = site.clone();
    site.handle("/last", move |_| {
        if again.count("/last") == 1 { Reply::status(500) } else { page("末", "末页", &[]).into() }
    });
    souluo.run(&["crawl", &site.url("/last")]);
    assert_eq!(souluo.state(&site.url("/last")), "indexed");
}

#[test]
#[ignore = "needs servers"]
fn workers_find_mirrors_of_each_others_sites_without_a_deadlock() {
    let sites: Vec<_> = (0..8).map(|number| crate::support::tree_site(90, number / 2).0).collect();
    let (web, souluo) = (Web { sites, words: Vec::new() }, Souluo::in_cluster());
    let machines = [(); 3].map(|()| souluo.colleague());
    for worker in machines.iter().map(|souluo| web.crawl(souluo, SLOWLY)).collect::<Vec<_>>() {
        let outcome = worker.wait();
        assert!(outcome.code == Some(0) && !outcome.log.contains("warning"), "{}", outcome.log);
    }
    assert_eq!(count(&souluo, "SELECT COUNT(*) FROM mirrors WHERE agreements >= 8"), 4);
}
