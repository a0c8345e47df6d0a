//! Where a request comes from, through any proxies, and what its sender may therefore see.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use axum::extract::ConnectInfo;
use axum::http::uri::Authority;
use axum::http::{Extensions, HeaderMap, header};
use souluo_model::is_inner_host;
use souluo_search::Clearance;
use url::Url;

use crate::app::App;
use crate::visit::items;

const FORWARDED_FOR: &str = "x-forwarded-for";
/// Other ways in which proxies name the client.
const CLIENT_HEADERS: [&str; 3] = ["x-real-ip", "true-client-ip", "cf-connecting-ip"];
const PROXY_SIGNS: [&str; 5] = ["forwarded", "via", "x-forwarded-host", "x-forwarded-proto", "x-forwarded-server"];

pub fn peer(extensions: &Extensions) -> IpAddr {
    extensions.get::<ConnectInfo<SocketAddr>>().map_or(Ipv4Addr::UNSPECIFIED.into(), |peer| peer.ip().to_canonical())
}

fn address_in(hop: &str) -> Option<IpAddr> {
    let hop = hop.trim_matches('"');
    let bare = hop.trim_matches(['[', ']']).parse().ok();
    bare.or_else(|| Some(hop.parse::<SocketAddr>().ok()?.ip())).map(|address| address.to_canonical())
}

/// The host of the page whose script sends the request, if a browser names one.
pub fn origin_host(headers: &HeaderMap) -> Option<String> {
    Url::parse(headers.get(header::ORIGIN)?.to_str().ok()?).ok()?.host_str().map(str::to_owned)
}

impl App {
    pub fn trusts(&self, address: IpAddr) -> bool {
        self.settings().trusted_proxies.iter().any(|proxies| proxies.contains(address))
    }

    pub fn is_inside(&self, address: IpAddr) -> bool {
        self.settings().inside_networks.iter().any(|network| network.contains(address))
    }

    /// Each proxy appends the address that it saw. What comes before the first stranger is that stranger's own claim.
    pub fn client_address(&self, headers: &HeaderMap, extensions: &Extensions) -> IpAddr {
        let (mut client, mut earlier) = (peer(extensions), items(headers, FORWARDED_FOR, ',').rev());
        while self.trusts(client)
            && let Some(address) = earlier.next().and_then(address_in)
        {
            client = address;
        }
        client
    }

    pub fn clearance(&self, headers: &HeaderMap, extensions: &Extensions) -> Clearance {
        if self.has_token(headers) {
            Clearance::Token
        } else if self.comes_from_inside(headers, extensions) && !self.is_for_outside_page(headers) {
            Clearance::Inside
        } else {
            Clearance::Outside
        }
    }

    /// Any doubt counts against it.
    fn comes_from_inside(&self, headers: &HeaderMap, extensions: &Extensions) -> bool {
        if !self.is_inside(peer(extensions)) && !self.trusts(peer(extensions)) {
            return false;
        }
        let (mut client, mut hops) = (peer(extensions), 0);
        for hop in items(headers, FORWARDED_FOR, ',').rev() {
            match address_in(hop) {
                Some(address) if self.trusts(client) => (client, hops) = (address, hops + 1),
                Some(_) => return self.doubt(client),
                None => return false,
            }
        }
        let is_forwarded = || {
            let mut names = CLIENT_HEADERS.iter().chain(&PROXY_SIGNS).chain([&FORWARDED_FOR]);
            names.any(|name| headers.contains_key(*name))
        };
        if (hops == 0 && is_forwarded()) || (client.is_loopback() && self.has_hidden_proxy(headers)) {
            return self.doubt(client);
        }
        self.is_inside(client) && (hops == 0 || !self.names_outsider(headers))
    }

    /// A proxy that names the client in another header may pass on an `X-Forwarded-For` that the client made up.
    fn names_outsider(&self, headers: &HeaderMap) -> bool {
        let pairs = items(headers, header::FORWARDED, ',').flat_map(|element| element.split(';'));
        let standard =
            pairs.filter_map(|pair| pair.trim().split_once('=')).filter(|(name, _)| name.eq_ignore_ascii_case("for"));
        let named =
            CLIENT_HEADERS.iter().flat_map(|name| items(headers, *name, ',')).chain(standard.map(|(_, hop)| hop));
        named
            .map(address_in)
            .any(|address| address.is_none_or(|address| !self.is_inside(address) && !self.trusts(address)))
    }

    /// Nobody on this machine reaches it by a public name. That takes a proxy, or a stranger's name that points here.
    fn has_hidden_proxy(&self, headers: &HeaderMap) -> bool {
        let settings = self.settings();
        let asked = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        let published = settings.public_url.as_ref().filter(|_| settings.trusted_proxies.is_empty());
        asked.is_some_and(|asked| !is_inner_host(asked.host()))
            || published.is_some_and(|url| !is_inner_host(url.host()))
    }

    /// Keeps the first such proxy for the log, and is always false.
    fn doubt(&self, proxy: IpAddr) -> bool {
        if self.is_inside(proxy) {
            self.doubted_proxy.get_or_init(|| proxy);
        }
        false
    }

    /// A crawled site's scripts may read results. In a browser inside the network, those of a public site are still outside.
    fn is_for_outside_page(&self, headers: &HeaderMap) -> bool {
        origin_host(headers).is_some_and(|host| {
            self.library.has_site(&host, Clearance::Inside).unwrap_or(true)
                && !self.library.is_internal_host(&host).unwrap_or(false)
        })
    }
}
