//! IndexNow, the push API, and the add-a-site form.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;
use souluo_testkit::{Reply, Site, page, wait_for};

use crate::support::{Server, Souluo, any_page, escaped};

const KEY: &str = "a1b2c3d4-e5f6";

#[test]
fn index_now_fetches_only_with_the_sites_key() {
    let (site, stranger, souluo) = (Site::start(), Site::start(), Souluo::new());
    site.handle("*", any_page).serve(&format!("/{KEY}.txt"), Reply::typed("text/plain", format!("{KEY}\n")));
    site.serve("/new", page("新页", "submitted", &[]));
    let server = souluo.serve(&["start", &site.url("/")]);
    let post = |body: serde_json::Value| server.request("POST", "/indexnow", &[], &body.to_string()).status;
    let host = site.address.to_string();
    assert_eq!(post(json!({"host": host, "key": "0000000000", "urlList": [site.url("/forged")]})), 202);
    assert_eq!(post(json!({"host": host, "key": KEY, "urlList": [site.url("/new")]})), 202);
    assert_eq!(server.get(&format!("/indexnow?url={}&key={KEY}", escaped(&site.url("/single")))).status, 202);
    wait_for("the submitted pages", || server.urls("submitted").len() == 1 && site.count("/single") == 1);
    for (body, status) in [
        (json!({"host": host, "key": KEY}), 400),
        (json!({"host": host, "key": "short", "urlList": [site.url("/a")]}), 422),
        (json!({"host": host, "key": KEY, "urlList": [stranger.url("/a")]}), 422),
        (json!({"host": host, "key": KEY, "keyLocation": site.url("/blog/key.txt"), "urlList": [site.url("/a")]}), 422),
        (json!({"host": stranger.address.to_string(), "key": KEY, "urlList": [stranger.url("/a")]}), 403),
    ] {
        assert_eq!(post(body.clone()), status, "{body}");
    }
    assert_eq!((site.count("/forged"), stranger.paths().len()), (0, 0));
}

#[test]
fn pushed_urls_wait_for_the_next_crawl() {
    let site = Site::start();
    let souluo = Souluo::crawled(site.handle("*", any_page), &[]);
    souluo.fails(&["token", "elsewhere.example"], 1, &["not in the scope"]);
    let token = |options: &[&str]| souluo.run(&[&["token", &site.url("")], options].concat()).output.trim().to_owned();
    let (old, new, server) = (token(&[]), token(&["--renew"]), souluo.serve(&["serve"]));
    let push = |token: &str| {
        server.request(
            "POST",
            &format!("/urls?site={}&token={token}", site.url("")),
            &[],
            &format!("{}\r\nhttp://other.example/\nnonsense\n", site.url("/pushed")),
        )
    };
    assert_eq!(push(&old).json(), json!({"error": 401, "message": "token is not valid"}));
    assert_eq!(
        push(&new).json(),
        json!({"success": 1, "remain": 99_999, "not_same_site": ["http://other.example/"], "not_valid": ["nonsense"]})
    );
    souluo.run(&["crawl"]);
    assert_eq!(souluo.inspect(&site.url("/pushed"))["found_by"], "submission");
}

#[test]
fn a_proposed_site_waits_for_approval_and_gains_no_private_address_by_it() {
    let (site, unwanted, souluo) = (Site::start(), Site::start(), Souluo::new());
    site.handle("*", any_page);
    let server = souluo.serve(&["serve"]);
    let propose = |url: &str| {
        server
            .request(
                "POST",
                "/add-site",
                &["Content-Type: application/x-www-form-urlencoded"],
                &format!("url={}&note=hello", escaped(url)),
            )
            .status
    };
    assert_eq!([site.url("/"), unwanted.url("/"), "file:///etc/".to_owned()].map(|url| propose(&url)), [200, 200, 400]);
    assert_eq!(souluo.run(&["submissions"]).output.lines().count(), 2);
    souluo.run(&["submissions", "--approve", &site.url("/"), "--reject", &unwanted.url("/")]);
    assert_eq!(souluo.run(&["submissions"]).output, "");
    souluo.fails(&["crawl"], 1, &["private address"]);
    assert!(site.paths().is_empty());
    souluo.write("data/souluo.toml", "allow-net = ['127.0.0.0/8']");
    souluo.run(&["crawl"]);
    assert_eq!((souluo.pages(), unwanted.paths().len()), (1, 0));
}

fn submit(server: &Server, site: &Site, key_path: &str) -> u16 {
    let body = json!({"host": site.address.to_string(), "key": KEY, "keyLocation": site.url(key_path), "urlList": [site.url("/new")]});
    server.request("POST", "/indexnow", &[], &body.to_string()).status
}

#[test]
fn a_key_file_gets_no_credentials_and_keeps_to_exclude() {
    let site = Site::start();
    site.handle("*", any_page).serve("/key.txt", Reply::redirect(302, "/logout"));
    let souluo = Souluo::with_settings("cookie = 'session=1'\nexclude = ['*logout*']");
    souluo.run(&["crawl", &site.url("/")]);
    let server = souluo.serve(&["serve"]);
    assert_eq!(["/logout", "/key.txt"].map(|path| submit(&server, &site, path)), [403, 202]);
    souluo.run(&["crawl"]);
    let has_cookie = |path| {
        site.requests().iter().find(|request| request.path == path).map(|request| request.header("cookie").is_some())
    };
    assert_eq!(["/", "/key.txt", "/logout", "/new"].map(has_cookie), [Some(true), Some(false), None, None]);
}

#[test]
fn a_key_file_that_fails_once_is_tried_again() {
    let (site, has_failed) = (Site::start(), AtomicBool::new(false));
    site.handle("*", any_page).handle("/key.txt", move |_| match has_failed.swap(true, Ordering::Relaxed) {
        false => Reply::status(503),
        true => Reply::typed("text/plain", KEY),
    });
    let souluo = Souluo::crawled(&site, &[]);
    assert_eq!(submit(&souluo.serve(&["serve"]), &site, "/key.txt"), 202);
    souluo.run(&["crawl"]);
    assert_eq!(souluo.state(&site.url("/new")), "indexed");
}

#[test]
fn unchecked_submissions_for_one_host_leave_room_for_others() {
    let (site, other, souluo) = (Site::start(), Site::start(), Souluo::new());
    souluo.run(&["crawl", &site.handle("/", any_page).url("/"), &other.handle("/", any_page).url("/")]);
    let server = souluo.serve(&["serve"]);
    (0..100).for_each(|_| assert_eq!(submit(&server, &site, "/key.txt"), 202));
    assert_eq!([&site, &other].map(|site| submit(&server, site, "/key.txt")), [429, 202]);
}
