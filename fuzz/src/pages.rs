//! Pages, the lists of them, and their dates.

use souluo_extract::reading::Reading;
use souluo_extract::{Gist, Outline, Repeated, Row, Sitemap, Survey};
use souluo_model::{Capture, PageUrl, Published, Timestamp};

use super::addresses::assert_is_normal;

fn capture(content_type: &str, bytes: &[u8]) -> Capture {
    let url = PageUrl::parse("http://www.example.edu.cn/news/1").unwrap();
    Capture::resource(url, content_type, bytes.to_vec(), Timestamp(1_750_000_000_000))
}

/// As a crawl and the reader view do.
fn read(capture: &Capture) {
    let Ok(mut document) = souluo_extract::read(capture) else { return };
    assert!(!document.title.contains(char::is_control), "{:?}", document.title);
    assert!(!document.content.as_str().contains(|mark: char| mark.is_control() && mark != '\n'));
    document.links.iter().for_each(|link| assert_is_normal(&link.url));
    drop(Reading::of(capture, &document, None).without_title(&document.title).plain_text());
    std::hint::black_box((Gist::of(&document), document.fingerprint()));
    Outline::of(&document)
        .remove_template(&mut document, |part| [Repeated::No, Repeated::KeptHere, Repeated::Yes][part as usize % 3]);
    std::hint::black_box(document.content.main_text());
}

pub fn html(bytes: &[u8]) {
    let capture = capture("text/html", bytes);
    read(&capture);
    drop((Survey::of(&capture, "souluo"), souluo_extract::menus_of(&capture)));
    let snapshot = souluo_extract::inert_markup(&capture, &mut |text| vec![(text, false)]).unwrap_or_default();
    for active in ["<script", "<iframe", "<style", "<svg", "href=\"javascript:"] {
        assert!(!snapshot.to_ascii_lowercase().contains(active), "{snapshot}");
    }
}

pub fn text(bytes: &[u8]) {
    read(&capture("text/markdown", bytes));
    read(&capture("text/plain", bytes));
}

pub fn sitemap(bytes: &[u8]) {
    let Ok(sitemap) = Sitemap::read(&capture("", bytes)) else { return };
    for listed in sitemap.pages.iter().chain(&sitemap.sitemaps) {
        assert_is_normal(&listed.url);
        assert!(!listed.url.is_file());
    }
}

/// In a header, in an imported row, and in the places where pages have them.
pub fn dates(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    for moment in [Timestamp::parse_rfc3339(&text), Timestamp::parse_rfc2822(&text)].into_iter().flatten() {
        drop((moment.to_http_date(), moment.date(), moment.to_string()));
    }
    let markup = format!("<h1>通知</h1><p>发布时间：{text}<p>正文<p>{text}");
    for (key, value) in [("published", &*text), ("html", &markup)] {
        let line = serde_json::json!({"url": "http://www.example.edu.cn/", key: value}).to_string();
        let row = Row::parse(line.as_bytes()).unwrap();
        if let Some(date) = row.read(&row.url().unwrap()).ok().and_then(|document| document.published) {
            assert_eq!(Published::from_day(date.day()), Some(date));
        }
    }
}
