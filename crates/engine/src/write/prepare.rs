//! The work on a page that needs no shared state, and so runs on every core: reading, analysing, compressing.

use std::panic::{AssertUnwindSafe, catch_unwind};

use souluo_extract::{Context, Document, Outline, Repeated};
use souluo_index::{Entry, PageText};
use souluo_model::{Capture, CaptureKind, Cause, PageId, PageUrl, Reason};
use souluo_signals::{Sketch, Template, stuffing};
use souluo_store::warc::{Digest, Encoder};
use souluo_store::{Archive, Location, PackedLinks, Page, Prints, Stored};
use souluo_text::{Analyzer, Gap};

use super::converter;
use super::templates::{Templates, judge};

/// Header values are kept up to this length. Real ones are far shorter.
const LONGEST_VALUE: usize = 300;

/// A capture, ready to be written.
pub struct Prepared {
    pub record: Vec<u8>,
    /// What the server sent, if `record` holds what a browser made of it.
    pub original_record: Option<Vec<u8>>,
    /// Its location is not known yet.
    pub stored: Stored,
    pub links: PackedLinks,
    /// `None` for a page that is archived but not indexed; `exclusion` then says why.
    pub indexed: Option<Indexed>,
    pub exclusion: Option<Cause>,
    pub target: Option<PageId>,
}

/// A page as it is indexed: without its site's template.
pub struct Indexed {
    pub entry: Entry,
    pub prints: Prints,
}

/// Reads any capture, a binary document in a child process.
pub fn read(capture: &Capture, link_text: &str) -> Result<Document, Cause> {
    souluo_extract::read_with(capture, &Context { link_text, convert: &converter::convert })
}

/// Also gives the text of a binary document as its parser wrote it, with the tabs between cells.
pub fn read_with_source(capture: &Capture, link_text: &str) -> Result<(Document, Option<String>), Cause> {
    let source = std::cell::Cell::new(None);
    let convert = |file: &[u8]| {
        converter::convert(file).inspect(|outcome| source.set(outcome.as_ref().ok().map(|done| done.text.clone())))
    };
    Ok((souluo_extract::read_with(capture, &Context { link_text, convert: &convert })?, source.take()))
}

/// One per thread.
#[derive(Default)]
pub struct Preparer {
    pub analyzer: Analyzer,
    pub encoder: Encoder,
}

impl Preparer {
    /// Runs `work`. A bug that one page brings out costs that page, and not the crawl.
    pub fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Cause>) -> Result<T, Cause> {
        catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|_| {
            *self = Self::default();
            Err(Reason::Unreadable.because("reading it met a bug in Souluo"))
        })
    }

    /// Takes the site's template out of `document`.
    pub fn page(
        &mut self,
        capture: &Capture,
        digest: Digest,
        document: &mut Document,
        templates: &Templates,
    ) -> Prepared {
        if let Some(target) = &document.redirect {
            return self.redirect(capture, digest, target);
        }
        let mut prepared = self.unindexed(capture, digest, Reason::Noindex.into());
        prepared.links = PackedLinks::new(&document.links);
        prepared.stored.title.clone_from(&document.title);
        prepared.stored.published = document.published;
        prepared.stored.canonical = document.canonical.as_ref().map(PageUrl::id);
        prepared.stored.noarchive = document.directives.forbids_copy();
        if !document.directives.noindex {
            prepared.stored.fingerprint = document.fingerprint();
            let outline = Outline::of(document);
            let content = prepared.stored.fingerprint.unwrap_or(capture.url.id().0);
            let template = templates.observe(&capture.url, content, &outline.parts());
            (prepared.indexed, prepared.exclusion) = (Some(self.index(capture, document, &outline, &template)), None);
        }
        prepared
    }

    pub fn redirect(&mut self, capture: &Capture, digest: Digest, target: &PageUrl) -> Prepared {
        let mut prepared = self.unindexed(capture, digest, Reason::Redirected.because(format!("to {target}")));
        prepared.target = Some(target.id());
        prepared
    }

    pub fn unindexed(&mut self, capture: &Capture, digest: Digest, exclusion: Cause) -> Prepared {
        let header = |name| capture.headers.get(name).filter(|value| value.len() <= LONGEST_VALUE).map(str::to_owned);
        let is_rendered = capture.kind == CaptureKind::Conversion;
        Prepared {
            record: self.record(capture, digest),
            original_record: None,
            stored: Stored {
                fetched: capture.fetched,
                location: Location::default(),
                ip: capture.ip,
                content_type: header("content-type").unwrap_or_default(),
                size: capture.body.len() as u64,
                last_modified: header("last-modified").filter(|_| !is_rendered && capture.status == 200),
                etag: header("etag").filter(|_| !is_rendered && capture.status == 200),
                digest: version_of(capture, digest),
                fingerprint: None,
                title: String::new(),
                published: None,
                canonical: None,
                is_private: capture.is_private,
                noarchive: false,
                is_rendered,
            },
            links: PackedLinks::default(),
            indexed: None,
            exclusion: Some(exclusion),
            target: None,
        }
    }

    pub fn record(&mut self, capture: &Capture, digest: Digest) -> Vec<u8> {
        self.encoder.encode(capture, digest)
    }

    /// Reads a stored page again.
    pub fn reread(
        &mut self,
        page: &Page,
        archive: &Archive,
        templates: &Templates,
    ) -> crate::Result<Result<Indexed, Cause>> {
        let Some(stored) = &page.stored else { return Ok(Err(Reason::NotFound.into())) };
        let capture = match archive.read(stored.location) {
            // The page is not at fault, and must not drop out of the index.
            Err(error) if error.is_of_service() => return Err(error.into()),
            read => read.map_err(|error| Reason::Unreadable.because(error)),
        };
        Ok(self.guarded(|preparer| {
            let capture = capture?;
            let mut document = read(&capture, page.link_text())?;
            let outline = Outline::of(&document);
            Ok(preparer.index(&capture, &mut document, &outline, &templates.get(page.url.site())))
        }))
    }

    fn index(&mut self, capture: &Capture, document: &mut Document, outline: &Outline, template: &Template) -> Indexed {
        let (url, parts) = (&capture.url, outline.parts());
        let verdict = |part| judge(template, url.id(), part);
        outline.remove_template(document, verdict);
        let Document { title, title_rest, category, description, content, format, published, .. } = &*document;
        let (fetched, is_private) = (capture.fetched, capture.is_private);
        let text = PageText {
            url,
            title,
            title_rest,
            category,
            description,
            content,
            format: *format,
            published: *published,
            fetched,
            is_private,
            is_internal: capture.is_internal(),
            noarchive: document.directives.forbids_copy(),
            nosnippet: document.directives.nosnippet,
        };
        let entry = Entry::of_page(&mut self.analyzer, &text);
        let units = entry.record().main_units().map(|(unit, gap)| (unit, gap >= Gap::Punctuation));
        let sketch = Sketch::new(title, &mut content.main_runs(), units).to_bytes();
        let [removed, kept] = [Repeated::Yes, Repeated::KeptHere]
            .map(|wanted| parts.iter().copied().filter(|&part| verdict(part) == wanted).collect());
        let units = (entry.record().units() - entry.record().content_start) as u32;
        let findings = stuffing(&format!("{title} {title_rest}"), content, &document.concealed);
        Indexed { entry, prints: Prints { sketch, parts, removed, kept, is_home: url.is_home(), units, findings } }
    }
}

/// Equal for two captures only if reading them gives the same: the body, and the headers that change its meaning.
pub fn version_of(capture: &Capture, digest: Digest) -> u64 {
    let mut meaning = vec![u8::from(capture.is_private), (capture.status / 100) as u8];
    for name in ["content-type", "x-robots-tag", "location"] {
        capture.headers.all(name).for_each(|value| meaning.extend(value));
    }
    digest.short() ^ Digest::of(&meaning).short()
}
