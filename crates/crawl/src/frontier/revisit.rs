//! When to visit a page again. Five policies each name a wait, and the shortest holds.

use std::time::Duration;

use souluo_model::{PageKind, PageUrl, Standing, Timestamp};
use souluo_store::{History, Plan, Policy, Role};

use crate::patterns::Patterns;
use crate::{Result, RevisitSettings};

const DAY_SECONDS: f32 = 86_400.0;
const HOUR: f32 = 1.0 / 24.0;
const FULL_PASS_DAYS: f32 = 30.0;
const SHORTEST_DAYS: f32 = HOUR / 4.0;

/// A page with this many times the average link rank is visited sooner, by the square root of that, up to a limit.
pub const IMPORTANT: f32 = 4.0;
const MOST_IMPORTANCE_FACTOR: f32 = 4.0;
/// At each visit, what earlier visits saw counts this much less, so the estimate follows a page that changes its ways.
const MEMORY: f32 = 0.97;
/// The usual rate weighs as much as this many changes seen. Pages of one kind differ widely, so it is weak.
const PRIOR_CHANGES: f32 = 0.15;
/// The days over which being shown is averaged.
const SHOWN_DAYS: f32 = 20.0;
/// A visit is worth making once it would spare visitors about this many stale results.
const STALE_RESULTS_PER_VISIT: f32 = 0.025;
/// Pages that were fetched together drift apart by up to this share of their wait.
const SPREAD: f32 = 0.1;

/// The days between changes that a page is taken to have until its own history says otherwise.
fn usual_days(plan: &Plan) -> f32 {
    match (plan.role, plan.kind) {
        (Role::Feed, _) | (Role::Page, PageKind::Home) => HOUR,
        (Role::Sitemap, _) | (Role::Page, PageKind::List) => 6.0 * HOUR,
        (Role::Page, PageKind::Forum) => 3.0,
        (Role::Page, PageKind::News) => 20.0,
        (Role::Page, PageKind::Article | PageKind::Download) | (Role::Results, _) => FULL_PASS_DAYS,
    }
}

fn days(duration: Duration) -> f32 {
    duration.as_secs_f32() / DAY_SECONDS
}

pub struct Schedule {
    settings: RevisitSettings,
    /// From the shortest wait to the longest, so that the shortest one that matches holds.
    patterns: Vec<(Duration, Patterns)>,
}

impl Schedule {
    pub fn new(settings: &RevisitSettings) -> Result<Self> {
        let compile =
            |(pattern, wait): (&String, &crate::Interval)| Ok((wait.0, Patterns::new("revisit.patterns", [pattern])?));
        let mut patterns = settings.patterns.iter().map(compile).collect::<Result<Vec<_>>>()?;
        patterns.sort_by_key(|(wait, _)| *wait);
        Ok(Self { settings: settings.clone(), patterns })
    }

    pub fn full_pass(&self) -> Duration {
        self.settings.full_pass.map_or(Duration::from_secs_f32(FULL_PASS_DAYS * DAY_SECONDS), |interval| interval.0)
    }

    /// The next visit to a page that was last seen to be fine at `confirmed`.
    pub fn next_visit(
        &self,
        url: &PageUrl,
        plan: &Plan,
        standing: Option<Standing>,
        confirmed: Timestamp,
    ) -> (Timestamp, Policy) {
        if let Some((wait, _)) = self.patterns.iter().find(|(_, pattern)| pattern.find(url).is_some()) {
            return (confirmed + *wait, Policy::Pattern);
        }
        let of_kind =
            self.settings.kinds.get(&plan.kind).filter(|_| plan.role == Role::Page).map(|interval| days(interval.0));
        let usual = usual_days(plan);
        let between_changes = days_between_changes(&plan.history, usual);
        // Visits keep most pages fresh when they follow the square root of the rate of change, not the rate itself.
        let own = (between_changes * usual).sqrt();
        let authority = standing.map_or(0.0, |standing| standing.authority);
        let shown_per_day = shown_now(plan, confirmed) / SHOWN_DAYS;
        let estimates = [
            (own, if plan.history.revisits > 0.0 { Policy::History } else { Policy::Kind }),
            (
                if authority >= IMPORTANT { own / authority.sqrt().min(MOST_IMPORTANCE_FACTOR) } else { f32::MAX },
                Policy::Importance,
            ),
            (wait_for_visitors(between_changes, shown_per_day), Policy::Shown),
        ];
        let limits = [(days(self.full_pass()), Policy::FullPass), (of_kind.unwrap_or(f32::MAX), Policy::Kind)];
        let waits = limits.into_iter().chain(estimates.map(|(wait, policy)| (wait.max(SHORTEST_DAYS), policy)));
        let (wait, policy) =
            waits.reduce(|best, next| if next.0 < best.0 * 0.999 { next } else { best }).unwrap_or(limits[0]);
        let spread = 1.0 - SPREAD * f32::from(url.id().0 as u8) / 255.0;
        (confirmed + Duration::from_secs_f32(wait * spread * DAY_SECONDS), policy)
    }
}

/// A visit sees whether a page changed, not how often. Cho and Garcia-Molina's estimator allows for the changes that
/// were missed; a little of the usual rate is added as a prior.
fn days_between_changes(history: &History, usual: f32) -> f32 {
    let History { revisits, changes, days, .. } = *history;
    let all_changes = -revisits * ((revisits - changes + 0.5) / (revisits + 0.5)).ln();
    (days + PRIOR_CHANGES * usual) / (all_changes + PRIOR_CHANGES)
}

/// The wait at which one more visit would spare visitors [`STALE_RESULTS_PER_VISIT`]. For a page that changes far more
/// often than it is seen there is none: it would be stale again before anyone looked.
fn wait_for_visitors(between_changes: f32, shown_per_day: f32) -> f32 {
    // With x changes expected in a wait, a visit spares (1 - (1 + x) / e^x) of the views between two changes.
    let share = STALE_RESULTS_PER_VISIT / (shown_per_day * between_changes);
    if share >= 1.0 {
        return f32::MAX;
    }
    // This is within a few percent of that x.
    ((2.0 * share).sqrt() - 0.87 * (1.0 - share).ln()) * between_changes
}

pub fn add_visit(history: &mut History, has_changed: bool, now: Timestamp) {
    if let Some(before) = history.confirmed.replace(now) {
        history.revisits = history.revisits * MEMORY + 1.0;
        history.changes = history.changes * MEMORY + f32::from(has_changed);
        history.days = history.days * MEMORY + days(now.since(before));
    }
}

pub fn add_shown(plan: &mut Plan, times: u32, now: Timestamp) {
    (plan.shown, plan.shown_at) = (shown_now(plan, now) + times as f32, now);
}

fn shown_now(plan: &Plan, now: Timestamp) -> f32 {
    plan.shown * (-days(now.since(plan.shown_at)) / SHOWN_DAYS).exp()
}

#[cfg(test)]
mod tests {
    use souluo_store::Source;

    use super::*;
    use crate::Interval;

    const START: Timestamp = Timestamp(1_700_000_000_000);
    const DAY: Duration = Duration::from_secs(86_400);

    #[test]
    fn the_estimator_finds_the_rate_of_a_page_that_changes_between_most_visits() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut estimates = Vec::new();
        let mut history = History::default();
        for day in 0..3000 {
            // Changes come every 0.8 days on average; counting changed visits would say 1.4.
            add_visit(&mut history, random.f32() > (-1.0f32 / 0.8).exp(), START + DAY * day);
            estimates.push(days_between_changes(&history, 1.0));
        }
        estimates.sort_by(f32::total_cmp);
        assert!((0.7..1.0).contains(&estimates[1500]), "{}", estimates[1500]);
    }

    #[test]
    fn each_policy_can_set_the_next_visit() {
        let mut settings = RevisitSettings::default();
        settings.patterns.insert("/live/*".into(), Interval(DAY / 24));
        settings.kinds.insert(PageKind::Download, Interval(DAY * 2));
        let schedule = Schedule::new(&settings).unwrap();
        let decide = |path: &str, authority: f32, change: &dyn Fn(&mut Plan)| {
            let url = PageUrl::parse(&format!("http://example.com{path}")).unwrap();
            let mut plan = Plan::new(Role::Page, Source::Link, 2);
            change(&mut plan);
            let standing = Standing {
                page: url.id(),
                original: url.id(),
                pagerank: 0.0,
                authority,
                links: Default::default(),
                penalties: Default::default(),
            };
            let (time, policy) = schedule.next_visit(&url, &plan, Some(standing), START);
            (days(time.since(START)).ceil(), policy)
        };
        let is = |(days, policy): (f32, Policy), most_days: f32, expected: Policy| {
            assert!(days <= most_days && policy == expected, "{days} {policy}")
        };
        is(decide("/a", 1.0, &|_| {}), 30.0, Policy::FullPass);
        is(decide("/a", 9.0, &|_| {}), 10.0, Policy::Importance);
        is(decide("/a", 1.0, &|plan| plan.kind = PageKind::List), 1.0, Policy::Kind);
        is(decide("/a", 1.0, &|plan| plan.kind = PageKind::Download), 2.0, Policy::Kind);
        is(
            decide("/a", 1.0, &|plan| (0..6).for_each(|day| add_visit(&mut plan.history, true, START + DAY * day))),
            11.0,
            Policy::History,
        );
        is(decide("/a", 1.0, &|plan| add_shown(plan, 100, START)), 1.0, Policy::Shown);
        is(decide("/live/a", 1.0, &|_| {}), 1.0, Policy::Pattern);
    }
}
