//! A small index in a temporary folder, or in OpenSearch if `SOULUO_TEST_INDEX` names a server.

use std::sync::Arc;

use souluo_index::{Entry, Index, PageText, RemoteSettings, Snapshot, Writer};
use souluo_model::{Anchor, Field, Format, MarkedText, PageUrl, Published, Standing, Standings, Timestamp};
use souluo_search::{Request, Results, Searcher};
use souluo_testkit::TestIndex;
use souluo_text::Analyzer;

#[derive(Clone, Default)]
pub struct Page {
    pub url: String,
    pub title: String,
    pub description: String,
    pub content: MarkedText,
    pub published: Option<Published>,
    pub anchors: Vec<Anchor>,
    pub authority: f32,
    pub copy_of: Option<String>,
}

/// `name` is a host, with or without a path.
pub fn page(name: &str, title: &str, body: &str) -> Page {
    let mut content = MarkedText::default();
    content.push_line(Field::Body, body);
    Page { url: url(name).to_string(), title: title.to_owned(), content, authority: 1.0, ..Page::default() }
}

fn url(name: &str) -> PageUrl {
    PageUrl::parse(&format!("http://{}", name.trim_start_matches("http://"))).unwrap()
}

pub struct Collection {
    pub searcher: Searcher,
    _place: (tempfile::TempDir, Option<TestIndex>),
}

impl Collection {
    pub fn of(pages: impl IntoIterator<Item = Page>) -> Self {
        Self::in_segments(pages, usize::MAX)
    }

    pub fn in_segments(pages: impl IntoIterator<Item = Page>, pages_per_segment: usize) -> Self {
        let (folder, remote) = (tempfile::tempdir().unwrap(), TestIndex::fresh());
        let settings = |remote: &TestIndex| RemoteSettings { urls: remote.url.clone(), ..RemoteSettings::default() };
        let index = remote.as_ref().map(|remote| Index::remote(&settings(remote)).unwrap());
        let generation = index.unwrap_or_else(|| Index::in_folder(folder.path())).create().unwrap();
        let (mut writer, mut analyzer, mut standings) =
            (Writer::open(&generation).unwrap(), Analyzer::default(), Vec::new());
        for (number, page) in (1..).zip(pages) {
            let Page { title, description, content, published, .. } = &page;
            let url = &url(&page.url);
            let text = PageText {
                noarchive: false,
                nosnippet: false,
                url,
                title,
                title_rest: "",
                category: "",
                description,
                content,
                format: Format::Html,
                published: *published,
                fetched: Timestamp(0),
                is_private: false,
                is_internal: false,
            };
            writer.delete(souluo_index::Key::Page(url.id()), 1).unwrap();
            writer.add(Entry::of_page(&mut analyzer, &text), 1).unwrap();
            if !page.anchors.is_empty() {
                writer.add(Entry::of_anchors(&mut analyzer, url.id(), &page.anchors), 1).unwrap();
            }
            let original = page.copy_of.as_deref().map_or(url.id(), |name| self::url(name).id());
            standings.retain(|standing: &Standing| standing.page != url.id());
            standings.push(Standing {
                page: url.id(),
                original,
                pagerank: 0.0,
                authority: page.authority,
                links: Default::default(),
                penalties: Default::default(),
            });
            if number % pages_per_segment == 0 {
                writer.commit(1).unwrap();
            }
        }
        writer.commit(1).unwrap();
        writer.close().unwrap();
        let snapshot = Snapshot::open(&generation, Arc::new(Standings::new(standings)), None).unwrap();
        Self { searcher: Searcher::new(snapshot, Arc::default(), 10), _place: (folder, remote) }
    }

    pub fn search(&self, query: &str) -> Results {
        self.searcher.search(&Request { limit: 100, ..Request::new(query) }).unwrap()
    }

    /// The hits' URLs, without `http://` or a final slash.
    pub fn names(&self, query: &str) -> Vec<String> {
        names(&self.search(query))
    }
}

pub fn names(results: &Results) -> Vec<String> {
    results.hits.iter().map(|hit| hit.url.trim_start_matches("http://").trim_end_matches('/').to_owned()).collect()
}

pub fn marked(pieces: Vec<(&str, bool)>) -> Vec<&str> {
    pieces.into_iter().filter(|(_, is_match)| *is_match).map(|(text, _)| text).collect()
}
