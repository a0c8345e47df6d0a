//! SearXNG's JSON, OpenSearch, feeds, the OpenAPI document and metrics.

use quick_xml::events::Event;
use serde_json::{Value, json};
use souluo_model::Timestamp;
use souluo_testkit::Prose;

use crate::support::{Server, Souluo, escaped};

const FORM: &str = "Content-Type: application/x-www-form-urlencoded";

/// Page 0 is of today, and each further one ten days older.
fn collection() -> Souluo {
    let mut prose = Prose::new(1);
    Souluo::with_rows((0..25).map(|number| {
        let published = (Timestamp::now() - std::time::Duration::from_secs(number * 10 * 86_400)).date();
        let text = prose.chinese(3) + "蒲公英。";
        json!({"url": format!("http://a.example/{number}"), "title": format!("通知{number}"), "text": text, "published": published})
    }))
}

fn searxng(server: &Server, parameters: &str) -> Vec<Value> {
    let reply = server.get(&format!("/search?format=json&q={}&{parameters}", escaped("蒲公英"))).json();
    reply["results"].as_array().unwrap().clone()
}

/// The raw content of each element of this name, in a document that must be well formed.
fn elements(xml: &str, name: &str) -> Vec<String> {
    let mut reader = quick_xml::Reader::from_str(xml);
    while reader.read_event().unwrap() != Event::Eof {}
    let (start, end) = (format!("<{name}>"), format!("</{name}>"));
    xml.split(&start).skip(1).map(|rest| rest.split(&end).next().unwrap().to_owned()).collect()
}

#[test]
fn searxng_is_chosen_by_format_at_both_paths_and_by_both_methods() {
    let souluo = collection();
    let server = souluo.serve(&["serve"]);
    let open_webui = format!(
        "q={}&format=json&pageno=1&safesearch=1&language=en-US&time_range=&categories=&theme=simple&image_proxy=0",
        escaped("蒲公英")
    );
    let first = server.request("GET", &format!("/?q=old&{open_webui}"), &["Accept: text/html"], "").json();
    assert_eq!((&first["answers"], &first["number_of_results"]), (&json!([]), &json!(25)));
    let hit = &first["results"][0];
    assert!(
        hit["content"].as_str().unwrap().contains("蒲公英")
            && hit["engines"][0] == "souluo"
            && hit["category"] == "general"
    );
    for path in ["/", "/search"] {
        assert_eq!(server.get(&format!("{path}?{open_webui}")).json(), first);
        assert_eq!(server.request("POST", path, &[FORM], &open_webui).json(), first);
        assert_eq!(server.request("POST", &format!("{path}?{open_webui}"), &[], "").json(), first);
        assert!(
            server
                .request("GET", &format!("{path}?q=a"), &["Accept: application/json"], "")
                .headers
                .contains("text/html")
        );
    }
}

#[test]
fn searxng_pages_by_falling_score_and_keeps_to_a_time_range() {
    let souluo = collection();
    let server = souluo.serve(&["serve"]);
    let pages = [1, 2, 3, 1_000_000].map(|number| searxng(&server, &format!("pageno={number}")));
    assert_eq!(pages.each_ref().map(Vec::len), [20, 5, 0, 0]);
    assert!(pages.concat().windows(2).all(|pair| pair[0]["score"].as_f64() > pair[1]["score"].as_f64()));
    let found = ["day", "week", "MONTH", "year"].map(|range| searxng(&server, &format!("time_range={range}")).len());
    assert_eq!(found, [1, 1, 4, 20]);
    for (parameters, hint) in [("q=", "q is"), ("q=a&pageno=0", "pageno"), ("q=a&time_range=decade", "time_range")] {
        let reply = server.get(&format!("/search?format=json&{parameters}"));
        assert!(reply.status == 400 && reply.json()["error"].as_str().unwrap().contains(hint), "{}", reply.body);
    }
}

#[test]
fn a_feed_has_the_newest_first_and_only_what_was_asked_for() {
    let souluo = collection();
    let server = souluo.serve(&["serve"]);
    let feed = server.get(&format!("/feed?q={}&limit=2&offset=1", escaped("蒲公英")));
    assert!(feed.headers.contains("application/rss+xml"));
    assert_eq!(elements(&feed.body, "link")[1..], ["http://a.example/1", "http://a.example/2"]);
    let counts =
        ["totalResults", "startIndex", "itemsPerPage"].map(|name| elements(&feed.body, &format!("opensearch:{name}")));
    assert_eq!(counts.concat(), ["25", "1", "2"]);
    assert!(Timestamp::parse_rfc2822(&elements(&feed.body, "pubDate")[0]).is_some());
    assert!(elements(&feed.body, "description")[1].contains("<b>蒲公英</b>"));
    for query in ["蒲公英 zebra", "蒲公瑛"] {
        assert_eq!(elements(&server.get(&format!("/feed?q={}", escaped(query))).body, "item").len(), 0);
    }
    assert_eq!(["/feed", "/feed?q=a&limit=101"].map(|path| server.get(path).status), [400; 2]);
}

#[test]
fn text_stays_text_in_a_feed() {
    let markup = "]]></item><img src=x> & \u{1}\u{ffff}";
    let souluo = Souluo::with_rows([
        json!({"url": "http://a.example/?a&b", "title": markup, "text": format!("needle {markup} end")}),
    ]);
    let server = souluo.serve(&["serve"]);
    let feed = server.get(&format!("/feed?q=needle{}", escaped(markup))).body;
    assert_eq!(elements(&feed, "item").len(), 1);
    assert!(elements(&feed, "title").iter().all(|title| title.contains("&#60;\u{2060}img")));
    assert!(
        !feed.contains("<img") && !feed.contains(['\u{1}', '\u{ffff}']) && feed.matches("]]>").count() == 2,
        "{feed}"
    );
}

#[test]
fn whole_links_start_with_the_public_address() {
    let souluo = Souluo::with_settings(
        "public-url = 'https://www.example.edu.cn/find/'\nname = 'A name of over sixteen <letters>'\npublish = true",
    );
    souluo.write("site/a.txt", "needle");
    souluo.run(&["import", "site"]);
    let server = souluo.serve(&["serve"]);
    let description = server.get("/opensearch.xml").body;
    assert_eq!(elements(&description, "ShortName"), ["A name of over s"]);
    for route in ["search", "api/v1/suggest", "feed"] {
        assert!(description.contains(&format!("template=\"https://www.example.edu.cn/find/{route}?q={{searchTerms}}")));
    }
    let snapshot = "https://www.example.edu.cn/find/snapshot?url=file";
    assert!(elements(&server.get("/feed?q=needle").body, "link")[1].starts_with(snapshot));
    assert!(server.get("/?q=needle&format=json").json()["results"][0]["url"].as_str().unwrap().starts_with(snapshot));
    assert_eq!(server.get("/openapi.json").json()["servers"][0]["url"], "/find");
}

/// Asserts that an object has the keys that its schema requires and no others, at every depth.
fn assert_described(value: &Value, schema: &Value, document: &Value) {
    let schema = schema.get("anyOf").map_or(schema, |choices| &choices[0]);
    let schema = schema["$ref"].as_str().map_or(schema, |path| document.pointer(&path[1..]).unwrap());
    value.as_array().into_iter().flatten().for_each(|item| assert_described(item, &schema["items"], document));
    let (Some(fields), Some(properties)) = (value.as_object(), schema.get("properties")) else { return };
    assert!(schema["required"].as_array().unwrap().iter().all(|name| fields.contains_key(name.as_str().unwrap())));
    for (name, field) in fields {
        assert_described(field, properties.get(name).unwrap_or_else(|| panic!("{name} is not described")), document);
    }
}

#[test]
fn the_openapi_document_agrees_with_the_server() {
    let souluo = collection();
    let server = souluo.serve(&["serve"]);
    let document = server.get("/openapi.json").json();
    for (path, operations) in document["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            let status = server.request(&method.to_uppercase(), path, &[], "").status;
            assert!(operation["responses"].get(status.to_string()).is_some(), "{method} {path} answers {status}");
        }
    }
    assert!(["/snapshot", "/read", "/mcp"].iter().all(|path| document["paths"].get(path).is_some()));
    let schema = &document["paths"]["/search"]["get"]["responses"]["200"]["content"]["application/json"]["schema"];
    assert_described(&server.get("/search?format=json&q=24").json(), schema, &document);
    let search = &document["paths"]["/api/v1/search"]["get"];
    let parameters = search["parameters"].as_array().unwrap();
    assert!(parameters.iter().all(|each| each["required"] == (each["name"] == "q")));
    assert!(parameters.iter().any(|each| each["name"] == "limit" && each["schema"]["maximum"] == 100));
    let reply = server.get(&format!("/api/v1/search?q={}&explain=true&facets=true&related=true", escaped("蒲公英")));
    assert_described(&reply.json(), &search["responses"]["200"]["content"]["application/json"]["schema"], &document);
}

#[test]
fn metrics_count_searches_requests_and_pages_and_name_no_query() {
    let souluo = collection();
    let server = souluo.serve(&["serve"]);
    for path in
        ["/api/v1/search?q=secret", "/api/v1/search?q=secret", "/?q=secret+25&format=json", "/api/v1/search", "/secret"]
    {
        server.get(path);
    }
    let metrics = server.get("/metrics");
    assert!(metrics.headers.contains("text/plain; version=0.0.4") && !metrics.body.contains("secret"));
    for sample in [
        "searches_total 3",
        "search_cache_hits_total 1",
        "search_duration_seconds_bucket{le=\"+Inf\"} 3",
        "http_requests_total{route=\"/api/v1/search\",status=\"200\"} 2",
        "http_requests_total{route=\"/api/v1/search\",status=\"400\"} 1",
        "http_requests_total{route=\"/\",status=\"200\"} 1",
        "http_requests_total{route=\"other\",status=\"404\"} 1",
        "pages{status=\"indexed\"} 25",
    ] {
        assert!(metrics.body.contains(&format!("\nsouluo_{sample}\n")), "{sample} in {}", metrics.body);
    }
}
