//! `backup`, and restoring from it.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use souluo_testkit::wait_for;

use crate::support::{Running, Souluo, tree_site, urls_of};

fn rows(version: &str) -> impl Iterator<Item = Value> {
    (0..5)
        .map(move |number| json!({"url": format!("http://a.example/{number}"), "text": format!("{version} {number}")}))
}

/// A backup to `copy` that has got as far as `place`, and stays until the failpoint changes.
fn held_backup(souluo: &Souluo, place: &str) -> Running {
    souluo.failpoint(&format!("wait backup:{place}"));
    let mut backup = souluo.spawn(&["backup", "copy"]);
    backup.logged("failpoint");
    backup
}

#[test]
fn a_backup_of_a_running_crawl_is_restored_and_crawls_on() {
    let ((site, words), souluo) = (tree_site(120, 1), Souluo::with_settings("name = 'Campus'"));
    souluo.write("data/theme/logo.svg", "<svg/>");
    let server = souluo.serve(&["start", &site.url("/"), "--delay", "0.1"]);
    wait_for("the first page", || server.urls(&words[0]).len() == 1);
    assert!(souluo.run(&["backup", "backups/monday"]).log.contains("Backed up"));
    drop(server);
    for name in ["admin.token", "reader.token", "souluo.toml", "theme/logo.svg"] {
        let [original, copy] = ["data", "backups/monday"].map(|folder| souluo.path(folder).join(name));
        assert_eq!(std::fs::read(&original).unwrap(), std::fs::read(&copy).unwrap());
        assert_eq!(original.metadata().unwrap().permissions(), copy.metadata().unwrap().permissions());
    }
    let mode = |name| souluo.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("backups/monday"), mode("backups/monday/admin.token")), (0o700, 0o600));

    std::fs::remove_dir_all(souluo.path("data")).unwrap();
    souluo.run(&["--data", "backups/monday", "backup", "data"]);
    assert!((1..120).contains(&souluo.pages()) && souluo.urls(&words[0]).len() == 1);
    souluo.run(&["crawl", &site.url("/"), "--delay", "0"]);
    assert_eq!((souluo.pages(), site.count("/")), (120, 1));
}

#[test]
fn compaction_and_reindex_in_the_middle_leave_a_backup_whole() {
    for place in ["archive", "catalog"] {
        let souluo = Souluo::with_rows(rows("first"));
        let mut backup = held_backup(&souluo, "archive");
        souluo.import(rows("second"));
        if place == "catalog" {
            // The copy of the catalog names a file that is gone before it can be copied.
            souluo.failpoint("wait backup:catalog");
            backup.logged("failpoint");
        }
        souluo.import(rows("third").take(2));
        souluo.run(&["compact"]);
        souluo.run(&["reindex"]);
        souluo.failpoint("");
        assert_eq!(backup.wait().code, Some(0));
        let found = |query| urls_of(&souluo.json(&["search", query, "--data", "copy"])).len();
        assert_eq!(["first", "second", "third"].map(found), [0, 3, 2], "{place}");
        assert_eq!(souluo.path("copy/archive").read_dir().unwrap().count(), souluo.archive_files().len());
    }
}

#[test]
fn an_interrupted_backup_never_looks_whole() {
    let souluo = Souluo::with_rows(rows("first"));
    drop(held_backup(&souluo, "copied"));
    for command in [&["search", "first"][..], &["serve"], &["import", "rows.jsonl"]] {
        souluo.fails(&[command, &["--data", "copy"]].concat(), 1, &["never finished"]);
    }
    souluo.failpoint("fail backup:catalog");
    souluo.fails(&["backup", "other"], 1, &["no backup was made", "No space left"]);
    assert_eq!(souluo.path("other").read_dir().unwrap().count(), 0);
}

#[test]
fn a_backup_overwrites_nothing_and_tells_of_damage() {
    let souluo = Souluo::with_rows(rows("first"));
    souluo.write("used/notes.txt", "mine");
    souluo.fails(&["backup", "used"], 1, &["not empty"]);
    souluo.fails(&["backup", "used/notes.txt"], 1, &["cannot create the folder"]);
    souluo.fails(&["backup", "data/copy"], 1, &["within the data folder"]);
    assert!(std::fs::read(souluo.path("used/notes.txt")).unwrap() == b"mine" && !souluo.path("data/copy").exists());

    souluo.import([json!({"url": "http://b.example/", "text": "later"})]);
    std::fs::remove_file(&souluo.archive_files()[0]).unwrap();
    souluo.fails(&["backup", "copy"], 1, &["is missing", "souluo check"]);
    assert_eq!(souluo.json(&["search", "later", "--data", "copy"])["total"], 1);
}
