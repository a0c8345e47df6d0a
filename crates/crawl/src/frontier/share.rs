//! The frontier of one worker among several. It changes only the sites that it has leased, and sends notes to the rest.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use souluo_model::{PageId, PageUrl, SiteId, Timestamp};
use souluo_store::{Catalog, Role, Source};

use super::discover::Lead;
use super::known::{Known, Memo, Place};
use super::{BATCH, Frontier};
use crate::{Removals, Result, Rules, SeedRecord};

#[derive(Serialize, Deserialize)]
pub(super) enum Note {
    Lead(Box<SentLead>),
    /// No seed leads through this page any more.
    Demoted(u64),
    /// The operator wants the site asked at once.
    Urged,
    /// Its home page has this hash.
    Home {
        origin: String,
        outline: u64,
    },
    /// The site that may mirror it has a page with this gist, at the same path as `url`.
    Compare {
        mirror: u64,
        url: PageUrl,
        gist: u64,
    },
    /// A page was compared with that of the site which it may mirror.
    Compared {
        agrees: bool,
    },
}

/// A [`Lead`] that owns its text.
#[derive(Serialize, Deserialize)]
pub(super) struct SentLead {
    url: PageUrl,
    role: Role,
    source: Source,
    depth: u32,
    hops: u8,
    barren: u8,
    weight: f32,
    hint: Option<f32>,
    modified: Option<i64>,
    changes_until: Option<i64>,
    referral: Option<(u64, String)>,
}

impl SentLead {
    fn of(lead: &Lead) -> Self {
        let &Lead { url, role, source, depth, hops, barren, weight, hint, modified, changes_until, referral } = lead;
        let [modified, changes_until] = [modified, changes_until].map(|time| time.map(|time| time.0));
        let referral = referral.map(|(page, text)| (page.0, text.to_owned()));
        Self { url: url.clone(), role, source, depth, hops, barren, weight, hint, modified, changes_until, referral }
    }

    fn lead(&self) -> Lead<'_> {
        let Self { ref url, role, source, depth, hops, barren, weight, hint, modified, changes_until, ref referral } =
            *self;
        let [modified, changes_until] = [modified, changes_until].map(|time| time.map(Timestamp));
        let referral = referral.as_ref().map(|(page, text)| (PageId(*page), text.as_str()));
        Lead { url, role, source, depth, hops, barren, weight, hint, modified, changes_until, referral }
    }
}

pub(super) fn send(catalog: &Catalog, site: SiteId, note: &Note) -> Result<()> {
    Ok(catalog.send_note(site, &serde_json::to_string(note).expect("a note is plain data"))?)
}

fn take_notes(catalog: &Catalog, site: SiteId) -> Result<Vec<Note>> {
    Ok(catalog.take_notes(site, BATCH)?.iter().filter_map(|note| serde_json::from_str(note).ok()).collect())
}

impl Frontier {
    /// Until now it has had the catalog to itself.
    pub fn share(&mut self) {
        (self.sites, self.known) = (super::sites::Sites::shared(), Known::default());
    }

    /// The lead is remembered as if its page waited here, so that further links to it are sent only when they add much.
    pub(super) fn send_lead(&mut self, catalog: &Catalog, lead: &Lead) -> Result<()> {
        let refusal = self.rules.admit(lead.url, lead.role, lead.source, lead.depth).err();
        let place = match refusal.map(|cause| cause.reason) {
            Some(souluo_model::Reason::OutOfScope) => Place::OutOfScope,
            _ if lead.role != Role::Page => Place::MaybePage,
            _ if lead.barren > 0 => Place::Suspect,
            _ => Place::Waiting,
        };
        let (sent, depth) =
            self.known.get(lead.url.id()).map_or((0.0, u32::MAX), |memo| (memo.saved_weight, memo.depth));
        let memo = Memo { place, depth: depth.min(lead.depth), saved_weight: sent + lead.weight, added_weight: 0.0 };
        self.known.put(lead.url.id(), memo);
        send(catalog, lead.url.site(), &Note::Lead(SentLead::of(lead).into()))
    }

    /// Makes a plain page of one that a seed has led through.
    pub(super) fn demote(&mut self, catalog: &Catalog, site: SiteId, page: PageId) -> Result<()> {
        if !self.sites.is_ours(site) {
            return send(catalog, site, &Note::Demoted(page.0));
        }
        let Some(mut page) = catalog.page(page)? else { return Ok(()) };
        page.plan.iter_mut().filter(|plan| plan.source == Source::Seed).for_each(|plan| plan.source = Source::Link);
        Ok(catalog.save_page(&page)?)
    }

    /// Has whichever worker gets the site ask it at once.
    pub fn urge(catalog: &Catalog, site: SiteId) -> Result<()> {
        catalog.end_rest(site)?;
        send(catalog, site, &Note::Urged)
    }

    /// Takes on the sites that are new to this worker, and queues what is due on each. Returns those that are urged.
    pub(crate) fn attend(&mut self, catalog: &Catalog, sites: &[SiteId], now: Timestamp) -> Result<Vec<SiteId>> {
        let notes = sites.iter().map(|&site| take_notes(catalog, site)).collect::<Result<Vec<_>>>()?;
        // A note may come from a worker that has just widened the scope for it.
        self.catch_up(catalog)?;
        let mut urged = Vec::new();
        for (&site, notes) in sites.iter().zip(notes) {
            if !self.sites.is_ours(site) {
                self.sites.take_on(catalog, site)?;
                self.follow_pause(catalog, site)?;
            }
            urged.extend(self.follow_notes(catalog, site, notes, now)?.then_some(site));
            self.queue_all(catalog, || catalog.due_on(site, now, BATCH))?;
            catalog.plan_next_call(site)?;
        }
        Ok(urged)
    }

    /// For one that has the catalog to itself.
    pub fn take_all_notes(&mut self, catalog: &Catalog, now: Timestamp) -> Result<()> {
        loop {
            let sites = catalog.sites_with_notes()?;
            if sites.is_empty() {
                return self.flush(catalog);
            }
            for site in sites {
                self.follow_notes(catalog, site, take_notes(catalog, site)?, now)?;
            }
        }
    }

    /// Returns whether the site is urged.
    fn follow_notes(&mut self, catalog: &Catalog, site: SiteId, notes: Vec<Note>, now: Timestamp) -> Result<bool> {
        let mut is_urged = false;
        for note in notes {
            match note {
                Note::Lead(sent) => {
                    // What is remembered may be only that this very lead was sent.
                    self.known.forget(sent.url.id());
                    self.discover(catalog, sent.lead(), now)?;
                }
                Note::Demoted(page) => self.demote(catalog, site, PageId(page))?,
                Note::Urged => is_urged = true,
                Note::Home { origin, outline } => self.compare_home(catalog, &origin, outline)?,
                Note::Compare { mirror, url, gist } => {
                    self.compare_with(catalog, SiteId(mirror), &url, gist, now)?;
                }
                Note::Compared { agrees } => self.count_comparison(catalog, site, agrees)?,
            }
        }
        Ok(is_urged)
    }

    /// Reads again what others have changed. Call it at the start of each turn.
    pub fn catch_up(&mut self, catalog: &Catalog) -> Result<()> {
        let news = catalog.news()?;
        let earlier = std::mem::replace(&mut self.news, news);
        if news == earlier {
            return Ok(());
        }
        let (seeds, has_had_turn) = (SeedRecord::all(catalog)?, news.turns != earlier.turns);
        if has_had_turn || seeds != self.seeds {
            self.rules = Arc::new(Rules::new(&seeds, &self.settings)?.without(Removals::load(catalog)?));
            (self.seeds, self.known) = (seeds, Known::default());
        }
        self.sites.set_mirrorings(catalog.mirrorings()?);
        if has_had_turn {
            self.refreshed = catalog.refreshed()?;
            self.arrivals = self.arrivals.max(catalog.arrivals()?);
            self.sites.reload(catalog)?;
            self.follow_pauses(catalog)?;
        }
        Ok(())
    }

    /// Link ranks that another process has learnt, and has planned visits by.
    pub fn adopt_standings(&mut self, standings: Arc<souluo_model::Standings>) {
        self.standings = standings;
    }

    pub(crate) fn sites_mut(&mut self) -> &mut super::sites::Sites {
        &mut self.sites
    }

    pub(crate) fn first_waiting(catalog: &Catalog, site: SiteId) -> Result<Option<PageUrl>> {
        Ok(catalog.waiting(site, 1)?.pop().map(|page| catalog.page(page)).transpose()?.flatten().map(|page| page.url))
    }
}
