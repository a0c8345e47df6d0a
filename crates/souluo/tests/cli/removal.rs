//! `remove`: what goes stays gone, whatever runs afterwards.

use serde_json::json;
use souluo_testkit::{Prose, Site, page, wait_for};

use crate::support::{Souluo, escaped, tree_site};

#[test]
fn a_removed_page_stays_out_until_the_removal_ends() {
    let (site, words) = tree_site(5, 1);
    let souluo = Souluo::crawled(&site, &[]);
    souluo.run(&["export", "--output", "before.warc"]);
    assert!(souluo.run(&["remove", &site.url("/2")]).log.contains("Removed 1 page"));
    for command in [&["crawl", "--refresh"][..], &["import", "before.warc"], &["reindex"]] {
        souluo.run(command);
        assert!(souluo.urls(&words[2]).is_empty() && souluo.pages() == 4, "{command:?}");
    }
    assert_eq!((souluo.state(&site.url("/2")).as_str(), site.count("/2")), ("excluded removed", 1));
    for format in ["warc", "jsonl"] {
        let output = souluo.run(&["export", "--format", format]).output;
        assert!(output.contains(&words[1]) && !output.contains(&words[2]), "{format}");
    }

    souluo.fails(&["remove", &site.url("/1"), "--undo"], 1, &["no such removal"]);
    souluo.run(&["remove", &format!("{}/2", site.address), "--undo"]);
    souluo.run(&["crawl"]);
    assert_eq!(souluo.urls(&words[2]), [site.url("/2")]);
}

#[test]
fn a_prefix_takes_all_below_it_and_what_comes_later() {
    let row = |path: &str| json!({"url": format!("https://www.example.com{path}"), "title": path, "text": "名单"});
    let souluo = Souluo::with_rows(["/news", "/news/1", "/news?page=2", "/newsletter"].map(row));
    assert!(souluo.run(&["remove", "example.com/news", "--prefix"]).log.contains("Removed 3 pages"));
    souluo.import([row("/news/2")]);
    assert_eq!(souluo.urls("名单"), ["https://www.example.com/newsletter"]);
}

#[test]
fn a_running_server_forgets_the_page_its_snapshot_its_anchors_and_queries_for_it() {
    let (site, mut prose) = (Site::start(), Prose::new(3));
    site.serve("/", page("首页", &prose.chinese(4), &["/list", "/about"]))
        .serve("/about", page("简介", &prose.chinese(4), &[]));
    site.serve(
        "/list",
        format!("<title>录取名单</title><p>zhangsanfeng {}<p><a href=/about>quietanchor</a>", prose.chinese(4)),
    );
    let souluo = Souluo::with_settings("trusted-proxies = ['127.0.0.1']\npublish = true");
    let server = souluo.serve(&["start", &site.url("/")]);
    wait_for("the crawl", || server.urls("quietanchor").len() == 2);
    for visitor in 1..=5 {
        server.request("GET", "/api/v1/search?q=zhangsanfeng", &[&format!("X-Forwarded-For: 203.0.113.{visitor}")], "");
    }
    let offers =
        |typed: &str| server.get(&format!("/api/v1/suggest?q={}", escaped(typed))).json()[1].as_array().unwrap().len();
    wait_for("the suggestion", || {
        souluo.run(&["learn"]).code == Some(0) && offers("zhang") == 1 && offers("录取") == 1
    });

    souluo.run(&["remove", &site.url("/list")]);
    wait_for("the removal", || server.urls("quietanchor").is_empty() && offers("zhang") + offers("录取") == 0);
    assert_eq!(server.get(&format!("/snapshot?url={}", escaped(&site.url("/list")))).status, 404);
}

#[test]
fn a_page_that_is_removed_while_it_is_fetched_is_not_stored() {
    let (site, souluo) = (Site::start(), Souluo::new());
    let (answer, may_answer) = std::sync::mpsc::channel::<()>();
    let may_answer = std::sync::Mutex::new(may_answer);
    site.serve("/", page("首页", "欢迎", &["/slow"])).serve("/later", page("后来", "laterword", &[]));
    site.handle("/slow", move |_| {
        may_answer.lock().unwrap().recv().map_or(String::new(), |()| page("慢", "slowword", &["/later"]))
    });
    let crawl = souluo.spawn(&["crawl", &site.url("/")]);
    wait_for("the request", || site.count("/slow") == 1);
    souluo.run(&["remove", &site.url("/slow")]);
    answer.send(()).unwrap();
    assert_eq!(crawl.wait().code, Some(0));
    assert_eq!((souluo.state(&site.url("/slow")).as_str(), souluo.pages()), ("excluded removed", 1));
}

#[test]
fn removal_names_a_redirects_target_and_takes_the_words_of_its_links() {
    let (site, mut prose) = (Site::start(), Prose::new(4));
    site.serve("/", page("首页", &prose.chinese(4), &["/old", "/secret"]))
        .serve("/old", souluo_testkit::Reply::redirect(301, "/moved"))
        .serve("/moved", page("新址", &prose.chinese(4), &[]))
        .serve("/secret", page("名单", &format!("{}<a href=/f.txt>layoffs</a>", prose.chinese(4)), &[]))
        .serve("/f.txt", souluo_testkit::Reply::typed("text/plain", prose.chinese(2)));
    let souluo = Souluo::crawled(&site, &[]);
    assert!(souluo.run(&["remove", &site.url("/old")]).log.contains(&site.url("/moved")));
    assert!(souluo.urls("layoffs").contains(&site.url("/f.txt")));
    souluo.run(&["remove", &site.url("/secret")]);
    assert!(souluo.urls("layoffs").is_empty());
}

#[test]
fn nothing_that_is_offered_or_kept_quotes_a_removed_page() {
    let row = |number: u64| {
        let secret = if number == 0 { "zhangsanfeng 欧阳锋" } else { "" };
        let text = format!("{secret} {}", Prose::new(number).chinese(4));
        json!({"url": format!("http://a.example/{number}"), "title": format!("{secret}公示{number}"), "text": text})
    };
    let souluo = Souluo::with_settings("trusted-proxies = ['127.0.0.1']");
    souluo.import((0..20).map(row));
    let server = souluo.serve(&["serve"]);
    for visitor in 1..=5 {
        let path = format!("/api/v1/search?q={}", escaped("公示 zhangsanfeng"));
        server.request("GET", &path, &[&format!("X-Forwarded-For: 203.0.113.{visitor}")], "");
    }
    // A title, a learnt query, a reading of pinyin, a spelling, and a completion of pinyin.
    let asked = [
        ("suggest", "zhangs"),
        ("suggest", "公示 z"),
        ("search", "ouyangfeng"),
        ("search", "zhangsanfang"),
        ("suggest", "ouyang"),
    ];
    let quotes = || {
        asked
            .map(|(route, typed)| server.get(&format!("/api/v1/{route}?q={}", escaped(typed))).body)
            .map(|body| body.contains("zhangsanfeng") || body.contains("欧阳"))
    };
    wait_for("the offers", || souluo.run(&["learn"]).code == Some(0) && quotes() == [true; 5]);
    // It is cut off after the page has gone, and so is given again.
    souluo.failpoint("crash learn");
    assert_eq!(souluo.attempt(&["remove", "http://a.example/0"]).code, None);
    souluo.failpoint("");
    souluo.run(&["remove", "http://a.example/0"]);
    wait_for("the removal", || quotes() == [false; 5]);
    assert!(!souluo.inspect("http://a.example/0").to_string().contains("zhangsanfeng"));
    souluo.run(&["export", "--output", "pages.warc"]);
    assert!(!std::fs::read_to_string(souluo.path("pages.warc")).unwrap().contains("zhangsanfeng"));
}
