//! WARC files, and the documents that our own code reads.

use std::io::{Cursor, Write};

use souluo_store::warc::{Digest, Encoder, Reader, Record, unpack};

/// Whatever is imported can be archived and read again.
pub fn warc(bytes: &[u8]) {
    for record in Reader::new(bytes, 1 << 20) {
        let Ok(Record::Capture(capture)) = record else { continue };
        drop(souluo_extract::decoded_body(&capture, 1 << 20));
        let archived = unpack(&Encoder::default().encode(&capture, Digest::of(&capture.body))).unwrap();
        let Some(Ok(Record::Capture(again))) = Reader::new(&archived[..], usize::MAX).next() else {
            panic!("an archived record cannot be read")
        };
        assert_eq!(
            (&again.url, again.status, &again.body, again.is_private),
            (&capture.url, capture.status, &capture.body, capture.is_private)
        );
    }
}

pub fn ofd(bytes: &[u8]) {
    convert_parts(&["OFD.xml", "Doc/Document.xml", "Doc/Page.xml", "Doc/Template.xml"], bytes);
}

pub fn opendocument(bytes: &[u8]) {
    convert_parts(&["mimetype", "content.xml", "meta.xml"], bytes);
}

pub fn rtf(bytes: &[u8]) {
    assert!(souluo_documents::convert([b"{\\rtf", bytes].concat()).is_some());
}

/// The parts are given with `---` lines between them, and zipped here: few changes to a ZIP would pass its checksums.
fn convert_parts(names: &[&str], bytes: &[u8]) {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let text = String::from_utf8_lossy(bytes);
    for (name, part) in names.iter().zip(text.split("\n---\n").chain(std::iter::repeat(""))) {
        archive.start_file(*name, stored).unwrap();
        archive.write_all(part.as_bytes()).unwrap();
    }
    assert!(souluo_documents::convert(archive.finish().unwrap().into_inner()).is_some());
}
