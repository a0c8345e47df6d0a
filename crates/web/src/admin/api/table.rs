//! The routes of the admin API.

use schemars::JsonSchema;
use serde::Serialize;
use souluo_engine::admin::{Admin, Extent, PageFilter, RankingEdit, USUAL_DAYS};
use souluo_model::Locale;

use super::inputs::*;
use super::{Context, Routes};
use crate::admin::audits::{Audits, ReportFormat};
use crate::error::Failure;

/// The answer to an order that a crawler carries out.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Ordered{T}")]
struct Ordered<T> {
    #[serde(flatten)]
    outcome: T,
    crawler_running: bool,
    /// Says so if nothing crawls.
    note: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
struct Done {}

#[derive(Serialize, JsonSchema)]
struct Fetched {
    /// False if the page still waits.
    fetched: bool,
}

#[derive(Serialize, JsonSchema)]
struct PushToken {
    token: String,
}

#[derive(Serialize, JsonSchema)]
struct Covered {
    /// Searchable pages that would go.
    pages: u64,
}

fn ordered<T>(admin: &Admin, outcome: souluo_engine::Result<T>) -> Result<Ordered<T>, Failure> {
    let crawler_running = admin.has_crawler();
    let note =
        (!crawler_running).then_some("nothing crawls: the order is kept for the next `souluo start` or `souluo crawl`");
    Ok(Ordered { outcome: outcome?, crawler_running, note })
}

fn done((): ()) -> Done {
    Done {}
}

pub fn fill(routes: &mut Routes) {
    sites(routes);
    crawl(routes);
    pages(routes);
    ranking(routes);
    reports(routes);
}

fn sites(routes: &mut Routes) {
    routes.get("/sites", ("listSites", "List the sites"), |Context { admin, .. }, SiteSearch { q, offset }| {
        Ok(admin.sites(&q, offset.into())?)
    });
    routes.post("/sites", ("addSites", "Add sites"), |Context { admin, .. }, NewSites { urls, rules }| {
        ordered(admin, admin.add_sites(&urls.join("\n"), rules))
    });
    routes.get("/site", ("getSite", "Show a site, with its rules"), |Context { admin, .. }, OneSite { site }| {
        Ok(admin.site(&site)?)
    });
    routes.post(
        "/site/rules",
        ("setSiteRules", "Replace a site's rules"),
        |Context { admin, .. }, NewRules { site, rules }| ordered(admin, admin.set_rules(&site, rules).map(done)),
    );
    routes.post(
        "/site/push-token",
        ("issuePushToken", "Issue a site's push token, ending the earlier one"),
        |Context { admin, .. }, OneSite { site }| Ok(PushToken { token: admin.issue_push_token(&site)? }),
    );
    routes.post(
        "/sites/pause",
        ("pauseSites", "Stop fetching from sites"),
        |Context { admin, .. }, Sites { sites }| ordered(admin, admin.pause(&sites, true).map(done)),
    );
    routes.post(
        "/sites/resume",
        ("resumeSites", "Fetch from paused sites again"),
        |Context { admin, .. }, Sites { sites }| ordered(admin, admin.pause(&sites, false).map(done)),
    );
    routes.post(
        "/sites/recrawl",
        ("recrawlSites", "Visit every page of sites again"),
        |Context { admin, .. }, Sites { sites }| ordered(admin, admin.recrawl(&sites).map(done)),
    );
    routes.post(
        "/sites/remove",
        ("removeSites", "Remove sites, with their seeds and pages"),
        |Context { admin, .. }, Sites { sites }| Ok(admin.remove(admin.removals_of(Extent::Site, &sites)?)?),
    );
    routes.get(
        "/submissions",
        ("listSubmissions", "List the sites that visitors proposed"),
        |Context { admin, .. }, Part { offset }| Ok(admin.submitted(offset.into())?),
    );
    routes.post(
        "/submissions/approve",
        ("approveSubmission", "Make a proposed site a seed"),
        |Context { admin, .. }, OneUrl { url }| ordered(admin, admin.decide(&url, true).map(done)),
    );
    routes.post(
        "/submissions/reject",
        ("rejectSubmission", "Drop a proposed site"),
        |Context { admin, .. }, OneUrl { url }| Ok(admin.decide(&url, false).map(done)?),
    );
}

fn crawl(routes: &mut Routes) {
    routes.get("/crawl", ("getCrawl", "Show how the crawl goes"), |Context { admin, .. }, Nothing {}| {
        Ok(admin.crawling()?)
    });
    routes.get(
        "/crawl/requests",
        ("getRequests", "Count requests over time"),
        |Context { admin, .. }, Requests { site, period }| Ok(admin.traffic(site.as_deref(), period)?),
    );
    routes.get(
        "/crawl/counts",
        ("getCounts", "Count pages by status and reason"),
        |Context { admin, .. }, AnySite { site }| Ok(admin.counts(site.as_deref())?),
    );
    routes.get("/crawl/queue", ("getQueue", "Show what is fetched next"), |Context { admin, .. }, AnySite { site }| {
        Ok(admin.queue(site.as_deref())?)
    });
    routes.get(
        "/crawl/copies",
        ("getCopies", "List mirrors and groups of duplicates"),
        |Context { admin, .. }, Part { offset }| Ok(admin.copies(offset.into())?),
    );
}

fn pages(routes: &mut Routes) {
    routes.get(
        "/pages",
        ("listPages", "List or find pages"),
        |Context { admin, .. }, Pages { site, status, reason, q, offset }| {
            Ok(admin.pages(&PageFilter { site, status, reason, words: q, offset: offset.into() })?)
        },
    );
    routes.get("/page", ("getPage", "Show all that is known about a page"), |Context { admin, .. }, OneUrl { url }| {
        Ok(admin.page(&admin.url_meant_by(&url)?)?)
    });
    routes.post("/page/fetch", ("fetchPage", "Fetch a page now"), |Context { admin, .. }, OneUrl { url }| {
        ordered(admin, admin.fetch(&admin.url_meant_by(&url)?).map(|fetched| Fetched { fetched }))
    });
    routes.get(
        "/removals",
        ("listRemovals", "List the removals in force"),
        |Context { admin, .. }, Part { offset }| Ok(admin.removals(offset.into())?),
    );
    routes.get(
        "/removals/preview",
        ("previewRemoval", "Count what a removal would take"),
        |Context { admin, .. }, Removing { extent, target }| {
            Ok(Covered { pages: admin.pages_covered(&admin.removals_of(extent, &[target])?)? })
        },
    );
    routes.post(
        "/removals",
        ("remove", "Remove a page, a prefix or a site for good"),
        |Context { admin, .. }, Removing { extent, target }| Ok(admin.remove(admin.removals_of(extent, &[target])?)?),
    );
    routes.post(
        "/removals/undo",
        ("undoRemoval", "End a removal"),
        |Context { admin, .. }, Removing { extent, target }| ordered(admin, admin.restore(extent, &target).map(done)),
    );
}

fn ranking(routes: &mut Routes) {
    routes.get(
        "/ranking/compare",
        ("comparePages", "Compare pages for a query, or see why one is absent"),
        |Context { admin, .. }, Comparing { q, a, b }| Ok(admin.compare(&q, [a.as_deref(), b.as_deref()])?),
    );
    routes.get("/ranking", ("getRanking", "Show ranking.toml"), |Context { admin, .. }, Nothing {}| {
        Ok(admin.ranking_file()?)
    });
    routes.post(
        "/ranking",
        ("editRanking", "Replace parts of ranking.toml, keeping its comments"),
        |Context { admin, .. }, edit: RankingEdit| Ok(admin.save_ranking(&edit)?),
    );
    routes.post(
        "/ranking/preview",
        ("previewRanking", "Show what an edit would do to a query"),
        |Context { admin, .. }, Previewing { q, edit }| Ok(admin.preview(&edit, &q)?),
    );
    routes.get(
        "/ranking/weights",
        ("listWeights", "List the signals with their weights"),
        |Context { admin, .. }, Nothing {}| Ok(admin.ranking_file()?.weights()),
    );
    routes.get(
        "/ranking/words",
        ("listLearntWords", "List the words that were learnt"),
        |Context { admin, .. }, Part { offset }| Ok(admin.learnt_words(offset.into())?),
    );
    routes.post(
        "/ranking/words",
        ("reviewWords", "Keep or reject learnt words"),
        |Context { admin, .. }, WordReview { keep, reject }| Ok(admin.review_words(&keep, &reject)?),
    );
}

fn reports(routes: &mut Routes) {
    routes.get(
        "/analytics",
        ("getAnalytics", "Show what visitors search for"),
        |Context { admin, .. }, Days { days }| Ok(admin.analytics(days.unwrap_or(USUAL_DAYS))?),
    );
    routes.get("/audits", ("listAudits", "List the last audits"), |Context { app, .. }, Nothing {}| Audits::all(app));
    routes.post(
        "/audits",
        ("startAudit", "Start an audit"),
        |Context { app, admin }, Auditing { site, agent, keywords }| {
            Audits::start(app, admin.audit_order(&site, agent.as_deref(), keywords)?)
        },
    );
    routes.get("/audit", ("getAudit", "See whether an audit is done"), |Context { app, .. }, OneAudit { id }| {
        Ok(Audits::find(app, &id)?.summary())
    });
    routes.download(
        "/audit/report",
        ("getAuditReport", "Get an audit's report"),
        |Context { app, .. }, AuditReport { id, format, language }| {
            Audits::find(app, &id)?.send(
                format.unwrap_or(ReportFormat::Json),
                language.unwrap_or(Locale::English),
                true,
            )
        },
    );
}
