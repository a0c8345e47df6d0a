//! An index that goes with its test, and pages to put in it.

use std::collections::BTreeSet;
use std::sync::Arc;

use souluo_index::{Condition, Entry, Generation, Index, PageText, RemoteSettings, Snapshot};
use souluo_model::{Field, Format, MarkedText, PageId, PageUrl, Timestamp};
use souluo_testkit::TestIndex;
use souluo_text::Analyzer;

pub struct Place {
    pub index: Index,
    pub remote: Option<TestIndex>,
    _folder: tempfile::TempDir,
}

impl Place {
    pub fn new() -> Self {
        let (folder, remote) = (tempfile::tempdir().unwrap(), TestIndex::fresh());
        let sharded = |url| RemoteSettings { shards: 2.try_into().ok(), ..settings(url) };
        let index = remote.as_ref().map(|remote| Index::remote(&sharded(&remote.url)).unwrap());
        Self { index: index.unwrap_or_else(|| Index::in_folder(folder.path())), remote, _folder: folder }
    }

    pub fn current(&self) -> Generation {
        self.index.current().unwrap().unwrap_or_else(|| {
            let generation = self.index.create().unwrap();
            generation.make_current().unwrap();
            generation
        })
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot::open(&self.current(), Arc::default(), None).unwrap()
    }
}

pub fn settings(urls: &str) -> RemoteSettings {
    RemoteSettings { urls: urls.to_owned(), ..RemoteSettings::default() }
}

pub fn url(name: &str) -> PageUrl {
    PageUrl::parse(&format!("http://{name}")).unwrap()
}

pub fn page(name: &str, title: &str, body: &str) -> Entry {
    page_with(name, title, body, |_| {})
}

pub fn page_with(name: &str, title: &str, body: &str, change: impl FnOnce(&mut PageText)) -> Entry {
    let mut content = MarkedText::default();
    body.lines().for_each(|line| content.push_line(Field::Body, line));
    let mut text = PageText {
        url: &url(name),
        title,
        title_rest: "",
        category: "",
        description: "",
        content: &content,
        format: Format::Html,
        published: None,
        fetched: Timestamp(0),
        is_private: false,
        is_internal: false,
        noarchive: false,
        nosnippet: false,
    };
    change(&mut text);
    Entry::of_page(&mut Analyzer::default(), &text)
}

pub fn found(snapshot: &Snapshot, condition: Condition) -> BTreeSet<PageId> {
    let mut pages = BTreeSet::new();
    snapshot.each_meeting(&condition, |candidate| assert!(pages.insert(candidate.page))).unwrap();
    pages
}

/// Of all pages, in order.
pub fn titles(snapshot: &Snapshot) -> Vec<String> {
    let mut titles = Vec::new();
    snapshot
        .each_heading(&Condition::All(Vec::new()), usize::MAX, |page| titles.push(page.title.into_owned()))
        .unwrap();
    titles.sort();
    titles
}
