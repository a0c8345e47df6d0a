//! Who has a token: as a bearer token, as the password of HTTP Basic, or in a cookie.

use axum::http::{HeaderMap, header};
use data_encoding::{BASE64, Encoding, HEXLOWER};
use souluo_engine::tokens_match;

use crate::app::App;
use crate::visit::{cookies, items};

pub const TOKEN_COOKIE: &str = "souluo_token";

fn decoded(encoding: &Encoding, text: &str) -> Option<String> {
    String::from_utf8(encoding.decode(text.as_bytes()).ok()?).ok()
}

impl App {
    /// One a line. What follows a token on its line says whose it is.
    fn reader_tokens(&self) -> impl Iterator<Item = &str> {
        let words = self.tokens[0].split(['\r', '\n']).filter_map(|line| line.split_whitespace().next());
        words.filter(|word| !word.starts_with('#'))
    }

    fn accepts(&self, given: &str) -> bool {
        self.reader_tokens().chain([&*self.tokens[1]]).any(|token| tokens_match(token, given.trim()))
    }

    /// The cookie holds a reader's token even for the operator, whose own can do more.
    pub fn cookie_for(&self, given: &str) -> Option<String> {
        let own = self.reader_tokens().find(|token| tokens_match(token, given.trim()));
        let token = own.or_else(|| self.reader_tokens().next().filter(|_| self.accepts(given)))?;
        Some(HEXLOWER.encode(token.as_bytes()))
    }

    pub fn has_token(&self, headers: &HeaderMap) -> bool {
        let authorised = |(scheme, value): (&str, &str)| match &*scheme.to_ascii_lowercase() {
            "bearer" => self.accepts(value),
            "basic" => decoded(&BASE64, value.trim())
                .is_some_and(|pair| pair.split_once(':').is_some_and(|(_, password)| self.accepts(password))),
            _ => false,
        };
        items(headers, header::AUTHORIZATION, '\n').filter_map(|value| value.split_once(' ')).any(authorised)
            || cookies(headers, TOKEN_COOKIE)
                .filter_map(|value| decoded(&HEXLOWER, value))
                .any(|token| self.accepts(&token))
    }
}
