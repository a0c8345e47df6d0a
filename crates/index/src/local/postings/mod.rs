//! Keeps postings in a file of each segment, so that they commit and merge with it.

mod file;
mod invert;
mod list;
mod merge;
mod phrase;
mod shelf;

use std::any::Any;

use file::FileWriter;
pub use file::PostingsFile;
use invert::Inverter;
pub use shelf::join as join_shelves;
use tantivy::index::SegmentComponent;
use tantivy::indexer::DocIdMapping;
use tantivy::schema::Schema;
use tantivy::schema::document::ErasedDocument;
use tantivy::{
    DocId, PluginMergeContext, PluginWriter, PluginWriterContext, Segment, SegmentPlugin, SegmentReader, TantivyError,
};

use crate::writer::Queued;

const EXTENSION: &str = "postings";

fn component() -> SegmentComponent {
    SegmentComponent::Custom(EXTENSION.to_owned())
}

fn damaged() -> TantivyError {
    TantivyError::InternalError("a file of postings is damaged".to_owned())
}

pub fn open(reader: &SegmentReader) -> tantivy::Result<PostingsFile> {
    PostingsFile::parse(reader.open_read(component())?.read_bytes()?, reader.max_doc() as usize).ok_or_else(damaged)
}

/// How many of `0..count` are passed, in time that grows with the logarithm of that number.
#[inline]
fn gallop(count: usize, is_passed: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut step) = (0, 1);
    while low + step <= count && is_passed(low + step - 1) {
        (low, step) = (low + step, 2 * step);
    }
    while step > 1 {
        step /= 2;
        low += if low + step <= count && is_passed(low + step - 1) { step } else { 0 };
    }
    low
}

pub struct PostingsPlugin;

impl SegmentPlugin for PostingsPlugin {
    fn extensions(&self) -> &[&str] {
        &[EXTENSION]
    }

    fn create_writer(&self, _: &PluginWriterContext) -> tantivy::Result<Box<dyn PluginWriter>> {
        Ok(Box::new(Inverter::new()))
    }

    fn merge(&self, context: PluginMergeContext) -> tantivy::Result<()> {
        merge::merge(context.readers, FileWriter::new(context.target_segment.open_write(component())?))
    }
}

impl PluginWriter for Inverter {
    fn add_document(&mut self, _: DocId, document: &dyn ErasedDocument, _: &Schema) -> tantivy::Result<()> {
        let queued: &Queued = document.as_any().downcast_ref().ok_or_else(damaged)?;
        Ok(self.add(&queued.entry.terms, queued.weight())?)
    }

    fn serialize(self: Box<Self>, segment: &Segment, _: Option<&DocIdMapping>) -> tantivy::Result<()> {
        Ok(self.write(FileWriter::new(segment.open_write(component())?))?)
    }

    fn mem_usage(&self) -> usize {
        self.bytes()
    }

    fn as_any(&self) -> &dyn Any {
        self
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self
    }
}
