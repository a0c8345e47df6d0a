//! Fonts in GBK, Big5 and the like take one byte for ASCII and two for the rest, but the parser takes two throughout.
//! After the 3 of `3月5日` it would be out of step. So such text is rewritten with a zero before each single byte.

use std::collections::BTreeMap;
use std::io::Write;

use pdf_oxide::PdfDocument;
use pdf_oxide::object::Object;

use super::entry;

/// What the names of those predefined CMaps contain.
const MIXED_CMAPS: &[&str] = &["EUC", "GBK2K", "B5", "UHC"];

/// The file with an update appended that replaces the pages' content. `None` if it needs none.
pub fn widened(document: &PdfDocument) -> Option<Vec<u8>> {
    // The update would have to be encrypted too.
    if document.is_encrypted() {
        return None;
    }
    let mut streams = BTreeMap::new();
    for page in (0..document.page_count().ok()?).filter_map(|page| document.get_page(page).ok()) {
        let mut widener = Widener { fonts: mixed_fonts(document, &page), ..Widener::default() };
        if widener.fonts.is_empty() {
            continue;
        }
        let contents = match entry(document, &page, "Contents") {
            Some(Object::Array(parts)) => parts,
            _ => page.as_dict()?.get("Contents").cloned().into_iter().collect(),
        };
        for reference in contents.iter().filter_map(Object::as_reference) {
            let Ok(content) = document.load_object(reference).and_then(|stream| stream.decode_stream_data()) else {
                continue;
            };
            streams.extend(widener.rewrite(&content).map(|content| ((reference.id, reference.r#gen), content)));
        }
    }
    if streams.is_empty() { None } else { updated(document, &streams) }
}

/// The names by which a page's content selects such fonts.
fn mixed_fonts(document: &PdfDocument, page: &Object) -> Vec<Vec<u8>> {
    let fonts = entry(document, page, "Resources").and_then(|resources| entry(document, &resources, "Font"));
    let Some(fonts) = fonts else { return Vec::new() };
    let is_mixed = |name: &str| {
        let encoding = entry(document, &entry(document, &fonts, name)?, "Encoding")?;
        encoding.as_name().map(|cmap| MIXED_CMAPS.iter().any(|part| cmap.contains(part)))
    };
    let names = fonts.as_dict().into_iter().flat_map(|fonts| fonts.keys());
    names.filter(|name| is_mixed(name) == Some(true)).map(|name| name.as_bytes().to_vec()).collect()
}

/// `streams` are keyed by object number and generation.
fn updated(document: &PdfDocument, streams: &BTreeMap<(u32, u16), Vec<u8>>) -> Option<Vec<u8>> {
    let mut file = document.source_bytes.clone();
    let end = String::from_utf8_lossy(&file[file.len().saturating_sub(2048)..]);
    let previous: u64 = end.rsplit_once("startxref")?.1.split_whitespace().next()?.parse().ok()?;
    let trailer = document.trailer().as_dict()?;
    let (root, size) = (trailer.get("Root")?.as_reference()?, trailer.get("Size")?.as_integer()?);
    let mut table = String::new();
    file.push(b'\n');
    for ((id, generation), content) in streams {
        table += &format!("{id} 1\n{:010} {generation:05} n \n", file.len());
        write!(file, "{id} {generation} obj\n<</Length {}>>\nstream\n", content.len()).ok()?;
        file.extend(content);
        file.extend(b"\nendstream\nendobj\n");
    }
    let (start, root) = (file.len(), format!("{} {} R", root.id, root.r#gen));
    write!(file, "xref\n{table}trailer\n<</Size {size}/Root {root}/Prev {previous}>>\nstartxref\n{start}\n%%EOF\n")
        .ok()?;
    Some(file)
}

/// Follows the choice of font through a page's content, which may come in several streams.
#[derive(Default)]
struct Widener {
    fonts: Vec<Vec<u8>>,
    in_mixed_font: bool,
    /// What `q` saved for `Q` to restore.
    saved: Vec<bool>,
}

impl Widener {
    /// `None` if no string had to change.
    fn rewrite(&mut self, mut content: &[u8]) -> Option<Vec<u8>> {
        let (mut output, mut last_name, mut has_changed) = (Vec::with_capacity(content.len()), &[][..], false);
        while !content.is_empty() {
            let (length, string) = token(content);
            let (word, rest) = content.split_at(length);
            content = rest;
            match word {
                [b'/', name @ ..] => last_name = name,
                b"Tf" => self.in_mixed_font = self.fonts.iter().any(|font| font == last_name),
                b"q" => self.saved.push(self.in_mixed_font),
                b"Q" => self.in_mixed_font = self.saved.pop().unwrap_or(self.in_mixed_font),
                _ => {}
            }
            // `/ActualText` is Unicode, whatever the font.
            let codes = string.filter(|_| self.in_mixed_font && last_name != b"ActualText");
            match codes.and_then(|codes| widen(&codes)) {
                Some(hex) => {
                    output.extend(hex.as_bytes());
                    has_changed = true;
                }
                None => output.extend(word),
            }
            if word == b"BDC" {
                last_name = &[];
            }
        }
        has_changed.then_some(output)
    }
}

/// A string with two bytes for every code. `None` if it has that already.
fn widen(mut codes: &[u8]) -> Option<String> {
    let (mut hex, mut has_single) = ("<".to_owned(), false);
    while let Some(&first) = codes.first() {
        let is_single = (1..0x80).contains(&first) || codes.len() == 1;
        let code = codes.split_off(..2 - usize::from(is_single))?;
        hex += &format!("{:04x}", code.iter().fold(0u16, |code, &byte| code << 8 | u16::from(byte)));
        has_single |= is_single;
    }
    has_single.then(|| hex + ">")
}

/// The length of the first token, and its bytes if it is a string.
fn token(content: &[u8]) -> (usize, Option<Vec<u8>>) {
    let until = |ends: fn(&u8) -> bool| 1 + content[1..].iter().position(ends).unwrap_or(content.len() - 1);
    let is_delimiter = |byte: &u8| byte.is_ascii_whitespace() || b"()<>[]/%".contains(byte);
    match content {
        [b'(', ..] => literal(content),
        [b'<', b'<', ..] => (2, None),
        [b'<', ..] => {
            let end = until(|&byte| byte == b'>');
            let digits: Vec<_> = content[1..end].iter().filter_map(|&digit| char::from(digit).to_digit(16)).collect();
            let bytes = digits.chunks(2).map(|pair| (pair[0] * 16 + pair.get(1).unwrap_or(&0)) as u8);
            (content.len().min(end + 1), Some(bytes.collect()))
        }
        [b'%', ..] => (until(|byte| b"\r\n".contains(byte)), None),
        // The bytes of an inline picture.
        [b'I', b'D', blank, ..] if blank.is_ascii_whitespace() => {
            let is_end =
                |end: &[u8]| matches!(end, [a, b'E', b'I', b] if a.is_ascii_whitespace() && b.is_ascii_whitespace());
            (content.windows(4).position(is_end).unwrap_or(content.len()), None)
        }
        [first, ..] if *first != b'/' && is_delimiter(first) => (1, None),
        _ => (until(is_delimiter), None),
    }
}

fn literal(content: &[u8]) -> (usize, Option<Vec<u8>>) {
    let (mut rest, mut bytes, mut depth) = (&content[1..], Vec::new(), 1usize);
    while let Some(&byte) = rest.split_off_first() {
        match byte {
            b')' if depth == 1 => break,
            b'\\' => bytes.extend(escaped(&mut rest)),
            _ => {
                depth = depth + usize::from(byte == b'(') - usize::from(byte == b')');
                bytes.push(byte);
            }
        }
    }
    (content.len() - rest.len(), Some(bytes))
}

/// Takes what follows a backslash. A line break there stands for nothing.
fn escaped(rest: &mut &[u8]) -> Option<u8> {
    let digits = rest.iter().take(3).take_while(|digit| (b'0'..=b'7').contains(digit)).count();
    match rest.split_off(..if rest.starts_with(b"\r\n") { 2 } else { digits.max(1) })? {
        octal if digits > 0 => Some(octal.iter().fold(0u8, |byte, digit| byte << 3 | (digit - b'0'))),
        [b'\r' | b'\n', ..] => None,
        b"n" => Some(b'\n'),
        b"r" => Some(b'\r'),
        b"t" => Some(b'\t'),
        b"b" => Some(8),
        b"f" => Some(12),
        other => other.first().copied(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewrite(content: &[u8]) -> Option<Vec<u8>> {
        Widener { fonts: vec![b"C".to_vec()], ..Widener::default() }.rewrite(content)
    }

    #[test]
    fn only_strings_in_a_mixed_font_are_widened() {
        let content = br"(a) Tj /C 9 Tf[(3\324\302(\)))-5<d4c2 35>]TJ q/L 9 Tf(b)Tj Q %(c
/Span<</ActualText(d)>>BDC(e)Tj<d4c2>Tj BI ID (f EI ";
        let wanted = br"(a) Tj /C 9 Tf[<0033d4c2002800290029>-5<d4c20035>]TJ q/L 9 Tf(b)Tj Q %(c
/Span<</ActualText(d)>>BDC<0065>Tj<d4c2>Tj BI ID (f EI ";
        assert_eq!(rewrite(content).map(String::from_utf8), Some(String::from_utf8(wanted.into())));
        for end in 0..content.len() {
            assert_eq!(rewrite(&content[..end]).is_some(), end > 16, "cut at {end}");
        }
    }
}
