//! What visitors' searches and clicks have taught, and the words that the dictionary lacked.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Queries and words are folded. Nothing here comes from one visitor alone.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Habits {
    /// Per query, page ids with their appeal: from -1, shunned, to 1, preferred.
    pub appeal: BTreeMap<String, Vec<(u64, f32)>>,
    /// Queries that several visitors made, with the number of those visitors.
    pub popular: BTreeMap<String, u32>,
    /// Per word, the most popular queries that hold it.
    pub related: BTreeMap<String, Vec<String>>,
    pub words: Vec<String>,
}
