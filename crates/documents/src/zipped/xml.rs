//! Walks through XML, taking what it can of a faulty file.

use quick_xml::events::{BytesStart, Event};

pub enum Step<'a> {
    Open(&'a str, &'a BytesStart<'a>),
    Text(&'a str),
    Close(&'a str),
}

/// Visits the elements by their local names, and the text with its entities resolved. Stops at the first fault.
pub fn walk(xml: &str, mut visit: impl FnMut(Step)) {
    let mut reader = quick_xml::Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) => visit(Step::Open(tag.local_name().as_ref(), &tag)),
            Ok(Event::End(tag)) => visit(Step::Close(tag.local_name().as_ref())),
            Ok(Event::Text(text)) => visit(Step::Text(&text.xml10_content())),
            Ok(Event::CData(text)) => visit(Step::Text(&text.xml10_content())),
            Ok(Event::GeneralRef(name)) => visit(Step::Text(
                &quick_xml::escape::unescape(&format!("&{};", name.xml10_content())).unwrap_or_default(),
            )),
            Ok(Event::Eof) | Err(_) => return,
            Ok(_) => {}
        }
    }
}

pub fn first_text(xml: &str, element: &str) -> String {
    let (mut text, mut opened, mut closed) = (String::new(), false, false);
    walk(xml, |step| match step {
        Step::Open(name, _) => opened |= name == element,
        Step::Close(name) => closed |= name == element,
        Step::Text(more) if opened && !closed => text.push_str(more),
        Step::Text(_) => {}
    });
    text.trim().to_owned()
}

pub fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.value.to_string())
}
