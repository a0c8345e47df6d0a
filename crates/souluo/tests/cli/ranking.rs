//! Signals beyond the text, penalties, the operator's rules, and `eval`.

use serde_json::{Value, json};
use souluo_testkit::{Prose, page, wait_for};

use crate::support::{Souluo, escaped};

fn row(address: &str, title: &str, text: &str) -> Value {
    json!({"url": format!("http://{address}"), "title": title, "text": text})
}

fn html(address: &str, title: &str, text: &str, links: &[&str]) -> Value {
    json!({"url": format!("http://{address}"), "html": page(title, text, links)})
}

fn penalties(souluo: &Souluo, address: &str) -> Vec<String> {
    let notes = souluo.inspect(&format!("http://{address}"))["penalties"].take();
    notes.as_array().unwrap().iter().map(|note| note["penalty"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_sites_name_finds_its_home_page() {
    let articles = (0..80).map(|number| {
        row(
            &format!("lib.example/news/{number}.html"),
            "图书馆通知",
            &format!("图书馆第{number}号通知：图书馆照常开放。"),
        )
    });
    let souluo = Souluo::with_rows(articles.chain([row("lib.example/", "江城大学图书馆", "馆藏 借阅 座位预约")]));
    assert_eq!(souluo.urls("图书馆")[0], "http://lib.example/");
}

#[test]
fn of_equal_pages_the_recent_one_wins_but_not_by_a_future_date() {
    let today = souluo_model::Timestamp::now().date();
    let dated = |(number, date): (usize, &str)| json!({"url": format!("http://a.example/{number}"), "text": format!("奖学金 {number}"), "published": date});
    let souluo = Souluo::with_rows(["2001-01-01", &today, "2099-01-01"].into_iter().enumerate().map(dated));
    assert_eq!(souluo.urls("奖学金")[0], "http://a.example/1");
}

#[test]
fn a_sites_further_hits_move_down_and_none_is_dropped() {
    let own = (0..12).map(|number| row(&format!("big.example/{number}"), "", &format!("奖学金 {number}")));
    let souluo = Souluo::with_rows(own.chain([row("small.example/x", "", "另 奖学金 99")]));
    let results = souluo.json(&["search", "奖学金", "--limit", "20", "--explain"]);
    let hits = results["hits"].as_array().unwrap();
    let place = hits.iter().position(|hit| hit["url"] == "http://small.example/x").unwrap();
    assert!(hits.len() == 13 && place < 8, "{place}");
    for hit in hits {
        let part = |name: &str| hit["explain"][name].as_f64().unwrap();
        assert!(
            (hit["score"].as_f64().unwrap() - part("relevance") - part("link") - part("user") + part("penalty")).abs()
                < 1e-3
        );
    }
}

#[test]
fn spam_is_penalised_with_evidence_and_can_be_pardoned() {
    let mut prose = Prose::new(1);
    let hidden = format!("<span style='font-size:0'>{}</span>", "搬家公司 ".repeat(6));
    let table = format!("<table>{}</table>", "<tr><td>搬家公司".repeat(40));
    let souluo = Souluo::with_rows([
        html("title.example/p", &"搬家公司_".repeat(6), &prose.chinese(5), &[]),
        html("text.example/p", "搬家公司", &"搬家公司，".repeat(40), &[]),
        html("hidden.example/p", "搬家公司", &(prose.chinese(5) + &hidden), &[]),
        html("honest.example/p", "搬家公司名录", &(prose.chinese(5) + &table), &[]),
    ]);
    let found =
        ["title", "text", "hidden", "honest"].map(|host| penalties(&souluo, &format!("{host}.example/p")).join(" "));
    assert_eq!(found, ["keyword-stuffing", "keyword-stuffing", "hidden-text", ""]);
    assert!(souluo.run(&["inspect", "http://title.example/p"]).output.contains("“搬家公司” 6 times"));
    assert_eq!(souluo.urls("搬家公司")[0], "http://honest.example/p");
    souluo.write("data/ranking.toml", "pardons = ['text.example']");
    assert_eq!(souluo.urls("搬家公司")[0], "http://text.example/p");
    assert_eq!(souluo.inspect("http://text.example/p")["penalties"][0]["lifted"], true);
}

#[test]
fn a_site_of_spam_loses_rank_on_its_clean_pages_too() {
    let mut prose = Prose::new(2);
    let mut spam = |number| {
        html(
            &format!("spam.example/{number}"),
            &"代写论文 ".repeat(if number == 0 { 1 } else { 6 }),
            &prose.chinese(5),
            &[],
        )
    };
    assert_eq!(penalties(&Souluo::with_rows((0..12).map(&mut spam)), "spam.example/0"), ["spam-site"]);
}

#[test]
fn a_link_farm_passes_nothing_and_costs_its_client() {
    let mut prose = Prose::new(3);
    let urls: Vec<_> = (0..12).map(|number| format!("http://farm{number}.example/")).collect();
    let mut links: Vec<_> = urls.iter().map(String::as_str).collect();
    let client = html("client.example/p", "留学中介", &prose.chinese(30), &links);
    links.extend(["http://client.example/p", "http://victim.example/p"]);
    let farm = urls.iter().map(|url| html(&url[7..], "链接", "", &links));
    let souluo = Souluo::with_rows(farm.chain([client, html("victim.example/p", "留学中介", &prose.chinese(30), &[])]));
    assert_eq!(souluo.urls("留学中介"), ["http://victim.example/p", "http://client.example/p"]);
    assert_eq!(
        (penalties(&souluo, "client.example/p"), penalties(&souluo, "victim.example/p").len()),
        (vec!["link-farm".to_owned()], 0)
    );
    let client = souluo.inspect("http://client.example/p");
    assert_eq!([&client["inlinks"], &client["internal_inlinks"], &client["outlinks"]], [12, 0, 12]);
}

#[test]
fn rules_take_effect_without_a_restart_and_a_broken_file_changes_nothing() {
    let souluo = Souluo::with_rows([
        row("a.example/p", "电脑维修", "电脑维修"),
        row("news.b.example/p", "通知", "计算机维修，以及显眼包。"),
        row("c.example/p", "校历", "全年安排"),
    ]);
    let server = souluo.serve(&["serve"]);
    let follows = |rules: &str, query: &str, hosts: &[&str]| {
        souluo.write("data/ranking.toml", rules);
        let expected: Vec<_> = hosts.iter().map(|host| format!("http://{host}.example/p")).collect();
        wait_for(rules, || server.urls(query) == expected);
    };
    follows("", "电脑", &["a"]);
    follows("\u{feff}synonyms = [['電腦', '計算機']]\r\n", "电脑", &["a", "news.b"]);
    assert_eq!(server.get(&format!("/api/v1/search?q={}", escaped("电脑"))).json()["also_searched"], json!(["計算機"]));
    follows("synonyms = [['全年安排', '电脑'], ['安排', '无']]", "全年安排", &["a", "c"]);
    follows("stop-words = ['显眼包']", "显眼包 电脑", &["a"]);
    follows("boosts = { 'B.example' = 20 }", "维修", &["news.b", "a"]);
    follows("boosts = { 'b.example' = 20 }\nweights = { site-boost = 0 }", "维修", &["a", "news.b"]);
    follows("stop-words = ['通知']", "通知 电脑", &["a"]);
    follows("pins = { '維修' = ['http://c.example/p', 'http://news.b.example/p'] }", "维修？", &["c", "news.b", "a"]);
    for wrong in ["'*.a.example' = 1", "'a.example:81' = 1", "'a.example' = 1e38"] {
        souluo.write("other.toml", format!("[boosts]\n{wrong}"));
        souluo.fails(&["eval", ".", "--ranking", "other.toml"], 1, &["other.toml", "a.example"]);
    }
    souluo.write("data/ranking.toml", "weights = { titel = 1 }");
    souluo.fails(&["search", "维修"], 1, &["ranking.toml", "`titel` is no signal"]);
    assert_eq!(server.urls("维修").len(), 3);
}

#[test]
fn a_word_added_after_indexing_finds_its_pages_at_once() {
    let souluo = Souluo::with_rows([row("a.example/p", "", "他是显眼包吗"), row("b.example/p", "", "显眼的包")]);
    souluo.write("data/ranking.toml", "words = ['显眼包']");
    let hits = souluo.json(&["search", "显眼包"])["hits"].take();
    assert_eq!((&hits[0]["url"], &hits[0]["missing"]), (&json!("http://a.example/p"), &json!([])));
    assert_eq!(hits[1]["missing"], json!(["显眼包"]));
}

#[test]
fn eval_measures_and_compares_rankings() {
    let souluo = Souluo::with_rows([row("a.example/p", "奖学金", "奖学金"), row("b.example/p", "通知", "关于奖学金")]);
    souluo.write("judged/queries.jsonl", "\u{feff}{\"_id\": 1, \"text\": \"奖学金\"}\r\n\r\n");
    souluo.write(
        "judged/qrels.tsv",
        "query-id\tcorpus-id\tscore\r\n1\thttp://b.example/p\t1\r\n\r\n1\thttp://a.example/p\t0\r\n",
    );
    souluo.write("other.toml", "boosts = { 'b.example' = 50 }");
    let lines = souluo.run(&["eval", "judged", "--ranking", "other.toml", "--json"]).output;
    let [current, other] = [0, 1].map(|line| serde_json::from_str::<Value>(lines.lines().nth(line).unwrap()).unwrap());
    assert!((current["ndcg@10"].as_f64().unwrap() - 1.0 / 3f64.log2()).abs() < 1e-9);
    assert_eq!([&current["mrr@10"], &current["recall@100"], &other["ndcg@10"], &other["better"]], [0.5, 1.0, 1.0, 1.0]);

    souluo.write("judged/qrels.tsv", "1\thttps://b.example/p\t1\n");
    assert!(souluo.run(&["eval", "judged"]).log.contains("lacks 1 judged page"));
    souluo.write("judged/qrels.tsv", "score\tcorpus-id\tquery-id\n1\thttp://b.example/p\t1\n");
    souluo.fails(&["eval", "judged"], 1, &["line 1", "the columns are"]);
    souluo.write("judged/qrels.tsv", "1\td2\t2\n");
    souluo.fails(&["eval", "judged"], 1, &["qrels.tsv", "line 1", "URLs"]);
    souluo.write(
        "judged/corpus.jsonl",
        "{\"_id\": \"d1\", \"text\": \"校历\"}\n{\"_id\": \"d2\", \"text\": \"奖学金\"}\n",
    );
    assert_eq!((souluo.json(&["eval", "judged"])["ndcg@10"].as_f64(), souluo.pages()), (Some(1.0), 2));
}

#[test]
fn a_copy_and_a_hit_through_a_synonym_each_lose_a_little() {
    let text = format!("计算机。{}", Prose::new(4).chinese(20));
    let souluo = Souluo::with_rows([row("a.example/p", "通知", &text)]);
    souluo.import([row("b.example/p", "通知", &text)]);
    souluo.write("data/ranking.toml", "synonyms = [['电脑', '计算机']]");
    let penalty = |query| souluo.json(&["search", query, "--explain"])["hits"][0]["explain"]["penalty"].take();
    assert_eq!(["计算机", "计算机 site:b.example", "电脑"].map(penalty), [0.0, 0.5, 1.0]);
}
