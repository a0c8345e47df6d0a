//! Who gets in: the token, sessions, CSRF, and the checks of host and origin.

use std::io::{Read, Write};

use serde_json::json;

use super::{FORM, Operator, between};
use crate::support::Souluo;

fn collection(settings: &str) -> Souluo {
    let souluo = Souluo::with_settings(settings);
    souluo.import([json!({"url": "https://a.example/", "title": "首页", "text": "欢迎"})]);
    souluo
}

#[test]
fn every_route_needs_the_operators_token_and_not_the_readers() {
    let souluo = collection("");
    let Operator { server, token } = Operator::of(&souluo, &["serve"]);
    let reader = std::fs::read_to_string(souluo.path("data/reader.token")).unwrap();
    let entry = server.request("POST", "/login", &[FORM], &format!("token={token}"));
    assert!(!entry.headers.contains(&token));
    let cookie = format!("Cookie: {}", between(&entry.headers, "set-cookie: ", ';'));
    let document = server.get("/openapi.json").json();
    let routes: Vec<_> =
        document["paths"].as_object().unwrap().iter().filter(|(path, _)| path.contains("/admin/")).collect();
    assert!(routes.len() > 25);
    for credentials in ["Accept: */*", &format!("Authorization: Bearer {}", reader.trim()), &cookie] {
        for (path, operations) in &routes {
            for method in operations.as_object().unwrap().keys() {
                let response = server.request(&method.to_uppercase(), path, &[credentials], "{}");
                assert!(response.status == 401 && response.headers.contains("www-authenticate: bearer"), "{path}");
            }
        }
        assert!(
            server.request("GET", "/admin/sites", &[credentials], "").headers.contains("location: /admin/login?back=")
        );
    }
    assert_eq!(server.request("POST", "/admin/login", &[FORM], &format!("token={}", reader.trim())).status, 403);
}

#[test]
fn a_session_changes_nothing_without_its_csrf_token_and_ends_at_sign_out() {
    let souluo = collection("");
    let operator = Operator::of(&souluo, &["serve"]);
    let (browser, other, server) = (operator.sign_in(), operator.sign_in(), &operator.server);
    assert!(!browser.cookie.contains(&operator.token) && !browser.get("").body.contains(&operator.token));
    for csrf in ["", &other.csrf] {
        let form = format!("extent=site&target=a.example&csrf={csrf}");
        assert_eq!(server.request("POST", "/admin/pages/remove", &[&browser.cookie, FORM], &form).status, 403);
    }
    let pause = |csrf: &str| {
        let headers = [&browser.cookie, &*format!("X-CSRF-Token: {csrf}")].map(str::to_owned);
        server
            .request("POST", "/api/v1/admin/sites/pause", &[&headers[0], &headers[1]], r#"{"sites": ["a.example"]}"#)
            .status
    };
    assert_eq!((pause("wrong"), pause(&browser.csrf), souluo.pages()), (403, 200, 1));
    let headers = browser.get("").headers;
    assert!(headers.contains("x-frame-options: deny") && headers.contains("cache-control: no-store"));
    browser.send("/logout", &[]);
    assert_eq!((browser.get("").status, other.get("").status), (303, 200));
}

#[test]
fn another_origin_gets_nothing_even_with_the_token() {
    let souluo = collection("");
    let Operator { server, token } = Operator::of(&souluo, &["serve"]);
    let (bearer, own) = (format!("Authorization: Bearer {token}"), format!("Origin: http://{}", server.address));
    for (header, status) in
        [("Origin: https://a.example", 403), ("Origin: null", 403), ("Sec-Fetch-Site: same-site", 403), (&own, 200)]
    {
        let response = server.request("GET", "/api/v1/admin/sites", &[&bearer, header], "");
        assert!(response.status == status && !response.headers.contains("access-control"), "{header}");
    }
    let login = |headers: &[&str], back: &str| {
        server.request("POST", "/admin/login", headers, &format!("token={token}&back={back}"))
    };
    assert_eq!(login(&["Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document"], "").status, 403);
    for (back, place) in
        [("/admin/sites", "/admin/sites"), ("//a.example/admin", "/admin"), ("/admin@a.example", "/admin")]
    {
        assert_eq!(between(&login(&[], back).headers, "location: ", '\r'), place);
    }
}

#[test]
fn only_known_hosts_are_answered_and_links_keep_the_base_path() {
    let souluo = collection("public-url = 'https://www.example.edu.cn/find/'");
    let operator = Operator::of(&souluo, &["serve"]);
    let ask = |host: &str, path: &str| {
        let (mut stream, mut reply) = (std::net::TcpStream::connect(&operator.server.address).unwrap(), String::new());
        write!(stream, "GET /find{path} HTTP/1.0\r\nHost: {host}\r\nAuthorization: Bearer {}\r\n\r\n", operator.token)
            .unwrap();
        stream.read_to_string(&mut reply).map(|_| reply).unwrap()
    };
    for path in ["/admin", "/admin/login", "/api/v1/admin/sites"] {
        for host in ["localhost:7788", "[::1]:80", "10.1.2.3", "WWW.example.edu.cn"] {
            assert!(ask(host, path).starts_with("HTTP/1.0 200"), "{host}{path}");
        }
        for host in ["a.example", "localhost.a.example", "127.0.0.1.a.example", "example.edu.cn"] {
            assert!(
                Some(ask(host, path))
                    .is_some_and(|reply| reply.starts_with("HTTP/1.0 403") && reply.contains("public-url"))
            );
        }
    }
    for screen in [
        "",
        "/sites",
        "/sites/site?site=a.example",
        "/crawl",
        "/pages",
        "/pages/page?url=a.example",
        "/ranking?q=%E9%A6%96",
        "/audits",
    ] {
        let reply = ask("localhost", &format!("/admin{screen}"));
        let local = ["href=\"/", "action=\"/", "src=\"/"].into_iter().flat_map(|start| reply.split(start).skip(1));
        assert!(local.clone().count() > 10 && local.into_iter().all(|rest| rest.starts_with("find/")), "{screen}");
    }
}

#[test]
fn the_log_says_how_to_get_in_and_holds_no_secret() {
    let souluo = Souluo::new();
    let running = souluo.spawn(&["start", "--listen", "127.0.0.1:0"]);
    souluo_testkit::wait_for("the server", || souluo.path("data/admin.token").exists());
    let log = running.interrupt().log;
    let token = std::fs::read_to_string(souluo.path("data/admin.token")).unwrap();
    assert!(log.contains("/admin (sign in with the token in data/admin.token)"), "{log}");
    assert!(!log.contains(token.trim()) && !log.contains("code="));
}

#[test]
fn sessions_and_audits_hold_on_another_server_until_the_token_changes() {
    let site = crate::support::tree_site(3, 1).0;
    let souluo = Souluo::crawled(&site, &[]);
    let first = Operator::of(&souluo, &["serve"]);
    let (cookie, audit) = (first.sign_in().cookie, first.post("/audits", serde_json::json!({"site": site.url("/")})));
    souluo_testkit::wait_for("the audit", || first.get("/audits")[0]["state"] == "done");
    let report = format!("/api/v1/admin/audit/report?id={}", audit["id"].as_str().unwrap());
    let ask_anew = || {
        // The cookie's name holds the port, which is the same for servers behind one address.
        let server = souluo.serve(&["serve"]);
        let port = |address: &str| format!("_{}=", address.rsplit(':').next().unwrap());
        server.request("GET", &report, &[&cookie.replace(&port(&first.server.address), &port(&server.address))], "")
    };
    assert!(ask_anew().body.contains("missing-description"));
    souluo.write("data/admin.token", "another-token");
    assert_eq!(ask_anew().status, 401);
}
