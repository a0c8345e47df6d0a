//! What the operator can set about a crawl.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use souluo_model::{PageKind, coded_enum};

coded_enum! {
    pub enum Scope {
        /// The seeds' hosts, with or without `www`, and those that a seed redirects to.
        Site = 0 "site",
        /// Their registered domains.
        Domain = 1 "domain",
        Web = 2 "web",
    }
}

coded_enum! {
    pub enum Strategy {
        Mixed = 0 "mixed",
        Breadth = 1 "breadth",
        Depth = 2 "depth",
        Weight = 3 "weight",
        BigSite = 4 "big-site",
    }
}

/// Settings that can differ from site to site. Those from the command line are remembered with their seeds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct SiteSettings {
    pub scope: Option<Scope>,
    pub include: Option<Vec<String>>,
    pub exclude: Option<Vec<String>>,
    pub allow_net: Option<Vec<IpNet>>,
    pub max_depth: Option<u32>,
    /// Seconds.
    pub delay: Option<f64>,
    pub forms: Option<bool>,
    pub render: Option<bool>,
    /// Shows internal pages to visitors from outside the network.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub publish: Option<bool>,
    // The rest comes from the settings file alone, and is never written anywhere.
    #[serde(skip_serializing)]
    pub form_words: Option<Vec<String>>,
    #[serde(skip_serializing)]
    pub form_budget: Option<u32>,
    #[serde(skip_serializing)]
    pub user_agent: Option<String>,
    #[serde(skip_serializing)]
    pub proxy: Option<String>,
    #[serde(skip_serializing)]
    pub extra_ca: Option<PathBuf>,
    #[serde(skip_serializing)]
    pub headers: Option<BTreeMap<String, String>>,
    #[serde(skip_serializing)]
    pub cookie: Option<String>,
    /// `user:password`.
    #[serde(skip_serializing)]
    pub basic_auth: Option<String>,
    /// Shows pages to everyone although they were fetched with credentials.
    #[serde(skip_serializing)]
    pub public: Option<bool>,
}

impl SiteSettings {
    /// Each setting from `self`, or else from `other`.
    pub fn or(&self, other: &Self) -> Self {
        macro_rules! first_of {
            ($($name:ident),*) => { Self { $($name: self.$name.clone().or_else(|| other.$name.clone())),* } };
        }
        first_of!(
            scope,
            include,
            exclude,
            allow_net,
            max_depth,
            delay,
            forms,
            render,
            publish,
            form_words,
            form_budget,
            user_agent,
            proxy,
            extra_ca,
            headers,
            cookie,
            basic_auth,
            public
        )
    }
}

#[derive(Debug, Clone)]
pub struct CrawlSettings {
    /// For all sites, unless a seed's options or an entry of `sites` says otherwise.
    pub defaults: SiteSettings,
    /// By host name.
    pub sites: BTreeMap<String, SiteSettings>,
    pub strategy: Strategy,
    /// Hosts that the `big-site` strategy takes first.
    pub big_sites: Vec<String>,
    pub connections: NonZeroUsize,
    pub max_pages: Option<u64>,
    /// How long a request may take, beside the time that its size needs.
    pub timeout: Duration,
    pub revisit: RevisitSettings,
    pub chromium: Option<PathBuf>,
}

impl Default for CrawlSettings {
    fn default() -> Self {
        Self {
            defaults: SiteSettings::default(),
            sites: BTreeMap::new(),
            strategy: Strategy::Mixed,
            big_sites: Vec::new(),
            connections: NonZeroUsize::new(64).expect("64 is not 0"),
            max_pages: None,
            timeout: Duration::from_secs(30),
            revisit: RevisitSettings::default(),
            chromium: None,
        }
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct RevisitSettings {
    pub full_pass: Option<Interval>,
    /// The longest wait for each kind of page.
    pub kinds: BTreeMap<PageKind, Interval>,
    /// The wait for URLs that match a pattern, whatever else is known about them.
    pub patterns: BTreeMap<String, Interval>,
}

/// A length of time as people write it: `90m`, `6h`, `30d`, `2 weeks`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Interval(pub Duration);

impl TryFrom<String> for Interval {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let days = jiff::SpanRelativeTo::days_are_24_hours();
        let length = text.trim().to_lowercase().parse::<jiff::Span>().and_then(|span| span.to_duration(days)).ok();
        let length = length.and_then(|length| Duration::try_from(length).ok()).filter(|length| !length.is_zero());
        length.map(Self).ok_or_else(|| format!("`{text}` is not a length of time such as 90m, 6h or 30d"))
    }
}
