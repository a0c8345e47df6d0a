//! Searching an index that the tests build.

mod collection;
mod properties;
mod relevance;
mod snippets;
mod syntax;
