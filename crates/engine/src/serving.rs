//! The settings of the server: how its pages look, where it is reached, and who may use it.

use std::net::IpAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use ipnet::IpNet;
use serde::Deserialize;
use url::Url;

/// Not 100.64.0.0/10: carriers and clouds bring strangers in from there.
const PRIVATE_NETWORKS: [&str; 6] =
    ["127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "::1/128", "fc00::/7"];

#[derive(Debug, Clone)]
pub struct ServingSettings {
    pub name: Option<String>,
    pub logo: Option<PathBuf>,
    pub colour: Option<Colour>,
    pub public_url: Option<PublicUrl>,
    /// Peers whose `X-Forwarded-*` headers are believed.
    pub trusted_proxies: Vec<AddressRange>,
    /// Visitors from these see internal pages that are not published.
    pub inside_networks: Vec<AddressRange>,
    /// Whether every search needs a token.
    pub require_token: bool,
    /// Requests a minute from one visitor. 0 is no limit.
    pub rate_limit: u32,
    /// Connections that may be open at once.
    pub max_clients: NonZeroUsize,
    /// How long a client may take over the head of a request. The other limits on its time follow from this.
    pub client_timeout: Duration,
}

impl Default for ServingSettings {
    fn default() -> Self {
        Self {
            name: None,
            logo: None,
            colour: None,
            public_url: None,
            trusted_proxies: Vec::new(),
            inside_networks: PRIVATE_NETWORKS
                .map(|network| AddressRange(network.parse().expect("it is a network")))
                .into(),
            require_token: false,
            // A campus reaches a server from a few addresses, and each key pressed asks for completions.
            rate_limit: 3000,
            max_clients: NonZeroUsize::new(10_000).expect("it is not 0"),
            client_timeout: Duration::from_secs(10),
        }
    }
}

/// Red, green and blue.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Colour(pub [u8; 3]);

impl TryFrom<String> for Colour {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digits: Option<Vec<_>> =
            text.trim().trim_start_matches('#').chars().map(|digit| digit.to_digit(16)).collect();
        match digits.as_deref() {
            Some(&[red, green, blue]) => Ok(Self([red, green, blue].map(|digit| digit as u8 * 17))),
            Some(digits @ [_, _, _, _, _, _]) => Ok(Self([0, 2, 4].map(|at| (digits[at] * 16 + digits[at + 1]) as u8))),
            _ => Err(format!("`{text}` is not a colour: write one as \"#1a56b8\"")),
        }
    }
}

/// The address of the search page, as visitors know it.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct PublicUrl(Url);

impl PublicUrl {
    pub fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    pub fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default()
    }

    /// Empty, or a path with no `/` at its end.
    pub fn base_path(&self) -> &str {
        self.0.path().trim_end_matches('/')
    }
}

impl TryFrom<String> for PublicUrl {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_plain = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && url.query().or(url.fragment()).is_none()
                && !url.path().contains("//")
                && !url.path().contains(';')
        };
        let url = Url::parse(&text).ok().filter(is_plain);
        url.map(Self)
            .ok_or_else(|| format!("`{text}` is not a page's address, such as \"https://www.example.edu.cn/find/\""))
    }
}

/// One address, or a network.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct AddressRange(IpNet);

impl AddressRange {
    pub fn contains(&self, address: IpAddr) -> bool {
        self.0.contains(&address.to_canonical())
    }
}

impl TryFrom<String> for AddressRange {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let range = text.trim().parse().or_else(|_| text.trim().parse::<IpAddr>().map(IpNet::from));
        range.map(Self).map_err(|_| format!("`{text}` is not an address or a network, such as \"10.0.0.0/8\""))
    }
}
