//! A mock of OpenSearch that is overloaded, down, half there or locked.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use souluo_index::{Error, FORMAT, Index, RemoteSettings, Snapshot, Writer};
use souluo_testkit::{Reply, Request, Site};

use crate::support::{page, settings};

fn reply(status: u16, body: Value) -> Reply {
    Reply::status(status).body(body.to_string())
}

fn failure(status: u16, kind: &str) -> Value {
    json!({"status": status, "error": {"type": kind, "reason": "as the test wants"}})
}

fn lines(request: &Request) -> Vec<Value> {
    serde_json::Deserializer::from_slice(&request.body).into_iter().map(Result::unwrap).collect()
}

/// It has the index `web`.
fn mock(site: Site) -> Site {
    site.serve("/web/_doc/stamp", reply(200, json!({"_index": format!("web-v{FORMAT}-1"), "_version": 1})));
    site.serve("/web/_refresh", reply(200, json!({"_shards": {"total": 1, "successful": 1, "failed": 0}})));
    site
}

fn index(sites: &[&Site]) -> Index {
    Index::remote(&settings(&sites.iter().map(|site| site.url("/web")).collect::<Vec<_>>().join(","))).unwrap()
}

/// `judge` may fail a request as a whole, and `item` the n-th item that comes. Returns the pages taken.
fn take_bulks(
    site: &Site,
    judge: fn(usize, &Request) -> Option<u16>,
    item: fn(usize) -> Value,
) -> Arc<Mutex<Vec<String>>> {
    let (taken, requests, items) = (Arc::<Mutex<Vec<_>>>::default(), AtomicUsize::new(0), AtomicUsize::new(0));
    let noted = Arc::clone(&taken);
    site.handle("/web/_bulk", move |request| {
        assert_eq!(request.parameter("require_alias"), Some("true"));
        if let Some(status) = judge(requests.fetch_add(1, Ordering::Relaxed), request) {
            return Reply::status(status);
        }
        let outcome = |action: &Value| {
            let (outcome, id) = (item(items.fetch_add(1, Ordering::Relaxed)), action["index"]["_id"].as_str().unwrap());
            noted.lock().unwrap().extend((outcome["status"] == 201 && id.starts_with('p')).then(|| id.to_owned()));
            json!({"index": outcome})
        };
        reply(200, json!({"items": lines(request).iter().step_by(2).map(outcome).collect::<Vec<_>>()}))
    });
    taken
}

fn write_pages(site: &Site) -> (Writer, souluo_index::Result<()>) {
    let mut writer = Writer::open(&index(&[site]).current().unwrap().unwrap()).unwrap();
    (0..8).for_each(|number| writer.add(page(&format!("h{number}.example"), "title", "text"), 1).unwrap());
    let outcome = writer.commit(1);
    (writer, outcome)
}

#[test]
fn what_is_turned_away_is_sent_again_and_nothing_twice() {
    let site = mock(Site::start());
    let judge = |number, request: &Request| match number {
        0 => Some(429),
        1 => Some(503),
        _ => (request.body.len() > 3000).then_some(413),
    };
    let taken = take_bulks(&site, judge, |number| match number {
        1 | 4 => failure(429, "rejected_execution_exception"),
        2 => failure(409, "version_conflict_engine_exception"),
        5 => failure(503, "unavailable_shards_exception"),
        _ => json!({"status": 201}),
    });
    let (writer, outcome) = write_pages(&site);
    outcome.unwrap();
    let taken = taken.lock().unwrap();
    let distinct = taken.iter().collect::<std::collections::BTreeSet<_>>().len();
    assert_eq!((taken.len(), distinct, writer.committed()), (7, 7, 1));
}

#[test]
fn a_refused_item_fails_the_commit_with_its_reason() {
    let site = mock(Site::start());
    take_bulks(
        &site,
        |_, _| None,
        |number| if number == 3 { failure(400, "mapper_parsing_exception") } else { json!({"status": 201}) },
    );
    let (writer, outcome) = write_pages(&site);
    let error = outcome.unwrap_err();
    assert!(!error.is_outage() && error.to_string().contains("mapper_parsing_exception"), "{error}");
    assert_eq!((writer.committed(), site.count("/web/_refresh")), (0, 0));
}

#[test]
fn a_full_disk_is_an_outage_for_every_later_call() {
    let site = mock(Site::start());
    take_bulks(&site, |_, _| None, |_| failure(429, "cluster_block_exception"));
    let (mut writer, outcome) = write_pages(&site);
    assert!(outcome.unwrap_err().is_outage() && writer.start_commit(2).unwrap_err().is_outage());
    assert!(writer.committed() == 0 && site.requests().len() < 20);
}

#[test]
fn a_dead_node_is_passed_over_and_then_left_alone() {
    let (dead, alive) = (Site::start(), mock(Site::start()));
    // No client can read this.
    dead.serve("*", Reply::status(0));
    let index = index(&[&dead, &alive]);
    (0..10).for_each(|_| assert!(index.current().unwrap().is_some()));
    assert_eq!(dead.requests().len(), 1);
}

#[test]
fn the_shards_of_a_node_that_hangs_are_avoided() {
    let (alive, hanging) = (Site::start(), Site::start());
    let answer = || reply(200, json!({"_index": format!("web-v{FORMAT}-1")}));
    let never = move || answer().trickled(Duration::from_secs(60));
    hanging.serve("*", never());
    alive.serve("/_nodes/_local/process", reply(200, json!({"nodes": {"n1": {}}})));
    alive.handle(
        "*",
        move |request| if request.parameter("preference") == Some("_prefer_nodes:n1") { answer() } else { never() },
    );
    let index = index(&[&alive, &hanging]);
    (0..5).for_each(|_| assert!(index.stamp().is_ok()));
    assert_eq!(hanging.paths(), ["/_nodes/_local/process"]);
}

#[test]
fn an_answer_from_only_some_shards_is_not_taken() {
    let answering = |successful: u64| {
        let site = mock(Site::start());
        let found = json!({"_shards": {"total": 3, "successful": successful, "failed": 0}, "hits": {"total": {"value": successful}}});
        site.handle("/web/_msearch", move |request| {
            reply(200, json!({"responses": vec![&found; lines(request).len() / 2]}))
        });
        site
    };
    let pages = |index: &Index| {
        Snapshot::open(&index.current()?.unwrap(), Arc::default(), None).map(|snapshot| snapshot.statistics().pages)
    };
    let (partial, whole) = (answering(2), answering(3));
    let both = index(&[&partial, &whole]);
    (0..3).for_each(|_| assert_eq!(pages(&both).unwrap(), 3));
    assert!(partial.count("/web/_msearch") > 0 && pages(&index(&[&partial])).unwrap_err().is_outage());
}

#[test]
fn an_outage_is_not_a_missing_index_and_ends_by_itself() {
    let site = Site::start();
    let index = index(&[&site]);
    site.serve("*", reply(503, failure(503, "cluster_manager_not_discovered_exception")));
    site.serve("/web/_doc/stamp", reply(404, failure(404, "index_not_found_exception")));
    assert!(index.stamp().unwrap_err().is_outage());
    let started = Instant::now();
    assert!(index.stamp().unwrap_err().is_outage() && started.elapsed() < Duration::from_secs(1));
    site.serve("*", reply(200, json!({})));
    assert!(index.current().unwrap().is_none());
    // What another kind of server says, and an index that someone else has made.
    for answer in [Reply::status(404), "<p>Welcome".into(), reply(404, json!({"_index": "web", "found": false}))] {
        site.serve("/web/_doc/stamp", answer);
        assert!(index.current().is_err_and(|error| !error.is_outage()));
    }
}

#[test]
fn tls_and_a_login_are_checked_and_the_password_is_never_shown() {
    let (site, folder) = (Site::start_secure(), tempfile::tempdir().unwrap());
    site.handle("*", |request| match request.header("authorization") {
        Some("Basic bWU6c2VAY3JldA==") => reply(200, json!({"_index": format!("web-v{FORMAT}-1")})),
        _ => Reply::status(401),
    });
    let authority = folder.path().join("ca.pem");
    std::fs::write(&authority, format!("\u{feff}{}", site.certificate.as_ref().unwrap().replace('\n', "\r\n")))
        .unwrap();
    let open = |password: &str, extra_ca| {
        let urls = site.url("/web").replace("://", &format!("://me:{password}@"));
        let index = Index::remote(&RemoteSettings { extra_ca, ..settings(&urls) })?;
        assert!(!format!("{index:?}").contains("cret"));
        index.current().map(|current| current.is_some())
    };
    assert!(open("se%40cret", Some(authority.clone())).unwrap());
    let told =
        |error: Error| Some(format!("{error} {error:?}")).filter(|text| !error.is_outage() && !text.contains("cret"));
    for (password, extra_ca, cause) in [
        ("secret", Some(authority), "password"),
        ("se%40cret", None, "certificate"),
        ("se%40cret", Some(folder.path().join("absent.pem")), "absent.pem"),
    ] {
        assert!(told(open(password, extra_ca).unwrap_err()).unwrap().contains(cause), "{cause}");
    }
}
