//! Pages that no plain link reaches: sitemaps, feeds, frames, scripts that only redirect, and forms.

use souluo_testkit::{Prose, Reply, Request, Site, page};

use crate::support::{Souluo, any_page, escaped, gzip};

fn xml(text: String) -> Reply {
    Reply::typed("application/xml", text)
}

#[test]
fn sitemaps_feeds_frames_and_refreshes_lead_to_pages() {
    let site = Site::start();
    let home = page("首页", "", &["/based", "/refresh", "/script", "/frames", "/noscript"])
        + "<link rel=alternate type=application/atom+xml href=/feed>";
    site.handle("*", any_page).serve("/", home).serve("/robots.txt", Reply::typed("text/plain", "Sitemap: /maps.xml"));
    site.serve(
        "/maps.xml",
        xml(["/maps.xml", "/one.xml.gz", "/two.txt", "/endless.gz"]
            .iter()
            .fold("<sitemapindex>".to_owned(), |index, path| {
                index + &format!("<sitemap><loc>{}</loc></sitemap>", site.url(path))
            })
            + "</sitemapindex>"),
    );
    site.serve(
        "/one.xml.gz",
        Reply::typed(
            "application/gzip",
            gzip(format!("<urlset><url><loc> {} </loc></url></urlset>", site.url("/m?a=1&amp;b=2")).as_bytes()),
        ),
    );
    site.serve("/two.txt", Reply::typed("text/plain", format!("\u{feff}{}\r\n", site.url("/listed"))));
    site.serve("/endless.gz", Reply::typed("application/gzip", gzip(&vec![b' '; 1 << 20]).repeat(500)));
    site.serve("/feed", xml("<feed xmlns='http://www.w3.org/2005/Atom'><entry><link rel='edit' href='/no'/><link href='/fed'/></entry></feed>".into()));
    site.serve("/based", page("甲", "", &["under"]) + "<base href=/forum/><base href=/wrong/>");
    site.serve("/refresh", "<meta http-equiv=Refresh content='0;URL=/landed'>")
        .serve("/script", "<script>location.href=\"/main.htm\"</script>");
    site.serve("/frames", "<frameset><frame src=/framed></frameset>");
    site.serve(
        "/noscript",
        page("乙", "正文", &[]) + "<noscript><meta http-equiv=refresh content='0;url=/plain'></noscript>",
    );
    let souluo = Souluo::crawled(&site, &[]);
    for path in ["/m?a=1&b=2", "/listed", "/fed", "/forum/under", "/landed", "/main.htm", "/framed", "/noscript"] {
        assert_eq!(souluo.state(&site.url(path)), "indexed", "{path}");
    }
    assert_eq!(["/maps.xml", "/no", "/plain"].map(|path| site.count(path)), [1, 0, 0]);
    assert_eq!(
        ["/endless.gz", "/script", "/feed"].map(|path| souluo.state(&site.url(path))),
        ["failed too-large", "redirect redirected", "excluded links-only"]
    );
}

#[test]
fn sitemaps_within_sitemaps_end() {
    let site = Site::start();
    site.handle("/", any_page).handle("*", |request| {
        xml(format!("<sitemapindex><sitemap><loc>{}x</loc></sitemap></sitemapindex>", request.path))
    });
    Souluo::crawled(&site, &[]);
    assert_eq!(site.paths().iter().filter(|path| path.starts_with("/sitemap")).count(), 5);
}

#[test]
fn a_canonical_link_hides_a_page_only_behind_the_same_content() {
    let (site, mut prose) = (Site::start(), Prose::new(1));
    let (text, canonical) = (prose.chinese(5), |target: &str| format!("<link rel=canonical href='{target}'>"));
    site.serve("/", page("首页", "", &["/p", "/other", "/broken"]))
        .serve("/p", page("通知", &text, &[]) + &canonical("/news/the-notice"));
    site.serve("/news/the-notice", page("通知", &text, &[]));
    site.serve("/other", page("别的", &prose.chinese(5), &[]) + &canonical("/p"))
        .serve("/broken", page("坏的", &prose.chinese(5), &[]) + &canonical("file:///x"));
    let souluo = Souluo::crawled(&site, &[]);
    assert_eq!(souluo.inspect(&site.url("/p"))["duplicate_of"], site.url("/news/the-notice"));
    assert_eq!(["/other", "/broken"].map(|path| souluo.state(&site.url(path))), ["indexed", "indexed"]);
}

/// Up to five of `count` records, as links.
fn results(folder: &str, count: usize, text: impl Fn(usize) -> String, matches: impl Fn(usize) -> bool) -> String {
    (0..count)
        .filter(|&number| matches(number))
        .take(5)
        .map(|number| format!("<li><a href=/{folder}/{number}>{}</a>", text(number)))
        .collect()
}

#[test]
fn menus_that_matter_are_combined_and_others_are_not() {
    let site = Site::start();
    let menu = |name: &str, count: usize| {
        format!(
            "<select name={name}><option value=''>不限{}</select>",
            (0..count).map(|value| format!("<option>{value}")).collect::<String>()
        )
    };
    let others = "<form action=/order method=post><input name=q></form><form action=/enter><input name=user><input type=password name=pw></form>";
    let home = page("首页", &Prose::new(1).chinese(20), &[])
        + &format!("<form action=/jobs>{}{}{}</form>{others}", menu("skin", 9), menu("city", 6), menu("trade", 4));
    site.handle("*", any_page).serve("/", home).handle("/jobs", |request| {
        let fits = |name, value: usize| {
            request.parameter(name).is_none_or(|asked| asked.is_empty() || asked == value.to_string())
        };
        results(
            "job",
            96,
            |number| format!("职位{number}"),
            |number| fits("city", number % 6) && fits("trade", number / 6 % 4),
        )
    });
    let souluo = Souluo::crawled(&site, &[]);
    assert_eq!(souluo.pages(), 1);
    souluo.run(&["crawl", "--forms", "--refresh", "--max-pages", "20"]);
    souluo.run(&["crawl"]);
    assert_eq!(souluo.pages(), 97);
    let count = |start: &str| site.paths().iter().filter(|path| path.starts_with(start)).count();
    assert!(count("/jobs") < 45 && count("/order") + count("/enter") == 0, "{}", count("/jobs"));
}

#[test]
fn a_search_box_is_fed_the_operators_words_and_then_the_results_own() {
    let site = Site::start();
    // Each record shares a word with the next, and the home page shares none.
    let words: Vec<_> = std::iter::repeat_with({
        let mut prose = Prose::new(1);
        move || prose.marker()
    })
    .take(13)
    .collect();
    let first = words[0].clone();
    site.handle("*", any_page)
        .serve("/", page("首页", "欢迎", &[]) + "<form action=/books><input name=q value=请输入></form>");
    site.handle("/books", move |request: &Request| {
        let has =
            |number: usize| words[number..].iter().take(4).any(|word| request.parameter("q") == Some(&escaped(word)));
        results("book", 10, |number| words[number..][..4].join(" "), has)
    });
    let crawl = |budget: u32| {
        let souluo = Souluo::with_settings(&format!("forms = true\nform-words = ['{first}']\nform-budget = {budget}"));
        souluo.run(&["crawl", &site.url("/")]);
        souluo.pages()
    };
    assert_eq!((crawl(2), crawl(100)), (2, 11));
}
