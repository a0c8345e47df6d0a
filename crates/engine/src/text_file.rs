//! Text files that people write: UTF-8, or UTF-16 with a byte order mark.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// A million seeds, or several million words. A larger file was named by mistake.
const MOST_BYTES: u64 = 64 << 20;

/// Yields UTF-8 without a byte order mark. Bytes in other encodings pass as they are, for the caller to refuse.
pub fn as_utf8(input: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    open(path)?.take(MOST_BYTES + 1).read_to_end(&mut bytes).map_err(|error| Error::file(path, error))?;
    if bytes.len() as u64 > MOST_BYTES {
        return Err(Error::file(path, format!("it is over {} MB", MOST_BYTES >> 20)));
    }
    let text = checked(path, 1, &bytes)?;
    match gbk_by_chance(&text) {
        Some(at) => Err(not_utf8(path, 1, &text[..at])),
        None => Ok(text),
    }
}

/// A few words in GBK, such as 通知, are valid UTF-8 too: rare letters and accents of two bytes, both above 0xA0.
/// Finds the first, if the text has nothing that GBK could not be.
fn gbk_by_chance(text: &str) -> Option<usize> {
    let is_rare = |letter| matches!(letter, '\u{180}'..) && !matches!(letter, 'α'..='ω' | 'а'..='я');
    text.find(is_rare).filter(|_| text.bytes().all(|byte| matches!(byte, ..0x80 | 0xa1..0xe0)))
}

/// The objects of a JSON Lines file, read as they are asked for.
pub(crate) fn json_lines<T: DeserializeOwned>(path: &Path) -> Result<impl Iterator<Item = Result<T>>> {
    let read = move |(line, number): (std::io::Result<Vec<u8>>, usize)| {
        let line = checked(path, number, &line.map_err(|error| Error::file(path, error))?)?;
        let row = (!line.trim().is_empty()).then(|| souluo_extract::json_line(&line));
        row.transpose().map_err(|what| Error::file(path, format!("line {number}: {what}")))
    };
    Ok(BufReader::new(open(path)?).split(b'\n').zip(1..).map(read).filter_map(Result::transpose))
}

fn open(path: &Path) -> Result<impl Read + use<>> {
    Ok(as_utf8(std::fs::File::open(path).map_err(|error| Error::file(path, error))?))
}

/// UTF-16 without a byte order mark can be valid UTF-8, but is then full of zero bytes.
fn checked(path: &Path, first_line: usize, bytes: &[u8]) -> Result<String> {
    let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let valid = valid.split('\0').next().unwrap_or_default();
    if valid.len() == bytes.len() { Ok(valid.to_owned()) } else { Err(not_utf8(path, first_line, valid)) }
}

fn not_utf8(path: &Path, first_line: usize, before: &str) -> Error {
    Error::file(
        path,
        format!("line {} is not UTF-8: save the file as UTF-8", first_line + before.matches('\n').count()),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_alphabets_are_not_taken_for_gbk() {
        for text in ["café ¥ °", "Łódź", "где", "Поиск", "α β", "ə 通知", "ș"] {
            assert_eq!(gbk_by_chance(text), None, "{text}");
        }
        assert_eq!(gbk_by_chance(str::from_utf8(b"# \xcd\xa8\xd6\xaa").unwrap()), Some(2));
    }
}
