//! Queries, from their syntax to their snippets.

#[allow(dead_code, reason = "the search tests use the rest")]
#[path = "../../crates/search/tests/search/collection.rs"]
mod collection;

use collection::{Collection, page};
use souluo_search::{MAX_QUERY_CHARACTERS, Request, Sort};

thread_local! {
    static COLLECTION: Collection = Collection::of([
        page("lib.example.edu.cn", "图书馆", "图书馆开放时间为每天八点至二十二点。研究生院位于圖書館東側𠮷。"),
        page("www.example.edu.cn/a.pdf", "2024年研究生招生简章", "招生简章：重庆大学的数据透视表和服务，GB/T 7714。"),
        page("db.example.com/pg_dump", "pg_dump — PostgreSQL 15.3", "To be or not to be: node.js, C++, .NET, Café İ."),
    ]);
}

/// Nothing that can be typed is an error.
pub fn query(bytes: &[u8]) {
    let query: String = String::from_utf8_lossy(bytes).chars().take(MAX_QUERY_CHARACTERS).collect();
    let sort = if bytes.len().is_multiple_of(4) { Sort::Date } else { Sort::Relevance };
    let request = Request { sort, explain: true, facets: true, related: true, ..Request::new(&query) };
    COLLECTION.with(|Collection { searcher, .. }| {
        for hit in searcher.search(&request).unwrap().hits {
            assert!(hit.score.is_finite());
            for (pieces, whole) in [(hit.snippet_pieces(), &hit.snippet), (hit.title_pieces(), &hit.title)] {
                assert_eq!(&pieces.iter().map(|(piece, _)| *piece).collect::<String>(), whole);
            }
        }
        searcher.suggest(&query, None, souluo_search::Clearance::Outside).unwrap();
        let pieces = searcher.highlighter(&request).unwrap().pieces(&query);
        assert_eq!(pieces.iter().map(|(piece, _)| *piece).collect::<String>(), query);
    });
}
