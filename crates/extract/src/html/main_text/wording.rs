//! What a block's own characters say: its punctuation, and the stock phrases of a site's furniture.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

/// Stock phrases come early in their block.
const PHRASE_BYTES: usize = 120;
/// Enough to judge the punctuation of any block.
const SAMPLE_BYTES: usize = 400;

pub const PHRASE_KINDS: usize = 4;
const PHRASES: [&[&str]; PHRASE_KINDS] = [
    // Legal notices.
    &[
        "©",
        "copyright",
        "rights reserved",
        "privacy",
        "cookie",
        "terms of",
        "trademark",
        "disclaimer",
        "版权",
        "版權",
        "声明",
        "聲明",
        "免责",
        "不得转载",
        "禁止转载",
        "不代表",
        "侵权",
        "ICP",
        "公网安备",
        "许可证",
        "仅供参考",
    ],
    // Calls to act.
    &[
        "subscribe",
        "newsletter",
        "sign up",
        "sign in",
        "log in",
        "follow us",
        "share this",
        "share on",
        "click here",
        "your email",
        "your browser",
        "javascript",
        "advertisement",
        "affiliate",
        "contact us",
        "leave a",
        "登录",
        "注册",
        "扫一扫",
        "扫码",
        "二维码",
        "关注我们",
        "公众号",
        "分享到",
        "客户端",
        "打印",
        "关闭",
        "返回",
        "字号",
        "浏览器",
    ],
    // Pointers to other pages.
    &[
        "read more",
        "related",
        "you may also",
        "you might",
        "more from",
        "see also",
        "learn more",
        "continue reading",
        "相关阅读",
        "相关新闻",
        "相关文章",
        "推荐",
        "上一篇",
        "下一篇",
        "更多",
        "热门",
    ],
    // Bylines and counts.
    &[
        "posted",
        "published",
        "updated",
        " ago",
        "comments",
        "views",
        "reply",
        "joined",
        "photo",
        "getty",
        "来源",
        "作者",
        "编辑",
        "责编",
        "记者",
        "发布",
        "浏览",
        "点击",
        "发表于",
        "回复",
    ],
];

static FINDER: LazyLock<(AhoCorasick, Vec<usize>)> = LazyLock::new(|| {
    let finder =
        AhoCorasick::builder().ascii_case_insensitive(true).kind(Some(AhoCorasickKind::DFA)).build(PHRASES.concat());
    (
        finder.expect("the phrases are plain"),
        PHRASES.iter().enumerate().flat_map(|(kind, phrases)| phrases.iter().map(move |_| kind)).collect(),
    )
});

#[derive(Clone, Copy, Default)]
pub struct Wording {
    /// In the sample.
    pub commas: u8,
    pub stops: u8,
    /// Shares of the sample's bytes.
    pub digits: f32,
    pub capitals: f32,
    pub wide: f32,
    pub ends_sentence: bool,
    pub ends_open: bool,
    pub ends_with_colon: bool,
    pub phrases: [bool; PHRASE_KINDS],
}

impl Wording {
    pub fn of(text: &str) -> Self {
        let sample = &text.as_bytes()[..text.len().min(SAMPLE_BYTES)];
        let count = |matches: fn(u8) -> bool| sample.iter().fold(0u16, |count, &byte| count + u16::from(matches(byte)));
        let share = |matches| f32::from(count(matches)) / sample.len().max(1) as f32;
        let wide = share(|byte| byte >= 0x80);
        // `，` and `。` by their last two bytes.
        let marks =
            |mark: [u8; 2]| if wide > 0.0 { sample.windows(2).filter(|pair| **pair == mark).count() as u16 } else { 0 };
        let end = text.trim_end_matches(['"', '”', '’', ')', '）', '」']);
        let ends_open = end.ends_with("...") || end.ends_with('…') || end.ends_with("…]");
        let mut phrases = [false; PHRASE_KINDS];
        FINDER
            .0
            .find_iter(&sample[..sample.len().min(PHRASE_BYTES)])
            .for_each(|found| phrases[FINDER.1[found.pattern()]] = true);
        Self {
            commas: (count(|byte| byte == b',') + marks([0xbc, 0x8c])).min(255) as u8,
            stops: (count(|byte| byte == b'.') + marks([0x80, 0x82])).min(255) as u8,
            digits: share(|byte| byte.is_ascii_digit()),
            capitals: share(|byte| byte.is_ascii_uppercase()),
            wide,
            ends_sentence: !ends_open && end.ends_with(['.', '!', '?', '。', '！', '？', '；', ';']),
            ends_open,
            ends_with_colon: end.ends_with([':', '：']),
            phrases,
        }
    }
}
