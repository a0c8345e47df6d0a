//! Takes out of a path or a query what makes no other page. Page ids depend on it, so it is part of the data format.

use std::fmt::Write;

/// Parameters that name the visitor or the campaign, never the page. `utm_*` goes too.
const VISITOR_PARAMETERS: &[&str] = &[
    "_ga",
    "_gl",
    "_hsenc",
    "_hsmi",
    "bd_vid",
    "cfid",
    "cftoken",
    "dclid",
    "fbclid",
    "gbraid",
    "gclid",
    "igshid",
    "isappinstalled",
    "jsessionid",
    "mc_cid",
    "mc_eid",
    "msclkid",
    "oscsid",
    "phpsessid",
    "spm",
    "wbraid",
    "yclid",
];

/// `None` for the usual path, which needs no change.
pub fn tidy_path(path: &str) -> Option<String> {
    if !path.contains(['%', ';']) {
        return None;
    }
    let mut path = tidy_escapes(path);
    while let Some(start) = path.to_ascii_lowercase().find(";jsessionid=") {
        let end = path[start + 1..].find([';', '/']).map_or(path.len(), |length| start + 1 + length);
        path.replace_range(start..end, "");
    }
    Some(path)
}

/// The order of parameters stays: some servers depend on it.
pub fn tidy_query(query: &str) -> String {
    let query = tidy_escapes(query);
    query.split('&').filter(|pair| !pair.is_empty() && !names_the_visitor(pair)).collect::<Vec<_>>().join("&")
}

fn names_the_visitor(pair: &str) -> bool {
    let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
    let name = name.to_ascii_lowercase();
    // `sid=12` is often a section; only a long random value is a session.
    let session = matches!(name.as_str(), "sid" | "sessionid" | "session_id" | "sessid")
        && value.len() >= 24
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric());
    session || name.starts_with("utm_") || name.starts_with("aspsessionid") || VISITOR_PARAMETERS.contains(&&*name)
}

/// RFC 3986, section 6.2.2: escapes in upper case, and none for unreserved characters.
fn tidy_escapes(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut tidy = pieces.next().unwrap_or_default().to_owned();
    // Decoding after a stray `%` could complete an escape that was not there.
    let mut after_stray = false;
    for piece in pieces {
        let digits = piece.get(..2).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let Some(byte) = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) else {
            tidy.push('%');
            tidy.push_str(piece);
            after_stray = piece.len() < 2;
            continue;
        };
        if !after_stray && (byte.is_ascii_alphanumeric() || b"-._~".contains(&byte)) {
            tidy.push(char::from(byte));
        } else {
            let _ = write!(tidy, "%{byte:02X}");
        }
        tidy.push_str(&piece[2..]);
        after_stray = false;
    }
    tidy
}
