//! A query to ranked results: parsing, scoring from forward records, snippets, and the cache.

mod answer;
mod examine;
mod facets;
mod filter;
mod highlight;
mod knowledge;
mod query;
mod ranking;
mod request;
mod results;
mod rewrite;
mod rules;
mod score;
mod searcher;
mod sight;
mod snippet;
mod suggest;

pub use examine::{Examination, Fate};
pub use facets::{Count, Facets};
pub use filter::{Filter, Period, Time};
pub use highlight::Highlighter;
pub use knowledge::Knowledge;
pub use request::{MAX_LIMIT, MAX_OFFSET, MAX_QUERY_CHARACTERS, Request, Sort};
pub use results::{Explanation, Hit, Results, Source};
pub use rules::{Rules, WrittenRules};
pub use score::{Part, signals};
pub use searcher::Searcher;
pub use sight::{Clearance, Publishing, Sight};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request is past a stated limit.
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Index(#[from] souluo_index::Error),
}

pub type Result<T> = std::result::Result<T, Error>;
