//! A page's text, with the part that each stretch of it plays.

use crate::coded_enum;

coded_enum! {
    /// Where on a page some text stands. The code fits the three bits that a forward record has for it.
    pub enum Field {
        Title = 0 "title",
        Url = 1 "url",
        Description = 2 "description",
        Heading = 3 "heading",
        Emphasis = 4 "emphasis",
        Body = 5 "body",
        Alt = 6 "alt",
        /// Visible text outside the main content.
        Aside = 7 "aside",
    }
}

impl Field {
    pub const COUNT: usize = Self::ALL.len();

    pub fn is_main_text(self) -> bool {
        matches!(self, Self::Heading | Self::Emphasis | Self::Body)
    }
}

coded_enum! {
    /// The type of a file, as `filetype:` names it.
    pub enum Format {
        Html = 0 "html",
        Text = 1 "txt",
        Markdown = 2 "md",
    }
}

coded_enum! {
    /// What a page is for, which says how soon it is likely to change.
    pub enum PageKind {
        Home = 0 "home",
        List = 1 "list",
        News = 2 "news",
        Forum = 3 "forum",
        Article = 4 "article",
        Download = 5 "download",
    }
}

/// Lines of text, divided into runs that each have a field.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct MarkedText {
    text: String,
    /// Where each run starts, in bytes.
    runs: Vec<(usize, Field)>,
}

impl MarkedText {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), runs: Vec::new() }
    }

    /// Continues the current line.
    pub fn push(&mut self, field: Field, text: &str) {
        if !text.is_empty() && self.runs.last().is_none_or(|&(_, last)| last != field) {
            self.runs.push((self.text.len(), field));
        }
        self.text.push_str(text);
    }

    pub fn end_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }

    pub fn push_line(&mut self, field: Field, text: &str) {
        self.push(field, text);
        self.end_line();
    }

    pub fn append(&mut self, other: &Self) {
        other.runs().for_each(|(field, text)| self.push(field, text));
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn runs(&self) -> impl Iterator<Item = (Field, &str)> {
        let ends = self.runs.iter().skip(1).map(|&(start, _)| start).chain([self.text.len()]);
        self.runs.iter().zip(ends).map(|(&(start, field), end)| (field, &self.text[start..end]))
    }

    pub fn main_runs(&self) -> impl Iterator<Item = &str> {
        self.runs().filter(|(field, _)| field.is_main_text()).map(|(_, text)| text)
    }

    /// The page's own content, a block a line.
    pub fn main_text(&self) -> String {
        let mut text: String = self.main_runs().collect();
        text.truncate(text.trim_end().len());
        text
    }
}
