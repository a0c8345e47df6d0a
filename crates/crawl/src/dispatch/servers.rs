//! Limits per IP address, which protect a server that carries many hosts.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use foldhash::HashMap;
use tokio::sync::Semaphore;
use tokio::time::Instant;

/// All hosts on one address together may ask this many times as often as one host.
const HOSTS_WORTH: u32 = 4;
const MOST_IN_FLIGHT: usize = 8;

pub struct Server {
    pub in_flight: Arc<Semaphore>,
    /// When the next request may start. Hosts queue for it in the order of their arrival.
    pub next_start: tokio::sync::Mutex<Instant>,
}

impl Server {
    pub fn gap(host_delay: Duration) -> Duration {
        host_delay / HOSTS_WORTH
    }
}

#[derive(Default)]
pub struct Servers(Mutex<HashMap<Option<IpAddr>, Weak<Server>>>);

impl Servers {
    /// Hosts whose address only a proxy knows count as one server.
    pub fn at(&self, address: Option<IpAddr>) -> Arc<Server> {
        let mut servers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(server) = servers.get(&address).and_then(Weak::upgrade) {
            return server;
        }
        if servers.len() == servers.capacity() {
            servers.retain(|_, server| server.strong_count() > 0);
        }
        let server =
            Arc::new(Server { in_flight: Arc::new(Semaphore::new(MOST_IN_FLIGHT)), next_start: Instant::now().into() });
        servers.insert(address, Arc::downgrade(&server));
        server
    }
}
