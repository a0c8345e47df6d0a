//! The query syntax. Nothing that a person can type is an error: what is not an operator is words.

use std::ops::Range;

use souluo_model::Published;
use souluo_text::fold_text;

#[derive(Debug, Clone, PartialEq)]
pub enum Clause<'a> {
    Words(&'a str),
    Phrase(&'a str),
    InTitle(&'a str),
    InUrl(&'a str),
    Site(&'a str),
    Filetype(&'a str),
    Category(&'a str),
    /// The page at this URL, and its copies.
    Copies(&'a str),
    /// On or after the day.
    After(Published),
    Before(Published),
    Not(Box<Clause<'a>>),
    Any(Vec<Clause<'a>>),
}

const QUOTES: [char; 4] = ['"', '“', '”', '＂'];

pub fn parse(query: &str) -> Vec<Clause<'_>> {
    let mut clauses: Vec<Clause> = Vec::new();
    let mut rest = query.trim_start();
    let mut after_or = false;
    while !rest.is_empty() {
        let clause = next_clause(&mut rest);
        rest = rest.trim_start();
        if matches!(clause, Clause::Words("OR" | "|")) && !clauses.is_empty() && !rest.is_empty() {
            after_or = true;
            continue;
        }
        match clauses.last_mut().filter(|_| std::mem::take(&mut after_or)) {
            Some(Clause::Any(alternatives)) => alternatives.push(clause),
            Some(last) => *last = Clause::Any(vec![last.clone(), clause]),
            None => clauses.push(clause),
        }
    }
    clauses
}

/// Where the query has plain words, outside phrases and operators.
pub fn plain_spans(query: &str) -> Vec<Range<usize>> {
    let span = |clause| {
        let Clause::Words(text) = clause else { return None };
        let start = text.as_ptr().addr() - query.as_ptr().addr();
        Some(start..start + text.len())
    };
    parse(query).into_iter().filter_map(span).collect()
}

fn next_clause<'a>(rest: &mut &'a str) -> Clause<'a> {
    // `--verbose` and `-L` are options that someone looks up, not negations.
    let is_flag = |after: &str| after.split_whitespace().next().is_some_and(|word| word.len() == 1);
    let negated = rest.strip_prefix(['-', '－']).filter(|after| {
        after.starts_with(|next: char| next.is_alphanumeric() || QUOTES.contains(&next)) && !is_flag(after)
    });
    if let Some(after) = negated {
        *rest = after;
        return Clause::Not(Box::new(next_clause(rest)));
    }
    if let Some(clause) = operator(rest) {
        return clause;
    }
    match value(rest) {
        (text, true) => Clause::Phrase(text),
        (text, false) => Clause::Words(text),
    }
}

fn operator<'a>(rest: &mut &'a str) -> Option<Clause<'a>> {
    let (name, after) = rest.split_once([':', '：']).filter(|(name, _)| name.len() <= 24)?;
    let mut after = after.trim_start();
    let (text, _) = Some(value(&mut after)).filter(|(text, _)| !text.is_empty())?;
    let clause = match fold_text(name).as_str() {
        "site" => Clause::Site(text),
        "filetype" => Clause::Filetype(text),
        "category" => Clause::Category(text),
        "copies" => Clause::Copies(text),
        "intitle" => Clause::InTitle(text),
        "inurl" => Clause::InUrl(text),
        "after" => Clause::After(first_day(text)?),
        "before" => Clause::Before(first_day(text)?),
        _ => return None,
    };
    *rest = after;
    Some(clause)
}

/// Takes quoted text, or else text up to a space or a quotation; says whether it was quoted.
fn value<'a>(rest: &mut &'a str) -> (&'a str, bool) {
    if let Some((quoted, after)) = rest.strip_prefix(QUOTES).and_then(|inside| inside.split_once(QUOTES)) {
        *rest = after;
        return (quoted, true);
    }
    let opens_quotation = |at: usize| rest[at..].strip_prefix(QUOTES).is_some_and(|inside| inside.contains(QUOTES));
    let end = rest.char_indices().find(|&(at, character)| character.is_whitespace() || opens_quotation(at));
    let (text, after) = rest.split_at(end.map_or(rest.len(), |(at, _)| at));
    *rest = after;
    (text, false)
}

/// Reads `2024`, `2024-03` or `2024年3月5日`.
fn first_day(text: &str) -> Option<Published> {
    let folded = fold_text(text);
    let numbers: Vec<_> = folded.split(['-', '/', '.', '年', '月', '日']).filter(|part| !part.is_empty()).collect();
    let (year, month, day) = match numbers[..] {
        [digits] if digits.len() == 8 => (digits.get(..4)?, digits.get(4..6)?, digits.get(6..)?),
        [year] => (year, "1", "1"),
        [year, month] => (year, month, "1"),
        [year, month, day] => (year, month, day),
        _ => return None,
    };
    Published::new(year.parse().ok().filter(|_| year.len() == 4)?, month.parse().ok()?, day.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::Clause::*;
    use super::*;

    #[test]
    fn reads_every_operator() {
        let day = |month, day| Published::new(2024, month, day).unwrap();
        assert_eq!(
            parse(
                "奖学金“申请 表” -\"old form\" a OR b OR c SITE：x.cn intitle:\"通 知\" after:2024年3月 before:20240305"
            ),
            [
                Words("奖学金"),
                Phrase("申请 表"),
                Not(Box::new(Phrase("old form"))),
                Any(vec![Words("a"), Words("b"), Words("c")]),
                Site("x.cn"),
                InTitle("通 知"),
                After(day(3, 1)),
                Before(day(3, 5)),
            ]
        );
    }

    #[test]
    fn what_is_no_operator_is_words() {
        for text in
            ["\"open", "--verbose", "-L", "-", "OR", "site:", "after:昨天", "std::vec", "10W-40", "http://a.cn/"]
        {
            assert_eq!(parse(text), [Words(text)]);
        }
        assert_eq!(parse("a OR"), [Words("a"), Words("OR")]);
    }
}
