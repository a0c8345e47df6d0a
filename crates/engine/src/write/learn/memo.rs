//! The memo: all that `learn` reads of each page, packed, so that the next run need not read the catalog's rows.
//!
//! A full run writes every page's record, links and sketch. Later runs only add records, each replacing the one in its slot.

use serde::{Deserialize, Serialize};
use souluo_model::{PageId, Reason, SiteId, Status, Timestamp};
use souluo_signals::Provenance;
use souluo_store::{Catalog, Node, pack_findings, unpack_findings};

use super::collection::Record;

/// Raise it with any change to this file's formats. Other memos are then ignored.
pub const FORMAT: u32 = 2;
const ROW_BYTES: usize = 1 << 18;

#[derive(Serialize, Deserialize)]
pub struct Head {
    pub format: u32,
    /// When the last full run was, in milliseconds, and how many runs and changed pages there have been since.
    pub made: i64,
    pub runs: u32,
    pub changed: usize,
    pub slots: usize,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Records,
    /// Per page: its slot; the slots that it links to; the ids of its other targets.
    Links,
    /// Per page: its slot, and its sketch.
    Sketches,
}

/// Packs entries of one kind into rows.
pub struct Packer<'a> {
    catalog: &'a Catalog,
    kind: Kind,
    bytes: Vec<u8>,
}

impl<'a> Packer<'a> {
    pub fn new(catalog: &'a Catalog, kind: Kind) -> Self {
        Self { catalog, kind, bytes: Vec::new() }
    }

    /// Starts an entry.
    pub fn slot(&mut self, slot: u32) -> souluo_store::Result<&mut Self> {
        if self.bytes.len() >= ROW_BYTES {
            self.flush()?;
        }
        self.bytes.extend(slot.to_le_bytes());
        Ok(self)
    }

    pub fn list<const N: usize>(&mut self, items: impl ExactSizeIterator<Item = [u8; N]>) -> &mut Self {
        self.bytes.extend(((items.len() * N) as u32).to_le_bytes());
        items.for_each(|item| self.bytes.extend_from_slice(&item));
        self
    }

    pub fn numbers(&mut self, numbers: &[u32]) -> &mut Self {
        self.list(numbers.iter().map(|number| number.to_le_bytes()))
    }

    pub fn flush(&mut self) -> souluo_store::Result<()> {
        if !self.bytes.is_empty() {
            self.catalog.add_to_memo(self.kind as u8, &self.bytes)?;
            self.bytes.clear();
        }
        Ok(())
    }

    pub fn record(&mut self, record: &Record) -> souluo_store::Result<()> {
        let Record { node, provenance, findings, .. } = record;
        let optional = [
            node.target.map(|target| target.0),
            node.fingerprint,
            node.canonical.map(|canonical| canonical.0),
            node.last_modified.map(|time| time.0.cast_unsigned()),
            (record.original != node.id).then_some(record.original.0),
        ];
        let has_sources = *provenance != Provenance::Own;
        let flags = [
            node.is_private,
            record.is_trusted,
            record.has_changed,
            has_sources,
            !findings.is_empty(),
            node.is_withheld,
        ];
        let bytes = &mut self.slot(record.slot)?.bytes;
        bytes.extend([node.status.code(), node.reason.map_or(0, Reason::code)]);
        bytes.extend([bits(flags), bits(optional.map(|value| value.is_some()))]);
        bytes.extend([node.url_length, record.units].map(u32::to_le_bytes).as_flattened());
        let numbers = [node.id.0, node.site.0, node.first_seen.0.cast_unsigned()].into_iter();
        numbers.chain(optional.into_iter().flatten()).for_each(|number| bytes.extend(number.to_le_bytes()));
        if has_sources {
            self.numbers(provenance.sources());
        }
        if !findings.is_empty() {
            self.list(pack_findings(findings).bytes().map(|byte| [byte]));
        }
        Ok(())
    }
}

fn bits<const N: usize>(flags: [bool; N]) -> u8 {
    flags.into_iter().rev().fold(0, |bits, flag| bits << 1 | u8::from(flag))
}

fn flags<const N: usize>(bits: u8) -> [bool; N] {
    std::array::from_fn(|bit| bits >> bit & 1 == 1)
}

pub fn numbers(list: &[u8]) -> impl Iterator<Item = u32> {
    list.as_chunks().0.iter().map(|number| u32::from_le_bytes(*number))
}

/// The rest of a row.
pub struct Unpacker<'a>(&'a [u8]);

/// Calls `read` with the slot and the bytes of each entry. Returns false if any could not be read.
pub fn each_entry(
    catalog: &Catalog,
    kind: Kind,
    mut read: impl FnMut(u32, &mut Unpacker) -> Option<()>,
) -> souluo_store::Result<bool> {
    let mut is_sound = true;
    catalog.each_memo_row(kind as u8, |row| {
        let mut row = Unpacker(row);
        while is_sound && !row.0.is_empty() {
            is_sound = row.take().and_then(|slot| read(u32::from_le_bytes(slot), &mut row)).is_some();
        }
    })?;
    Ok(is_sound)
}

impl<'a> Unpacker<'a> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    pub fn list(&mut self) -> Option<&'a [u8]> {
        let length = u32::from_le_bytes(self.take()?);
        self.0.split_off(..length as usize)
    }

    pub fn record(&mut self, slot: u32) -> Option<Record> {
        let [status, reason, bits, present] = self.take()?;
        let [is_private, is_trusted, has_changed, has_sources, has_findings, is_withheld] = flags(bits);
        let (url_length, units) = (u32::from_le_bytes(self.take()?), u32::from_le_bytes(self.take()?));
        let mut number = || self.take().map(u64::from_le_bytes);
        let (id, site, first_seen) = (PageId(number()?), SiteId(number()?), Timestamp(number()?.cast_signed()));
        let [target, fingerprint, canonical, last_modified, original] =
            flags(present).map(|is_present| is_present.then(&mut number).flatten());
        let provenance = match has_sources.then(|| self.list()) {
            None => Provenance::Own,
            Some(Some(&[a, b, c, d])) => Provenance::Reprint(u32::from_le_bytes([a, b, c, d])),
            Some(sources) => Provenance::Stitched(numbers(sources?).collect()),
        };
        let findings = if has_findings { unpack_findings(self.list()?) } else { Vec::new() };
        let node = Node {
            id,
            site,
            status: Status::from_code(status)?,
            reason: Reason::from_code(reason),
            target: target.map(PageId),
            first_seen,
            fingerprint,
            url_length,
            canonical: canonical.map(PageId),
            is_private,
            is_withheld,
            last_modified: last_modified.map(|time| Timestamp(time.cast_signed())),
        };
        let original = original.map_or(id, PageId);
        Some(Record { node, slot, units, findings, provenance, original, is_trusted, has_changed })
    }
}
