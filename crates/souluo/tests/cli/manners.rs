//! robots.txt, directives, delays, and the address guard.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use souluo_testkit::{Reply, Site, page};

use crate::support::{Souluo, any_page, tree_site};

fn robots(text: &str) -> Reply {
    Reply::typed("text/plain", text)
}

#[test]
fn robots_txt_comes_first_and_the_named_group_decides() {
    let site = Site::start();
    site.handle("*", any_page).serve("/", page("首页", "", &["/staff?x=1", "/open"]));
    site.serve("/robots.txt", robots("User-agent: souluo\nDisallow: /staff\n\nUser-agent: *\nDisallow: /"));
    let souluo = Souluo::crawled(&site, &[]);
    assert_eq!((site.paths()[0].as_str(), site.count("/staff?x=1"), site.count("/open")), ("/robots.txt", 0, 1));
    assert_eq!(souluo.inspect(&site.url("/staff?x=1"))["reason"], "robots.txt forbids it (line 2: Disallow: /staff)");
}

#[test]
fn robots_txt_behind_five_redirects_binds_the_first_host_alone() {
    let (site, other) = (Site::start(), Site::start());
    for host in [&site, &other] {
        host.serve("/", page("首页", "", &["/closed", "/late"])).handle("/closed", any_page).handle("/late", any_page);
    }
    for (from, to) in
        [("/robots.txt", "/r1"), ("/r1", "/r2"), ("/r2", "/r3"), ("/r3", "/r4"), ("/r4", &other.url("/rules"))]
    {
        site.serve(from, Reply::redirect(302, to));
    }
    other.serve(
        "/rules",
        robots(&format!("User-agent: *\nDisallow: /closed\n{}Disallow: /late\n", "# filler\n".repeat(70_000))),
    );
    Souluo::new().run(&["crawl", &site.url("/"), &other.url("/")]);
    assert_eq!([site.count("/closed"), other.count("/closed"), site.count("/late")], [0, 1, 1]);
}

#[test]
fn nothing_is_fetched_while_robots_txt_is_unreachable() {
    let site = Site::start();
    site.handle("*", any_page).serve("/robots.txt", Reply::status(503));
    let souluo = Souluo::new();
    souluo.fails(&["crawl", &site.url("/")], 1, &["robots.txt cannot be read", "HTTP 503"]);
    assert!(site.paths().iter().all(|path| path == "/robots.txt"));
    site.serve("/robots.txt", Reply::status(403));
    souluo.run(&["crawl", &site.url("/")]);
    assert_eq!(souluo.pages(), 1);
}

#[test]
fn noindex_nofollow_and_headers_hold() {
    let site = Site::start();
    let with =
        |directive: &str, links| page("页", "隐藏", links) + &format!("<meta name=ROBOTS content='{directive}'>");
    site.handle("*", any_page).serve(
        "/",
        page("首页", "", &["/noindex", "/nofollow", "/header", "/others"]) + "<a rel=nofollow href=/paid>x</a>",
    );
    site.serve("/noindex", with("NOINDEX", &["/onward"])).serve("/nofollow", with("index, nofollow", &["/behind"]));
    site.serve("/header", Reply::from(with("all", &[])).header("X-Robots-Tag", "souluo: noindex"));
    site.serve(
        "/others",
        Reply::from(with("max-image-preview: none", &[])).header("X-Robots-Tag", "googlebot: nofollow, noindex"),
    );
    let souluo = Souluo::crawled(&site, &[]);
    let states =
        ["/noindex", "/onward", "/behind", "/paid", "/header", "/others"].map(|path| souluo.state(&site.url(path)));
    assert_eq!(states, ["excluded noindex", "indexed", "unknown", "unknown", "excluded noindex", "indexed"]);
    assert_eq!(souluo.urls("隐藏").len(), 2);
}

/// The mean, since a busy machine delays single requests on their way.
fn mean_gap(sites: &[&Site]) -> Duration {
    let mut times: Vec<_> = sites.iter().flat_map(|site| site.requests()).map(|request| request.time).collect();
    times.sort();
    (times[times.len() - 1] - times[0]) / (times.len() as u32 - 1)
}

#[test]
fn crawl_delay_raises_the_delay() {
    let (site, _) = tree_site(6, 1);
    site.serve("/robots.txt", robots("User-agent: *\nCrawl-delay: 0.3"));
    Souluo::crawled(&site, &["--delay", "0.01"]);
    assert!(mean_gap(&[&site]) > Duration::from_millis(270));
}

#[test]
fn many_hosts_on_one_server_share_its_limit() {
    let sites: Vec<_> = (0..30).map(|_| Site::start_at("127.4.0.1:0")).collect();
    let seeds: Vec<_> = sites.iter().map(|site| site.handle("/", any_page).url("/")).collect();
    Souluo::new().run(&[vec!["crawl", "--delay", "0.2"], seeds.iter().map(String::as_str).collect()].concat());
    assert!(mean_gap(&sites.iter().collect::<Vec<_>>()) > Duration::from_millis(45));
}

#[test]
fn a_short_retry_after_is_waited_out_and_a_long_one_is_not() {
    let (site, tries) = (Site::start(), AtomicUsize::new(0));
    site.handle("/", move |request| match tries.fetch_add(1, Ordering::Relaxed) {
        0 => Reply::status(429).header("Retry-After", "2"),
        _ => page("首页", &any_page(request), &["/later"]).into(),
    });
    site.serve("/later", Reply::status(503).header("Retry-After", "7200"));
    let souluo = Souluo::crawled(&site, &["--delay", "0.2"]);
    let requests = site.requests();
    assert!(requests[1].path == "/" && requests[2].time - requests[1].time >= Duration::from_secs(2));
    assert_eq!((souluo.pages(), site.count("/later")), (1, 1));
}

#[test]
fn a_private_address_gets_no_request_unless_it_is_allowed() {
    let (site, inner) = (Site::start(), Site::start_at("127.0.0.1:0"));
    let by_name = format!("http://localhost:{}/named", inner.address.port());
    let other_port = Site::start_at(&format!("{}:0", site.address.ip()));
    inner.handle("*", any_page);
    site.serve("/", page("首页", "", &[&inner.url("/linked"), "/away", &by_name, &other_port.url("/")]));
    site.serve("/away", Reply::redirect(302, &inner.url("/redirected")));
    site.serve("/robots.txt", robots(&format!("Sitemap: {}", inner.url("/map.xml"))));
    let souluo = Souluo::crawled(&site, &["--scope", "web"]);
    assert_eq!((inner.paths(), other_port.paths()), (vec![], vec![]));
    assert_eq!(souluo.state(&by_name), "blocked private-address");

    souluo.run(&["crawl", "--allow-net", "127.0.0.1/32"]);
    assert_eq!(["/linked", "/redirected", "/named"].map(|path| inner.count(path)), [1, 1, 1]);
    assert!(other_port.paths().is_empty());
}

#[test]
fn the_robots_command_names_the_deciding_rule() {
    let souluo = Souluo::new();
    souluo.write("robots.txt", "User-agent: *\r\nDisallow: /内部\r\nUser-agent: Baiduspider\r\nDisallow:\r\n");
    assert_eq!(
        souluo.run(&["robots", "robots.txt", "http://example.com/内部/a"]).output,
        "disallowed (line 2: Disallow: /内部)\n"
    );
    assert!(souluo.run(&["robots", "robots.txt", "/内部", "--agent", "baiduspider"]).output.starts_with("allowed"));
}

#[test]
fn retry_after_on_robots_txt_holds() {
    let (site, tries) = (Site::start(), AtomicUsize::new(0));
    site.handle("*", any_page).handle("/robots.txt", move |_| {
        Reply::status(503).header("Retry-After", if tries.fetch_add(1, Ordering::Relaxed) == 0 { "2" } else { "7200" })
    });
    let souluo = Souluo::new();
    souluo.fails(&["crawl", &site.url("/")], 1, &["HTTP 503"]);
    souluo.run(&["crawl"]);
    let requests = site.requests();
    assert!(requests.len() == 2 && requests[1].time - requests[0].time >= Duration::from_secs(2), "{requests:?}");
}
