//! The rules of one site, as the operator writes them. They are the options that are remembered with its seeds.

use std::net::IpAddr;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use souluo_crawl::{Scope, SiteSettings};

use crate::{Error, Result};

const MOST_PATTERNS: usize = 1000;

/// What is left out follows the settings file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SiteRules {
    pub scope: Option<Scope>,
    /// URL patterns, in which `*` matches anything.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    /// Private networks that may be fetched, such as `10.0.0.0/8`.
    pub allow_net: Vec<String>,
    pub max_depth: Option<u32>,
    /// Seconds between requests.
    pub delay: Option<f64>,
    pub forms: Option<bool>,
    pub render: Option<bool>,
    /// Shows its internal pages to visitors from outside the network.
    pub publish: Option<bool>,
}

impl SiteRules {
    pub(super) fn of(settings: &SiteSettings) -> Self {
        let SiteSettings { scope, max_depth, delay, forms, render, publish, .. } = *settings;
        Self {
            scope,
            include: settings.include.clone().unwrap_or_default(),
            exclude: settings.exclude.clone().unwrap_or_default(),
            allow_net: settings.allow_net.iter().flatten().map(IpNet::to_string).collect(),
            max_depth,
            delay,
            forms,
            render,
            publish,
        }
    }

    pub(super) fn into_settings(self) -> Result<SiteSettings> {
        let Self { scope, include, exclude, allow_net, max_depth, delay, forms, render, publish } = self;
        if include.len() + exclude.len() > MOST_PATTERNS {
            return Err(Error::Refused(format!("a site takes at most {MOST_PATTERNS} patterns")));
        }
        let network = |text: &String| {
            let network = text.trim().parse().or_else(|_| text.trim().parse::<IpAddr>().map(IpNet::from));
            network.map_err(|_| Error::Refused(format!("`{text}` is not a network, such as 10.0.0.0/8")))
        };
        let patterns = |mut patterns: Vec<String>| {
            patterns.retain(|pattern| !pattern.trim().is_empty());
            Some(patterns).filter(|patterns| !patterns.is_empty())
        };
        let networks = allow_net.iter().map(network).collect::<Result<Vec<_>>>()?;
        Ok(SiteSettings {
            scope,
            include: patterns(include),
            exclude: patterns(exclude),
            allow_net: Some(networks).filter(|networks| !networks.is_empty()),
            max_depth,
            delay,
            forms,
            render,
            publish,
            ..SiteSettings::default()
        })
    }
}
