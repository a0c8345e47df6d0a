//! Internal pages reach visitors from outside the network only when their site is published.

use serde_json::{Value, json};
use souluo_testkit::{Prose, Reply, Site, page, wait_for};

use crate::support::{Server, Souluo, escaped, urls_of};

const PROXY: &str = "trusted-proxies = ['127.0.0.1']";
const OUTSIDE: &str = "X-Forwarded-For: 203.0.113.7";
const INSIDE: &str = "X-Forwarded-For: 10.1.2.3";

fn search(server: &Server, query: &str, headers: &[&str]) -> Value {
    server.request("GET", &format!("/api/v1/search?q={}", escaped(query)), headers, "").json()
}

fn found(server: &Server, query: &str, headers: &[&str]) -> Vec<String> {
    let mut urls = urls_of(&search(server, query, headers));
    urls.sort();
    urls
}

fn call(server: &Server, tool: &str, arguments: Value, from: &str) -> String {
    let message =
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}});
    server.request("POST", "/mcp", &[from], &message.to_string()).body
}

/// An internal site with a copy of a published one's page, and links to it and to its file.
fn two_sites() -> (Site, Site, Souluo) {
    let (inner, open, text) = (Site::start(), Site::start(), Prose::new(1).chinese(12));
    let links =
        format!("<a href='{}'>redundancies</a> <a href='{}'>salaries</a>", open.url("/"), open.url("/list.txt"));
    inner.serve("/", page("关于裁员方案的通知", "shared layoffs salaries", &["/a"]) + &links);
    inner.serve("/a", page("手册", &format!("handbook {text}"), &[]));
    open.serve("/", page("公开", "shared news", &["/a/longer/address"]));
    open.serve("/a/longer/address", page("手册", &format!("handbook {text}"), &[]));
    open.serve("/list.txt", Reply::typed("text/plain", "inventory of the rooms"));
    let souluo = Souluo::with_settings(PROXY);
    souluo.run(&["crawl", &open.url("/"), "--publish"]);
    souluo.run(&["crawl", &inner.url("/")]);
    (inner, open, souluo)
}

#[test]
fn no_route_tells_an_outsider_of_a_withheld_site() {
    let (inner, open, souluo) = two_sites();
    let (server, host, url) = (souluo.serve(&["serve"]), inner.address.ip().to_string(), escaped(&inner.url("/")));
    assert!(server.logged("Withheld from visitors").ends_with(&host));
    assert!(
        souluo.run(&["inspect", &inner.url("/")]).output.contains(&format!("`publish = true` under [site.\"{host}\"]"))
    );
    for visitor in 1..=5 {
        for query in ["shared layoffs", "shared news"] {
            search(&server, query, &[&format!("X-Forwarded-For: 10.0.0.{visitor}")]);
        }
    }
    wait_for("the queries to be learnt", || {
        souluo.run(&["learn"]);
        server.get("/api/v1/suggest?q=sha").json()[1].as_array().unwrap().len() == 2
    });
    for (path, secret) in [
        ("/api/v1/search?q=shared", &*host),
        ("/api/v1/search?q=shared", "\"total\":2"),
        ("/api/v1/search?q=shared&facets=true&limit=1&offset=9", &host),
        ("/api/v1/search?q=shared&sort=date", &host),
        ("/api/v1/search?q=shared&related=true&offset=9", "layoffs"),
        ("/api/v1/search?q=layofs", "layoffs"),
        ("/api/v1/search?q=caiyuanfangan", "裁员"),
        (&format!("/api/v1/search?q={}", escaped("关于裁圆方案的通知")), "裁员"),
        ("/api/v1/search?q=handbook", "\"similar\":1"),
        ("/api/v1/search?q=handbook&collapse=false", &host),
        (&format!("/api/v1/search?q=copies:{url}a"), "longer"),
        ("/api/v1/search?q=inventory", &host),
        ("/api/v1/suggest?q=sha", "layoffs"),
        (&format!("/api/v1/suggest?q={}", escaped("关于")), "裁员"),
        (&format!("/api/v1/suggest?q={}", escaped("方案")), "裁员"),
        ("/api/v1/suggest?q=caiyuan", "裁员"),
        ("/search?q=shared", &host),
        ("/search?q=shared&format=json", &host),
        ("/feed?q=shared", &host),
        (&format!("/snapshot?url={url}"), "layoffs"),
        (&format!("/read?url={url}"), "裁员"),
        ("/metrics", "souluo_pages{"),
    ] {
        // The insider asks first, so that the cache has that answer.
        let [inside, outside] = [INSIDE, OUTSIDE].map(|from| server.request("GET", path, &[from], "").body);
        assert!(inside.contains(secret), "{path} lacks {secret}: {inside}");
        assert!(!outside.contains(secret), "{path} tells {secret}: {outside}");
    }
    for (tool, arguments) in [("search", json!({"query": "shared"})), ("read", json!({"url": inner.url("/")}))] {
        let tells = |from| call(&server, tool, arguments.clone(), from).contains("裁员");
        assert_eq!([INSIDE, OUTSIDE].map(tells), [true, false], "{tool}");
    }
    assert_eq!(found(&server, "shared", &[OUTSIDE]), [open.url("/")]);
    assert_eq!(found(&server, "handbook", &[OUTSIDE]), [open.url("/a/longer/address")]);
    assert_eq!(server.request("GET", "/api/v1/suggest?q=sha", &[OUTSIDE], "").json()[1], json!(["shared news"]));
    assert!(["redundancies", "salaries"].iter().all(|word| found(&server, word, &[OUTSIDE]).is_empty()));
    assert!(!search(&server, "inventory", &[OUTSIDE]).to_string().contains("salaries"));
    let origin = format!("Origin: {}", inner.url(""));
    let shares =
        |from| server.request("GET", "/api/v1/search?q=a", &[from, &origin], "").headers.contains("allow-origin");
    assert_eq!([INSIDE, OUTSIDE].map(shares), [true, false]);
}

#[test]
fn the_setting_takes_effect_without_a_crawl() {
    let (inner, open, souluo) = two_sites();
    let (requests, host) = (inner.requests().len(), inner.address.ip());
    let server = souluo.serve(&["serve"]);
    let token = std::fs::read_to_string(souluo.path("data/admin.token")).unwrap();
    let token = format!("Authorization: Bearer {}", token.trim());
    let console =
        || server.request("GET", &format!("/admin/sites/site?site={host}"), &[&token, "Accept-Language: en"], "").body;
    assert!(console().contains("did not come from a public address: 2."), "{}", console());
    assert_eq!(found(&server, "shared", &[OUTSIDE]).len(), 1);
    assert_eq!(found(&server, "shared", &[OUTSIDE, &token]).len(), 2);
    let form = [&*token, "Content-Type: application/x-www-form-urlencoded"];
    assert_eq!(server.request("POST", &format!("/admin/sites/site?site={host}"), &form, "publish=true").status, 303);
    assert_eq!(found(&server, "shared", &[OUTSIDE]).len(), 2);
    assert!(found(&server, "redundancies", &[OUTSIDE]).contains(&open.url("/")));
    assert!(!console().contains("did not come from a public address"));
    drop(server);

    // The file outranks the console. Its anchors are out of use at once, although nothing has learnt since.
    souluo.write("data/souluo.toml", format!("{PROXY}\npublish = true\n[site.'{host}']\npublish = false"));
    let server = souluo.serve(&["serve"]);
    assert_eq!(found(&server, "shared", &[OUTSIDE]), [open.url("/")]);
    assert!(found(&server, "redundancies", &[OUTSIDE]).is_empty());
    assert_eq!(inner.requests().len(), requests);
}

#[test]
fn any_doubt_about_a_visitor_counts_as_outside() {
    let rows = ["http://wiki.corp/", "https://public.example/"].map(|url| json!({"url": url, "text": "shared"}));
    let souluo = Souluo::with_rows(rows);
    let chain = "trusted-proxies = ['127.0.0.1', '10.0.0.1']";
    type Visits<'a> = &'a [(&'a [&'a str], bool)];
    let cases: [(&str, Visits); 4] = [
        (
            "",
            &[
                (&[], true),
                (&["X-Forwarded-For: 127.0.0.1"], false),
                (&[INSIDE], false),
                (&["Forwarded: for=10.0.0.9"], false),
                (&["X-Real-IP: 10.0.0.9"], false),
                (&["Via: 1.1 gateway"], false),
                (&["Origin: https://public.example"], false),
                (&["Origin: http://wiki.corp"], true),
            ],
        ),
        (
            chain,
            &[
                (&[INSIDE], true),
                (&["X-Forwarded-For: [fd00::9]:4711, 10.0.0.1", "X-Real-IP: 10.0.0.1"], true),
                (&["X-Forwarded-For: 10.0.0.9, 203.0.113.7"], false),
                (&["X-Forwarded-For: 203.0.113.7, 10.0.0.2"], false),
                (&["X-Forwarded-For: unknown"], false),
                (&["X-Forwarded-For: 100.64.0.1"], false),
                (&["X-Forwarded-Proto: https"], false),
                (&[INSIDE, "X-Real-IP: 203.0.113.7"], false),
                (&[INSIDE, "Forwarded: proto=https;For=\"[2001:db8::1]\""], false),
            ],
        ),
        ("public-url = 'https://find.example/'", &[(&[], false)]),
        (
            &format!("{PROXY}\ninside-networks = ['203.0.113.0/24']"),
            &[(&[OUTSIDE], true), (&[INSIDE], false), (&[], false)],
        ),
    ];
    for (settings, visits) in cases {
        souluo.write("data/souluo.toml", settings);
        let server = souluo.serve(&["serve"]);
        for &(headers, is_inside) in visits {
            assert_eq!(found(&server, "shared", headers).len(), 1 + usize::from(is_inside), "{settings}: {headers:?}");
        }
        if settings.is_empty() {
            assert!(server.logged("trusted-proxies").contains("127.0.0.1 seems to be a proxy"));
            let by_name = server.exchange("GET /api/v1/search?q=shared HTTP/1.0\r\nHost: find.example\r\n\r\n");
            assert_eq!(by_name.json()["total"], 1);
        }
    }
}

#[test]
fn each_folder_is_published_by_itself() {
    let souluo = Souluo::with_settings(PROXY);
    for name in ["open/a", "open/staff/b", "open2/c", "served/d"] {
        souluo.write(&format!("{name}.txt"), format!("shared {name}"));
    }
    souluo.run(&["crawl", "open", "--publish"]);
    souluo.run(&["crawl", "open2"]);
    souluo.run(&["import", "served", "--base-url", "https://docs.example/"]);
    let names = |settings: &str| {
        souluo.write("data/souluo.toml", format!("{PROXY}\n{settings}"));
        let results = search(&souluo.serve(&["serve"]), "shared", &[OUTSIDE]);
        let mut names: Vec<_> =
            urls_of(&results).iter().map(|url| url.rsplit('/').next().unwrap().to_owned()).collect();
        names.sort();
        assert_eq!(results["total"], names.len());
        names.join(" ")
    };
    assert_eq!(names(""), "a.txt b.txt");
    let token =
        format!("Authorization: Bearer {}", std::fs::read_to_string(souluo.path("data/admin.token")).unwrap().trim());
    let files = souluo.serve(&["serve"]).request("GET", "/api/v1/admin/site?site=file:", &[&token], "").json();
    assert_eq!((&files["withheld"], &files["rules"]["publish"]), (&json!(1), &Value::Null));
    let staff = souluo.path("open/staff");
    assert_eq!(names(&format!("site.{staff:?}.publish = false\nsite.'docs.example'.publish = true")), "a.txt d.txt");
    souluo.write("data/souluo.toml", format!("site.{staff:?}.delay = 1"));
    souluo.fails(&["serve"], 1, &["takes only `publish`"]);
}

#[test]
fn pages_stay_withheld_through_a_proxy_an_import_and_an_export() {
    let (proxy, site) = (Site::start(), Site::start());
    proxy.serve(&site.url("/"), page("首页", "shared proxied", &[]));
    let souluo = Souluo::with_settings(&format!("proxy = '{}'", proxy.url("")));
    souluo.run(&["crawl", &site.url("/")]);
    assert_eq!(souluo.inspect(&site.url("/"))["ip"], site.address.ip().to_string());
    let record = |(host, field): (&str, &str)| {
        let block = format!("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<p>shared {host}");
        format!(
            "WARC/1.0\r\nWARC-Type: response\r\nWARC-Date: 2024-01-01T00:00:00Z\r\nWARC-Target-URI: http://{host}/\r\n\
             {field}Content-Length: {}\r\n\r\n{block}\r\n\r\n",
            block.len()
        )
    };
    let records = [
        ("a.example", "WARC-IP-Address: 166.111.4.100\r\n"),
        ("oa.a.example", "WARC-IP-Address: 10.0.0.8\r\n"),
        ("unknown.example", ""),
        ("news.example", "WARC-IP-Address: 10.0.0.9\r\n"),
        ("staff.news.example", "WARC-IP-Address: 10.0.0.9\r\n"),
    ];
    souluo.write("pages.warc", records.map(record).concat());
    souluo.run(&["import", "pages.warc"]);
    for name in ["all.warc.gz", "all.jsonl"] {
        souluo.run(&["export", "--output", name]);
        let copy = Souluo::with_settings(&format!("{PROXY}\nsite.'www.news.example'.publish = true"));
        copy.run(&["import", souluo.path(name).to_str().unwrap()]);
        // As after an upgrade, all is found again from the archive.
        std::fs::remove_dir_all(copy.path("data/index")).unwrap();
        let server = copy.serve(&["serve"]);
        assert_eq!(found(&server, "shared", &[INSIDE]).len(), 6);
        assert_eq!(found(&server, "shared", &[OUTSIDE]), ["http://a.example/", "http://news.example/"], "{name}");
    }
}
