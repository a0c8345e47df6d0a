//! Packs a forward record.

use foldhash::{HashMap, HashMapExt};
use souluo_model::{Field, Format, PageId, SiteId, Timestamp};
use souluo_text::{Analysis, Symbol};

use super::{CHECKPOINT_UNITS, HEADER_BYTES, NO_DAY, UnitKey, stem_code};
use crate::PageText;

/// What a record says of its page, beside the text.
pub struct Facts<'a> {
    page: PageId,
    site: SiteId,
    url: &'a str,
    category: &'a str,
    title_bytes: usize,
    fetched: Timestamp,
    day: i32,
    format: Format,
    flags: u8,
}

impl<'a> Facts<'a> {
    pub fn of(page: &PageText<'a>) -> Self {
        Self {
            page: page.url.id(),
            site: page.url.site(),
            url: page.url.as_str(),
            category: page.category,
            title_bytes: page.title.len(),
            fetched: page.fetched,
            day: page.published.map_or(NO_DAY, |published| published.day()),
            format: page.format,
            flags: u8::from(page.noarchive) | u8::from(page.nosnippet) << 1 | u8::from(page.is_internal) << 2,
        }
    }

    pub fn of_anchors(page: PageId) -> Self {
        Self {
            page,
            site: SiteId(0),
            url: "",
            category: "",
            title_bytes: 0,
            fetched: Timestamp(0),
            day: NO_DAY,
            format: Format::Html,
            flags: 0,
        }
    }
}

/// `runs` divide `text`: each has a three-bit field code and a length in bytes.
pub fn build(analysis: &Analysis, text: &str, mut runs: impl Iterator<Item = (u8, usize)>, facts: &Facts) -> Vec<u8> {
    let tokens = analysis.tokens;
    let mut stems = Vec::new();
    let mut stem_codes = HashMap::with_capacity(tokens.len().min(1 << 14) / 4);
    let mut codes = Vec::with_capacity(tokens.len());
    let mut marks = Vec::with_capacity(tokens.len());
    let (mut field, mut run_end) = (0, 0);
    for token in tokens {
        while token.start as usize >= run_end
            && let Some((next_field, length)) = runs.next()
        {
            (field, run_end) = (next_field, run_end + length);
        }
        let code = match UnitKey::of(analysis, token) {
            UnitKey::Direct(code) => code,
            UnitKey::Hashed(hash) => *stem_codes.entry(hash).or_insert_with(|| {
                stems.push(hash.to_le_bytes());
                stem_code(stems.len() - 1)
            }),
        };
        let inflection = match token.symbol {
            Symbol::Spelled(number) => analysis.spelling(number).inflection,
            Symbol::Ideograph(_) => 0,
        };
        codes.push(code.to_le_bytes());
        marks.push(field | (token.gap as u8) << 3 | inflection << 6);
    }
    let units_up_to = |last: Field| marks.iter().take_while(|&&mark| mark & 7 <= last.code()).count();
    let (title_units, content_start) = (units_up_to(Field::Title), units_up_to(Field::Description));

    let mut record =
        Vec::with_capacity(HEADER_BYTES + 4 * stems.len() + 4 * tokens.len() + facts.url.len() + text.len());
    record.extend(facts.page.0.to_le_bytes());
    record.extend(facts.site.0.to_le_bytes());
    record.extend(facts.fetched.0.to_le_bytes());
    record.extend(facts.day.to_le_bytes());
    record.extend([facts.format.code(), facts.flags]);
    for size in [
        title_units,
        content_start,
        facts.title_bytes,
        stems.len(),
        tokens.len(),
        facts.url.len(),
        facts.category.len(),
        text.len(),
    ] {
        record.extend((size as u32).to_le_bytes());
    }
    debug_assert_eq!(record.len(), HEADER_BYTES);
    record.extend_from_slice(stems.as_flattened());
    record.extend_from_slice(codes.as_flattened());
    record.extend_from_slice(&marks);
    record.extend(tokens.iter().step_by(CHECKPOINT_UNITS).flat_map(|token| token.start.to_le_bytes()));
    record.extend_from_slice(facts.url.as_bytes());
    record.extend_from_slice(facts.category.as_bytes());
    record.extend_from_slice(text.as_bytes());
    record
}
