//! Reads a forward record in place.

use std::borrow::Cow;
use std::ops::Range;

use souluo_model::{Field, Format, PageId, Published, SiteId, Timestamp};
use souluo_text::Gap;

use super::scan::{find_codes, find_stem};
use super::{CHECKPOINT_UNITS, DIRECT, HEADER_BYTES, NO_DAY, UnitKey, stem_code};

#[derive(Debug, Clone, Copy)]
pub struct Record<'a> {
    pub page: PageId,
    pub site: SiteId,
    pub fetched: Timestamp,
    pub format: Format,
    pub noarchive: bool,
    pub nosnippet: bool,
    pub is_internal: bool,
    /// The title is the units before this one.
    pub title_units: usize,
    /// The first unit after title, URL and description.
    pub content_start: usize,
    day: i32,
    title_bytes: usize,
    stems: &'a [[u8; 4]],
    codes: &'a [[u8; 2]],
    marks: &'a [u8],
    checkpoints: &'a [[u8; 4]],
    url: &'a [u8],
    category: &'a [u8],
    text: &'a [u8],
}

/// A place where a wanted unit stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hit {
    pub position: u32,
    /// Which of the wanted codes it is.
    pub wanted: u16,
}

impl<'a> Record<'a> {
    /// The code of any unit that a record lacks.
    pub const ABSENT: u16 = u16::MAX;

    pub(crate) fn parse(mut bytes: &'a [u8]) -> Option<Self> {
        fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
            bytes.split_off(..N)?.try_into().ok()
        }
        let page = PageId(u64::from_le_bytes(take(&mut bytes)?));
        let site = SiteId(u64::from_le_bytes(take(&mut bytes)?));
        let fetched = Timestamp(i64::from_le_bytes(take(&mut bytes)?));
        let day = i32::from_le_bytes(take(&mut bytes)?);
        let format = Format::from_code(take::<1>(&mut bytes)?[0])?;
        let [flags] = take(&mut bytes)?;
        let mut size = || take(&mut bytes).map(|size| u32::from_le_bytes(size) as usize);
        let (title_units, content_start, title_bytes) = (size()?, size()?, size()?);
        let (stems, units, url, category, text) = (size()?, size()?, size()?, size()?, size()?);
        Some(Self {
            page,
            site,
            fetched,
            format,
            noarchive: flags & 1 != 0,
            nosnippet: flags & 2 != 0,
            is_internal: flags & 4 != 0,
            title_units: title_units.min(units),
            content_start: content_start.min(units),
            day,
            title_bytes: title_bytes.min(text),
            stems: bytes.split_off(..4 * stems)?.as_chunks().0,
            codes: bytes.split_off(..2 * units)?.as_chunks().0,
            marks: bytes.split_off(..units)?,
            checkpoints: bytes.split_off(..4 * units.div_ceil(CHECKPOINT_UNITS))?.as_chunks().0,
            url: bytes.split_off(..url)?,
            category: bytes.split_off(..category)?,
            text: bytes.split_off(..text)?,
        })
    }

    pub fn units(&self) -> usize {
        self.codes.len()
    }

    pub fn url(&self) -> &'a str {
        std::str::from_utf8(self.url).unwrap_or_default()
    }

    pub fn host(&self) -> &'a str {
        super::host_of(self.url())
    }

    pub fn title(&self) -> &'a str {
        std::str::from_utf8(&self.text[..self.title_bytes]).unwrap_or_default()
    }

    pub fn category(&self) -> &'a str {
        std::str::from_utf8(self.category).unwrap_or_default()
    }

    /// The units of the main text, each as a number that any record gives it (an ideograph's is its code point), with
    /// the gap before it.
    pub fn main_units(&self) -> impl Iterator<Item = (u32, Gap)> + use<'a> {
        let (stems, marked) = (self.stems, self.codes.iter().zip(self.marks).skip(self.content_start));
        marked.filter(|&(_, mark)| Field::ALL[usize::from(mark & 7)].is_main_text()).map(move |(code, mark)| {
            let code = u32::from(u16::from_le_bytes(*code));
            let place = if code < DIRECT.start { code } else { code.wrapping_sub(DIRECT.end - DIRECT.start) };
            let stem = stems.get(place as usize).filter(|_| !DIRECT.contains(&code));
            (stem.map_or(code, |stem| u32::from_le_bytes(*stem)), Gap::from_code(mark >> 3))
        })
    }

    pub fn published(&self) -> Option<Published> {
        Published::from_day(self.day).filter(|_| self.day != NO_DAY)
    }

    /// Days since 1970; pages without a date come before all others.
    pub fn day(&self) -> i32 {
        self.day
    }

    /// The code that this record uses for a unit. For a common ideograph, it says nothing about presence.
    #[inline]
    pub fn code_of(&self, key: UnitKey) -> u16 {
        let hash = match key {
            UnitKey::Direct(code) => return code,
            UnitKey::Hashed(hash) => hash,
        };
        find_stem(self.stems, hash).map_or(Self::ABSENT, stem_code)
    }

    /// `None` past the end.
    #[inline]
    pub fn code(&self, position: usize) -> Option<u16> {
        self.codes.get(position).map(|code| u16::from_le_bytes(*code))
    }

    /// The unit, if it is a common ideograph.
    #[inline]
    pub fn ideograph(&self, position: usize) -> Option<char> {
        self.code(position).map(u32::from).filter(|code| DIRECT.contains(code)).and_then(char::from_u32)
    }

    #[inline]
    pub fn field(&self, position: usize) -> Field {
        Field::ALL[usize::from(self.field_code(position))]
    }

    /// A page's [`Field`], or in a record of anchors their strength, from 0 to 7.
    #[inline]
    pub fn field_code(&self, position: usize) -> u8 {
        self.marks[position] & 7
    }

    /// The gap before the unit. After the last unit comes a line break.
    #[inline]
    pub fn gap(&self, position: usize) -> Gap {
        self.marks.get(position).map_or(Gap::Line, |mark| Gap::from_code(mark >> 3))
    }

    #[inline]
    pub fn inflection(&self, position: usize) -> u8 {
        self.marks[position] >> 6
    }

    /// Replaces `hits` with every place where one of `wanted` stands, in order.
    pub fn find(&self, wanted: &[u16], hits: &mut Vec<Hit>) {
        hits.clear();
        find_codes(self.codes, wanted, hits);
    }

    /// A stretch of the text as written that holds these units, and the bytes of each of them within it.
    pub fn text_of(&self, units: Range<usize>) -> (&'a str, impl Iterator<Item = Range<usize>> + use<'a>) {
        let offset = |checkpoint: usize| {
            self.checkpoints.get(checkpoint).map_or(self.text.len(), |at| u32::from_le_bytes(*at) as usize)
        };
        let bytes = offset(units.start / CHECKPOINT_UNITS)..offset(units.end / CHECKPOINT_UNITS + 1);
        let text = self.text.get(bytes).and_then(|text| simdutf8::basic::from_utf8(text).ok()).unwrap_or_default();
        let spans = souluo_text::units(text).skip(units.start % CHECKPOINT_UNITS).take(units.len());
        (text, spans.map(|unit| unit.start..unit.end))
    }
}

/// The same record with only as much of its text as keeps within both limits.
pub fn shortened(bytes: &[u8], most_units: usize, most_text_bytes: usize) -> Cow<'_, [u8]> {
    let is_long = |record: &Record| record.units() > most_units || record.text.len() > most_text_bytes;
    let Some(record) = Record::parse(bytes).filter(is_long) else { return bytes.into() };
    let offset = |at: &[u8; 4]| u32::from_le_bytes(*at) as usize;
    let reachable = record.checkpoints.partition_point(|at| offset(at) <= most_text_bytes);
    let steps = reachable.saturating_sub(1).min(most_units / CHECKPOINT_UNITS);
    let text = &record.text[..record.checkpoints.get(steps).map_or(0, offset).max(record.title_bytes)];
    // Stems are in the order in which they first occur.
    let units = steps * CHECKPOINT_UNITS;
    let stems = &record.stems[..units.min(record.stems.len())];
    let sizes = [stems.len(), units, record.url.len(), record.category.len(), text.len()];
    let sizes = sizes.map(|size| (size as u32).to_le_bytes());
    let parts = [
        &bytes[..HEADER_BYTES - size_of_val(&sizes)],
        sizes.as_flattened(),
        stems.as_flattened(),
        record.codes[..units].as_flattened(),
        &record.marks[..units],
        record.checkpoints[..steps].as_flattened(),
        record.url,
        record.category,
        text,
    ];
    parts.concat().into()
}
