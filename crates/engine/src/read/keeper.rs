//! Watches the index under a server, and has it rebuilt when it is damaged or deleted.

use std::sync::{Arc, PoisonError};
use std::time::Duration;

use souluo_index::{Snapshot, Soundness};
use souluo_search::Searcher;

use super::{Library, lock};
use crate::recovery::{Pause, explained};
use crate::{Control, Progress};

const LOOK_EVERY: Duration = Duration::from_millis(500);

impl Library {
    /// Runs until `control` stops it. It reads the whole index once, and after that only what is written to it. The
    /// calling thread keeps a lower priority afterwards.
    pub fn keep_index(&self, control: &Control) {
        crate::engine::yield_to_searches();
        let (mut inspector, mut pause, mut told) = (self.engine.index.inspector(), Pause::default(), None);
        let folder = self.engine.folder.path();
        while !control.is_stopped() {
            std::thread::sleep(LOOK_EVERY);
            let what = match inspector.look(|_| !control.is_stopped()) {
                Soundness::Absent if lock(&self.catalog).revision().is_ok_and(|revision| revision > 0) => {
                    "it is missing".to_owned()
                }
                Soundness::Sound | Soundness::Absent => continue,
                Soundness::Damaged(what) => what,
                Soundness::CutShort(what) => {
                    self.withdraw_index();
                    what
                }
            };
            if told.is_none() {
                control.report(Progress::Warning(&format!("the index is damaged: {what}; rebuilding it")));
            }
            match self.engine.mend_index(control) {
                Ok(()) => {
                    control.report(Progress::Mended);
                    told = None;
                }
                Err(_) if control.is_stopped() => return,
                Err(error) => {
                    let message = format!("the index cannot be rebuilt yet: {}", explained(error, folder));
                    if told.as_ref() != Some(&message) {
                        control.report(Progress::Warning(told.insert(message)));
                    }
                }
            }
            // A disk that damages each new index must not keep the machine rebuilding.
            pause.wait(folder, control);
        }
    }

    /// Lets go of the mapped files. Searches are refused until another index is opened.
    fn withdraw_index(&self) {
        let mut current = self.current.write().unwrap_or_else(PoisonError::into_inner);
        let knowledge = Arc::clone(current.searcher.knowledge());
        current.searcher = Arc::new(Searcher::new(Snapshot::default(), knowledge, 0));
        (current.is_withdrawn, current.learnt_revision) = (true, None);
    }

    /// False while a damaged index is being replaced.
    pub fn can_search(&self) -> bool {
        !self.current().is_withdrawn
    }
}
