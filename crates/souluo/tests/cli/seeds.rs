//! What a crawl or an import says and remembers when its input is not what was meant.

use std::sync::{Arc, Mutex};

use souluo_engine::{Control, CrawlOrder, Engine, Progress};
use souluo_model::PageUrl;
use souluo_testkit::{Reply, Site, page, wait_for};

use crate::support::{Souluo, any_page, tree_site};

#[test]
fn a_mistyped_seed_is_not_remembered_but_one_that_worked_is() {
    let (site, souluo) = (Site::start(), Souluo::new());
    site.handle("/", any_page);
    souluo.fails(&["crawl", &site.url("/mistyped")], 1, &["not remembered"]);
    souluo.fails(&["crawl"], 2, &["name a seed"]);
    souluo.run(&["crawl", &site.url("/")]);
    site.serve("/", Reply::status(410));
    souluo.attempt(&["crawl", &site.url("/"), "--refresh"]);
    assert_eq!(souluo.json(&["stats"])["seeds"].as_array().unwrap().len(), 1);
}

#[test]
fn stats_count_waiting_pages_and_no_wrong_guess() {
    let (site, _) = tree_site(4, 1);
    let souluo = Souluo::crawled(&site, &["--max-pages", "1", "--delay", "0.2"]);
    assert!(souluo.json(&["stats"])["by_status"]["queued"].as_u64() >= Some(3));
    souluo.run(&["crawl"]);
    assert_eq!(
        (site.count("/sitemap.xml"), &souluo.json(&["stats"])["by_status"]),
        (1, &serde_json::json!({"indexed": 4}))
    );
}

#[test]
fn data_folders_are_neither_crawled_nor_imported() {
    for command in ["crawl", "import"] {
        let souluo = Souluo::new();
        souluo.write("other/data/notes.txt", "secret");
        souluo.write("other/rows.jsonl", r#"{"url": "http://a.example/", "text": "archived"}"#);
        souluo.run(&["import", "other/rows.jsonl", "--data", "other/data"]);
        std::fs::remove_file(souluo.path("other/rows.jsonl")).unwrap();
        assert!(souluo.run(&[command, "."]).log.contains("no file of a type that Souluo reads"), "{command}");
        souluo.write("index.html", page("首页", "public", &["other/data/notes.txt"]));
        souluo.run(&[command, "."]);
        assert_eq!((souluo.pages(), souluo.urls("public").len()), (1, 1), "{command}");
    }
}

#[test]
fn a_pattern_without_a_star_that_matches_nothing_gets_a_hint() {
    let site = Site::start();
    site.handle("*", any_page).serve("/", page("首页", "", &["/news/1", "/about"]));
    let log = Souluo::new().run(&["crawl", &site.url("/"), "--include", "/news", "--exclude", "/about"]).log;
    assert!(log.contains("try `*/news*`") && !log.contains("`/about`"), "{log}");
}

#[test]
fn a_crawl_that_is_handed_over_names_the_options_that_have_no_effect() {
    let (site, souluo) = (Site::start(), Souluo::new());
    site.handle("/", any_page);
    let _server = souluo.serve(&["start"]);
    let log = souluo.run(&["crawl", &site.url("/"), "--max-pages", "1"]).log;
    assert!(
        log.contains("--max-pages has no effect") && log.contains("its log") && !log.contains("--strategy"),
        "{log}"
    );
}

#[test]
fn progress_does_not_stay_at_learning() {
    let (site, souluo) = (Site::start(), Souluo::new());
    site.handle("/", any_page);
    let seen = Arc::new(Mutex::new(String::new()));
    let watcher = Arc::clone(&seen);
    let control = Arc::new(Control::new(move |progress| match progress {
        Progress::Learning => watcher.lock().unwrap().push('L'),
        Progress::Idle => watcher.lock().unwrap().push('I'),
        _ => {}
    }));
    let order = CrawlOrder { seeds: vec![PageUrl::parse(&site.url("/")).unwrap()], ..CrawlOrder::default() };
    let (engine, stop) = (Engine::open_or_create(&souluo.path("data")).unwrap(), Arc::clone(&control));
    let crawler = std::thread::spawn(move || engine.keep_crawling(order, &control, &|| {}).map(drop).unwrap());
    wait_for("the end of learning to show", || seen.lock().unwrap().contains("LI"));
    stop.stop();
    crawler.join().unwrap();
}
