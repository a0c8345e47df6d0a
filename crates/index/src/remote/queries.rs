//! Says terms and conditions in OpenSearch's query language.

use serde_json::{Value, json};
use souluo_model::{PageId, Standings};

use super::layout::{field_of_list, number_of, push_token};
use crate::Condition;
use crate::retrieval::Test;
use crate::terms::{List, Name, TermKey};

/// OpenSearch's `max_terms_count`.
const MOST_TERMS: usize = 65_536;

fn token(key: TermKey) -> String {
    let mut text = String::new();
    push_token(key, &mut text);
    text
}

pub fn any_page() -> Value {
    json!({"term": {"kind": "page"}})
}

fn nothing() -> Value {
    json!({"match_none": {}})
}

/// The documents in which these terms follow one another. Very many of them score `weight`.
pub fn run(list: List, texts: &[String], weight: f32) -> Value {
    let names: Vec<_> = texts.iter().map(|text| Name::of(text)).collect();
    match names[..] {
        [] => nothing(),
        [name] => json!({"term": {field_of_list(list): {"value": token(list.key(name)), "boost": weight}}}),
        _ => {
            let pairs: Vec<_> = names.windows(2).map(|pair| token(list.pair(pair[0], pair[1]))).collect();
            // A scripted similarity scores a phrase once for each of its terms.
            json!({"match_phrase": {"pairs": {"query": pairs.join(" "), "boost": weight / pairs.len() as f32}}})
        }
    }
}

pub fn all_of(parts: Vec<Value>) -> Value {
    <[_; 1]>::try_from(parts).map_or_else(|parts| json!({"bool": {"filter": parts}}), |[only]| only)
}

pub fn any_of(parts: Vec<Value>) -> Value {
    match <[_; 1]>::try_from(parts) {
        Ok([only]) => only,
        Err(parts) if parts.is_empty() => nothing(),
        Err(parts) => json!({"bool": {"should": parts}}),
    }
}

pub fn among(pages: impl IntoIterator<Item = PageId>) -> Value {
    let numbers: Vec<_> = pages.into_iter().map(number_of).collect();
    all_of(vec![any_of(sets("page", &numbers).collect()), any_page()])
}

fn sets<T: serde::Serialize>(field: &str, values: &[T]) -> impl Iterator<Item = Value> {
    values.chunks(MOST_TERMS).map(move |values| json!({"terms": {field: values}}))
}

/// It matches pages alone.
pub fn meeting(condition: &Condition, standings: &Standings) -> Value {
    match condition.test(standings) {
        Test::Run(List::AnchorTerms, _) => nothing(),
        Test::Run(list, texts) => run(list, &texts, 1.0),
        Test::Among(pages) => among(pages),
        Test::Days(days) => json!({"range": {"day": {"gte": days.start, "lt": days.end}}}),
        Test::Any(parts) => any_of(alternatives(parts, standings)),
        Test::All(_) | Test::Not(_) => {
            let (mut needed, mut barred) = (Vec::new(), Vec::new());
            divide(condition, &mut needed, &mut barred);
            let mut needed: Vec<_> = needed.into_iter().map(|part| meeting(part, standings)).collect();
            if needed.is_empty() {
                needed.push(any_page());
            }
            if barred.is_empty() {
                return all_of(needed);
            }
            json!({"bool": {"filter": needed, "must_not": alternatives(barred, standings)}})
        }
    }
}

fn divide<'a>(condition: &'a Condition, needed: &mut Vec<&'a Condition>, barred: &mut Vec<&'a Condition>) {
    match condition {
        Condition::All(parts) => parts.iter().for_each(|part| divide(part, needed, barred)),
        Condition::Not(part) => barred.push(part),
        _ => needed.push(condition),
    }
}

/// Single terms, such as sites, go into one set. A query may have only 1024 clauses.
fn alternatives<'a>(parts: impl IntoIterator<Item = &'a Condition>, standings: &Standings) -> Vec<Value> {
    let (field, mut tokens, mut others) = (field_of_list(List::Tags), Vec::new(), Vec::new());
    for query in parts.into_iter().map(|part| meeting(part, standings)) {
        match query["term"][field].get("value") {
            Some(token) => tokens.push(token.clone()),
            None => others.push(query),
        }
    }
    match &tokens[..] {
        [token] => others.push(json!({"term": {field: token}})),
        _ => others.extend(sets(field, &tokens)),
    }
    others
}
