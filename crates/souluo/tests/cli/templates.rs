//! What a site repeats on its pages, and what is left of each page without it.

use serde_json::json;
use souluo_testkit::{Prose, Site, page};

use crate::support::Souluo;

const PAGES: usize = 12;

/// A home page that links to `/0`, `/1` …, all crawled.
fn crawl(home: &str, mut page: impl FnMut(usize) -> String) -> (Site, Souluo) {
    let site = Site::start();
    let links: String = (0..PAGES).map(|number| format!("<a href=/{number}>more</a>")).collect();
    site.serve("/", format!("{home}{links}"));
    for number in 0..PAGES {
        site.serve(&format!("/{number}"), page(number));
    }
    let souluo = Souluo::crawled(&site, &[]);
    (site, souluo)
}

#[test]
fn a_block_on_every_page_finds_the_home_page_alone() {
    let mut prose = Prose::new(1);
    let (phone, words) = (prose.marker(), [(); PAGES].map(|()| prose.marker()));
    let frame = format!("<div>{} {phone}</div>", prose.chinese(2));
    let (site, souluo) = crawl(&(page("示例大学", &prose.chinese(4), &[]) + &frame), |number| {
        page(&format!("第{number}页"), &format!("{} {}", prose.chinese(4), words[number]), &[]) + &frame
    });
    for _ in ["crawled", "rebuilt"] {
        assert_eq!(souluo.urls(&phone), [site.url("/")]);
        assert_eq!(souluo.urls(&words[5]), [site.url("/5")]);
        souluo.run(&["reindex"]);
    }
}

#[test]
fn results_show_the_heading_where_every_title_is_the_name_of_the_site() {
    for title in ["示例大学", "{}_示例大学", "示例大学｜{}", "{} (示例大学)"] {
        let mut prose = Prose::new(2);
        // Only one page in two has a heading that shows which part of the title is its own.
        let (site, souluo) = crawl("<title>欢迎</title>", |number| {
            let name = format!("第{number}号通知");
            let heading = if title.contains("{}") && number % 2 == 0 { "正文" } else { &name };
            format!("<title>{}</title><h1>{heading}</h1><p>{}", title.replace("{}", &name), prose.chinese(4))
        });
        let results = souluo.json(&["search", "示例大学", "--limit", "100"]);
        let hits = results["hits"].as_array().unwrap();
        assert_eq!(hits.len(), PAGES, "{title}");
        for hit in hits {
            let number = hit["url"].as_str().unwrap().strip_prefix(&site.url("/")).unwrap();
            assert_eq!(hit["title"], format!("第{number}号通知"), "{title}");
        }
    }
}

#[test]
fn editions_of_one_notice_are_each_found_by_the_text_they_share() {
    let mut prose = Prose::new(3);
    let word = prose.marker();
    let text = format!("{} {word}", prose.chinese(10));
    let (_, souluo) = crawl("", |number| page(&format!("{}年招生简章", 2010 + number), &text, &[]));
    assert_eq!(souluo.urls(&word).len(), PAGES);
}

#[test]
fn a_block_is_no_template_on_a_few_pages_and_returns_when_it_becomes_rare() {
    let mut prose = Prose::new(4);
    let word = prose.marker();
    let block = format!("{} {word}", prose.chinese(1));
    let mut rows = |numbers: std::ops::Range<usize>, block: &str| {
        let row = |number| {
            let text = format!("{}\n{block}", prose.chinese(5));
            json!({"url": format!("http://a.example/{number}"), "title": format!("第{number}页"), "text": text})
        };
        numbers.map(row).collect::<Vec<_>>()
    };
    let souluo = Souluo::with_rows(rows(0..7, &block));
    assert_eq!(souluo.urls(&word).len(), 7);
    souluo.import(rows(7..10, &block));
    assert_eq!(souluo.urls(&word).len(), 1);
    souluo.import(rows(10..60, ""));
    assert_eq!(souluo.urls(&word).len(), 10);
}

#[test]
fn a_heading_spaced_out_for_looks_is_found_whole() {
    let html = page("通　知　公　告", &Prose::new(5).english(4), &[]);
    let souluo = Souluo::with_rows([json!({"url": "http://a.example/1", "html": html})]);
    let hits = &souluo.json(&["search", "\"通知公告\""])["hits"];
    assert_eq!(hits[0]["title"], "通知公告");
}
