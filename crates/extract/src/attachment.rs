//! Makes a document of a file that is not HTML, and finds it a title.

use percent_encoding::percent_decode;
use souluo_model::{Capture, Converted, Format};

use crate::tidy::{MAX_TITLE_CHARACTERS, one_line};
use crate::{Document, charset, date, html, markdown, plain};

/// A longer first line is prose, and a shorter one a label.
const TITLE_LINE_CHARACTERS: std::ops::RangeInclusive<usize> = 2..=80;
/// What programs put in a file's properties by themselves, and what links say that name nothing.
const NO_TITLES: &[&str] = &[
    "microsoft word",
    "microsoft powerpoint",
    "powerpoint",
    "untitled",
    "document",
    "presentation",
    "slide",
    "sheet",
    "book",
    "pdf",
    "doc",
    "download",
    "attachment",
    "file",
    "template",
    "normal",
    "title",
    "无标题",
    "未命名",
    "新建",
    "文档",
    "文字文稿",
    "幻灯片",
    "演示文稿",
    "工作簿",
    "附件",
    "下载",
    "点击下载",
    "立即下载",
    "附件下载",
    "下载附件",
    "查看",
    "预览",
    "全文",
    "模板",
    "标题",
];
/// A notice is dated in its first or last lines.
const DATED_LINES: usize = 6;

pub fn read_markdown(text: &str, capture: &Capture, link_text: &str) -> Document {
    let document = Document { format: Format::Markdown, ..html::read_unframed(&markdown::to_html(text), &capture.url) };
    if !document.title.is_empty() {
        return document;
    }
    // Without a heading it is named as a text file is.
    let first_line = document.content.as_str().lines().next().unwrap_or_default().to_owned();
    let named = read(Converted::new(Format::Text, String::new(), first_line), capture, link_text);
    Document { title: named.title, title_rest: named.title_rest, ..document }
}

pub fn read(converted: Converted, capture: &Capture, link_text: &str) -> Document {
    let file_name = disposition_name(capture).unwrap_or_else(|| capture.url.file_name().into_owned());
    let (stem, extension) = file_name.rsplit_once('.').unwrap_or((&file_name, ""));
    let format = match (converted.format, extension.to_ascii_lowercase().as_str()) {
        (Format::Doc | Format::Docx, "wps") => Format::Wps,
        (Format::Xls | Format::Xlsx, "et") => Format::Et,
        (Format::Ppt | Format::Pptx, "dps") => Format::Dps,
        (format, _) => format,
    };
    let mut document = Document::new(format);
    document.content = plain::unwrap_lines(&converted.text, format);
    document.lacks_text = converted.lacks_text;

    let first_line = converted
        .text
        .lines()
        .map(|line| line.trim_start_matches('#').trim())
        .find(|line| is_title(line))
        .unwrap_or_default();
    let first_line =
        Some(first_line).filter(|line| TITLE_LINE_CHARACTERS.contains(&line.chars().count())).unwrap_or_default();
    // Properties are copied from file to file. A title there is believed only if the text has it too.
    let stated = Some(converted.title.trim())
        .filter(|title| document.content.as_str().is_empty() || opens_with(document.content.as_str(), title));
    let link_text = link_text.strip_suffix(extension).and_then(|rest| rest.strip_suffix('.')).unwrap_or(link_text);
    let is_chosen_name = !stem.is_ascii() && !stem.contains('%');
    let candidates = match format {
        Format::Text => [first_line, link_text, stem, "", ""],
        _ => [
            stated.unwrap_or_default(),
            link_text,
            if is_chosen_name { stem } else { "" },
            first_line,
            &converted.title,
        ],
    };
    document.title =
        one_line(candidates.into_iter().find(|text| is_title(text)).unwrap_or(&file_name), MAX_TITLE_CHARACTERS);
    // Whichever is not the title still finds the file.
    let others = [link_text, stem].into_iter().filter(|text| is_title(text) && !document.title.contains(text));
    document.title_rest = one_line(&others.collect::<Vec<_>>().join(" "), MAX_TITLE_CHARACTERS);

    let lines = || converted.text.lines().map(str::trim).filter(|line| !line.is_empty());
    let mut edges = lines().rev().take(DATED_LINES).chain(lines().take(DATED_LINES));
    document.published =
        edges.find_map(|line| date::find(line).find(|(_, bytes)| line.len() - bytes.len() <= 15).map(|(date, _)| date));
    document
}

fn is_title(text: &str) -> bool {
    let words = text
        .trim_matches(|character: char| !character.is_alphabetic() || "一二三四五六七八九十".contains(character))
        .to_lowercase();
    let is_generated = words.len() >= 16 && words.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    words.len() >= 3
        && !is_generated
        && !NO_TITLES.contains(&words.as_str())
        && !words.starts_with("microsoft word - ")
        && !text.contains('\u{fffd}')
}

fn opens_with(text: &str, title: &str) -> bool {
    let squeezed = |text: &str| {
        text.chars().filter(|character| character.is_alphanumeric()).take(1000).collect::<String>().to_lowercase()
    };
    squeezed(text).contains(&squeezed(title))
}

/// RFC 6266, and what servers send instead: percent escapes or raw bytes in `filename`, in UTF-8 or GBK.
fn disposition_name(capture: &Capture) -> Option<String> {
    let header = capture.headers.all("content-disposition").next()?;
    let parameter = |name: &[u8]| {
        let mut parameters = header.split(|&byte| byte == b';').map(<[u8]>::trim_ascii);
        parameters
            .find(|each| each.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name)))
            .map(|each| &each[name.len()..])
    };
    let extended = parameter(b"filename*=").and_then(|value| value.splitn(3, |&byte| byte == b'\'').nth(2));
    let bytes: Vec<u8> = percent_decode(extended.or(parameter(b"filename="))?).filter(|&byte| byte != b'"').collect();
    Some(charset::decode(&bytes, Some("charset=gbk"), &capture.url).0.into_owned()).filter(|name| !name.is_empty())
}
