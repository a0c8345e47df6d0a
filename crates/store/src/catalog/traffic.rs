//! The crawler's requests over time, for each site and for all together. Each period keeps a fixed number of steps.

use std::collections::VecDeque;
use std::time::Duration;

use foldhash::HashMap;
use souluo_model::{PageId, PageUrl, SiteId, Timestamp, coded_enum};

use super::{Catalog, Fetch};
use crate::Result;
use crate::database::{Value, params};

coded_enum! {
    /// How far back a series goes.
    pub enum Period {
        Minutes = 0 "10m",
        Hour = 1 "1h",
        Day = 2 "24h",
        Month = 3 "30d",
    }
}

impl Period {
    /// The length of a step, and their number.
    pub fn steps(self) -> (Duration, u32) {
        let (seconds, count) = [(10, 60), (60, 60), (1800, 48), (86_400, 30)][usize::from(self.code())];
        (Duration::from_secs(seconds), count)
    }

    fn step_at(self, time: Timestamp) -> Timestamp {
        Timestamp(time.0 - time.0.rem_euclid(self.steps().0.as_millis() as i64))
    }

    fn first_step(self, now: Timestamp) -> Timestamp {
        let (length, count) = self.steps();
        self.step_at(now) - length * (count - 1)
    }
}

coded_enum! {
    pub enum Outcome {
        Served = 0 "2xx",
        Unchanged = 1 "304",
        Redirected = 2 "3xx",
        Denied = 3 "4xx",
        Broken = 4 "5xx",
        Unanswered = 5 "none",
    }
}

impl Outcome {
    pub fn of(fetch: &Fetch) -> Self {
        match fetch.status {
            None => Self::Unanswered,
            Some(304) => Self::Unchanged,
            Some(..300) => Self::Served,
            Some(300..400) => Self::Redirected,
            Some(400..500) => Self::Denied,
            Some(500..) => Self::Broken,
        }
    }
}

/// Sums over some requests.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Traffic {
    /// In the order of [`Outcome::ALL`].
    pub outcomes: [u64; 6],
    /// The responses that took less than each of [`Self::SPEED_LIMITS`] and no earlier one, and then the rest.
    pub speeds: [u64; 5],
    pub bytes: u64,
    /// Of the requests that got a response.
    pub milliseconds: u64,
}

const COLUMNS: &str = "served, unchanged, redirected, denied, broken, unanswered, \
                       speed0, speed1, speed2, speed3, speed4, bytes, milliseconds";
/// Stands for all sites together.
const ALL_SITES: SiteId = SiteId(0);

impl Traffic {
    /// In milliseconds.
    pub const SPEED_LIMITS: [u32; 4] = [100, 300, 1000, 3000];

    fn of(fetch: &Fetch) -> Self {
        let mut traffic = Self { bytes: fetch.bytes.into(), ..Self::default() };
        traffic.outcomes[usize::from(Outcome::of(fetch).code())] = 1;
        if fetch.status.is_some() {
            traffic.speeds[Self::SPEED_LIMITS.partition_point(|&limit| limit <= fetch.milliseconds)] = 1;
            traffic.milliseconds = fetch.milliseconds.into();
        }
        traffic
    }

    /// In the order of `COLUMNS`.
    fn numbers(&mut self) -> impl Iterator<Item = &mut u64> {
        self.outcomes.iter_mut().chain(&mut self.speeds).chain([&mut self.bytes, &mut self.milliseconds])
    }

    pub fn add(&mut self, mut other: Self) {
        self.numbers().zip(other.numbers()).for_each(|(sum, number)| *sum += *number);
    }

    pub fn requests(&self) -> u64 {
        self.outcomes.iter().sum()
    }

    pub fn mean_milliseconds(&self) -> Option<u64> {
        self.milliseconds.checked_div(self.speeds.iter().sum())
    }
}

const LATEST_KEPT: usize = 12;

/// Requests that are not in the catalog yet.
#[derive(Default)]
pub struct TrafficTally {
    /// By site and shortest step.
    sums: HashMap<(SiteId, Timestamp), Traffic>,
    latest: VecDeque<PageId>,
}

impl TrafficTally {
    pub fn add(&mut self, url: &PageUrl, fetch: &Fetch) {
        self.latest.truncate(LATEST_KEPT - 1);
        self.latest.push_front(url.id());
        for site in [url.site(), ALL_SITES] {
            self.sums.entry((site, Period::Minutes.step_at(fetch.time))).or_default().add(Traffic::of(fetch));
        }
    }
}

impl Catalog {
    pub fn add_traffic(&self, tally: TrafficTally) -> Result<()> {
        if tally.latest.is_empty() {
            return Ok(());
        }
        let (of_all, of_sites): (Vec<_>, _) = tally.sums.into_iter().partition(|((site, _), _)| *site == ALL_SITES);
        self.add_sums(of_sites)?;
        self.write_late(move |catalog| {
            let mut seen = foldhash::HashSet::default();
            let latest = tally.latest.into_iter().chain(catalog.latest_fetched()?).filter(|&page| seen.insert(page));
            catalog.set_fact(
                "latest",
                &latest.take(LATEST_KEPT).flat_map(|page| page.0.to_le_bytes()).collect::<Vec<_>>(),
            )?;
            catalog.add_sums(of_all)
        })
    }

    fn add_sums(&self, steps: Vec<((SiteId, Timestamp), Traffic)>) -> Result<()> {
        let sums: Vec<_> =
            COLUMNS.split(", ").map(|name| format!("{name} = traffic.{name} + excluded.{name}")).collect();
        let places: Vec<_> = (1..=sums.len() + 3).map(|number| format!("${number}")).collect();
        let (places, sums) = (places.join(", "), sums.join(", "));
        let upsert =
            format!("INSERT INTO traffic VALUES ({places}) ON CONFLICT (site, period, step) DO UPDATE SET {sums}");
        for ((site, time), mut traffic) in steps {
            for &period in Period::ALL {
                let key = [site.into(), period.code().into(), period.step_at(time).into()];
                let values: Vec<Value> =
                    key.into_iter().chain(traffic.numbers().map(|&mut number| number.into())).collect();
                self.write(&upsert, &values)?;
            }
        }
        Ok(())
    }

    /// The pages that were last asked for, the newest first.
    pub fn latest_fetched(&self) -> Result<Vec<PageId>> {
        let packed = self.fact("latest")?.unwrap_or_default();
        Ok(packed.as_chunks().0.iter().map(|id| PageId(u64::from_le_bytes(*id))).collect())
    }

    /// Deletes the steps that no period reaches back to.
    pub fn expire_traffic(&self, now: Timestamp) -> Result<()> {
        let delete = "DELETE FROM traffic WHERE period = $1 AND step < $2";
        self.write_late(move |catalog| {
            Period::ALL
                .iter()
                .try_for_each(|period| catalog.write(delete, params![period.code(), period.first_step(now)]))
        })
    }

    /// Every step of the period with its start, the oldest first: summed over `sites`, or with `None` over all.
    pub fn traffic(
        &self,
        sites: Option<&[SiteId]>,
        period: Period,
        now: Timestamp,
    ) -> Result<Vec<(Timestamp, Traffic)>> {
        let ((length, count), first) = (period.steps(), period.first_step(now));
        let mut steps: Vec<_> = (0..count).map(|number| (first + length * number, Traffic::default())).collect();
        let select = format!("SELECT step, {COLUMNS} FROM traffic WHERE site = $1 AND period = $2 AND step >= $3");
        for &site in sites.unwrap_or(&[ALL_SITES]) {
            self.database.each_of_few(&select, params![site, period.code(), first], |row| {
                let (start, mut traffic) = (Timestamp(row.next()?), Traffic::default());
                traffic.numbers().try_for_each(|number| row.unsigned().map(|read| *number = read))?;
                steps.iter_mut().filter(|(step, _)| *step == start).for_each(|(_, sum)| sum.add(traffic));
                Result::Ok(())
            })?;
        }
        Ok(steps)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_add_up_and_old_ones_go() {
        let (catalog, start) = (Catalog::in_memory().unwrap(), Timestamp(1_700_000_000_000));
        let [one, other] = ["http://a.example/", "http://b.example/"].map(|url| PageUrl::parse(url).unwrap());
        let hour = Duration::from_secs(3600);
        for hours in 0..24 * 40 {
            let fetch =
                Fetch { time: start + hour * hours, status: Some(404), failure: None, milliseconds: 300, bytes: 5 };
            let mut tally = TrafficTally::default();
            tally.add(&one, &fetch);
            tally.add(&other, &Fetch { status: None, ..fetch });
            catalog.add_traffic(tally).unwrap();
        }
        let now = start + hour * (24 * 40 - 1);
        catalog.expire_traffic(now).unwrap();
        let sum = |sites: Option<&[SiteId]>| {
            let mut sum = Traffic::default();
            catalog.traffic(sites, Period::Day, now).unwrap().into_iter().for_each(|(_, step)| sum.add(step));
            sum
        };
        let expected =
            Traffic { outcomes: [0, 0, 0, 24, 0, 0], speeds: [0, 0, 24, 0, 0], bytes: 120, milliseconds: 7200 };
        assert_eq!(sum(Some(&[one.site()])), expected);
        assert_eq!((sum(None).requests(), sum(None).mean_milliseconds()), (48, Some(300)));
        let rows = catalog.database.one("SELECT COUNT(*) FROM traffic", &[], |row| row.unsigned()).unwrap();
        assert_eq!(rows, Some(3 * (1 + 1 + 24 + 30)));
    }
}
