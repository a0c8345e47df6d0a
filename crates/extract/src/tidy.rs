//! Puts short texts on one line, within a length.

pub const MAX_TITLE_CHARACTERS: usize = 300;
pub const MAX_DESCRIPTION_CHARACTERS: usize = 500;
pub const MAX_CATEGORY_CHARACTERS: usize = 30;
pub const MAX_ANCHOR_CHARACTERS: usize = 100;

/// Control characters count as spaces, so that no page can send commands to a terminal.
pub fn one_line(text: &str, most_characters: usize) -> String {
    let mut line = String::with_capacity(text.len().min(most_characters * 3));
    let mut after_space = false;
    for character in text.trim_start().chars().take(most_characters) {
        if character.is_whitespace() || character.is_control() {
            after_space = !line.is_empty();
            continue;
        }
        if std::mem::take(&mut after_space) {
            line.push(' ');
        }
        line.push(character);
    }
    if is_spaced_out(&line) { line.replace(' ', "") } else { line }
}

/// Whether the text is Chinese with a space after each character, for looks: `通 知 公 告`.
pub fn is_spaced_out(text: &str) -> bool {
    let is_one_character = |word: &str| word.len() == 3 && word.starts_with(is_unspaced);
    text.len() > 3 && text.as_bytes()[3] == b' ' && text.split(' ').all(is_one_character)
}

/// Whether a line break beside this character is no gap between words.
pub fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{3001}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ff01}'..='\u{ff60}' | '\u{20000}'..)
}
