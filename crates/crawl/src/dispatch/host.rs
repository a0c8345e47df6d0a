//! The task for one host: robots.txt first, then its requests at the pace that it allows.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use souluo_model::{PageUrl, Reason, SiteId};
use souluo_store::Role;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep_until};

use super::pace::{Answer, Pace};
use super::servers::Server;
use super::visit::Visit;
use super::{Context, Delivery, Event};
use crate::net::Setback;
use crate::render::Experience;
use crate::{Request, Robots};

const DEFAULT_DELAY: Duration = Duration::from_millis(500);
/// A longer `Crawl-delay` would stop the crawl rather than slow it.
const LONGEST_CRAWL_DELAY: Duration = Duration::from_secs(300);
/// Requests in flight to a host with a delay. The second keeps one slow page from holding up the rest.
const POLITE_IN_FLIGHT: usize = 2;
const MOST_IN_FLIGHT: usize = 8;
/// The waits before robots.txt is tried again.
const ROBOTS_RETRIES: [Duration; 2] = [Duration::from_millis(500), Duration::from_millis(1500)];
/// A host asks for about this much work at a time. More would go stale as links change the order.
const BATCH_TIME: Duration = Duration::from_millis(100);
const LARGEST_BATCH: usize = 64;

pub struct Host {
    site: SiteId,
    context: Arc<Context>,
    inbox: UnboundedReceiver<Vec<Request>>,
    queue: VecDeque<Request>,
    wanted: usize,
    supplied: Instant,
    pub shared: Arc<Shared>,
    server: Option<(Option<IpAddr>, Arc<Server>)>,
    in_flight: Arc<Semaphore>,
    has_reported_robots: bool,
}

/// What a host's visits share with its task.
pub struct Shared {
    pace: Mutex<Pace>,
    pub rendering: Mutex<Experience>,
}

impl Shared {
    pub fn pace(&self) -> MutexGuard<'_, Pace> {
        self.pace.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Host {
    pub fn new(site: SiteId, context: Arc<Context>, inbox: UnboundedReceiver<Vec<Request>>) -> Self {
        let now = Instant::now();
        Self {
            site,
            context,
            inbox,
            queue: VecDeque::new(),
            wanted: 1,
            supplied: now - BATCH_TIME,
            shared: Arc::new(Shared { pace: Mutex::new(Pace::new(now)), rendering: Mutex::default() }),
            server: None,
            in_flight: Arc::new(Semaphore::new(MOST_IN_FLIGHT)),
            has_reported_robots: false,
        }
    }

    pub async fn run(mut self) {
        while let Some(mut request) = self.next_request().await {
            let permission = match request.refusal.take() {
                Some(cause) => Some(Err(cause.into())),
                None => self.permission(&request.url).await,
            };
            match permission {
                Some(Ok(())) => self.start(request).await,
                Some(Err(setback)) => (self.context.deliver)(Delivery::failed(request, setback)),
                None => self.queue.push_front(request),
            }
        }
    }

    /// `None` when the dispatcher has no more use for this task.
    async fn next_request(&mut self) -> Option<Request> {
        if self.shared.pace().is_resting(Instant::now()) {
            (self.context.report)(Event::Resting { site: self.site, unused: self.queue.drain(..).collect() });
            let rest = sleep_until(self.shared.pace().next_start());
            tokio::select! { () = rest => {}, None = self.inbox.recv() => return None }
        }
        if self.queue.is_empty() {
            // Asking as late as possible lets the last page's links compete for the next request.
            let (now, next_start) = (Instant::now(), self.shared.pace().next_start());
            let lead = (next_start.saturating_duration_since(now) / 2).min(BATCH_TIME);
            if !lead.is_zero() {
                sleep_until(next_start - lead).await;
            }
            let was_quick = self.supplied.elapsed() < BATCH_TIME;
            self.wanted = if was_quick { (self.wanted * 2).min(LARGEST_BATCH) } else { self.wanted.div_ceil(2) };
            (self.context.report)(Event::Hungry { site: self.site, wanted: self.wanted });
            self.queue.extend(self.inbox.recv().await?);
            self.supplied = Instant::now();
        }
        self.queue.pop_front()
    }

    /// `None` if the host has gone to rest meanwhile. Also sets the host's delay and server, which depend on its
    /// address and its robots.txt.
    async fn permission(&mut self, url: &PageUrl) -> Option<Result<(), Setback>> {
        if url.is_file() {
            return Some(Ok(()));
        }
        let mut retries = ROBOTS_RETRIES.into_iter();
        let robots = loop {
            let setback = match self.robots(url).await {
                Ok(robots) => break robots?,
                Err(setback) => setback,
            };
            if setback.retry_after.is_some() {
                self.shared.pace().answered(Answer::Busy(setback.retry_after), Instant::now());
            }
            let (reason, is_resting) = (setback.cause.reason, self.shared.pace().is_resting(Instant::now()));
            match retries.next().filter(|_| reason.is_transient() && reason != Reason::Timeout && !is_resting) {
                Some(wait) => tokio::time::sleep(wait).await,
                None => {
                    if reason != Reason::PrivateAddress {
                        self.shared.pace().rest(Instant::now());
                    }
                    return Some(Err(setback));
                }
            }
        };
        let decision = robots.decide(url.path_and_query());
        Some(if decision.is_allowed { Ok(()) } else { Err(Reason::RobotsDisallowed.because(decision.reason).into()) })
    }

    async fn robots(&mut self, url: &PageUrl) -> Result<Option<Arc<Robots>>, Setback> {
        let context = Arc::clone(&self.context);
        let address = context.network.vet(url).await?;
        if self.server.as_ref().is_none_or(|(known, _)| *known != address) {
            self.server = Some((address, context.servers.at(address)));
        }
        let is_loopback = address.is_some_and(|address| address.to_canonical().is_loopback());
        let delay =
            context.network.rules().rule(url).delay.unwrap_or(if is_loopback { Duration::ZERO } else { DEFAULT_DELAY });
        // After many failures, robots.txt tells a host that is down from one with some broken pages.
        let is_in_doubt = self.shared.pace().take_doubt();
        let (robots, file) = match context.network.known_robots(self.site).filter(|_| !is_in_doubt) {
            Some(robots) => (robots, None),
            None => {
                let Some(_turn) = self.wait_turn(i64::MIN, delay, false).await else { return Ok(None) };
                self.has_reported_robots = false;
                context.network.fetch_robots(url).await.map(|(robots, file)| (robots, Some(file)))?
            }
        };
        self.shared.pace().delay = delay.max(robots.crawl_delay.unwrap_or_default().min(LONGEST_CRAWL_DELAY));
        if !std::mem::replace(&mut self.has_reported_robots, true) {
            (context.report)(Event::Robots { page: url.clone(), sitemaps: robots.sitemaps.clone(), file });
        }
        Ok(Some(robots))
    }

    /// The request counts as started when this returns, with a place in the backlog if it is for a page. `None` if
    /// the host has gone to rest meanwhile.
    async fn wait_turn(
        &self,
        rank: i64,
        delay: Duration,
        is_for_page: bool,
    ) -> Option<(impl Send + use<>, Option<OwnedSemaphorePermit>)> {
        tokio::select! {
            biased;
            turn = self.queue_for_turn(rank, delay, is_for_page) => Some(turn),
            () = self.until_resting() => None,
        }
    }

    /// Waits for the host, then its server, and only then for what all hosts share.
    async fn queue_for_turn(
        &self,
        rank: i64,
        delay: Duration,
        is_for_page: bool,
    ) -> (impl Send + use<>, Option<OwnedSemaphorePermit>) {
        let share = if delay.is_zero() { 1 } else { MOST_IN_FLIGHT / POLITE_IN_FLIGHT };
        let host_slot = Arc::clone(&self.in_flight).acquire_many_owned(share as u32).await;
        let server = self.server.as_ref().map(|(_, server)| server);
        loop {
            while !self.context.is_permitted() {
                tokio::time::sleep(BATCH_TIME).await;
            }
            let next_start = self.shared.pace().next_start();
            if next_start > Instant::now() {
                sleep_until(next_start).await;
                continue;
            }
            let (mut server_start, mut server_slot) = (None, None);
            if let Some(server) = server {
                let next_start = server_start.insert(server.next_start.lock().await);
                if **next_start > Instant::now() {
                    sleep_until(**next_start).await;
                }
                server_slot = Some(Arc::clone(&server.in_flight).acquire_owned().await);
            }
            let backlog = if is_for_page { Arc::clone(&self.context.backlog).acquire_owned().await.ok() } else { None };
            let connection = self.context.connections.enter(rank).await;
            let (now, mut pace) = (Instant::now(), self.shared.pace());
            // An answer may have paused the host meanwhile.
            if pace.next_start() <= now && self.context.is_permitted() {
                pace.started(now);
                server_start
                    .iter_mut()
                    .for_each(|next_start| **next_start = now + Server::gap(delay.min(DEFAULT_DELAY * 8)));
                return ((host_slot, server_slot, connection), backlog);
            }
        }
    }

    async fn start(&mut self, request: Request) {
        let delay = self.shared.pace().delay;
        let Some((turn, backlog)) = self.wait_turn(request.rank, delay, true).await else {
            return self.queue.push_front(request);
        };
        let is_counted = matches!(request.role, Role::Page | Role::Results);
        if is_counted && !self.context.spend_budget() {
            drop((turn, backlog));
            return std::future::pending().await;
        }
        let visit = Visit { context: Arc::clone(&self.context), host: Arc::clone(&self.shared), request, is_counted };
        tokio::spawn(visit.run(turn, backlog));
    }

    /// An answer that is still under way may ask for a long pause while the next request waits its turn.
    async fn until_resting(&self) {
        while !self.shared.pace().is_resting(Instant::now()) {
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{CrawlSettings, Dispatcher, Rules, SeedRecord};

    const HOUR: Duration = Duration::from_secs(3600);

    /// Runs `test` on a host that must never get as far as a request.
    fn with_host(test: impl AsyncFnOnce(Host, PageUrl)) {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let url = PageUrl::parse(&format!("http://{}/", listener.local_addr().unwrap())).unwrap();
        let settings = CrawlSettings::default();
        let rules = Rules::new(&[(url.clone(), SeedRecord::Named(Box::default()))], &settings).unwrap();
        let dispatcher = Dispatcher::new(Arc::new(rules), &settings, drop, drop).unwrap();
        let host = Host::new(url.site(), Arc::clone(&dispatcher.context), tokio::sync::mpsc::unbounded_channel().1);
        dispatcher.runtime.as_ref().unwrap().block_on(test(host, url));
    }

    #[test]
    fn a_host_that_waits_for_its_server_holds_no_place_in_the_backlog() {
        with_host(async |mut host, _| {
            let (server, free) = (host.context.servers.at(None), host.context.backlog.available_permits());
            *server.next_start.lock().await += HOUR;
            host.server = Some((None, server));
            let mut turn = std::pin::pin!(host.wait_turn(0, Duration::ZERO, true));
            assert!(tokio::time::timeout(Duration::from_millis(20), &mut turn).await.is_err());
            assert_eq!(host.context.backlog.available_permits(), free);
        });
    }

    #[test]
    fn robots_txt_does_not_wait_out_a_rest() {
        with_host(async |mut host, url| {
            host.shared.pace().pause(HOUR, Instant::now());
            assert!(tokio::time::timeout(Duration::from_secs(30), host.permission(&url)).await.unwrap().is_none());
        });
    }
}
