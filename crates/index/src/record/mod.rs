//! The forward record: a page's units in order, at three bytes each, with its text.
//!
//! Scoring and snippets read it in place. All numbers are little-endian:
//!
//! | Part | Holds |
//! |---|---|
//! | header | the sizes of the other parts, and the page's id, dates, format, and flags |
//! | stems | a 32-bit hash for each distinct unit that is not a common ideograph |
//! | codes | 16 bits a unit: a common ideograph itself, or else a place in `stems` |
//! | marks | 8 bits a unit: its field, the gap before it, and its inflection |
//! | checkpoints | the byte offset of every 32nd unit, so that a snippet cuts only its own stretch of text again |
//! | URL, category, text | |

mod read;
mod scan;
mod write;

use std::ops::Range;

pub(crate) use read::shortened;
pub use read::{Hit, Record};
use souluo_text::{Analysis, Symbol, Token};
pub(crate) use write::{Facts, build};

const CHECKPOINT_UNITS: usize = 32;
const HEADER_BYTES: usize = 62;
/// Sorts before every real day.
pub(crate) const NO_DAY: i32 = i32::MIN;

/// The ideographs whose code is their code point.
const DIRECT: Range<u32> = 0x3400..0xa000;
/// The codes left for stems, less one that stands for a unit the page lacks.
const STEM_CODES: usize = 0xffff - (DIRECT.end - DIRECT.start) as usize;

/// How records know a unit, whatever its inflection.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum UnitKey {
    Direct(u16),
    Hashed(u32),
}

impl UnitKey {
    #[inline]
    pub fn of(analysis: &Analysis, token: &Token) -> Self {
        match token.symbol {
            Symbol::Ideograph(character) if DIRECT.contains(&character.into()) => Self::Direct(character as u16),
            Symbol::Ideograph(character) => Self::Hashed(character.into()),
            Symbol::Spelled(number) => Self::Hashed(analysis.spelling(number).stem_hash as u32),
        }
    }
}

/// A page with more distinct stems than there are codes shares codes among them: it loses no word.
#[inline]
fn stem_code(place: usize) -> u16 {
    let place = (place % STEM_CODES) as u32;
    (if place < DIRECT.start { place } else { place + (DIRECT.end - DIRECT.start) }) as u16
}

/// The host of a page's normalised URL.
pub fn host_of(url: &str) -> &str {
    let authority = url.split('/').nth(2).unwrap_or_default();
    authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).map_or(authority, |(host, _)| host)
}
