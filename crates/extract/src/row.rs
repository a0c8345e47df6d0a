//! A page given as one line of JSON.

use std::borrow::Cow;

use serde::Deserialize;
use souluo_model::{Field, Format, Link, PageUrl};

use crate::document::MAX_LINKS;
use crate::tidy::{MAX_TITLE_CHARACTERS, one_line};
use crate::{Document, date, html};

#[derive(Debug, Deserialize)]
#[serde(expecting = "an object with `url`, then `html` or `title` and `text`")]
pub struct Row<'a> {
    #[serde(borrow)]
    url: Cow<'a, str>,
    html: Option<String>,
    title: Option<String>,
    text: Option<String>,
    published: Option<String>,
    links: Option<Vec<String>>,
    private: Option<bool>,
    internal: Option<bool>,
}

/// One line of JSON Lines. It may start with a byte order mark, as where files were joined.
pub fn json_line<'a, T: Deserialize<'a>>(line: &'a str) -> Result<T, String> {
    serde_json::from_str(line.trim_start_matches('\u{feff}')).map_err(|error| {
        // The caller knows the line in the file; serde would call it line 1.
        let what = error.to_string().replace(" at line 1 column ", " at column ");
        let is_no_object = !error.is_data() || line.trim_start().starts_with(['[', '"']);
        if is_no_object {
            what + "; write one whole JSON object a line, with plain quotes, colons and commas"
        } else {
            what
        }
    })
}

impl<'a> Row<'a> {
    pub fn parse(line: &'a [u8]) -> Result<Self, String> {
        // UTF-16 without a byte order mark can be valid UTF-8, but starts with a zero byte or has one second.
        let text = simdutf8::basic::from_utf8(line).ok().filter(|_| !line.iter().take(2).any(|&byte| byte == 0));
        json_line(text.ok_or("it is not UTF-8: save the file as UTF-8")?)
    }

    pub fn url(&self) -> Result<PageUrl, String> {
        PageUrl::parse(&self.url).map_err(|why| format!("`url` {:?} is not a URL: {why}", one_line(&self.url, 80)))
    }

    pub fn is_private(&self) -> bool {
        self.private == Some(true)
    }

    pub fn is_internal(&self) -> bool {
        self.internal == Some(true)
    }

    pub(crate) fn into_html(self) -> Option<String> {
        self.html.filter(|html| !html.trim().is_empty())
    }

    pub fn read(&self, url: &PageUrl) -> Result<Document, String> {
        let given = |text: &'_ Option<String>| text.as_deref().is_some_and(|text| !text.trim().is_empty());
        let mut document = match &self.html {
            Some(markup) if given(&self.html) => html::read(markup, url, encoding_rs::UTF_8),
            _ => self.plain_document(),
        };
        if given(&self.title) {
            document.title = one_line(self.title.as_deref().unwrap_or_default(), MAX_TITLE_CHARACTERS);
        }
        if let Some(stated) = self.published.as_ref().filter(|_| given(&self.published)) {
            let unclear =
                || format!("`published` {:?} is not a clear date: write it as 2024-03-05", one_line(stated, 40));
            document.published = Some(date::parse(stated).ok_or_else(unclear)?);
        }
        let mut linked: foldhash::HashSet<_> = document.links.iter().map(|link| link.url.id()).collect();
        let targets = self.links.iter().flatten().take(MAX_LINKS).filter_map(|target| url.join(target).ok());
        document.links.extend(targets.filter(|target| linked.insert(target.id())).map(Link::bare));
        Ok(document)
    }

    fn plain_document(&self) -> Document {
        let mut document = Document::new(Format::Html);
        for line in self.text.as_deref().unwrap_or_default().lines() {
            if line.contains(char::is_control) {
                document.content.push_line(Field::Body, line.replace(char::is_control, " ").trim());
            } else {
                document.content.push_line(Field::Body, line.trim());
            }
        }
        document
    }
}
