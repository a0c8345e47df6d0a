//! What a visitor asks for, and the limits on it.

use souluo_model::coded_enum;

use crate::{Clearance, Error, Filter, Result};

pub const MAX_QUERY_CHARACTERS: usize = 1000;
pub const MAX_LIMIT: usize = 100;
pub const MAX_OFFSET: usize = 1000;

coded_enum! {
    pub enum Sort {
        Relevance = 0 "relevance",
        /// Newest first; pages without a date come last.
        Date = 1 "date",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Request {
    pub query: String,
    pub filter: Filter,
    pub limit: usize,
    pub offset: usize,
    pub sort: Sort,
    pub explain: bool,
    /// Whether copies fold under their original, and a site's further hits move down.
    pub collapse: bool,
    /// Whether a query that finds nothing is answered in its corrected spelling.
    pub correct: bool,
    pub facets: bool,
    pub related: bool,
    /// [`Clearance::Inside`] unless it is set. A server must set it for each visitor.
    pub clearance: Clearance,
}

impl Request {
    pub fn new(query: impl Into<String>) -> Self {
        Self {
            query: query.into(),
            filter: Filter::default(),
            limit: 10,
            offset: 0,
            sort: Sort::Relevance,
            explain: false,
            collapse: true,
            correct: true,
            facets: false,
            related: false,
            clearance: Clearance::Inside,
        }
    }

    /// The same for all requests that are answered from one list of results.
    pub(crate) fn list_key(&self) -> Self {
        let Self { sort, collapse, correct, facets, clearance, .. } = *self;
        Self { sort, collapse, correct, facets, clearance, filter: self.filter.clone(), ..Self::new(&self.query) }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let refuse = |message| Err(Error::Refused(message));
        if self.query.chars().nth(MAX_QUERY_CHARACTERS).is_some() {
            return refuse(format!("the query is longer than {MAX_QUERY_CHARACTERS} characters"));
        }
        if self
            .filter
            .site
            .iter()
            .chain(&self.filter.category)
            .any(|name| name.chars().nth(MAX_QUERY_CHARACTERS).is_some())
        {
            return refuse(format!("a filter is longer than {MAX_QUERY_CHARACTERS} characters"));
        }
        if !(1..=MAX_LIMIT).contains(&self.limit) {
            return refuse(format!("limit must be from 1 to {MAX_LIMIT}"));
        }
        if self.offset > MAX_OFFSET {
            return refuse(format!("offset must be at most {MAX_OFFSET}"));
        }
        Ok(())
    }
}
