//! A report as text, JSON, CSV and HTML.

mod data;
mod html;
mod pictures;
mod text;
mod words;

use souluo_model::{Locale, grouped};
use words::Words;

use crate::evidence::fill;
use crate::{Area, Keyword, Report, Rule};

fn percent(share: f32) -> String {
    match share * 100.0 {
        percent if percent >= 9.95 => format!("{percent:.0}%"),
        percent if percent >= 0.095 => format!("{percent:.1}%"),
        _ => "<0.1%".to_owned(),
    }
}

/// The sentences that the text and the HTML have in common.
impl Report {
    fn summary(&self, words: &Words) -> String {
        let crawled = self.crawled.date();
        fill(words.summary, &[&grouped(self.coverage.pages), &grouped(self.coverage.indexable), &self.agent, &crawled])
    }

    fn notes(&self, words: &Words) -> Vec<String> {
        let skipped = self.skipped_rules().map(|rule| rule.name).collect::<Vec<_>>().join(", ");
        let notes = [(self.coverage.unseen, words.cut_short), (self.coverage.private, words.has_private)];
        notes
            .iter()
            .filter(|(pages, _)| *pages > 0)
            .map(|(pages, note)| fill(note, &[&grouped(*pages), &skipped]))
            .collect()
    }

    fn changes(&self, words: &Words) -> Option<String> {
        let earlier = self.comparison.as_ref()?;
        let made = earlier.made.to_string().replace('T', " ");
        Some(fill(
            words.since,
            &[&&made[..16], &earlier.scores.score, &self.scores.score, &grouped(earlier.new), &grouped(earlier.fixed)],
        ))
    }

    /// `+3`, or nothing.
    fn change_in(&self, area: Area) -> String {
        let before = self.comparison.as_ref().and_then(|earlier| earlier.scores.areas.get(&area));
        let change = before.map(|&before| i16::from(self.scores.areas[&area]) - i16::from(before));
        change.filter(|&change| change != 0).map(|change| format!("{change:+}")).unwrap_or_default()
    }

    fn fixed(&self) -> impl Iterator<Item = (&'static Rule, &[souluo_model::PageUrl])> {
        Rule::all().filter_map(|rule| Some((rule, &self.comparison.as_ref()?.fixed_urls.get(rule.name)?[..])))
    }
}

impl Keyword {
    fn standing(&self, locale: Locale) -> String {
        let words = Words::of(locale);
        let Some(page) = &self.page else { return words.no_page.to_owned() };
        let score = format!("{:.1}", page.score);
        let standing =
            self.place.map_or_else(|| fill(words.unplaced, &[&score]), |place| fill(words.placed, &[&score, &place]));
        if page.missing.is_empty() { standing } else { standing + &fill(words.lacks, &[&page.missing.join(" ")]) }
    }
}
