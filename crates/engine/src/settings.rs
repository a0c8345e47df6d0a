//! `souluo.toml`, in the data folder.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::num::{NonZeroU16, NonZeroUsize};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use souluo_crawl::{CrawlSettings, RevisitSettings, SiteSettings, Strategy};

use crate::toml_file::read_mixed_toml;
use crate::{AddressRange, Backends, Colour, Error, PublicUrl, Result, ServingSettings};

pub const FILE_NAME: &str = "souluo.toml";

#[derive(Debug, Clone)]
pub struct Settings {
    pub crawl: CrawlSettings,
    /// Whether every crawl starts by revisiting all known pages.
    pub refresh: bool,
    pub listen: String,
    /// Result lists.
    pub cache_size: usize,
    /// How long searches and clicks are kept. With 0, none are logged.
    pub log_days: u16,
    pub serving: ServingSettings,
    pub backends: Backends,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            crawl: CrawlSettings::default(),
            refresh: false,
            listen: "127.0.0.1:7788".to_owned(),
            cache_size: 2000,
            log_days: 90,
            serving: ServingSettings::default(),
            backends: Backends::default(),
        }
    }
}

/// The settings of the whole engine. Any other key at the top level is a default for all sites.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct File {
    listen: Option<String>,
    cache_size: Option<usize>,
    log_days: Option<u16>,
    name: Option<String>,
    logo: Option<PathBuf>,
    colour: Option<Colour>,
    public_url: Option<PublicUrl>,
    trusted_proxies: Option<Vec<AddressRange>>,
    inside_networks: Option<Vec<AddressRange>>,
    require_token: Option<bool>,
    rate_limit: Option<u32>,
    catalog: Option<String>,
    archive: Option<String>,
    index: Option<String>,
    index_ca: Option<PathBuf>,
    index_shards: Option<NonZeroU16>,
    index_replicas: Option<u8>,
    max_clients: Option<NonZeroUsize>,
    client_timeout: Option<f64>,
    strategy: Option<Strategy>,
    big_sites: Option<Vec<String>>,
    connections: Option<NonZeroUsize>,
    max_pages: Option<u64>,
    refresh: Option<bool>,
    timeout: Option<f64>,
    chromium: Option<PathBuf>,
    revisit: Option<RevisitSettings>,
    site: Option<BTreeMap<String, SiteSettings>>,
}

impl Settings {
    /// Every setting, explained and commented out.
    pub const TEMPLATE: &str = include_str!("souluo.toml");

    /// Writes the template into the data folder, which is created if it is missing. A file that is there stays.
    pub fn write_template(data_folder: &Path) -> Result<PathBuf> {
        let path = souluo_store::DataFolder::open_or_create(data_folder)?.path().join(FILE_NAME);
        // It may come to hold passwords.
        let file = std::fs::File::options().write(true).create_new(true).mode(0o600).open(&path);
        match file.and_then(|mut file| file.write_all(Self::TEMPLATE.as_bytes())) {
            Ok(()) => Ok(path),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                Err(Error::file(&path, "it exists already, and is unchanged; `souluo init --print` shows all settings"))
            }
            Err(error) => Err(Error::file(&path, error)),
        }
    }

    pub(crate) fn first_logged_day(&self, now: souluo_model::Timestamp) -> i32 {
        now.day() + 1 - i32::from(self.log_days)
    }

    /// The defaults, if the folder or the file does not exist.
    pub fn load(data_folder: &Path) -> Result<Self> {
        let path = data_folder.join(FILE_NAME);
        if !path.exists() {
            return Ok(Self::default());
        }
        let (file, defaults): (File, SiteSettings) = read_mixed_toml(&path)?;
        let time = |name: &str, seconds: Option<f64>, usual: Duration| {
            let time = seconds.map_or(Some(usual), |seconds| Duration::try_from_secs_f64(seconds).ok());
            time.filter(|time| (1..=3_600_000).contains(&time.as_millis()))
                .ok_or_else(|| Error::file(&path, format!("`{name}` must be above 0 and at most 3600 seconds")))
        };
        let usual = Self::default();
        let mut crawl = CrawlSettings {
            defaults,
            sites: file.site.unwrap_or_default(),
            strategy: file.strategy.unwrap_or(usual.crawl.strategy),
            big_sites: file.big_sites.unwrap_or_default(),
            connections: file.connections.unwrap_or(usual.crawl.connections),
            max_pages: file.max_pages,
            timeout: time("timeout", file.timeout, usual.crawl.timeout)?,
            revisit: file.revisit.unwrap_or_default(),
            chromium: file.chromium.map(|program| data_folder.join(program)),
        };
        for site in crawl.sites.values_mut().chain([&mut crawl.defaults]) {
            site.extra_ca = site.extra_ca.take().map(|file| data_folder.join(file));
        }
        Ok(Self {
            crawl,
            refresh: file.refresh.unwrap_or(usual.refresh),
            listen: file.listen.unwrap_or(usual.listen),
            cache_size: file.cache_size.unwrap_or(usual.cache_size),
            log_days: file.log_days.unwrap_or(usual.log_days),
            backends: Backends {
                catalog: file.catalog.filter(|url| !url.trim().is_empty()).map(crate::backends::Secret),
                archive: file.archive.filter(|place| !place.trim().is_empty()),
                index: souluo_index::RemoteSettings {
                    urls: file.index.unwrap_or_default(),
                    extra_ca: file.index_ca.map(|file| data_folder.join(file)),
                    shards: file.index_shards,
                    replicas: file.index_replicas,
                },
            },
            serving: ServingSettings {
                name: file.name.filter(|name| !name.trim().is_empty()),
                logo: file.logo.map(|logo| data_folder.join(logo)),
                colour: file.colour,
                public_url: file.public_url,
                trusted_proxies: file.trusted_proxies.unwrap_or_default(),
                inside_networks: file.inside_networks.unwrap_or(usual.serving.inside_networks),
                require_token: file.require_token.unwrap_or(usual.serving.require_token),
                rate_limit: file.rate_limit.unwrap_or(usual.serving.rate_limit),
                max_clients: file.max_clients.unwrap_or(usual.serving.max_clients),
                client_timeout: time("client-timeout", file.client_timeout, usual.serving.client_timeout)?,
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::toml_file::field_names;

    fn settings_in(text: &str) -> impl Iterator<Item = &str> {
        text.lines().filter_map(|line| line.strip_prefix('#')).filter(|line| line.starts_with(char::is_alphabetic))
    }

    fn loaded(text: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(FILE_NAME), text).unwrap();
        format!("{:?}", Settings::load(folder.path()).unwrap())
    }

    #[test]
    fn the_template_has_every_setting_and_no_other() {
        let lines: Vec<_> = settings_in(Settings::TEMPLATE).collect();
        assert_ne!(loaded(&lines.join("\n")), loaded(""));
        let shown: Vec<_> = lines.iter().flat_map(|line| line.split(" = ").next().unwrap().split('.')).collect();
        for name in [field_names::<File>(), field_names::<SiteSettings>(), field_names::<RevisitSettings>()].concat() {
            assert!(shown.contains(&name), "add `{name}` to crates/engine/src/souluo.toml");
        }
    }

    #[test]
    fn the_template_shows_the_engines_defaults() {
        let paragraphs = Settings::TEMPLATE.split("\n\n").filter(|paragraph| !paragraph.contains("example"));
        let is_engines = |line: &&str| field_names::<File>().contains(&line.split(" = ").next().unwrap());
        let lines: Vec<_> = paragraphs.flat_map(settings_in).filter(is_engines).collect();
        assert!(lines.len() > 5);
        assert_eq!(loaded(&lines.join("\n")), loaded(Settings::TEMPLATE));
    }
}
