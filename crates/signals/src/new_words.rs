//! Finds words that the dictionary lacks: pieces that keep together, among neighbours that vary.

use foldhash::{HashMap, HashSet};
use souluo_text::{is_dictionary_word, is_filler, is_stop_word};

const LONGEST_WORD: usize = 4;
const LEAST_USES: usize = 8;
const LEAST_PAGES: usize = 3;
/// Distinct neighbours that a word has on each side.
const LEAST_VARIETY: usize = 4;
/// The share of its commonest piece's uses that lie within the word.
const LEAST_COHESION: f32 = 0.3;

/// Particles and pointers, which keep to a word without being part of it.
const NO_EDGES: [char; 9] = ['的', '此', '本', '该', '这', '那', '各', '每', '等'];

/// Up to four ideographs of 16 bits, the last one lowest. 0 stands for anything else.
type Piece = u64;

fn length(piece: Piece) -> usize {
    LONGEST_WORD - piece.leading_zeros() as usize / 16
}

fn text(piece: Piece) -> String {
    (0..length(piece)).rev().filter_map(|at| char::from_u32((piece >> (16 * at)) as u16 as u32)).collect()
}

/// The words of some pages as they were cut, one after another.
#[derive(Default)]
pub struct WordFinder {
    pieces: Vec<Piece>,
    page_starts: Vec<usize>,
}

impl WordFinder {
    /// Takes each unit, if it is a common ideograph, with the gap before it.
    pub fn add_page(&mut self, units: impl Iterator<Item = (Option<char>, souluo_text::Gap)>) {
        use souluo_text::Gap;
        self.page_starts.push(self.pieces.len());
        for (ideograph, gap) in units {
            let code = ideograph.and_then(|character| u16::try_from(character).ok()).map(Piece::from);
            match (self.pieces.last_mut(), code) {
                (Some(last), Some(code)) if gap < Gap::Word => {
                    *last = if (1..LONGEST_WORD).contains(&length(*last)) { *last << 16 | code } else { 0 }
                }
                (Some(0), None) => {}
                (_, None) => self.pieces.push(0),
                (_, Some(code)) if gap > Gap::Word => self.pieces.extend([0, code]),
                (_, Some(code)) => self.pieces.push(code),
            }
        }
        self.pieces.push(0);
    }

    pub fn words(&self) -> Vec<String> {
        // Each candidate has a lone character among its pieces: two whole words in a row are a phrase.
        let mut uses: Vec<(Piece, u32, u8)> = Vec::new();
        for (start, &first) in self.pieces.iter().enumerate().filter(|(_, piece)| **piece != 0) {
            let (mut joined, mut has_lone) = (first, length(first) == 1);
            for (count, &next) in (2..).zip(&self.pieces[start + 1..]) {
                if next == 0 || length(joined) + length(next) > LONGEST_WORD {
                    break;
                }
                (joined, has_lone) = (joined << (16 * length(next)) | next, has_lone || length(next) == 1);
                uses.extend(has_lone.then_some((joined, start as u32, count)));
            }
        }
        uses.sort_unstable();
        let mut counts = HashMap::<_, usize>::default();
        self.pieces.iter().for_each(|&piece| *counts.entry(piece).or_default() += 1);
        let frequent = uses.chunk_by(|a, b| a.0 == b.0).filter(|uses| uses.len() >= LEAST_USES);
        let words: Vec<_> = frequent.filter(|uses| self.is_word(uses, &counts)).map(|uses| text(uses[0].0)).collect();
        let is_known = |half: &str| is_dictionary_word(half) || words.iter().any(|word| word == half);
        let is_phrase = |word: &str| {
            word.char_indices()
                .nth(2)
                .is_some_and(|(at, _)| word.len() == 2 * at && is_known(&word[..at]) && is_known(&word[at..]))
        };
        words
            .iter()
            .filter(|word| !is_phrase(word) && !word.starts_with(NO_EDGES) && !word.ends_with(NO_EDGES))
            .cloned()
            .collect()
    }

    fn is_word(&self, uses: &[(Piece, u32, u8)], counts: &HashMap<Piece, usize>) -> bool {
        let spans = || uses.iter().map(|&(_, start, count)| start as usize..start as usize + usize::from(count));
        let parts = &self.pieces[spans().next().unwrap_or_default()];
        let holds_together = parts.iter().all(|part| uses.len() as f32 >= LEAST_COHESION * counts[part] as f32);
        let distinct = |of: &dyn Fn(std::ops::Range<usize>) -> u64| spans().map(of).collect::<HashSet<_>>().len();
        holds_together
            && !parts.iter().map(|&part| text(part)).any(|part| is_stop_word(&part) || is_filler(&part))
            && distinct(&|span| self.page_starts.partition_point(|&start| start <= span.start) as u64) >= LEAST_PAGES
            && distinct(&|span| self.pieces[span.start.saturating_sub(1)]) >= LEAST_VARIETY
            && distinct(&|span| self.pieces[span.end]) >= LEAST_VARIETY
    }
}

#[cfg(test)]
mod tests {
    use souluo_text::{Analyzer, Symbol};

    use super::*;

    #[test]
    fn finds_pieces_that_keep_together_among_varied_neighbours() {
        let (mut finder, mut analyzer) = (WordFinder::default(), Analyzer::default());
        for before in ["喜欢", "认识", "讨厌", "成为"] {
            for after in ["走红", "出现", "回来", "表演"] {
                let page = format!("大家{before}显眼包{after}，学校食堂门口卖煎饼啦。");
                let ideograph = |symbol| if let Symbol::Ideograph(character) = symbol { Some(character) } else { None };
                finder
                    .add_page(analyzer.analyze(&page).tokens.iter().map(|token| (ideograph(token.symbol), token.gap)));
            }
        }
        assert_eq!(finder.words(), ["显眼包"]);
    }
}
