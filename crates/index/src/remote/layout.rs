//! The settings and fields of an index, and how our keys and ids are written in them.

use data_encoding::BASE64URL_NOPAD;
use serde_json::{Value, json};
use souluo_model::PageId;

use crate::terms::{LENGTH_EFFECT, List, SATURATION, Shelf, TermKey};

/// Two empty documents. The version of the first is the last revision committed; that of the second counts commits.
pub const REVISION_MARK: &str = "revision";
pub const STAMP_MARK: &str = "stamp";

/// Room for a class of all common ideographs, three times over.
const LONGEST_REGEX: usize = 100_000;

/// Each has its own average length.
pub fn field_of_list(list: List) -> &'static str {
    match list {
        List::TitleTerms => "title",
        List::AnchorTerms => "anchors",
        _ => "text",
    }
}

pub fn field_of_shelf(shelf: Shelf) -> &'static str {
    match shelf {
        Shelf::Letters => "letters",
        Shelf::Chinese => "chinese",
        Shelf::ChineseOfTitles => "chinese_of_titles",
        Shelf::Titles => "titles",
    }
}

/// A key's first 48 bits. Among a billion terms, one in 300,000 shares them, and then gains some false candidates.
pub fn push_token(key: TermKey, text: &mut String) {
    BASE64URL_NOPAD.encode_append(&key.0.to_be_bytes()[..6], text);
}

/// OpenSearch's integers are signed. This keeps the order.
pub fn number_of(page: PageId) -> i64 {
    (page.0 ^ 1 << 63) as i64
}

pub fn page_of(number: i64) -> PageId {
    PageId(number as u64 ^ 1 << 63)
}

/// BM25 without the rarity of the term, which a probe's weight holds already. So every shard scores alike.
fn similarity(length_effect: f32) -> Value {
    let (fixed, by_length) = (SATURATION * (1.0 - length_effect), SATURATION * length_effect);
    json!({
        "type": "scripted",
        "weight_script": {"source": format!("return {by_length:?} * field.docCount / field.sumTotalTermFreq;")},
        "script": {"source": format!("return query.boost * doc.freq / (doc.freq + {fixed:?} + weight * doc.length);")},
    })
}

pub fn definition(shards: u64, replicas: Option<u8>, alias: &str) -> Value {
    let counted = |similarity: &str| json!({"type": "text", "analyzer": "counted", "index_options": "freqs", "similarity": similarity});
    let column = |kind: &str| json!({"type": kind, "index": false, "doc_values": true});
    let (keyword, bytes) = (json!({"type": "keyword"}), json!({"type": "binary", "doc_values": true}));
    let unlisted = json!({"type": "keyword", "doc_values": false});
    json!({
        "aliases": {alias: {}},
        "settings": {
            "number_of_shards": shards,
            "number_of_replicas": replicas.unwrap_or(0),
            "auto_expand_replicas": if replicas.is_some() { "false" } else { "0-1" },
            // Commits refresh. With a stated interval, no search waits for a refresh after an idle time.
            "refresh_interval": "60s",
            "max_regex_length": LONGEST_REGEX,
            "merge.policy.expunge_deletes_allowed": 0,
            // The threads of one search would share the variables of a scripted similarity.
            "search.concurrent_segment_search.mode": "none",
            "similarity": {"by_length": similarity(LENGTH_EFFECT), "by_count": similarity(0.0)},
            "analysis": {"analyzer": {"counted": {"tokenizer": "whitespace", "filter": ["delimited_term_freq"]}}},
        },
        "mappings": {
            "dynamic": "strict",
            "_source": {"enabled": false},
            "properties": {
                "kind": unlisted,
                "page": {"type": "long"},
                "private": column("byte"),
                "units": column("integer"),
                "url_bytes": column("integer"),
                "title_bytes": column("integer"),
                "title_hash": column("long"),
                "day": {"type": "integer"},
                "host": keyword,
                "category": column("keyword"),
                "format": column("byte"),
                "text": counted("by_length"),
                "title": counted("by_length"),
                "anchors": counted("by_count"),
                "pairs": {"type": "text", "analyzer": "whitespace", "position_increment_gap": 1, "similarity": "by_length"},
                "letters": unlisted,
                "chinese": keyword,
                "chinese_of_titles": keyword,
                "titles": unlisted,
                "heading": bytes,
                "record": bytes,
            },
        },
    })
}
