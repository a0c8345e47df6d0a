//! Lists of seeds, as people type and paste them.

use std::path::Path;

use souluo_crawl::Seed;

use crate::text_file::read_text;
use crate::{Error, Result};

/// Quotes, the marks that end an item or a sentence, and the invisible characters that come with a paste.
const AROUND_A_SEED: [char; 8] = ['"', '“', '”', ',', ';', '。', '\u{200b}', '\u{feff}'];

/// What may be seeds on each line, with its number. A `#` at the start of a word begins a remark.
pub(crate) fn seed_lines(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(pieces))
}

fn pieces(line: &str) -> Vec<&str> {
    let words = line.split(|mark: char| mark.is_whitespace() || "，、；".contains(mark));
    let words = words.map(|word| word.trim_matches(AROUND_A_SEED)).take_while(|word| !word.starts_with(['#', '＃']));
    let pieces = words.flat_map(|word| {
        // A comma may be part of a path.
        let has_one_path =
            word.split_once("://").map_or(word, |(_, rest)| rest).contains('/') && word.matches("://").count() < 2;
        word.split(move |mark| matches!(mark, ',' | ';') && !has_one_path)
    });
    pieces.map(|piece| piece.trim_matches(AROUND_A_SEED)).filter(|piece| !piece.is_empty()).collect()
}

pub fn read_seed_list(path: &Path) -> Result<Vec<Seed>> {
    let (text, mut seeds) = (read_text(path)?, Vec::new());
    for (number, pieces) in seed_lines(&text) {
        let refuse = |why: &dyn std::fmt::Display| Error::file(path, format!("line {number}: {why}"));
        // The end of `http://a.example/my notes.zip` must not be taken for a host.
        if pieces.windows(2).any(|pair| pair[0].contains('/') && !pair[1].contains("//")) {
            return Err(refuse(&"it is unclear where the URL ends: put # before a remark, and write a space as %20"));
        }
        for piece in pieces {
            seeds.push(Seed::parse_address(piece).map_err(|error| refuse(&error))?);
        }
    }
    Ok(seeds)
}
