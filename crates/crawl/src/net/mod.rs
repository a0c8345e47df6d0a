//! The one way out to the network. Every request, whoever asks for it, passes the address guard here.

mod access;
mod clients;
mod dns;
mod exchange;
mod folder;
mod guard;
mod key_file;
mod robots_cache;

use std::net::IpAddr;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

pub(crate) use access::Access;
pub(crate) use exchange::{Ask, redirect_target, retry_after};
pub use folder::files_in;
pub(crate) use folder::read_local;
pub(crate) use robots_cache::Setback;
use souluo_model::{Capture, Cause, PageUrl, Reason};
use tokio::sync::Semaphore;

use crate::{CrawlSettings, Rules, Seed, SeedRecord, SiteSettings};

/// RFC 9309 asks to follow at least five.
const MAX_REDIRECTS: usize = 10;
/// Bodies of several megabytes that may be in memory at once.
const LARGE_BODIES: usize = 4;
/// How long a bare host has to answer over HTTPS before plain HTTP is used.
const PROBE_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Network {
    rules: RwLock<Arc<Rules>>,
    dns: Arc<dns::Dns>,
    clients: clients::Clients,
    robots: robots_cache::RobotsCache,
    timeout: Duration,
    large_bodies: Arc<Semaphore>,
}

impl Network {
    pub fn new(rules: Arc<Rules>, settings: &CrawlSettings) -> Self {
        Self {
            rules: RwLock::new(rules),
            dns: Arc::default(),
            clients: clients::Clients::default(),
            robots: robots_cache::RobotsCache::default(),
            timeout: settings.timeout,
            large_bodies: Arc::new(Semaphore::new(LARGE_BODIES)),
        }
    }

    pub(crate) fn rules(&self) -> Arc<Rules> {
        Arc::clone(&self.rules.read().unwrap_or_else(PoisonError::into_inner))
    }

    pub(crate) fn set_rules(&self, rules: Arc<Rules>) {
        *self.rules.write().unwrap_or_else(PoisonError::into_inner) = rules;
    }

    /// The address that a request for `url` would go to, if the guard allows it. `None` if only a proxy knows.
    pub(crate) async fn vet(&self, url: &PageUrl) -> Result<Option<IpAddr>, Cause> {
        let rules = self.rules();
        let rule = rules.rule(url);
        let allowed = rule.settings.allow_net.as_deref().unwrap_or_default();
        let is_trusted = rules.is_named(url) || allowed.iter().any(|net| net.prefix_len() == 0 && net.addr().is_ipv4());
        let addresses = match url.as_url().host() {
            Some(url::Host::Ipv4(address)) => [address.into()].into(),
            Some(url::Host::Ipv6(address)) => [address.into()].into(),
            _ => match self.dns.lookup(url.host()).await {
                Err(_) if rule.access.has_proxy() && is_trusted => return Ok(None),
                found => found.map_err(|why| Reason::Dns.because(format!("{}: {why}", url.host())))?,
            },
        };
        let is_refused = |address: &&IpAddr| !rules.is_named(url) && !guard::permits(**address, allowed);
        // We connect only to addresses that pass; a proxy might pick any, so a private one stands for them all.
        let usable = addresses.iter().filter(|address| !is_refused(address));
        let usable = usable.min_by_key(|address| rule.access.has_proxy() && souluo_model::is_public_address(**address));
        match addresses.iter().find(is_refused) {
            Some(refused) if usable.is_none() || rule.access.has_proxy() => {
                Err(Reason::PrivateAddress.because(refused))
            }
            _ => Ok(usable.copied()),
        }
    }

    /// Follows redirects, each through the guard.
    async fn get_following(&self, url: &PageUrl, ask: &Ask) -> Result<Capture, Cause> {
        let mut url = url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let (capture, _) = self.get(&url, ask).await?;
            match redirect_target(&capture) {
                Some(target) => url = target?,
                None => return Ok(capture),
            }
        }
        Err(Reason::BadRedirect.because(format!("more than {MAX_REDIRECTS} in a row")))
    }

    /// Settles the scheme of each bare host: HTTPS if the host answers there, else HTTP.
    pub fn settle_seeds(
        seeds: &[Seed],
        options: &SiteSettings,
        settings: &CrawlSettings,
    ) -> crate::Result<Vec<PageUrl>> {
        let first_choice = |seed: &Seed| match seed {
            Seed::Url(url) | Seed::Bare { secure: url, .. } => url.clone(),
        };
        let named = |seed| (first_choice(seed), SeedRecord::Named(Box::new(options.clone())));
        let rules = Rules::new(&seeds.iter().map(named).collect::<Vec<_>>(), settings)?;
        let network = Arc::new(Self { timeout: PROBE_TIMEOUT, ..Self::new(Arc::new(rules), settings) });
        let turns = Arc::new(Semaphore::new(settings.connections.get()));
        let settle = |seed: Seed| {
            let (network, turns) = (Arc::clone(&network), Arc::clone(&turns));
            async move {
                let Seed::Bare { secure, plain } = seed else { return first_choice(&seed) };
                let (_turn, Ok(robots)) = (turns.acquire().await, secure.join("/robots.txt")) else { return plain };
                // A name that does not resolve now says nothing against HTTPS.
                match network.get(&robots, &Ask::head_of(1)).await {
                    Err(cause) if cause.reason != Reason::Dns => plain,
                    _ => secure,
                }
            }
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| crate::Error::Start(error.to_string()))?;
        let tasks: Vec<_> = seeds.iter().map(|seed| runtime.spawn(settle(seed.clone()))).collect();
        tasks
            .into_iter()
            .map(|task| runtime.block_on(task).map_err(|error| crate::Error::Start(error.to_string())))
            .collect()
    }
}
