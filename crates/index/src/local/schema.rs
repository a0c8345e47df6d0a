//! How entries look to tantivy. Their terms are ready, so its tokenizer only splits at spaces.

use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use crate::entry::List;

pub const TOKENIZER: &str = "spaced";

pub fn field(list: List) -> Field {
    Field::from_field_id(list as u32)
}

pub fn term(list: List, text: &str) -> tantivy::Term {
    tantivy::Term::from_field_text(field(list), text)
}

pub fn schema() -> Schema {
    use IndexRecordOption::*;
    let mut schema = Schema::builder();
    for list in List::ALL {
        let (name, detail, has_lengths) = match list {
            List::Key => ("key", Basic, false),
            List::Units => ("units", WithFreqsAndPositions, true),
            List::Words => ("words", WithFreqs, false),
            List::TitleTerms => ("title_terms", WithFreqs, true),
            List::TitleUnits => ("title_units", WithFreqsAndPositions, false),
            List::UrlUnits => ("url_units", WithFreqsAndPositions, false),
            List::Tags => ("tags", Basic, false),
            List::AnchorTerms => ("anchor_terms", WithFreqs, false),
        };
        let indexing =
            TextFieldIndexing::default().set_tokenizer(TOKENIZER).set_index_option(detail).set_fieldnorms(has_lengths);
        schema.add_text_field(name, TextOptions::default().set_indexing_options(indexing));
    }
    schema.build()
}

#[derive(Clone, Default)]
pub struct Spaced(Token);

pub struct SpacedStream<'a> {
    rest: &'a str,
    token: &'a mut Token,
}

impl Tokenizer for Spaced {
    type TokenStream<'a> = SpacedStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> SpacedStream<'a> {
        self.0.reset();
        SpacedStream { rest: text, token: &mut self.0 }
    }
}

impl TokenStream for SpacedStream<'_> {
    #[inline]
    fn advance(&mut self) -> bool {
        while let Some(length) = self.rest.bytes().position(|byte| byte == b' ') {
            let term = &self.rest[..length];
            self.rest = &self.rest[length + 1..];
            self.token.position = self.token.position.wrapping_add(1);
            if !term.is_empty() {
                self.token.text.clear();
                self.token.text.push_str(term);
                return true;
            }
        }
        false
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}
