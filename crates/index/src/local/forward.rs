//! Keeps forward records in a file of each segment, so that they commit and merge with the postings.
//!
//! tantivy's document store would copy a record on every read; this file is read in place. It holds the records, where
//! each ends, the columns, and the documents in order of page id (pages, then anchors).

use std::any::Any;
use std::io::{self, Write};

use souluo_model::PageId;
use tantivy::directory::{OwnedBytes, TerminatingWrite, WritePtr};
use tantivy::index::SegmentComponent;
use tantivy::indexer::DocIdMapping;
use tantivy::schema::Schema;
use tantivy::schema::document::ErasedDocument;
use tantivy::{
    DocId, PluginMergeContext, PluginWriter, PluginWriterContext, Segment, SegmentPlugin, SegmentReader, TantivyError,
};

use super::columns::{Columns, ColumnsWriter, cell, take_last_part, write_part};
use crate::writer::Queued;
use crate::{Key, Record};

const EXTENSION: &str = "forward";
/// About what a writer holds in memory: a key, an end and a cell of each column.
const BYTES_PER_DOCUMENT: usize = 48;

pub fn component() -> SegmentComponent {
    SegmentComponent::Custom(EXTENSION.to_owned())
}

fn damaged() -> TantivyError {
    TantivyError::InternalError("a file of forward records is damaged".to_owned())
}

pub struct ForwardPlugin;

impl SegmentPlugin for ForwardPlugin {
    fn extensions(&self) -> &[&str] {
        &[EXTENSION]
    }

    fn create_writer(&self, context: &PluginWriterContext) -> tantivy::Result<Box<dyn PluginWriter>> {
        Ok(Box::new(ForwardWriter::create(context.segment)?))
    }

    /// The index is not sorted, so a merged segment holds the living documents of each source in turn.
    fn merge(&self, context: PluginMergeContext) -> tantivy::Result<()> {
        let mut writer = ForwardWriter::create(context.target_segment)?;
        for reader in context.readers {
            let mut docs = reader.doc_ids_alive().peekable();
            while docs.peek().is_some() {
                let (file, start) = (ForwardFile::open(reader)?, writer.written);
                while writer.written - start < super::merging::REMAP_BYTES
                    && let Some(doc) = docs.next()
                {
                    writer.push(file.columns.key(doc), file.bytes(doc).ok_or_else(damaged)?)?;
                }
            }
        }
        Ok(writer.finish()?)
    }
}

struct ForwardWriter {
    output: WritePtr,
    written: u64,
    ends: Vec<u8>,
    columns: ColumnsWriter,
    keys: Vec<(bool, PageId, DocId)>,
}

impl ForwardWriter {
    fn create(segment: &Segment) -> tantivy::Result<Self> {
        Ok(Self {
            output: segment.open_write(component())?,
            written: 0,
            ends: Vec::new(),
            columns: ColumnsWriter::default(),
            keys: Vec::new(),
        })
    }

    fn push(&mut self, key: Key, record: &[u8]) -> tantivy::Result<()> {
        let parsed = Record::parse(record).ok_or_else(damaged)?;
        let is_anchors = matches!(key, Key::Anchors(_));
        self.columns.push(key, &parsed);
        self.keys.push((is_anchors, parsed.page, self.keys.len() as DocId));
        self.written += record.len() as u64;
        self.ends.extend(self.written.to_le_bytes());
        Ok(self.output.write_all(record)?)
    }

    fn finish(mut self) -> io::Result<()> {
        // Where a segment holds several versions of an entry, only the last can be alive.
        self.keys.sort_unstable_by_key(|&(is_anchors, page, doc)| (is_anchors, page, std::cmp::Reverse(doc)));
        self.keys.dedup_by_key(|&mut (is_anchors, page, _)| (is_anchors, page));
        write_part(&mut self.output, &self.ends)?;
        self.columns.write(&mut self.output)?;
        let (pages, anchors) = self.keys.split_at(self.keys.partition_point(|&(is_anchors, ..)| !is_anchors));
        for keys in [pages, anchors] {
            let row =
                |(_, page, doc): &(bool, PageId, DocId)| page.0.to_le_bytes().into_iter().chain(doc.to_le_bytes());
            write_part(&mut self.output, &keys.iter().flat_map(row).collect::<Vec<_>>())?;
        }
        self.output.terminate()
    }
}

impl PluginWriter for ForwardWriter {
    fn add_document(&mut self, _: DocId, document: &dyn ErasedDocument, _: &Schema) -> tantivy::Result<()> {
        let queued: &Queued = document.as_any().downcast_ref().ok_or_else(damaged)?;
        self.push(queued.entry.key, &queued.entry.record)
    }

    fn serialize(self: Box<Self>, _: &Segment, _: Option<&DocIdMapping>) -> tantivy::Result<()> {
        Ok(self.finish()?)
    }

    fn mem_usage(&self) -> usize {
        self.keys.capacity() * BYTES_PER_DOCUMENT
    }

    fn as_any(&self) -> &dyn Any {
        self
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self
    }
}

pub struct ForwardFile {
    records: OwnedBytes,
    ends: OwnedBytes,
    pub columns: Columns,
    pages: OwnedBytes,
    anchors: OwnedBytes,
}

/// Page id and document.
const LOOKUP_BYTES: usize = 12;

fn part<const N: usize>(bytes: &[u8], start: usize) -> [u8; N] {
    bytes[start..start + N].try_into().expect("the slice has N bytes")
}

impl ForwardFile {
    pub fn open(reader: &SegmentReader) -> tantivy::Result<Self> {
        Self::parse(reader.open_read(component())?.read_bytes()?, reader.max_doc() as usize).ok_or_else(damaged)
    }

    fn parse(mut records: OwnedBytes, docs: usize) -> Option<Self> {
        let (anchors, pages) = (take_last_part(&mut records)?, take_last_part(&mut records)?);
        let columns = Columns::take_last(&mut records, docs)?;
        let ends = take_last_part(&mut records).filter(|ends| ends.len() == 8 * docs)?;
        Some(Self { records, ends, columns, pages, anchors })
    }

    pub fn bytes(&self, doc: DocId) -> Option<&[u8]> {
        let end = |doc| u64::from_le_bytes(cell(&self.ends, doc)) as usize;
        self.records.get(doc.checked_sub(1).map_or(0, end)..end(doc))
    }

    /// Each page and each list of anchors with its document, in two runs of rising ids.
    pub fn entries(&self) -> impl Iterator<Item = (PageId, DocId)> {
        let rows = self.pages.as_chunks::<LOOKUP_BYTES>().0.iter().chain(self.anchors.as_chunks().0);
        rows.map(|row| (PageId(u64::from_le_bytes(part(row, 0))), u32::from_le_bytes(part(row, 8))))
    }

    /// The document that holds the entry, which may be deleted.
    pub fn find(&self, key: Key) -> Option<DocId> {
        let (page, lookup) = match key {
            Key::Page(page) => (page, self.pages.as_chunks::<LOOKUP_BYTES>().0),
            Key::Anchors(page) => (page, self.anchors.as_chunks().0),
        };
        let at = page.position_among(lookup.len(), |at| PageId(u64::from_le_bytes(part(&lookup[at], 0))))?;
        Some(u32::from_le_bytes(part(&lookup[at], 8)))
    }
}
