//! IndexNow, the push API, and the add-a-site form.

use serde_json::json;
use souluo_testkit::{Reply, Site, page, wait_for};

use crate::support::{Souluo, any_page, escaped};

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
