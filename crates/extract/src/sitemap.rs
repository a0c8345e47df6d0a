//! Lists of pages: sitemaps (XML, index, text, gzipped), RSS and Atom.

use quick_xml::events::{BytesStart, Event};
use souluo_model::{Capture, Cause, PageUrl, Reason, Timestamp};

use crate::compression::{GZIP_MAGIC, decoded_body, gunzip};
use crate::{charset, date};

/// The limits of the sitemap protocol: 50 MB unpacked, and 50,000 entries. Real files exceed the second.
pub const MAX_SITEMAP_BYTES: usize = 50 << 20;
const MAX_ENTRIES: usize = 500_000;
/// Short relative references can each resolve to a long URL, so the size of the file does not bound these.
const MAX_URL_BYTES: usize = MAX_SITEMAP_BYTES;

#[derive(Debug, Clone, PartialEq)]
pub struct Listed {
    pub url: PageUrl,
    pub modified: Option<Timestamp>,
    /// The site's own weight for the page, from 0 to 1.
    pub priority: Option<f32>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sitemap {
    pub pages: Vec<Listed>,
    /// Further sitemaps, if this one is an index.
    pub sitemaps: Vec<Listed>,
}

impl Sitemap {
    /// A file that breaks off gives the entries before the break.
    pub fn read(capture: &Capture) -> Result<Self, Cause> {
        let mut body = decoded_body(capture, MAX_SITEMAP_BYTES)?;
        if body.starts_with(GZIP_MAGIC) {
            body = gunzip(&body, MAX_SITEMAP_BYTES)?.into();
        }
        let (text, _) = charset::decode(&body, capture.headers.get("content-type"), &capture.url);
        let text = text.trim_start_matches(|character: char| character.is_whitespace() || character == '\u{feff}');
        if text.starts_with('<') {
            Self::read_xml(text, &capture.url)
        } else {
            Ok(Self::read_lines(text, &capture.url))
        }
    }

    fn read_lines(text: &str, source: &PageUrl) -> Self {
        let urls = text.split(['\n', '\r']).filter_map(|line| source.link_to(url::Url::parse(line).ok()?).ok());
        let mut url_bytes = 0;
        let urls = urls.take_while(|url| {
            url_bytes += url.as_str().len();
            url_bytes <= MAX_URL_BYTES
        });
        let pages = urls.take(MAX_ENTRIES).map(|url| Listed { url, modified: None, priority: None }).collect();
        Self { pages, sitemaps: Vec::new() }
    }

    fn read_xml(text: &str, source: &PageUrl) -> Result<Self, Cause> {
        let mut reader = quick_xml::Reader::from_str(text);
        reader.config_mut().allow_dangling_amp = true;
        reader.config_mut().check_end_names = false;
        reader.config_mut().expand_empty_elements = true;
        let mut sitemap = Self::default();
        let mut entry: Option<Entry> = None;
        let mut value = String::new();
        let (mut depth, mut is_root, mut url_bytes) = (0usize, true, 0);
        while sitemap.pages.len() + sitemap.sitemaps.len() < MAX_ENTRIES && url_bytes < MAX_URL_BYTES {
            match reader.read_event() {
                Ok(Event::Start(tag)) => {
                    let name = tag.local_name().as_ref().to_ascii_lowercase();
                    if std::mem::take(&mut is_root)
                        && !matches!(&*name, "urlset" | "sitemapindex" | "rss" | "feed" | "rdf")
                    {
                        return Err(Reason::UnsupportedType.because("not a sitemap or feed"));
                    }
                    depth += 1;
                    value.clear();
                    match &mut entry {
                        None if matches!(&*name, "url" | "sitemap" if depth == 2)
                            || matches!(&*name, "item" | "entry") =>
                        {
                            entry = Some(Entry { depth, is_sitemap: name == "sitemap", ..Entry::default() });
                        }
                        Some(entry) if name == "link" && depth == entry.depth + 1 => entry.take_atom_link(&tag),
                        _ => {}
                    }
                }
                Ok(Event::End(tag)) => {
                    match &mut entry {
                        // Children only: an image's `loc` lies deeper.
                        Some(entry) if depth == entry.depth + 1 => entry.take(tag.local_name().as_ref(), value.trim()),
                        Some(open) if depth == open.depth => {
                            let list = if open.is_sitemap { &mut sitemap.sitemaps } else { &mut sitemap.pages };
                            let listed = entry.take().and_then(|entry| entry.finish(source));
                            url_bytes += listed.as_ref().map_or(0, |listed| listed.url.as_str().len());
                            list.extend(listed);
                        }
                        _ => {}
                    }
                    depth = depth.saturating_sub(1);
                }
                Ok(Event::Text(text)) => value.push_str(&text.xml10_content()),
                Ok(Event::CData(text)) => value.push_str(&text.xml10_content()),
                Ok(Event::GeneralRef(name)) => {
                    let written = format!("&{};", name.xml10_content());
                    value.push_str(&quick_xml::escape::unescape(&written).unwrap_or((&written).into()));
                }
                Ok(Event::Eof) | Err(_) => break,
                Ok(_) => {}
            }
        }
        Ok(sitemap)
    }
}

#[derive(Default)]
struct Entry {
    depth: usize,
    is_sitemap: bool,
    location: String,
    /// RSS's `guid`, which stands in for a missing link.
    permalink: String,
    modified: Option<Timestamp>,
    priority: Option<f32>,
}

impl Entry {
    fn take(&mut self, name: &str, value: &str) {
        match &*name.to_ascii_lowercase() {
            "loc" | "link" if self.location.is_empty() => value.clone_into(&mut self.location),
            "guid" if value.starts_with("http") => value.clone_into(&mut self.permalink),
            "lastmod" | "updated" | "modified" | "published" | "pubdate" | "date" => {
                self.modified = self.modified.max(moment(value));
            }
            "priority" => self.priority = value.parse().ok().filter(|priority| (0.0..=1.0).contains(priority)),
            _ => {}
        }
    }

    fn take_atom_link(&mut self, tag: &BytesStart) {
        let attribute = |name: &str| {
            let value = tag.try_get_attribute(name).ok()??.value;
            Some(quick_xml::escape::unescape(&value).map_or_else(|_| value.to_string(), Into::into))
        };
        // A sitemap's `xhtml:link` names a translation, not the page.
        let is_the_page = attribute("rel").is_none_or(|rel| rel == "alternate") && tag.name().as_ref() != "xhtml:link";
        if is_the_page && self.location.is_empty() {
            self.location = attribute("href").unwrap_or_default();
        }
    }

    fn finish(self, source: &PageUrl) -> Option<Listed> {
        let location = [self.location, self.permalink].into_iter().find(|location| !location.is_empty())?;
        Some(Listed { url: source.join(&location).ok()?, modified: self.modified, priority: self.priority })
    }
}

fn moment(text: &str) -> Option<Timestamp> {
    let start_of_day = || date::parse(text).map(|date| Timestamp(i64::from(date.day()) * 86_400_000));
    Timestamp::parse_rfc3339(text).or_else(|| Timestamp::parse_rfc2822(text)).or_else(start_of_day)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_past_the_limit_are_ignored() {
        let (source, text) = (PageUrl::parse("http://a/map").unwrap(), "http://a/\n".repeat(MAX_ENTRIES + 1));
        assert_eq!(Sitemap::read_lines(&text, &source).pages.len(), MAX_ENTRIES);
    }

    #[test]
    fn short_references_to_long_urls_are_bounded() {
        let source = PageUrl::parse(&format!("http://a.example/{}/map.xml", "a".repeat(1800))).unwrap();
        let text = format!("<urlset>{}", "<url><loc>x</loc></url>".repeat(40_000));
        let pages = Sitemap::read(&Capture::resource(source, "text/xml", text, Timestamp(0))).unwrap().pages;
        assert_eq!(pages.len(), MAX_URL_BYTES.div_ceil(pages[0].url.as_str().len()));
    }
}
