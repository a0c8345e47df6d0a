//! How the index knows a term, and how much of it a page has.
//!
//! A term has a 64-bit key, made of its list and its text. So has each pair of neighbouring units, by which phrases are
//! found. Keys are spread evenly, like hashes. Those of short Chinese terms can be turned back into their text.

use std::ops::Range;

use souluo_text::{Analysis, Symbol};
use xxhash_rust::xxh3::xxh3_64;

/// The ideographs of which a key can spell out up to four.
pub const SPELT_OUT: Range<usize> = 0x3400..0xa000;
const MOST_SPELT_OUT: usize = 4;
const IDEOGRAPH_BITS: usize = 15;

/// Their product is 1, so the second undoes the first.
const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
const UNSPREAD: u64 = 0xf1de_83e1_9937_733d;

/// BM25's usual constants. The rough score only has to put the right pages among the candidates.
pub const SATURATION: f32 = 1.2;
pub const LENGTH_EFFECT: f32 = 0.6;

const IS_PAIR: u64 = 1;
const IS_SPELT_OUT: u64 = 2;

/// The lists of terms that an entry can have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum List {
    Units,
    Words,
    TitleTerms,
    TitleUnits,
    UrlUnits,
    Tags,
    AnchorTerms,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TermKey(pub u64);

/// A term's text: its ideographs themselves, or else its hash with the highest bit set.
#[derive(Debug, Clone, Copy)]
pub struct Name(u64);

impl Name {
    pub fn of(text: &str) -> Self {
        Self::spelling_out(text.chars()).unwrap_or_else(|| Self::hashed(xxh3_64(text.as_bytes())))
    }

    #[inline]
    pub fn hashed(hash: u64) -> Self {
        Self(hash | 1 << 63)
    }

    #[inline(always)]
    pub fn of_unit(analysis: &Analysis, symbol: Symbol) -> Self {
        match symbol {
            Symbol::Ideograph(character) => Self::spelling_out([character]).unwrap_or_else(|| Self::of_rare(character)),
            Symbol::Spelled(number) => Self::hashed(analysis.spelling(number).form_hash),
        }
    }

    #[cold]
    fn of_rare(ideograph: char) -> Self {
        Self::of(ideograph.encode_utf8(&mut [0; 4]))
    }

    /// Of a run of ideographs.
    #[inline]
    pub fn of_word(analysis: &Analysis, tokens: Range<usize>) -> Self {
        let characters = analysis.tokens[tokens.clone()].iter().map(|token| match token.symbol {
            Symbol::Ideograph(character) => character,
            Symbol::Spelled(_) => ' ',
        });
        Self::spelling_out(characters).unwrap_or_else(|| Self::of(&analysis.form(tokens)))
    }

    #[inline]
    fn spelling_out(characters: impl IntoIterator<Item = char>) -> Option<Self> {
        let add = |bits: u64, (place, character): (usize, char)| {
            let fits = place < MOST_SPELT_OUT && SPELT_OUT.contains(&(character as usize));
            fits.then(|| bits | ((character as usize + 1 - SPELT_OUT.start) as u64) << (IDEOGRAPH_BITS * place))
        };
        characters.into_iter().enumerate().try_fold(0, add).map(Self)
    }
}

impl List {
    /// The lists whose Chinese terms go on shelves, and so are spelt out.
    const SPELT_OUT: [(Self, Shelf); 3] =
        [(Self::Units, Shelf::Chinese), (Self::Words, Shelf::Chinese), (Self::TitleTerms, Shelf::ChineseOfTitles)];

    #[inline]
    pub fn key(self, Name(name): Name) -> TermKey {
        match Self::SPELT_OUT.iter().position(|&(list, _)| list == self).filter(|_| name >> 63 == 0) {
            Some(list) => TermKey((name << 2 | list as u64).wrapping_mul(SPREAD) << 2 | IS_SPELT_OUT),
            None => TermKey(self.spread(name)),
        }
    }

    #[inline]
    pub fn pair(self, first: Name, second: Name) -> TermKey {
        TermKey(self.spread(first.0.wrapping_mul(0xff51_afd7_ed55_8ccd).rotate_left(29) ^ second.0) | IS_PAIR)
    }

    #[inline]
    fn spread(self, bits: u64) -> u64 {
        (bits ^ (self as u64) << 60).wrapping_mul(SPREAD) & !(IS_PAIR | IS_SPELT_OUT)
    }

    /// Pages of this many terms or fewer are in the first class of length.
    fn shortest(self) -> f32 {
        if self == Self::Units || self == Self::Words { 24.0 } else { 1.0 }
    }
}

impl TermKey {
    /// A pair's postings are positions, and those of other terms are documents.
    #[inline]
    pub fn is_pair(self) -> bool {
        self.0 & IS_PAIR != 0
    }

    #[inline]
    pub fn is_spelt_out(self) -> bool {
        self.0 & IS_SPELT_OUT != 0
    }

    /// The shelf and the text of a key that is spelt out.
    pub fn spelling(self) -> Option<(Shelf, impl Iterator<Item = char>)> {
        let bits = (self.0 >> 2).wrapping_mul(UNSPREAD) << 2 >> 2;
        let (_, shelf) = List::SPELT_OUT.get(bits as usize & 3).filter(|_| self.is_spelt_out())?;
        let codes = (0..MOST_SPELT_OUT)
            .map(move |place| (bits >> (2 + IDEOGRAPH_BITS * place)) as usize % (1 << IDEOGRAPH_BITS));
        Some((
            *shelf,
            codes.filter(|&code| code > 0).filter_map(|code| char::from_u32((code - 1 + SPELT_OUT.start) as u32)),
        ))
    }
}

/// The terms whose text is kept too, for those who look for a term that they cannot spell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shelf {
    /// Units of letters.
    Letters,
    /// Ideographs and Chinese words.
    Chinese,
    ChineseOfTitles,
    /// The tags of whole titles.
    Titles,
}

impl Shelf {
    pub const ALL: [Self; 4] = [Self::Letters, Self::Chinese, Self::ChineseOfTitles, Self::Titles];

    pub fn key(self, text: &str) -> TermKey {
        let list = match self {
            Self::Chinese if text.chars().nth(1).is_some() => List::Words,
            Self::Letters | Self::Chinese => List::Units,
            Self::ChineseOfTitles => List::TitleTerms,
            Self::Titles => List::Tags,
        };
        list.key(Name::of(text))
    }
}

/// How often a page has a term and how long the page is, both roughly, in one byte. That is all a rough score needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Grade(pub u8);

/// Per count up to 40, its class; and per class, the count that stands for it.
const COUNT_CLASSES: [u8; 41] = [
    0, 0, 1, 2, 3, 4, 4, 5, 5, 6, 6, 6, 6, 7, 7, 7, 7, 7, 7, 7, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8,
    8, 8, 9,
];
const COUNTS: [f32; 10] = [1.0, 2.0, 3.0, 4.0, 5.5, 7.5, 10.5, 16.0, 28.0, 60.0];
const LENGTH_CLASSES: u8 = 25;
const CLASSES_PER_DOUBLING: f32 = 2.2;

impl Grade {
    /// Of a term that a page of this length has once.
    pub fn of_length(list: List, length: u32) -> Self {
        Self((((length as f32 / list.shortest()).log2() * CLASSES_PER_DOUBLING).round() as u8).min(LENGTH_CLASSES - 1))
    }

    #[inline]
    pub fn times(self, count: u32) -> Self {
        Self(self.0 + LENGTH_CLASSES * COUNT_CLASSES[(count as usize).min(COUNT_CLASSES.len() - 1)])
    }

    /// Of one page's postings for the same term.
    pub fn sum(grades: impl Iterator<Item = Self>) -> Self {
        let (once, count) =
            grades.fold((0, 0.0), |(_, count), grade| (grade.0 % LENGTH_CLASSES, count + grade.count()));
        Self(once).times(count as u32)
    }

    pub fn count(self) -> f32 {
        COUNTS[usize::from(self.0 / LENGTH_CLASSES).min(COUNTS.len() - 1)]
    }

    pub fn length(self, list: List) -> f32 {
        list.shortest() * (f32::from(self.0 % LENGTH_CLASSES) / CLASSES_PER_DOUBLING).exp2()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_chinese_terms_are_read_back_from_their_keys() {
        let read = |list: List, text| {
            list.key(Name::of(text)).spelling().map(|(shelf, text)| (shelf, text.collect::<String>()))
        };
        for text in ["\u{3400}", "图书", "\u{9fff}\u{9fff}\u{9fff}\u{9fff}"] {
            assert_eq!(read(List::TitleTerms, text), Some((Shelf::ChineseOfTitles, text.to_owned())));
            assert_eq!(read(List::AnchorTerms, text), None);
        }
        assert_eq!(["中华人民共和国", "𠮷", "a图"].map(|text| read(List::Words, text)), [None, None, None]);
    }

    #[test]
    fn a_grade_keeps_count_and_length_roughly() {
        for (count, length) in [(1, 24), (3, 700), (14, 9000), (70, 40_000)] {
            let grade = Grade::of_length(List::Units, length).times(count);
            assert!((grade.count() / count as f32 - 1.0).abs() < 0.2);
            assert!((grade.length(List::Units) / length as f32 - 1.0).abs() < 0.2);
        }
        assert_eq!(Grade::of_length(List::Units, 0), Grade(0));
        assert_eq!(Grade::of_length(List::Units, u32::MAX).times(u32::MAX), Grade(249));
    }
}
