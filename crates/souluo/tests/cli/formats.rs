//! Data folders that earlier releases made still open. `../formats/make.py` makes one.

use std::path::Path;

use serde_json::json;
use souluo_testkit::{Reply, Site, page};

use crate::support::{Souluo, escaped};

fn url(path: &str) -> String {
    format!("http://127.0.0.1:7700{path}")
}

fn copy_of(version: u64) -> Souluo {
    let (souluo, sample) =
        (Souluo::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/formats/{version}")));
    let copied = std::process::Command::new("cp").arg("-R").arg(sample).arg(souluo.path("data")).status();
    assert!(copied.unwrap().success(), "format {version} has no sample: make one");
    souluo
}

fn assert_pages_are_found(souluo: &Souluo) {
    assert_eq!(souluo.urls("阅览室"), [url("/hours")]);
    assert_eq!(souluo.urls("昆虫记"), ["http://notes.example/1"]);
    assert_eq!(souluo.urls("reading room"), [url("/hours")]);
    assert!(souluo.urls("雨伞").is_empty());
}

#[test]
fn a_folder_of_each_format_version_opens() {
    let current = Souluo::with_rows([json!({"url": "http://a.example/"})]).json(&["stats"])["format_version"].as_u64();
    for souluo in (1..=current.unwrap()).map(copy_of) {
        assert_pages_are_found(&souluo);
        assert!(souluo.run(&["check"]).output.contains("is sound"));
        let snapshot = souluo.serve(&["serve"]).get(&format!("/snapshot?url={}", escaped(&url("/rules"))));
        assert!(snapshot.status == 200 && snapshot.body.contains("期限三十天"));

        let hours = souluo.inspect(&url("/hours"));
        assert_eq!((&hours["title"], &hours["published"]), (&json!("开放时间"), &json!("2024-03-05")));
        assert!(hours["pagerank"].as_f64().unwrap() > 0.0 && hours["anchors"].to_string().contains("开放时间"));
        let states = ["/old", "/list", "/closed", "/staff/", "/renewal"].map(|path| souluo.state(&url(path)));
        let expected =
            ["redirect redirected", "excluded removed", "gone not-found", "blocked robots-disallowed", "queued"];
        assert_eq!(states, expected);
        let exported = souluo.run(&["export", "--format", "jsonl"]).output;
        assert!(exported.lines().count() == 4 && exported.contains("晚上十点闭馆"));

        // The seed, its options, the queue, the validators and the removal all hold for the next crawl.
        let proxy = Site::start();
        proxy.handle("*", |request| match (request.header("If-None-Match"), request.path.ends_with("/renewal")) {
            (Some("\"1\""), _) => Reply::status(304),
            (_, true) => page("续借", "可以在线续借一次。", &["/print/1"]).into(),
            _ => Reply::status(404),
        });
        souluo.write("data/souluo.toml", format!("proxy = '{}'", proxy.url("")));
        souluo.run(&["crawl", "--refresh"]);
        assert_eq!(["/", "/renewal", "/list", "/print/1"].map(|path| proxy.count(&url(path))), [1, 1, 0, 0]);
        souluo.run(&["compact"]);
        souluo.run(&["reindex"]);
        assert_pages_are_found(&souluo);
        assert_eq!(souluo.urls("在线续借")[0], url("/renewal"));
    }
}
