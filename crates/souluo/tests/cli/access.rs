//! Logins, private pages, proxies and certificates.

use std::io::Read;

use souluo_testkit::{Reply, Site, page};

use crate::support::{Souluo, any_page, escaped, urls_of};

#[test]
fn credentials_reach_their_own_host_alone_and_its_pages_stay_private() {
    let (inner, open) = (Site::start(), Site::start());
    open.serve("/", page("公开", "shared public", &[])).handle("*", any_page);
    let home = page("内部", "shared salaries", &["/away"]) + &format!("<a href='{}'>layoffs</a>", open.url("/"));
    inner.serve("/away", Reply::redirect(302, &open.url("/landed"))).handle("/", move |request| {
        let sent = ["authorization", "cookie", "x-key"].map(|name| request.header(name));
        match sent == [Some("Basic bWU6aHVudGVyMg=="), Some("sid=hunter3"), Some("hunter4")] {
            true => Reply::from(home.clone()).header("Set-Cookie", "sid=hunter5"),
            false => Reply::status(401),
        }
    });
    let login = "basic-auth = 'me:hunter2'\ncookie = 'sid=hunter3'\nheaders = { X-Key = 'hunter4' }";
    let souluo = Souluo::with_settings(&format!("user-agent = 'CampusBot'\n[site.'{}']\n{login}", inner.address.ip()));
    let log = souluo.run(&["crawl", &inner.url("/"), &open.url("/")]).log;
    assert_eq!(open.count("/landed"), 1);
    assert!(
        open.requests()
            .iter()
            .all(|request| !format!("{request:?}").contains("hunter")
                && request.header("user-agent") == Some("CampusBot"))
    );

    let mut stored = format!("{log}{}", souluo.run(&["stats", "--json"]).output).into_bytes();
    stored.extend(std::fs::read(souluo.path("data/catalog.db")).unwrap());
    for file in souluo.archive_files() {
        flate2::read::MultiGzDecoder::new(std::fs::File::open(file).unwrap()).read_to_end(&mut stored).unwrap();
    }
    assert!(["hunter", "bWU6"].iter().all(|secret| !String::from_utf8_lossy(&stored).contains(secret)));

    let copies = ["all.warc.gz", "all.jsonl"].map(|name| {
        souluo.run(&["export", "--output", name]);
        let copy = Souluo::new();
        copy.run(&["import", souluo.path(name).to_str().unwrap()]);
        copy
    });
    for souluo in [&souluo, &copies[0], &copies[1]] {
        let server = souluo.serve(&["serve"]);
        let token = std::fs::read_to_string(souluo.path("data/reader.token")).unwrap();
        let login = server.request(
            "POST",
            "/login",
            &["Content-Type: application/x-www-form-urlencoded"],
            &format!("token={}", token.trim()),
        );
        let cookie = login.headers.lines().find_map(|line| line.strip_prefix("set-")?.split(';').next()).unwrap();
        for (header, pages, snapshot) in [
            (&*format!("Authorization: Bearer {}", token.trim()), 2, 200),
            (cookie, 2, 200),
            ("Authorization: Bearer wrong", 1, 404),
        ] {
            let results = server.request("GET", "/api/v1/search?q=shared", &[header], "").json();
            assert_eq!((urls_of(&results).len(), results["total"].clone()), (pages, pages.into()));
            assert_eq!(
                server.request("GET", &format!("/snapshot?url={}", escaped(&inner.url("/"))), &[header], "").status,
                snapshot
            );
        }
        assert!(server.urls("layoffs").is_empty());
        let mode = std::os::unix::fs::MetadataExt::mode(&souluo.path("data/reader.token").metadata().unwrap());
        assert_eq!(mode & 0o077, 0);
    }
}

#[test]
fn a_proxy_carries_the_requests_and_the_guard_still_holds() {
    let (proxy, site, inner) = (Site::start(), Site::start(), Site::start());
    proxy.serve(&site.url("/"), page("首页", "proxied", &[&inner.url("/")]));
    let souluo = Souluo::with_settings(&format!("proxy = '{}'", proxy.url("")));
    souluo.run(&["crawl", &site.url("/"), "--scope", "web"]);
    assert_eq!((souluo.urls("proxied").len(), site.paths().len()), (1, 0));
    assert!(proxy.paths().iter().all(|target| target.starts_with(&site.url("/"))));
}

#[test]
fn an_unknown_issuer_is_refused_until_it_is_added() {
    let site = Site::start_secure();
    site.handle("/", any_page);
    Souluo::new().fails(&["crawl", &site.url("/")], 1, &["no secure connection", "extra-ca"]);
    let souluo = Souluo::with_settings("extra-ca = 'campus.pem'");
    souluo.write("data/campus.pem", site.certificate.as_ref().unwrap());
    souluo.run(&["crawl", &site.address.to_string()]);
    assert_eq!(souluo.state(&site.url("/")), "indexed");
}

#[test]
fn taking_back_public_makes_unchanged_pages_private() {
    let site = Site::start();
    site.handle("/", |request| match request.header("if-none-match") {
        Some(_) => Reply::status(304),
        None => Reply::from(any_page(request)).header("ETag", "\"1\""),
    });
    let souluo = Souluo::new();
    for (settings, is_private) in [("cookie = 'a=b'\npublic = true", false), ("cookie = 'a=b'", true)] {
        souluo.write("data/souluo.toml", settings);
        souluo.run(&["crawl", &site.url("/")]);
        assert_eq!(souluo.inspect(&site.url("/"))["private"], is_private);
    }
}
