//! A writer among others, on a cluster's catalog.

use souluo_store::{Catalog, Turn};

use super::Writer;
use crate::{Control, Progress, Result};

/// Returns at once outside a cluster.
pub fn wait_for_turn(catalog: &Catalog, turn: Turn, control: &Control) -> Result<()> {
    let mut has_said_so = false;
    while !catalog.try_take_turn(turn)? {
        if !std::mem::replace(&mut has_said_so, true) {
            control.report(Progress::AwaitingTurn);
        }
        control.check()?;
    }
    Ok(())
}

impl Writer {
    /// Commits, and lets whoever waits go first.
    pub fn take_turn(&mut self, turn: Turn, control: &Control) -> Result<()> {
        self.commit()?;
        wait_for_turn(&self.catalog, turn, control)?;
        self.compactor.follow(&self.catalog)?;
        if turn == Turn::Alone {
            self.committed = self.catalog.revision()?;
            self.index_abandoned(control)?;
        }
        Ok(())
    }

    /// Tells the catalog which batches the index has, within the open transaction.
    pub(super) fn mark_indexed(&mut self, revision: u64) -> Result<()> {
        if self.catalog.is_shared() && self.marked < revision {
            self.marked = revision;
            self.catalog.mark_indexed(revision)?;
        }
        Ok(())
    }
}
