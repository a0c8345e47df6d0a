//! Tells a document's language from its script. What pages declare is too often their template's default.

use souluo_model::Language;
use souluo_text::{fold, is_han, is_stop_word};

use crate::Document;

const SAMPLE_BYTES: usize = 3000;

pub fn of(document: &Document) -> Language {
    let mut sample = document.title.clone();
    for run in document.content.main_runs().chain([document.content.as_str()]) {
        sample.push_str(&run[..run.floor_char_boundary(SAMPLE_BYTES.saturating_sub(sample.len()))]);
        if sample.len() >= SAMPLE_BYTES - 3 {
            break;
        }
    }
    let [mut han, mut traditional, mut kana, mut hangul, mut latin] = [0usize; 5];
    for character in sample.chars() {
        match character {
            'a'..='z' | 'A'..='Z' => latin += 1,
            'ぁ'..='ヺ' => kana += 1,
            '\u{ac00}'..='\u{d7a3}' => hangul += 1,
            _ if is_han(character) => {
                (han, traditional) = (han + 1, traditional + usize::from(fold(character) != character))
            }
            _ => {}
        }
    }
    // A character says as much as four letters, and Chinese technical pages are full of English.
    if (han + kana + hangul) * 12 <= latin {
        let words = || sample.split(' ').take(200);
        let is_english = words().filter(|word| word.len() > 1 && is_stop_word(word)).count() * 16 >= words().count();
        return if is_english { Language::English } else { Language::Unknown };
    }
    match () {
        () if kana * 5 > han => Language::Japanese,
        () if hangul > han => Language::Korean,
        // About a third of Traditional characters differ from the Simplified ones.
        () if traditional * 10 > han => Language::Traditional,
        () => Language::Simplified,
    }
}
