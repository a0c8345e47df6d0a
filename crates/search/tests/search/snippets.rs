//! What a result shows of its page.

use souluo_model::{Field, MarkedText};
use souluo_testkit::Prose;

use crate::collection::{Collection, Page, marked, page};

#[test]
fn the_description_shows_where_it_fits_the_query_and_else_the_best_passage() {
    let mut prose = Prose::new(1);
    let body = format!("{}风筝。{}《蒲公英》和风筝都在這裡。{}", prose.chinese(9), prose.chinese(9), prose.chinese(9));
    let description = "关于蒲公英的一篇简短介绍。";
    let collection =
        Collection::of([Page { description: description.to_owned(), ..page("a.example", "蒲公英", &body) }]);
    let hit = |query| collection.search(query).hits.remove(0);
    assert_eq!((hit("蒲公英").snippet.as_str(), marked(hit("蒲公英").title_pieces())), (description, vec!["蒲公英"]));
    let passage = hit("蒲公英 风筝 这里");
    assert!(
        passage.snippet.starts_with("《蒲公英》和风筝") && passage.snippet.chars().count() < 110,
        "{}",
        passage.snippet
    );
    assert_eq!(marked(passage.snippet_pieces()), ["蒲公英", "风筝", "這裡"]);
}

#[test]
fn a_heading_that_repeats_the_title_is_passed_over() {
    let mut content = MarkedText::default();
    content.push_line(Field::Heading, "停电通知");
    content.push_line(Field::Body, "明天上午东区停电，请提前做好准备。");
    content.push_line(Field::Aside, "版权所有");
    let collection = Collection::of([Page { content, ..page("a.example", "停电通知_后勤处", "") }]);
    assert_eq!(collection.search("通知").hits[0].snippet, "明天上午东区停电，请提前做好准备。");
}
