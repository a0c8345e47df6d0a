//! HTML in one pass: tokens become a flat [`layout::Layout`], from which the document's parts are judged.

mod builder;
mod forms;
mod head;
mod hints;
mod kind;
mod layout;
mod links;
mod main_text;
mod published;
mod tag;
mod tokens;

use encoding_rs::Encoding;
use souluo_model::{Format, PageUrl};

use crate::tidy::{MAX_DESCRIPTION_CHARACTERS, MAX_TITLE_CHARACTERS, one_line};
use crate::{Barrier, Document};

/// `encoding` is the one that the page came in: its links' queries are sent in it.
pub fn read(markup: &str, url: &PageUrl, encoding: &'static Encoding) -> Document {
    let layout = tokens::parse(markup);
    let roles = main_text::judge(&layout);
    let resolver = links::Resolver::new(url, layout.head.base.as_deref(), encoding);
    let description = ["description", "og:description"].into_iter().find_map(|name| layout.head.meta(name));
    let published = published::find(&layout, &roles);
    let mut document = Document {
        format: Format::Html,
        title: one_line(title(&layout), MAX_TITLE_CHARACTERS),
        description: one_line(description.unwrap_or_default(), MAX_DESCRIPTION_CHARACTERS),
        content: main_text::mark(&layout, &roles, url.is_home()),
        published,
        links: resolver.links(&layout),
        directives: layout.head.directives(),
        redirect: resolver.redirect(&layout),
        canonical: layout
            .head
            .canonical
            .as_deref()
            .and_then(|href| resolver.resolve(href))
            .filter(|target| target != url),
        feeds: layout.head.feeds.iter().filter_map(|href| resolver.resolve(href)).collect(),
        forms: layout.forms.finish(url, encoding, |action| resolver.resolve(action)),
        kind: kind::of(&layout, &roles, url, published.is_some()),
        barrier: None,
        has_scripts: layout.head.has_scripts,
    };
    document.barrier = Barrier::of(&document, url, layout.forms.has_password);
    document
}

fn title(layout: &layout::Layout) -> &str {
    let stated = layout.head.title.as_deref().filter(|title| !title.trim().is_empty());
    let heading = || layout.blocks.iter().filter(|block| block.heading > 0).min_by_key(|block| block.heading);
    stated
        .or_else(|| layout.head.meta("og:title"))
        .or_else(|| heading().map(|block| layout.text_of(block)))
        .unwrap_or("")
}
