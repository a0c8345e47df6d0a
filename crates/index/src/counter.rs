//! Counts the terms of one entry, on the thread that analysed it, so that the index has little left to do.

use std::cell::RefCell;

use souluo_text::{Analysis, Gap, Symbol, Token};

use crate::terms::{Grade, List, Name, SPELT_OUT, Shelf, TermKey};

#[derive(Default)]
pub struct Terms {
    /// A term may stand here several times. Its counts then add up.
    pub graded: Vec<(TermKey, Grade)>,
    /// Each pair, with the position of its first unit.
    pub pairs: Vec<(TermKey, u32)>,
    /// Every position is below this.
    pub span: u32,
    pub units: u32,
    /// The terms of the title stand together in `graded`.
    pub title_start: usize,
    pub title_terms: u32,
    /// The terms for shelves whose keys do not spell them out, each with where its text ends in `texts`.
    shelved: Vec<(TermKey, Shelf, u32)>,
    texts: String,
}

impl Terms {
    pub fn shelved(&self) -> impl Iterator<Item = (TermKey, Shelf, &str)> {
        let mut start = 0;
        self.shelved.iter().map(move |&(key, shelf, end)| {
            (key, shelf, &self.texts[std::mem::replace(&mut start, end as usize)..end as usize])
        })
    }

    pub fn bytes(&self) -> usize {
        16 * (self.graded.capacity() + self.pairs.capacity() + self.shelved.capacity()) + self.texts.capacity()
    }
}

thread_local! {
    /// How often a text has each common ideograph, and then each of the analyser's spellings. All zero between uses.
    static UNIT_COUNTS: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

pub struct Counter {
    terms: Terms,
    /// Of a term that the page has once.
    once: Grade,
}

impl Counter {
    pub fn new(units: usize) -> Self {
        let (pairs, graded) = (Vec::with_capacity(units + 64), Vec::with_capacity(128 + units.min(1500)));
        let units = units as u32;
        Self { terms: Terms { pairs, graded, units, ..Terms::default() }, once: Grade::of_length(List::Units, units) }
    }

    #[inline]
    pub fn count(&mut self, list: List, name: Name, times: u32) {
        self.terms.graded.push((list.key(name), self.once.times(times)));
    }

    /// Keeps the text of the term that was counted last, if its key does not.
    #[inline]
    fn shelve<T: AsRef<str>>(&mut self, shelf: Shelf, text: impl FnOnce() -> T) {
        if let Some(&(key, _)) = self.terms.graded.last().filter(|(key, _)| !key.is_spelt_out()) {
            self.terms.texts += text().as_ref();
            self.terms.shelved.push((key, shelf, self.terms.texts.len() as u32));
        }
    }

    pub fn add_tag(&mut self, tag: &str, shelf: Option<Shelf>) {
        self.count(List::Tags, Name::of(tag), 1);
        if let Some(shelf) = shelf {
            self.shelve(shelf, || tag);
        }
    }

    /// The units of a title or a URL.
    pub fn add_short_run(&mut self, list: List, analysis: &Analysis, tokens: &[Token]) {
        tokens.iter().for_each(|token| self.count(list, Name::of_unit(analysis, token.symbol), 1));
        self.add_pairs(list, analysis, tokens);
    }

    /// The units, pairs, stems and Chinese words of the whole text.
    pub fn add_text(&mut self, analysis: &Analysis) {
        self.add_pairs(List::Units, analysis, analysis.tokens);
        // Taken, so that a panic leaves no counts behind.
        let mut counts = UNIT_COUNTS.take();
        counts.resize(counts.len().max(SPELT_OUT.len() + analysis.spelling_count()), 0);
        let place = |symbol| match symbol {
            Symbol::Ideograph(character) => {
                Some(character as usize).filter(|code| SPELT_OUT.contains(code)).map(|code| code - SPELT_OUT.start)
            }
            Symbol::Spelled(number) => Some(SPELT_OUT.len() + number as usize),
        };
        // Whether a unit is new cannot be foreseen, so no branch depends on it.
        let (mut distinct, mut found) = (vec![Symbol::Spelled(0); analysis.tokens.len()], 0);
        for token in analysis.tokens {
            distinct[found] = token.symbol;
            found += place(token.symbol).map_or(1, |place| {
                counts[place] += 1;
                usize::from(counts[place] == 1)
            });
        }
        for &symbol in &distinct[..found] {
            self.add_unit(analysis, symbol, place(symbol).map_or(1, |place| std::mem::take(&mut counts[place])));
        }
        UNIT_COUNTS.set(counts);
        for word in analysis.chinese_words {
            self.count(List::Words, Name::of_word(analysis, word.clone()), 1);
            self.shelve(Shelf::Chinese, || analysis.form(word.clone()));
        }
    }

    #[inline]
    fn add_unit(&mut self, analysis: &Analysis, symbol: Symbol, times: u32) {
        self.count(List::Units, Name::of_unit(analysis, symbol), times);
        match symbol {
            Symbol::Ideograph(character) => self.shelve(Shelf::Chinese, || character.to_string()),
            Symbol::Spelled(number) => {
                let spelling = analysis.spelling(number);
                if !spelling.form.starts_with(|first: char| first.is_ascii_digit()) {
                    self.shelve(Shelf::Letters, || &spelling.form);
                }
                if !spelling.is_stop_word {
                    self.count(List::Words, Name::hashed(spelling.stem_hash), times);
                }
            }
        }
    }

    fn add_pairs(&mut self, list: List, analysis: &Analysis, tokens: &[Token]) {
        let (mut position, mut previous) = (0, None);
        for token in tokens {
            let unit = Name::of_unit(analysis, token.symbol);
            match previous.replace(unit).filter(|_| token.gap != Gap::Line) {
                Some(previous) => self.terms.pairs.push((list.pair(previous, unit), position - 1)),
                // A skipped position keeps a phrase from joining the pairs of two lines.
                None => position += 1,
            }
            position += 1;
        }
        self.terms.span = self.terms.span.max(position);
    }

    /// The terms of the first `title_units`, and as a front page's those of the first `name_units`.
    pub fn add_title(&mut self, analysis: &Analysis, title_units: usize, name_units: usize) {
        let first = self.terms.graded.len();
        for term in short_terms(analysis, title_units) {
            self.count(List::TitleTerms, term.name(analysis), 1);
            if term.is_chinese(analysis) {
                self.shelve(Shelf::ChineseOfTitles, || term.text(analysis));
            }
        }
        for term in short_terms(analysis, name_units) {
            self.count(List::TitleTerms, Name::of(&crate::front_page_term(&term.text(analysis))), 1);
        }
        self.terms.title_start = first;
        self.terms.title_terms = (self.terms.graded.len() - first) as u32;
        let once = Grade::of_length(List::TitleTerms, self.terms.title_terms);
        self.terms.graded[first..].iter_mut().for_each(|(_, grade)| *grade = once);
    }

    pub fn add_anchor(&mut self, analysis: &Analysis, times: u32) {
        short_terms(analysis, analysis.tokens.len())
            .for_each(|term| self.count(List::AnchorTerms, term.name(analysis), times));
    }

    pub fn finish(self) -> Terms {
        self.terms
    }
}

/// A stem, an ideograph or a Chinese word, by its tokens.
struct ShortTerm(std::ops::Range<usize>);

/// The terms of a title or an anchor, which ends before token `end`.
fn short_terms<'a>(analysis: &'a Analysis, end: usize) -> impl Iterator<Item = ShortTerm> + 'a {
    let words = analysis.chinese_words.iter().filter(move |word| word.end <= end).cloned();
    (0..end).map(|at| at..at + 1).chain(words).map(ShortTerm)
}

impl ShortTerm {
    fn is_chinese(&self, analysis: &Analysis) -> bool {
        matches!(analysis.tokens[self.0.start].symbol, Symbol::Ideograph(_))
    }

    fn name(&self, analysis: &Analysis) -> Name {
        match analysis.tokens[self.0.start].symbol {
            Symbol::Spelled(number) => Name::hashed(analysis.spelling(number).stem_hash),
            Symbol::Ideograph(_) => Name::of_word(analysis, self.0.clone()),
        }
    }

    fn text(&self, analysis: &Analysis) -> String {
        match analysis.tokens[self.0.start].symbol {
            Symbol::Spelled(number) => analysis.spelling(number).stem.to_string(),
            Symbol::Ideograph(_) => analysis.form(self.0.clone()),
        }
    }
}
