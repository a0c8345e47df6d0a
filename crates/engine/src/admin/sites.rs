//! The sites: every host that has a seed or a searchable page. Scheme, port and `www.` make no other site.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use schemars::JsonSchema;
use serde::Serialize;
use souluo_crawl::{Frontier, Seed, SeedRecord, SiteSettings, site_name};
use souluo_model::{PageUrl, Reason, SiteId, coded_enum};
use souluo_search::Clearance;
use souluo_store::Group;

use super::{Admin, Counts, Listing, SiteRules};
use crate::{Error, Result};

const NAMES_OFFERED: usize = 500;

/// An id is the hash of its origin, so what was looked up once holds for ever, and in every folder.
static ORIGINS: LazyLock<Mutex<HashMap<SiteId, String>>> = LazyLock::new(Mutex::default);

coded_enum! {
    pub enum SiteState {
        /// Pages wait to be fetched.
        Queued = 0 "queued",
        Current = 1 "current",
        Paused = 2 "paused",
        /// None of its seeds could be fetched last time.
        Unreachable = 3 "unreachable",
        /// It was imported, or is in the scope of another site.
        Unseeded = 4 "unseeded",
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Site {
    /// The host without `www.`; `file:` for local files.
    pub name: String,
    /// Its first seed, or its root.
    pub url: String,
    pub state: SiteState,
    /// Why it is unreachable.
    pub reason: Option<Reason>,
    pub detail: String,
    pub seeds: Vec<PageUrl>,
    /// The site whose seed redirects here, and whose rules hold.
    pub follows: Option<String>,
    /// Its pages that visitors from outside the network do not see, until the rule `publish` is set.
    pub withheld: u64,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct SiteDetail {
    #[serde(flatten)]
    pub site: Site,
    /// `None` if it has no seed of its own.
    pub rules: Option<SiteRules>,
    /// The site's table in `souluo.toml`, which outranks `rules`.
    pub rules_in_file: Option<SiteRules>,
    /// The token with which it pushes URLs, if one was issued.
    pub push_token: Option<String>,
}

#[derive(Default)]
pub(super) struct Members {
    /// Those that have pages first.
    pub origins: Vec<String>,
    seeds: Vec<(PageUrl, SeedRecord)>,
    is_paused: bool,
}

impl Members {
    pub fn ids(&self) -> Vec<SiteId> {
        self.origins.iter().map(|origin| SiteId::of(origin)).collect()
    }

    /// The site whose seed redirects here, unless this one has a seed of its own.
    pub fn follows(&self) -> Option<&String> {
        match self.seeds.first()? {
            (_, SeedRecord::RedirectFrom(site)) if self.seeds.iter().all(|(_, record)| record.options().is_none()) => {
                Some(site)
            }
            _ => None,
        }
    }

    fn add(&mut self, origin: &str) {
        if self.origins.iter().all(|known| known != origin) {
            self.origins.push(origin.to_owned());
        }
    }
}

/// The catalog, counted once for a request.
pub(super) struct Census {
    pub groups: Vec<Group>,
    pub waiting: HashMap<SiteId, u64>,
    pub sites: BTreeMap<String, Members>,
    pub paused: HashSet<SiteId>,
}

/// The name of the site that a person means by a host or a URL.
pub(super) fn name_of(text: &str) -> Result<String> {
    let text = text.trim();
    if text.starts_with("file:") {
        return Ok(site_name(text).to_owned());
    }
    let address = if text.contains("://") { text.to_owned() } else { format!("http://{text}") };
    let (Seed::Url(url) | Seed::Bare { plain: url, .. }) =
        Seed::parse_address(&address).map_err(|_| Error::NotFound(format!("`{text}` is not the name of a site")))?;
    Ok(site_name(url.as_str()).to_owned())
}

impl Census {
    pub fn site(&self, text: &str) -> Result<(&String, &Members)> {
        let name = name_of(text)?;
        self.sites.get_key_value(&name).ok_or_else(|| Error::NotFound(format!("there is no site {name}")))
    }

    fn sites_by_size(&self, text: &str) -> Vec<(&String, &Members)> {
        let mut pages = HashMap::<_, u64>::default();
        for group in self.groups.iter().filter(|group| group.status.is_searchable()) {
            *pages.entry(group.site).or_default() += group.pages;
        }
        let (typed, meant) = (text.trim().to_lowercase(), name_of(text).ok());
        let mut sites: Vec<_> =
            self.sites.iter().filter(|&(name, _)| name.contains(&typed) || Some(name) == meant.as_ref()).collect();
        sites.sort_by_cached_key(|(_, members)| {
            let size: u64 = members.ids().into_iter().filter_map(|site| pages.get(&Some(site))).sum();
            (members.seeds.is_empty(), Reverse(size))
        });
        sites
    }

    /// `None` stands for all.
    pub fn ids_of(&self, site: Option<&str>) -> Result<Option<Vec<SiteId>>> {
        site.map(|site| Ok(self.site(site)?.1.ids())).transpose()
    }
}

impl Admin<'_> {
    pub(super) fn census(&self) -> Result<&Census> {
        match self.census.get() {
            Some(census) => Ok(census),
            None => self.take_census().map(|census| self.census.get_or_init(|| census)),
        }
    }

    fn take_census(&self) -> Result<Census> {
        let (groups, mut sites) = (self.catalog.groups()?, BTreeMap::<_, Members>::new());
        let mut origins = ORIGINS.lock().unwrap_or_else(PoisonError::into_inner);
        for (&group, site) in
            groups.iter().filter(|group| group.status.is_searchable()).filter_map(|group| Some((group, group.site?)))
        {
            if !origins.contains_key(&site) {
                let page = self.lines(self.catalog.pages_of(group, 0, 1)?)?.pop();
                origins.extend(page.map(|page| (site, page.url.origin().to_owned())));
            }
            if let Some(origin) = origins.get(&site) {
                sites.entry(site_name(origin).to_owned()).or_default().add(origin);
            }
        }
        drop(origins);
        for (url, record) in SeedRecord::all(&self.catalog)? {
            let name = site_name(url.as_str());
            let members = sites.entry(name.to_owned()).or_default();
            members.add(url.origin());
            // Its links may spell it otherwise.
            for start in ["http://", "https://", "http://www.", "https://www."] {
                members.add(&format!("{start}{name}"));
            }
            members.seeds.push((url, record));
        }
        let mut paused = HashSet::default();
        for name in self.catalog.paused_sites()? {
            if let Some(members) = sites.get_mut(&name) {
                members.is_paused = true;
                paused.extend(members.ids());
            }
        }
        Ok(Census { groups, waiting: self.catalog.waiting_sites()?.into_iter().collect(), sites, paused })
    }

    /// Those whose names hold `text`: the ones with seeds first, and then the largest.
    pub fn sites(&self, text: &str, offset: u64) -> Result<Listing<Site>> {
        let census = self.census()?;
        Listing::cut(census.sites_by_size(text), offset).try_map(|(name, members)| self.describe(name, members, census))
    }

    /// The first of them, to be offered as someone types.
    pub fn site_names(&self) -> Result<Vec<String>> {
        Ok(self.census()?.sites_by_size("").into_iter().take(NAMES_OFFERED).map(|(name, _)| name.clone()).collect())
    }

    pub fn site(&self, text: &str) -> Result<SiteDetail> {
        let census = self.census()?;
        let (name, members) = census.site(text)?;
        let table =
            self.engine.settings.crawl.sites.iter().find(|(host, _)| name_of(host).is_ok_and(|host| host == *name));
        let site = self.describe(name, members, census)?;
        let host = PageUrl::parse(&site.url).map(|url| url.host().to_owned()).unwrap_or_default();
        let options = members.seeds.iter().filter_map(|(_, record)| record.options());
        // Local folders are one site here, and saving the first one's rules must not publish the others.
        let shown = |first: &SiteSettings| SiteRules {
            publish: first.publish.filter(|_| options.clone().all(|other| other.publish == first.publish)),
            ..SiteRules::of(first)
        };
        Ok(SiteDetail {
            rules: options.clone().next().map(shown),
            rules_in_file: table.map(|(_, table)| SiteRules::of(table)).filter(|rules| *rules != SiteRules::default()),
            push_token: self.engine.folder.activity()?.push_token(&host)?,
            site,
        })
    }

    fn describe(&self, name: &str, members: &Members, census: &Census) -> Result<Site> {
        let seeds: Vec<_> = members.seeds.iter().map(|(url, _)| url.clone()).collect();
        let mut failure = None;
        for seed in &seeds {
            failure = Frontier::seed_failure(&self.catalog, seed)?;
            if failure.is_none() {
                break;
            }
        }
        let counts = census.counts(Some(&members.ids()));
        let state = match () {
            () if members.is_paused => SiteState::Paused,
            () if failure.is_some() => SiteState::Unreachable,
            () if counts.waiting > 0 => SiteState::Queued,
            () if seeds.is_empty() => SiteState::Unseeded,
            () => SiteState::Current,
        };
        Ok(Site {
            name: name.to_owned(),
            url: seeds
                .iter()
                .find(|seed| seed.origin() == members.origins[0])
                .map_or_else(|| format!("{}/", members.origins[0]), PageUrl::to_string),
            state,
            reason: failure.as_ref().map(|cause| cause.reason),
            detail: failure.map(|cause| cause.detail).unwrap_or_default(),
            follows: members.follows().cloned(),
            withheld: self.searcher.sight(Clearance::Outside)?.withheld.get(name).copied().unwrap_or(0),
            seeds,
            counts,
        })
    }
}
