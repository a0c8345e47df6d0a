//! Text to terms with offsets. Pages and queries pass through the same [`Analyzer`].
//!
//! Text is first cut into *units*: an ideograph, a run of letters, or a run of digits. Units are then grouped
//! into *words*, by the segmenter for Chinese and by their connectors for `pg_dump` or `3.11.2`.

mod analyzer;
mod fold;
mod lexicon;
mod own_words;
mod sound;
mod stop_words;
mod units;

pub use analyzer::{Analysis, Analyzer, Symbol, Token, is_dictionary_word};
pub use fold::{fold, fold_query, fold_text, half_width, is_han, is_ideograph};
pub use lexicon::Spelling;
pub use own_words::OwnWords;
pub use sound::{Likeness, Pinyin, homophones, likeness};
pub use stop_words::{is_filler, is_stop_word};
pub use units::{Gap, Unit, UnitKind, units};
