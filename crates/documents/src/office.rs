//! Word, Excel and PowerPoint, old and new. WPS Office's `.wps`, `.et` and `.dps` are the same formats.

use std::io::Cursor;

use office_oxide::cfb::CfbReader;
use office_oxide::{Document, DocumentFormat};
use souluo_model::{Converted, Format};

/// The old formats, which are a file system of named streams.
pub fn convert_compound(bytes: Vec<u8>) -> Option<Result<Converted, String>> {
    let container = match CfbReader::new(Cursor::new(&bytes[..])) {
        Ok(container) => container,
        Err(error) => return Some(Err(error.to_string())),
    };
    let streams = [
        ("WordDocument", Format::Doc),
        ("Workbook", Format::Xls),
        ("Book", Format::Xls),
        ("PowerPoint Document", Format::Ppt),
    ];
    if container.has_root_entry("EncryptedPackage") {
        return Some(Ok(Converted::without_text(Format::Docx, "it is encrypted")));
    }
    let (_, format) = streams.into_iter().find(|(stream, _)| container.has_root_entry(stream))?;
    Some(convert(bytes, format, String::new()))
}

pub fn convert(bytes: Vec<u8>, format: Format, title: String) -> Result<Converted, String> {
    office_oxide::limits::set_max_part_bytes(crate::zipped::MAX_PART_BYTES);
    office_oxide::limits::set_max_package_bytes(2 * crate::zipped::MAX_PART_BYTES);
    let kind = match format {
        Format::Doc => DocumentFormat::Doc,
        Format::Xls => DocumentFormat::Xls,
        Format::Ppt => DocumentFormat::Ppt,
        Format::Xlsx => DocumentFormat::Xlsx,
        Format::Pptx => DocumentFormat::Pptx,
        _ => DocumentFormat::Docx,
    };
    match Document::from_reader(Cursor::new(bytes), kind).map_err(|error| error.to_string()) {
        Ok(document) => Ok(Converted::new(format, title, document.plain_text())),
        Err(why) if why.to_lowercase().contains("encrypt") => Ok(Converted::without_text(format, "it is encrypted")),
        Err(why) => Err(why),
    }
}
