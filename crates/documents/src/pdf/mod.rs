//! PDF.

mod mixed_codes;

use pdf_oxide::PdfDocument;
use pdf_oxide::object::Object;
use souluo_model::{Converted, Format};

use crate::MAX_TEXT_BYTES;

pub fn convert(mut bytes: Vec<u8>) -> Result<Converted, String> {
    // Places in the file count from its header, whatever a download script printed before that.
    bytes.drain(..bytes.windows(5).position(|start| start == b"%PDF-").unwrap_or(0));
    let document = PdfDocument::from_bytes(bytes).map_err(|error| error.to_string())?;
    // Most encrypted files have an empty password, and only forbid printing or editing.
    if document.is_encrypted() && !document.is_authenticated() && !document.authenticate(b"").unwrap_or(false) {
        return Ok(Converted::without_text(Format::Pdf, "it is encrypted"));
    }
    let title = title(&document).unwrap_or_default();
    let document =
        mixed_codes::widened(&document).and_then(|file| PdfDocument::from_bytes(file).ok()).unwrap_or(document);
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
    crate::of_pages(Format::Pdf, title, text, failure)
}

/// A value of a dictionary, loaded if it is a reference.
fn entry(document: &PdfDocument, dictionary: &Object, key: &str) -> Option<Object> {
    let value = dictionary.as_dict()?.get(key)?;
    value.as_reference().map_or_else(|| Some(value.clone()), |reference| document.load_object(reference).ok())
}

fn title(document: &PdfDocument) -> Option<String> {
    let title = entry(document, &entry(document, document.trailer(), "Info")?, "Title")?;
    // Only UTF-16 and ASCII can be trusted: Chinese tools write GBK where the standard has its own Latin encoding.
    let bytes = title.as_string().filter(|bytes| bytes.is_ascii() || bytes.starts_with(b"\xfe\xff"))?;
    Some(pdf_oxide::optional_content::decode_pdf_text_string(bytes))
}
