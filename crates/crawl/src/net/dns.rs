//! Looks host names up through the system, and remembers the answers.

use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use ipnet::IpNet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};

use super::guard;

/// The system resolver tells no time to live, so answers are kept for a usual one.
const KEPT_FOR: Duration = Duration::from_secs(300);
const MOST_NAMES: usize = 50_000;

type Addresses = Arc<[IpAddr]>;

#[derive(Default)]
pub struct Dns {
    answers: Mutex<HashMap<String, (Instant, Addresses)>>,
}

impl Dns {
    pub async fn lookup(&self, host: &str) -> std::io::Result<Addresses> {
        let answers = || self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, addresses)) = answers().get(host).filter(|(asked, _)| asked.elapsed() < KEPT_FOR) {
            return Ok(Arc::clone(addresses));
        }
        let addresses: Addresses = tokio::net::lookup_host((host, 0)).await?.map(|address| address.ip()).collect();
        let mut answers = answers();
        if answers.len() >= MOST_NAMES {
            answers.clear();
        }
        answers.insert(host.to_owned(), (Instant::now(), Arc::clone(&addresses)));
        Ok(addresses)
    }
}

/// Applies the guard again at the moment of connecting, since a name may resolve elsewhere than when it was vetted.
pub struct GuardedResolver {
    pub dns: Arc<Dns>,
    /// `None` lets every address through.
    pub allowed: Option<Vec<IpNet>>,
}

impl Resolve for GuardedResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let (dns, allowed) = (Arc::clone(&self.dns), self.allowed.clone());
        Box::pin(async move {
            let passes = |address: &&IpAddr| allowed.as_ref().is_none_or(|allowed| guard::permits(**address, allowed));
            let found: Vec<_> =
                dns.lookup(name.as_str()).await?.iter().filter(passes).map(|&ip| SocketAddr::new(ip, 0)).collect();
            if found.is_empty() {
                return Err("the name now resolves to a private address".into());
            }
            Ok(Box::new(found.into_iter()) as Addrs)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_name_that_turns_private_yields_no_address() {
        let dns = Arc::new(Dns::default());
        dns.answers
            .lock()
            .unwrap()
            .insert("turned.test".into(), (Instant::now(), ["127.0.0.1".parse().unwrap()].into()));
        let resolve =
            |allowed| GuardedResolver { dns: Arc::clone(&dns), allowed }.resolve("turned.test".parse().unwrap());
        assert!(resolve(Some(Vec::new())).await.is_err());
        assert_eq!(resolve(None).await.unwrap().count(), 1);
    }
}
