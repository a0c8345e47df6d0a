//! Corrects the networks where markup leaves no doubt. They learnt from few manuals, and from few very short pages.

use super::Role;
use crate::html::hints::Hint;
use crate::html::layout::{Block, Layout};
use crate::html::tag::Tag;

/// A bar of "previous" and "next" is no longer than this. A longer element may be content under a careless name.
const LONGEST_BAR: usize = 400;
/// A menu on one line has at least this many links, each of a word or two, and next to nothing between them.
const FEWEST_MENU_LINKS: u16 = 5;
const LONGEST_MENU_LINK: usize = 16;
const LEGAL_OPENINGS: &[&str] =
    &["免责声明", "免責聲明", "版权声明", "版權聲明", "版权所有", "版權所有", "©", "Copyright ©", "Disclaimer:"];

pub fn apply(layout: &Layout, headline: Option<usize>, roles: &mut [Role]) {
    if let Some(headline) = headline {
        drop_navigation_bars(layout, headline, roles);
        drop_echoes_of_headline(layout, headline, roles);
    }
    keep_code_samples(layout, roles);
    trim_ends(layout, roles);
    keep_section_headings(layout, roles);
}

/// Takes menus and legal notices off both ends of the text, unless they are all that the page has.
fn trim_ends(layout: &Layout, roles: &mut [Role]) {
    let is_furniture = |block: &Block| {
        let is_menu = block.links >= FEWEST_MENU_LINKS
            && block.is_mostly_links()
            && block.link_bytes <= usize::from(block.links) * LONGEST_MENU_LINK;
        let text = layout.text_of(block).trim_start_matches(['【', '（', '(', '[']);
        block.heading == 0 && (is_menu || LEGAL_OPENINGS.iter().any(|opening| text.starts_with(opening)))
    };
    let is_text = |&at: &usize| roles[at] == Role::Main && !is_furniture(&layout.blocks[at]);
    let Some((first, last)) = (0..roles.len()).find(is_text).zip((0..roles.len()).rfind(is_text)) else { return };
    if (first..=last).filter(is_text).all(|at| layout.blocks[at].heading > 0) {
        return;
    }
    for at in (0..first).chain(last + 1..roles.len()) {
        if roles[at] == Role::Main {
            roles[at] = Role::Side;
        }
    }
}

/// Such a bar names the neighbouring pages outside its links, which on a short page outweighs the page's own words.
fn drop_navigation_bars(layout: &Layout, headline: usize, roles: &mut [Role]) {
    // Per node, the outermost element around it that is named as navigation; 0 if none is.
    let mut bars = vec![0; layout.nodes.len()];
    let mut holds_headline = vec![false; layout.nodes.len()];
    layout.ancestors(&layout.blocks[headline]).for_each(|node| holds_headline[node] = true);
    for (index, node) in layout.nodes.iter().enumerate().skip(1) {
        // A heading's class may only say how it keeps clear of the bar.
        let is_named = node.hints.has(Hint::Navigation) && !matches!(node.tag, Tag::Heading(_));
        let is_bar = (node.tag == Tag::Nav || is_named) && !holds_headline[index];
        bars[index] = if bars[node.parent] == 0 && is_bar { index } else { bars[node.parent] };
    }
    let mut start = 0;
    for blocks in layout.blocks.chunk_by(|a, b| bars[a.node] == bars[b.node]) {
        let is_short = || blocks.iter().map(|block| block.text.len()).sum::<usize>() <= LONGEST_BAR;
        if bars[blocks[0].node] != 0 && is_short() {
            let judged = roles[start..start + blocks.len()].iter_mut();
            judged.filter(|role| **role == Role::Main).for_each(|role| *role = Role::Frame);
        }
        start += blocks.len();
    }
    // The page may have had nothing else.
    if !roles.contains(&Role::Main) {
        roles[headline] = Role::Main;
    }
}

/// A running head or a crumb above the headline says it again.
fn drop_echoes_of_headline(layout: &Layout, headline: usize, roles: &mut [Role]) {
    let text = layout.text_of(&layout.blocks[headline]);
    for echo in 0..headline {
        if roles[echo] == Role::Main && layout.text_of(&layout.blocks[echo]) == text {
            (roles[echo], roles[headline]) = (Role::Side, Role::Main);
        }
    }
}

/// A heading between two parts of the text belongs to it, whatever its class suggests.
fn keep_section_headings(layout: &Layout, roles: &mut [Role]) {
    for (index, block) in layout.blocks.iter().enumerate().skip(1) {
        let is_between = roles[index - 1] == Role::Main && roles.get(index + 1) == Some(&Role::Main);
        if is_between && block.heading > 0 && !block.hidden && !block.is_mostly_links() {
            roles[index] = Role::Main;
        }
    }
}

/// Code has no sentences, so a sample that ends the text looks like no part of it.
fn keep_code_samples(layout: &Layout, roles: &mut [Role]) {
    for (index, block) in layout.blocks.iter().enumerate().skip(1) {
        let is_sample = layout.nodes[block.node].tag == Tag::Preformatted && !block.hidden;
        if is_sample && roles[index] == Role::Side && roles[index - 1] == Role::Main {
            roles[index] = Role::Main;
        }
    }
}
