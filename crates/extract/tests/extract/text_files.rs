//! Plain text and Markdown.

use proptest::prelude::*;
use souluo_extract::Document;
use souluo_model::{Field, Format, PageKind, Published};

use crate::{capture, text_in};

fn markdown(text: &str) -> Document {
    souluo_extract::read(&capture("http://example.com/guide/setup.md", "text/plain", text)).unwrap()
}

#[test]
fn lines_wrapped_at_the_margin_are_joined() {
    let text = "评审办法\n\n凡在本校注册的全日制学生均可按规定申请国家奖\n学金。\n\
                Each student who is enrolled full time may apply for the\nscholarship.\n\n2024年3月5日";
    let document = souluo_extract::read(&capture("http://example.com/1.txt", "text/plain", text)).unwrap();
    assert!(["国家奖学金", "the scholarship"].iter().all(|words| document.content.as_str().contains(words)));
    assert_eq!((document.title.as_str(), document.published), ("评审办法", Published::new(2024, 3, 5)));
}

#[test]
fn the_marks_of_markdown_are_not_text() {
    for (source, text) in [
        ("**粗** *斜* ***都*** __b__ _i_ ~~旧~~ `a*b*` ``a`b``", "粗 斜 都 b i 旧 a*b* a`b"),
        ("max_connections_count, 2 * 3 * 4, list[0], C#", "max_connections_count, 2 * 3 * 4, list[0], C#"),
        (r"\*not\* Vec<T> <title> <b>bold</b> &amp; <!-- note -->", "*not* Vec<T> <title> bold &"),
        ("[`#[test]`](\n/a) [*no*][link] a[i[0]]", "#[test] [no][link] a[i[0]]"),
        ("奖学\n金 wrapped\nline", "奖学金 wrapped line"),
        ("- one\n  more\n* [x] two\n\n3. three\n\n> four\n\n***", "one more\ntwo\nthree\nfour"),
        ("| a | b\\|c |\n|---|:-:|\n| 1 | 2 |", "a b|c\n1 2"),
        ("```sh\n# no heading\n*x* <b>\n```\nafter", "# no heading\n*x* <b>\nafter"),
        ("<!--\nold\n\ntext\n-->\nnew", "new"),
        ("## C# ##\nSecond\n---\n#标题\n#tag", "C#\nSecond\n标题\n#tag"),
    ] {
        assert_eq!(markdown(source).content.main_text(), text);
    }
}

#[test]
fn markdown_has_a_title_fields_and_links() {
    let document = markdown(
        "# 安装 **指南**\n\n先看[下载说明](../get.md \"提示\")和 [FAQ][f]，再**重启**。见 https://example.org/a_b_c。\n\n\
         [![徽章](b.svg)](/ci) `[不是](/link)`\n\n```\n-rw-r--r-- 1 a a 5 2024-03-05 x\n```\n\n[F]: /faq_(1)",
    );
    assert_eq!((document.title.as_str(), document.published), ("安装 指南", None));
    assert_eq!((document.format, document.kind), (Format::Markdown, PageKind::Article));
    assert_eq!([Field::Emphasis, Field::Alt].map(|field| text_in(&document, field)), ["重启", "徽章"]);
    let links: Vec<_> = document.links.iter().map(|link| (link.url.path(), link.text.as_str())).collect();
    assert_eq!(
        links,
        [("/get.md", "下载说明"), ("/faq_(1)", "FAQ"), ("/a_b_c", "https://example.org/a_b_c"), ("/ci", "徽章")]
    );
}

#[test]
fn markdown_is_named_by_its_front_matter_or_else_its_first_line() {
    let document = markdown("---\ntitle: \"Tea: a guide\"\ndate: 2024-03-05\nlayout: post\n---\n# Water\nBoil it.");
    assert_eq!((document.title.as_str(), document.published), ("Tea: a guide", Published::new(2024, 3, 5)));
    assert_eq!(document.content.main_text(), "Water\nBoil it.");
    assert_eq!(markdown("Notes on *tea*\n\nBoil it.").title, "Notes on tea");
    assert_eq!(markdown("---\nBoil it.\n\n---").content.main_text(), "Boil it.");
}

#[test]
fn endless_marks_are_read_in_linear_time() {
    for marks in
        ["[", "[a](", "![a]", "**a ", "*a ", " _a", "<!--", "<b ", "``a`", "> ", "[![a]", "[[a]", "[*_[", "**a*b"]
    {
        let text = format!("开头 {}\n\n深处", marks.repeat(10_000));
        assert!(markdown(&text).content.as_str().contains("开头"), "{marks}");
    }
}

proptest! {
    #![proptest_config(souluo_testkit::seeded(500))]

    #[test]
    fn any_markdown_is_read_and_keeps_its_opening(text in r"([*_`~#>|!<\\=\[\]() \n:中a-]|```|---|<b>|\]\(a\)|http://a){0,40}") {
        let document = markdown(&format!("开头\n\n{text}"));
        prop_assert!(document.content.as_str().starts_with("开头"));
    }
}
