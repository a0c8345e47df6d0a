//! Documents that are a ZIP of XML files. This tells them apart, and unpacks their parts.

mod ofd;
mod open_document;
mod xml;

use std::io::{Cursor, Read};

use souluo_model::{Converted, Format};
use zip::ZipArchive;

use self::xml::first_text;
use crate::office;

/// One file in the archive, unpacked.
pub const MAX_PART_BYTES: u64 = 256 << 20;

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub fn convert(bytes: Vec<u8>) -> Option<Result<Converted, String>> {
    let mut archive = match ZipArchive::new(Cursor::new(&bytes[..])) {
        Ok(archive) => archive,
        Err(error) => return Some(Err(error.to_string())),
    };
    let names: Vec<String> = (0..archive.len())
        .filter_map(|index| Some(archive.by_index_raw(index).ok()?.name().ok()?.to_string()))
        .collect();
    let has = |start: &str| names.iter().any(|name| name.starts_with(start));
    if has("OFD.xml") {
        return Some(ofd::read(&mut archive));
    }
    if has("content.xml") && has("mimetype") {
        return Some(open_document::read(&mut archive));
    }
    let (_, format) = [("word/", Format::Docx), ("xl/", Format::Xlsx), ("ppt/", Format::Pptx)]
        .into_iter()
        .find(|(folder, _)| has(folder))?;
    let title = first_text(&part(&mut archive, "docProps/core.xml").unwrap_or_default(), "title");
    Some(office::convert(bytes, format, title))
}

fn part(archive: &mut Archive, name: &str) -> Result<String, String> {
    let mut bytes = Vec::new();
    let file = archive.by_name(name).map_err(|error| format!("{name}: {error}"))?;
    // The stated size spares the work on an honest bomb; a dishonest one is stopped by reading.
    let is_too_large = file.size() > MAX_PART_BYTES || {
        file.take(MAX_PART_BYTES + 1).read_to_end(&mut bytes).map_err(|error| format!("{name}: {error}"))?;
        bytes.len() as u64 > MAX_PART_BYTES
    };
    if is_too_large {
        return Err(format!("{name} unpacks to over {} MB", MAX_PART_BYTES >> 20));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
