//! Numbers, sizes and times as people read them. Times are relative, since the server knows no time zone of theirs.

use std::fmt::Display;

use souluo_model::{Locale, PageUrl, Timestamp};

use super::frame::Frame;
use super::words::Named;

/// A template hands over values, or references to any depth.
pub trait Number {
    fn get(&self) -> f64;
}

macro_rules! numbers {
    ($($type:ty),*) => { $(impl Number for $type { fn get(&self) -> f64 { *self as f64 } })* };
}
numbers!(u8, u16, u32, u64, usize, i32, i64, f32, f64);

impl Number for Timestamp {
    fn get(&self) -> f64 {
        self.0 as f64
    }
}

impl<T: Number> Number for &T {
    fn get(&self) -> f64 {
        T::get(self)
    }
}

const UNITS: [(f64, [&str; 3]); 4] = [
    (86_400.0, ["{} 天", "{} 天", "{} days"]),
    (3600.0, ["{} 小时", "{} 小時", "{} h"]),
    (60.0, ["{} 分钟", "{} 分鐘", "{} min"]),
    (1.0, ["{} 秒", "{} 秒", "{} s"]),
];

impl Frame {
    pub fn fill(&self, sentence: &str, value: impl Display) -> String {
        crate::pages::fill(sentence, value)
    }

    pub fn count(&self, sentence: &str, number: impl Number) -> String {
        self.fill(sentence, self.number(number))
    }

    pub fn named(&self, value: impl Named) -> &'static str {
        self.locale.pick(value.names())
    }

    pub fn signal(&self, signal: &'static str) -> &'static str {
        crate::signal_words::signal_name(signal, self.locale)
    }

    pub fn number(&self, number: impl Number) -> String {
        souluo_model::grouped(number.get().round() as u64)
    }

    pub fn points(&self, points: impl Number) -> String {
        format!("{:.2}", points.get() + 0.0).replace('-', "−")
    }

    /// From 0 to 100, for the width of a bar.
    pub fn share(&self, part: impl Number, whole: impl Number) -> String {
        format!("{:.1}", if whole.get() > 0.0 { (100.0 * part.get() / whole.get()).clamp(0.0, 100.0) } else { 0.0 })
    }

    pub fn percent(&self, part: impl Number, whole: impl Number) -> String {
        if whole.get() > 0.0 {
            format!("{}%", self.share(part, whole).trim_end_matches(".0"))
        } else {
            "–".to_owned()
        }
    }

    pub fn bytes(&self, bytes: impl Number) -> String {
        let units = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
        let unit = units.into_iter().find(|(size, _)| bytes.get() >= *size);
        unit.map_or_else(|| format!("{} B", bytes.get()), |(size, name)| format!("{:.1} {name}", bytes.get() / size))
    }

    pub fn milliseconds(&self, time: impl Number) -> String {
        match time.get() {
            time @ 1000.0.. => format!("{} s", (time / 100.0).round() / 10.0),
            time @ 10.0.. => format!("{time:.0} ms"),
            time => format!("{} ms", (time * 100.0).round() / 100.0),
        }
    }

    pub fn when(&self, time: impl Number) -> String {
        let seconds = (time.get() - Timestamp::now().get()) / 1000.0;
        // From two of a unit on, so that no text needs a singular.
        let Some((size, unit)) = UNITS.into_iter().find(|(size, _)| seconds.abs() >= 2.0 * size) else {
            return self.words.now.to_owned();
        };
        let length = self.count(self.locale.pick(unit), (seconds.abs() / size).floor());
        self.fill(if seconds < 0.0 { self.words.ago } else { self.words.ahead }, length)
    }

    /// Without the scheme or escapes.
    pub fn address(&self, url: impl Display) -> String {
        let url = url.to_string();
        let readable = PageUrl::parse(&url).map_or(url, |url| url.readable().into_owned());
        readable.split_once("://").map_or(&*readable, |(_, rest)| rest).to_owned()
    }

    pub fn site_label<'a>(&self, name: &'a str) -> &'a str {
        if name == "file:" { self.words.local_files } else { name }
    }

    pub fn locales(&self) -> &'static [Locale] {
        Locale::ALL
    }
}
