//! Attachments: reading them, naming them, and surviving the bad ones.

use std::io::Write;

use serde_json::Value;
use souluo_testkit::{Reply, Site, wait_for};

use crate::document_files::*;
use crate::support::Souluo;

const LINES: &[&str] = &["奖学金评审办法", "申请人应当品学兼优。", "2024年3月5日"];

fn extract(name: &str, file: &[u8]) -> Value {
    let souluo = Souluo::new();
    souluo.write(name, file);
    serde_json::from_str(&souluo.attempt(&["extract", name, "--json"]).output).unwrap()
}

/// A site whose home page links to each path with the given words.
fn site_with(files: Vec<(&str, &str, Reply)>) -> Site {
    let (site, mut home) = (Site::start(), "<title>下载中心</title>".to_owned());
    for (path, words, reply) in files {
        home += &format!("<p><a href='{path}'>{words}</a>");
        site.serve(path, reply);
    }
    site.serve("/", home);
    site
}

fn download(file: Vec<u8>) -> Reply {
    Reply::typed("application/octet-stream", file)
}

#[test]
fn every_format_is_told_by_its_content_and_read() {
    for (format, file) in [
        ("pdf", pdf(LINES, "GBK-EUC-H")),
        ("pdf", pdf(LINES, "UniGB-UCS2-H")),
        ("pdf", [b"\xef\xbb\xbf\r\n".to_vec(), pdf(LINES, "GB-EUC-H")].concat()),
        ("pdf", pdf(LINES, "UniGB-UTF16-H")),
        ("docx", docx(LINES)),
        ("xlsx", xlsx(LINES)),
        ("pptx", pptx(LINES)),
        ("odt", odt(LINES)),
        ("ofd", ofd(LINES, "Doc_0/Pages/0.xml")),
        ("rtf", rtf(LINES)),
    ] {
        let read = extract("1.html", &file);
        assert_eq!([&read["type"], &read["title"], &read["published"]], [format, LINES[0], "2024-03-05"], "{read}");
        let text = read["text"].as_str().unwrap().replace(' ', "");
        assert_eq!(text.trim_start_matches("Sheet1\n"), LINES.join("\n"), "{format}");
    }
}

#[test]
fn files_of_wps_office_keep_their_own_type() {
    for (format, file) in [("wps", docx(LINES)), ("et", xlsx(LINES)), ("dps", pptx(LINES))] {
        assert_eq!(extract(&format!("1.{format}"), &file)["type"], format);
    }
}

#[test]
fn a_word_that_wraps_is_found() {
    let lines = ["凡在本校注册的全日制学生均可按规定申请国家奖", "学金。"];
    let site = site_with(vec![
        ("/1.pdf", "甲", download(pdf(&lines, "GBK-EUC-H"))),
        ("/2.ofd", "乙", download(ofd(&lines, "Doc_0/Pages/0.xml"))),
        ("/3.txt", "丙", Reply::typed("text/plain", lines.join("\r\n"))),
    ]);
    let souluo = Souluo::crawled(&site, &[]);
    for format in ["pdf", "ofd", "txt"] {
        assert_eq!(souluo.urls(&format!("\"国家奖学金\" filetype:{format}")).len(), 1, "{format}");
    }
}

#[test]
fn a_file_without_text_is_found_by_its_names_and_says_why() {
    let site = site_with(vec![
        ("/files/budget2024.pdf", "部门预算公开表", download(scanned_pdf())),
        ("/files/roster.pdf", "拟录取名单", download(encrypted_pdf())),
    ]);
    let souluo = Souluo::crawled(&site, &[]);
    for (name, words, why) in [("budget2024", "部门预算", "scan"), ("roster", "录取名单", "encrypted")] {
        let url = site.url(&format!("/files/{name}.pdf"));
        for query in [name, words] {
            assert_eq!(souluo.urls(&format!("{query} filetype:pdf")), [url.as_str()]);
        }
        let page = souluo.inspect(&url);
        assert!(page["status"] == "indexed" && page["reason"].as_str().unwrap().contains(why), "{page}");
    }
}

#[test]
fn a_download_is_named_by_its_link_or_its_header_and_knows_its_page() {
    let named =
        |text, name: &[u8]| download(docx(&[text])).header("Content-Disposition", [b"attachment; ", name].concat());
    let in_gbk = [&b"filename=\""[..], &encoding_rs::GBK.encode("报名表.docx").0, b"\""].concat();
    let site = site_with(vec![
        ("/get.jsp?id=1", "转专业申请表", Reply::typed("text/html", docx(&["姓名"]))),
        ("/get.jsp?id=2", "点击下载", named("学号", &in_gbk)),
        ("/get.jsp?id=3", "附件1", named("班级", b"filename*=UTF-8''%E8%AF%BE%E8%A1%A8.docx")),
        ("/get.jsp?id=4", "下载", named("成绩", "filename=成绩单.docx".as_bytes())),
        ("/get.jsp?id=5", "下载", Reply::typed("application/pdf", docx(LINES))),
        ("/get.xls?id=6", "值班表", Reply::typed("application/vnd.ms-excel", "<table><tr><td>周一</table>")),
    ]);
    let souluo = Souluo::crawled(&site, &[]);
    for _ in ["crawled", "rebuilt"] {
        for (title, number) in ["转专业申请表", "报名表", "课表", "成绩单", LINES[0]].into_iter().zip(1..)
        {
            let page = souluo.inspect(&site.url(&format!("/get.jsp?id={number}")));
            assert_eq!([&page["title"], &page["type"], &page["attached_to"]], [title, "docx", &site.url("/")]);
        }
        assert_eq!(souluo.inspect(&site.url("/get.xls?id=6"))["title"], "值班表");
        souluo.run(&["reindex"]);
    }
}

#[test]
fn pages_that_only_link_to_an_attachment_are_found_with_it_and_stay_apart() {
    let names = ["寒假值班表", "暑期课程表", "体检安排"];
    let site = Site::start();
    site.serve("/", "<a href=/0>1</a><a href=/1>2</a><a href=/2>3</a>");
    for (number, name) in names.iter().enumerate() {
        let notice = format!(
            "<title>示例大学</title><h1>{name}</h1><div><p>附件：<a href=/{number}.docx>{name}.docx</a></div>
             <div>地址：示例市学府路一号，邮编：100000。欢迎来信来访，我们将尽快答复。</div>"
        );
        site.serve(&format!("/{number}"), notice).serve(&format!("/{number}.docx"), download(docx(&[name, "姓名"])));
    }
    let souluo = Souluo::crawled(&site, &[]);
    for (number, name) in names.iter().enumerate() {
        let mut found = souluo.urls(&format!("\"{name}\""));
        found.sort();
        assert_eq!(found, [format!("/{number}"), format!("/{number}.docx")].map(|path| site.url(&path)));
        assert!(found.iter().all(|url| souluo.state(url) == "indexed"));
    }
}

#[test]
fn a_bad_file_costs_one_page_and_gives_a_reason() {
    let cut = |mut file: Vec<u8>| {
        file.truncate(file.len() / 2);
        download(file)
    };
    let site = site_with(vec![
        ("/1.pdf", "一", download(b"%PDF-1.7\nnothing".into())),
        ("/2.docx", "二", cut(docx(LINES))),
        ("/3.doc", "三", download([&b"\xd0\xcf\x11\xe0"[..], &[0xff; 600]].concat())),
        ("/4.ofd", "四", download(ofd(LINES, "elsewhere.xml"))),
        ("/5.docx", "五", download(zip(&[("photo.jpg", "")]))),
        ("/6.docx", "六", download(docx(LINES))),
    ]);
    let souluo = Souluo::crawled(&site, &[]);
    for path in ["/1.pdf", "/2.docx", "/3.doc", "/4.ofd"] {
        assert_eq!(souluo.inspect(&site.url(path))["reason_code"], "unreadable", "{path}");
    }
    assert_eq!(souluo.inspect(&site.url("/5.docx"))["reason_code"], "unsupported-type");
    assert_eq!(souluo.urls("品学兼优"), [site.url("/6.docx")]);
}

#[test]
fn a_zip_bomb_is_refused() {
    let padding = " ".repeat(257 << 20);
    for (bomb, why) in [(docx_of(&padding), "expands to more than"), (odt_of(&padding), "unpacks to over 256 MB")] {
        assert!(bomb.len() < 2 << 20);
        let read = extract("bomb", &bomb);
        assert!(read["error"].as_str().is_some_and(|error| error.contains(why)), "{read}");
    }
}

/// The ids of the living children of a process.
#[cfg(target_os = "linux")]
fn children(parent: u32) -> Vec<String> {
    let is_child = |id: &String| {
        let status = std::fs::read_to_string(format!("/proc/{id}/status")).unwrap_or_default();
        // Until its last thread has ended, a killed process still counts as running.
        let has_ended = status.contains("zombie") && status.contains("\nThreads:\t1\n");
        status.contains(&format!("\nPPid:\t{parent}\n")) && !has_ended
    };
    let ids = std::fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().into_string().ok());
    ids.filter(is_child).collect()
}

#[test]
#[cfg(target_os = "linux")]
fn one_capped_child_parses_file_after_file_and_is_replaced_if_it_dies() {
    let (souluo, file) = (Souluo::new(), rtf(LINES));
    souluo.write("1.rtf", &file);
    // Small files are read in turn by one thread, which waits at each pipe until the test writes to it.
    let pipes = ["a", "b"].map(|name| souluo.path(name));
    assert!(std::process::Command::new("mkfifo").args(&pipes).status().unwrap().success());
    let process = souluo.command(&["extract", "--json", "1.rtf", "a", "1.rtf", "b"]).spawn().unwrap();
    let reach = |pipe| std::fs::File::options().write(true).open(pipe).unwrap();

    let mut pipe = reach(&pipes[0]);
    let first = children(process.id());
    pipe.write_all(&file).unwrap();
    drop(pipe);
    let mut pipe = reach(&pipes[1]);
    assert_eq!((first.len(), &children(process.id())), (1, &first));
    let limits = std::fs::read_to_string(format!("/proc/{}/limits", first[0])).unwrap();
    let limit = |name| limits.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
    assert_eq!([limit("Max data size"), limit("Max file size")], [Some("1610612736"), Some("0")]);

    assert!(
        std::process::Command::new("sh").args(["-c", &format!("kill -9 {}", first[0])]).status().unwrap().success()
    );
    wait_for("the child to end", || children(process.id()).is_empty());
    pipe.write_all(&file).unwrap();
    drop(pipe);
    let output = String::from_utf8(process.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(output.matches("品学兼优").count(), 4, "{output}");
}
