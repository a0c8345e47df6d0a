//! Search nodes hold nothing of their own.

use souluo_testkit::wait_for;

use super::Web;
use crate::support::{Souluo, escaped};

#[test]
#[ignore = "needs servers"]
fn any_node_serves_snapshots_clicks_rules_and_the_console() {
    let (web, souluo) = (Web::new(1, 5), Souluo::in_cluster());
    web.crawl(&souluo, &[]).wait();
    let nodes = [souluo.colleague(), souluo.colleague()];
    let [one, other] = [0, 1].map(|node| nodes[node].serve(&["serve"]));
    let (word, url) = &web.words[2];
    assert!(other.get(&format!("/snapshot?url={}", escaped(url))).body.contains(word));

    let click = one.get(&format!("/api/v1/search?q={word}")).json()["hits"][0]["click"].as_str().unwrap().to_owned();
    assert_eq!(other.request("POST", &click, &[], "").status, 204);
    wait_for("the click", || souluo.cluster().sql("SELECT COUNT(*) FROM log WHERE click = 1") == "1");

    nodes[0].write("data/ranking.toml", format!("synonyms = [['别名别名', '{word}']]"));
    wait_for("the synonym", || other.urls("别名别名") == [url.as_str()]);
    std::fs::remove_file(nodes[1].path("data/ranking.toml")).unwrap();
    wait_for("its end", || one.urls("别名别名").is_empty());

    let token = std::fs::read_to_string(nodes[0].path("data/admin.token")).unwrap();
    let sites = other.request("GET", "/api/v1/admin/sites", &[&format!("Authorization: Bearer {}", token.trim())], "");
    assert!(sites.body.contains(&web.sites[0].address.to_string()), "{}", sites.body);
}

#[test]
#[ignore = "needs servers"]
fn a_lost_index_is_built_again() {
    let (web, souluo) = (Web::new(1, 5), Souluo::in_cluster());
    web.crawl(&souluo, &[]).wait();
    souluo.cluster().delete_index();
    web.assert_found_by(&souluo.colleague());
}
