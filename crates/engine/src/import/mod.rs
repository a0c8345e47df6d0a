//! `import`: WARC files, JSON Lines and folders go the same way as crawled pages. Bad records cost only themselves.

mod sources;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use souluo_crawl::{Fetched, Removals};
use souluo_extract::{ROW_MEDIA_TYPE, Row};
use souluo_model::{Capture, CaptureKind, Cause, PageUrl, Reason, Timestamp};
use souluo_store::Page;
use souluo_store::warc::Digest;
use sources::{Item, Place};

use crate::write::{Prepared, Preparer, Templates, Writer, in_order, read};
use crate::{Control, Error, Progress, Result};

const COMMIT_EVERY: Duration = Duration::from_secs(4);
/// Each commit of the index ends a segment, and few large segments are cheaper than many small ones.
const PUBLISH_EVERY: Duration = Duration::from_secs(30);
const MOST_PROBLEMS_LISTED: usize = 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ImportOrder {
    pub paths: Vec<PathBuf>,
    /// The address at which the files of a folder are published. Without it they keep their `file:` URLs.
    pub base_url: Option<PageUrl>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ImportReport {
    pub pages: u64,
    /// Pages that were stored already, in the same or a newer version.
    pub known: u64,
    /// Sound records that are no pages: errors, images, redirects, pages marked `noindex`.
    pub other: u64,
    /// Pages that the operator has removed.
    pub removed: u64,
    pub problems: Problems,
}

/// Records that could not be used: the first few in full, and how many there were.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Problems {
    pub count: u64,
    first: Vec<String>,
}

impl Problems {
    pub(crate) fn add(&mut self, problem: String) {
        self.count += 1;
        self.first.extend((self.first.len() < MOST_PROBLEMS_LISTED).then_some(problem));
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        let unlisted = self.count - self.first.len() as u64;
        self.first.iter().cloned().chain((unlisted > 0).then(|| format!("and {unlisted} more")))
    }
}

impl ImportOrder {
    /// A path that gives its content only once.
    pub(crate) fn pipe(&self) -> Option<&PathBuf> {
        self.paths.iter().find(|path| !path.is_file() && !path.is_dir())
    }

    /// With absolute paths, which the running writer can open too. A mistyped path stops the import before it starts.
    pub(crate) fn checked(self) -> Result<Self> {
        let absolute = |path: &PathBuf| {
            path.metadata().and_then(|_| std::path::absolute(path)).map_err(|error| Error::file(path, error))
        };
        Ok(Self { paths: self.paths.iter().map(absolute).collect::<Result<_>>()?, ..self })
    }
}

enum Outcome {
    Ready { url: PageUrl, is_conversion: bool, prepared: Box<Prepared> },
    Other,
    Problem(String),
}

pub fn import(writer: &mut Writer, order: &ImportOrder, control: &Control) -> Result<ImportReport> {
    let mut report = ImportReport::default();
    let (mut committed, mut published) = (Instant::now(), Instant::now());
    let produce = |send: &mut dyn FnMut(Item, usize) -> bool| {
        sources::read_all(order, send);
        Ok(())
    };
    writer.expect_many_pages(true)?;
    let templates = std::sync::Arc::clone(&writer.templates);
    let removals = Removals::load(&writer.catalog)?;
    in_order(
        1,
        produce,
        |preparer, item| prepare(preparer, item, &templates),
        |outcome| {
            control.check()?;
            match outcome {
                Outcome::Ready { url, .. } if removals.covers(url.as_str()) => report.removed += 1,
                Outcome::Ready { url, is_conversion, prepared } => {
                    store(writer, url, is_conversion, *prepared, &mut report)?
                }
                Outcome::Other => report.other += 1,
                Outcome::Problem(problem) => report.problems.add(problem),
            }
            control.report(Progress::Importing { pages: report.pages });
            if published.elapsed() > PUBLISH_EVERY {
                writer.start_publishing()?;
                (committed, published) = (Instant::now(), Instant::now());
            } else if committed.elapsed() > COMMIT_EVERY {
                writer.commit()?;
                committed = Instant::now();
            }
            Ok(())
        },
    )?;
    writer.expect_many_pages(false)?;
    if writer.has_unlearnt()? {
        writer.learn(control)?;
    }
    writer.compact_if_due(control)?;
    Ok(report)
}

fn prepare(preparer: &mut Preparer, (place, content): Item, templates: &Templates) -> Outcome {
    let problem = |place: Place, what: &dyn std::fmt::Display| Outcome::Problem(format!("{place}: {what}"));
    let capture = match content {
        Ok(sources::Content::Capture(capture)) => *capture,
        Ok(sources::Content::Line(line)) => {
            match Row::parse(&line).and_then(|row| Ok((row.url()?, row.is_private(), row.is_internal()))) {
                Ok((url, is_private, is_internal)) => {
                    // An address that is not public marks it in the archive and the catalog, as it does a fetched page.
                    let ip = is_internal.then_some(std::net::Ipv4Addr::UNSPECIFIED.into());
                    Capture { is_private, ip, ..Capture::resource(url, ROW_MEDIA_TYPE, line, Timestamp::now()) }
                }
                Err(what) => return problem(place, &what),
            }
        }
        Err(what) => return problem(place, &what),
    };
    let (url, is_conversion) =
        (capture.url.clone(), capture.kind == CaptureKind::Conversion && capture.headers.media_type() == "text/plain");
    let prepared = preparer.guarded(|preparer| match Fetched::of(capture, false)? {
        Fetched::Redirect { capture, target } => Ok(preparer.redirect(&capture, Digest::of(&capture.body), &target)),
        Fetched::Content { capture, .. } => {
            Ok(preparer.page(&capture, Digest::of(&capture.body), &mut read(&capture, "")?, templates))
        }
        Fetched::Unchanged => Err(Reason::Refused.into()),
    });
    match prepared {
        // An archive may well hold a redirect to itself, which differed from its source in a tracking parameter.
        Ok(prepared) if prepared.target != Some(url.id()) => {
            Outcome::Ready { url, is_conversion, prepared: Box::new(prepared) }
        }
        Err(Cause { reason: Reason::Unreadable, detail }) => problem(place, &detail),
        Err(cause) if cause.reason == Reason::TooLarge => problem(place, &cause),
        _ => Outcome::Other,
    }
}

fn store(
    writer: &mut Writer,
    url: PageUrl,
    is_conversion: bool,
    prepared: Prepared,
    report: &mut ImportReport,
) -> Result<()> {
    let fetched = prepared.stored.fetched;
    let mut page = writer.catalog.page(url.id())?.unwrap_or_else(|| Page::new(url, fetched));
    // Bare text of the same fetch must not replace the page that it was made from.
    let is_superseded =
        |stored: &souluo_store::Stored| stored.fetched > fetched || (is_conversion && stored.fetched == fetched);
    if page.stored.as_ref().is_some_and(|stored| stored.digest == prepared.stored.digest || is_superseded(stored)) {
        report.known += 1;
        return Ok(());
    }
    *if prepared.indexed.is_some() { &mut report.pages } else { &mut report.other } += 1;
    page.first_seen = page.first_seen.min(fetched);
    writer.store(&mut page, prepared, Timestamp::now())?;
    Ok(writer.catalog.save_page(&page)?)
}
