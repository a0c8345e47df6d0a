//! The constants of matching. The weights of the signals stand in their table.

use souluo_model::Field;

/// The weighted count of a term that earns half its worth. Repeating a term never pays more than twice that.
pub const SATURATION: f32 = 1.2;

/// What one occurrence counts for in each field, before the field's length is allowed for.
pub fn field_weight(field: Field) -> f32 {
    match field {
        Field::Title => 3.0,
        Field::Heading => 1.8,
        Field::Emphasis => 1.4,
        Field::Body | Field::Description => 1.0,
        Field::Url => 0.8,
        Field::Alt => 0.5,
        Field::Aside => 0.25,
    }
}

/// What one occurrence counts for in anchor text, by the strength of the links that use those words.
pub const ANCHOR_WEIGHTS: [f32; 8] = [0.6, 1.2, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];

/// How far a longer text dilutes a term, from 0 (not at all) to 1 (in proportion): BM25's `b`.
pub const LENGTH_EFFECT: f32 = 0.6;
pub const TITLE_LENGTH_EFFECT: f32 = 0.5;
/// Units in a title of usual length.
pub const USUAL_TITLE_UNITS: f32 = 12.0;

/// What a word counts for at an edge that lies on a seam of a longer word: 研究生 in 研究生院.
pub const ON_SEAM: f32 = 0.75;
/// And at an edge that cuts through another word: 和服 in 和服务.
pub const ACROSS_WORDS: f32 = 0.3;
/// And for each punctuation mark within it.
pub const INTERRUPTED: f32 = 0.3;
/// And in another inflection: `runs` for `running`.
pub const OTHER_INFLECTION: f32 = 0.6;

/// Two words this many units apart are half as close as neighbours.
pub const HALF_DISTANCE: f32 = 6.0;
/// A word this many units into the content is half as early as the first.
pub const HALF_POSITION: f32 = 60.0;
/// A page this many days old is half as recent as today's.
pub const HALF_AGE_DAYS: f32 = 365.0;
