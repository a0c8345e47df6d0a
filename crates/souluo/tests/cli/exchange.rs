//! `import`, `export`, `extract` and `segment`.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};
use souluo_testkit::{Reply, page};

use crate::support::{Souluo, gzip, tree_site};

#[test]
fn every_export_imports_again() {
    let (site, words) = tree_site(10, 1);
    site.serve("/9", Reply::redirect(301, "/8"));
    let souluo = Souluo::crawled(&site, &[]);
    for name in ["all.warc.gz", "all.warc", "all.jsonl", "all.jsonl.gz"] {
        souluo.run(&["export", "--output", name]);
        let other = Souluo::new();
        other.run(&["import", souluo.path(name).to_str().unwrap()]);
        assert_eq!((other.pages(), other.urls(&words[5])), (9, vec![site.url("/5")]), "{name}");
        assert_eq!(other.inspect(&site.url("/5"))["inlinks"], 1, "{name}");
        assert!(other.run(&["import", souluo.path(name).to_str().unwrap()]).log.contains("Imported 0 pages"));
    }
    assert_eq!(souluo.run(&["export", "--format", "jsonl"]).output.lines().count(), 9);
}

#[test]
fn rows_keep_their_date_and_links_through_a_rebuild() {
    let souluo = Souluo::with_rows([
        json!({"url": "http://a.example/", "title": "奖学金", "text": "申请办法", "published": "2024年3月5日", "links": ["/empty"], "id": 7}),
        json!({"url": "http://a.example/empty"}),
    ]);
    souluo.run(&["reindex"]);
    souluo.run(&["learn"]);
    assert_eq!(souluo.json(&["search", "申请"])["hits"][0]["published"], "2024-03-05");
    assert_eq!((souluo.pages(), souluo.inspect("a.example/empty")["inlinks"].clone()), (2, 1.into()));
}

#[test]
fn json_lines_read_alike_however_they_were_saved() {
    let clean = "{\"url\": \"http://a.example/\", \"text\": \"图书馆\"}\n{\"url\": \"http://b.example/\", \"text\": \"图书馆\"}";
    let windows = format!("\u{feff}{}\r\n\r\n", clean.replace('\n', "\r\n\r\n"));
    let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [windows.into_bytes(), wide, gzip(clean.as_bytes())] {
        let souluo = Souluo::new();
        souluo.write("rows.txt", saved);
        souluo.run(&["import", "rows.txt"]);
        assert_eq!(souluo.urls("图书馆").len(), 2);
    }
}

#[test]
fn a_folder_imports_under_its_public_address() {
    let souluo = Souluo::new();
    souluo.write("public/index.html", page("首页", "welcome", &["guide/index.html"]));
    souluo.write("public/guide/index.html", page("指南", "guide", &[]));
    souluo.write("public/guide/第1章 #1.md", "# 开始\nchapter");
    souluo.write("public/logo.png", "x");
    souluo.run(&["import", "public", "--base-url", "https://example.com/docs"]);
    assert_eq!(souluo.urls("chapter"), ["https://example.com/docs/guide/%E7%AC%AC1%E7%AB%A0%20%231.md"]);
    assert_eq!((souluo.pages(), souluo.inspect("https://example.com/docs/guide/")["inlinks"].clone()), (3, 1.into()));
}

#[test]
fn extract_gives_a_line_per_file_and_fails_at_the_end() {
    let souluo = Souluo::new();
    souluo.write("a.html", page("标题", "2024-03-05<br>正文", &["http://example.com/"]));
    let outcome = souluo.attempt(&["extract", "missing.html", "a.html", "--json"]);
    let lines: Vec<Value> = outcome.output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(outcome.code == Some(1) && lines[0]["file"] == "missing.html" && lines[0]["error"].is_string());
    assert_eq!(
        (&lines[1]["title"], &lines[1]["published"], &lines[1]["links"]),
        (&json!("标题"), &json!("2024-03-05"), &json!(["http://example.com/"]))
    );
    assert!(lines[1]["text"].as_str().unwrap().contains("正文") && !souluo.path("data").exists());
}

#[test]
fn segment_keeps_lines_and_punctuation() {
    let mut process = Souluo::embedded().command(&["segment"]).current_dir("/").stdin(Stdio::piped()).spawn().unwrap();
    process.stdin.take().unwrap().write_all("\u{feff}圖書館開放，C++ 3.11\r\n\r\n研究生命".as_bytes()).unwrap();
    assert_eq!(
        String::from_utf8(process.wait_with_output().unwrap().stdout).unwrap(),
        "圖書館 開放 ， C++ 3.11\n\n研究 生命\n"
    );
}
