//! What became of each of a site's URLs: from the catalog, and from the archive on all cores.

use std::time::Duration;

use souluo_audit::{Content, Link, Outcome, Redirect, Site};
use souluo_extract::{Survey, SurveyedLink, Wording};
use souluo_model::{Capture, CaptureKind, Cause, PageId, Penalty, Reason, Status};
use souluo_search::Rules;
use souluo_store::{Archive, Catalog, Page, Role, Source};

use super::Entrance;
use super::robots::Readers;
use crate::Result;
use crate::write::{Preparer, in_order};

/// One slow answer may be chance.
const FETCHES_TIMED: usize = 2;

/// What the archive says of a page.
enum Reading {
    Html(Box<Content>, Vec<SurveyedLink>),
    File,
    Redirect(Redirect),
    /// A bug that the page brings out costs that page, and not the audit.
    Unreadable(Cause),
}

pub fn gather(
    site: &mut Site,
    entrance: &Entrance,
    catalog: &Catalog,
    archive: &Archive,
    robots: &Readers,
    rules: &Rules,
) -> Result<()> {
    let mut pages = catalog.pages_of_sites(entrance.sites())?;
    pages.extend(entrance.hops.iter().filter(|hop| !site.owns(&hop.url)).cloned());
    // So that the same crawl gives the same report, in whatever order its pages came.
    pages.sort_unstable_by(|a, b| a.url.as_str().cmp(b.url.as_str()));
    pages.iter().for_each(|page| note(site, page));

    let agent = site.agent.clone();
    let produce = |send: &mut dyn FnMut(_, usize) -> bool| {
        let mut stored =
            pages.iter().filter(|page| is_judged(page)).filter_map(|page| Some((page, page.stored.as_ref()?)));
        stored.all(|(page, stored)| send(page.clone(), stored.size as usize));
        Ok(())
    };
    let work = |preparer: &mut Preparer, mut page: Page| {
        let Some(capture) = archive.capture_of(&mut page)? else { return Result::Ok(None) };
        let reading = preparer.guarded(|_| Ok(read(&page, &capture, &agent, robots)));
        Ok(Some((page, reading.unwrap_or_else(Reading::Unreadable))))
    };
    in_order(archive.readers(), produce, work, |read| {
        read?.map_or(Ok(()), |(page, reading)| add(site, &page, reading, catalog, rules))
    })?;

    // Other sites are asked nothing for an audit, but the crawl may have met their pages.
    for page in site.pages.iter_mut().filter(|page| !page.is_own && matches!(page.outcome, Outcome::Skipped)) {
        page.failure = catalog.page(page.url.id())?.filter(|known| known.stored.is_none()).as_ref().and_then(failure);
    }
    Ok(())
}

fn read(page: &Page, capture: &Capture, agent: &str, robots: &Readers) -> Reading {
    match capture.status {
        301 | 308 => Reading::Redirect(Redirect::Permanent),
        status @ 300..400 => Reading::Redirect(Redirect::Temporary(status)),
        _ if page.status == Status::Redirect => Reading::Redirect(Redirect::InPage),
        _ => Survey::of(capture, agent).map_or(Reading::File, |survey| {
            let is_rendered = capture.kind == CaptureKind::Conversion;
            let (content, links) = Content::of(survey, is_rendered, |url| robots.forbids(url).is_some());
            Reading::Html(Box::new(content), links)
        }),
    }
}

/// Sitemaps, feeds and what forms answer are read only for their links.
fn is_judged(page: &Page) -> bool {
    page.plan.as_ref().is_none_or(|plan| plan.role == Role::Page)
        && page.cause.as_ref().is_none_or(|cause| cause.reason != Reason::LinksOnly)
}

/// The site's own fault. A 429 says only that the crawl was too fast.
fn failure(page: &Page) -> Option<Cause> {
    let is_fault = |cause: &Cause| {
        matches!(cause.reason.status(), Status::Failed | Status::Gone) && cause.reason != Reason::Detour
    };
    page.cause.clone().filter(|cause| is_fault(cause) && cause.detail != "HTTP 429")
}

/// All that the catalog's row says by itself.
fn note(site: &mut Site, page: &Page) {
    let visited = page.fetches.last().map(|fetch| fetch.time).max(page.stored.as_ref().map(|stored| stored.fetched));
    site.crawled = site.crawled.max(visited.unwrap_or_default());
    let facts = site.page_mut(&page.url);
    facts.failure = failure(page).filter(|_| is_judged(page));
    facts.outcome = match page.cause.as_ref().map(|cause| cause.reason) {
        _ if !is_judged(page) || souluo_extract::names_unreadable_file(&page.url) => Outcome::Skipped,
        _ if facts.failure.is_some() => Outcome::Failed,
        Some(Reason::UnsupportedType | Reason::Trap | Reason::Removed) => Outcome::Skipped,
        _ => Outcome::Unseen,
    };
    facts.is_seed = page.plan.as_ref().is_some_and(|plan| plan.source == Source::Seed);
    facts.is_private = page.stored.as_ref().is_some_and(|stored| stored.is_private);
    let answers = page.fetches.iter().filter(|fetch| fetch.failure.is_none()).take(FETCHES_TIMED);
    facts.response_time = answers.map(|fetch| Duration::from_millis(fetch.milliseconds.into())).min();
}

fn add(site: &mut Site, page: &Page, reading: Reading, catalog: &Catalog, rules: &Rules) -> Result<()> {
    // Another site's private page must not be named in this site's report.
    let number = |site: &mut Site, id: PageId| match site.find(id) {
        Some(number) => Result::Ok(Some(number)),
        None => {
            let known = catalog.page(id)?.filter(|other| other.stored.as_ref().is_none_or(|stored| !stored.is_private));
            Ok(known.map(|other| site.number(&other.url)))
        }
    };
    let target = page.target.map(|target| number(site, target)).transpose()?.flatten();
    match reading {
        Reading::Html(content, links) => site.add_html(&page.url, *content, links),
        Reading::File => {
            let targets = catalog.followed_links(page.id())?.into_iter().filter_map(|target| site.find(target));
            let links = targets
                .map(|target| Link { target: target as u32, nofollow: false, wording: Wording::Telling })
                .collect();
            let facts = site.page_mut(&page.url);
            (facts.outcome, facts.links) = (Outcome::File, links);
        }
        Reading::Redirect(how) => {
            site.page_mut(&page.url).outcome =
                target.map_or(Outcome::Skipped, |target| Outcome::Redirect { target, how });
            return Ok(());
        }
        Reading::Unreadable(cause) => site.page_mut(&page.url).failure = Some(cause),
    }
    let facts = site.page_mut(&page.url);
    facts.original = target.filter(|_| page.status == Status::Duplicate);
    if !rules.pardons(page.id(), page.url.as_str()) {
        facts.penalties = catalog.findings(page.id())?;
    }
    if facts.penalties.iter().any(|finding| finding.penalty == Penalty::Stitched) {
        for source in catalog.stitched_from(page.id())? {
            facts.stitched_from.extend(catalog.page(source)?.map(|source| source.url));
        }
    }
    Ok(())
}
