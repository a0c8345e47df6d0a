//! Counts each address's requests within a minute.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

const WINDOW: Duration = Duration::from_secs(60);
/// Addresses past this many in one minute go uncounted, which bounds the memory.
const MOST_ADDRESSES: usize = 200_000;

/// One subscriber has a whole /64.
pub fn subscriber(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        other => other,
    }
}

pub struct RateLimit {
    limit: u32,
    window: Mutex<(Instant, HashMap<IpAddr, u32>)>,
}

impl RateLimit {
    pub fn new(limit: u32) -> Self {
        Self { limit, window: Mutex::new((Instant::now(), HashMap::new())) }
    }

    /// The seconds to wait, if this request is past the limit.
    pub fn count(&self, address: IpAddr) -> Option<u64> {
        (self.limit > 0 && !address.is_loopback()).then(|| self.count_at(address, Instant::now()))?
    }

    fn count_at(&self, address: IpAddr, now: Instant) -> Option<u64> {
        let subscriber = subscriber(address);
        let (started, counts) = &mut *self.window.lock().unwrap_or_else(PoisonError::into_inner);
        if now - *started >= WINDOW {
            (*started, *counts) = (now, HashMap::new());
        }
        let count = if counts.len() < MOST_ADDRESSES {
            counts.entry(subscriber).or_default()
        } else {
            counts.get_mut(&subscriber)?
        };
        *count = count.saturating_add(1);
        (*count > self.limit).then(|| (*started + WINDOW - now).as_secs() + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_network_shares_a_limit_that_ends_with_the_minute() {
        let (limit, now) = (RateLimit::new(2), Instant::now());
        let count =
            |address: &str, seconds| limit.count_at(address.parse().unwrap(), now + Duration::from_secs(seconds));
        assert_eq!(["2001:db8::1", "2001:db8::2", "2001:db8:1::1"].map(|address| count(address, 0)), [None; 3]);
        assert!(matches!(count("2001:db8::3", 30), Some(30 | 31)));
        assert_eq!(count("2001:db8::3", 61), None);
    }
}
