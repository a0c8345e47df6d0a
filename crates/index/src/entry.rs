//! A page, or the links to it, analysed once into everything that the index keeps.

use souluo_model::{Anchor, Field, Format, MarkedText, PageId, PageUrl, Published, Timestamp};
use souluo_text::Analyzer;

use crate::counter::{Counter, Terms};
use crate::record::{Facts, Record, build};
use crate::terms::{List, Shelf};

/// Names an entry. Anchor text is an entry apart, because it changes without its page and is far smaller.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    Page(PageId),
    Anchors(PageId),
}

impl Key {
    pub(crate) fn term(self) -> String {
        match self {
            Self::Page(page) => format!("p{page}"),
            Self::Anchors(page) => format!("a{page}"),
        }
    }
}

pub struct PageText<'a> {
    pub url: &'a PageUrl,
    pub title: &'a str,
    /// The names of the site and section, which the stated title has too. They count like the URL's words.
    pub title_rest: &'a str,
    pub category: &'a str,
    pub description: &'a str,
    pub content: &'a MarkedText,
    pub format: Format,
    pub published: Option<Published>,
    pub fetched: Timestamp,
    /// Shown only to searchers with a token.
    pub is_private: bool,
    /// From a private address or a local folder.
    pub is_internal: bool,
    /// Whether the page forbids showing a stored copy.
    pub noarchive: bool,
    /// Whether it forbids showing a passage.
    pub nosnippet: bool,
}

pub struct Entry {
    pub(crate) key: Key,
    pub(crate) terms: Terms,
    pub(crate) record: Vec<u8>,
}

impl Entry {
    pub fn of_page(analyzer: &mut Analyzer, page: &PageText) -> Self {
        let mut text = MarkedText::with_capacity(page.content.as_str().len() + 512);
        text.push_line(Field::Title, page.title);
        text.push_line(Field::Url, page.title_rest);
        text.push_line(Field::Url, &url_words(page.url));
        text.push_line(Field::Description, page.description);
        text.append(page.content);

        let analysis = analyzer.analyze(text.as_str());
        let units_before = |bytes: usize| analysis.tokens.partition_point(|token| (token.start as usize) < bytes);
        let (title_units, mut counter) = (units_before(page.title.len()), Counter::new(analysis.tokens.len()));
        let is_front_page = front_page_share(page.url.as_str()) > 0.0;
        let name_units = if is_front_page { units_before(page.title.len() + 1 + page.title_rest.len()) } else { 0 };
        counter.add_text(&analysis);
        counter.add_short_run(List::TitleUnits, &analysis, &analysis.tokens[..title_units]);
        counter.add_title(&analysis, title_units, name_units);
        let runs = text.runs().map(|(field, run)| (field.code(), run.len()));
        let record = build(&analysis, text.as_str(), runs, &Facts::of(page));

        // Slashes and dots are all alike in a URL, so nothing may break a phrase here.
        let url = analyzer.analyze(&page.url.readable().replace('\n', " "));
        counter.add_short_run(List::UrlUnits, &url, url.tokens);
        add_tags(page, &mut counter);
        Self { key: Key::Page(page.url.id()), terms: counter.finish(), record }
    }

    pub fn of_anchors(analyzer: &mut Analyzer, page: PageId, anchors: &[Anchor]) -> Self {
        let text: String = anchors.iter().flat_map(|anchor| [&anchor.text, "\n"]).collect();
        let mut counter = Counter::new(0);
        for anchor in anchors {
            counter.add_anchor(&analyzer.analyze(&anchor.text), 1 + u32::from(strength(anchor)));
        }
        let runs = anchors.iter().map(|anchor| (strength(anchor), anchor.text.len() + 1));
        let record = build(&analyzer.analyze(&text), &text, runs, &Facts::of_anchors(page));
        Self { key: Key::Anchors(page), terms: counter.finish(), record }
    }

    pub fn record(&self) -> Record<'_> {
        Record::parse(&self.record).expect("it was just built")
    }

    pub(crate) fn bytes(&self) -> usize {
        self.record.len() + self.terms.bytes()
    }
}

fn add_tags(page: &PageText, counter: &mut Counter) {
    let host = page.url.host();
    let parents =
        host.match_indices('.').map(|(dot, _)| &host[dot + 1..]).filter(|_| page.url.as_url().domain().is_some());
    let others = [
        Some(format_tag(page.format.name())),
        page.is_private.then(|| PRIVATE_TAG.to_owned()),
        (!page.category.is_empty()).then(|| category_tag(page.category)),
    ];
    for tag in [host].into_iter().chain(parents).map(site_tag).chain(others.into_iter().flatten()) {
        counter.add_tag(&tag, None);
    }
    if page.is_internal {
        let url = page.url.as_str();
        let folders = url.match_indices('/').map(|(slash, _)| &url[..=slash]).filter(|_| page.url.is_file());
        folders.chain([host]).map(Some).chain([None]).for_each(|place| counter.add_tag(&internal_tag(place), None));
    }
    if !page.is_private && (1..=LONGEST_COMPLETION).contains(&page.title.len()) {
        let shorter = Some(unnumbered(page.title)).filter(|shorter| shorter.len() < page.title.len());
        [page.title]
            .into_iter()
            .chain(shorter)
            .for_each(|title| counter.add_tag(&title_tag(title), Some(Shelf::Titles)));
    }
}

pub(crate) const PRIVATE_TAG: &str = "private";

/// 1 for the home page of a site, a half for that of a section, and 0 for other pages.
pub fn front_page_share(url: &str) -> f32 {
    let path = url.splitn(4, '/').nth(3).unwrap_or_default();
    let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
    match folder {
        _ if !PageUrl::is_index_name(file) || folder.contains('/') => 0.0,
        "" => 1.0,
        _ => 0.5,
    }
}

/// The title term that only a front page has, for each word of its name. Its own articles would else crowd it out.
pub fn front_page_term(word: &str) -> String {
    format!("/{word}")
}

/// In bytes. A longer title is not offered as a completion.
const LONGEST_COMPLETION: usize = 200;

/// The title without a number such as `14.2.`, `Chapter 8.` or `第 4 章`, which nobody types.
pub fn unnumbered(title: &str) -> &str {
    let is_number = |character: char| character.is_ascii_digit() || " .一二三四五六七八九十".contains(character);
    let of_chapter = || title.strip_prefix('第')?.trim_start_matches(is_number).strip_prefix(['章', '节', '節']);
    let of_section = || {
        let (number, rest) = title.trim_start_matches("Chapter").trim_start().split_once(char::is_whitespace)?;
        (number.ends_with('.') && number.chars().all(is_number)).then_some(rest)
    };
    of_chapter().or_else(of_section).map(str::trim_start).filter(|rest| !rest.is_empty()).unwrap_or(title)
}

pub(crate) fn title_tag(title: &str) -> String {
    text_tag("title", title)
}

pub(crate) fn category_tag(category: &str) -> String {
    text_tag("category", category)
}

fn text_tag(kind: &str, text: &str) -> String {
    format!("{kind}:{}", souluo_text::fold_query(text))
}

pub(crate) fn site_tag(host: &str) -> String {
    format!("site:{host}")
}

pub(crate) fn internal_tag(place: Option<&str>) -> String {
    place.map_or_else(|| "internal".to_owned(), |place| format!("internal:{place}"))
}

pub(crate) fn format_tag(format: &str) -> String {
    format!("type:{format}")
}

/// From 0 to 7. It grows with the logarithm of the links, and a site's own links alone reach 2.
fn strength(anchor: &Anchor) -> u8 {
    let own = anchor.internal.max(1).ilog(4).min(2);
    let others = anchor.external.checked_ilog2().map_or(0, |doublings| 1 + doublings);
    (own + others).min(7) as u8
}

/// The parts of a URL that someone chose. `www` and `.html` are on every page, and so is a local folder's path.
fn url_words(url: &PageUrl) -> String {
    let readable = url.readable();
    let rest = readable.get(url.origin().len()..).unwrap_or_default();
    let rest = if url.is_file() { &rest[rest.rfind('/').unwrap_or(0)..] } else { rest };
    let rest = url.extension().and_then(|extension| rest.strip_suffix(&format!(".{extension}"))).unwrap_or(rest);
    let host = url.as_url().domain().unwrap_or_default();
    format!("{} {}", host.strip_prefix("www.").unwrap_or(host), rest.replace('/', " "))
}
