//! Interruptions, crashes, rebuilds, and several commands on one data folder.

use std::io::Read;

use serde_json::json;
use souluo_testkit::wait_for;

use crate::support::{Souluo, tree_path, tree_site};

#[test]
fn ctrl_c_stops_cleanly_and_the_next_run_resumes() {
    let ((site, words), souluo) = (tree_site(80, 1), Souluo::new());
    let crawl = souluo.spawn(&["crawl", &site.url("/"), "--delay", "0.03"]);
    wait_for("some pages", || site.paths().len() > 15);
    let stopped = crawl.interrupt();
    assert!(stopped.code == Some(0) && stopped.log.contains("The next run resumes"), "{}", stopped.log);
    assert!((1..80).contains(&souluo.pages()) && souluo.urls(&words[0]).len() == 1);
    souluo.run(&["crawl"]);
    assert!(souluo.pages() == 80 && site.paths().len() < 80 + 10);
}

#[test]
fn kills_lose_no_page_and_leave_a_sound_archive() {
    let ((site, words), souluo) = (tree_site(300, 2), Souluo::new());
    for kill in 1..=3 {
        let _crawl = souluo.spawn(&["crawl", &site.url("/"), "--delay", "0.02"]);
        wait_for("more pages", || site.paths().into_iter().collect::<std::collections::HashSet<_>>().len() > kill * 80);
    }
    let archives = || souluo.archive_files();
    // As if the last kill had come in the middle of a record.
    let newest = archives().pop().unwrap();
    let torn = [std::fs::read(&newest).unwrap(), std::fs::read(&newest).unwrap()[..40].to_vec()].concat();
    std::fs::write(&newest, torn).unwrap();
    souluo.run(&["crawl"]);
    let server = souluo.serve(&["serve"]);
    for (number, word) in words.iter().enumerate() {
        assert_eq!(server.urls(word), [site.url(&tree_path(number))]);
    }
    for file in archives() {
        flate2::read::MultiGzDecoder::new(std::fs::File::open(file).unwrap()).read_to_end(&mut Vec::new()).unwrap();
    }
}

#[test]
fn start_serves_while_it_crawls_and_does_other_commands_work() {
    let ((site, words), (second, second_words), souluo) = (tree_site(2000, 3), tree_site(3, 4), Souluo::new());
    let server = souluo.serve(&["start", &site.url("/"), "--delay", "0.1"]);
    wait_for("the first page", || server.urls(&words[0]).len() == 1);
    assert!(site.paths().len() < 2000 && souluo.urls(&words[0]).len() == 1);
    souluo.import([json!({"url": "http://imported.example/", "text": "handed"})]);
    for command in ["learn", "reindex"] {
        assert!(souluo.run(&[command]).log.contains("handing the work"));
    }
    souluo.run(&["crawl", &second.url("/")]);
    wait_for("all three", || ["handed", &words[0], &second_words[2]].iter().all(|word| server.urls(word).len() == 1));
    souluo.fails(&["start", "--listen", "127.0.0.1:0"], 1, &["is writing to"]);
    assert_eq!(server.process.interrupt().code, Some(0));
}

#[test]
fn a_server_sees_what_another_process_writes() {
    let souluo = Souluo::new();
    let server = souluo.serve(&["serve"]);
    assert!(server.urls("first").is_empty());
    souluo.import([json!({"url": "http://a.example/", "text": "first"})]);
    wait_for("the import", || server.urls("first").len() == 1);
    souluo.import([json!({"url": "http://a.example/", "text": "second"})]);
    souluo.run(&["reindex"]);
    wait_for("the new version", || server.urls("second").len() == 1 && server.urls("first").is_empty());
}

#[test]
fn a_lost_or_damaged_index_is_rebuilt_from_the_archive() {
    let linking = json!({"url": "http://b.example/", "html": "<a href='http://a.example/'>图书馆</a>"});
    let souluo = Souluo::with_rows([json!({"url": "http://a.example/", "text": "library"}), linking]);
    let before = souluo.json(&["search", "图书馆"])["hits"].clone();
    assert_eq!(before[0]["url"], "http://a.example/");
    std::fs::remove_dir_all(souluo.path("data/index")).unwrap();
    assert_eq!(souluo.json(&["search", "图书馆"])["hits"], before);
    let generation = std::fs::read_to_string(souluo.path("data/index/current")).unwrap();
    souluo.write(&format!("data/index/{generation}/meta.json"), "{");
    assert_eq!(souluo.json(&["search", "图书馆"])["hits"], before);
}

#[test]
fn a_lost_catalog_is_reported_and_its_pages_come_back_from_the_archive() {
    let souluo = Souluo::with_rows([serde_json::json!({"url": "http://a.example/", "text": "蒲公英"})]);
    std::fs::remove_file(souluo.path("data/catalog.db")).unwrap();
    souluo.fails(&["search", "蒲公英"], 1, &["catalog.db is missing", "archive/"]);
    souluo.write("data/catalog.db", "");
    souluo.fails(&["compact"], 1, &["catalog.db is missing or empty"]);
    souluo.run(&["--data", "new", "import", "data/archive"]);
    assert_eq!(souluo.json(&["--data", "new", "search", "蒲公英"])["total"], 1);
}
