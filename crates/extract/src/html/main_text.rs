//! Decides which blocks are the page's own content, which stand beside it, and which are navigation.

use souluo_model::{Field, MarkedText};

use super::hints::Hint;
use super::layout::{Layout, Node};
use super::tag::Tag;
use crate::tidy::{MAX_DESCRIPTION_CHARACTERS, one_line};

/// An element that holds this share of the prose wraps the page, whatever its class says.
const WRAPPER_SHARE: f32 = 0.5;
/// The main content is the innermost element with this share of the prose outside the page's frame.
const CONTENT_SHARE: f32 = 0.85;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Main,
    Side,
    /// The page's frame: menus, header and footer.
    Frame,
}

/// The role of each block.
pub fn judge(layout: &Layout) -> Vec<Role> {
    let all_prose = sum_upwards(layout, |_| true);
    let mut node_roles = vec![Role::Main; layout.nodes.len()];
    for (index, node) in layout.nodes.iter().enumerate().skip(1) {
        let wraps_page = all_prose[index] as f32 > WRAPPER_SHARE * all_prose[0] as f32;
        node_roles[index] = match node_roles[node.parent] {
            Role::Main if wraps_page => Role::Main,
            Role::Frame => Role::Frame,
            inherited => stated_role(node).unwrap_or(inherited),
        };
    }
    let prose = sum_upwards(layout, |node| node_roles[node] == Role::Main);
    let holds_content = |index: &usize| {
        let is_container = !matches!(layout.nodes[*index].tag, Tag::Paragraph | Tag::Preformatted | Tag::Heading(_));
        is_container && prose[*index] > 0 && prose[*index] as f32 >= CONTENT_SHARE * prose[0] as f32
    };
    let root = (0..layout.nodes.len()).rfind(holds_content).unwrap_or(0);
    let mut in_root = vec![false; layout.nodes.len()];
    for (index, node) in layout.nodes.iter().enumerate() {
        in_root[index] = index == root || in_root[node.parent];
    }
    let role_of = |block: &super::layout::Block| match node_roles[block.node] {
        Role::Main if block.heading == 1 && !block.hidden => Role::Main,
        Role::Main if !in_root[block.node] || block.hidden => Role::Side,
        Role::Main if block.is_mostly_links() && block.heading == 0 => Role::Side,
        Role::Frame if block.heading == 1 && !block.is_mostly_links() => Role::Main,
        role => role,
    };
    layout.blocks.iter().map(role_of).collect()
}

fn stated_role(node: &Node) -> Option<Role> {
    let has = |hint| node.hints.has(hint);
    if matches!(node.tag, Tag::Nav | Tag::Header | Tag::Footer)
        || has(Hint::Navigation)
        || has(Hint::Header)
        || has(Hint::Footer)
    {
        return Some(Role::Frame);
    }
    (node.tag == Tag::Aside || has(Hint::Side) || has(Hint::Promotion)).then_some(Role::Side)
}

/// The prose below each node, counting only blocks in nodes that `counts` accepts.
fn sum_upwards(layout: &Layout, counts: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut sums = vec![0; layout.nodes.len()];
    for block in layout.blocks.iter().filter(|block| !block.hidden && counts(block.node)) {
        sums[block.node] += block.prose_bytes();
    }
    for (index, node) in layout.nodes.iter().enumerate().skip(1).rev() {
        sums[node.parent] += sums[index];
    }
    sums
}

/// Gives each stretch of text its field. Menus are left out, except on a home page, where they say what the site has.
pub fn mark(layout: &Layout, roles: &[Role], is_home: bool) -> MarkedText {
    let mut content = MarkedText::with_capacity(layout.text.len());
    let mut emphasis = layout.emphasis.iter().peekable();
    for (block, role) in layout.blocks.iter().zip(roles) {
        let field = match role {
            Role::Main if block.heading > 0 => Field::Heading,
            Role::Main => Field::Body,
            Role::Frame if block.is_mostly_links() && !is_home => continue,
            Role::Side | Role::Frame => Field::Aside,
        };
        let mut done = block.text.start;
        while let Some(stretch) = emphasis.next_if(|stretch| stretch.start < block.text.end) {
            if field == Field::Body && stretch.start >= done {
                content.push(field, &layout.text[done..stretch.start]);
                content.push(Field::Emphasis, &layout.text[stretch.clone()]);
                done = stretch.end;
            }
        }
        content.push(field, &layout.text[done..block.text.end]);
        content.end_line();
    }
    let mut seen = foldhash::HashSet::default();
    for image in &layout.images {
        let in_frame = roles.get(image.block).or(roles.last()) == Some(&Role::Frame);
        if (is_home || !in_frame) && seen.insert(&image.alt) {
            content.push_line(Field::Alt, &one_line(&image.alt, MAX_DESCRIPTION_CHARACTERS));
        }
    }
    content
}
