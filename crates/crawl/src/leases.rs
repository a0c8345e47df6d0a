//! A worker's share of the sites: it takes as many as keep its connections busy, and passes some on to idle colleagues.
//!
//! A leased site is fetched from only once its IP address is known to be this worker's too.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use souluo_model::{SiteId, Timestamp};
use souluo_store::{Catalog, Departure, LEASE_LASTS, Round, Situation};

use crate::dispatch::UNRESOLVED;
use crate::{Dispatcher, Frontier, Result};

/// No request starts this close to the end of a lease, so that two workers' requests never crowd.
const MARGIN: Duration = Duration::from_secs(4);
/// A site without work is kept this long, since links from other sites often bring more.
const LINGER: Duration = Duration::from_secs(5);
/// While sites wait for a worker, one that has had this long makes room.
const TURN: Duration = Duration::from_secs(60);
/// Sites that are only linked to need no connection, so a worker that meets many takes ever more of them at once.
const MOST_APPETITE: u64 = 64;

/// A site, and its server.
type Located = (SiteId, String);

struct Lease {
    server: Server,
    since: Instant,
    had_work: Instant,
}

#[derive(PartialEq)]
enum Server {
    Unknown,
    Sought,
    Ours(String),
}

pub struct Leases {
    held: HashMap<SiteId, Lease>,
    /// Servers that go, as soon as their requests have ended; each with the worker that is to get it.
    leaving: HashMap<String, Option<u64>>,
    found: (Sender<Located>, Receiver<Located>),
    appetite: u64,
    wanted: u64,
    busy: u64,
    situation: Situation,
}

impl Default for Leases {
    fn default() -> Self {
        let situation = Situation { has_unattended: true, ..Situation::default() };
        Self {
            held: HashMap::default(),
            leaving: HashMap::default(),
            found: channel(),
            appetite: 1,
            wanted: 0,
            busy: 0,
            situation,
        }
    }
}

impl Leases {
    /// Renews the leases and trades some. Everything must be committed. Afterwards, [`Self::attend`] must follow.
    pub fn renew(&mut self, frontier: &mut Frontier, dispatcher: &mut Dispatcher, catalog: &Catalog) -> Result<()> {
        let departing = self.departing(frontier);
        let departures = departing.into_iter().map(|site| self.give_up(site, frontier, dispatcher)).collect();
        let held = &self.held;
        self.leaving.retain(|server, _| held.values().any(|lease| lease.is_on(server)));
        let is_sought = |site: &SiteId| held.get(site).is_some_and(|lease| lease.server == Server::Sought);
        let located: HashMap<_, _> = self.found.1.try_iter().filter(|(site, _)| is_sought(site)).collect();
        let sought = held.keys().filter(|site| is_sought(site)).count();
        self.wanted = dispatcher.spare_connections().saturating_sub(sought) as u64 * self.appetite;
        // A retry counts as work until a round has had the chance to call for it.
        self.busy =
            (self.busy_sites(frontier, dispatcher).count() as u64).max(frontier.awaits_retry(Timestamp::now()).into());
        let round = Round { located: located.into_iter().collect(), departures, wanted: self.wanted, busy: self.busy };
        let asked = Instant::now();
        self.situation = catalog.hold_round(&round)?;
        dispatcher.permit_until(asked + LEASE_LASTS - MARGIN);
        for site in std::mem::take(&mut self.situation.passed_on) {
            self.give_up(site, frontier, dispatcher);
        }
        round.located.into_iter().for_each(|(site, server)| self.settle(site, server, frontier));
        Ok(())
    }

    /// Takes on what the last round brought.
    pub fn attend(&mut self, frontier: &mut Frontier, dispatcher: &mut Dispatcher, catalog: &Catalog) -> Result<()> {
        let (sites, now): (Vec<_>, _) = (self.situation.called.iter().map(|(site, _)| *site).collect(), Instant::now());
        frontier.attend(catalog, &sites, Timestamp::now())?.into_iter().for_each(|site| dispatcher.start_afresh(site));
        let new: Vec<_> = sites.into_iter().filter(|site| !self.held.contains_key(site)).collect();
        self.held.extend(new.iter().map(|&site| (site, Lease { server: Server::Unknown, since: now, had_work: now })));
        if !new.is_empty() {
            let has_work = new.iter().any(|&site| frontier.has_work(site));
            self.appetite = if has_work { 1 } else { MOST_APPETITE.min(self.appetite * 2) };
        }
        for (site, server) in self.situation.called.clone() {
            server.into_iter().for_each(|server| self.settle(site, server, frontier));
        }
        for (&site, lease) in self.held.iter_mut().filter(|(site, _)| frontier.has_work(**site)) {
            lease.had_work = now;
            if lease.server == Server::Unknown
                && let Some(url) = Frontier::first_waiting(catalog, site)?
            {
                let found = self.found.0.clone();
                lease.server = Server::Sought;
                dispatcher.locate(frontier, url, move |server| drop(found.send((site, server))));
            }
        }
        self.balance(frontier, dispatcher);
        // A site whose name did not resolve may have an address by now, and that may be another worker's.
        let is_in_doubt = |lease: &&Lease| lease.since.elapsed() > TURN;
        let servers = self.busy_sites(frontier, dispatcher).filter(is_in_doubt).filter_map(Lease::server);
        for server in servers.filter(|server| server.starts_with(UNRESOLVED)).map(str::to_owned).collect::<Vec<_>>() {
            self.leaving.entry(server).or_default();
        }
        for (&site, _) in
            self.held.iter().filter(|(_, lease)| lease.server().is_some_and(|server| self.leaving.contains_key(server)))
        {
            frontier.sites_mut().set_barred(site, true);
        }
        Ok(())
    }

    /// Gives up all sites. Nothing is fetched afterwards.
    pub fn leave(mut self, frontier: &mut Frontier, dispatcher: &mut Dispatcher, catalog: &Catalog) -> Result<()> {
        dispatcher.permit_until(Instant::now());
        self.leaving.clear();
        let sites: Vec<_> = self.held.keys().copied().collect();
        let departures: Vec<_> = sites.into_iter().map(|site| self.give_up(site, frontier, dispatcher)).collect();
        Ok(catalog.leave_cluster(&departures)?)
    }

    /// Whether the next round should come soon.
    pub fn is_trading(&self) -> bool {
        let is_seeking = self.held.values().any(|lease| lease.server == Server::Sought);
        is_seeking
            || !self.leaving.is_empty()
            || (self.wanted > 0 && self.situation.has_unleased)
            || self.busy == 0 && !self.is_cluster_idle()
    }

    /// Whether the last round found nothing to do for anybody.
    pub fn is_cluster_idle(&self) -> bool {
        let Situation { called, colleagues, has_unattended, .. } = &self.situation;
        self.busy == 0 && called.is_empty() && !has_unattended && colleagues.iter().all(|colleague| colleague.busy == 0)
    }

    /// The oldest worker does what needs doing only once.
    pub fn is_eldest(&self, catalog: &Catalog) -> bool {
        self.situation.colleagues.first().is_none_or(|eldest| Some(eldest.id) > catalog.writer())
    }

    fn busy_sites(&self, frontier: &Frontier, dispatcher: &Dispatcher) -> impl Iterator<Item = &Lease> {
        let is_busy = |site: SiteId| frontier.has_work(site) && !dispatcher.is_resting(site);
        self.held.iter().filter(move |(site, _)| is_busy(**site)).map(|(_, lease)| lease)
    }

    fn settle(&mut self, site: SiteId, server: String, frontier: &mut Frontier) {
        let Some(lease) = self.held.get_mut(&site) else { return };
        frontier.sites_mut().set_barred(site, self.leaving.contains_key(&server));
        lease.server = Server::Ours(server);
    }

    fn departing(&self, frontier: &mut Frontier) -> Vec<SiteId> {
        let sites = &*frontier.sites_mut();
        let is_quiet =
            |server: &&String| self.held.iter().all(|(&site, lease)| !lease.is_on(server) || !sites.has_leased(site));
        let quiet: Vec<_> = self.leaving.keys().filter(is_quiet).collect();
        let departs = |(site, lease): &(&SiteId, &Lease)| match &lease.server {
            Server::Ours(server) if self.leaving.contains_key(server) => quiet.contains(&server),
            Server::Ours(_) if lease.had_work.elapsed() < LINGER => false,
            _ => sites.is_done(**site),
        };
        self.held.iter().filter(departs).map(|(&site, _)| site).collect()
    }

    fn give_up(&mut self, site: SiteId, frontier: &mut Frontier, dispatcher: &mut Dispatcher) -> Departure {
        frontier.sites_mut().give_up(site);
        let heir = match self.held.remove(&site).map(|lease| lease.server) {
            Some(Server::Ours(server)) => self.leaving.get(&server).copied().flatten(),
            _ => None,
        };
        Departure { site, pause: dispatcher.stop_host(site), heir }
    }

    /// Chooses servers to give up: for a colleague that has much less to do, or to let waiting sites have their turn.
    fn balance(&mut self, frontier: &Frontier, dispatcher: &Dispatcher) {
        let hungry = self
            .situation
            .colleagues
            .iter()
            .filter(|colleague| colleague.is_hungry)
            .min_by_key(|colleague| colleague.busy);
        let must_make_room = self.wanted == 0 && self.situation.has_unleased;
        if !self.leaving.is_empty() || (hungry.is_none() && !must_make_room) {
            return;
        }
        let mut servers = HashMap::<&String, (Instant, u64)>::default();
        for lease in self.busy_sites(frontier, dispatcher) {
            let Server::Ours(server) = &lease.server else { continue };
            let (since, sites) = servers.entry(server).or_insert((lease.since, 0));
            (*since, *sites) = (lease.since.min(*since), *sites + 1);
        }
        let mut leaving = HashMap::default();
        if let Some(hungry) = hungry {
            let lead = self.busy.saturating_sub(hungry.busy);
            let mut surplus = if lead >= self.busy / 4 { lead / 2 } else { 0 };
            for (server, (_, sites)) in servers {
                let Some(rest) = surplus.checked_sub(sites) else { continue };
                surplus = rest;
                leaving.insert(server.clone(), Some(hungry.id));
            }
        } else if let Some((server, (since, _))) = servers.into_iter().min_by_key(|(_, (since, _))| *since) {
            leaving.extend((since.elapsed() > TURN).then(|| (server.clone(), None)));
        }
        self.leaving = leaving;
    }
}

impl Lease {
    fn server(&self) -> Option<&str> {
        if let Server::Ours(server) = &self.server { Some(server) } else { None }
    }

    fn is_on(&self, server: &str) -> bool {
        self.server() == Some(server)
    }
}
