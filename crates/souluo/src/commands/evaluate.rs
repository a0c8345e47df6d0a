//! `eval`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{print, print_json};
use crate::console;

pub fn evaluate(data: &Path, folder: &Path, rankings: &[PathBuf], json: bool) -> Result<()> {
    let evaluations = souluo_engine::evaluate(data, folder, rankings, &console::quiet_control())?;
    console::clear();
    if let Some(first) = evaluations.first().filter(|first| first.unindexed > 0) {
        console::log(&format!("warning: the index lacks {}", console::count(first.unindexed as u64, "judged page")));
    }
    if json {
        return evaluations.iter().try_for_each(print_json);
    }
    print("nDCG@10  MRR@10  Recall@100  Ranking")?;
    for each in evaluations {
        let name = each.ranking.map_or_else(
            || format!("current (queries: {})", each.queries),
            |file| format!("{}: {} better, {} worse", file.display(), each.better, each.worse),
        );
        print(&format!("{:<7.4}  {:<6.4}  {:<10.4}  {name}", each.ndcg, each.reciprocal_rank, each.recall))?;
    }
    Ok(())
}
