//! Each service goes away in mid-crawl, and comes back.

use souluo_testkit::{Relay, wait_for};
use url::Url;

use super::Web;
use crate::support::Souluo;

/// Sends the traffic of the service that `variable` names through a relay.
fn reroute(souluo: &mut Souluo, variable: &str) -> Relay {
    let own = souluo.variables.iter().find(|(name, _)| name == variable).map(|(_, value)| value.clone());
    let mut url = Url::parse(&own.unwrap_or_else(|| std::env::var(variable).unwrap())).unwrap();
    let relay = Relay::to(url.socket_addrs(|| None).unwrap()[0]);
    url.set_port(Some(relay.address.port())).unwrap();
    souluo.variables.push((variable.to_owned(), url.as_str().trim_end_matches('/').to_owned()));
    relay
}

fn crawl_through_outage(variable: &str, message: &str) {
    let (web, mut souluo) = (Web::new(2, 80), Souluo::in_cluster());
    let (searcher, relay) = (souluo.colleague(), reroute(&mut souluo, variable));
    let mut worker = web.crawl(&souluo, &["--delay", "0.1"]);
    wait_for("some pages", || web.fetched() > 30);
    relay.cut();
    let line = worker.await_log("The work has paused");
    assert!(line.contains(message), "{line}");
    relay.mend();
    assert_eq!(worker.wait().code, Some(0));
    web.assert_found_by(&searcher);
    searcher.run(&["check"]);
}

#[test]
#[ignore = "needs servers"]
fn of_the_catalog() {
    crawl_through_outage("SOULUO_CATALOG", "cannot use the catalog");
}

#[test]
#[ignore = "needs servers"]
fn of_the_archive() {
    crawl_through_outage("AWS_ENDPOINT_URL", "cannot use the archive");
}

#[test]
#[ignore = "needs servers"]
fn of_the_index() {
    crawl_through_outage("SOULUO_INDEX", "OpenSearch is unavailable");
}

#[test]
#[ignore = "needs servers"]
fn a_rebuild_waits_for_the_archive_and_drops_no_page() {
    let (web, mut souluo) = (Web::new(1, 10), Souluo::in_cluster());
    let relay = reroute(&mut souluo, "AWS_ENDPOINT_URL");
    web.crawl(&souluo, &[]).wait();
    relay.cut();
    souluo.fails(&["export", "--format", "warc", "--output", "out.warc"], 1, &["cannot use the archive"]);
    let mut rebuild = souluo.spawn(&["reindex"]);
    rebuild.await_log("The work has paused");
    relay.mend();
    assert_eq!(rebuild.wait().code, Some(0));
    web.assert_found_by(&souluo);
}

#[test]
#[ignore = "needs servers"]
fn search_stays_up_without_the_catalog_and_keeps_its_log() {
    let (web, mut souluo) = (Web::new(1, 5), Souluo::in_cluster());
    let relay = reroute(&mut souluo, "SOULUO_CATALOG");
    web.crawl(&souluo, &[]).wait();
    let (server, (word, url)) = (souluo.serve(&["serve"]), &web.words[2]);
    let snapshot = || server.get(&format!("/snapshot?url={url}")).status;
    relay.cut();
    wait_for("the refusal", || snapshot() == 503);
    assert_eq!(server.urls(word), [url.as_str()]);
    std::thread::sleep(std::time::Duration::from_secs(1));
    relay.mend();
    wait_for("the snapshot", || snapshot() == 200);
    wait_for("the log", || souluo.cluster().sql("SELECT query FROM log") == *word);
}

#[test]
#[ignore = "needs servers"]
fn an_import_from_a_pipe_fails_rather_than_reading_it_again() {
    use std::io::Write;
    let mut souluo = Souluo::in_cluster();
    let relay = reroute(&mut souluo, "SOULUO_CATALOG");
    let mut import = souluo.command(&["import", "/dev/stdin"]).stdin(std::process::Stdio::piped()).spawn().unwrap();
    // More than a pipe holds, so the import has begun when this returns.
    let row =
        format!("{}\n", serde_json::json!({"url": "http://a.example/", "title": "题", "text": "文".repeat(100_000)}));
    import.stdin.as_mut().unwrap().write_all(row.as_bytes()).unwrap();
    relay.cut();
    relay.mend();
    let outcome = import.wait_with_output().unwrap();
    assert!(!outcome.status.success() && String::from_utf8_lossy(&outcome.stderr).contains("import it again"));
}
