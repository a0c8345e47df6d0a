//! Phrases, exclusions and filters.

use souluo_model::Published;
use souluo_search::{Request, Sort};

use crate::collection::{Collection, Page, names, page};

fn collection() -> Collection {
    let dated = |year, page| Page { published: Published::new(year, 5, 1), ..page };
    Collection::of([
        dated(2023, page("a.example/x", "蒲公英奖学金", "蒲公英 红色 气球 to be or not to be running")),
        dated(2025, page("sub.a.example/news/y", "通知", "蒲公英 气球 红色\nnot to be\nor runs")),
        dated(2024, page("ba.example:8080/z", "公告", "蒲公英的风筝")),
    ])
}

#[test]
fn operators_select_exactly() {
    let collection = collection();
    for (query, expected) in [
        ("\"红色 气球\"", "x"),
        ("“气球红色”", "y"),
        ("\"to be or\"", "x"),
        ("\"running\"", "x"),
        ("\"奖学金 蒲公英\"", ""),
        ("to be", "xy"),
        ("的", "z"),
        ("蒲公英 -气球", "z"),
        ("蒲公英 -run", "z"),
        ("蒲公英 -\"红色气球\"", "yz"),
        ("-气球", ""),
        ("风筝 OR 奖学金", "xz"),
        ("气球 风筝 OR 奖学金", "xz"),
        ("site:a.example", "xy"),
        ("蒲公英 -site:sub.a.example", "xz"),
        ("蒲公英 site：https://BA.example:8080/", "z"),
        ("蒲公英 site:a.example/news", "y"),
        ("intitle:蒲公英", "x"),
        ("inurl:news/y", "y"),
        ("蒲公英 filetype:HTML", "xyz"),
        ("蒲公英 filetype:pdf", ""),
        ("蒲公英 after:2024-05-01", "yz"),
        ("蒲公英 before:2024-05-01", "x"),
    ] {
        let mut found: Vec<_> = collection.names(query).iter().filter_map(|name| name.chars().last()).collect();
        found.sort_unstable();
        assert_eq!(String::from_iter(found), expected, "{query}");
    }
}

#[test]
fn sorting_by_date_puts_the_newest_first() {
    let results = collection().searcher.search(&Request { sort: Sort::Date, ..Request::new("蒲公英") }).unwrap();
    assert_eq!(names(&results), ["sub.a.example/news/y", "ba.example:8080/z", "a.example/x"]);
}
