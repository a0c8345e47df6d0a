//! Reads the operator's TOML files, and says in plain words what is wrong with one.

use std::path::Path;

use serde::de::{self, DeserializeOwned};
use toml::Spanned;
use toml::de::{DeTable, Deserializer};

use crate::text_file::read_text;
use crate::{Error, Result};

/// A name less alike than this, from 0 to 1, is no likely slip.
const LEAST_LIKENESS: f64 = 0.5;
/// What stands between an unknown name and the known ones, in serde's messages and in our own.
const BEFORE_KNOWN_NAMES: [&str; 4] =
    ["`, expected one of ", "`, expected ", "` is not one of: ", "` is no signal; the signals are "];

/// What a Chinese input method or a paste from a web page puts in place of TOML's marks, beside their full-width forms.
const LOOKALIKES: [(char, char); 7] =
    [('“', '"'), ('”', '"'), ('‘', '\''), ('’', '\''), ('、', ','), ('【', '['), ('】', ']')];

pub(crate) fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    parse_toml(path, &read_text(path)?)
}

/// Errors name `path`.
pub(crate) fn parse_toml<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T> {
    let source = Source { path, text, top_names: field_names::<T>().to_vec() };
    source.read(source.top_table()?)
}

/// Reads a file whose top level mixes the fields of two structs. serde's `flatten` would lose the line of an error.
pub(crate) fn read_mixed_toml<A: DeserializeOwned, B: DeserializeOwned>(path: &Path) -> Result<(A, B)> {
    let text = read_text(path)?;
    let source = Source { path, text: &text, top_names: [field_names::<A>(), field_names::<B>()].concat() };
    let table = source.top_table()?;
    let span = table.span();
    let (first, second): (Vec<_>, Vec<_>) =
        table.into_inner().into_iter().partition(|(name, _)| field_names::<A>().contains(&name.get_ref().as_ref()));
    let table = |entries: Vec<_>| Spanned::new(span.clone(), entries.into_iter().collect());
    Ok((source.read(table(first))?, source.read(table(second))?))
}

struct Source<'a> {
    path: &'a Path,
    text: &'a str,
    top_names: Vec<&'static str>,
}

impl<'a> Source<'a> {
    fn top_table(&self) -> Result<Spanned<DeTable<'a>>> {
        let table = DeTable::parse(self.text).map_err(|error| self.explain_syntax(&error))?;
        match table.get_ref().keys().find(|name| !self.top_names.contains(&name.get_ref().as_ref())) {
            Some(name) => Err(self.error_at(name.span().start, unknown_setting(name.get_ref(), &self.top_names))),
            None => Ok(table),
        }
    }

    fn read<T: DeserializeOwned>(&self, table: Spanned<DeTable<'a>>) -> Result<T> {
        T::deserialize(Deserializer::from(table)).map_err(|error| self.explain(&error))
    }

    fn explain_syntax(&self, error: &toml::de::Error) -> Error {
        let byte = error.span().map_or(0, |span| span.start);
        let line = self.text.lines().nth(self.line_at(byte) - 1).unwrap_or_default();
        // The faulty character first: a string before it may rightly hold such marks.
        let from_fault = self.text.get(byte..).and_then(|rest| rest.chars().next());
        let hint = from_fault.into_iter().chain(line.chars()).find_map(slip);
        self.error_at(byte, without_rust_types(error.message()) + &hint.unwrap_or_default())
    }

    /// The parser's own message quotes the line, which may hold a password.
    fn explain(&self, error: &toml::de::Error) -> Error {
        let message = error.message();
        let what = match unknown_name(message).filter(|_| message.starts_with("unknown field")) {
            Some((name, _)) if self.top_names.contains(&name) => {
                format!("`{name}` does not belong in this table: move it to the top of the file, above every [table]")
            }
            Some((name, known)) => unknown_setting(name, &known),
            None => with_suggestion(&without_rust_types(message)),
        };
        self.error_at(error.span().map_or(0, |span| span.start), what)
    }

    fn line_at(&self, byte: usize) -> usize {
        1 + self.text.bytes().take(byte).filter(|&byte| byte == b'\n').count()
    }

    fn error_at(&self, byte: usize, what: String) -> Error {
        Error::file(self.path, format!("line {}: {what}", self.line_at(byte)))
    }
}

/// What may have gone wrong if a line that is no TOML has this character.
fn slip(typed: char) -> Option<String> {
    let lookalike = LOOKALIKES.iter().find(|(each, _)| *each == typed);
    match lookalike.map_or(souluo_text::half_width(typed), |(_, plain)| *plain) {
        '\\' => Some("; put text with a backslash in 'single quotes'".to_owned()),
        _ if matches!(typed, '\u{a0}' | '\u{3000}' | '\u{200b}' | '\u{feff}') => {
            Some(format!("; the line has the invisible U+{:04X}: type it again", u32::from(typed)))
        }
        ':' if typed != ':' => Some(format!("; is `{typed}` meant as `=`?")),
        plain => (plain != typed).then(|| format!("; is `{typed}` meant as the plain `{plain}`?")),
    }
}

fn unknown_setting(name: &str, known: &[&str]) -> String {
    match nearest(name, known) {
        Some(nearest) => format!("unknown setting `{name}`; did you mean `{nearest}`?"),
        None => format!("unknown setting `{name}`; the settings here are {}", known.join(", ")),
    }
}

/// Adds the nearest name to a message that refuses one and lists the others.
pub(crate) fn with_suggestion(message: &str) -> String {
    match unknown_name(message).and_then(|(name, known)| nearest(name, &known)) {
        Some(nearest) => format!("{message}; did you mean `{nearest}`?"),
        None => message.to_owned(),
    }
}

fn unknown_name(message: &str) -> Option<(&str, Vec<&str>)> {
    let (name, known) = BEFORE_KNOWN_NAMES.iter().find_map(|words| message.split_once('`')?.1.split_once(words))?;
    let known = known.split(", ").flat_map(|names| names.split(" or ")).map(|name| name.trim_matches('`'));
    Some((name, known.collect())).filter(|_| !message.starts_with("invalid"))
}

fn nearest<'a>(typed: &str, known: &[&'a str]) -> Option<&'a str> {
    let plain = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
    let likeness = |name: &str| {
        // `depth` is far from `max-depth` letter by letter.
        let is_a_word_of_it = name.split(['-', '_']).any(|word| word == plain(typed));
        let by_letters = strsim::normalized_damerau_levenshtein(&plain(typed), &plain(name));
        if is_a_word_of_it { by_letters.max(LEAST_LIKENESS) } else { by_letters }
    };
    let best = known.iter().copied().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    best.filter(|name| likeness(name) >= LEAST_LIKENESS)
}

fn without_rust_types(message: &str) -> String {
    let whole = ["a nonzero usize", "usize", "u64", "u32", "u16"].map(|name| (name, "a positive whole number"));
    let others = [
        ("f64", "a number"),
        ("f32", "a number"),
        ("a sequence", "a list in [brackets]"),
        ("a boolean", "true or false"),
        ("a map", "a table"),
        ("struct SiteSettings", "a table, as in [site.\"www.example.edu.cn\"]"),
        ("struct RevisitSettings", "a table"),
    ];
    let reword =
        |message: String, (name, words)| message.replace(&format!("expected {name}"), &format!("expected {words}"));
    whole.into_iter().chain(others).fold(message.replace('\n', " "), reword)
}

/// The keys of a struct, which serde tells only to a deserializer.
pub(crate) fn field_names<T: DeserializeOwned>() -> &'static [&'static str] {
    struct Listener<'a>(&'a mut &'static [&'static str]);

    impl<'de> de::Deserializer<'de> for Listener<'_> {
        type Error = de::value::Error;

        fn deserialize_any<V: de::Visitor<'de>>(self, _: V) -> std::result::Result<V::Value, Self::Error> {
            Err(de::Error::custom("there is nothing to read"))
        }

        fn deserialize_struct<V: de::Visitor<'de>>(
            self,
            _: &'static str,
            names: &'static [&'static str],
            visitor: V,
        ) -> std::result::Result<V::Value, Self::Error> {
            *self.0 = names;
            self.deserialize_any(visitor)
        }

        serde::forward_to_deserialize_any! {
            bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
            newtype_struct seq tuple tuple_struct map enum identifier ignored_any
        }
    }

    let mut names: &[&str] = &[];
    drop(T::deserialize(Listener(&mut names)));
    names
}
