//! All that shapes an answer besides the index.

use std::sync::Arc;

use souluo_model::Habits;
use souluo_text::{Analyzer, OwnWords};

use crate::Rules;

#[derive(Debug, Default)]
pub struct Knowledge {
    pub rules: Rules,
    pub habits: Arc<Habits>,
    pub(crate) words: Arc<OwnWords>,
    /// Days since 1970.
    pub today: i32,
}

impl Knowledge {
    pub fn new(rules: Rules, habits: Arc<Habits>, today: i32) -> Self {
        Self { words: OwnWords::new(rules.words.iter().chain(&habits.words)).into(), rules, habits, today }
    }

    /// An analyser that knows the operator's words and the learnt ones.
    pub fn analyzer(&self) -> Analyzer {
        Analyzer::with_words(Arc::clone(&self.words))
    }
}
