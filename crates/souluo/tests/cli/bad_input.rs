//! Bad input gets a message that names the cause and the place, and the good records are kept.

use std::net::TcpListener;

use crate::support::{Souluo, tree_site};

#[test]
fn a_mistyped_or_unreachable_seed_is_named() {
    let souluo = Souluo::new();
    souluo.fails(&["crawl", "htp://example.com"], 2, &["htp://example.com", "not http"]);
    souluo.fails(&["crawl"], 2, &["name a seed"]);
    souluo.fails(&["crawl", "--delay", "soon"], 2, &["--delay"]);
    assert!(!souluo.path("data").exists());
    let closed = format!("http://{}/", TcpListener::bind("127.5.0.1:0").unwrap().local_addr().unwrap());
    souluo.fails(&["crawl", &closed], 1, &[&closed, "refused"]);
    let (site, _) = tree_site(1, 1);
    assert!(souluo.run(&["crawl", &closed, &site.url("/")]).log.contains(&format!("Not reached: {closed}")));
    souluo.fails(&["crawl", &site.url("/mistyped")], 1, &["/mistyped", "HTTP 404"]);
}

#[test]
fn a_seed_list_reads_as_people_save_it_and_names_its_bad_line() {
    let ((site, _), souluo) = (tree_site(2, 2), Souluo::new());
    souluo.write("seeds.txt", format!("\u{feff}# 学院\r\n\r\n  {} # a host alone\r\n", site.address));
    souluo.run(&["crawl", "--seeds", "seeds.txt"]);
    assert_eq!(souluo.pages(), 2);
    souluo.write("seeds.txt", "\nfile:///etc/\n");
    souluo.fails(&["crawl", "--seeds", "seeds.txt"], 1, &["seeds.txt: line 2", "only on the command line"]);
}

#[test]
fn a_port_in_use_is_named() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    Souluo::new().fails(&["serve", "--listen", &address], 1, &[&address, "in use", "--listen"]);
    Souluo::new().fails(&["start", "--listen", "7788"], 2, &["an address and a port"]);
}

#[test]
fn broken_lines_are_named_and_the_others_kept() {
    let souluo = Souluo::new();
    let lines: [&[u8]; 6] = [
        br#"{"url": "http://a.example/", "text": "kept"}"#,
        br#"{"url": "http://b.example/", "text": "#,
        br#"{"url": "b.example"}"#,
        br#"{"url": "http://c.example/", "published": "01/02/2024"}"#,
        b"{\"url\": \"http://d.example/\", \"text\": \"\xcd\xbc\xca\xe9\"}",
        br#"{"url": "http://e.example/", "text": "kept"}"#,
    ];
    souluo.write("rows.jsonl", lines.join(&b'\n'));
    let hints = [
        "rows.jsonl, line 2: EOF",
        "line 3: `url` \"b.example\"",
        "line 4: `published`",
        "line 5: it is not UTF-8",
        "4 records",
    ];
    souluo.fails(&["import", "rows.jsonl"], 1, &hints);
    assert_eq!(souluo.urls("kept").len(), 2);
    souluo.fails(&["import", "rows.jsonl", "nothing.jsonl"], 1, &["nothing.jsonl: No such file"]);
}

#[test]
fn a_warc_cut_short_keeps_the_records_before_the_cut() {
    let souluo = Souluo::crawled(&tree_site(10, 3).0, &[]);
    for name in ["all.warc", "all.warc.gz"] {
        souluo.run(&["export", "--output", name]);
        let (whole, other) = (std::fs::read(souluo.path(name)).unwrap(), Souluo::new());
        other.write(name, &whole[..whole.len() - 100]);
        other.fails(&["import", name], 1, &[&format!("{name}, record 11: the file is cut short")]);
        assert_eq!(other.pages(), 9);
    }
}

#[test]
fn a_folder_that_cannot_be_used_is_named() {
    let souluo = Souluo::new();
    souluo.write("file", "");
    souluo.fails(&["import", "file", "--data", "file/data"], 1, &["cannot create the data folder file/data"]);
    souluo.fails(&["search", "x"], 1, &["data holds no Souluo data"]);
    souluo.write("data/format", "99\n");
    for command in [&["stats"][..], &["import", "file"], &["serve"]] {
        souluo.fails(command, 1, &["format version 99", "upgrade Souluo"]);
    }
    assert_eq!(std::fs::read_dir(souluo.path("data")).unwrap().count(), 1);
}

#[test]
fn a_bad_setting_is_named_without_showing_a_secret() {
    for (settings, hint) in [
        ("dealy = 1", "dealy"),
        ("\n\nconnections = 0", "line 3"),
        ("scope = 'everything'", "site, domain, web"),
        ("delay = -1.0", "`delay`"),
        ("[revisit]\nfull-pass = 'often'", "such as 90m"),
        ("[site.'a.example']\ncookie = hunter2", "line 2"),
        ("basic-auth = 'hunter2'", "user:password"),
        ("extra-ca = 'ca.pem'", "ca.pem"),
    ] {
        let outcome = Souluo::with_settings(settings).attempt(&["crawl", "http://127.5.0.2:9/"]);
        assert!(
            outcome.code == Some(1) && outcome.log.contains(hint) && !outcome.log.contains("hunter2"),
            "{}",
            outcome.log
        );
    }
}
