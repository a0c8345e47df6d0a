//! The index in OpenSearch: on the server that `SOULUO_TEST_INDEX` names, if any, and on a mock that fails.

use serde_json::{Value, json};
use souluo_testkit::{Prose, Reply, Site, TestIndex, wait_for};

use crate::support::{Souluo, escaped};

fn with_index(url: &str) -> Souluo {
    Souluo::with_settings(&format!("index = \"{url}\""))
}

#[test]
fn opensearch_answers_as_the_folder_does() {
    let Some(index) = TestIndex::fresh() else { return };
    let mut prose = Prose::new(4);
    let url = |number: usize| format!("http://h{}.example/{number}", number % 7);
    let row = |number: usize| {
        let text = format!("{} library {}", prose.chinese(6), prose.marker());
        json!({"url": url(number), "title": prose.chinese(1), "text": text, "links": [url(number / 4)]})
    };
    let rows: Vec<_> = (0..40).map(row).collect();
    let (embedded, remote) = (Souluo::with_rows(rows.clone()), with_index(&index.url));
    remote.import(rows);
    assert!(!remote.path("data/index").exists());
    let servers = [&embedded, &remote].map(|souluo| souluo.serve(&["serve"]));
    let compare = || {
        for query in ["学校", "xuexiao", "libary", "研究 -学校", "site:h3.example", "\"学校\" OR 图书"] {
            let [ours, theirs] = servers.each_ref().map(|server| {
                let found = server.get(&format!("/api/v1/search?facets=true&q={}", escaped(query))).json();
                let offered = server.get(&format!("/api/v1/suggest?q={}", escaped(query))).json();
                assert_ne!(found["total"], 0, "{query}");
                (server.urls(query), ["total", "facets", "corrected"].map(|key| found[key].clone()), offered)
            });
            assert_eq!(ours, theirs, "{query}");
        }
    };
    compare();
    remote.run(&["reindex"]);
    compare();
    with_index(&index.url).fails(&["serve", "--listen", "127.0.0.1:0"], 1, &["another catalog"]);
    compare();
}

#[test]
fn in_an_outage_the_server_says_so_and_then_recovers() {
    let site = Site::start();
    let answer = |request: &souluo_testkit::Request| {
        let searches = request.body.split(|&byte| byte == b'\n').count() / 2;
        let nothing = json!({"_shards": {"total": 1, "successful": 1, "failed": 0}});
        let index = format!("web-v{}-1", souluo_index::FORMAT);
        Reply::typed("application/json", json!({"_index": index, "responses": vec![nothing; searches]}).to_string())
    };
    site.handle("*", answer);
    let souluo = with_index(&site.url("/web").replace("://", "://me:secret@"));
    let server = souluo.serve(&["serve", "--cache-size", "0"]);
    assert_eq!(server.get("/api/v1/search?q=a").json()["hits"], Value::Array(Vec::new()));
    site.serve("*", Reply::status(503));
    for path in ["/api/v1/search?q=b", "/api/v1/suggest?q=b", "/search?q=b"] {
        let response = server.get(path);
        assert!(response.status == 503 && response.body.contains("try again"), "{path}: {}", response.body);
    }
    site.handle("*", answer);
    let polls = site.count("/web/_doc/stamp");
    wait_for("the polling to go on", || site.count("/web/_doc/stamp") > polls + 1);
    assert_eq!(server.get("/api/v1/search?q=b").status, 200);
    assert!(!souluo.path("data/index").exists());
}
