//! How the crawler came to a URL, what it has seen there, and when it goes there next.

use souluo_model::{PageKind, Timestamp, coded_enum};

coded_enum! {
    /// What the crawler expects at a URL. Only a page is indexed.
    pub enum Role {
        Page = 0 "page",
        Sitemap = 1 "sitemap",
        Feed = 2 "feed",
        /// What a form answers.
        Results = 3 "results",
    }
}

coded_enum! {
    pub enum Source {
        /// A seed, or where a seed redirects to.
        Seed = 0 "seed",
        Link = 1 "link",
        /// A sitemap, a feed or robots.txt lists it.
        Listing = 2 "listing",
        /// The usual place for a sitemap.
        Guess = 3 "guess",
        Form = 4 "form",
        Submission = 5 "submission",
    }
}

coded_enum! {
    /// What set the time of the next visit.
    pub enum Policy {
        FullPass = 0 "full-pass",
        Importance = 1 "importance",
        Kind = 2 "kind",
        History = 3 "history",
        Shown = 4 "shown",
        /// An interval that the settings give for a URL pattern.
        Pattern = 5 "pattern",
        Retry = 6 "retry",
        /// A sitemap or feed says that the page has changed.
        Listed = 7 "listed",
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    /// Set while the page waits to be fetched. Lower goes first.
    pub priority: Option<i64>,
    pub next_visit: Option<Timestamp>,
    pub policy: Policy,
    pub role: Role,
    pub source: Source,
    pub kind: PageKind,
    /// Links from a seed.
    pub depth: u32,
    /// Redirects since the last link, or sitemaps within sitemaps.
    pub hops: u8,
    /// Pages in a row on the way here that said nothing new.
    pub barren: u8,
    /// Failed visits in a row.
    pub failures: u8,
    /// Visits in a row that a sitemap or feed called for, and that found no change.
    pub false_alarms: u8,
    /// The end of the time in which a sitemap or feed says that the page changes, while that lies ahead.
    pub listed_until: Option<Timestamp>,
    /// Estimated link rank, as a multiple of the average page's.
    pub weight: f32,
    /// The priority that a sitemap gives it, from 0 to 1.
    pub hint: f32,
    pub history: History,
    /// How often it was in the top results, with older times counting less, as of `shown_at`.
    pub shown: f32,
    pub shown_at: Timestamp,
}

/// What visits have seen. Older visits count less, so the counts are fractions.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct History {
    /// The last visit that got the page, or word that it was unchanged.
    pub confirmed: Option<Timestamp>,
    /// A hash of what the page said then, clocks and counters aside.
    pub gist: u64,
    pub revisits: f32,
    pub changes: f32,
    /// The days that those revisits span.
    pub days: f32,
}

impl Plan {
    pub fn new(role: Role, source: Source, depth: u32) -> Self {
        Self {
            priority: None,
            next_visit: None,
            policy: Policy::FullPass,
            role,
            source,
            kind: PageKind::Article,
            depth,
            hops: 0,
            barren: 0,
            failures: 0,
            false_alarms: 0,
            listed_until: None,
            weight: 0.0,
            hint: 0.5,
            history: History::default(),
            shown: 0.0,
            shown_at: Timestamp(0),
        }
    }

    /// All but `priority` and `next_visit`, which have columns. Zeros at the end are left off: that keeps a waiting
    /// page small, and lets a later release add fields at the end.
    pub(super) fn pack(&self) -> Vec<u8> {
        let History { confirmed, gist, revisits, changes, days } = self.history;
        let mut bytes = Vec::with_capacity(PACKED_BYTES);
        bytes.extend([self.policy.code(), self.role.code(), self.source.code(), self.kind.code()]);
        bytes.extend([self.hops, self.barren, self.failures, self.false_alarms]);
        bytes.extend([self.depth, self.weight.to_bits(), self.hint.to_bits()].map(u32::to_le_bytes).as_flattened());
        bytes.extend([confirmed.map_or(0, |time| time.0), gist.cast_signed()].map(i64::to_le_bytes).as_flattened());
        bytes.extend([revisits, changes, days, self.shown].map(f32::to_le_bytes).as_flattened());
        bytes
            .extend([self.shown_at.0, self.listed_until.map_or(0, |time| time.0)].map(i64::to_le_bytes).as_flattened());
        bytes.truncate(bytes.iter().rposition(|&byte| byte != 0).map_or(1, |last| last + 1));
        bytes
    }

    pub(super) fn unpack(packed: &[u8]) -> Option<Self> {
        let mut bytes = [0; PACKED_BYTES];
        bytes.get_mut(..packed.len())?.copy_from_slice(packed);
        let float = |at: usize| f32::from_le_bytes(std::array::from_fn(|offset| bytes[at + offset]));
        let long = |at: usize| i64::from_le_bytes(std::array::from_fn(|offset| bytes[at + offset]));
        Some(Self {
            priority: None,
            next_visit: None,
            policy: Policy::from_code(bytes[0])?,
            role: Role::from_code(bytes[1])?,
            source: Source::from_code(bytes[2])?,
            kind: PageKind::from_code(bytes[3])?,
            hops: bytes[4],
            barren: bytes[5],
            failures: bytes[6],
            false_alarms: bytes[7],
            listed_until: Some(Timestamp(long(60))).filter(|time| time.0 != 0),
            depth: float(8).to_bits(),
            weight: float(12),
            hint: float(16),
            history: History {
                confirmed: Some(Timestamp(long(20))).filter(|time| time.0 != 0),
                gist: long(28).cast_unsigned(),
                revisits: float(36),
                changes: float(40),
                days: float(44),
            },
            shown: float(48),
            shown_at: Timestamp(long(52)),
        })
    }
}

const PACKED_BYTES: usize = 68;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packing_keeps_every_field() {
        let new = Plan::new(Role::Feed, Source::Listing, 7);
        let history = History { confirmed: Some(Timestamp(5)), gist: u64::MAX, revisits: 1.5, changes: 0.5, days: 9.0 };
        let used = Plan {
            policy: Policy::Shown,
            hops: 1,
            barren: 2,
            failures: 3,
            false_alarms: 1,
            listed_until: Some(Timestamp(9)),
            weight: 4.0,
            history,
            shown: 6.0,
            shown_at: Timestamp(i64::MAX),
            ..new.clone()
        };
        for plan in [new, used] {
            assert_eq!(Plan::unpack(&plan.pack()), Some(plan));
        }
    }
}
