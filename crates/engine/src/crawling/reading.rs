//! Turns what was fetched into what the frontier and the writer need. Runs on every core.

use crossbeam_channel::Receiver;
use souluo_crawl::{Delivery, Fetched, Findings, Observation, Request};
use souluo_extract::{Barrier, Gist, Sitemap};
use souluo_model::{Capture, Cause, Link, PageUrl, Reason};
use souluo_store::warc::Digest;
use souluo_store::{Fetch, PackedLinks, Role};
use tokio::sync::OwnedSemaphorePermit;

use super::rest::{REST_AFTER, release_memory};
use crate::write::{Prepared, Preparer, Templates, read, version_of};

pub struct Visit {
    pub url: PageUrl,
    pub observation: Observation,
    pub fetch: Option<Fetch>,
    pub prepared: Option<Prepared>,
    /// `ETag` and `Last-Modified` of a page that came back with the same content.
    pub new_validators: Option<(Option<String>, Option<String>)>,
    pub was_counted: bool,
    _permits: Vec<OwnedSemaphorePermit>,
}

/// Ends when the deliveries do, or when `send` returns false.
pub fn read_all(deliveries: &Receiver<Delivery>, templates: &Templates, send: impl Fn(Visit) -> bool) {
    let mut preparer = Preparer::default();
    let next = |preparer: &mut Preparer| {
        deliveries.recv_timeout(REST_AFTER).ok().or_else(|| {
            *preparer = Preparer::default();
            release_memory();
            deliveries.recv().ok()
        })
    };
    while let Some(Delivery { request, outcome, fetch, was_counted, retry_after, permits }) = next(&mut preparer) {
        let mut new_validators = None;
        let read = outcome.and_then(|fetched| {
            preparer.guarded(|preparer| match fetched {
                Fetched::Unchanged => Ok((Observation::Unchanged, None)),
                Fetched::Redirect { capture, target } => {
                    let prepared = preparer.redirect(&capture, Digest::of(&capture.body), &target);
                    Ok((
                        Observation::Redirect { target, is_temporary: !matches!(capture.status, 301 | 308) },
                        Some(prepared),
                    ))
                }
                Fetched::Content { capture, rendered } => {
                    let content = rendered.as_deref().unwrap_or(&capture);
                    let digest = Digest::of(&content.body);
                    // A folder's list of files may be the same while the files are not.
                    if request.digest == Some(version_of(content, digest))
                        && !(request.url.is_file() && request.role != Role::Page)
                    {
                        let header = |name| content.headers.get(name).map(str::to_owned);
                        new_validators = Some((header("etag"), header("last-modified")));
                        return Ok((Observation::Unchanged, None));
                    }
                    let (observation, mut prepared) = read_content(preparer, &request, content, digest, templates)?;
                    prepared.original_record =
                        rendered.is_some().then(|| preparer.record(&capture, Digest::of(&capture.body)));
                    Ok((observation, Some(prepared)))
                }
            })
        });
        let fetch = fetch.map(|fetch| Fetch { failure: read.as_ref().err().map(|cause| cause.reason), ..fetch });
        let (observation, prepared) = read.unwrap_or_else(|cause| (Observation::Failed { cause, retry_after }, None));
        if !send(Visit {
            url: request.url,
            observation,
            fetch,
            prepared,
            new_validators,
            was_counted,
            _permits: permits,
        }) {
            return;
        }
    }
}

fn read_content(
    preparer: &mut Preparer,
    request: &Request,
    capture: &Capture,
    digest: Digest,
    templates: &Templates,
) -> Result<(Observation, Prepared), Cause> {
    let as_listing = |preparer: &mut Preparer| {
        let (listing, mut prepared) =
            (Sitemap::read(capture)?, preparer.unindexed(capture, digest, Reason::LinksOnly.into()));
        if request.url.is_file() {
            prepared.links =
                PackedLinks::new(&listing.pages.iter().map(|file| Link::bare(file.url.clone())).collect::<Vec<_>>());
        }
        Ok((Observation::Listing(listing), prepared))
    };
    if matches!(request.role, Role::Sitemap | Role::Feed) {
        return as_listing(preparer);
    }
    let mut document = match read(capture, &request.link_text) {
        // A link or a seed may lead to a sitemap or a feed.
        Err(cause) if cause.reason == Reason::UnsupportedType && capture.headers.media_type().ends_with("xml") => {
            return as_listing(preparer).or(Err(cause));
        }
        other => other?,
    };
    match document.barrier.filter(|_| !request.url.is_file() && request.role == Role::Page) {
        Some(Barrier::NotFound) => return Err(Reason::NotFound.because("it answers 200, but says so")),
        Some(Barrier::Login | Barrier::Captcha) => return Err(Reason::Barrier.into()),
        None => {}
    }
    if let Some(target) = document.redirect.clone() {
        return Ok((
            Observation::Redirect { target: target.clone(), is_temporary: true },
            preparer.redirect(capture, digest, &target),
        ));
    }
    // A change is judged with the template in, so that learning a template is no change.
    let gist = Gist::of(&document);
    let prepared = match request.role {
        Role::Results => preparer.unindexed(capture, digest, Reason::LinksOnly.into()),
        _ => preparer.page(capture, digest, &mut document, templates),
    };
    Ok((Observation::Content(Findings::of(document, gist, request.role, capture.is_internal())), prepared))
}
