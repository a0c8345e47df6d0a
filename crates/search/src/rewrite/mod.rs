//! Other ways to read a query: with synonyms, as pinyin, or with its spelling put right.
//!
//! Each gives a whole query, in which only plain words have changed. Phrases and operators stay as typed.

mod pinyin;
mod spelling;
mod synonyms;

use std::ops::Range;

pub use pinyin::from_pinyin;
pub use spelling::corrected;
pub use synonyms::with_synonyms;

fn replaced(query: &str, bytes: Range<usize>, text: &str) -> String {
    [&query[..bytes.start], text, &query[bytes.end..]].concat()
}
