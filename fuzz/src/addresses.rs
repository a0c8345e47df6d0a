//! URLs, and the robots.txt rules about them.

use souluo_crawl::{Robots, Seed};
use souluo_model::PageUrl;

/// A URL, and on a second line a reference from it.
pub fn url(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (base, reference) = text.split_once('\n').unwrap_or((&text, ""));
    drop(Seed::parse_address(base));
    let Ok(base) = PageUrl::parse(base) else { return };
    let joined = base.join(reference).ok();
    assert!(base.is_file() || !joined.as_ref().is_some_and(PageUrl::is_file), "the web leads to a local file");
    for url in joined.iter().chain([&base]) {
        assert_is_normal(url);
        assert!(!url.readable().contains(char::is_control));
        drop((url.site(), url.file_name(), url.extension(), url.is_home(), url.names_login()));
    }
}

/// The catalog stores the text of a URL, and must get the same id from it again.
pub fn assert_is_normal(url: &PageUrl) {
    assert_eq!(PageUrl::parse(url.as_str()).map(|again| again.to_string()), Ok(url.to_string()));
}

/// A path on the first line, then the file.
pub fn robots(bytes: &[u8]) {
    let (path, file) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').unwrap_or(0));
    for agent in ["souluo", "Googlebot-Image", "Baiduspider"] {
        let decision = Robots::parse(file, agent).decide(&String::from_utf8_lossy(path));
        assert!(!decision.reason.contains(char::is_control));
    }
    drop(Robots::faulty_lines(file));
}
