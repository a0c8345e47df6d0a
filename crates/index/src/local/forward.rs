//! Keeps forward records in a file of each segment, so that they commit and merge with the postings.
//!
//! tantivy's document store would copy a record on every read; this file is read in place. It holds the records, a
//! row for each, the documents in order of page id (pages, then anchors), and the two counts.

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

use super::writer::Queued;
use crate::{Key, Record};

const EXTENSION: &str = "forward";
/// Page id, offset, length, day, and whether the record holds anchors.
const ROW_BYTES: usize = 25;

fn component() -> SegmentComponent {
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
            let file = ForwardFile::open(reader)?;
            for doc in reader.doc_ids_alive() {
                writer.push(file.key(doc), file.bytes(doc).ok_or_else(damaged)?)?;
            }
        }
        Ok(writer.finish()?)
    }
}

struct ForwardWriter {
    output: WritePtr,
    written: u64,
    rows: Vec<u8>,
    keys: Vec<(bool, PageId, DocId)>,
}

impl ForwardWriter {
    fn create(segment: &Segment) -> tantivy::Result<Self> {
        Ok(Self { output: segment.open_write(component())?, written: 0, rows: Vec::new(), keys: Vec::new() })
    }

    fn push(&mut self, key: Key, record: &[u8]) -> tantivy::Result<()> {
        let parsed = Record::parse(record).ok_or_else(damaged)?;
        let is_anchors = matches!(key, Key::Anchors(_));
        self.rows.extend(parsed.page.0.to_le_bytes());
        self.rows.extend(self.written.to_le_bytes());
        self.rows.extend((record.len() as u32).to_le_bytes());
        self.rows.extend(parsed.day().to_le_bytes());
        self.rows.push(is_anchors.into());
        self.keys.push((is_anchors, parsed.page, self.keys.len() as DocId));
        self.written += record.len() as u64;
        Ok(self.output.write_all(record)?)
    }

    fn finish(mut self) -> io::Result<()> {
        // Where a segment holds several versions of an entry, only the last can be alive.
        self.keys.sort_unstable_by_key(|&(is_anchors, page, doc)| (is_anchors, page, std::cmp::Reverse(doc)));
        self.keys.dedup_by_key(|&mut (is_anchors, page, _)| (is_anchors, page));
        let pages = self.keys.partition_point(|&(is_anchors, ..)| !is_anchors);
        self.output.write_all(&self.rows)?;
        for (_, page, doc) in &self.keys {
            self.output.write_all(&page.0.to_le_bytes())?;
            self.output.write_all(&doc.to_le_bytes())?;
        }
        for count in [pages, self.keys.len() - pages] {
            self.output.write_all(&(count as u32).to_le_bytes())?;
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
        self.rows.capacity() + self.keys.capacity() * size_of::<(bool, PageId, DocId)>()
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
    rows: OwnedBytes,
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
        let mut records = reader.open_read(component())?.read_bytes()?;
        let mut take_last = |length: usize| {
            let start = records.len().checked_sub(length).ok_or_else(damaged)?;
            let last = records.slice(start..records.len());
            records = records.slice(0..start);
            Ok::<_, TantivyError>(last)
        };
        let counts = take_last(8)?;
        let anchors = take_last(LOOKUP_BYTES * u32::from_le_bytes(part(&counts, 4)) as usize)?;
        let pages = take_last(LOOKUP_BYTES * u32::from_le_bytes(part(&counts, 0)) as usize)?;
        let rows = take_last(ROW_BYTES * reader.max_doc() as usize)?;
        Ok(Self { records, rows, pages, anchors })
    }

    #[inline]
    fn row(&self, doc: DocId) -> &[u8; ROW_BYTES] {
        &self.rows.as_chunks().0[doc as usize]
    }

    #[inline]
    pub fn page(&self, doc: DocId) -> PageId {
        PageId(u64::from_le_bytes(part(self.row(doc), 0)))
    }

    #[inline]
    pub fn key(&self, doc: DocId) -> Key {
        if self.row(doc)[24] == 0 { Key::Page(self.page(doc)) } else { Key::Anchors(self.page(doc)) }
    }

    #[inline]
    pub fn day(&self, doc: DocId) -> i32 {
        i32::from_le_bytes(part(self.row(doc), 20))
    }

    pub fn bytes(&self, doc: DocId) -> Option<&[u8]> {
        let (offset, length) =
            (u64::from_le_bytes(part(self.row(doc), 8)), u32::from_le_bytes(part(self.row(doc), 16)));
        self.records.get(offset as usize..)?.get(..length as usize)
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
