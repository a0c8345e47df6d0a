//! Rewrites the segments that hold deleted entries, so that nothing of those stays on disk.

use tantivy::IndexWriter;
use tantivy::indexer::{IndexWriterOptions, NoMergePolicy};

use super::Generation;
use crate::Result;

impl Generation {
    /// No [`crate::Writer`] may be open. It also deletes what an interrupted rebuild has left.
    pub fn purge(&self) -> Result<()> {
        let options = IndexWriterOptions::builder().num_worker_threads(1).num_merge_threads(1).build();
        let mut writer: IndexWriter = self.index.writer_with_options(options)?;
        writer.set_merge_policy(Box::new(NoMergePolicy));
        // Only their ids are kept: a segment's files stay for as long as its description does.
        let segments = self.index.searchable_segment_metas()?.into_iter();
        for segment in segments.filter(|meta| meta.has_deletes()).map(|meta| meta.id()).collect::<Vec<_>>() {
            writer.merge(&[segment]).wait()?;
        }
        writer.garbage_collect_files().wait()?;
        writer.wait_merging_threads()?;
        self.make_current()
    }
}
