//! Character encodings and compression, declared rightly, wrongly or not at all.

use std::io::Read;

use encoding_rs::{BIG5, GBK};
use souluo_testkit::Prose;

use crate::capture;

#[test]
fn the_bytes_decide_where_the_declaration_is_wrong_or_missing() {
    let page = |head: &str| format!("{head}<title>朱镕基與學生</title><p>{}", Prose::new(1).chinese(5));
    let gbk = |head: &str| GBK.encode(&page(head)).0.into_owned();
    let late = format!("<style>{}</style><meta charset=gbk>", "p{margin:0}".repeat(3000));
    for (content_type, body) in [
        ("text/html; charset=GB2312", gbk("")),
        ("text/html", gbk("")),
        ("text/html", gbk(&late)),
        ("text/html; charset=ISO-8859-1", gbk("<meta http-equiv=Content-Type content='text/html; charset=gb2312'>")),
        ("text/html; charset=utf-8", gbk("")),
        ("text/html; charset=gbk", page("<meta charset=gb2312>").into_bytes()),
        ("text/html; charset=gbk", [page("").as_bytes(), b"\xe4\xb8"].concat()),
        ("text/html", format!("\u{feff}{}", page("")).encode_utf16().flat_map(u16::to_be_bytes).collect()),
    ] {
        assert_eq!(
            souluo_extract::read(&capture("http://example.com/", content_type, body)).unwrap().title,
            "朱镕基與學生",
            "{content_type}"
        );
    }
    let big5 = BIG5.encode("<title>圖書館開放時間</title><p>本館自下週起延長開放時間，歡迎全校師生多加利用。").0;
    assert_eq!(
        souluo_extract::read(&capture("http://example.com/", "text/html", big5)).unwrap().title,
        "圖書館開放時間"
    );
}

#[test]
fn every_content_encoding_is_undone() {
    let (page, level) = (&b"<title>packed</title>"[..], flate2::Compression::fast());
    let all = |mut packed: Box<dyn Read>| {
        let mut bytes = Vec::new();
        packed.read_to_end(&mut bytes).map(|_| bytes).unwrap()
    };
    // One block that is stored as it is, and an empty last one.
    let brotli = [&[((page.len() - 1) << 4) as u8, ((page.len() - 1) >> 4) as u8, 0x10], page, &[3]].concat();
    for (coding, body) in [
        ("gzip", [all(Box::new(flate2::read::GzEncoder::new(page, level))), b"\n".to_vec()].concat()),
        ("deflate", all(Box::new(flate2::read::ZlibEncoder::new(page, level)))),
        ("deflate", all(Box::new(flate2::read::DeflateEncoder::new(page, level)))),
        ("zstd", zstd::encode_all(page, 1).unwrap()),
        ("br", brotli),
        ("gzip", page.to_vec()),
        ("utf-8", page.to_vec()),
    ] {
        let mut capture = capture("http://example.com/", "text/html", body);
        capture.headers.push("Content-Encoding", coding.as_bytes());
        assert_eq!(souluo_extract::read(&capture).unwrap().title, "packed", "{coding}");
    }
}

#[test]
fn a_word_that_a_text_file_wraps_is_whole() {
    let text = "通知\r\n\r\n根据学校的统一安排，本学期的奖学金评审工作即将开始，请各学院组织研究\r\n生按时提交材料。\r\n联系人\r\n电话";
    let document = souluo_extract::read(&capture("http://example.com/a.txt", "text/plain", text)).unwrap();
    assert!(document.title == "通知" && document.content.main_text().ends_with("研究生按时提交材料。\n联系人\n电话"));
}
