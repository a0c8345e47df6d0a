//! Pages as the archive has them.

use souluo_extract::reading::Reading;
use souluo_extract::{Document, Marker};
use souluo_model::{Capture, Format, PageUrl, Timestamp};
use souluo_search::{Clearance, Hit, Source};
use souluo_store::Page;

use super::{Library, lock};
use crate::Result;

pub struct StoredPage {
    pub url: PageUrl,
    pub fetched: Timestamp,
    /// The least with which it may be shown.
    pub clearance: Clearance,
    /// Whether the page forbids showing a stored copy.
    pub noarchive: bool,
    pub document: Document,
    pub(crate) capture: Capture,
    /// The text of a binary document, as its parser wrote it.
    converted: Option<String>,
}

impl StoredPage {
    /// The main text, with its lists, tables and code.
    pub fn reading(&self) -> Reading {
        Reading::of(&self.capture, &self.document, self.converted.as_deref())
    }

    /// The whole page as markup that runs and loads nothing. `None` if it is no web page.
    pub fn inert_markup(&self, mark: &mut Marker) -> Option<String> {
        souluo_extract::inert_markup(&self.capture, mark).filter(|_| self.document.format == Format::Html)
    }
}

impl Library {
    /// `None` unless the page is searchable.
    pub fn stored_page(&self, url: &PageUrl) -> Result<Option<StoredPage>> {
        let page = lock(&self.catalog).page(url.id())?.filter(|page| page.status.is_searchable() && page.url == *url);
        let Some(mut page) = page else { return Ok(None) };
        let capture = self.engine.folder.archive().capture_of(&mut page)?.filter(|_| page.status.is_searchable());
        let Some((capture, stored)) = capture.zip(page.stored.as_ref()) else { return Ok(None) };
        let document = crate::write::read_with_source(&capture, page.link_text()).ok();
        crate::write::release_parsers();
        Ok(document.map(|(document, converted)| StoredPage {
            url: url.clone(),
            fetched: stored.fetched,
            clearance: self.clearance_for(&page),
            noarchive: stored.noarchive || document.directives.forbids_copy(),
            document: Document { title: stored.title.clone(), ..document },
            capture,
            converted,
        }))
    }

    /// The page whose link led to a file, if this searcher could find that page.
    pub(super) fn source_of(&self, hit: &Hit, clearance: Clearance) -> Result<Option<Source>> {
        if hit.format == Format::Html {
            return Ok(None);
        }
        let catalog = lock(&self.catalog);
        let Some(referral) = catalog.page(hit.page)?.and_then(|page| page.referral) else { return Ok(None) };
        let page = catalog.page(referral.page)?.filter(|page| page.status.is_searchable() && !page.url.is_file());
        let page = page.filter(|page| clearance >= self.clearance_for(page));
        Ok(page.and_then(|page| Some(Source { url: page.url.to_string(), title: page.stored?.title })))
    }

    fn clearance_for(&self, page: &Page) -> Clearance {
        let is_private = page.stored.as_ref().is_some_and(|stored| stored.is_private);
        Clearance::needed(is_private, page.is_withheld(self.searcher().publication()))
    }
}
