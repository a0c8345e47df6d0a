//! Finds the day on which a page was published.

use souluo_model::Published;

use super::layout::Layout;
use super::main_text::Role;
use crate::date;

const META_NAMES: &[&str] = &[
    "article:published_time",
    "pubdate",
    "publishdate",
    "datepublished",
    "og:published_time",
    "publish_date",
    "citation_publication_date",
    "dcterms.issued",
    "dc.date.issued",
    "dc.date",
    "date",
];
/// A byline is short, and close to the start of the main text.
const LONGEST_BYLINE: usize = 200;
const BLOCKS_AROUND_START: usize = 6;

pub fn find(layout: &Layout, roles: &[Role]) -> Option<Published> {
    let in_meta = || META_NAMES.iter().find_map(|name| date::parse(layout.head.meta(name)?));
    let in_data = || {
        let mut values = layout.head.structured_data.iter().filter_map(|json| json.split("\"datePublished\"").nth(1));
        values.find_map(|value| date::parse(value.split('"').nth(1)?))
    };
    in_meta().or_else(in_data).or_else(|| in_byline(layout, roles))
}

fn in_byline(layout: &Layout, roles: &[Role]) -> Option<Published> {
    let start = roles.iter().position(|role| *role == Role::Main)?;
    let near = layout.blocks.iter().zip(roles).take(start + BLOCKS_AROUND_START);
    near.skip(start.saturating_sub(BLOCKS_AROUND_START)).find_map(|(block, role)| {
        let text = layout.text_of(block);
        let is_byline = block.heading == 0 && text.len() <= LONGEST_BYLINE && !text.contains('。');
        let stated = block.time.as_deref().and_then(date::parse);
        stated.or_else(|| (is_byline && *role != Role::Frame).then(|| date::find(text).next())?.map(|(date, _)| date))
    })
}
