//! Keeps a page from steering the crawler to a private address.

use std::net::IpAddr;

use ipnet::IpNet;
use souluo_model::is_public_address;

pub fn permits(address: IpAddr, allowed: &[IpNet]) -> bool {
    let address = address.to_canonical();
    is_public_address(address) || allowed.iter().any(|net| net.contains(&address))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_addresses_are_refused_in_every_spelling() {
        let permitted = |text: &str| permits(text.parse().unwrap(), &["10.1.0.0/16".parse().unwrap()]);
        for text in [
            "127.0.0.1",
            "0.0.0.0",
            "10.2.0.1",
            "172.31.0.1",
            "192.168.1.1",
            "169.254.169.254",
            "100.100.100.200",
            "224.0.0.1",
            "255.255.255.255",
            "::1",
            "::",
            "::ffff:127.0.0.1",
            "::7f00:1",
            "fd00::1",
            "fe80::1",
            "64:ff9b::a00:1",
            "2002:7f00:1::",
        ] {
            assert!(!permitted(text), "{text}");
        }
        for text in ["166.111.4.100", "172.32.0.1", "2402:f000::1", "10.1.2.3", "::ffff:10.1.2.3"] {
            assert!(permitted(text), "{text}");
        }
    }
}
