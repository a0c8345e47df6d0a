//! What must hold for any text and any query.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use souluo_search::{Request, Sort};
use souluo_testkit::{Prose, seeded};
use souluo_text::{fold_text, is_han};

use crate::collection::{Collection, marked, names, page};

/// Prose, characters in no order, Traditional and rare characters, and Latin in several widths.
static BODIES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let (mut prose, mut random) = (Prose::new(1), fastrand::Rng::with_seed(1));
    let characters: Vec<_> = "研究生命起源和服务的了是在圖書館開放時間臺灣乾淨後來𠮷𩸽㐀〇".chars().collect();
    let mut body = || {
        let mut part = || match random.usize(..5) {
            0 => (0..random.usize(1..25)).map(|_| characters[random.usize(..characters.len())]).collect(),
            1 => ["ＰｏｓｔｇｒｅＳＱＬ", " Café ", "😀", "İ pg_dump 3.11。", "\u{200b}"][random.usize(..5)].to_owned(),
            _ => prose.chinese(1),
        };
        (0..30).map(|_| part()).collect()
    };
    (0..300).map(|_| body()).collect()
});

static COLLECTION: LazyLock<Collection> = LazyLock::new(|| {
    let pages = BODIES.iter().enumerate().map(|(number, body)| {
        let published = souluo_model::Published::from_day(number as i32 % 40);
        crate::collection::Page { published, ..page(&format!("h{number}.example"), "标题", body) }
    });
    Collection::in_segments(pages, 70)
});

fn run_of_chinese(body: &str, run: Index, start: Index, length: usize) -> String {
    let runs: Vec<_> = body.split(|character| !is_han(character)).filter(|run| !run.is_empty()).collect();
    let characters: Vec<_> = run.get(&runs).chars().collect();
    characters[start.index(characters.len())..].iter().take(length).collect()
}

fn every_result(request: &Request) -> Vec<String> {
    let mut all = Vec::new();
    loop {
        let page = names(&COLLECTION.searcher.search(&Request { offset: all.len(), ..request.clone() }).unwrap());
        let is_last = page.len() < request.limit;
        all.extend(page);
        if is_last {
            return all;
        }
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn any_run_of_chinese_text_finds_its_page(page in 0..300usize, run: Index, start: Index, length in 1..20usize, is_quoted: bool) {
        let run = run_of_chinese(&BODIES[page], run, start, length);
        let query = if is_quoted { format!("“{run}”") } else { run };
        let found = every_result(&Request { limit: 100, ..Request::new(&query) });
        prop_assert!(found.contains(&format!("h{page}.example")), "{}", query);
    }

    #[test]
    fn highlights_fall_on_the_text_as_written(page in 0..300usize, run: Index, start: Index, length in 2..8usize) {
        let query = fold_text(&run_of_chinese(&BODIES[page], run, start, length));
        for hit in COLLECTION.searcher.search(&Request::new(format!("{query} postgresql"))).unwrap().hits {
            let body = &BODIES[hit.url[8..hit.url.find('.').unwrap()].parse::<usize>().unwrap()];
            prop_assert!(body.contains(hit.snippet.trim_matches('…')), "{}", hit.snippet);
            let marks = marked(hit.snippet_pieces());
            prop_assert!(!marks.is_empty(), "{}: {}", query, hit.snippet);
            for mark in marks {
                let rest = fold_text(mark).replace("postgresql", "");
                prop_assert!(rest.chars().filter(|character| character.is_alphanumeric()).all(|character| query.contains(character)), "{}: {}", query, mark);
            }
        }
    }

    #[test]
    fn any_query_is_answered(query in "(\\PC|[ \"“”:：-]|OR|site:|intitle:|after:|的|学校){0,20}") {
        prop_assert!(COLLECTION.searcher.search(&Request::new(query)).is_ok());
    }
}

#[test]
fn paging_repeats_and_loses_nothing_whatever_the_page_size() {
    for (query, sort) in
        [("学校", Sort::Relevance), ("研究 图书", Sort::Relevance), ("的", Sort::Relevance), ("学校", Sort::Date)]
    {
        let [by_seven, by_hundred] =
            [7, 100].map(|limit| every_result(&Request { limit, sort, ..Request::new(query) }));
        let having = BODIES.iter().filter(|body| query.split(' ').all(|word| fold_text(body).contains(word))).count();
        assert_eq!(by_seven, by_hundred, "{query}");
        assert_eq!(by_seven.iter().collect::<std::collections::HashSet<_>>().len(), by_seven.len());
        assert!(by_seven.len() >= having && having > 100, "{query}: {} of {having}", by_seven.len());
    }
}

#[test]
fn segments_and_merges_do_not_change_results() {
    let pages = || BODIES[..60].iter().enumerate().map(|(number, body)| page(&format!("h{number}.example"), "", body));
    let (whole, merged) = (Collection::of(pages()), Collection::in_segments(pages(), 3));
    for query in ["学校", "研究生命", "圖書館 pg_dump"] {
        assert_eq!(whole.names(query), merged.names(query));
    }
}

#[test]
fn a_replaced_page_is_found_by_its_new_text_alone() {
    for pages_per_segment in [1, 10] {
        let versions = (0..20).map(|version| page("a.example", "", if version < 19 { "old" } else { "new" }));
        let collection = Collection::in_segments(versions, pages_per_segment);
        assert_eq!((collection.names("old").len(), collection.names("new").len()), (0, 1));
    }
}

/// Paging to the end scores every page that has the words, which is what gathering candidates stands in for.
#[test]
fn the_first_results_are_those_of_exhaustive_scoring() {
    let (mut random, mut analyzer) = (fastrand::Rng::with_seed(2), souluo_text::Analyzer::default());
    let (mut agreeing, mut compared) = (0, 0);
    for _ in 0..60 {
        let words = analyzer.segment(&BODIES[random.usize(..BODIES.len())]);
        let words: Vec<_> =
            words.into_iter().filter(|word| word.chars().filter(|&each| is_han(each)).count() > 1).collect();
        let query = (0..random.usize(1..4)).map(|_| words[random.usize(..words.len())]).collect::<Vec<_>>().join(" ");
        let page = |offset| Request { offset, limit: 100, collapse: false, ..Request::new(&query) };
        let hits = [0, 100, 200].into_iter().flat_map(|offset| COLLECTION.searcher.search(&page(offset)).unwrap().hits);
        let listed: Vec<_> = hits.map(|hit| hit.score).collect();
        let mut best = listed.clone();
        best.sort_by(|a, b| b.total_cmp(a));
        best.truncate(10);
        assert_eq!(listed[0], best[0], "{query}");
        agreeing += listed.iter().take(10).filter(|&score| Some(score) >= best.last()).count();
        compared += best.len();
    }
    assert!(agreeing * 100 >= compared * 97, "{agreeing} of {compared}");
}
