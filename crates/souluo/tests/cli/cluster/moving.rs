//! A collection moves into a cluster and out of it.

use super::Web;
use crate::support::Souluo;

#[test]
#[ignore = "needs servers"]
fn a_half_done_crawl_moves_in_and_out_again_and_no_page_is_fetched_twice() {
    let (web, [first, last], cluster) = (Web::new(2, 20), [(); 2].map(|()| Souluo::embedded()), Souluo::in_cluster());
    web.crawl(&first, &["--max-pages", "12"]).wait();
    let (word, url) = &web.words[0];
    first.write("data/ranking.toml", format!("synonyms = [['别名别名', '{word}']]"));
    first.write("data/admin.token", "the-operators-token");
    let source = first.path("data");
    cluster.run(&["restore", source.to_str().unwrap()]);
    assert_eq!(cluster.colleague().inspect(url), first.inspect(url));
    assert_eq!(cluster.colleague().urls("别名别名"), [url.as_str()]);
    cluster.fails(&["restore", source.to_str().unwrap()], 1, &["not empty"]);

    cluster.run(&["crawl", "--max-pages", "12"]);
    cluster.colleague().run(&["backup", last.path("data").to_str().unwrap()]);
    assert_eq!(last.pages(), 24);
    last.run(&["crawl"]);
    last.run(&["check"]);
    web.assert_found_by(&last);
    assert_eq!((web.fetched(), last.urls("别名别名")), (web.words.len(), vec![url.clone()]));
    assert_eq!(std::fs::read_to_string(last.path("data/admin.token")).unwrap(), "the-operators-token");
}

#[test]
#[ignore = "needs servers"]
fn another_catalogs_archive_is_refused() {
    let (web, owner, mut stranger) = (Web::new(1, 3), Souluo::in_cluster(), Souluo::in_cluster());
    web.crawl(&owner, &[]).wait();
    stranger.variables.extend(owner.variables.iter().filter(|(name, _)| name == "SOULUO_ARCHIVE").cloned());
    stranger.fails(&["compact"], 1, &["belongs to another catalog"]);
    let mut misled = owner.colleague();
    misled.variables.push(("SOULUO_ARCHIVE".to_owned(), "empty".to_owned()));
    misled.fails(&["reindex"], 1, &["does not hold this catalog's pages"]);
}

#[test]
fn an_archive_in_a_folder_of_its_own_works_and_is_not_forgotten() {
    let (web, souluo, copy) = (Web::new(1, 6), Souluo::embedded(), Souluo::embedded());
    souluo.write("data/souluo.toml", "archive = '../elsewhere'\nname = '校园'");
    web.crawl(&souluo, &[]).wait();
    for command in ["compact", "reindex", "check"] {
        souluo.run(&[command]);
    }
    souluo.run(&["backup", copy.path("data").to_str().unwrap()]);
    web.assert_found_by(&copy);
    assert_eq!(std::fs::read_to_string(copy.path("data/souluo.toml")).unwrap().trim(), "name = '校园'");
    souluo.write("data/souluo.toml", "");
    souluo.fails(&["compact"], 1, &["does not hold this catalog's pages"]);
}

#[test]
#[ignore = "needs servers"]
fn a_catalog_that_has_gone_back_in_time_costs_no_later_page() {
    let souluo = Souluo::in_cluster();
    let row = |word| serde_json::json!({"url": format!("http://a.example/{word}"), "title": word, "text": word});
    souluo.import([row("earlier")]);
    let earlier = souluo.cluster().sql("SELECT encode(value, 'hex') FROM facts WHERE name = 'revision'");
    souluo.import([row("later")]);
    souluo.cluster().sql(&format!(
        "DELETE FROM pages WHERE url LIKE '%later'; UPDATE facts SET value = decode('{earlier}', 'hex') WHERE name = 'revision'"
    ));
    souluo.fails(&["compact"], 1, &["older than the archive"]);
    assert!(souluo.urls("later").is_empty());
    souluo.run(&["check", "--repair"]);
    souluo.run(&["compact"]);
    assert_eq!((souluo.urls("later").len(), souluo.urls("earlier").len()), (1, 1));
}
