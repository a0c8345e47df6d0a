//! Chinese words beyond the dictionary: the operator's, and those that were learnt.

use foldhash::HashSet;

use crate::fold::{fold_text, is_ideograph};

#[derive(Debug, Clone, Default)]
pub struct OwnWords {
    words: HashSet<String>,
    /// In characters.
    pub(crate) longest: usize,
}

impl OwnWords {
    /// Other scripts have spaces or connectors, so only runs of ideographs are kept.
    pub fn new<'a>(words: impl IntoIterator<Item = &'a String>) -> Self {
        let folded = words.into_iter().map(|word| fold_text(word.trim()));
        let words: HashSet<_> = folded.filter(|word| word.chars().all(is_ideograph)).collect();
        Self { longest: words.iter().map(|word| word.chars().count()).max().unwrap_or(0), words }
    }

    /// Takes a folded word.
    pub fn contains(&self, word: &str) -> bool {
        self.words.contains(word)
    }
}
