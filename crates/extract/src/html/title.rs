//! Finds a page's own title, without the name of its site, and the section that it is in.

use souluo_model::PageUrl;

use super::hints::Hint;
use super::layout::{Block, Layout};

const SEPARATORS: &[&str] =
    &[" - ", " – ", " — ", " · ", " :: ", " » ", " > ", " / ", "--", "——", "|", "｜", "－", "_", "-", "—"];
/// Meta tags in which content systems give the bare title. The first is required of Chinese government sites.
const TITLE_METAS: &[&str] = &["articletitle", "og:title", "twitter:title"];
const CATEGORY_METAS: &[&str] = &["columnname", "article:section", "category"];
const LONGEST_HEADLINE: usize = 400;
/// The headline is near the top, even after a very large menu.
const BLOCKS_SEARCHED: usize = 1500;

pub struct Naming<'a> {
    pub title: &'a str,
    /// The other parts of the stated title.
    pub rest: String,
    /// The block that heads the page's content.
    pub headline: Option<usize>,
}

/// Where the title can be divided. A bare `-` or `_` divides only beside Chinese, not in `pg_dump` or `2024-2025`.
fn cuts(title: &str) -> Vec<std::ops::Range<usize>> {
    let mut cuts: Vec<std::ops::Range<usize>> = Vec::new();
    for (at, _) in title.char_indices().skip(1).take(300) {
        let Some(separator) = SEPARATORS.iter().find(|separator| title[at..].starts_with(**separator)) else {
            continue;
        };
        let (before, after) = (title[..at].chars().next_back(), title[at + separator.len()..].chars().next());
        let is_weak = matches!(*separator, "_" | "-" | "—" | "--")
            && [before, after].iter().all(|side| side.is_none_or(|side| side.is_ascii()));
        if !is_weak && after.is_some() && cuts.last().is_none_or(|last| last.end <= at) {
            cuts.push(at..at + separator.len());
        }
    }
    cuts
}

/// The title's first and last part: the two places where a site's name goes.
pub fn ends(title: &str) -> Option<[(&str, &str); 2]> {
    let cuts = cuts(title);
    let Some((first, last)) = cuts.first().zip(cuts.last()) else {
        // `Page (Site)`.
        let (page, site) = title.strip_suffix(')')?.rsplit_once(" (")?;
        return Some([(site, page), ("", title)]);
    };
    Some([
        (title[last.end..].trim(), title[..last.start].trim()),
        (title[..first.start].trim(), title[first.end..].trim()),
    ])
}

fn same(a: &str, b: &str) -> bool {
    let letters = |text| str::chars(text).filter(|character| character.is_alphanumeric());
    letters(a).eq(letters(b))
}

impl<'a> Naming<'a> {
    pub fn of(layout: &'a Layout, url: &PageUrl) -> Self {
        let stated = layout.head.title.as_deref().unwrap_or_default().trim();
        let cuts = cuts(stated);
        // The whole, then each start and each end: the page's name is one of them, and its heading repeats it.
        let starts = cuts.iter().rev().map(|cut| (&stated[..cut.start], &stated[cut.end..]));
        let parts: Vec<_> = [(stated, "")]
            .into_iter()
            .chain(starts)
            .chain(cuts.iter().map(|cut| (&stated[cut.end..], &stated[..cut.start])))
            .take(12)
            .collect();
        let site_name = layout.head.meta("og:site_name").or(layout.head.meta("sitename")).unwrap_or_default();
        let is_own_name = |(part, rest): &&(&str, &str)| {
            !same(part, site_name) && (stated.starts_with(part) || part.len() > rest.len())
        };
        let meta = TITLE_METAS.iter().find_map(|name| layout.head.meta(name));

        let candidates = || {
            layout
                .blocks
                .iter()
                .enumerate()
                .take(BLOCKS_SEARCHED)
                .filter(|(_, block)| !block.hidden && block.text.len() <= LONGEST_HEADLINE)
        };
        let repeats = |block: &Block, part: &str| {
            block.text.len().abs_diff(part.len()) <= 12 + part.len() / 4 && same(layout.text_of(block), part)
        };
        let matched = candidates().filter_map(|(index, block)| {
            let part = parts.iter().filter(is_own_name).find(|(part, _)| repeats(block, part))?;
            // A menu entry or a crumb may name the section; only a heading or a long line names the page.
            (block.heading > 0
                || (block.link_bytes == 0 && (part.0.len() >= part.1.len() || has_hint(layout, block, Hint::Title))))
            .then_some((index, part))
        });
        let matched = matched.min_by_key(|&(index, (part, _))| {
            (std::cmp::Reverse(part.len()), prominence(layout, &layout.blocks[index]), index)
        });
        let as_meta =
            || candidates().find(|(_, block)| meta.is_some_and(|meta| repeats(block, meta))).map(|(index, _)| index);
        let most_prominent = || {
            let headings =
                candidates().filter(|(_, block)| prominence(layout, block) < u8::MAX && !repeats(block, site_name));
            headings.min_by_key(|(index, block)| (prominence(layout, block), *index)).map(|(index, _)| index)
        };
        let headline = matched.map(|(index, _)| index).or_else(as_meta).or_else(most_prominent);

        let heading = headline.map_or("", |index| layout.text_of(&layout.blocks[index]));
        let by_meta = || {
            parts
                .iter()
                .filter(is_own_name)
                .find(|(part, rest)| meta.is_some_and(|meta| same(meta, part)) && !rest.is_empty())
        };
        let by_site_name = || parts.iter().find(|(_, rest)| !rest.is_empty() && same(rest, site_name));
        let (title, rest) = match (
            layout.head.meta("articletitle"),
            matched.map(|(_, part)| part).or_else(by_meta).or_else(by_site_name),
        ) {
            // On a home page, the site's name is the title.
            _ if url.is_home() && !stated.is_empty() => (stated, ""),
            (Some(title), _) => (title, stated.strip_prefix(title).unwrap_or(stated)),
            (None, Some(&part)) => part,
            (None, None) if stated.is_empty() || same(stated, site_name) => (
                [meta.unwrap_or_default(), heading, stated]
                    .into_iter()
                    .find(|text| !text.is_empty())
                    .unwrap_or_default(),
                stated,
            ),
            (None, None) => (stated, ""),
        };
        Self { title: title.trim(), rest: if same(title, rest) { String::new() } else { rest.to_owned() }, headline }
    }
}

fn has_hint(layout: &Layout, block: &Block, hint: Hint) -> bool {
    let node = &layout.nodes[block.node];
    node.hints.has(hint) || layout.nodes[node.parent].hints.has(hint)
}

/// Lower is more like a headline; the highest value is not like one at all. A linked heading is usually the logo.
fn prominence(layout: &Layout, block: &Block) -> u8 {
    let is_titled = has_hint(layout, block, Hint::Title);
    let rank = match block.heading {
        0 if is_titled && block.text.len() >= 18 => 4,
        level @ 1..=3 => 2 * level - u8::from(is_titled),
        _ => return u8::MAX,
    };
    rank + 6 * u8::from(block.link_bytes > 0 || has_hint(layout, block, Hint::Header) && block.heading != 1)
}

/// From a meta tag, or else the last step of the trail that leads to the page.
pub fn category<'a>(layout: &'a Layout, naming: &Naming) -> &'a str {
    let in_trail = || {
        let starts_trail = |text: &str| {
            ["当前位置", "您的位置", "您现在的位置", "當前位置", "现在位置", "位置："]
                .iter()
                .any(|label| text.starts_with(label))
        };
        let before_headline = layout.blocks.iter().take(naming.headline.unwrap_or(BLOCKS_SEARCHED));
        let mut trail = before_headline.filter(|block| {
            block.links > 0 && (has_hint(layout, block, Hint::Trail) || starts_trail(layout.text_of(block)))
        });
        let first = trail.next()?;
        let bytes = first.text.start..trail.take(8).last().unwrap_or(first).text.end;
        let steps = layout.links.iter().filter(|link| !link.text.is_empty() && bytes.contains(&link.text.start));
        // The first step is the home page, and the last may be the page itself.
        let names = steps.map(|link| layout.text[link.text.clone()].trim()).skip(1);
        names.filter(|name| !same(name, naming.title) && !matches!(*name, "正文" | "详情")).last()
    };
    CATEGORY_METAS.iter().find_map(|name| layout.head.meta(name)).or_else(in_trail).unwrap_or_default()
}
