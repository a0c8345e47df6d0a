//! Which URLs belong to the crawl, and under which settings: the seeds and the settings file, put together.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use souluo_model::{Cause, PageId, PageUrl, Publication, Reason, SiteId};
pub(crate) use souluo_model::{site_name, without_www};
use souluo_store::{Catalog, Role, Source};

use crate::moves::{Entrance, Moves};
use crate::net::Access;
use crate::patterns::Patterns;
use crate::publishing::{names_folder, publication_of};
use crate::{CrawlSettings, Error, Removals, Result, Scope, SiteSettings};

/// What the catalog keeps with a seed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SeedRecord {
    /// Named by the operator, with these options.
    Named(Box<SiteSettings>),
    /// Where a seed on this host redirects to. It shares that seed's options, but not its right to private addresses.
    RedirectFrom(String),
    /// Proposed by a visitor and approved. It has no right to private addresses either.
    Submitted(Box<SiteSettings>),
}

impl SeedRecord {
    pub fn all(catalog: &Catalog) -> Result<Vec<(PageUrl, Self)>> {
        Self::read(catalog.seeds()?)
    }

    pub(crate) fn read(rows: Vec<(String, String)>) -> Result<Vec<(PageUrl, Self)>> {
        let read = |(url, record): (String, String)| {
            let unusable = |why: String| Error::Seed { seed: url.clone(), why };
            let record = serde_json::from_str(&record).map_err(|error| unusable(error.to_string()))?;
            Ok((PageUrl::parse(&url).map_err(|error| unusable(error.to_string()))?, record))
        };
        rows.into_iter().map(read).collect()
    }

    /// `None` for a seed that shares another's.
    pub fn options(&self) -> Option<&SiteSettings> {
        match self {
            Self::Named(options) | Self::Submitted(options) => Some(options),
            Self::RedirectFrom(_) => None,
        }
    }

    pub(crate) fn is_derived(&self) -> bool {
        matches!(self, Self::RedirectFrom(_))
    }

    pub fn save(&self, catalog: &Catalog, url: &PageUrl) -> Result<()> {
        Ok(catalog.save_seed(url.as_str(), &serde_json::to_string(self).expect("settings are plain data"))?)
    }
}

/// The settings that hold for some hosts, ready for use.
#[derive(Debug)]
pub struct Rule {
    pub settings: SiteSettings,
    pub delay: Option<Duration>,
    pub access: Access,
    include: Patterns,
    exclude: Patterns,
}

impl Rule {
    /// `layers` run from the most specific to the least. What any of them excludes stays excluded.
    fn new(layers: &[&SiteSettings]) -> Result<Arc<Self>> {
        let settings = layers.iter().fold(SiteSettings::default(), |settings, layer| settings.or(layer));
        let delay = settings.delay.map(|seconds| {
            let delay = Duration::try_from_secs_f64(seconds).ok().filter(|delay| delay.as_secs() <= 86_400);
            delay.ok_or_else(|| Error::Setting {
                name: "delay",
                why: format!("{seconds} is not from 0 to 86400 seconds"),
            })
        });
        Ok(Arc::new(Self {
            delay: delay.transpose()?,
            access: Access::new(&settings)?,
            include: Patterns::new("include", settings.include.iter().flatten())?,
            exclude: Patterns::new("exclude", layers.iter().flat_map(|layer| layer.exclude.iter().flatten()))?,
            settings,
        }))
    }

    pub fn explores_forms(&self) -> bool {
        self.settings.forms == Some(true)
    }

    pub fn renders(&self) -> bool {
        self.settings.render == Some(true)
    }
}

#[derive(Debug)]
pub struct Rules {
    /// By host without `www.`.
    hosts: HashMap<String, Arc<Rule>>,
    domains: HashMap<String, Arc<Rule>>,
    web: Option<Arc<Rule>>,
    folders: Vec<(String, Arc<Rule>)>,
    /// For requests that leave the scope: a redirect of robots.txt, a sitemap on another host.
    outside: Arc<Rule>,
    /// The seeds themselves, without where they redirect to.
    seeds: HashSet<PageId>,
    named_origins: HashSet<SiteId>,
    named_hosts: HashSet<String>,
    seeded_hosts: HashSet<String>,
    pub(crate) seeded_domains: HashSet<String>,
    pub(crate) moves: Moves,
    /// The exact hosts that the settings file has a table for.
    configured_hosts: HashSet<String>,
    pub(crate) removals: Removals,
    pub(crate) publication: Publication,
}

/// `example.edu.cn` of `lib.example.edu.cn`. An IP address is its own domain.
pub(crate) fn registered_domain(url: &PageUrl) -> &str {
    url.as_url().domain().and_then(psl::domain_str).unwrap_or(url.host())
}

/// Seeds with one key share their options.
pub(crate) fn options_key(url: &PageUrl) -> &str {
    if url.is_file() { url.as_str() } else { without_www(url.host()) }
}

impl Rules {
    pub fn new(seeds: &[(PageUrl, SeedRecord)], settings: &CrawlSettings) -> Result<Self> {
        let tables = site_tables(settings)?;
        let mut rules = Self {
            hosts: HashMap::default(),
            domains: HashMap::default(),
            web: None,
            folders: Vec::new(),
            outside: Rule::new(&[&settings.defaults])?,
            seeds: seeds.iter().filter(|(_, record)| !record.is_derived()).map(|(url, _)| url.id()).collect(),
            named_origins: HashSet::default(),
            named_hosts: HashSet::default(),
            seeded_hosts: seeds.iter().map(|(url, _)| without_www(url.host()).to_owned()).collect(),
            seeded_domains: seeds.iter().map(|(url, _)| registered_domain(url).to_owned()).collect(),
            moves: Moves::default(),
            configured_hosts: tables.values().map(|(url, _)| url.host().to_owned()).collect(),
            removals: Removals::default(),
            publication: publication_of(seeds, settings)?,
        };
        let none = SiteSettings::default();
        let mut options = HashMap::default();
        for (url, record) in seeds {
            if let SeedRecord::Named(given) = record {
                options.insert(options_key(url), &**given);
                rules.named_origins.insert(url.site());
                rules.named_hosts.insert(url.host().to_owned());
            } else if let Some(given) = record.options() {
                options.entry(options_key(url)).or_insert(given);
            }
        }
        let named: HashSet<_> = seeds
            .iter()
            .filter(|(_, record)| matches!(record, SeedRecord::Named(_)))
            .map(|(url, _)| options_key(url))
            .collect();
        // Hundreds of seeds usually share one set of options, and compiling patterns takes a while.
        let mut shared: Vec<(&SiteSettings, Arc<Rule>)> = Vec::new();
        let (mut of_domain, mut of_web) = (HashMap::default(), None);
        for (url, record) in seeds {
            let inherited = if let SeedRecord::RedirectFrom(host) = record { options.get(host.as_str()) } else { None };
            let given = options.get(options_key(url)).or(inherited).copied().unwrap_or(&none);
            if shared.iter().all(|(each, _)| *each != given) {
                shared.push((given, Rule::new(&[given, &settings.defaults])?));
            }
            let general = shared
                .iter()
                .find(|(each, _)| *each == given)
                .map(|(_, rule)| Arc::clone(rule))
                .expect("it was just added");
            if url.is_file() {
                rules.folders.push((url.as_str().to_owned(), general));
                continue;
            }
            let own = tables
                .get(without_www(url.host()))
                .map(|(_, table)| Rule::new(&[table, given, &settings.defaults]))
                .transpose()?;
            let rule = own.unwrap_or_else(|| Arc::clone(&general));
            // One visitor's proposal must not open a whole domain, or the web.
            let is_operators = matches!(record, SeedRecord::Named(_))
                || given.scope.is_some()
                || matches!(record, SeedRecord::RedirectFrom(host) if named.contains(host.as_str()));
            if !record.is_derived() {
                let is_operators = is_operators || named.contains(options_key(url));
                let scope = general.settings.scope.filter(|_| is_operators).unwrap_or(Scope::Site);
                let entrance = Entrance { seeds: Vec::new(), rule: Arc::clone(&general), scope };
                rules.moves.entrances.entry(options_key(url).to_owned()).or_insert(entrance).seeds.push(url.clone());
            }
            match rule.settings.scope.filter(|_| is_operators).unwrap_or(Scope::Site) {
                Scope::Site => {}
                Scope::Domain => {
                    rules.domains.insert(registered_domain(url).to_owned(), general);
                    of_domain.insert(registered_domain(url), given);
                }
                Scope::Web => {
                    rules.web = Some(general);
                    of_web.get_or_insert(given);
                }
            }
            rules.hosts.insert(without_www(url.host()).to_owned(), rule);
        }
        for (host, (url, table)) in &tables {
            let given = of_domain.get(registered_domain(url)).copied().or(of_web);
            let rule = Rule::new(&[table, given.unwrap_or(&none), &settings.defaults])?;
            if given.is_some() {
                rules.hosts.entry(host.clone()).or_insert(rule);
            }
        }
        for (url, record) in seeds {
            if let SeedRecord::RedirectFrom(origin) = record {
                rules.moves.add(origin, url);
            }
        }
        Ok(rules)
    }

    /// Takes in the host that a seed on `origin` redirects to. False if the rules must be made anew for that: where a table
    /// of the settings file may bear on it, or it is the first to widen the scope.
    pub(crate) fn follow(&self, origin: &str, target: &PageUrl) -> bool {
        let is_within = |entrance: &Entrance| match entrance.scope {
            Scope::Site => true,
            Scope::Domain => !self.domains.is_empty(),
            Scope::Web => self.web.is_some(),
        };
        let domain = registered_domain(target);
        let is_plain = self.moves.entrances.get(origin).is_some_and(is_within)
            && !self.configured_hosts.iter().any(|host| host.ends_with(domain));
        if is_plain {
            self.moves.add(origin, target);
        }
        is_plain
    }

    pub(crate) fn without(self, removals: Removals) -> Self {
        Self { removals, ..self }
    }

    /// `None` outside the scope.
    pub fn governing(&self, url: &PageUrl) -> Option<&Arc<Rule>> {
        if url.is_file() {
            return self.folder_of(url).map(|(_, rule)| rule);
        }
        let in_domain = || {
            let domain = Some(url).filter(|_| !self.domains.is_empty()).map(registered_domain)?;
            self.domains.get(domain).or_else(|| self.moves.rule_of_domain(domain))
        };
        let on_host = self.hosts.get(without_www(url.host())).or_else(|| self.moves.rule_of_host(url));
        on_host.or_else(in_domain).or(self.web.as_ref())
    }

    pub fn rule(&self, url: &PageUrl) -> &Arc<Rule> {
        self.governing(url).unwrap_or(&self.outside)
    }

    /// The seed folder that a local file lies in, as a URL.
    pub(crate) fn folder_of(&self, url: &PageUrl) -> Option<&(String, Arc<Rule>)> {
        self.folders
            .iter()
            .filter(|(folder, _)| url.as_str().starts_with(folder))
            .max_by_key(|(folder, _)| folder.len())
    }

    /// Whether the operator named this very scheme, host and port.
    pub(crate) fn is_named(&self, url: &PageUrl) -> bool {
        self.named_origins.contains(&url.site())
    }

    /// Whether a seed of any kind is on this host.
    pub(crate) fn is_seeded(&self, url: &PageUrl) -> bool {
        self.seeded_hosts.contains(without_www(url.host())) || self.moves.rule_of_host(url).is_some()
    }

    /// Credentials go to a seed's own origin, and over HTTPS to a host that the operator named. Nowhere else.
    pub(crate) fn may_get_credentials(&self, url: &PageUrl) -> bool {
        let is_secure = url.as_url().scheme() == "https" && url.as_url().port().is_none();
        self.is_named(url)
            || (is_secure && (self.named_hosts.contains(url.host()) || self.configured_hosts.contains(url.host())))
    }

    /// Whether a page fetched from `url` now would be for searchers with a token alone.
    pub(crate) fn is_private(&self, url: &PageUrl) -> bool {
        let rule = self.rule(url);
        !rule.access.credentials.is_empty() && rule.settings.public != Some(true) && self.may_get_credentials(url)
    }

    pub(crate) fn is_seed(&self, url: &PageUrl) -> bool {
        self.seeds.contains(&url.id())
    }

    pub(crate) fn excluded_for(&self, seed: &PageUrl, url: &PageUrl) -> bool {
        self.rule(seed).exclude.find(url).is_some()
    }

    pub fn excludes(&self, url: &PageUrl) -> bool {
        self.excluded_for(url, url)
    }

    pub fn renders_any(&self) -> bool {
        self.hosts.values().any(|rule| rule.renders())
    }

    pub fn admit(&self, url: &PageUrl, role: Role, source: Source, depth: u32) -> std::result::Result<(), Cause> {
        if self.removals.covers(url.as_str()) {
            return Err(Reason::Removed.into());
        }
        if source == Source::Seed && self.is_seed(url) {
            return Ok(());
        }
        let rule = match self.governing(url) {
            Some(rule) => rule,
            // robots.txt may name a sitemap on another host. The pages in it must still be in scope.
            None if role == Role::Sitemap && !url.is_file() => &self.outside,
            None => return Err(Reason::OutOfScope.into()),
        };
        let is_page = role == Role::Page;
        let refusal = if rule.exclude.find(url).is_some() {
            Reason::ExcludedByPattern
        } else if source == Source::Seed {
            // Where a seed redirects to is the way in, whatever is included.
            return Ok(());
        } else if is_page && !rule.include.is_empty() && rule.include.find(url).is_none() {
            Reason::NotIncluded
        } else if rule.settings.max_depth.is_some_and(|most| depth > most || matches!(role, Role::Sitemap | Role::Feed))
        {
            Reason::TooDeep
        } else if is_page && souluo_extract::names_unreadable_file(url) {
            Reason::UnsupportedType
        } else {
            return Ok(());
        };
        Err(refusal.into())
    }
}

/// The `[site."host"]` tables, by host without `www.`.
pub(crate) fn site_tables(settings: &CrawlSettings) -> Result<BTreeMap<String, (PageUrl, &SiteSettings)>> {
    let mut tables = BTreeMap::new();
    for (name, table) in settings.sites.iter().filter(|(name, _)| !names_folder(name)) {
        let refuse = |why: &str| Error::Setting { name: "site", why: format!("`{name}` {why}") };
        let address = if name.contains("://") { name.clone() } else { format!("https://{name}") };
        let url = PageUrl::parse(&address)
            .ok()
            .filter(|url| url.path() == "/")
            .ok_or_else(|| refuse("is not a host name"))?;
        if tables.insert(without_www(url.host()).to_owned(), (url, table)).is_some() {
            return Err(refuse("has a second table: `www.` and the port make no other site"));
        }
    }
    Ok(tables)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> PageUrl {
        PageUrl::parse(text).unwrap()
    }

    fn seed(text: &str, options: SiteSettings) -> (PageUrl, SeedRecord) {
        (url(text), SeedRecord::Named(Box::new(options)))
    }

    fn refusal(rules: &Rules, text: &str) -> Option<Reason> {
        rules.admit(&url(text), Role::Page, Source::Link, 1).err().map(|cause| cause.reason)
    }

    #[test]
    fn each_seed_keeps_its_own_scope_and_patterns() {
        let narrow = SiteSettings { include: Some(vec!["/news/*".into()]), ..SiteSettings::default() };
        let wide =
            SiteSettings { scope: Some(Scope::Domain), exclude: Some(vec!["*.php".into()]), ..SiteSettings::default() };
        let mut settings = CrawlSettings::default();
        settings.defaults.exclude = Some(vec!["*/tmp/*".into()]);
        let rules =
            Rules::new(&[seed("http://www.a.com/", narrow), seed("http://www.b.edu.cn/", wide)], &settings).unwrap();
        for (text, expected) in [
            ("https://a.com/news/1.php", None),
            ("http://www.a.com/about", Some(Reason::NotIncluded)),
            ("http://m.a.com/news/1", Some(Reason::OutOfScope)),
            ("http://lib.b.edu.cn/x", None),
            ("http://lib.b.edu.cn/x.php", Some(Reason::ExcludedByPattern)),
            ("http://lib.b.edu.cn/tmp/x", Some(Reason::ExcludedByPattern)),
            ("http://lib.b.edu.cn/x.JPG", Some(Reason::UnsupportedType)),
            ("http://c.edu.cn/", Some(Reason::OutOfScope)),
            ("file:///etc/passwd", Some(Reason::OutOfScope)),
        ] {
            assert_eq!(refusal(&rules, text), expected, "{text}");
        }
    }

    #[test]
    fn following_a_redirect_gives_the_rules_that_making_them_anew_would() {
        for scope in [Scope::Site, Scope::Domain, Scope::Web] {
            let options =
                SiteSettings { scope: Some(scope), exclude: Some(vec!["*.php".into()]), ..SiteSettings::default() };
            let moved = (url("http://www.b.com/"), SeedRecord::RedirectFrom("a.com".into()));
            let (seeds, mut settings) = ([seed("http://a.com/", options), moved], CrawlSettings::default());
            settings.sites.insert("lib.c.com".into(), SiteSettings::default());
            let [followed, anew] = [&seeds[..1], &seeds].map(|seeds| Rules::new(seeds, &settings).unwrap());
            assert!(followed.follow("a.com", &seeds[1].0) && !followed.follow("a.com", &url("http://c.com/")));
            for text in
                ["https://b.com/x", "http://b.com/x.php", "http://m.b.com/", "http://m.b.com/x.php", "http://c.com/"]
            {
                let judge =
                    |rules: &Rules| (refusal(rules, text), rules.is_seeded(&url(text)), rules.is_named(&url(text)));
                assert_eq!(judge(&followed), judge(&anew), "{scope} {text}");
            }
        }
    }

    #[test]
    fn credentials_go_only_where_the_operator_pointed() {
        let seeds = [
            seed("https://a.com/", SiteSettings::default()),
            (url("https://b.com/"), SeedRecord::RedirectFrom("a.com".into())),
        ];
        let rules = Rules::new(&seeds, &CrawlSettings::default()).unwrap();
        assert!(rules.may_get_credentials(&url("https://a.com/x")));
        for text in ["http://a.com/", "https://a.com:8443/", "https://www.a.com/", "https://b.com/"] {
            assert!(!rules.may_get_credentials(&url(text)), "{text}");
        }
    }
}
