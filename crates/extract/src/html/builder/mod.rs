//! Builds a [`Layout`] from tags and text, repairing the nesting of real pages as it goes.

mod text;

use html5gum::State;

use self::text::Pending;
use super::hints::Hints;
use super::layout::{Image, Layout, Node, RawLink};
use super::style::{self, Visibility};
use super::tag::Tag;
use super::tokens::{Place, TagToken};
use super::unclosed;

/// Elements nested deeper count as siblings, which bounds the work for each tag.
const MAX_DEPTH: usize = 200;
/// Bounds the memory for a page that is all markup. Later elements still end lines, and their text is kept.
const MAX_ELEMENTS: usize = 500_000;

/// What text inherits from the elements around it.
#[derive(Clone, Copy, Default)]
struct Context {
    node: usize,
    link: Option<usize>,
    heading: u8,
    emphasis: bool,
    preformatted: bool,
    code: bool,
    hidden: bool,
    control: bool,
    /// Not inherited: a wrapper with a font size of 0 is a layout trick, and its children set their own.
    concealed: bool,
    unread: bool,
}

struct Open {
    /// The first bytes of the name, which tell apart the elements of one [`Tag`].
    name: u64,
    tag: Tag,
    context: Context,
}

/// Where the content of a raw text element goes.
#[derive(Clone, Copy)]
enum RawText {
    Title,
    Script { is_data: bool },
    Dropped,
}

pub struct Builder {
    layout: Layout,
    open: Vec<Open>,
    raw_text: Option<RawText>,
    in_block: bool,
    pending: Pending,
    time: Option<String>,
}

fn name_key(name: &[u8]) -> u64 {
    name.iter().take(7).fold(name.len() as u64, |key, &byte| key << 8 | u64::from(byte))
}

/// Numbers are left out, since they tell like elements apart: `post-17`.
fn extend_path(path: u32, name: &[u8]) -> u32 {
    let letters = name.iter().take(24).filter(|byte| !byte.is_ascii_digit());
    letters.fold(path.rotate_left(5), |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

impl Builder {
    pub fn new(markup_bytes: usize, keeps_verbatim: bool) -> Self {
        let root = Node { parent: 0, tag: Tag::Division, hints: Hints::default(), path: 0 };
        let layout = Layout {
            text: String::with_capacity(markup_bytes / 3),
            nodes: vec![root],
            verbatim: keeps_verbatim.then(Default::default),
            ..Layout::default()
        };
        Self { layout, open: Vec::new(), raw_text: None, in_block: false, pending: Pending::Nothing, time: None }
    }

    pub fn finish(mut self) -> Layout {
        self.end_block();
        self.layout
    }

    pub fn place(&self) -> Place<'_> {
        Place { layout: &self.layout, depth: self.open.len(), is_unread: self.context().unread }
    }

    fn context(&self) -> Context {
        self.open.last().map(|open| open.context).unwrap_or_default()
    }

    /// Returns the state in which the tokenizer must read the element's content, unless that is markup.
    pub fn start(&mut self, token: &TagToken) -> Option<State> {
        let tag = Tag::named(&token.name);
        if self.context().unread && self.close_unclosed(token) && token.name == b"select" {
            return None;
        }
        if matches!(tag, Tag::Form | Tag::Input | Tag::Select | Tag::Option | Tag::Raw) {
            self.layout.forms.start(token);
        }
        match tag {
            Tag::Ignored | Tag::Input => {}
            Tag::Link => self.layout.head.add_link(token),
            Tag::Break => self.end_block(),
            Tag::Meta => self.layout.head.add_meta(token),
            Tag::Base if self.layout.head.base.is_none() => self.layout.head.base = token.get("href").map(Into::into),
            Tag::Base => {}
            Tag::Image => self.add_image(token),
            Tag::Area => drop(self.add_link(token, "href")),
            Tag::Frame => {
                self.add_link(token, "src");
                return self.start_raw_text(token, RawText::Dropped).filter(|_| token.name == b"iframe");
            }
            Tag::Raw => return self.start_raw_text(token, RawText::Dropped),
            Tag::Title if self.context().unread => return self.start_raw_text(token, RawText::Dropped),
            Tag::Title => return self.start_raw_text(token, RawText::Title).and(Some(State::RcData)),
            Tag::Script => {
                let is_data = token.lists("type", "application/ld+json");
                self.layout.head.has_scripts |= !is_data;
                return self.start_raw_text(token, RawText::Script { is_data }).and(Some(State::ScriptData));
            }
            _ => self.open_element(tag, token),
        }
        None
    }

    /// Ends the menu or drawing that cannot hold this tag, and returns whether there was one.
    fn close_unclosed(&mut self, token: &TagToken) -> bool {
        let name: &[u8] = match &token.name {
            name if unclosed::ends_select(name) => b"select",
            name if unclosed::ends_drawing(name, |attribute| token.get(attribute).is_some()) => b"svg",
            _ => return false,
        };
        let (key, shelters) = (name_key(name), unclosed::SHELTERS.map(name_key));
        let reach = self.open.iter().rposition(|open| shelters.contains(&open.name)).unwrap_or(0);
        let Some(depth) = self.open[reach..].iter().position(|open| open.name == key) else { return false };
        self.open.truncate(reach + depth);
        self.layout.forms.end(name);
        true
    }

    /// XHTML's `<script/>` has no content, and must not swallow the page.
    fn start_raw_text(&mut self, token: &TagToken, purpose: RawText) -> Option<State> {
        self.raw_text = Some(purpose).filter(|_| !token.self_closing && token.name != b"frame");
        self.raw_text.and(Some(State::RawText))
    }

    fn open_element(&mut self, tag: Tag, token: &TagToken) {
        if tag.is_block() || matches!(tag, Tag::Anchor | Tag::Option) {
            self.close_implied(tag);
        }
        let mut context = self.context();
        let (mut hints, mut path) = (Hints::default(), self.layout.nodes[context.node].path);
        context.concealed = false;
        for (name, value) in token.attributes() {
            match name {
                b"class" | b"id" | b"role" | b"itemprop" if tag.is_block() => {
                    hints.add_name(value);
                    path = if name == b"class" { extend_path(path, value) } else { path };
                }
                b"hidden" => context.hidden = true,
                b"style" => match style::visibility(value) {
                    Visibility::Shown => {}
                    Visibility::Hidden => context.hidden = true,
                    Visibility::Concealed => context.concealed = true,
                },
                _ => {}
            }
        }
        match tag {
            Tag::Anchor => context.link = self.add_link(token, "href"),
            Tag::Emphasis => context.emphasis = true,
            Tag::Heading(level) => context.heading = level,
            Tag::Preformatted => (context.preformatted, context.code) = (true, true),
            Tag::Inline => context.code |= matches!(&token.name[..], b"code" | b"samp" | b"kbd" | b"tt"),
            Tag::Time => self.time = token.get("datetime").map(Into::into),
            Tag::Control => (self.pending, context.control) = (self.pending.max(Pending::Space), true),
            _ => context.unread |= tag.hides_content(),
        }
        if tag.is_block() {
            self.end_block();
            if self.layout.nodes.len() < MAX_ELEMENTS {
                self.layout.nodes.push(Node { parent: context.node, tag, hints, path: extend_path(path, &token.name) });
                context.node = self.layout.nodes.len() - 1;
            }
        }
        // XHTML's `<a id="x"/>` is empty, but old pages write `<a href=/x/>text</a>` and `<p/>text`.
        if !token.self_closing || (tag == Tag::Anchor && context.link.is_some()) {
            self.open.truncate(MAX_DEPTH);
            self.open.push(Open { name: name_key(&token.name), tag, context });
        }
    }

    fn close_implied(&mut self, tag: Tag) {
        let mut outermost = None;
        for (depth, open) in self.open.iter().enumerate().rev() {
            if tag.ends(open.tag) {
                outermost = Some(depth);
            } else if !tag.looks_past(open.tag) {
                break;
            }
        }
        self.open.truncate(outermost.unwrap_or(usize::MAX));
    }

    pub fn end(&mut self, name: &[u8]) {
        if self.raw_text.take().is_some() {
            return;
        }
        let (tag, key) = (Tag::named(name), name_key(name));
        if matches!(tag, Tag::Form | Tag::Select | Tag::Option) {
            self.layout.forms.end(name);
        }
        if tag.is_block() || tag == Tag::Break {
            self.end_block();
        }
        // A stray end tag in a table cell must not close what is around the table.
        let in_reach = |open: &Open| open.tag != Tag::Table && (open.tag != Tag::Cell || tag == Tag::Row);
        let matches = |open: &Open| open.name == key || matches!((open.tag, tag), (Tag::Heading(_), Tag::Heading(_)));
        let found = self.open.iter().rposition(|open| matches(open) || (tag != Tag::Table && !in_reach(open)));
        let Some(depth) = found.filter(|&depth| matches(&self.open[depth])) else { return };
        if tag.is_block() || tag.hides_content() || !self.open[depth..].iter().any(|open| open.tag.is_block()) {
            return self.open.truncate(depth);
        }
        // `<b><p>x</b>y</p>`: the blocks stay open, but lose what the inline element gave them.
        self.open.remove(depth);
        for open in &mut self.open[depth..] {
            open.context.link = open.context.link.filter(|_| tag != Tag::Anchor);
            open.context.emphasis &= tag != Tag::Emphasis;
        }
    }

    fn add_link(&mut self, token: &TagToken, attribute: &str) -> Option<usize> {
        let href = token.get(attribute).filter(|_| self.layout.links.len() < MAX_ELEMENTS)?.trim();
        let (href, fragment) = href.split_once('#').unwrap_or((href, ""));
        self.layout.links.push(RawLink {
            href: href.to_owned(),
            has_fragment: !fragment.is_empty(),
            text: 0..0,
            label: token.get("title").or_else(|| token.get("alt")).unwrap_or_default().to_owned(),
            nofollow: token.lists("rel", "nofollow"),
        });
        Some(self.layout.links.len() - 1)
    }

    fn add_image(&mut self, token: &TagToken) {
        let Some(alt) = token.get("alt").map(str::trim).filter(|alt| !alt.is_empty()) else { return };
        if let Some(link) = self.context().link.map(|link| &mut self.layout.links[link])
            && link.label.is_empty()
        {
            alt.clone_into(&mut link.label);
        }
        let block = self.layout.blocks.len() - usize::from(self.in_block);
        self.layout.images.push(Image { alt: alt.to_owned(), block });
    }

    pub fn text(&mut self, bytes: &[u8]) {
        let context = self.context();
        match self.raw_text {
            None if context.unread => self.layout.forms.text(bytes),
            None if context.concealed => self.layout.concealed.push_str(String::from_utf8_lossy(bytes).trim()),
            None if self.is_permalink_mark(bytes, context) => {}
            // The tokenizer was given UTF-8, and cuts it only at ASCII.
            None => self.visible_text(simdutf8::basic::from_utf8(bytes).unwrap_or_default(), context),
            Some(RawText::Title) => drop(self.layout.head.title.get_or_insert(String::from_utf8_lossy(bytes).into())),
            Some(RawText::Script { is_data }) => self.layout.head.add_script(bytes, is_data),
            Some(RawText::Dropped) => {}
        }
    }

    /// Manuals follow each heading with a sign that links to it.
    fn is_permalink_mark(&self, text: &[u8], context: Context) -> bool {
        context.link.map(|link| &self.layout.links[link]).is_some_and(|link| {
            link.has_fragment
                && link.text.is_empty()
                && ["¶", "§", "#", "🔗", "\u{200b}"].iter().any(|mark| mark.as_bytes() == text.trim_ascii())
        })
    }
}
