//! The crawl before an audit: by this process, or by the running crawler while this one waits.

use std::time::{Duration, Instant};

use souluo_model::PageUrl;

use super::Entrance;
use crate::{Control, CrawlOrder, Engine, Progress, Result};

const POLL: Duration = Duration::from_millis(250);
/// A site that gives no page for this long is down or paused.
const PATIENCE: Duration = Duration::from_secs(90);

impl Engine {
    /// The home page of the site, if it has been crawled.
    pub fn crawled_home(&self, site: &PageUrl) -> Result<Option<PageUrl>> {
        Ok(Some(Entrance::find(&self.folder.catalog()?, site)?)
            .filter(Entrance::is_crawled)
            .map(|entrance| entrance.url))
    }

    /// Returns when the site is crawled and learnt from, whoever does it, or when `control` stops it.
    pub fn crawl_site(&self, site: &PageUrl, order: CrawlOrder, control: &Control) -> Result<()> {
        // As one more worker, it would stay until every site is done.
        if self.folder.is_shared() && self.folder.has_crawler() {
            self.add_order(&order, control)?;
        } else if self.crawl(order.clone(), control)?.is_some() {
            return Ok(());
        }
        let catalog = self.folder.catalog()?;
        let (mut last, mut changed) = ((0, 0), Instant::now());
        while !control.is_stopped() {
            // The crawler has gone, and left the rest to us.
            if self.folder.try_lock()?.is_some() && !self.folder.has_crawler() {
                return self.crawl_site(site, order, control);
            }
            // The counts come first: by then, a hop that they show as done has named the origin that it leads to.
            let (waiting_sites, entrance) = (catalog.waiting_sites()?, Entrance::find(&catalog, site)?);
            let sites: Vec<_> = entrance.hops.iter().map(|hop| hop.url.site()).chain(entrance.sites()).collect();
            let waiting = waiting_sites.iter().filter(|(site, _)| sites.contains(site)).map(|(_, pages)| pages).sum();
            let fetched = catalog.site_counts(entrance.home().site())?.read.max(last.0);
            if (fetched, waiting) != std::mem::replace(&mut last, (fetched, waiting)) {
                changed = Instant::now();
            }
            if waiting == 0 || changed.elapsed() > PATIENCE {
                return self.learn(false, control).map(drop);
            }
            control.report(Progress::Crawling { fetched, waiting });
            std::thread::sleep(POLL);
        }
        Ok(())
    }
}
