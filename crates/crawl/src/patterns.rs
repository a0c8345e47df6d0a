//! URL patterns, in which `*` matches anything and every other character itself.

use globset::{GlobBuilder, GlobSet};
use souluo_model::PageUrl;

use crate::{Error, Result};

#[derive(Debug, Clone, Default)]
pub struct Patterns(GlobSet);

impl Patterns {
    pub fn new<'a>(setting: &'static str, patterns: impl IntoIterator<Item = &'a String>) -> Result<Self> {
        let glob = |pattern: &String| {
            let mut pattern = pattern.trim().split('*').map(globset::escape).collect::<Vec<_>>().join("*");
            while pattern.contains("**") {
                pattern = pattern.replace("**", "*");
            }
            GlobBuilder::new(&pattern).backslash_escape(false).build()
        };
        let globs: std::result::Result<Vec<_>, _> = patterns.into_iter().map(glob).collect();
        globs.and_then(GlobSet::new).map(Self).map_err(|error| Error::Setting { name: setting, why: error.to_string() })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The index of a pattern that matches the whole URL, the URL without its scheme, or its path and query. Each may
    /// be written with or without percent escapes.
    pub fn find(&self, url: &PageUrl) -> Option<usize> {
        if self.is_empty() {
            return None;
        }
        let readable = url.readable();
        let starts = [0, url.as_url().scheme().len() + 3, url.origin().len()];
        let spellings = [url.as_str(), &readable].into_iter().flat_map(|text| starts.map(|start| text.get(start..)));
        spellings.flatten().find_map(|text| self.0.matches(text).pop())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_star_is_special() {
        let url = PageUrl::parse("https://example.com/通知/list.php?a[1]=2").unwrap();
        let matches = |pattern: &str| Patterns::new("include", [&pattern.to_owned()]).unwrap().find(&url).is_some();
        for pattern in ["*", "https://example.com/**", "example.com/*", "/通知/*", "*/%E9%80%9A*", "*.php?a[1]=*"] {
            assert!(matches(pattern), "{pattern}");
        }
        for pattern in ["/list*", "*.php", "*.ph??a*", "http://*"] {
            assert!(!matches(pattern), "{pattern}");
        }
    }
}
