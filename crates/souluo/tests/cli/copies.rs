//! Reprints, their originals, and pages stitched from others.

use serde_json::{Value, json};
use souluo_testkit::{Prose, Reply, Site, page};

use crate::support::Souluo;

fn article(prose: &mut Prose) -> Vec<String> {
    (0..8).map(|_| prose.chinese(3)).collect()
}

fn row(url: &str, title: &str, paragraphs: &[String]) -> Value {
    json!({"url": url, "html": page(title, &paragraphs.join("</p><p>"), &[])})
}

fn original_of(souluo: &Souluo, url: &str) -> Option<String> {
    souluo.inspect(url)["duplicate_of"].as_str().map(str::to_owned)
}

fn sorted(mut urls: Vec<String>) -> Vec<String> {
    urls.sort();
    urls
}

#[test]
fn disguised_reprints_fold_under_the_original_and_can_be_listed() {
    let mut prose = Prose::new(1);
    let (mut text, word) = (article(&mut prose), prose.marker());
    text[2] += &format!("{word}。");
    let original = "http://first.example/news/2024/article.html";
    let souluo = Souluo::with_rows([row(original, "招生计划", &text)]);

    let each = |change: &dyn Fn(&str) -> String| text.iter().map(|paragraph| change(paragraph)).collect::<Vec<_>>();
    let with_particles = |paragraph: &str| {
        let particles = ["", "", "的", "", "", "", "地", "", "", "得"].into_iter().cycle();
        let add = |(each, particle): (char, &str)| format!("{each}{}", if each.is_ascii() { "" } else { particle });
        paragraph.chars().zip(particles).map(add).collect()
    };
    let traditional = |paragraph: &str| {
        let pairs = "学师课试绩图书实验项请会议报计务统网络数据术经济"
            .chars()
            .zip("學師課試績圖書實驗項請會議報計務統網絡數據術經濟".chars());
        pairs.fold(paragraph.to_owned(), |text, (from, to)| text.replace(from, &to.to_string()))
    };
    let framed = format!(
        "<title>转载_资讯网</title><nav><a href=/>首页</a></nav><table><tr><td>{}</table><footer>{}</footer>",
        text.join("<br>"),
        prose.chinese(2)
    );
    let reprints = [
        json!({"url": "http://framed.example/1", "html": framed}),
        row("http://reordered.example/1", "计划", &text.iter().rev().cloned().collect::<Vec<_>>()),
        row("http://particles.example/1", "计划", &each(&with_particles)),
        row("http://traditional.example/1", "計劃", &each(&traditional)),
        row("http://cut.example/1", "计划", &text[..6]),
        row("http://padded.example/1", "计划", &[&text[..], &article(&mut prose)[..3]].concat()),
        row("http://first.example/print/news/2024/article.html", "招生计划", &text[..7]),
    ];
    souluo.import(reprints.clone());

    let urls: Vec<_> = reprints.iter().map(|row| row["url"].as_str().unwrap().to_owned()).collect();
    for url in &urls {
        assert_eq!(original_of(&souluo, url).as_deref(), Some(original), "{url}");
    }
    let hits = &souluo.json(&["search", &word])["hits"];
    assert_eq!(
        (hits.as_array().unwrap().len(), &hits[0]["url"], &hits[0]["similar"]),
        (1, &json!(original), &json!(7))
    );
    assert_eq!(sorted(souluo.urls(&format!("copies:{original}"))), sorted([&urls[..], &[original.into()]].concat()));
    assert_eq!(sorted(serde_json::from_value(souluo.inspect(original)["copies"].clone()).unwrap()), sorted(urls));
    assert_eq!(souluo.urls(&format!("{word} site:cut.example")), ["http://cut.example/1"]);
}

#[test]
fn pages_that_only_look_alike_stay_apart() {
    let mut prose = Prose::new(2);
    let (text, notice, manual) = (article(&mut prose), article(&mut prose), article(&mut prose));
    let of_year = |year: u32| [&notice[..], &[format!("{year}年6月报名，{year}年9月入学。")]].concat();
    let rows = [
        row("http://a.example/1", "原文", &text),
        row("http://b.example/1", "评论", &[&text[..2], &article(&mut prose)[..6]].concat()),
        row("http://c.example/1", "摘要", &text[..2]),
        row("http://d.example/1", "2024年招生简章", &notice),
        row("http://e.example/1", "2025年招生简章", &notice),
        row("http://f.example/1", "第三届运动会通知", &manual),
        row("http://g.example/1", "第四届运动会通知", &manual),
        row("http://f.example/2", "教工运动会通知", &manual[..7]),
    ];
    let editions = [2024, 2025].map(|year| row(&format!("http://h.example/{year}"), "招生简章", &of_year(year)));
    for rows in [&rows[..7], &[rows[5].clone(), rows[7].clone()], &editions] {
        let souluo = Souluo::with_rows(rows.to_vec());
        for url in rows.iter().map(|row| row["url"].as_str().unwrap()) {
            assert_eq!(original_of(&souluo, url), None, "{url}");
        }
    }
}

#[test]
fn the_original_is_the_shortest_address_on_the_first_site_unless_that_site_names_another() {
    let mut prose = Prose::new(3);
    let [one, two, three] = [(); 3].map(|()| article(&mut prose));
    let naming = |url: &str, canonical: &str, text: &[String]| json!({"url": url, "html": format!("<link rel=canonical href={canonical}>{}", page("文章", &text.concat(), &[]))});
    let souluo = Souluo::with_rows([
        row("http://a.example/1?from=list", "文章", &one),
        naming("http://portal.example/2", "http://author.example/2", &two),
        row("http://a.example/3", "文章", &three),
    ]);
    souluo.import([
        row("http://a.example/1", "文章", &one),
        row("http://b.cn/1", "文章", &one),
        row("http://author.example/2", "文章", &two),
        naming("http://thief.example/3a", "http://thief.example/3", &three),
        row("http://thief.example/3", "文章", &three),
    ]);
    for (copy, original) in [
        ("http://a.example/1?from=list", "http://a.example/1"),
        ("http://b.cn/1", "http://a.example/1"),
        ("http://portal.example/2", "http://author.example/2"),
        ("http://thief.example/3", "http://a.example/3"),
    ] {
        assert_eq!(original_of(&souluo, copy).as_deref(), Some(original));
    }
}

#[test]
fn links_to_a_copy_count_for_its_original() {
    let mut prose = Prose::new(4);
    let (text, word) = (article(&mut prose), prose.marker());
    let (original, copy, rival) = ("http://first.example/a", "http://copy.example/a", "http://rival.example/a");
    let souluo = Souluo::with_rows([row(original, "招生计划", &text), row(rival, "招生计划", &article(&mut prose))]);
    // Too few links to make the copy the original.
    let fan =
        json!({"url": "http://fan.example/a", "html": format!("<p>{}<a href={copy}>{word}</a>", prose.chinese(3))});
    souluo.import([row(copy, "转载", &text), fan]);
    assert_eq!(original_of(&souluo, copy).as_deref(), Some(original));
    assert!(souluo.urls(&word).contains(&original.to_owned()));
    let results = souluo.json(&["search", "intitle:招生计划", "--explain"]);
    let link_score = |url: &str| {
        let hit = results["hits"].as_array().unwrap().iter().find(|hit| hit["url"] == url).unwrap();
        hit["explain"]["link"].as_f64().unwrap()
    };
    assert!(link_score(original) > link_score(rival), "{results}");
}

#[test]
fn a_copy_returns_when_its_original_goes_or_changes() {
    let (mut prose, first, second) = (Prose::new(5), Site::start(), Site::start());
    let words = [prose.marker(), prose.marker()];
    for (word, path) in words.iter().zip(["/a", "/b"]) {
        let text = format!("{}{word}", prose.chinese(12));
        first.serve(path, page("原文", &text, &[]));
        second.serve(path, page("转载", &text, &[]));
    }
    first.serve("/", page("甲站", "", &["/a", "/b"]));
    second.serve("/", page("乙站", "", &["/a", "/b"]));
    let souluo = Souluo::crawled(&first, &[]);
    souluo.run(&["crawl", &second.url("/")]);
    assert_eq!(words.each_ref().map(|word| souluo.urls(word)), [[first.url("/a")], [first.url("/b")]]);

    first.serve("/a", Reply::status(404)).serve("/b", page("原文", &prose.chinese(12), &[]));
    souluo.run(&["crawl", "--refresh"]);
    for (word, url) in words.iter().zip([second.url("/a"), second.url("/b")]) {
        assert_eq!((souluo.state(&url), souluo.urls(word)), ("indexed".into(), vec![url]));
    }
}

#[test]
fn a_stitched_page_names_its_sources() {
    let mut prose = Prose::new(6);
    let texts = [(); 3].map(|()| article(&mut prose));
    let sources = ["http://a.example/1", "http://b.example/1", "http://c.example/1"];
    let souluo = Souluo::with_rows(sources.iter().zip(&texts).map(|(url, text)| row(url, "原文", text)));
    let pieces = |length: usize| texts.iter().flat_map(|text| text[..length].to_vec()).collect::<Vec<_>>();
    souluo.import([
        row("http://review.example/1", "综述", &[pieces(1), article(&mut prose)].concat()),
        row("http://farm.example/1", "大全", &pieces(3)),
    ]);
    let stitched = souluo.inspect("http://farm.example/1");
    assert_eq!(sorted(serde_json::from_value(stitched["stitched_from"].clone()).unwrap()), sources);
    assert_eq!(stitched["status"], "indexed");
    assert_eq!(stitched["penalties"][0]["penalty"], "stitched");
    assert_eq!(souluo.inspect("http://review.example/1")["stitched_from"], json!([]));
}
