//! A page's title, date and category.

use souluo_model::{Language, PageKind, Published};
use souluo_testkit::Prose;

use crate::html;

fn text() -> String {
    Prose::new(1).chinese(6)
}

#[test]
fn the_name_of_the_site_is_cut_from_the_title() {
    for title in ["停电通知_示例大学", "停电通知-示例大学", "停电通知｜示例大学", "停电通知 - 后勤处 - 示例大学"]
    {
        let document = html(&format!("<title>{title}</title><h1>停电通知</h1><p>{}", text()));
        assert_eq!(document.title, "停电通知", "{title}");
        assert!(document.title_rest.contains("示例大学"), "{title}");
    }
    for title in ["pg_dump", "2024-2025学年校历"] {
        assert_eq!(html(&format!("<title>{title}</title><p>{}", text())).title, title);
    }
}

#[test]
fn the_meta_tags_of_government_sites_give_title_date_and_category() {
    let document = html(&format!(
        "<title>示例市人民政府</title><meta name=ArticleTitle content=关于道路施工的通告>
         <meta name=PubDate content='2024-03-05 09:30'><meta name=ColumnName content=通知公告><p>{}",
        text()
    ));
    assert_eq!((document.title.as_str(), document.category.as_str()), ("关于道路施工的通告", "通知公告"));
    assert_eq!(document.published, Published::new(2024, 3, 5));
    assert_eq!((document.language, document.kind), (Language::Simplified, PageKind::News));
}

#[test]
fn the_trail_of_links_gives_the_category() {
    let document = html(&format!(
        "<title>停电通知</title><div>当前位置：<a href=/>首页</a> > <a href=/n>后勤动态</a> > 正文</div><h1>停电通知</h1><p>{}",
        text()
    ));
    assert_eq!(document.category, "后勤动态");
}

#[test]
fn the_date_comes_from_a_byline_or_a_signature() {
    let text = text();
    for body in [
        format!("<div>发布时间：2024年3月5日 来源：后勤处</div><p>{text}"),
        format!("<div>2024-03-05 09:30</div><p>{text}"),
        format!("<p><time datetime=2024-03-05>昨天</time><p>{text}"),
        format!("<p>{text}<p>后勤处<p>二〇二四年三月五日"),
    ] {
        let markup = format!("<title>6月1日停电</title><h1>6月1日停电</h1>{body}<footer>© 2019-12-31</footer>");
        assert_eq!(html(&markup).published, Published::new(2024, 3, 5), "{body}");
    }
}

#[test]
fn other_dates_are_not_the_day_of_publication() {
    let text = text();
    for body in [
        "<footer>版权所有 2001-2019</footer>",
        "<div class=footer>Last updated on March 5, 2024.</div>",
        "<pre>-rw-r--r-- 1 ann ann 5 2024-03-05 09:30 a</pre>",
        "<p><code>-rw-r--r-- 1 ann ann 5 2024-03-05 09:30 a</code>",
        "<pre><div>Published: 2024-03-05</div></pre>",
        "<p>=YEAR('2024-03-05') gives 2024",
        "<p>2024-03-05 是星期几？",
        "<p>报名截止日期：2024年3月5日",
        "<p>出生日期：1990年3月5日",
    ] {
        for text in [text.as_str(), "见下。"] {
            let markup = format!("<title>6月1日停电</title><h1>6月1日停电</h1><p>{text}</p>{body}");
            assert_eq!(html(&markup).published, None, "{body}");
        }
    }
}
