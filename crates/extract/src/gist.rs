//! Hashes that tell whether a page says something new.

use xxhash_rust::xxh3::Xxh3;

use crate::Document;

/// How close, in bytes, a number must stand to one of the words below to be a counter or a clock.
const REACH: usize = 24;
const COUNTER_WORDS: &[&str] = &[
    "浏览",
    "瀏覽",
    "访问",
    "訪問",
    "点击",
    "點擊",
    "點閱",
    "阅读",
    "閱讀",
    "人气",
    "在线",
    "访客",
    "今天是",
    "星期",
    "秒前",
    "分钟前",
    "小时前",
    "天前",
    "耗时",
    "iews",
    "isit",
    "Hits",
    "hits",
    "nline",
    " ago",
    "oday is",
    "enerated",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Gist {
    /// Of the title and main text, without clocks and visit counters. It changes when the page really does.
    pub content: u64,
    /// Of all the text, without any digits. The pages of an empty calendar share it.
    pub outline: u64,
}

impl Gist {
    pub fn of(document: &Document) -> Self {
        let (mut content, mut outline) = (Xxh3::new(), Xxh3::new());
        for line in [document.title.as_str()].into_iter().chain(document.content.main_text().lines()) {
            // A short line that shows the time changes in its words too, as the weekday does.
            if line.len() > 4 * REACH || !has_moving_number(line) {
                without_digits(line, |at| is_moving_number(line, at), &mut content);
            }
        }
        for text in [&document.title, document.content.as_str()] {
            without_digits(text, |_| true, &mut outline);
        }
        Self { content: content.digest(), outline: outline.digest() }
    }
}

fn numbers(text: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(u8::is_ascii_digit)?;
        end = start + bytes[start..].iter().take_while(|byte| byte.is_ascii_digit() || b",:-/.".contains(byte)).count();
        Some(start..end)
    })
}

fn without_digits(text: &str, drops: impl Fn(std::ops::Range<usize>) -> bool, hasher: &mut Xxh3) {
    let mut done = 0;
    for number in numbers(text).filter(|number| drops(number.clone())) {
        hasher.update(&text.as_bytes()[done..number.start]);
        done = number.end;
    }
    hasher.update(&text.as_bytes()[done..]);
}

fn has_moving_number(line: &str) -> bool {
    numbers(line).any(|number| is_moving_number(line, number))
}

fn is_moving_number(line: &str, number: std::ops::Range<usize>) -> bool {
    static COUNTER: std::sync::LazyLock<regex::bytes::Regex> =
        std::sync::LazyLock::new(|| regex::bytes::Regex::new(&COUNTER_WORDS.join("|")).expect("the words are plain"));
    let near = &line.as_bytes()[number.start.saturating_sub(REACH)..line.len().min(number.end + REACH)];
    // Only a time with seconds is taken for a clock: opening hours have none.
    let shows_seconds =
        near.windows(8).any(|time| matches!(time, [_, b'0'..=b'9', b':', _, _, b':', b'0'..=b'5', b'0'..=b'9']));
    shows_seconds || COUNTER.is_match(near)
}
