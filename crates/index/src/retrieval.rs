//! What `search` asks of an index, in words that any back end can answer.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;
use souluo_model::{Format, PageId, Standings};

use crate::Record;
use crate::entry::{PRIVATE_TAG, category_tag, format_tag, internal_tag, site_tag};
use crate::record::NO_DAY;
use crate::terms::List;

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

impl Term {
    pub(crate) fn parts(&self) -> (List, &[String]) {
        match self {
            Self::Unit(text) => (List::Units, std::slice::from_ref(text)),
            Self::Word(text) => (List::Words, std::slice::from_ref(text)),
            Self::Title(text) => (List::TitleTerms, std::slice::from_ref(text)),
            Self::Anchor(text) => (List::AnchorTerms, std::slice::from_ref(text)),
            Self::Phrase(units) => (List::Units, units),
        }
    }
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
    Among(Vec<PageId>),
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

    #[inline]
    pub(crate) fn test(&self, standings: &Standings) -> Test<'_> {
        let tag = |tag| Test::Run(List::Tags, vec![tag].into());
        match self {
            Self::Has(term) => Test::Run(term.parts().0, term.parts().1.into()),
            Self::InTitle(units) => Test::Run(List::TitleUnits, units.into()),
            Self::InUrl(units) => Test::Run(List::UrlUnits, units.into()),
            Self::Site(host) => tag(site_tag(host)),
            Self::Format(format) => tag(format_tag(format)),
            Self::Category(category) => tag(category_tag(category)),
            Self::Private => tag(PRIVATE_TAG.to_owned()),
            Self::Internal(place) => tag(internal_tag(place.as_deref())),
            Self::CopyOf(page) => {
                let original = standings.get(*page).map_or(*page, |standing| standing.original);
                let group = standings.iter().filter(|standing| standing.original == original);
                Test::Among(group.map(|standing| standing.page).chain([*page]).collect())
            }
            Self::Among(pages) => Test::Among(pages.clone()),
            Self::Published(days) => Test::Days(days.start.max(NO_DAY + 1)..days.end),
            Self::All(parts) => Test::All(parts),
            Self::Any(parts) => Test::Any(parts),
            Self::Not(part) => Test::Not(part),
        }
    }
}

/// What a condition comes down to in any back end.
pub(crate) enum Test<'a> {
    /// These terms, one after another.
    Run(List, Cow<'a, [String]>),
    Among(Vec<PageId>),
    Days(Range<i32>),
    All(&'a [Condition]),
    Any(&'a [Condition]),
    Not(&'a Condition),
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

/// A page of one snapshot.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Candidate {
    pub page: PageId,
    pub(crate) segment: usize,
    pub(crate) doc: u32,
}

/// What names a page. OpenSearch sends it without the whole record.
#[derive(Debug, Clone)]
pub struct Heading<'a> {
    pub page: PageId,
    pub url: Cow<'a, str>,
    pub title: Cow<'a, str>,
    pub is_internal: bool,
}

impl<'a> Heading<'a> {
    pub(crate) fn of(record: Record<'a>) -> Self {
        Self {
            page: record.page,
            url: record.url().into(),
            title: record.title().into(),
            is_internal: record.is_internal,
        }
    }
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
