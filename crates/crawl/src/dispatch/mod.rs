//! Fetches what the frontier hands out: a task per host, which asks for more when it is nearly ready for it.

mod gate;
mod host;
pub(crate) mod pace;
mod servers;
mod visit;

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use souluo_model::{Capture, Cause, PageUrl, SiteId, Timestamp};
use souluo_store::{Catalog, Fetch, RobotsFile};
use tokio::runtime::Runtime;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::render::Renderer;
use crate::{CrawlSettings, Error, Frontier, Network, Request, Result, Rules};

/// Hosts with a task at one time, unless there are more connections. Further hosts wait their turn.
const MOST_HOSTS: usize = 4096;
/// While others wait, a host gives up its task after this many requests.
const TURN: usize = 500;
/// Fetched pages that may wait to be read and stored, beside twice the connections.
const BACKLOG: usize = 128;

/// Starts the name of a server that has no known address.
pub const UNRESOLVED: &str = "unresolved ";

/// A request and what came of it.
pub struct Delivery {
    pub request: Request,
    pub outcome: std::result::Result<Fetched, Cause>,
    /// `None` if no request was sent for the page.
    pub fetch: Option<Fetch>,
    /// Whether it counts towards `max_pages`.
    pub was_counted: bool,
    /// When the server asks to be tried again.
    pub retry_after: Option<Duration>,
    /// Dropping these lets further fetches start, so keep them until the page is stored.
    pub permits: Vec<OwnedSemaphorePermit>,
}

pub enum Fetched {
    Unchanged,
    Redirect { capture: Capture, target: PageUrl },
    Content { capture: Capture, rendered: Option<Box<Capture>> },
}

/// What host tasks report, besides deliveries.
pub enum Event {
    Hungry {
        site: SiteId,
        wanted: usize,
    },
    /// A site's robots.txt has been read; it may name sitemaps.
    Robots {
        page: PageUrl,
        sitemaps: Vec<String>,
        /// `None` if it was read earlier.
        file: Option<RobotsFile>,
    },
    /// The host is down or asks for a long pause, and gives these requests back.
    Resting {
        site: SiteId,
        unused: Vec<Request>,
    },
}

/// What all host tasks share.
struct Context {
    network: Arc<Network>,
    renderer: Renderer,
    connections: gate::Gate,
    servers: servers::Servers,
    backlog: Arc<Semaphore>,
    /// Page requests that may still be made.
    budget: AtomicU64,
    /// In a cluster, when the worker's leases may have passed to others.
    permitted_until: Mutex<Option<Instant>>,
    deliver: Box<dyn Fn(Delivery) + Send + Sync>,
    report: Box<dyn Fn(Event) + Send + Sync>,
}

struct HostHandle {
    requests: UnboundedSender<Vec<Request>>,
    wanted: usize,
    served: usize,
    shared: Arc<host::Shared>,
}

/// Dropping it ends every request under way, and the browser.
pub struct Dispatcher {
    runtime: Option<Runtime>,
    context: Arc<Context>,
    hosts: HashMap<SiteId, HostHandle>,
    /// Hosts that have asked since the last supply, or whose site has new pages.
    to_supply: Vec<SiteId>,
    most_hosts: usize,
    /// Sites that wait for a task.
    line: VecDeque<SiteId>,
    in_line: HashSet<SiteId>,
    /// Resting hosts keep their task, but leave room for others.
    resting: HashSet<SiteId>,
}

impl Dispatcher {
    /// The callbacks run on the network threads, and must not block.
    pub fn new(
        rules: Arc<Rules>,
        settings: &CrawlSettings,
        deliver: impl Fn(Delivery) + Send + Sync + 'static,
        report: impl Fn(Event) + Send + Sync + 'static,
    ) -> Result<Self> {
        // The network takes a fraction of the time that reading pages does.
        let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(6));
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(threads)
            .thread_name("fetch")
            .enable_all()
            .build();
        let connections = settings.connections.get();
        let context = Context {
            renderer: Renderer::new(settings.chromium.as_deref(), rules.renders_any())?,
            network: Arc::new(Network::new(rules, settings)),
            connections: gate::Gate::new(connections),
            servers: servers::Servers::default(),
            backlog: Arc::new(Semaphore::new(connections.min(1 << 20) * 2 + BACKLOG)),
            budget: AtomicU64::new(settings.max_pages.unwrap_or(u64::MAX)),
            permitted_until: Mutex::default(),
            deliver: Box::new(deliver),
            report: Box::new(report),
        };
        Ok(Self {
            runtime: Some(runtime.map_err(|error| Error::Start(error.to_string()))?),
            context: Arc::new(context),
            hosts: HashMap::default(),
            to_supply: Vec::new(),
            line: VecDeque::new(),
            in_line: HashSet::default(),
            resting: HashSet::default(),
            most_hosts: MOST_HOSTS.max(connections.saturating_mul(4)),
        })
    }

    pub fn handle(&mut self, event: Event, frontier: &mut Frontier, catalog: &Catalog, now: Timestamp) -> Result<()> {
        match event {
            Event::Hungry { site, wanted } => {
                if let Some(host) = self.hosts.get_mut(&site) {
                    host.wanted = wanted;
                    self.resting.remove(&site);
                    self.to_supply.push(site);
                }
            }
            Event::Robots { page, sitemaps, file } => {
                file.map(|file| catalog.save_robots(page.site(), &file)).transpose()?;
                frontier.add_sitemaps(catalog, &page, &sitemaps, now)?;
            }
            Event::Resting { site, unused } => {
                unused.iter().for_each(|request| frontier.take_back(&request.url));
                self.resting.extend(self.hosts.contains_key(&site).then_some(site));
            }
        }
        Ok(())
    }

    /// Gives waiting pages to the hosts that want some, and starts tasks for hosts that have none.
    pub fn supply(&mut self, frontier: &mut Frontier, catalog: &Catalog) -> Result<()> {
        self.context.network.set_rules(Arc::clone(frontier.rules()));
        self.to_supply.extend(frontier.take_woken_sites());
        let is_full = |dispatcher: &Self| dispatcher.hosts.len() - dispatcher.resting.len() >= dispatcher.most_hosts;
        for &site in &self.to_supply {
            if !self.hosts.contains_key(&site) && self.in_line.insert(site) {
                self.line.push_back(site);
            }
        }
        if is_full(self) && !self.line.is_empty() {
            self.hosts.retain(|&site, host| host.wanted == 0 || frontier.has_work(site));
        }
        while !is_full(self)
            && let Some(site) = self.line.pop_front()
        {
            self.in_line.remove(&site);
            self.start_host(site);
        }
        for site in std::mem::take(&mut self.to_supply) {
            let Some(host) = self.hosts.get_mut(&site).filter(|host| host.wanted > 0) else { continue };
            if !self.line.is_empty() && host.served >= TURN {
                self.hosts.remove(&site);
                self.in_line.insert(site);
                self.line.push_back(site);
                continue;
            }
            let requests = frontier.lease(catalog, site, host.wanted, Timestamp::now())?;
            if !requests.is_empty() {
                (host.wanted, host.served) = (0, host.served + requests.len());
                host.requests.send(requests).map_err(|_| Error::Start("a host's task has failed".to_owned()))?;
            }
        }
        Ok(())
    }

    fn start_host(&mut self, site: SiteId) {
        let (requests, inbox) = unbounded_channel();
        let host = host::Host::new(site, Arc::clone(&self.context), inbox);
        self.hosts.insert(site, HostHandle { requests, wanted: 0, served: 0, shared: Arc::clone(&host.shared) });
        self.spawn(host.run());
    }

    /// Returns how long the host must not be asked.
    pub(crate) fn stop_host(&mut self, site: SiteId) -> Duration {
        self.resting.remove(&site);
        // The operator's word to read it again goes to whoever has the site then.
        self.context.network.forget_robots(site);
        let next_start = self.hosts.remove(&site).map(|host| host.shared.pace().next_start());
        next_start.map_or(Duration::ZERO, |time| time.into_std().saturating_duration_since(Instant::now()))
    }

    /// No request starts after `time`.
    pub(crate) fn permit_until(&self, time: Instant) {
        *self.context.permitted_until.lock().unwrap_or_else(PoisonError::into_inner) = Some(time);
    }

    /// None while pages come faster than they are stored.
    pub(crate) fn spare_connections(&self) -> usize {
        let is_behind = self.context.backlog.available_permits() == 0 || !self.line.is_empty();
        if is_behind { 0 } else { self.context.connections.free() }
    }

    pub(crate) fn is_resting(&self, site: SiteId) -> bool {
        self.resting.contains(&site)
    }

    /// Gives `done` a name for the server that `url` is on: its address, if it has one.
    pub(crate) fn locate(&self, frontier: &Frontier, url: PageUrl, done: impl FnOnce(String) + Send + 'static) {
        let network = Arc::clone(&self.context.network);
        network.set_rules(Arc::clone(frontier.rules()));
        self.spawn(async move {
            if url.is_file() {
                return done("files".to_owned());
            }
            done(match network.vet(&url).await {
                Ok(Some(address)) => address.to_canonical().to_string(),
                Ok(None) => "proxy".to_owned(),
                Err(_) => format!("{UNRESOLVED}{}", url.origin()),
            });
        });
    }

    /// Runs `task` on the network threads.
    pub fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.runtime.as_ref().expect("the runtime lives until the drop").spawn(task);
    }

    /// Whether nothing is under way, and all that waits is on resting hosts.
    pub fn is_idle(&self, frontier: &Frontier) -> bool {
        frontier.leased() == 0 && frontier.waiting_sites().all(|site| self.resting.contains(&site))
    }

    /// The operator has probably mended something: the site's robots.txt is read again, and a rest ends.
    pub fn start_afresh(&mut self, site: SiteId) {
        self.context.network.forget_robots(site);
        if self.resting.remove(&site) {
            self.hosts.remove(&site);
            self.to_supply.push(site);
        }
    }

    /// Fetches an IndexNow key file, and gives its text to `done`.
    pub fn fetch_key_file(&self, url: PageUrl, done: impl FnOnce(std::result::Result<String, Cause>) + Send + 'static) {
        let context = Arc::clone(&self.context);
        self.spawn(async move {
            let _connection = context.connections.enter(i64::MIN).await;
            done(context.network.fetch_key_file(&url).await);
        });
    }
}

impl Context {
    fn is_permitted(&self) -> bool {
        self.permitted_until.lock().unwrap_or_else(PoisonError::into_inner).is_none_or(|time| Instant::now() < time)
    }

    fn spend_budget(&self) -> bool {
        self.budget.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_ok()
    }
}

impl Drop for Dispatcher {
    fn drop(&mut self) {
        // A name lookup cannot be cancelled, and is not worth waiting for.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_timeout(Duration::from_millis(200));
        }
        self.context.renderer.close();
    }
}
