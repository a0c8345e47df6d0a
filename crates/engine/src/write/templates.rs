//! Each site's template: as `learn` last found it or, for a new site, as its first pages suggest.
//!
//! Guessing early matters: a page that was indexed under the wrong template must be indexed again.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use souluo_extract::Repeated;
use souluo_model::{PageId, PageUrl, SiteId};
use souluo_signals::{Template, TemplateCounter};

/// The guess is made again after each of these numbers of pages. After the last, only `learn` changes it.
const GUESS_AFTER: [usize; 7] = [9, 14, 20, 30, 50, 100, 200];
const MOST_SITES_COUNTED: usize = 2000;

#[derive(Default)]
struct Site {
    template: Arc<Template>,
    counter: Option<TemplateCounter>,
}

#[derive(Default)]
pub struct Templates(Mutex<HashMap<SiteId, Site>>);

/// The home page keeps what the site repeats; where it lacks a part, the page with the shortest URL does.
pub fn keeper_rank(is_home: bool, url_length: usize) -> u32 {
    if is_home { 0 } else { url_length as u32 }
}

pub fn judge(template: &Template, page: PageId, part: u32) -> Repeated {
    match template.get(&part) {
        None => Repeated::No,
        Some(&keeper) if keeper == page => Repeated::KeptHere,
        Some(_) => Repeated::Yes,
    }
}

impl Templates {
    fn sites(&self) -> std::sync::MutexGuard<'_, HashMap<SiteId, Site>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, site: SiteId) -> Arc<Template> {
        self.sites().get(&site).map(|site| Arc::clone(&site.template)).unwrap_or_default()
    }

    /// Takes what `learn` found. Sites without a template go on being guessed at.
    pub fn replace(&self, learnt: impl Iterator<Item = (SiteId, Template)>) {
        let mut sites = self.sites();
        sites.retain(|_, site| site.counter.is_some());
        sites.values_mut().for_each(|site| site.template = Arc::default());
        sites.extend(learnt.map(|(site, template)| (site, Site { template: Arc::new(template), counter: None })));
    }

    /// Counts a new page, and returns the template to read it by.
    pub fn observe(&self, url: &PageUrl, content: u64, parts: &[u32]) -> Arc<Template> {
        let mut sites = self.sites();
        let has_room = sites.len() < MOST_SITES_COUNTED;
        let site = match sites.entry(url.site()) {
            std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
            std::collections::hash_map::Entry::Vacant(new) if has_room => {
                new.insert(Site { counter: Some(TemplateCounter::default()), ..Site::default() })
            }
            std::collections::hash_map::Entry::Vacant(_) => return Arc::default(),
        };
        if let Some(counter) = &mut site.counter {
            counter.add(url.id(), keeper_rank(url.is_home(), url.as_str().len()), content, parts.iter().copied());
            if GUESS_AFTER.contains(&counter.pages()) {
                site.template = Arc::new(counter.template(|part| site.template.contains_key(&part)));
            }
            if GUESS_AFTER.last() <= Some(&counter.pages()) {
                site.counter = None;
            }
        }
        Arc::clone(&site.template)
    }
}
