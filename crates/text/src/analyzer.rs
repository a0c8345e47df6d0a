//! The one analyser for pages and queries: units, grouped into words.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use jieba_rs::Jieba;

use crate::lexicon::{Lexicon, Spelling};
use crate::own_words::OwnWords;
use crate::units::{Gap, UnitKind, units};

static SEGMENTER: LazyLock<Jieba> = LazyLock::new(Jieba::new);

/// Takes a folded word.
pub fn is_dictionary_word(word: &str) -> bool {
    SEGMENTER.has_word(word)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Symbol {
    Ideograph(char),
    /// A number for [`Analysis::spelling`].
    Spelled(u32),
}

/// A unit, folded and placed in its word.
#[derive(Debug, Clone, Copy)]
pub struct Token {
    /// Byte offsets into the text as written.
    pub start: u32,
    pub end: u32,
    pub symbol: Symbol,
    pub gap: Gap,
}

/// Keeps its buffers and stems from one text to the next, so give each thread its own.
#[derive(Default)]
pub struct Analyzer {
    lexicon: Lexicon,
    tokens: Vec<Token>,
    chinese_words: Vec<Range<usize>>,
    run: String,
    own_words: Option<Arc<OwnWords>>,
}

pub struct Analysis<'a> {
    pub tokens: &'a [Token],
    /// The tokens of each Chinese word of several characters, and of the shorter words within it.
    pub chinese_words: &'a [Range<usize>],
    spellings: &'a [Spelling],
}

impl Analyzer {
    pub fn with_words(words: Arc<OwnWords>) -> Self {
        Self { own_words: Some(words).filter(|words| words.longest > 1), ..Self::default() }
    }

    /// `text` must be shorter than 4 GB.
    pub fn analyze(&mut self, text: &str) -> Analysis<'_> {
        self.lexicon.make_room();
        self.tokens.clear();
        self.chinese_words.clear();
        let mut run_start = 0;
        for unit in units(text) {
            if unit.gap != Gap::None {
                self.segment_run(run_start);
                run_start = self.tokens.len();
            }
            let symbol = match unit.kind {
                UnitKind::Ideograph(character) => {
                    self.run.push(character);
                    Symbol::Ideograph(character)
                }
                _ => Symbol::Spelled(self.lexicon.number(text, unit.start..unit.end)),
            };
            self.tokens.push(Token { start: unit.start as u32, end: unit.end as u32, symbol, gap: unit.gap });
        }
        self.segment_run(run_start);
        Analysis { tokens: &self.tokens, chinese_words: &self.chinese_words, spellings: self.lexicon.spellings() }
    }

    /// The words of `text` as typed, with each punctuation mark as a word of its own.
    pub fn segment<'t>(&mut self, text: &'t str) -> Vec<&'t str> {
        let analysis = self.analyze(text);
        let mut words = Vec::new();
        let mut done = 0;
        for word in analysis.words() {
            let (start, end) = (analysis.tokens[word.start].start as usize, analysis.tokens[word.end - 1].end as usize);
            push_marks(&text[done..start], &mut words);
            words.push(&text[start..end]);
            done = end;
        }
        push_marks(&text[done..], &mut words);
        words
    }

    /// Marks the words in the run of ideographs that began at token `first`.
    #[inline]
    fn segment_run(&mut self, first: usize) {
        if self.tokens.len() > first + 1 {
            self.mark_words(first);
            self.mark_own_words(first);
        }
        self.run.clear();
    }

    /// Joins the pieces of each own word, unless that would cut a word of the dictionary: 和服 stays out of 和服务.
    fn mark_own_words(&mut self, first: usize) {
        let Some(own) = &self.own_words else { return };
        let (tokens, characters) = (&mut self.tokens[first..], self.run.chars().collect::<Vec<_>>());
        let text = |span: Range<usize>| characters[span].iter().collect::<String>();
        let mut start = 0;
        while start < tokens.len() {
            let is_gap = |at: usize, least| at == 0 || tokens.get(at).is_none_or(|token| token.gap >= least);
            let word_around = |at| {
                (0..at).rfind(|&at| is_gap(at, Gap::Word)).unwrap_or(0)
                    ..(at..).find(|&at| is_gap(at, Gap::Word)).unwrap_or(at)
            };
            let may_cut = |at| is_gap(at, Gap::Word) || !is_dictionary_word(&text(word_around(at)));
            let mut ends = start + 2..=tokens.len().min(start + own.longest);
            let Some(end) = ends.rfind(|&end| own.contains(&text(start..end)) && may_cut(start) && may_cut(end)) else {
                start += 1;
                continue;
            };
            for (at, token) in tokens.iter_mut().enumerate().take(end + 1).skip(start) {
                token.gap = if at == start || at == end { token.gap.max(Gap::Word) } else { token.gap.min(Gap::Seam) };
            }
            start = end;
        }
    }

    fn mark_words(&mut self, first: usize) {
        let tokens = &mut self.tokens[first..];
        // The segmenter lists the words within a word just before that word.
        let mut whole_start = tokens.len();
        for word in SEGMENTER.cut_for_search(&self.run, true).into_iter().rev() {
            let is_whole = word.end <= whole_start;
            if is_whole {
                whole_start = word.start;
            }
            for edge in [word.start, word.end] {
                if let Some(token) = tokens.get_mut(edge) {
                    token.gap = token.gap.max(if is_whole { Gap::Word } else { Gap::Seam });
                }
            }
            if word.end - word.start > 1 {
                self.chinese_words.push(first + word.start..first + word.end);
            }
        }
    }
}

/// A repeated mark, as in `……`, is one.
fn push_marks<'t>(between: &'t str, words: &mut Vec<&'t str>) {
    let mut rest = between.trim_start();
    while let Some(mark) = rest.chars().next() {
        let after = rest.trim_start_matches(mark);
        words.push(&rest[..rest.len() - after.len()]);
        rest = after.trim_start();
    }
}

impl Analysis<'_> {
    #[inline]
    pub fn spelling(&self, number: u32) -> &Spelling {
        &self.spellings[number as usize]
    }

    /// Every number of a spelling is below this.
    pub fn spelling_count(&self) -> usize {
        self.spellings.len()
    }

    /// The tokens of each word, in order and without overlap.
    pub fn words(&self) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        self.tokens.chunk_by(|_, next| next.gap < Gap::Word).map(move |word| {
            start += word.len();
            start - word.len()..start
        })
    }

    /// Where these tokens are in the text as written.
    pub fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].start as usize..self.tokens[tokens.end - 1].end as usize
    }

    /// Appends the token's folded form.
    #[inline]
    fn push_form(&self, token: &Token, out: &mut String) {
        match token.symbol {
            Symbol::Ideograph(character) => out.push(character),
            Symbol::Spelled(number) => out.push_str(&self.spelling(number).form),
        }
    }

    /// The same for any two texts that differ only in script, spacing or inflection.
    pub fn stems(&self, tokens: Range<usize>) -> String {
        let stem = |token: &Token| match token.symbol {
            Symbol::Ideograph(character) => format!("{character} "),
            Symbol::Spelled(number) => format!("{} ", self.spelling(number).stem),
        };
        self.tokens[tokens].iter().map(stem).collect()
    }

    /// The folded forms of these tokens, run together.
    pub fn form(&self, tokens: Range<usize>) -> String {
        let mut form = String::new();
        self.tokens[tokens].iter().for_each(|token| self.push_form(token, &mut form));
        form
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn segment(text: &str) -> String {
        Analyzer::default().segment(text).join(" ")
    }

    #[test]
    fn segments_both_scripts_as_typed() {
        assert_eq!(segment("研究生命的起源，用pg_dump 3.11……"), "研究 生命 的 起源 ， 用 pg_dump 3.11 ……");
        assert_eq!(segment("圖書館開放時間"), "圖書館 開放 時間");
    }

    #[test]
    fn statistics_find_words_that_the_dictionary_lacks() {
        assert_eq!(segment("他来到了杭研大厦"), "他 来到 了 杭研 大厦");
    }

    #[test]
    fn a_long_word_holds_its_shorter_ones() {
        let mut analyzer = Analyzer::default();
        let analysis = analyzer.analyze("研究生院");
        let words: Vec<_> = analysis.chinese_words.iter().map(|word| analysis.form(word.clone())).collect();
        assert_eq!(words, ["研究生院", "研究生", "研究"]);
        assert_eq!(analysis.words().count(), 1);
    }

    #[test]
    fn own_words_are_whole_unless_they_cut_a_known_word() {
        let mut analyzer = Analyzer::with_words(OwnWords::new(&["顯眼包".to_owned(), "和服".to_owned()]).into());
        assert_eq!(analyzer.segment("他是显眼包吗，产品和服务").join(" "), "他 是 显眼包 吗 ， 产品 和 服务");
    }

    #[test]
    fn english_is_stemmed_and_keeps_its_form() {
        let mut analyzer = Analyzer::default();
        let analysis = analyzer.analyze("ＲUNNING");
        let Symbol::Spelled(number) = analysis.tokens[0].symbol else { panic!("not spelled") };
        let spelling = analysis.spelling(number);
        assert_eq!((&*spelling.form, &*spelling.stem), ("running", "run"));
    }

    proptest! {
        #![proptest_config(souluo_testkit::seeded(500))]

        #[test]
        fn segmenting_loses_nothing_but_spaces(text in "[研究生命圖書館的𠮷あ한a-c1-3_.，。 ]{0,30}|\\PC{0,30}") {
            let kept: String = text.split_whitespace().collect();
            prop_assert_eq!(Analyzer::default().segment(&text).concat(), kept);
        }
    }
}
