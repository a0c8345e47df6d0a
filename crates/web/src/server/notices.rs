//! Tells the operator, in the server's log, who is turned away: by withheld sites, and by overload.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use crate::app::App;

/// Neither a flood nor a crawl that finds site after site may fill the log.
const PAUSE_AFTER_NEWS: Duration = Duration::from_secs(60);
const MOST_NAMED: usize = 10;

#[derive(Default)]
pub struct Notices {
    sites: BTreeSet<String>,
    looked: Option<Instant>,
    has_named_proxy: bool,
    warned_of_load: Option<Instant>,
}

impl Notices {
    pub fn give(&mut self, app: &App, log: impl Fn(&str)) -> souluo_engine::Result<()> {
        if self.warned_of_load.is_none_or(|warned| warned.elapsed() > PAUSE_AFTER_NEWS)
            && let Some(overload) = app.load.take_overload()
        {
            self.warned_of_load = Some(Instant::now());
            log(&format!("warning: turning visitors away: {overload}"));
        }
        if self.sites.is_empty() || self.looked.is_none_or(|looked| looked.elapsed() > PAUSE_AFTER_NEWS) {
            let withheld: BTreeSet<_> = app.library.withheld_sites()?.into_keys().collect();
            let new: Vec<_> = withheld.difference(&self.sites).map(String::as_str).collect();
            if !new.is_empty() {
                log(&about_sites(&new));
            }
            (self.sites, self.looked) = (withheld, Some(Instant::now()));
        }
        if let Some(proxy) = app.doubted_proxy.get().filter(|_| !self.sites.is_empty() && !self.has_named_proxy) {
            self.has_named_proxy = true;
            log(&format!(
                "warning: {proxy} seems to be a proxy, and whoever comes through it counts as outside the network. To \
                 tell visitors apart, have it send X-Forwarded-For, and name it in `trusted-proxies` in souluo.toml."
            ));
        }
        Ok(())
    }
}

fn about_sites(sites: &[&str]) -> String {
    let named = sites.iter().take(MOST_NAMED).map(|&site| if site == "file:" { "local files" } else { site });
    let more = (sites.len() > MOST_NAMED).then(|| format!(" and {} more", sites.len() - MOST_NAMED));
    format!(
        "Withheld from visitors outside this network, as not known to be public: {}{}\n  \
         To publish one, use its rules in the console, or set `publish = true` under [site.\"HOST or /FOLDER\"] in souluo.toml.",
        named.collect::<Vec<_>>().join(", "),
        more.unwrap_or_default()
    )
}
