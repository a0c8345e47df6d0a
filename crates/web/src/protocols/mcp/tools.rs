//! The tools `search` and `read`. Their documentation comments are what a model is told about them.

use std::num::NonZeroUsize;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use souluo_model::{Format, PageUrl, Published, Timestamp};
use souluo_search::{MAX_LIMIT, MAX_OFFSET, MAX_QUERY_CHARACTERS, Request, Sort};

use super::{Fault, INVALID_PARAMS, Responder};
use crate::error::Failure;
use crate::protocols::openapi::{input_schema, parameters_schema};

/// In bytes, so that a part is about as many tokens in Chinese as in English: some 4,000.
const LONGEST_PART: usize = 16_000;

/// Searches the collected web pages and documents, and gives each hit's title, URL, date and best passage. A few
/// keywords work best; Simplified and Traditional Chinese find each other. Use `read` for a hit's whole text.
#[derive(Deserialize, JsonSchema)]
struct Search {
    /// Keywords. Also: "exact phrase", -word, a OR b, site:example.com, filetype:pdf, intitle:word, after:2024-03-01,
    /// before:2025
    #[schemars(length(max = MAX_QUERY_CHARACTERS))]
    query: String,
    /// Hits to return; 10 by default.
    #[schemars(range(min = 1, max = MAX_LIMIT))]
    limit: Option<usize>,
    /// Hits to skip, to see further ones.
    #[schemars(range(max = MAX_OFFSET))]
    offset: Option<usize>,
    /// `date` puts the newest first; `relevance` by default.
    sort: Option<Sort>,
}

#[derive(Serialize, JsonSchema)]
struct Found {
    /// Hits in all.
    total: u64,
    /// The query found little, and the hits are for this spelling.
    #[serde(skip_serializing_if = "Option::is_none")]
    searched_instead: Option<String>,
    /// A spelling that finds more.
    #[serde(skip_serializing_if = "Option::is_none")]
    did_you_mean: Option<String>,
    hits: Vec<Hit>,
}

#[derive(Serialize, JsonSchema)]
struct Hit {
    title: String,
    url: String,
    #[serde(rename = "type")]
    format: Format,
    #[serde(skip_serializing_if = "Option::is_none")]
    published: Option<Published>,
    snippet: String,
    /// Words of the query that this page lacks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    missing: Vec<String>,
}

/// Gives the main text of a page or document that `search` found, as it was when last fetched, without menus and
/// footers. Tables, lists and code are as in Markdown. A long text comes in parts: if `parts` is above 1, call again
/// with the next `part`.
#[derive(Deserialize, JsonSchema)]
struct Read {
    /// The `url` of a hit.
    url: String,
    /// Which part to return; the first by default.
    part: Option<NonZeroUsize>,
}

#[derive(Serialize, JsonSchema)]
struct Passage {
    title: String,
    url: PageUrl,
    #[serde(skip_serializing_if = "Option::is_none")]
    published: Option<Published>,
    fetched: Timestamp,
    part: usize,
    /// How many parts the text has.
    parts: usize,
    text: String,
}

pub fn list() -> Value {
    fn tool<Input: JsonSchema, Output: JsonSchema>(name: &str, title: &str) -> Value {
        let mut input = parameters_schema::<Input>();
        let description = input.as_object_mut().and_then(|schema| schema.remove("description"));
        json!({
            "name": name,
            "title": title,
            "description": description,
            "inputSchema": input,
            "outputSchema": input_schema::<Output>(),
            "annotations": {"readOnlyHint": true, "openWorldHint": false},
        })
    }
    json!([tool::<Search, Found>("search", "Search"), tool::<Read, Passage>("read", "Read a page")])
}

fn run<Input: DeserializeOwned, Output: Serialize>(
    arguments: &Value,
    tool: impl FnOnce(Input) -> Result<Output, Failure>,
) -> Value {
    let input = serde_path_to_error::deserialize(arguments).map_err(Failure::bad_request);
    // A failure is a result and not a protocol error, so that the model reads it and can try otherwise.
    match input.and_then(tool) {
        Ok(output) => {
            let text = serde_json::to_string(&output).expect("a tool's output is plain data");
            json!({"content": [{"type": "text", "text": text}], "structuredContent": output, "isError": false})
        }
        Err(failure) => json!({"content": [{"type": "text", "text": failure.message}], "isError": true}),
    }
}

impl Responder<'_> {
    pub(super) fn call_tool(&self, params: &Value) -> Result<Value, Fault> {
        let none = json!({});
        let arguments = match &params["arguments"] {
            Value::Null => &none,
            given @ Value::Object(_) => given,
            _ => return Err(Fault::new(INVALID_PARAMS, "arguments must be an object")),
        };
        match params["name"].as_str().unwrap_or_default() {
            "search" => Ok(run(arguments, |input| self.search(input))),
            "read" => Ok(run(arguments, |input| self.read(input))),
            other => {
                Err(Fault::new(INVALID_PARAMS, format!("there is no tool `{other}`; there are `search` and `read`")))
            }
        }
    }

    fn search(&self, Search { query, limit, offset, sort }: Search) -> Result<Found, Failure> {
        let usual = Request::new(query);
        let results = self.library.search(&Request {
            limit: limit.unwrap_or(usual.limit),
            offset: offset.unwrap_or(usual.offset),
            sort: sort.unwrap_or(usual.sort),
            clearance: self.clearance,
            ..usual
        })?;
        let brief = |souluo_search::Hit { title, url, format, published, snippet, missing, .. }| Hit {
            title,
            url,
            format,
            published,
            snippet,
            missing,
        };
        let (searched_instead, did_you_mean) =
            if results.hits_are_for_corrected { (results.corrected, None) } else { (None, results.corrected) };
        Ok(Found {
            total: results.total,
            searched_instead,
            did_you_mean,
            hits: results.hits.into_iter().map(brief).collect(),
        })
    }

    fn read(&self, Read { url, part }: Read) -> Result<Passage, Failure> {
        let url = PageUrl::parse(url.trim()).map_err(|why| Failure::bad_request(format!("url is not a URL: {why}")))?;
        // A hidden page is answered like one that does not exist.
        let page = self.library.stored_page(&url)?.filter(|page| self.clearance >= page.clearance);
        let page =
            page.ok_or_else(|| Failure::bad_request("this page is not in the collection; use a URL from `search`"))?;
        if page.noarchive {
            return Err(Failure::bad_request(
                "this page does not allow its stored copy to be shown (noarchive or nosnippet)",
            ));
        }
        let (text, part) = (page.reading().plain_text(), part.map_or(1, usize::from));
        let document = page.document;
        if let Some(why) = document.lacks_text {
            return Err(Failure::bad_request(format!("this document has no text: {why}")));
        }
        let parts = parts(&text);
        let text = parts
            .get(part - 1)
            .ok_or_else(|| Failure::bad_request(format!("part must be from 1 to {}", parts.len())))?;
        Ok(Passage {
            title: document.title,
            url,
            published: document.published,
            fetched: page.fetched,
            part,
            parts: parts.len(),
            text: (*text).to_owned(),
        })
    }
}

/// At least one, and together the whole text. Each ends with a paragraph, a sentence or a word if its second half has one.
fn parts(mut text: &str) -> Vec<&str> {
    const BREAKS: [&[char]; 3] = [&['\n'], &['。', '！', '？'], &[' ', '，']];
    let mut parts = Vec::new();
    while text.len() > LONGEST_PART {
        let most = &text[..text.floor_char_boundary(LONGEST_PART)];
        let end_after = |marks: &[char]| most.rmatch_indices(marks).next().map(|(at, mark)| at + mark.len());
        let end = BREAKS.into_iter().filter_map(end_after).find(|&end| end > LONGEST_PART / 2);
        let (part, rest) = text.split_at(end.unwrap_or(most.len()));
        parts.push(part);
        text = rest;
    }
    parts.push(text);
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_lose_nothing_and_end_at_the_best_break() {
        for (piece, end) in [("一句。 另一句\n", "\n"), ("一句话。再 说", "。"), ("word ", " "), ("字", "字")]
        {
            let text = piece.repeat(12_000);
            let parts = parts(&text);
            assert_eq!(parts.concat(), text);
            assert!(parts[0].ends_with(end) && parts.iter().all(|part| part.len() <= LONGEST_PART), "{piece}");
        }
        assert_eq!(parts(""), [""]);
    }
}
