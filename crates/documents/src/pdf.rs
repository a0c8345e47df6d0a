//! PDF.

use pdf_oxide::PdfDocument;
use pdf_oxide::object::Object;
use souluo_model::{Converted, Format};

use crate::MAX_TEXT_BYTES;

pub fn convert(bytes: Vec<u8>) -> Result<Converted, String> {
    let document = PdfDocument::from_bytes(bytes).map_err(|error| error.to_string())?;
    // Most encrypted files have an empty password, and only forbid printing or editing.
    if document.is_encrypted() && !document.is_authenticated() && !document.authenticate(b"").unwrap_or(false) {
        return Ok(Converted::without_text(Format::Pdf, "it is encrypted"));
    }
    let (mut text, mut failure) = (String::new(), None);
    for page in 0..document.page_count().map_err(|error| error.to_string())? {
        match document.extract_text(page) {
            Ok(page) => text.extend([page.trim_end(), "\n"]),
            Err(error) => failure = Some(error.to_string()),
        }
        if text.len() > MAX_TEXT_BYTES {
            break;
        }
    }
    crate::of_pages(Format::Pdf, title(&document).unwrap_or_default(), text, failure)
}

fn title(document: &PdfDocument) -> Option<String> {
    let entry = |object: &Object, key: &str| {
        let value = object.as_dict()?.get(key)?;
        value.as_reference().map_or(Some(value.clone()), |reference| document.load_object(reference).ok())
    };
    let title = entry(&entry(document.trailer(), "Info")?, "Title")?;
    // Only UTF-16 and ASCII can be trusted: Chinese tools write GBK where the standard has its own Latin encoding.
    let bytes = title.as_string().filter(|bytes| bytes.is_ascii() || bytes.starts_with(b"\xfe\xff"))?;
    Some(pdf_oxide::optional_content::decode_pdf_text_string(bytes))
}
