//! Rich Text Format. Its bytes are in the code page of their font, which for Chinese text is GBK or Big5.

use encoding_rs::{BIG5, EUC_KR, Encoding, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use foldhash::HashMap;

/// Deeper groups share the state of this one.
const MAX_DEPTH: usize = 1000;
/// Groups that hold no text of the document. So does any that starts with `\*`, unless it is among the second.
const SKIPPED: &[&str] =
    &["colortbl", "stylesheet", "info", "pict", "fldinst", "objdata", "listtable", "revtbl", "pntxta", "pntxtb"];
const READ_DESPITE_STAR: &[&str] = &["shpinst", "footnote"];

#[derive(Clone, Copy)]
struct Group {
    is_skipped: bool,
    in_font_table: bool,
    font: i32,
    /// How many characters stand in for each `\u` one, for readers that lack Unicode.
    stand_ins: i32,
}

struct Reader {
    text: String,
    bytes: Vec<u8>,
    utf16: Vec<u16>,
    groups: Vec<Group>,
    group: Group,
    code_page: &'static Encoding,
    fonts: HashMap<i32, &'static Encoding>,
    to_skip: i32,
    after_star: bool,
}

pub fn text(mut input: &[u8]) -> String {
    let group = Group { is_skipped: false, in_font_table: false, font: 0, stand_ins: 1 };
    let mut reader = Reader {
        text: String::new(),
        bytes: Vec::new(),
        utf16: Vec::new(),
        groups: Vec::new(),
        group,
        code_page: WINDOWS_1252,
        fonts: HashMap::default(),
        to_skip: 0,
        after_star: false,
    };
    while let Some((&byte, rest)) = input.split_first() {
        input = rest;
        match byte {
            b'{' => reader.groups.extend((reader.groups.len() < MAX_DEPTH).then_some(reader.group)),
            b'}' => {
                reader.flush();
                (reader.group, reader.to_skip) = (reader.groups.pop().unwrap_or(group), 0);
            }
            b'\\' => reader.control(&mut input),
            b'\r' | b'\n' => {}
            _ => reader.byte(byte),
        }
    }
    reader.flush();
    reader.text
}

impl Reader {
    fn byte(&mut self, byte: u8) {
        if self.to_skip > 0 {
            self.to_skip -= 1;
        } else if !self.group.is_skipped {
            if !self.utf16.is_empty() {
                self.flush();
            }
            self.bytes.push(byte);
        }
    }

    fn flush(&mut self) {
        let encoding = self.fonts.get(&self.group.font).unwrap_or(&self.code_page);
        self.text.push_str(&encoding.decode_without_bom_handling(&std::mem::take(&mut self.bytes)).0);
        self.text.push_str(&String::from_utf16_lossy(&std::mem::take(&mut self.utf16)));
    }

    fn control(&mut self, input: &mut &[u8]) {
        let mut take = |accepts: fn(&u8) -> bool| {
            input.split_off(..input.iter().take(32).take_while(|byte| accepts(byte)).count()).unwrap_or_default()
        };
        let word = std::str::from_utf8(take(u8::is_ascii_alphabetic)).unwrap_or_default();
        if word.is_empty() {
            match input.split_off_first() {
                Some(b'\'') => input
                    .split_off(..2)
                    .and_then(|digits| u8::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok())
                    .into_iter()
                    .for_each(|byte| self.byte(byte)),
                Some(&byte @ (b'\\' | b'{' | b'}')) => self.byte(byte),
                Some(b'~') => self.byte(b' '),
                Some(b'_') => self.byte(b'-'),
                Some(b'\r' | b'\n') => self.byte(b'\n'),
                Some(b'*') => self.after_star = true,
                _ => {}
            }
            return;
        }
        let number = std::str::from_utf8(take(|byte| byte.is_ascii_digit() || *byte == b'-'))
            .ok()
            .and_then(|digits| digits.parse().ok())
            .unwrap_or(0);
        *input = input.strip_prefix(b" ").unwrap_or(input);
        if word == "bin" {
            *input = input.get(usize::try_from(number).unwrap_or(0)..).unwrap_or_default();
        }
        self.word(word, number);
    }

    fn word(&mut self, word: &str, number: i32) {
        let is_unknown_destination = std::mem::take(&mut self.after_star) && !READ_DESPITE_STAR.contains(&word);
        self.group.in_font_table |= word == "fonttbl";
        // A shape's properties are names and values, not text.
        self.group.is_skipped |= is_unknown_destination || matches!(word, "fonttbl" | "sp") || SKIPPED.contains(&word);
        let mark = match word {
            "par" | "line" | "row" | "sect" | "page" | "footnote" => "\n",
            "tab" | "cell" | "emspace" | "enspace" => " ",
            "emdash" | "endash" => "—",
            "lquote" | "rquote" => "'",
            "ldblquote" => "“",
            "rdblquote" => "”",
            _ => "",
        };
        match word {
            "ansicpg" => self.code_page = code_page(number).unwrap_or(WINDOWS_1252),
            "f" => {
                self.flush();
                self.group.font = number;
            }
            "fcharset" if self.group.in_font_table => {
                let page = [(128, 932), (129, 949), (134, 936), (136, 950), (204, 1251)]
                    .into_iter()
                    .find(|(set, _)| *set == number);
                self.fonts.extend(page.and_then(|(_, page)| Some((self.group.font, code_page(page)?))));
            }
            "uc" => self.group.stand_ins = number,
            "u" if !self.group.is_skipped => {
                if !self.bytes.is_empty() {
                    self.flush();
                }
                // Written as a signed 16-bit number.
                self.utf16.push(number as u16);
                self.to_skip = self.group.stand_ins;
            }
            _ if !mark.is_empty() && !self.group.is_skipped => {
                self.flush();
                self.text.push_str(mark);
            }
            _ => {}
        }
    }
}

fn code_page(number: i32) -> Option<&'static Encoding> {
    match number {
        932 => Some(SHIFT_JIS),
        936 => Some(GBK),
        949 => Some(EUC_KR),
        950 => Some(BIG5),
        1251 => Some(WINDOWS_1251),
        _ => Encoding::for_label(format!("windows-{number}").as_bytes()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_code_pages_unicode_and_nothing_else() {
        let file = br"{\rtf1\ansi{\fonttbl{\f0 Arial;}{\f1\fcharset134 \'cb\'ce\'cc\'e5;}}{\*\generator Word;}{\info{\author me}}
{\f1\'cd\'a8\'d6\'aa}\par caf\'e9 \{\u22270?\uc2\u20070\'ca\'e9\u-10174??\u-8265??\}{\pict\bin3 }}}}.}";
        assert_eq!(text(file), "通知\ncafé {图书𠮷}.");
    }
}
