//! The limits in docs/limits.md, at and just past each, under caps on memory and time. Those on unpacking, redirects,
//! rates and load are tried beside their features.

use std::fs::File;

use rustix::process::{Pid, Resource, Rlimit, prlimit};
use serde_json::{Value, json};
use souluo_testkit::{Reply, Site, page};

use crate::support::{Outcome, Response, Running, Souluo, any_page, escaped};

/// The allocator reserves its first gigabyte at once, used or not.
fn cap(process: &Running) {
    for (resource, most) in [(Resource::Data, 1536 << 20), (Resource::Cpu, 30)] {
        // A command that has ended already was within both.
        let _ =
            prlimit(Pid::from_raw(process.id() as i32), resource, Rlimit { current: Some(most), maximum: Some(most) });
    }
}

#[track_caller]
fn capped(souluo: &Souluo, arguments: &[&str], code: i32) -> Outcome {
    let process = souluo.spawn(arguments);
    cap(&process);
    let outcome = process.wait();
    assert_eq!(outcome.code, Some(code), "{arguments:?}: {}", outcome.log);
    outcome
}

/// It takes no room on the disk.
fn write_zeros(souluo: &Souluo, name: &str, start: &str, bytes: u64) {
    souluo.write(name, start);
    File::options().write(true).open(souluo.path(name)).unwrap().set_len(bytes).unwrap();
}

#[test]
fn a_file_past_its_size_is_refused_by_name() {
    let souluo = Souluo::new();
    write_zeros(&souluo, "files/page.html", "<p>", (32 << 20) + 1);
    write_zeros(&souluo, "files/paper.pdf", "%PDF-1.4", (128 << 20) + 1);
    souluo.write("files/small.txt", "kept");
    let log = capped(&souluo, &["import", "files"], 1).log;
    for (name, limit) in [("page.html", "over 32 MB"), ("paper.pdf", "over 128 MB")] {
        assert!(log.lines().any(|line| line.contains(name) && line.contains(limit)), "{log}");
    }
    write_zeros(&souluo, "rows.jsonl", "{", (32 << 20) + 1);
    assert!(capped(&souluo, &["import", "rows.jsonl"], 1).log.contains("line 1: it is over 32 MB"));
    souluo.write("long.warc", format!("WARC/1.1\r\nX: {}", "a".repeat(256 << 10)));
    assert!(capped(&souluo, &["import", "long.warc"], 1).log.contains("record 1: its header has no end"));
    assert!(capped(&souluo, &["crawl", "--seeds", "/dev/zero"], 1).log.contains("over 64 MB"));
    assert_eq!(souluo.urls("kept").len(), 1);
    write_zeros(&souluo, "data/logo.png", "", (1 << 20) + 1);
    souluo.write("data/souluo.toml", "logo = 'logo.png'");
    assert!(capped(&souluo, &["serve", "--listen", "127.0.0.1:0"], 1).log.contains("larger than 1 MB"));
}

#[test]
fn a_page_keeps_its_text_past_the_limits_on_its_parts() {
    let souluo = Souluo::new();
    let longest = format!("http://a.example/{}", "a".repeat(2048 - 17));
    let links: String = (0..50_000).map(|number| format!("<a href=//b/{number}></a>")).collect();
    let (title, nest) = ("题".repeat(301), "<div>".repeat(2000));
    souluo.write("a.html", format!("<title>{title}</title><a href={longest}b></a><a href={longest}></a>{nest}<p>深处"));
    souluo.write("b.html", format!("<base href=http://b/>{links}<a href=//c/></a><p>末尾"));
    let output = capped(&souluo, &["extract", "a.html", "b.html", "--json"], 0).output;
    let pages: Vec<Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(pages[0]["title"].as_str().unwrap().chars().count(), 300);
    assert_eq!((&pages[0]["text"], &pages[1]["text"]), (&json!("深处"), &json!("末尾")));
    assert_eq!(pages.iter().map(|page| page["links"].as_array().unwrap().len()).collect::<Vec<_>>(), [1, 50_000]);
    assert!(pages[0]["links"].to_string().contains(&longest));
}

#[test]
fn a_crawl_stops_at_the_limits_of_robots_txt_and_nested_sitemaps() {
    let site = Site::start();
    let padding = format!("#{}\n", "-".repeat(1022)).repeat(511);
    let robots = format!(
        "User-agent: *\nSitemap: {}\n{padding}Disallow: /early\n{padding}Disallow: /late\n",
        site.url("/0.xml")
    );
    site.serve("/robots.txt", Reply::typed("text/plain", robots)).serve("/", page("首页", "", &["/early", "/late"]));
    for level in 0..7 {
        let index = format!("<sitemapindex><sitemap><loc>/{}.xml</loc></sitemap></sitemapindex>", level + 1);
        site.serve(&format!("/{level}.xml"), Reply::typed("text/xml", index));
    }
    site.handle("*", any_page);
    capped(&Souluo::new(), &["crawl", &site.url("/")], 0);
    assert_eq!(["/early", "/late", "/4.xml", "/5.xml"].map(|path| site.count(path)), [0, 1, 1, 0]);
}

#[test]
fn a_request_at_a_limit_is_answered_and_one_past_it_is_told_the_limit() {
    let site = Site::start();
    site.handle("/", any_page);
    let souluo = Souluo::crawled(&site, &[]);
    let (token, server) = (souluo.run(&["token", &site.url("")]).output, souluo.serve(&["serve"]));
    cap(&server.process);
    let urls = |count: usize| (0..count).map(|number| site.url(&format!("/{number}"))).collect::<Vec<_>>();
    let search = |rest: String| server.get(&format!("/api/v1/search?{rest}"));
    let push = format!("/urls?site={}&token={}", site.url(""), token.trim());
    let ping = json!({"jsonrpc": "2.0", "id": 1, "method": "ping"});
    let padded = |bytes: usize| ping.to_string() + &" ".repeat(bytes - ping.to_string().len());
    type Ask<'a> = &'a dyn Fn(usize) -> Response;
    let cases: [(usize, u16, &str, Ask); 8] = [
        (1000, 400, "1000 characters", &|length| search(format!("q={}", escaped(&"𠮷".repeat(length))))),
        (1000, 400, "1000 characters", &|length| search(format!("q=a&category={}", "a".repeat(length)))),
        (100, 400, "1 to 100", &|limit| search(format!("q=a&limit={limit}"))),
        (1000, 400, "at most 1000", &|offset| search(format!("q=a&offset={offset}"))),
        (4 << 20, 413, "4 MB", &|bytes| server.request("POST", "/mcp", &[], &padded(bytes))),
        (16, 400, "16", &|count| server.request("POST", "/mcp", &[], &json!(vec![&ping; count]).to_string())),
        (2000, 400, "2000", &|count| server.request("POST", &push, &[], &urls(count).join("\n"))),
        (10_000, 400, "10000", &|count| {
            server.request("POST", "/indexnow", &[], &json!({"key": "0123abcd", "urlList": urls(count)}).to_string())
        }),
    ];
    for (limit, status, hint, ask) in cases {
        let (at, past) = (ask(limit), ask(limit + 1));
        assert!(at.status < 300, "{hint}: {}", at.body);
        assert!(past.status == status && past.body.contains(hint), "{hint}: {} {}", past.status, past.body);
    }
    let with_cookie = |bytes| server.request("GET", "/", &[&format!("Cookie: a={}", "b".repeat(bytes))], "").status;
    assert_eq!([60 << 10, 200 << 10].map(with_cookie), [200, 431]);
    let with_headers = |count: usize| server.request("GET", "/", &vec!["X-A: b"; count - 2], "").status;
    assert_eq!([100, 101].map(with_headers), [200, 431]);
    let post = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n";
    assert_eq!(server.exchange(&format!("{post}Content-Length: 9000000000\r\n\r\n")).status, 413);
    let chunks = format!("100000\r\n{}\r\n", " ".repeat(1 << 20)).repeat(5);
    assert_eq!(server.exchange(&format!("{post}Transfer-Encoding: chunked\r\n\r\n{chunks}0\r\n\r\n")).status, 413);
}
