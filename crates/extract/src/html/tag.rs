//! The HTML elements that matter to reading a page, and how they nest.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tag {
    // Blocks.
    Article,
    Aside,
    Cell,
    Definition,
    Division,
    Figure,
    Footer,
    Form,
    Header,
    Heading(u8),
    Item,
    List,
    Main,
    Nav,
    Paragraph,
    Preformatted,
    Quote,
    Row,
    Section,
    Table,
    // Within a line.
    Anchor,
    Control,
    Emphasis,
    Inline,
    Time,
    // Elements whose content is not the page's text.
    Graphic,
    Option,
    Raw,
    Script,
    Select,
    Template,
    Title,
    // Elements without content.
    Area,
    Base,
    Break,
    Frame,
    Image,
    Input,
    Link,
    Meta,
    /// Void elements of no interest, and `html`, `head` and `body`, whose tags real pages repeat and misplace.
    Ignored,
}

impl Tag {
    pub fn named(name: &[u8]) -> Self {
        match name {
            b"span" | b"code" => Self::Inline,
            b"a" => Self::Anchor,
            b"p" => Self::Paragraph,
            b"div" | b"center" | b"address" | b"fieldset" | b"legend" | b"details" | b"summary" | b"caption"
            | b"hgroup" | b"marquee" | b"dialog" => Self::Division,
            b"li" => Self::Item,
            b"td" | b"th" => Self::Cell,
            b"tr" => Self::Row,
            b"table" => Self::Table,
            b"ul" | b"ol" | b"dl" | b"menu" | b"dir" => Self::List,
            b"dt" | b"dd" => Self::Definition,
            b"b" | b"strong" | b"em" | b"mark" => Self::Emphasis,
            [b'h', level @ b'1'..=b'6'] => Self::Heading(level - b'0'),
            b"article" => Self::Article,
            b"aside" => Self::Aside,
            b"figure" | b"figcaption" => Self::Figure,
            b"footer" => Self::Footer,
            b"form" => Self::Form,
            b"header" => Self::Header,
            b"main" => Self::Main,
            b"nav" => Self::Nav,
            b"pre" => Self::Preformatted,
            b"blockquote" => Self::Quote,
            b"section" => Self::Section,
            b"button" | b"label" => Self::Control,
            b"time" => Self::Time,
            b"svg" | b"canvas" | b"video" | b"audio" | b"rt" | b"rp" => Self::Graphic,
            b"option" => Self::Option,
            b"style" | b"noscript" | b"noembed" | b"noframes" | b"textarea" => Self::Raw,
            b"script" => Self::Script,
            b"select" | b"datalist" => Self::Select,
            b"template" => Self::Template,
            b"title" => Self::Title,
            b"area" => Self::Area,
            b"base" => Self::Base,
            b"br" | b"hr" => Self::Break,
            b"frame" | b"iframe" => Self::Frame,
            b"img" => Self::Image,
            b"input" => Self::Input,
            b"link" => Self::Link,
            b"meta" => Self::Meta,
            b"html" | b"head" | b"body" | b"tbody" | b"thead" | b"tfoot" | b"col" | b"colgroup" | b"wbr"
            | b"source" | b"track" | b"embed" | b"param" | b"optgroup" => Self::Ignored,
            _ if name.contains(&b'-') => Self::Division,
            _ => Self::Inline,
        }
    }

    pub fn is_block(self) -> bool {
        use Tag::*;
        matches!(
            self,
            Article
                | Aside
                | Cell
                | Definition
                | Division
                | Figure
                | Footer
                | Form
                | Header
                | Heading(_)
                | Item
                | List
                | Main
                | Nav
                | Paragraph
                | Preformatted
                | Quote
                | Row
                | Section
                | Table
        )
    }

    pub fn hides_content(self) -> bool {
        matches!(self, Self::Graphic | Self::Option | Self::Select | Self::Template)
    }

    /// Whether starting this element ends an open one whose end tag was left out.
    pub fn ends(self, open: Self) -> bool {
        use Tag::*;
        match (self, open) {
            (_, Paragraph) => self.is_block(),
            (Row, Cell) | (Heading(_), Heading(_)) => true,
            _ => self == open && matches!(self, Item | Definition | Cell | Row | Option | Anchor),
        }
    }

    /// Whether the search for an element that this one ends may go on past `open`.
    pub fn looks_past(self, open: Self) -> bool {
        match self {
            Self::Cell => !matches!(open, Self::Row | Self::Table),
            Self::Row => open != Self::Table,
            Self::Item | Self::Definition => !matches!(open, Self::List | Self::Cell | Self::Table),
            Self::Option => open != Self::Select,
            _ => !open.is_block(),
        }
    }
}
