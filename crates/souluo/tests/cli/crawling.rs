//! Scope, patterns, redirects, encodings, limits and traps.

use std::time::Duration;

use souluo_testkit::{Prose, Reply, Site, page};

use crate::support::{Souluo, any_page, gzip, tree_path, tree_site};

#[test]
fn a_site_is_crawled_once_and_every_page_is_found() {
    let (site, words) = tree_site(30, 1);
    let souluo = Souluo::new();
    assert!(souluo.run(&["crawl", &site.url("/")]).log.contains("30 new"));
    for number in [0, 7, 29] {
        assert_eq!(souluo.urls(&words[number]), [site.url(&tree_path(number))]);
        assert_eq!(site.count(&tree_path(number)), 1);
    }
    let page = souluo.inspect(&site.url("/7"));
    assert_eq!(
        (&page["ip"], &page["content_type"], &page["depth"]),
        (&site.address.ip().to_string().into(), &"text/html".into(), &2.into())
    );
    assert!(page["size"].as_u64() > Some(200) && page["pagerank"].as_f64() > Some(0.0) && page["inlinks"] == 1);
    let requests = site.paths().len();
    assert!(souluo.run(&["crawl"]).log.contains("Nothing is due"));
    assert_eq!(site.paths().len(), requests);
}

#[test]
fn the_summary_says_what_was_left_out_and_why() {
    let (site, other) = (Site::start(), Site::start());
    site.serve("/", page("首页", "", &["/missing", "/tmp/a", "/photo.jpg", &other.url("/")]));
    let log = Souluo::new().run(&["crawl", &site.url("/"), "--exclude", "/tmp/*"]).log;
    for hint in [
        "does not exist",
        "/missing (HTTP 404)",
        "--exclude pattern",
        "type of file",
        &format!("{}: name it as a seed", other.address.ip()),
    ] {
        assert!(log.contains(hint), "{hint}: {log}");
    }
    assert_eq!((other.paths().len(), site.count("/photo.jpg")), (0, 0));
}

#[test]
fn options_are_remembered_until_changed() {
    let site = Site::start();
    site.handle("*", any_page).serve("/", page("首页", "", &["/news/1", "/about", "/news/old/2"]));
    let souluo = Souluo::crawled(&site, &["--include", "/news/*", "--exclude", "*/old/*", "--max-pages", "1"]);
    souluo.run(&["crawl"]);
    let states = || ["/news/1", "/about", "/news/old/2"].map(|path| souluo.state(&site.url(path)));
    assert_eq!(states(), ["indexed", "excluded not-included", "excluded excluded-by-pattern"]);
    souluo.run(&["crawl", "--include", "", "--exclude", "/news/1"]);
    assert_eq!(states(), ["excluded excluded-by-pattern", "indexed", "indexed"]);
    assert_eq!((souluo.pages(), site.count("/news/1")), (3, 1));
}

#[test]
fn max_depth_counts_the_shortest_way() {
    let site = Site::start();
    site.handle("*", any_page).serve("/", page("首页", "", &["/slow", "/a"])).serve("/a", page("甲", "", &["/b"]));
    site.serve("/b", page("乙", "", &["/c"])).serve("/c", page("丙", "", &["/d"])).serve("/d", page("丁", "", &["/e"]));
    site.handle("/slow", |_| {
        std::thread::sleep(Duration::from_millis(700));
        page("慢", "", &["/c"])
    });
    let souluo = Souluo::crawled(&site, &["--max-depth", "3"]);
    assert_eq!(["/d", "/e"].map(|path| souluo.state(&site.url(path))), ["indexed", "excluded too-deep"]);
}

#[test]
fn the_crawl_goes_on_where_a_seed_redirects_to() {
    let (old, new) = (Site::start(), Site::start());
    old.serve("/", Reply::redirect(301, &new.url("/portal/home")));
    new.handle("*", any_page).serve("/portal/home", page("门户", "", &["news"]));
    let souluo = Souluo::crawled(&old, &["--allow-net", &new.address.ip().to_string()]);
    assert_eq!(souluo.state(&new.url("/portal/news")), "indexed");
    assert_eq!(souluo.inspect(&old.url("/"))["redirects_to"], new.url("/portal/home"));
}

#[test]
fn redirects_that_lead_nowhere_end_with_a_reason() {
    let site = Site::start();
    site.serve("/", page("首页", "", &["/self", "/ping", "/endless?n=0", "/local", "/session"]));
    site.serve("/self", Reply::redirect(302, "/self")).serve("/local", Reply::redirect(302, "file:///etc/passwd"));
    site.serve("/ping", Reply::redirect(302, "/pong")).serve("/pong", Reply::redirect(302, "/ping"));
    site.handle("/endless", |request| Reply::redirect(302, &format!("{}0", request.path)));
    site.handle("/session", |request| match request.header("cookie") {
        Some("seen=1") => any_page(request).into(),
        _ => Reply::redirect(302, "/session").header("Set-Cookie", "seen=1; Path=/"),
    });
    let souluo = Souluo::crawled(&site, &[]);
    for path in ["/self", "/pong", "/local"] {
        assert_eq!(souluo.state(&site.url(path)), "failed bad-redirect", "{path}");
    }
    assert_eq!(souluo.state(&site.url("/session")), "indexed");
    assert_eq!(site.paths().iter().filter(|path| path.starts_with("/endless")).count(), 11);
}

#[test]
fn compressed_and_gbk_pages_are_read() {
    let site = Site::start();
    let gbk = encoding_rs::GBK.encode("<title>朱镕基</title><p>座谈会记录</p><a href=\"/list?type=通知\">通知</a>").0;
    site.serve("/", Reply::typed("text/html; charset=gb2312", gzip(&gbk)).header("Content-Encoding", "gzip"));
    let souluo = Souluo::crawled(&site, &[]);
    souluo.run(&["reindex"]);
    assert_eq!(souluo.urls("朱镕基 座谈"), [site.url("/")]);
    assert_eq!(site.count("/list?type=%CD%A8%D6%AA"), 1);
}

#[test]
fn bad_answers_cost_only_their_own_page() {
    let site = Site::start();
    let data_link = format!("data:text/html,{}", "a".repeat(100_000));
    let links = ["/forbidden", "/bomb", "/image", "/noise", "/missing", "/good", &data_link];
    site.handle("/good", any_page).serve("/", page("首页", "", &links) + "<meta name=author content=www.example.com>");
    site.serve("/forbidden", Reply::status(403).header("Content-Encoding", "gzip").body("plain text"));
    site.serve(
        "/bomb",
        Reply::typed("text/html", gzip(&vec![b'a'; 1 << 20]).repeat(200)).header("Content-Encoding", "gzip"),
    );
    site.serve("/image", Reply::typed("image/png", "x"))
        .serve("/noise", Reply::typed("text/html", [1, 2, 3, 4].repeat(500)));
    site.serve("/missing", page("提示", "抱歉，您访问的页面不存在。", &["/"]));
    let souluo = Souluo::crawled(&site, &[]);
    let expected = [
        "failed refused",
        "failed too-large",
        "excluded unsupported-type",
        "excluded unsupported-type",
        "gone not-found",
        "indexed",
    ];
    assert_eq!(links[..6].iter().map(|path| souluo.state(&site.url(path))).collect::<Vec<_>>(), expected);
    assert!(souluo.inspect(&site.url("/forbidden"))["reason"].as_str().unwrap().contains("HTTP 403"));
    // The seed and its six links. The wrong guess at a sitemap is not counted.
    assert_eq!(
        souluo.json(&["stats"])["by_status"]
            .as_object()
            .unwrap()
            .values()
            .filter_map(|count| count.as_u64())
            .sum::<u64>(),
        7
    );
}

#[test]
fn a_trickling_server_times_out_and_holds_up_no_other() {
    let ((quick, _), slow) = (tree_site(20, 2), Site::start());
    slow.serve("/", Reply::from("x".repeat(1000)).trickled(Duration::from_millis(200)));
    let souluo = Souluo::with_settings("timeout = 2");
    souluo.run(&["crawl", &slow.url("/"), &quick.url("/")]);
    assert_eq!((souluo.state(&slow.url("/")).as_str(), souluo.pages()), ("failed timeout", 20));
    assert!(quick.requests().last().unwrap().time < slow.requests().last().unwrap().time);
}

#[test]
fn traps_end_by_themselves_and_a_long_archive_is_read_whole() {
    let site = Site::start();
    let number = |request: &souluo_testkit::Request, name| request.parameter(name).unwrap().parse::<i64>().unwrap();
    site.serve("/", page("首页", "", &["/calendar?day=0", "/loop/", "/shop/x", "/archive?page=1"]));
    site.handle("/calendar", move |request| {
        let day = number(request, "day");
        let days = [1, -1, 7, -7, 30, -30, 365].map(|step| format!("/calendar?day={}", day + step));
        page(&format!("{day} 日程"), "本日没有活动", &days.each_ref().map(String::as_str))
    });
    site.handle("/archive", move |request| {
        let number = number(request, "page");
        page("往期", &Prose::new(number as u64).chinese(3), &[&format!("/archive?page={}", 200.min(number + 1))])
    });
    site.handle("*", |request| match request.path.starts_with("/loop/") {
        true => page("循环", "欢迎", &["a/", "b/"]),
        false => page(
            "商店",
            "欢迎",
            &[&format!("/shop/{}", Prose::new(request.time.elapsed().subsec_nanos().into()).marker())],
        ),
    });
    let souluo = Souluo::crawled(&site, &[]);
    assert_eq!(site.count("/archive?page=200"), 1);
    assert!(site.paths().len() < 200 + 600, "{}", site.paths().len());
    assert!(souluo.json(&["stats"])["left_out"]["trap"].as_u64() > Some(0));
}

#[test]
fn a_folder_is_crawled_without_dot_files_or_links_that_lead_out() {
    let souluo = Souluo::new();
    souluo.write("secret.txt", "outsider");
    souluo.write(
        "site/index.html",
        page("首页", "图书馆开放时间", &["../secret.txt", ".git/config.txt", "out.txt", "子/a b.html"]),
    );
    souluo.write("site/子/a b.html", page("甲", "linked", &[]));
    souluo.write("site/notes.txt", "unlinked");
    souluo.write("site/.git/config.txt", "hidden");
    std::os::unix::fs::symlink("../secret.txt", souluo.path("site/out.txt")).unwrap();
    souluo.run(&["crawl", "site"]);
    assert_eq!(
        ["开放时间", "linked", "unlinked", "outsider", "hidden"].map(|word| souluo.urls(word).len()),
        [1, 1, 1, 0, 0]
    );

    souluo.write("site/notes.txt", "edited");
    std::fs::remove_file(souluo.path("site/子/a b.html")).unwrap();
    souluo.run(&["crawl"]);
    assert_eq!(["edited", "unlinked", "linked"].map(|word| souluo.urls(word).len()), [1, 0, 0]);
}

#[test]
fn strategies_set_the_order() {
    let order = |strategy: &str| {
        let (site, _) = tree_site(40, 3);
        Souluo::crawled(&site, &["--strategy", strategy, "--connections", "1", "--delay", "0.3", "--max-pages", "5"]);
        site.paths().into_iter().filter(|path| !path.contains('.')).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(order("breadth"), "/ /1 /2 /3 /4");
    assert_eq!(order("depth"), "/ /1 /4 /13 /14");
}
