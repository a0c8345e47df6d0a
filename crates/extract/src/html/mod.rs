//! HTML in one pass: tokens become a flat [`layout::Layout`], from which the document's parts are judged.

mod builder;
mod forms;
mod head;
mod hints;
mod kind;
mod layout;
mod links;
mod main_text;
mod marking;
mod published;
mod style;
mod tag;
mod title;
mod tokens;

use encoding_rs::Encoding;
pub use main_text::training;
use souluo_model::{Format, Language, PageUrl};
pub use title::ends as title_ends;

use crate::tidy::{MAX_CATEGORY_CHARACTERS, MAX_DESCRIPTION_CHARACTERS, MAX_TITLE_CHARACTERS, one_line};
use crate::{Barrier, Document};

/// `encoding` is the one that the page came in: its links' queries are sent in it.
pub fn read(markup: &str, url: &PageUrl, encoding: &'static Encoding) -> Document {
    let layout = tokens::parse(markup);
    let naming = title::Naming::of(&layout, url);
    let roles = main_text::judge(&layout, &naming, url);
    let resolver = links::Resolver::new(url, layout.head.base.as_deref(), encoding);
    let description = ["description", "og:description"].into_iter().find_map(|name| layout.head.meta(name));
    let published = published::find(&layout, &roles, naming.headline, url);
    let mut document = Document {
        format: Format::Html,
        title: one_line(naming.title, MAX_TITLE_CHARACTERS),
        title_rest: one_line(&naming.rest, MAX_TITLE_CHARACTERS),
        headline: one_line(
            naming.headline.map_or("", |block| layout.text_of(&layout.blocks[block])),
            MAX_TITLE_CHARACTERS,
        ),
        category: one_line(title::category(&layout, &naming), MAX_CATEGORY_CHARACTERS),
        language: Language::Unknown,
        lacks_text: None,
        concealed: one_line(&layout.concealed, MAX_DESCRIPTION_CHARACTERS),
        description: one_line(description.unwrap_or_default(), MAX_DESCRIPTION_CHARACTERS),
        content: marking::mark(&layout, &roles, url.is_home()),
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
