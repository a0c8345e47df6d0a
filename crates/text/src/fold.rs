//! Folds width, case, accents and Traditional forms, one character to one, so that offsets survive.

static BASIC: &[u8; 0x2_0000] = include_bytes!(concat!(env!("OUT_DIR"), "/basic_folds.bin"));
static RARE: &[(char, char)] = include!(concat!(env!("OUT_DIR"), "/rare_folds.rs"));

#[inline]
pub fn fold(character: char) -> char {
    if character.is_ascii() {
        return character.to_ascii_lowercase();
    }
    match BASIC.as_chunks().0.get(character as usize).map(|code| u16::from_le_bytes(*code)) {
        Some(code) if code != 0 => char::from_u32(code.into()).unwrap_or(character),
        _ => RARE.binary_search_by_key(&character, |&(from, _)| from).map_or(character, |at| RARE[at].1),
    }
}

pub fn fold_text(text: &str) -> String {
    text.chars().map(fold).collect()
}

/// Folded, with single spaces and no closing punctuation: the form in which two queries are the same.
pub fn fold_query(query: &str) -> String {
    fold_text(query).trim_end_matches(['?', '!', '。', ',', ' ']).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The ASCII character of a full-width one. Unlike [`fold`], it keeps case and accents.
pub fn half_width(character: char) -> char {
    match character {
        '！'..='～' => char::from(b'!' + (character as u32 - '！' as u32) as u8),
        _ => character,
    }
}

/// Whether this is a Chinese character.
#[inline]
pub fn is_han(character: char) -> bool {
    matches!(character, '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '〇' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

/// Whether the character is a unit by itself: Chinese, or of the other scripts that mix with it unspaced.
#[inline]
pub fn is_ideograph(character: char) -> bool {
    is_han(character)
        || matches!(character, '々' | 'ぁ'..='ゖ' | 'ァ'..='ヺ' | 'ー' | '\u{3105}'..='\u{312f}' | '\u{ac00}'..='\u{d7a3}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folds_width_case_accents_and_script() {
        assert_eq!(fold_text("ＰｏｓｔｇｒｅＳＱＬ　１６，Café ①"), "postgresql 16,cafe 1");
        assert_eq!(fold_text("圖書館開放時間，臺灣"), "图书馆开放时间,台湾");
    }

    #[test]
    fn folded_text_folds_to_itself() {
        for character in '\0'..=char::MAX {
            assert_eq!(fold(fold(character)), fold(character), "{character:?}");
        }
    }
}
