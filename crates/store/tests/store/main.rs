//! WARC records, written by us and by other tools.

use souluo_model::{Capture, CaptureKind, PageUrl, Timestamp};
use souluo_store::DataFolder;
use souluo_store::warc::{Digest, Encoder, Reader, Record};

fn record(kind: &str, uri: &str, block: &str) -> String {
    format!(
        "WARC/1.0\r\nwarc-type: {kind}\r\nWARC-Target-URI: {uri}\r\nWARC-Date: 2020-01-02T03:04:05Z\r\nContent-Length: {}\r\n\r\n{block}\r\n\r\n",
        block.len()
    )
}

fn read(file: &str, limit: usize) -> Vec<String> {
    let describe = |record| match record {
        Ok(Record::Capture(capture)) => {
            format!("{} {} {}", capture.url, capture.status, String::from_utf8_lossy(&capture.body))
        }
        Ok(Record::Other) => "other".to_owned(),
        Ok(Record::Unusable(fault)) | Err(fault) => souluo_store::warc::Fault::to_string(&fault),
    };
    Reader::new(file.as_bytes(), limit).map(describe).collect()
}

#[test]
fn a_capture_comes_back_from_the_archive_as_it_went_in() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = DataFolder::open_or_create(scratch.path()).unwrap();
    let archive = folder.archive();
    let mut writer = archive.writer(&folder.catalog().unwrap()).unwrap();
    let resource = Capture::resource(
        PageUrl::parse("http://example.com/附件").unwrap(),
        "text/html",
        &b"\xcd\xa8\r\n\r\nWARC/"[..],
        Timestamp(1_700_000_000_123),
    );
    let mut response =
        Capture { kind: CaptureKind::Response, ip: "::1".parse().ok(), is_private: true, ..resource.clone() };
    response.headers.push("content-disposition", b"filename=\xcd\xa8");
    response.headers.push("content-length", b"11");
    for capture in [resource, response] {
        let location =
            writer.append(&[], &Encoder::default().encode(&capture, Digest::of(&capture.body)), Timestamp(1)).unwrap();
        writer.sync().unwrap();
        assert_eq!(archive.read(location).unwrap(), capture);
    }
}

#[test]
fn other_tools_habits_are_understood() {
    let chunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
    let file = [
        record("request", "http://a.example/", "GET / HTTP/1.1\r\n\r\n"),
        record("response", "dns:a.example", "x"),
        record("response", "<http://a.example/>", &format!("{chunked}2;x=1\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n")),
        record("response", "http://b.example/", &format!("{chunked}<p>joined already")),
        record("response", "http://c.example/", "HTTP/2 404\nA: b\n c\n\nbody"),
        record("conversion", "http://d.example/", "text"),
    ];
    let expected = [
        "other",
        "other",
        "http://a.example/ 200 hello",
        "http://b.example/ 200 <p>joined already",
        "http://c.example/ 404 body",
        "http://d.example/ 200 text",
    ];
    assert_eq!(read(&file.concat(), 1000), expected);
}

#[test]
fn a_bad_record_is_skipped_and_a_broken_file_ends_with_its_place() {
    let good = record("resource", "http://a.example/", "x");
    let file = [
        record("response", "http://b.example/", "junk"),
        record("resource", "http://c.example/", &"x".repeat(3 << 20)),
        good.clone(),
        "junk\r\n".to_owned(),
        good.clone(),
    ];
    let expected = [
        "record 1: http://b.example/: it holds no HTTP response",
        "record 2: http://c.example/: it is over 2 MB",
        "http://a.example/ 200 x",
        "record 4: it does not start with `WARC/`",
    ];
    assert_eq!(read(&file.concat(), 2 << 20), expected);
    for cut in 1..good.len() - 4 {
        assert_eq!(read(&good[..cut], 1000), ["record 1: the file is cut short"], "{cut}");
    }
}

#[test]
fn all_who_ask_for_a_new_token_at_once_get_the_same() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = DataFolder::open_or_create(scratch.path()).unwrap();
    let tokens = std::thread::scope(|scope| {
        [(); 8].map(|()| scope.spawn(|| folder.token("key").unwrap())).map(|asking| asking.join().unwrap())
    });
    assert!(tokens.iter().all(|token| *token == tokens[0]));
}
