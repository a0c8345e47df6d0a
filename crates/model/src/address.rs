//! Tells public addresses and names from those that mean something only within a network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// Endings that the public DNS does not have, and that networks use for their own hosts.
const INNER_DOMAINS: [&str; 9] =
    ["localhost", "localdomain", "local", "internal", "intranet", "lan", "corp", "home", "arpa"];

pub fn is_public_address(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

/// Whether the host, without a port, shows by itself that it is not on the internet.
pub fn is_inner_host(host: &str) -> bool {
    if let Ok(address) = host.trim_matches(['[', ']']).parse() {
        return !is_public_address(address);
    }
    let ending = host.trim_end_matches('.').rsplit_once('.');
    ending.is_none_or(|(_, ending)| INNER_DOMAINS.iter().any(|inner| inner.eq_ignore_ascii_case(ending)))
}

/// All but IANA's special-purpose ranges, multicast and the reserved block.
fn is_public_v4(address: Ipv4Addr) -> bool {
    let special = matches!(
        address.octets(),
        [0, ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18..=19, ..] | [224..=255, ..]
    );
    !(special || address.is_private() || address.is_loopback() || address.is_link_local() || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let embedded = |high: u16, low: u16| is_public_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)));
    match address.segments() {
        // NAT64 and 6to4 lead to the IPv4 address within them.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => embedded(high, low),
        [0x2001, 0..=0x1ff | 0xdb8, ..] | [0x3fff, 0..=0xfff, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}
