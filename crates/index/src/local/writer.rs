//! Carries out a writer's commands on tantivy.

use tantivy::IndexWriter;
use tantivy::indexer::IndexWriterOptions;
use tantivy::schema::Field;

use super::Generation;
use super::generation::KEY_FIELD;
use super::merging::Merging;
use crate::writer::{Destination, Queued};
use crate::{Key, Result};

/// Postings that one thread gathers before it writes a segment, in a bulk load. Otherwise it gathers a fifth of that: a
/// crawl commits every few seconds anyway, and memory costs most when it is first touched.
const SEGMENT_BYTES: usize = 224 << 20;
const BULK_FACTOR: usize = 5;

impl Queued {
    /// How many times its postings count towards the size of a segment.
    pub(super) fn weight(&self) -> usize {
        if self.is_bulk { 1 } else { BULK_FACTOR }
    }
}

impl tantivy::Document for Queued {
    type Value<'a> = &'a str;
    type FieldsValuesIter<'a> = std::iter::Once<(Field, &'a str)>;

    fn iter_fields_and_values(&self) -> Self::FieldsValuesIter<'_> {
        std::iter::once((KEY_FIELD, self.key.as_str()))
    }
}

impl Generation {
    pub fn destination(&self) -> Result<IndexWriter<Queued>> {
        // Reading and analysing pages takes about five times the time of indexing them.
        let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(4).min(8));
        let options = IndexWriterOptions::builder().memory_budget_per_thread(SEGMENT_BYTES).num_worker_threads(threads);
        let writer = self.index.writer_with_options(options.num_merge_threads(threads).build())?;
        writer.set_merge_policy(Box::new(Merging::new(self.path())));
        // A commit that was cut off leaves files of deletions, and doing it again would make ones of the same names.
        writer.garbage_collect_files().wait()?;
        // tantivy gives its first operation the number of the last commit. A merge that an earlier writer has left undone
        // would take a deletion with that number for committed, and lose it. An empty batch uses the number up.
        writer.run([])?;
        Ok(writer)
    }
}

/// With one writer, the order of the commands decides, and revisions are not needed.
impl Destination for IndexWriter<Queued> {
    fn add(&mut self, queued: Queued, _: u64) -> Result<()> {
        Ok(self.add_document(queued).map(drop)?)
    }

    fn delete(&mut self, key: Key, _: u64) -> Result<()> {
        self.delete_term(tantivy::Term::from_field_text(KEY_FIELD, &key.term()));
        Ok(())
    }

    fn commit(&mut self, revision: u64) -> Result<()> {
        let mut commit = self.prepare_commit()?;
        commit.set_payload(&revision.to_string());
        Ok(commit.commit().map(drop)?)
    }

    fn close(self) -> Result<()> {
        Ok(self.wait_merging_threads()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_first_deletion_comes_after_the_last_commit() {
        let folder = tempfile::tempdir().unwrap();
        let generation = Generation::create(folder.path()).unwrap();
        Destination::commit(&mut generation.destination().unwrap(), 1).unwrap();
        let deleted = generation.destination().unwrap().delete_term(tantivy::Term::from_field_text(KEY_FIELD, "any"));
        assert!(deleted > generation.index.load_metas().unwrap().opstamp);
    }
}
