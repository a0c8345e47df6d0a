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
        Pdf = 3 "pdf",
        Doc = 4 "doc",
        Docx = 5 "docx",
        Xls = 6 "xls",
        Xlsx = 7 "xlsx",
        Ppt = 8 "ppt",
        Pptx = 9 "pptx",
        Rtf = 10 "rtf",
        Odt = 11 "odt",
        Ods = 12 "ods",
        Odp = 13 "odp",
        Ofd = 14 "ofd",
        Wps = 15 "wps",
        Et = 16 "et",
        Dps = 17 "dps",
    }
}

/// What a parser made of a binary document.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Converted {
    pub format: Format,
    /// From the file's properties, where it is often nonsense.
    pub title: String,
    pub text: String,
    /// Why there is no text, if the file is sound but yields none.
    pub lacks_text: Option<String>,
}

impl Converted {
    pub fn new(format: Format, title: String, text: String) -> Self {
        Self { format, title, text, lacks_text: None }
    }

    pub fn without_text(format: Format, why: &str) -> Self {
        Self { format, title: String::new(), text: String::new(), lacks_text: Some(why.to_owned()) }
    }
}

coded_enum! {
    pub enum Language {
        Unknown = 0 "und",
        Simplified = 1 "zh-Hans",
        Traditional = 2 "zh-Hant",
        English = 3 "en",
        Japanese = 4 "ja",
        Korean = 5 "ko",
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

    /// Each line, with the field at its start.
    pub fn lines(&self) -> impl Iterator<Item = (Field, &str)> {
        let (mut start, mut run) = (0, 0);
        self.text.split_terminator('\n').map(move |line| {
            run += self.runs[run + 1..].iter().take_while(|&&(next, _)| next <= start).count();
            start += line.len() + 1;
            (self.runs[run].1, line)
        })
    }

    /// The text without the lines for which `judge` says `None`. It may also give a line another field.
    pub fn edit_lines(&self, mut judge: impl FnMut(usize) -> Option<Option<Field>>) -> Self {
        let (mut edited, mut line) = (Self::with_capacity(self.text.len()), 0);
        let mut verdict = judge(line);
        for (field, piece) in
            self.runs().flat_map(|(field, run)| run.split_inclusive('\n').map(move |piece| (field, piece)))
        {
            if let Some(new_field) = verdict {
                edited.push(new_field.unwrap_or(field), piece);
            }
            if piece.ends_with('\n') {
                line += 1;
                verdict = judge(line);
            }
        }
        edited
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
