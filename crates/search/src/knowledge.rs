//! All that shapes an answer besides the index.

use std::sync::Arc;

use souluo_index::Snapshot;
use souluo_model::{Habits, PageId, Penalties};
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
        let learnt = habits.words.iter().filter(|word| !rules.rejected_words.contains(*word));
        Self {
            words: OwnWords::new(rules.words.iter().chain(&rules.stop_words).chain(learnt)).into(),
            rules,
            habits,
            today,
        }
    }

    pub(crate) fn is_penalised(&self, page: PageId, url: &str, snapshot: &Snapshot) -> bool {
        let has_penalty =
            snapshot.standings().get(page).is_some_and(|standing| standing.penalties != Penalties::default());
        has_penalty && !self.rules.pardons(page, url)
    }

    /// An analyser that knows the operator's words and the learnt ones.
    pub fn analyzer(&self) -> Analyzer {
        Analyzer::with_words(Arc::clone(&self.words))
    }
}
