//! Finds the day on which a page was published.

use souluo_model::{PageUrl, Published};

use super::hints::Hint;
use super::layout::{Block, Layout};
use super::main_text::Role;
use super::tag::Tag;
use crate::date;

const META_NAMES: &[&str] = &[
    "article:published_time",
    "pubdate",
    "publishdate",
    "datepublished",
    "og:published_time",
    "publish_date",
    "publishtime",
    "citation_publication_date",
    "dcterms.issued",
    "dc.date.issued",
    "dc.date",
    "date",
];
const LABELS: &[&str] = &[
    "发布",
    "發布",
    "發佈",
    "发表",
    "發表",
    "发稿",
    "日期",
    "来源",
    "來源",
    "作者",
    "Published",
    "Posted",
    "published",
    "posted",
];
/// A date after these is that of something else.
const OTHER_LABELS: &[&str] = &[
    "截止",
    "今天是",
    "版权",
    "版權",
    "网站更新",
    "举办",
    "活动时间",
    "会议时间",
    "讲座时间",
    "开始日期",
    "结束日期",
    "出生",
    "有效期",
    "©",
    "opyright",
    "eadline",
    "oined",
];
/// A byline is short, and close to the headline.
const LONGEST_BYLINE: usize = 240;
const BLOCKS_BEFORE: usize = 4;
const BLOCKS_AFTER: usize = 10;
/// A notice is signed and dated in its last lines.
const LAST_BLOCKS: usize = 4;

pub fn find(layout: &Layout, roles: &[Role], headline: Option<usize>, url: &PageUrl) -> Option<Published> {
    // A home page or a list shows the dates of other pages.
    if url.is_home() && layout.links.len() > layout.blocks.len() / 2 {
        return None;
    }
    let in_meta = || META_NAMES.iter().find_map(|name| date::parse(layout.head.meta(name)?));
    let in_data = || {
        let mut values = layout.head.structured_data.iter().filter_map(|json| json.split("\"datePublished\"").nth(1));
        values.find_map(|value| date::parse(value.split('"').nth(1)?))
    };
    in_meta()
        .or_else(in_data)
        .or_else(|| in_byline(layout, roles, headline))
        .or_else(|| in_url(url))
        .or_else(|| in_signature(layout, roles))
}

/// The date in a block that is short enough to be about it, with the text before and after it.
fn stated<'a>(layout: &'a Layout, block: &Block) -> Option<(Published, &'a str, &'a str)> {
    let text = layout.text_of(block);
    if let Some(date) = block.time.as_deref().and_then(date::parse) {
        return Some((date, "", ""));
    }
    let may_be_byline = text.len() <= LONGEST_BYLINE && !text.contains(['。', '？', '?']) && !block.is_code;
    let (date, bytes) = may_be_byline.then(|| date::find(text).next())??;
    let (before, after) = (&text[..bytes.start], &text[bytes.end..]);
    // In quotes or in a formula, a date is an example.
    let is_value = before.ends_with(['"', '\'', '“', '「', '=']) || before.starts_with('=');
    (!is_value && !OTHER_LABELS.iter().any(|label| before.contains(label))).then_some((date, before, after))
}

fn in_byline(layout: &Layout, roles: &[Role], headline: Option<usize>) -> Option<Published> {
    let text_start = roles.iter().position(|role| *role == Role::Main);
    let near = [headline, text_start]
        .into_iter()
        .flatten()
        .flat_map(|at| (at + 1..at + BLOCKS_AFTER).chain((at.saturating_sub(BLOCKS_BEFORE)..=at).rev()));
    let dated = near.filter(|&at| at < layout.blocks.len() && Some(at) != headline).filter_map(|at| {
        let block = &layout.blocks[at];
        let (date, before, after) = stated(layout, block).filter(|_| !block.hidden)?;
        let is_labelled =
            block.time.is_some() || LABELS.iter().any(|label| before.contains(label) || after.contains(label));
        let is_bare = before.len() + after.len() <= 45 || layout.nodes[block.node].hints.has(Hint::Byline);
        // Beside a link, a date is that of the linked page.
        let is_listed =
            block.link_bytes > 30 || (at > 0 && layout.blocks[at - 1].link_bytes > 30 && Some(at - 1) != headline);
        // On a short page the footer is near the headline too, and its date is the site's.
        let is_in_frame = || roles[at] == Role::Frame || is_in_page_footer(layout, block);
        (is_labelled || (is_bare && !is_listed && !is_in_frame())).then_some((!is_labelled, date))
    });
    dated.min_by_key(|(is_unlabelled, _)| *is_unlabelled).map(|(_, date)| date)
}

fn is_in_page_footer(layout: &Layout, block: &Block) -> bool {
    let around = || layout.ancestors(block).map(|node| &layout.nodes[node]);
    // Only the nearest elements count: a class on the page's wrapper may merely say that it has a footer.
    around().take(2).any(|node| node.tag == Tag::Footer || node.hints.has(Hint::Footer))
        && !around().any(|node| node.tag == Tag::Article || node.hints.has(Hint::Article))
}

/// `/2024/03/05/`, `/2024-03/05/`, `/2024/0305/` or `t20240305_1.html`.
fn in_url(url: &PageUrl) -> Option<Published> {
    let numbers: Vec<_> =
        url.path().split(|character: char| !character.is_ascii_digit()).filter(|digits| !digits.is_empty()).collect();
    (0..numbers.len()).filter(|_| !url.is_file()).find_map(|first| {
        let joined = |count: usize| {
            numbers
                .get(first..first + count)
                .map(<[_]>::concat)
                .filter(|digits| digits.len() == 8 && numbers[first].len() >= 4)
        };
        date::parse(&(1..=3).find_map(joined)?).filter(|date| (1995..2100).contains(&date.year()))
    })
}

fn in_signature(layout: &Layout, roles: &[Role]) -> Option<Published> {
    let end = roles.iter().rposition(|role| *role == Role::Main)? + LAST_BLOCKS / 2;
    let last = layout.blocks.iter().zip(roles).take(end + 1).rev().take(LAST_BLOCKS + LAST_BLOCKS / 2);
    last.filter(|(block, role)| **role != Role::Frame && block.link_bytes == 0).find_map(|(block, _)| {
        let (date, before, after) = stated(layout, block)?;
        (layout.text_of(block).contains('年') && after.len() <= 3 || before.contains("发布")).then_some(date)
    })
}
