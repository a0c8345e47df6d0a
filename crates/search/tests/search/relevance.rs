//! Which page comes first.

use souluo_model::{Anchor, Field, MarkedText};
use souluo_testkit::Prose;

use crate::collection::{Collection, Page, page};

/// `better` must come first whichever host it has, so that no tie decides.
#[track_caller]
pub fn assert_first(query: &str, better: Page, worse: Page) {
    for (winner, loser) in [("east.example", "west.example"), ("west.example", "east.example")] {
        let mut prose = Prose::new(1);
        let filler =
            (0..20).map(|number| page(&format!("filler{number}.example"), "", &(prose.chinese(2) + &prose.english(1))));
        let rivals =
            [Page { url: winner.to_owned(), ..better.clone() }, Page { url: loser.to_owned(), ..worse.clone() }];
        let found = Collection::of(filler.chain(rivals)).names(query);
        assert_eq!(found.iter().find(|name| !name.starts_with("filler")).map(String::as_str), Some(winner), "{query}");
    }
}

fn body(text: &str) -> Page {
    page("x", "", text)
}

#[test]
fn scripts_widths_cases_and_inflections_find_each_other() {
    for (query, better, worse) in [
        ("數據庫備份", "如何做数据库备份", "数据与备用库"),
        ("开放时间", "圖書館開放時間", "时间与开放"),
        ("ｐｇ＿ＤＵＭＰ", "run pg_dump nightly", "dump the pg files"),
        ("running shoes", "a shoe to run in", "shoes for work"),
        ("running", "he was running", "he has a run"),
        ("C#", "C# 入门", "C 与 C++ 入门"),
        ("2.10.3", "版本 2.10.3", "版本 2.3.10"),
        ("锁", "死锁检测", "索引检测"),
    ] {
        assert_first(query, body(better), body(worse));
    }
}

#[test]
fn a_match_on_word_boundaries_beats_one_across_them() {
    assert_first("研究生", body("研究生院的名单"), body("研究生命的起源"));
    assert_first("华为", body("华为发布了手机"), body("中华为此而努力"));
}

#[test]
fn fields_count_in_their_order() {
    let with = |field: Field| {
        let mut content = MarkedText::default();
        content.push_line(field, "蒲公英");
        content.push_line(Field::Body, "其他内容");
        Page { content, ..body("") }
    };
    assert_first("蒲公英", page("x", "蒲公英", "其他内容"), page("x", "其他内容", "蒲公英"));
    for pair in [Field::Heading, Field::Emphasis, Field::Body, Field::Alt, Field::Aside].windows(2) {
        assert_first("蒲公英", with(pair[0]), with(pair[1]));
    }
}

#[test]
fn near_and_early_words_count_more() {
    let padding = Prose::new(2).english(10);
    assert_first(
        "kite dandelion",
        body(&format!("{padding} dandelion kite")),
        body(&format!("dandelion {padding} kite")),
    );
    assert_first("dandelion", body(&format!("dandelion {padding}")), body(&format!("{padding} dandelion")));
}

#[test]
fn links_and_their_words_count() {
    assert_first("蒲公英", Page { authority: 20.0, ..body("蒲公英") }, body("蒲公英"));
    let anchors = vec![Anchor { text: "蒲公英".to_owned(), internal: 0, external: 8 }];
    assert_first("蒲公英", Page { anchors, ..body("欢迎") }, body(&(Prose::new(3).chinese(5) + "蒲公英")));
}

#[test]
fn partial_matches_come_back_marked_when_few_pages_have_every_word() {
    let hits = Collection::of([page("a.example", "", "nginx 的安装"), page("b.example", "", "别的")])
        .search("nginx 安装 卸载")
        .hits;
    assert_eq!((hits.len(), &hits[0].missing[..]), (1, &["卸载".to_owned()][..]));
}

#[test]
fn copies_fold_after_filtering() {
    let copy =
        Page { copy_of: Some("first.example".to_owned()), authority: 9.0, ..page("copy.example", "", "蒲公英") };
    let collection = Collection::of([page("first.example", "", "蒲公英"), copy]);
    assert_eq!(
        (collection.names("蒲公英"), collection.search("蒲公英").hits[0].similar),
        (vec!["first.example".to_owned()], 1)
    );
    assert_eq!(collection.names("蒲公英 site:copy.example"), ["copy.example"]);
}

#[test]
fn names_with_marks_are_found_whole_and_by_their_parts() {
    for (name, part, decoy) in [
        ("*ST海润", "海润", "海润 st"),
        ("10W-40", "10w", "40 10W"),
        (".NET", "net", "nets"),
        ("node.js", "js", "js node"),
        ("max_connections", "connections", "connections max"),
        ("GB/T 7714", "7714", "7714 T GB"),
    ] {
        let collection = Collection::of([
            page("whole.example", "", &format!("关于{name}的说明")),
            page("decoy.example", "", &format!("关于{decoy}的说明")),
        ]);
        assert_eq!(collection.names(name)[0], "whole.example", "{name}");
        assert!(collection.names(part).contains(&"whole.example".to_owned()), "{part}");
    }
}

#[test]
fn a_name_is_found_however_its_sentence_was_cut() {
    let collection = Collection::of([page("a.example", "", "会议由李明天主持，王国庆祝贺词")]);
    for name in ["李明天", "王国庆", "李明"] {
        assert!(collection.search(name).hits[0].missing.is_empty(), "{name}");
    }
}

#[test]
fn a_query_of_stop_words_is_answered() {
    let collection = Collection::of([page("a.example", "", "To be, or not to be"), page("b.example", "", "我的书")]);
    assert_eq!([collection.names("to be or not to be"), collection.names("的")], [["a.example"], ["b.example"]]);
}
