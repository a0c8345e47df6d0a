//! HTTP clients, one for each way of connecting, built on first use.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use foldhash::HashMap;
use ipnet::IpNet;
use reqwest::{Certificate, Client, Proxy};

use super::access::Route;
use super::dns::{Dns, GuardedResolver};

/// Long enough to span the usual delay between two requests to a host.
const IDLE_CONNECTION: Duration = Duration::from_secs(10);

/// The route, the private networks that the resolver lets through (all if `None`), and whether TLS is needed.
type Key = (Route, Option<Vec<IpNet>>, bool);

#[derive(Default)]
pub struct Clients(Mutex<HashMap<Key, Client>>);

impl Clients {
    pub fn get(
        &self,
        route: &Route,
        allowed: Option<&[IpNet]>,
        is_secure: bool,
        dns: &Arc<Dns>,
    ) -> reqwest::Result<Client> {
        // With a proxy, the only name that the client resolves is the proxy's own.
        let allowed = allowed.filter(|_| route.proxy.is_none()).map(<[_]>::to_vec);
        let key = (route.clone(), allowed, is_secure || route.proxy.is_some());
        let mut clients = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(client) = clients.get(&key) {
            return Ok(client.clone());
        }
        let client = build(&key, dns)?;
        clients.insert(key, client.clone());
        Ok(client)
    }
}

fn build((route, allowed, is_secure): &Key, dns: &Arc<Dns>) -> reqwest::Result<Client> {
    // Fails only if a provider is installed already.
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, which no site requires, but builds in seconds"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .no_proxy()
        .dns_resolver(GuardedResolver { dns: Arc::clone(dns), allowed: allowed.clone() })
        .pool_idle_timeout(IDLE_CONNECTION)
        // Old servers and their firewalls are strict in what they take and lax in what they send.
        .http1_title_case_headers()
        .http1_allow_obsolete_multiline_headers_in_responses(true)
        .http1_allow_spaces_after_header_name_in_responses(true)
        .http1_ignore_invalid_headers_in_responses(true);
    if let Some(proxy) = &route.proxy {
        builder = builder.proxy(Proxy::all(proxy)?);
    }
    if !is_secure {
        // Loading the system's certificates takes longer than a small crawl.
        return builder.tls_certs_only([]).build();
    }
    // Mozilla's roots stand beside the system's, which a small container may lack.
    let bundled = webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().filter_map(|root| Certificate::from_der(root).ok());
    let extra = route.extra_ca.as_deref().map(Certificate::from_pem_bundle).transpose()?;
    builder.tls_certs_merge(bundled.chain(extra.into_iter().flatten())).build()
}
