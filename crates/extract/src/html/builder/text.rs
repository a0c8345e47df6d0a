//! Gathers visible text into blocks, with the spaces that a browser would show.

use super::{Builder, Context, MAX_ELEMENTS};
use crate::html::layout::{Block, Layout};
use crate::tidy::is_unspaced;

/// Whitespace that waits for the next text, so that no block starts or ends with it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pending {
    Nothing,
    /// Holds a line break of the source, which is no space between Chinese characters.
    SourceBreak,
    Space,
    Line,
}

impl Builder {
    pub(super) fn visible_text(&mut self, mut text: &str, context: Context) {
        if let Some(verbatim) = self.layout.verbatim.as_mut().filter(|_| context.preformatted) {
            verbatim.entry(self.layout.blocks.len() - usize::from(self.in_block)).or_default().push_str(text);
        }
        while !text.is_empty() {
            let length = plain_length(text.as_bytes());
            if length > 0 {
                self.append(&text[..length], context);
            }
            let mut rest = text[length..].chars();
            self.pending = match (rest.next(), self.pending) {
                (None, pending) => pending,
                (Some('\n'), _) if context.preformatted => Pending::Line,
                (Some('\n'), _) | (_, Pending::SourceBreak) => Pending::SourceBreak,
                (_, pending) => pending.max(Pending::Space),
            };
            text = rest.as_str();
        }
    }

    fn append(&mut self, words: &str, context: Context) {
        let Layout { text, blocks, links, emphasis, .. } = &mut self.layout;
        let unspaced = || text.ends_with(is_unspaced) && words.starts_with(is_unspaced);
        match std::mem::replace(&mut self.pending, Pending::Nothing) {
            _ if !self.in_block => {
                self.in_block = true;
                let Context { node, heading, hidden, control: is_control, code: is_code, .. } = context;
                blocks.push(Block {
                    text: text.len()..text.len(),
                    node,
                    link_bytes: 0,
                    emphasis_bytes: 0,
                    links: 0,
                    is_control,
                    is_code,
                    heading,
                    hidden,
                    time: None,
                });
            }
            Pending::Nothing => {}
            Pending::SourceBreak if unspaced() => {}
            Pending::Line => text.push('\n'),
            Pending::SourceBreak | Pending::Space => text.push(' '),
        }
        let start = text.len();
        text.push_str(words);
        let Some(block) = blocks.last_mut() else { return };
        let added = text.len() - block.text.end;
        block.text.end = text.len();
        block.hidden &= context.hidden;
        if self.time.is_some() {
            block.time = block.time.take().or(self.time.take());
        }
        if let Some(link) = context.link.map(|link| &mut links[link]) {
            block.links = block.links.saturating_add(link.text.is_empty().into());
            link.text = if link.text.is_empty() { start } else { link.text.start }..text.len();
            block.link_bytes += added;
        }
        block.emphasis_bytes += if context.emphasis { added } else { 0 };
        match emphasis.last_mut() {
            _ if !context.emphasis => {}
            Some(last) if last.end + 1 >= start && last.start >= block.text.start => last.end = text.len(),
            _ => emphasis.push(start..text.len()),
        }
    }

    pub(super) fn end_block(&mut self) {
        if self.layout.blocks.len() >= MAX_ELEMENTS {
            self.pending = Pending::Line;
        } else if std::mem::take(&mut self.in_block) {
            self.layout.text.push('\n');
        }
    }
}

/// How many bytes can be copied as they are: up to a control character, a wide or no-break space, or a space that
/// does not stand alone between two words.
#[inline]
fn plain_length(bytes: &[u8]) -> usize {
    let starts_blank = |at: usize| match bytes.get(at) {
        None | Some(0..=b' ' | 0x7f) => true,
        Some(0xc2) => matches!(bytes.get(at + 1), Some(0x80..=0xa0)),
        Some(0xe3) => bytes.get(at + 1..at + 3) == Some(&[0x80, 0x80]),
        Some(_) => false,
    };
    let ends_here = |at: usize| starts_blank(at) && (bytes[at] != b' ' || at == 0 || starts_blank(at + 1));
    // Most of a paragraph is passed over 16 bytes at a time, without a branch.
    let is_odd = |byte: u8| (byte < b' ') | (byte == 0x7f) | (byte == 0xc2) | (byte == 0xe3);
    let is_plain = |window: &[u8; 17]| {
        !(0..16).fold(false, |any, at| {
            any | is_odd(window[at]) | ((window[at] == b' ') & ((window[at + 1] == b' ') | is_odd(window[at + 1])))
        })
    };
    let mut passed = 0;
    while bytes.first() != Some(&b' ') && bytes[passed..].first_chunk().is_some_and(is_plain) {
        passed += 16;
    }
    (passed..bytes.len()).find(|&at| ends_here(at)).unwrap_or(bytes.len())
}
