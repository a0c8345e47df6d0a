//! Each file that people write gives the same result however they saved it, or a message that names the cause.

use souluo_testkit::Site;

use crate::support::{Outcome, Souluo, any_page, urls_of};

const ROWS: &str = r#"{"url": "http://a.example/1", "title": "计算机学院", "text": "显眼包"}
{"url": "http://a.example/2", "title": "图书馆"}
"#;
const NOT_UTF8: &str = "is not UTF-8";

struct Kind {
    file: &'static str,
    /// `SITE` stands for the address of a mock site.
    clean: &'static str,
    command: &'static [&'static str],
    /// What the clean file's result holds.
    expected: &'static str,
    /// A replacement in the clean text, and what the message must say. With no message, nothing may change.
    slips: &'static [(&'static str, &'static str, &'static str)],
}

const KINDS: [Kind; 6] = [
    Kind {
        file: "seeds.txt",
        clean: "# 学院\nhttp://SITE/通知\nhttp://SITE/b\n",
        command: &["crawl", "--seeds", "seeds.txt"],
        expected: "/b",
        slips: &[
            ("\n", "\r", ""),
            ("#", "＃", ""),
            ("http://", "ｈｔｔｐ：／／", ""),
            ("通知\n", "通知；", ""),
            ("/b", "/b。\u{200b}\u{3000}＃备注", ""),
            ("http://SITE/b", "\u{feff}“http://SITE/b”，", ""),
            ("/b", "/b\t图书馆", "line 3: it is unclear where the URL ends"),
        ],
    },
    Kind {
        file: "data/souluo.toml",
        clean: "exclude = [\"*通知*\", \"*/c\"]\n",
        command: &["crawl", "http://SITE/"],
        expected: "/b",
        slips: &[
            ("=", "＝", "line 1: key with no value, expected `=`; is `＝` meant as the plain `=`?"),
            (" =", "：", "is `：` meant as `=`?"),
            (",", "、", "is `、` meant as the plain `,`?"),
            ("= ", "=\u{a0}", "U+00A0"),
            ("/c", "\\c", "'single quotes'"),
        ],
    },
    Kind {
        file: "more.jsonl",
        clean: "{\"url\": \"http://b.example/\", \"title\": \"招生\"}\n{\"url\": \"http://c.example/\"}\n",
        command: &["import", "more.jsonl"],
        expected: "招生",
        slips: &[("{", "\u{feff}{", ""), (", ", "，", "line 1: expected `,` or `}` at column 28; write one whole")],
    },
    Kind {
        file: "data/ranking.toml",
        clean: "synonyms = [[\"电脑\", \"计算机\"]]\nstop-words = [\"官网\", \"主页\"]\n",
        command: &["search", "电脑", "--json"],
        expected: "a.example/1",
        slips: &[("\", \"", "，", ""), ("\"电脑\"", "“电脑”", "is `“` meant as the plain `\"`?")],
    },
    Kind {
        file: "queries.jsonl",
        clean: "{\"_id\": \"问1\", \"text\": \"图书馆\"}\n",
        command: &["eval", ".", "--json"],
        expected: "\"ndcg@10\":1.0",
        slips: &[(": ", "：", "line 1: expected `:` at column 7; write one whole")],
    },
    Kind {
        file: "qrels.tsv",
        clean: "query-id\tcorpus-id\tscore\n问1\thttp://a.example/2\t1\n",
        command: &["eval", ".", "--json"],
        expected: "\"ndcg@10\":1.0",
        slips: &[
            ("\t", "，", "with tabs between"),
            ("corpus-id\tscore", "score\tcorpus-id", "line 1: the columns are"),
        ],
    },
];

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

/// The command's output; or for one that stores pages, their URLs and titles.
fn result(kind: &Kind, content: &[u8], site: &Site) -> Outcome {
    let (souluo, stores) = (Souluo::new(), ["crawl", "import"].contains(&kind.command[0]));
    if !stores {
        souluo.write("rows.jsonl", ROWS);
        souluo.run(&["import", "rows.jsonl"]);
        KINDS[4..].iter().for_each(|judged| souluo.write(judged.file, judged.clean));
    }
    souluo.write(kind.file, content);
    let command: Vec<_> = kind.command.iter().map(|word| word.replace("SITE", &site.address.to_string())).collect();
    let mut outcome = souluo.attempt(&command.iter().map(String::as_str).collect::<Vec<_>>());
    if stores && outcome.code == Some(0) {
        let rows = souluo.run(&["export", "--format", "jsonl"]).output;
        let rows = rows.lines().map(|row| serde_json::from_str::<serde_json::Value>(row).unwrap());
        let mut pages: Vec<_> = rows.map(|row| format!("{} {}", row["url"], row["title"])).collect();
        pages.sort();
        outcome.output = pages.join("\n");
    } else if kind.command[0] == "search" && outcome.code == Some(0) {
        outcome.output = urls_of(&serde_json::from_str(&outcome.output).unwrap()).join("\n");
    }
    outcome
}

fn check(kind: &Kind, site: &Site) {
    let typed = |text: &str| text.replace("SITE", &site.address.to_string());
    let clean = typed(kind.clean);
    let (marked, expected) = (format!("\u{feff}{clean}"), result(kind, clean.as_bytes(), site).output);
    assert!(expected.contains(kind.expected), "{}: {expected}", kind.file);
    let saved = [
        ("Notepad", marked.replace('\n', " \r\n\r\n").into_bytes(), ""),
        ("UTF-16", utf16(marked.trim_end(), u16::to_le_bytes), ""),
        ("UTF-16 unmarked", utf16(&clean, u16::to_be_bytes), NOT_UTF8),
        ("GBK", encoding_rs::GBK.encode(&clean).0.into_owned(), NOT_UTF8),
    ];
    let slips =
        kind.slips.iter().map(|&(right, slip, hint)| (slip, typed(&kind.clean.replace(right, slip)).into(), hint));
    for (how, content, hint) in saved.into_iter().chain(slips) {
        let Outcome { code, output, log } = result(kind, &content, site);
        let names_cause = code == Some(1) && log.contains(hint) && log.contains(kind.file);
        assert!(
            if hint.is_empty() { output == expected } else { names_cause },
            "{} {how:?}: {output} {log}",
            kind.file
        );
    }
}

#[test]
fn files_read_alike_however_they_were_saved() {
    let site = Site::start();
    site.handle("*", any_page).serve("/", souluo_testkit::page("首页", "欢迎", &["/通知", "/b", "/c"]));
    std::thread::scope(|scope| KINDS.iter().for_each(|kind| drop(scope.spawn(|| check(kind, &site)))));
}
