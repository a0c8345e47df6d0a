//! Tells what a page is for.

use souluo_model::{PageKind, PageUrl};

use super::layout::Layout;
use super::main_text::Role;

/// A list has at least this many entries, and more text in them than in prose.
const LEAST_ENTRIES: usize = 6;
const FORUM_WORDS: &[&str] =
    &["bbs", "forum", "forums", "thread", "threads", "viewthread", "viewtopic", "showthread", "discuss"];
const FORUM_SOFTWARE: &[&str] = &["discuz", "phpbb", "discourse", "vbulletin", "xenforo", "phpwind"];

pub fn of(layout: &Layout, roles: &[Role], url: &PageUrl, has_date: bool) -> PageKind {
    if url.is_home() {
        return PageKind::Home;
    }
    let (mut entries, mut entry_bytes, mut prose_bytes) = (0, 0, 0);
    for (block, role) in layout.blocks.iter().zip(roles).filter(|(block, role)| **role != Role::Frame && !block.hidden)
    {
        if block.link_bytes * 2 > block.text.len() {
            (entries, entry_bytes) = (entries + 1, entry_bytes + block.link_bytes);
        } else if *role == Role::Main {
            prose_bytes += block.prose_bytes();
        }
    }
    if entries >= LEAST_ENTRIES && entry_bytes > prose_bytes {
        PageKind::List
    } else if is_forum(layout, url) {
        PageKind::Forum
    } else if has_date {
        PageKind::News
    } else {
        PageKind::Article
    }
}

pub fn is_forum(layout: &Layout, url: &PageUrl) -> bool {
    let address = url.as_str().to_ascii_lowercase();
    let generator = layout.head.meta("generator").unwrap_or_default().to_ascii_lowercase();
    let names_forum = !url.is_file()
        && address.split(|character: char| !character.is_ascii_alphabetic()).any(|word| FORUM_WORDS.contains(&word));
    let is_described = |json: &String| json.contains("DiscussionForumPosting") || json.contains("QAPage");
    names_forum
        || FORUM_SOFTWARE.iter().any(|name| generator.contains(name))
        || layout.head.structured_data.iter().any(is_described)
}
