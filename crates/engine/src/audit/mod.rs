//! The SEO audit: gathers what the catalog, the archive and the searcher know of a site, for `souluo_audit` to judge.

mod crawling;
mod entrance;
mod keywords;
mod pages;
mod robots;
mod sitemaps;

use entrance::Entrance;
use souluo_audit::{Outcome, Page, Report, Site};
use souluo_model::{PageUrl, Reason, Timestamp};

use crate::{Error, Library, Result};

const MAX_KEYWORDS: usize = 100;

#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct AuditOrder {
    /// Its home page. If that very URL was never fetched, a seed on the same site stands in.
    pub site: PageUrl,
    /// The crawler for which robots.txt and the robots directives of pages are read.
    pub agent: String,
    pub keywords: Vec<String>,
}

impl AuditOrder {
    pub fn new(site: PageUrl) -> Self {
        Self { site, agent: "Souluo".to_owned(), keywords: Vec::new() }
    }

    /// Refuses what [`Library::audit`] would, before a crawl is spent on it.
    pub fn check(&self) -> Result<()> {
        let refuse = |why: String| Err(Error::Refused(why));
        if self.site.is_file() {
            return refuse("a folder cannot be audited: serve it over HTTP, and name that address".to_owned());
        }
        if self.agent.is_empty()
            || self.agent.contains(|mark: char| !mark.is_ascii_alphanumeric() && !"-_".contains(mark))
        {
            return refuse("the agent must be a crawler's bare name, such as Baiduspider or Googlebot".to_owned());
        }
        if self.keywords.len() > MAX_KEYWORDS {
            return refuse(format!("an audit takes at most {MAX_KEYWORDS} keywords"));
        }
        if self.keywords.iter().any(|keyword| keyword.chars().nth(keywords::MAX_CHARACTERS).is_some()) {
            return refuse(format!("a keyword is longer than {} characters", keywords::MAX_CHARACTERS));
        }
        Ok(())
    }
}

impl Library {
    /// Judges the site as it was last crawled, and keeps the result for the next audit to be compared with. It makes
    /// no request, but reads all of the site's pages on all cores.
    pub fn audit(&self, order: &AuditOrder) -> Result<Report> {
        order.check()?;
        // A connection of its own, so that searches do not wait for it.
        let (folder, searcher) = (self.folder(), self.searcher());
        let (catalog, archive) = (folder.catalog()?, folder.archive());
        let entrance = Entrance::find(&catalog, &order.site)?;
        let mut site = Site::new(&entrance.url, entrance.origins(), &order.agent);
        let robots = robots::Readers::load(&catalog, &entrance, &order.agent)?;
        pages::gather(&mut site, &entrance, &catalog, &archive, &robots, &searcher.knowledge().rules)?;
        sitemaps::gather(&mut site, entrance.home(), robots.sitemaps(), &catalog, &archive)?;
        robots.apply(&mut site);
        let is_forbidden =
            site.find(entrance.home().id()).is_some_and(|home| matches!(site.pages[home].outcome, Outcome::Blocked(_)));
        if !is_forbidden && !site.pages.iter().any(Page::is_read) {
            let why = match entrance.cause() {
                Some(cause) if cause.reason == Reason::RobotsDisallowed => {
                    format!("{cause}; allow `User-agent: Souluo` in it")
                }
                Some(cause) => cause.to_string(),
                None => "none of its pages has been crawled yet".to_owned(),
            };
            return Err(Error::NotFound(format!("there is nothing to audit at {}: {why}", order.site)));
        }

        let mut report = Report::of(&site, Timestamp::now());
        report.keywords = keywords::judge(&order.keywords, &site, entrance.home(), &searcher)?;
        let subject = format!("{} {}", order.agent.to_ascii_lowercase(), entrance.name());
        let run = serde_json::to_string(&report.run()).expect("a run is plain data");
        let earlier = folder.activity()?.exchange_audit(&subject, site.crawled, &run)?;
        // One that another version wrote is as good as none.
        if let Some(earlier) = earlier.and_then(|run| serde_json::from_str(&run).ok()) {
            report.compare_with(earlier, &site);
        }
        Ok(report)
    }
}
