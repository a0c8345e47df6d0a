//! A full disk, and damage to the archive, the index and the databases: what is said, what stays up, and `check`.

use std::io::Read;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use souluo_testkit::{Prose, wait_for};

use crate::support::{Server, Souluo, escaped, tree_path, tree_site};

fn rows(host: &str, word: &str) -> impl Iterator<Item = Value> {
    (0..5).map(move |number| {
        json!({"url": format!("http://{host}/{number}"), "text": format!("{word} {}", Prose::new(number).english(20))})
    })
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Damage {
    Cut,
    Flipped,
    Deleted,
}

impl Damage {
    const ALL: [Self; 3] = [Self::Cut, Self::Flipped, Self::Deleted];

    /// In place, as a disk does it.
    fn strike(self, path: &Path) {
        let (file, bytes) = (std::fs::File::options().write(true).open(path).unwrap(), std::fs::read(path).unwrap());
        let middle = bytes.len() / 2;
        match self {
            Self::Cut => file.set_len(middle as u64).unwrap(),
            Self::Flipped => file.write_all_at(&[!bytes[middle]], middle as u64).unwrap(),
            Self::Deleted => std::fs::remove_file(path).unwrap(),
        }
    }
}

/// The largest of the index's files that end so.
fn index_file(souluo: &Souluo, ending: &str) -> PathBuf {
    let generation = std::fs::read_to_string(souluo.path("data/index/current")).unwrap();
    let files = souluo.path("data/index").join(generation).read_dir().unwrap().map(|file| file.unwrap().path());
    files
        .filter(|path| path.to_str().unwrap().ends_with(ending))
        .max_by_key(|path| path.metadata().unwrap().len())
        .unwrap()
}

#[track_caller]
fn assert_check_finds(souluo: &Souluo, fault: &str) {
    let outcome = souluo.attempt(&["check"]);
    assert!(outcome.code == Some(1) && outcome.output.contains(fault), "{}{}", outcome.output, outcome.log);
}

fn snapshot_status(server: &Server, url: &str) -> u16 {
    server.get(&format!("/snapshot?url={}", escaped(url))).status
}

#[test]
fn start_serves_through_a_full_disk_and_resumes() {
    let ((site, words), souluo) = (tree_site(60, 1), Souluo::with_rows(rows("a.example", "imported")));
    // Full from the outset, and then again amid the crawl.
    souluo.failpoint("fail commit");
    let server = souluo.serve(&["start", &site.url("/"), "--delay", "0.05"]);
    assert_eq!((server.urls("imported").len(), site.paths().len()), (5, 0));
    souluo.failpoint("");
    wait_for("the first pages", || site.paths().len() > 10);
    souluo.failpoint("fail store");
    server.logged("is full: nothing stored is lost");
    assert_eq!((server.urls("imported").len(), snapshot_status(&server, "http://a.example/1")), (5, 200));
    souluo.write("more.jsonl", r#"{"url": "http://b.example/", "text": "more"}"#);
    souluo.fails(&["import", "more.jsonl"], 1, &["is full"]);
    souluo.failpoint("");
    wait_for("every page", || words.iter().all(|word| server.urls(word).len() == 1));
    server.logged("resumed");
    assert_eq!(server.process.interrupt().code, Some(0));
    souluo.run(&["check"]);
}

#[test]
fn a_job_that_fails_on_the_disk_is_not_half_committed_by_the_crawler() {
    let souluo = Souluo::with_rows(rows("a.example", "first"));
    let server = souluo.serve(&["start"]);
    souluo.failpoint("fail-once store 2");
    souluo.write("rows.jsonl", rows("a.example", "second").map(|row| format!("{row}\n")).collect::<String>());
    souluo.fails(&["import", "rows.jsonl"], 1, &["is full"]);
    server.logged("resumed");
    assert_eq!((souluo.urls("first").len(), souluo.urls("second").len()), (5, 0));
}

#[test]
fn an_index_that_is_behind_serves_while_the_disk_is_full() {
    let souluo = Souluo::with_rows(rows("a.example", "first"));
    souluo.failpoint("crash commit:catalog-committed");
    assert_eq!(souluo.attempt(&["remove", "http://a.example/0"]).code, None);
    souluo.failpoint("fail replay");
    let stale = souluo.run(&["search", "first"]);
    assert!(stale.output.contains("a.example/1") && stale.log.contains("may lack the latest changes"), "{}", stale.log);
    souluo.fails(&["reindex"], 1, &["is full"]);
    souluo.failpoint("");
    assert_eq!(souluo.urls("first").len(), 4);
    souluo.failpoint("fail replay");
    souluo.fails(&["reindex"], 1, &["is full"]);
    assert_eq!(souluo.path("data/index").read_dir().unwrap().count(), 2, "one generation, and its name");
}

#[test]
fn pages_of_a_damaged_archive_file_are_fetched_again() {
    for damage in Damage::ALL {
        let (site, words) = tree_site(12, 2);
        let souluo = Souluo::crawled(&site, &[]);
        souluo.import(rows("a.example", "imported"));
        let server = (damage != Damage::Deleted).then(|| souluo.serve(&["start"]));
        damage.strike(&souluo.archive_files()[0]);
        let urls = || (0..words.len()).map(|number| site.url(&tree_path(number)));
        let lost = server.as_ref().map_or(words.len(), |server| {
            assert!(words.iter().all(|word| server.urls(word).len() == 1));
            urls().filter(|url| snapshot_status(server, url) == 500).count()
        });
        souluo.fails(&["export", "--output", "pages.warc.gz"], 1, &["damaged", "souluo check"]);
        assert_check_finds(&souluo, &format!("(pages lost: {lost})"));
        assert!(souluo.run(&["check", "--repair"]).output.contains(&format!("Queued {lost} page")), "{damage:?}");
        souluo.run(&["crawl"]);
        wait_for("the lost pages", || souluo.pages() == 12 + 5);
        assert_eq!(urls().map(|url| site.count(&url[site.url("").len()..])).sum::<usize>(), 12 + lost);
        assert!(souluo.run(&["reindex"]).log.contains("17 pages"));
        for file in souluo.archive_files().into_iter().chain([souluo.path("pages.warc.gz")]) {
            flate2::read::MultiGzDecoder::new(&std::fs::read(file).unwrap()[..]).read_to_end(&mut Vec::new()).unwrap();
        }
    }
}

#[test]
fn a_missing_archive_file_is_put_back_or_its_imported_pages_are_given_up() {
    let souluo = Souluo::with_rows(rows("a.example", "first"));
    let file = souluo.archive_files().remove(0);
    std::fs::rename(&file, souluo.path("aside")).unwrap();
    souluo.fails(&["reindex"], 1, &["it is missing", "souluo check"]);
    std::fs::rename(souluo.path("aside"), &file).unwrap();
    assert_check_finds(&souluo, "disagrees with the catalog (pages: 5)");
    assert!(souluo.run(&["check", "--repair"]).output.contains("Rebuilt the index"));
    assert_eq!(souluo.urls("first").len(), 5);

    // A volume that is not mounted costs no page.
    std::fs::rename(souluo.path("data/archive"), souluo.path("aside")).unwrap();
    souluo.fails(&["check", "--repair"], 1, &["cannot list"]);
    assert_eq!(souluo.pages(), 5);

    std::fs::create_dir(souluo.path("data/archive")).unwrap();
    assert!(souluo.run(&["check", "--repair"]).output.contains("  http://a.example/3\n"));
    assert_eq!(souluo.state("http://a.example/3"), "failed unreadable");
    souluo.run(&["import", "rows.jsonl"]);
    assert_eq!(souluo.urls("first").len(), 5);
}

#[test]
fn a_damaged_index_is_found_by_check_and_rebuilt_by_any_command() {
    let souluo = Souluo::with_rows(rows("a.example", "first"));
    let endings = [".forward", ".postings", ".term", "meta.json"];
    for (ending, damage) in endings.into_iter().flat_map(|ending| Damage::ALL.map(|damage| (ending, damage))) {
        damage.strike(&index_file(&souluo, ending));
        assert_check_finds(&souluo, "the index is damaged");
        let outcome = souluo.run(if damage == Damage::Cut { &["learn"] } else { &["search", "first"] });
        assert!(outcome.log.contains("rebuilding it") && !outcome.log.contains("panicked"), "{}", outcome.log);
        assert_eq!(souluo.urls("first").len(), 5, "{ending} {damage:?}");
    }
    std::fs::remove_dir_all(souluo.path("data/index")).unwrap();
    assert_check_finds(&souluo, "it is missing");
    souluo.run(&["check", "--repair"]);
}

#[test]
fn a_server_rebuilds_an_index_that_is_damaged_under_it() {
    for command in ["serve", "start"] {
        let souluo = Souluo::with_rows(rows("a.example", "first"));
        let server = souluo.serve(&[command]);
        for damage in [Damage::Deleted, Damage::Cut] {
            souluo.failpoint("wait replay");
            match damage {
                Damage::Deleted => std::fs::remove_dir_all(souluo.path("data/index")).unwrap(),
                _ => damage.strike(&index_file(&souluo, ".forward")),
            }
            server.logged("failpoint");
            // A deleted file can still be read through its map. One that is cut short cannot.
            let expected = if damage == Damage::Cut { 503 } else { 200 };
            assert_eq!(["/healthz", "/api/v1/search?q=first"].map(|path| server.get(path).status), [expected; 2]);
            souluo.failpoint("");
            server.logged("has been rebuilt");
            let word = format!("{damage:?}").to_lowercase();
            souluo.import(rows("b.example", &word));
            wait_for("new pages", || server.get("/healthz").status == 200 && server.urls(&word).len() == 5);
        }
        souluo.run(&["check"]);
    }
}

#[test]
fn a_catalog_that_is_restored_alone_costs_no_page() {
    for has_compacted in [false, true] {
        let souluo = Souluo::with_rows(rows("a.example", "first"));
        let older = std::fs::read(souluo.path("data/catalog.db")).unwrap();
        souluo.import(rows("a.example", "second").take(2).chain(rows("b.example", "third")));
        if has_compacted {
            souluo.run(&["compact"]);
        }
        souluo.write("data/catalog.db", older);
        assert_check_finds(&souluo, "the catalog is older than the archive");
        souluo.import(rows("c.example", "fourth"));
        souluo.fails(&["compact"], 1, &["nothing is compacted", "check --repair"]);
        assert!(souluo.run(&["check", "--repair"]).output.contains("Repeat any `souluo remove`"));
        souluo.run(&["compact"]);
        assert_eq!(["first", "second", "third", "fourth"].map(|word| souluo.urls(word).len()), [3, 2, 5, 5]);
    }
}

#[test]
fn a_damaged_database_is_reported_with_its_remedy() {
    for (name, remedy) in [("catalog.db", "restore a backup"), ("activity.db", "delete activity.db")] {
        let souluo = Souluo::with_rows(rows("a.example", "first"));
        Damage::Cut.strike(&souluo.path("data").join(name));
        assert_check_finds(&souluo, remedy);
        souluo.fails(&["check", "--repair"], 1, &["cannot repair"]);
    }
}
