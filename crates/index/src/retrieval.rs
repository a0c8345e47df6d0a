//! What `search` asks of an index, in words that any back end can answer.

use std::ops::Range;

use foldhash::HashMap;
use souluo_model::{Format, PageId};

use crate::Candidate;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Term {
    /// An ideograph, or a run of letters or digits as written but folded. Units have positions.
    Unit(String),
    /// A Chinese word of several characters, or a stem. Stop words are not among them.
    Word(String),
    /// These units, one after another within a block.
    Phrase(Vec<String>),
    /// An ideograph, Chinese word or stem in the title.
    Title(String),
    /// The same, in the text of links to the page.
    Anchor(String),
}

/// A term that makes a page a likelier result.
#[derive(Debug, Clone)]
pub struct Probe {
    pub term: Term,
    /// What a page with very many of the term scores for it.
    pub weight: f32,
    /// The words of the query that the term stands for, a bit each.
    pub covers: u16,
}

/// Something that must be true of every result.
#[derive(Debug, Clone, PartialEq)]
pub enum Condition {
    Has(Term),
    /// These units, one after another, in the title.
    InTitle(Vec<String>),
    InUrl(Vec<String>),
    /// On this host or below it.
    Site(String),
    Format(String),
    Category(String),
    /// This page, and those that copy it or its original.
    CopyOf(PageId),
    /// Fetched with credentials.
    Private,
    /// From a private address or a local folder: any, or on exactly this host, or below the folder with this URL.
    Internal(Option<String>),
    /// Published within these days since 1970.
    Published(Range<i32>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
}

impl Condition {
    pub fn public() -> Self {
        Self::Not(Box::new(Self::Private))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// Pages that cover every needed word, then the others; each by a rough score.
    Score,
    /// Pages that cover every needed word, newest first.
    Date,
}

#[derive(Debug, Clone)]
pub struct Retrieval {
    pub probes: Vec<Probe>,
    /// The bits that a full match covers. With none, every page that meets the condition is one.
    pub needs: u16,
    pub condition: Option<Condition>,
    pub order: Order,
    /// What the best-linked page adds to its rough score.
    pub authority_weight: f32,
    pub limit: usize,
    /// How many more candidates may come from anchor text alone.
    pub anchor_limit: usize,
    /// Pages that are candidates whatever their words, if they meet the condition.
    pub favourites: Vec<PageId>,
    /// Whether the full matches are to be tallied.
    pub tallies: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Candidates<'a> {
    /// Best first, then those found by anchor text, then the favourites.
    pub pages: Vec<Candidate>,
    /// How many pages cover every needed word with their own text.
    pub full_matches: u64,
    pub tallies: Tallies<'a>,
    /// Whether more pages matched in some way than are listed.
    pub is_cut: bool,
}

/// How many of some pages have each host, category, format and day of publication.
#[derive(Debug, Clone, Default)]
pub struct Tallies<'a> {
    pub hosts: HashMap<&'a str, u32>,
    pub categories: HashMap<&'a str, u32>,
    pub formats: HashMap<Format, u32>,
    pub days: HashMap<i32, u32>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Statistics {
    /// Replaced pages count until a merge drops them, as they do in the numbers of pages per term.
    pub pages: u64,
    pub living_pages: u64,
    /// Units in the average page.
    pub average_length: f32,
    pub has_private_pages: bool,
}
