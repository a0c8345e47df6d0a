//! The marks within a paragraph of Markdown: code, links, pictures and emphasis.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::{Captures, Regex};

/// The target of each `[label]: target`, by its label in lower case.
pub type References<'a> = HashMap<String, &'a str>;

/// The HTML that writers mix in. Anything else in angle brackets is text, such as `Vec<T>` or `<title>`.
const TAGS: &str = "a|b|blockquote|br|center|code|dd|del|details|div|dl|dt|em|font|h[1-6]|hr|i|img|kbd|li|ol|p|picture|\
                    pre|small|source|span|strong|sub|summary|sup|table|tbody|td|th|thead|tr|u|ul";

/// Spans of one kind nest only once. That keeps the time linear, and the recursion shallow.
static SPAN: LazyLock<Regex> = LazyLock::new(|| {
    let target = r#"\([ \n]*<?(?<target>(?:[^()<> \n]|\([^() \n]*\))*)>?(?: +["'][^()\n]*["'])? *\)"#;
    let spans = [
        r"\\(?<escaped>[[:punct:]\n])".to_owned(),
        r"``(?<long_code>(?:[^`]|`[^`])+)``|`(?<code>[^`]+)`".to_owned(),
        format!(r"(?<picture>!)?\[(?<text>(?:[^\[\]]|\[[^\[\]]*\])*)\](?:{target}|\[(?<label>[^\[\]]*)\])?"),
        r"<(?<bracketed>https?://[^<> \n]+)>|(?<bare>https?://[!#-'*-;=?-Z_a-z~]*[/0-9=A-Za-z])".to_owned(),
        format!(r"(?<html><!--[^<]*?-->|</?(?:{TAGS})(?:[ \n][^<>]*|/)?>)"),
        r"\*\*(?<strong>\*?[^* \n](?:[^*]|\*[^*])*\*?)\*\*".to_owned(),
        r"\*(?<stressed>[^* \n](?:[^*]*[^* \n])?)\*".to_owned(),
        r"(?-u:\b)__?(?<underlined>[^_ \n](?:[^_]*[^_ \n])?)__?(?-u:\b)".to_owned(),
        r"~~(?<struck>[^~]+)~~".to_owned(),
    ];
    Regex::new(&spans.join("|")).expect("the pattern is valid")
});

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}

pub fn write(text: &str, references: &References, html: &mut String) {
    // `&` stays, since Markdown has HTML's entities.
    let plain = |text: &str| text.replace('<', "&lt;");
    let mut done = 0;
    for span in SPAN.captures_iter(text) {
        html.push_str(&plain(&text[done..span.get_match().start()]));
        done = span.get_match().end();
        let any = |names: &[&str]| names.iter().find_map(|name| span.name(name)).map(|found| found.as_str());
        if let Some(character) = any(&["escaped"]) {
            html.push_str(&escape(character));
        } else if let Some(code) = any(&["long_code", "code"]) {
            html.extend(["<code>", &escape(code), "</code>"]);
        } else if let Some(url) = any(&["bracketed", "bare"]).map(escape) {
            html.extend(["<a href=\"", &url, "\">", &url, "</a>"]);
        } else if let Some(markup) = any(&["html"]) {
            html.push_str(markup);
        } else if let Some(inner) = any(&["strong", "stressed", "underlined"]) {
            html.push_str("<em>");
            write(inner, references, html);
            html.push_str("</em>");
        } else if let Some(inner) = any(&["struck"]) {
            write(inner, references, html);
        } else {
            write_link(&span, references, html);
        }
    }
    html.push_str(&plain(&text[done..]));
}

fn write_link(span: &Captures, references: &References, html: &mut String) {
    let text = &span["text"];
    let label = span.name("label").map(|label| label.as_str()).filter(|label| !label.is_empty());
    let defined = || references.get(&label.unwrap_or(text).to_lowercase()).copied();
    match span.name("target").map(|target| target.as_str()).or_else(defined) {
        Some(_) if span.name("picture").is_some() => html.extend(["<img alt=\"", &escape(text), "\">"]),
        Some(target) => {
            html.extend(["<a href=\"", &escape(&target.replace("&amp;", "&")), "\">"]);
            write(text, references, html);
            html.push_str("</a>");
        }
        // Brackets that are no link, as in `list[0]`.
        None => {
            html.push_str(if span.name("picture").is_some() { "![" } else { "[" });
            write(text, references, html);
            html.push_str(&escape(&span[0][span[0].find('[').unwrap_or(0) + 1 + text.len()..]));
        }
    }
}
