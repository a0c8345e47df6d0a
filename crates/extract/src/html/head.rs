//! What a page states about itself, outside its visible text.

use super::tokens::TagToken;
use crate::{Directives, ROBOT_NAME};

const MAX_METAS: usize = 200;
const MAX_FEEDS: usize = 8;
/// A script that only sends the visitor on is short.
const LONGEST_REDIRECT_SCRIPT: usize = 1000;

#[derive(Default)]
pub struct Head {
    pub title: Option<String>,
    pub base: Option<String>,
    /// Names in lower case, with their content.
    metas: Vec<(String, String)>,
    /// JSON-LD blocks.
    pub structured_data: Vec<String>,
    pub short_scripts: Vec<String>,
    pub has_scripts: bool,
    pub canonical: Option<String>,
    pub feeds: Vec<String>,
}

impl Head {
    pub fn meta(&self, name: &str) -> Option<&str> {
        self.metas.iter().find(|(each, _)| each == name).map(|(_, content)| content.as_str())
    }

    pub fn directives(&self) -> Directives {
        let mut directives = Directives::default();
        for (_, content) in self.metas.iter().filter(|(name, _)| addresses_robots(name)) {
            directives.add(content);
        }
        directives
    }

    pub fn add_meta(&mut self, tag: &TagToken) {
        let Some(content) = tag.get("content").map(str::trim).filter(|content| !content.is_empty()) else { return };
        for name in ["name", "property", "itemprop", "http-equiv"].into_iter().filter_map(|key| tag.get(key)) {
            let name = name.trim().to_ascii_lowercase();
            if self.metas.len() < MAX_METAS || addresses_robots(&name) {
                self.metas.push((name, content.to_owned()));
            }
        }
    }

    pub fn add_link(&mut self, tag: &TagToken) {
        let href = || tag.get("href").map(str::to_owned);
        let is_feed = tag.lists("type", "application/rss+xml") || tag.lists("type", "application/atom+xml");
        if is_feed && self.feeds.len() < MAX_FEEDS {
            self.feeds.extend(href());
        } else if self.canonical.is_none() && tag.lists("rel", "canonical") {
            self.canonical = href();
        }
    }

    pub fn add_script(&mut self, source: &[u8], is_data: bool) {
        if is_data {
            self.structured_data.push(String::from_utf8_lossy(source).into_owned());
        } else if source.len() <= LONGEST_REDIRECT_SCRIPT {
            self.short_scripts.push(String::from_utf8_lossy(source).into_owned());
        }
    }
}

fn addresses_robots(meta_name: &str) -> bool {
    matches!(meta_name, "robots" | ROBOT_NAME)
}
