//! `--render`. The tests that need Chromium are ignored by default; `.ci/run` runs them.

use souluo_testkit::{Prose, Reply, Site, page, wait_for};

use crate::support::{Souluo, any_page};

#[test]
fn without_chromium_the_message_says_how_to_get_it_and_nothing_is_remembered() {
    let (site, souluo) = (Site::start(), Souluo::new());
    site.handle("/", any_page);
    let crawl = |options: &[&str]| {
        souluo.command(&[&["crawl", &site.url("/")], options].concat()).env("PATH", "").output().unwrap()
    };
    let refused = crawl(&["--render"]);
    assert!(
        refused.status.code() == Some(1) && String::from_utf8_lossy(&refused.stderr).contains("apt install chromium")
    );
    assert!(crawl(&[]).status.success());
}

#[test]
#[ignore = "needs Chromium"]
fn scripted_text_and_links_are_found_and_the_browser_passes_the_guard() {
    let (site, inner) = (Site::start(), Site::start());
    let script = format!(
        "for (const url of ['{0}', '/closed']) fetch(url).catch(() => 0); new WebSocket('{0}'.replace('http', 'ws')); alert(1);
         fetch('/order', {{method: 'POST'}}).catch(() => 0); window.open('{0}'); navigator.sendBeacon('{0}');
         fetch('/data').then(reply => reply.text()).then(text => document.body.innerHTML = text + '<a href=/ne' + 'xt>下一页</a>')",
        inner.url("/")
    );
    site.serve(
        "/",
        format!("<title>应用</title><iframe src='{}'></iframe><script src=/app.js></script>", inner.url("/frame")),
    );
    site.serve("/app.js", Reply::typed("text/javascript", script))
        .serve("/robots.txt", Reply::typed("text/plain", "User-agent: *\nDisallow: /closed"));
    site.serve("/data", Reply::typed("text/plain", Prose::new(1).chinese(5) + "scripted")).handle("/next", any_page);
    let souluo = Souluo::crawled(&site, &["--render"]);
    souluo.run(&["reindex"]);
    assert_eq!(souluo.urls("scripted"), [site.url("/")]);
    assert_eq!(["/", "/next", "/closed", "/order"].map(|path| site.count(path)), [1, 1, 0, 0]);
    assert_eq!(inner.paths(), [""; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn no_browser_outlives_an_interrupted_or_killed_crawl() {
    for is_killed in [false, true] {
        let (site, souluo) = (Site::start(), Souluo::new());
        site.serve("/", page("应用", "", &[]) + "<script>setInterval(() => fetch('/tick'), 20)</script>");
        // The browser's profile goes to this folder, so its name is on the command line of each of its processes.
        souluo.write("tmp/keep", "");
        let crawl = souluo.spawn_with(&["crawl", &site.url("/"), "--render"], ("TMPDIR", &souluo.path("tmp")));
        wait_for("the page to run", || site.count("/tick") > 0);
        let browsers = || {
            let commands = std::fs::read_dir("/proc")
                .unwrap()
                .filter_map(|entry| std::fs::read(entry.ok()?.path().join("cmdline")).ok());
            commands
                .filter(|command| String::from_utf8_lossy(command).contains(souluo.path("tmp").to_str().unwrap()))
                .count()
        };
        assert!(browsers() > 0);
        if is_killed {
            drop(crawl)
        } else {
            assert_eq!(crawl.interrupt().code, Some(0))
        }
        wait_for("the browser to end", || browsers() == 0);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_failed_rendering_keeps_the_earlier_one() {
    let site = Site::start();
    let script = "fetch('/data').then(reply => reply.text()).then(text => document.body.innerHTML = text)";
    site.serve("/", format!("<title>应用</title><script>{script}</script>"));
    site.serve("/data", Reply::typed("text/plain", Prose::new(1).chinese(5) + "scripted"));
    let souluo = Souluo::crawled(&site, &["--render"]);
    site.serve("/data", Reply::status(503));
    souluo.attempt(&["crawl", "--refresh"]);
    assert_eq!((souluo.urls("scripted").len(), souluo.state(&site.url("/")).as_str()), (1, "indexed unreadable"));
}

#[test]
#[ignore = "needs Chromium"]
fn a_script_that_failed_is_fetched_again_for_the_next_page() {
    let site = Site::start();
    site.serve("/", page("首页", "", &["/next"]) + "<script src=/app.js></script>");
    site.serve("/next", "<title>应用</title><script src=/app.js></script>").serve("/app.js", Reply::status(503));
    Souluo::crawled(&site, &["--render"]);
    assert_eq!(site.count("/app.js"), 2);
}
