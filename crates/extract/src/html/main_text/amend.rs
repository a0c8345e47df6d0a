//! Corrects the networks where markup leaves no doubt. They learnt from few manuals, and from few very short pages.

use super::Role;
use crate::html::hints::Hint;
use crate::html::layout::Layout;
use crate::html::tag::Tag;

/// A bar of "previous" and "next" is no longer than this. A longer element may be content under a careless name.
const LONGEST_BAR: usize = 400;

pub fn apply(layout: &Layout, headline: Option<usize>, roles: &mut [Role]) {
    if let Some(headline) = headline {
        drop_navigation_bars(layout, headline, roles);
        drop_echoes_of_headline(layout, headline, roles);
    }
    keep_code_samples(layout, roles);
}

/// Such a bar names the neighbouring pages outside its links, which on a short page outweighs the page's own words.
fn drop_navigation_bars(layout: &Layout, headline: usize, roles: &mut [Role]) {
    // Per node, the outermost element around it that is named as navigation; 0 if none is.
    let mut bars = vec![0; layout.nodes.len()];
    let mut holds_headline = vec![false; layout.nodes.len()];
    layout.ancestors(&layout.blocks[headline]).for_each(|node| holds_headline[node] = true);
    for (index, node) in layout.nodes.iter().enumerate().skip(1) {
        let is_bar = (node.tag == Tag::Nav || node.hints.has(Hint::Navigation)) && !holds_headline[index];
        bars[index] = if bars[node.parent] == 0 && is_bar { index } else { bars[node.parent] };
    }
    let mut start = 0;
    for blocks in layout.blocks.chunk_by(|a, b| bars[a.node] == bars[b.node]) {
        let is_short = || blocks.iter().map(|block| block.text.len()).sum::<usize>() <= LONGEST_BAR;
        if bars[blocks[0].node] != 0 && is_short() && blocks.iter().any(|block| block.links > 0) {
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

/// Code has no sentences, so a sample that ends the text looks like no part of it.
fn keep_code_samples(layout: &Layout, roles: &mut [Role]) {
    for (index, block) in layout.blocks.iter().enumerate().skip(1) {
        let is_sample = layout.nodes[block.node].tag == Tag::Preformatted && !block.hidden;
        if is_sample && roles[index] == Role::Side && roles[index - 1] == Role::Main {
            roles[index] = Role::Main;
        }
    }
}
