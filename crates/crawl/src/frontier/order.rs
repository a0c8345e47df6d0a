//! The five strategies. Each puts a page in a band; within a band, pages go in the order of their arrival.

use souluo_model::PageUrl;
use souluo_store::{Plan, Role, SiteCounts, Source};

use crate::rules::{options_key, without_www};
use crate::{CrawlSettings, Strategy};

const ARRIVAL_BITS: u32 = 40;
const BAND_BITS: u32 = 14;
const LAST_BAND: f32 = ((1 << BAND_BITS) - 1) as f32;

/// A page moves up a band each time its weight grows by this factor.
pub const WEIGHT_STEP: f32 = std::f32::consts::SQRT_2;
/// The band of a page of average weight. Bands before it are for pages that weigh more.
const MIDDLE_BAND: f32 = 100.0;

// What `mixed` counts, in bands.
const PER_CLICK: f32 = 1.0;
/// Beyond this, distance no longer counts, so weight alone decides how deep to go.
const MOST_CLICKS: u32 = 6;
const PER_PARAMETER: f32 = 1.0;
const PER_LEVEL_BEYOND_FOUR: f32 = 0.5;
const SITEMAP_HINT: f32 = 8.0;
const PER_BARREN_PAGE: f32 = 2.0;
const SUBMITTED: f32 = 8.0;
const FROM_FORM: f32 = 60.0;

impl Strategy {
    pub(super) fn uses_weight(self) -> bool {
        matches!(self, Self::Weight | Self::Mixed | Self::BigSite)
    }
}

/// `authority` is the page's link rank from the last `learn`, or 0.
pub fn priority(strategy: Strategy, url: &PageUrl, plan: &Plan, authority: f32, arrival: u64) -> i64 {
    let by_weight = || MIDDLE_BAND - plan.weight.max(authority).max(1e-9).log(WEIGHT_STEP);
    let band = match strategy {
        // A sitemap costs one request, and may change what should come next.
        _ if plan.source == Source::Seed => 0.0,
        _ if matches!(plan.role, Role::Sitemap | Role::Feed) => 1.0,
        Strategy::Breadth => 2.0 + plan.depth as f32,
        Strategy::Depth => LAST_BAND - plan.depth as f32,
        Strategy::Weight => by_weight(),
        Strategy::Mixed | Strategy::BigSite => {
            let parameters = url.as_url().query().map_or(0, |query| query.split('&').count());
            let levels = url.path().matches('/').count().saturating_sub(4);
            let source = match plan.source {
                Source::Form => FROM_FORM,
                Source::Submission => SUBMITTED,
                _ => 0.0,
            };
            by_weight()
                + PER_CLICK * plan.depth.min(MOST_CLICKS) as f32
                + PER_PARAMETER * parameters as f32
                + PER_LEVEL_BEYOND_FOUR * levels as f32
                + SITEMAP_HINT * (0.5 - plan.hint)
                + PER_BARREN_PAGE * f32::from(plan.barren)
                + source
        }
    };
    (band.clamp(0.0, LAST_BAND) as i64) << ARRIVAL_BITS | (arrival & ((1 << ARRIVAL_BITS) - 1)) as i64
}

pub fn arrival(priority: i64) -> u64 {
    priority as u64 & ((1 << ARRIVAL_BITS) - 1)
}

/// A request's place among those of all hosts. `big-site` orders the sites first: named ones, then by their worth.
pub fn rank(settings: &CrawlSettings, url: &PageUrl, priority: i64, site: SiteCounts) -> i64 {
    const LAST_SITE_BAND: f32 = 255.0;
    // Until a site's first page is read, nothing says that it is small.
    if settings.strategy != Strategy::BigSite || site.read == 0 {
        return priority;
    }
    let size = (1.0 + site.known as f32).log2();
    let richness = (1.0 + site.text_bytes as f32 / site.read as f32 / 1000.0).log2().min(3.0);
    let liveliness = 3.0 * (site.changes as f32) / (site.revisits as f32 + 5.0);
    let is_named = settings.big_sites.iter().any(|host| without_www(host).eq_ignore_ascii_case(options_key(url)));
    let band = if is_named { 1.0 } else { (LAST_SITE_BAND - 4.0 * (size + richness + liveliness)).max(2.0) };
    (band as i64) << (BAND_BITS + ARRIVAL_BITS) | priority
}
