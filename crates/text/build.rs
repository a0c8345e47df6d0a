//! Builds the table that folds each character for width, case, accents and Traditional forms.

use std::fmt::Write;

use ferrous_opencc::OpenCC;
use ferrous_opencc::config::BuiltinConfig;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The planes above hold no letters or ideographs.
const END_OF_IDEOGRAPHS: u32 = 0x4_0000;

fn only(mut characters: impl Iterator<Item = char>) -> Option<char> {
    characters.next().filter(|_| characters.next().is_none())
}

fn fold_once(character: char, simplifier: &OpenCC) -> char {
    let narrow = only(character.nfkc()).unwrap_or(character);
    let bare =
        only(narrow.nfd().filter(|&part| !is_combining_mark(part))).filter(char::is_ascii_alphabetic).unwrap_or(narrow);
    let lower = only(bare.to_lowercase()).unwrap_or(bare);
    match lower {
        '’' => '\'',
        '\u{3400}'..='\u{9fff}' | '\u{20000}'.. => {
            only(simplifier.convert(&lower.to_string()).chars()).unwrap_or(lower)
        }
        _ => lower,
    }
}

/// A few folded characters fold again. Folding to the end makes folded text its own folding.
fn fold(character: char, simplifier: &OpenCC) -> char {
    let mut folded = character;
    for _ in 0..8 {
        let next = fold_once(folded, simplifier);
        if next == folded {
            return folded;
        }
        folded = next;
    }
    panic!("{character} folds in a circle");
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let simplifier = OpenCC::from_config(BuiltinConfig::T2s)?;
    // The basic plane is looked up directly; 0 there sends the lookup to the list of rare characters.
    let mut basic = vec![0u16; 0x1_0000];
    let mut rare = String::new();
    for character in (1..END_OF_IDEOGRAPHS).filter_map(char::from_u32) {
        let folded = fold(character, &simplifier);
        match (basic.get_mut(character as usize), u16::try_from(u32::from(folded))) {
            (Some(slot), Ok(code)) => *slot = code,
            _ if folded != character => {
                write!(rare, "('{}','{}'),", character.escape_unicode(), folded.escape_unicode())?
            }
            _ => {}
        }
    }
    let folder = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(folder.join("basic_folds.bin"), basic.into_iter().flat_map(u16::to_le_bytes).collect::<Vec<_>>())?;
    std::fs::write(folder.join("rare_folds.rs"), format!("&[{rare}]"))?;
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
