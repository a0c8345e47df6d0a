//! Moments in time. Logic takes them as arguments, so that tests can run weeks in a moment.

use std::ops::{Add, Sub};
use std::time::Duration;

use jiff::fmt::rfc2822;

/// Milliseconds since 1970, UTC.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Default)]
pub struct Timestamp(pub i64);

impl Timestamp {
    pub fn now() -> Self {
        Self(jiff::Timestamp::now().as_millisecond())
    }

    pub fn parse_rfc3339(text: &str) -> Option<Self> {
        text.trim().parse::<jiff::Timestamp>().ok().map(|moment| Self(moment.as_millisecond()))
    }

    /// Reads the dates of HTTP headers and RSS.
    pub fn parse_rfc2822(text: &str) -> Option<Self> {
        let moment = rfc2822::DateTimeParser::new().relaxed_weekday(true).parse_timestamp(text.trim()).ok()?;
        Some(Self(moment.as_millisecond()))
    }

    pub fn to_http_date(self) -> String {
        rfc2822::DateTimePrinter::new().timestamp_to_rfc9110_string(&self.moment()).unwrap_or_default()
    }

    /// Zero if `earlier` is not earlier.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0).max(0) as u64)
    }

    /// Days since 1970, comparable with [`crate::Published::day`].
    pub fn day(self) -> i32 {
        self.0.div_euclid(86_400_000) as i32
    }

    /// The UTC date, as in `2024-03-05`.
    pub fn date(self) -> String {
        self.moment().strftime("%F").to_string()
    }

    fn moment(self) -> jiff::Timestamp {
        jiff::Timestamp::from_millisecond(self.0).unwrap_or(jiff::Timestamp::MAX)
    }
}

fn milliseconds(duration: Duration) -> i64 {
    i64::try_from(duration.as_millis()).unwrap_or(i64::MAX)
}

impl Add<Duration> for Timestamp {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(milliseconds(duration)))
    }
}

impl Sub<Duration> for Timestamp {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(milliseconds(duration)))
    }
}

/// RFC 3339 to the second, or with `{:#}` to the millisecond.
impl std::fmt::Display for Timestamp {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let digits = if formatter.alternate() { 3 } else { 0 };
        write!(formatter, "{:.digits$}", self.moment())
    }
}

impl serde::Serialize for Timestamp {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_round_trip() {
        let moment = Timestamp::parse_rfc3339("2024-03-05T09:30:00.250+08:00").unwrap();
        assert_eq!(format!("{moment} {moment:#}"), "2024-03-05T01:30:00Z 2024-03-05T01:30:00.250Z");
        assert_eq!(moment.to_http_date(), "Tue, 05 Mar 2024 01:30:00 GMT");
        assert_eq!(Timestamp::parse_rfc2822(&moment.to_http_date()), Some(moment - Duration::from_millis(250)));
    }
}
