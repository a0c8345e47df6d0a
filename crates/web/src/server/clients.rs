//! The open connections, and the caps on them. At a cap, the one that has kept the server waiting longest makes room.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::sync::Notify;

use crate::guards::Overload;

/// One outside address gets this share of the connections, and at least what a browser opens.
const ADDRESS_SHARE: usize = 20;
const LEAST_FOR_ADDRESS: usize = 8;
/// A connection that has waited fewer milliseconds may have a request on its way, and is not closed for another.
const LEAST_WAIT: u64 = 1000;
/// As a time: the server is working for this client, and not waiting for it.
pub const NEVER: u64 = u64::MAX;

/// Times are those of `Load::now`.
pub struct Client {
    /// `None` for a peer without a cap of its own.
    address: Option<IpAddr>,
    pub waiting_since: AtomicU64,
    pub deadline: AtomicU64,
    pub is_evicted: AtomicBool,
    /// Rings when it is evicted, and when the server stops.
    pub bell: Notify,
}

pub struct Clients {
    most: usize,
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    open: HashMap<u64, Arc<Client>>,
    by_address: HashMap<IpAddr, usize>,
    next_number: u64,
}

/// A connection's place, until it is dropped.
pub struct Seat {
    pub client: Arc<Client>,
    clients: Arc<Clients>,
    number: u64,
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.clients.table().remove(self.number);
    }
}

impl Clients {
    /// Half of the files that the process may open are left for the index and the crawl.
    pub fn new(wanted: usize) -> Self {
        let (Rlimit { current, maximum }, needed) = (getrlimit(Resource::Nofile), (wanted as u64).saturating_mul(2));
        if current.is_some_and(|current| current < needed) {
            let _ =
                setrlimit(Resource::Nofile, Rlimit { current: Some(needed.min(maximum.unwrap_or(needed))), maximum });
        }
        let files = getrlimit(Resource::Nofile).current.unwrap_or(needed);
        Self { most: (files.min(needed) / 2) as usize, table: Mutex::default() }
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn admit(self: &Arc<Self>, address: Option<IpAddr>, now: u64) -> Result<Seat, Overload> {
        let mut table = self.table();
        let of_address = address.and_then(|address| table.by_address.get(&address)).copied().unwrap_or(0);
        if of_address >= LEAST_FOR_ADDRESS.max(self.most / ADDRESS_SHARE) && !table.evict(address, now) {
            return Err(Overload::ClientsOfAddress);
        }
        if table.open.len() >= self.most && !table.evict(None, now) {
            return Err(Overload::Clients);
        }
        let client = Arc::new(Client {
            address,
            waiting_since: now.into(),
            deadline: NEVER.into(),
            is_evicted: false.into(),
            bell: Notify::new(),
        });
        let number = table.next_number;
        table.next_number += 1;
        table.open.insert(number, Arc::clone(&client));
        if let Some(address) = address {
            *table.by_address.entry(address).or_default() += 1;
        }
        Ok(Seat { client, clients: Arc::clone(self), number })
    }

    /// Whether there was one to close.
    pub fn evict_one(&self, now: u64) -> bool {
        self.table().evict(None, now)
    }

    /// Has each connection finish the request that it has, and close.
    pub fn wind_down(&self) {
        self.table().open.values().for_each(|client| client.bell.notify_one());
    }

    pub fn is_empty(&self) -> bool {
        self.table().open.is_empty()
    }
}

impl Table {
    fn evict(&mut self, among: Option<IpAddr>, now: u64) -> bool {
        let eligible = self.open.iter().filter(|(_, client)| among.is_none() || client.address == among);
        let longest = eligible.map(|(&number, client)| (client.waiting_since.load(Relaxed), number)).min();
        let longest = longest.filter(|&(since, _)| now.saturating_sub(since) >= LEAST_WAIT);
        let Some(client) = longest.and_then(|(_, number)| self.remove(number)) else { return false };
        client.is_evicted.store(true, Relaxed);
        client.bell.notify_one();
        true
    }

    fn remove(&mut self, number: u64) -> Option<Arc<Client>> {
        let client = self.open.remove(&number)?;
        if let Some(address) = client.address {
            match self.by_address.get_mut(&address) {
                Some(count) if *count > 1 => *count -= 1,
                _ => drop(self.by_address.remove(&address)),
            }
        }
        Some(client)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_at_its_cap_makes_room_among_its_own_idle_connections() {
        let (clients, address) = (Arc::new(Clients::new(10)), "203.0.113.1".parse().ok());
        let other = clients.admit(None, 1).unwrap();
        let own: Vec<_> = (2..10).map(|now| clients.admit(address, now).unwrap()).collect();
        assert_eq!(clients.admit(address, 10).err(), Some(Overload::ClientsOfAddress));
        own[0].client.waiting_since.store(NEVER, Relaxed);
        let newcomer = clients.admit(address, 5000).unwrap();
        assert_eq!([&other, &own[0], &own[1]].map(|seat| seat.client.is_evicted.load(Relaxed)), [false, false, true]);
        drop((other, own, newcomer));
        assert!(clients.is_empty() && clients.table().by_address.is_empty());
    }
}
