//! The operator's say in ranking, as written in `ranking.toml` and as made ready for queries.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use souluo_model::{PageId, PageUrl};
use souluo_text::{Analyzer, fold_query};

use crate::score::Weights;

#[derive(Debug, Clone, Default, serde::Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct WrittenRules {
    pub synonyms: Vec<Vec<String>>,
    pub words: Vec<String>,
    /// Learnt words that are none.
    pub rejected_words: Vec<String>,
    pub stop_words: Vec<String>,
    /// URLs and hosts whose penalties are lifted.
    pub pardons: Vec<String>,
    pub weights: BTreeMap<String, f32>,
    pub pins: BTreeMap<String, Vec<String>>,
    pub boosts: BTreeMap<String, f32>,
}

#[derive(Debug, Clone, Default)]
pub struct Rules {
    pub(crate) weights: Weights,
    /// Each synonym by its [`stems`], and as the operator wrote it.
    pub(crate) synonyms: Vec<Vec<(String, String)>>,
    /// The places of the groups that each synonym is in, by its stems.
    pub(crate) groups_of: HashMap<String, Vec<usize>>,
    pub words: Vec<String>,
    pub rejected_words: HashSet<String>,
    pub(crate) stop_words: HashSet<String>,
    pub(crate) pins: HashMap<String, Vec<PageId>>,
    boosts: HashMap<String, f32>,
    pardoned_pages: HashSet<PageId>,
    pardoned_hosts: HashSet<String>,
}

fn stems(text: &str, analyzer: &mut Analyzer) -> String {
    let analysis = analyzer.analyze(text);
    analysis.stems(0..analysis.tokens.len())
}

/// `["电脑，计算机"]` is meant as two words.
fn taken_apart(entries: &[String]) -> Vec<String> {
    entries.iter().flat_map(|entry| entry.split([',', ';', '，', '；', '、'])).map(str::to_owned).collect()
}

fn url(text: &str) -> Result<PageUrl, String> {
    PageUrl::parse(text.trim()).map_err(|why| format!("`{text}` is not a URL: {why}"))
}

fn host(text: &str) -> Result<String, String> {
    let name = text.trim().split_once("://").map_or(text.trim(), |(_, name)| name);
    let url = PageUrl::parse(&format!("http://{name}"))
        .ok()
        .filter(|url| url.as_url().path() == "/" && url.as_url().port().is_none() && !url.host().contains('*'));
    url.map(|url| url.host().to_owned())
        .ok_or_else(|| format!("`{text}` is not a host name: leave out any port, path or `*`"))
}

/// The page's host, and then each domain above it.
fn domains(url: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(souluo_index::host_of(url)), |host| Some(host.split_once('.')?.1))
}

impl TryFrom<WrittenRules> for Rules {
    type Error = String;

    fn try_from(written: WrittenRules) -> Result<Self, String> {
        let mut rules =
            Self { weights: Weights::with(&written.weights)?, words: taken_apart(&written.words), ..Self::default() };
        rules.stop_words = taken_apart(&written.stop_words).iter().map(|word| fold_query(word)).collect();
        rules.rejected_words = taken_apart(&written.rejected_words).iter().map(|word| fold_query(word)).collect();
        let mut analyzer = Analyzer::default();
        for (place, group) in written.synonyms.into_iter().enumerate() {
            // One of several may be a name with a comma in it.
            let group = if group.len() == 1 { taken_apart(&group) } else { group };
            let both_forms = group.into_iter().map(|word| (stems(&word, &mut analyzer), word.trim().to_owned()));
            rules.synonyms.push(both_forms.filter(|(folded, _)| !folded.is_empty()).collect());
            for (stems, _) in &rules.synonyms[place] {
                let places = rules.groups_of.entry(stems.clone()).or_default();
                places.extend((places.last() != Some(&place)).then_some(place));
            }
        }
        for (query, urls) in &written.pins {
            for pinned in urls {
                rules.pins.entry(fold_query(query)).or_default().push(url(pinned)?.id());
            }
        }
        for (site, &points) in &written.boosts {
            if !(-1000.0..=1000.0).contains(&points) {
                return Err(format!("the boost of `{site}` must be from -1000 to 1000"));
            }
            rules.boosts.insert(host(site)?, points);
        }
        for pardon in &written.pardons {
            if pardon.contains("://") {
                rules.pardoned_pages.insert(url(pardon)?.id());
            } else {
                rules.pardoned_hosts.insert(host(pardon)?);
            }
        }
        Ok(rules)
    }
}

impl Rules {
    pub fn weight(&self, signal: &str) -> f32 {
        self.weights.of(signal)
    }

    pub(crate) fn boost(&self, url: &str) -> f32 {
        if self.boosts.is_empty() {
            return 0.0;
        }
        domains(url).find_map(|domain| self.boosts.get(domain).copied()).unwrap_or(0.0)
    }

    pub fn pardons(&self, page: PageId, url: &str) -> bool {
        self.pardoned_pages.contains(&page) || domains(url).any(|domain| self.pardoned_hosts.contains(domain))
    }
}
