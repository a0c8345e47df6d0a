//! What a crawl did, what it left out and why, in words.

use std::collections::BTreeMap;

use indicatif::HumanCount;
use souluo_crawl::{LeftOut, Summary};
use souluo_engine::CrawlReport;
use souluo_model::Reason;

use crate::console::count;

const OUTSIDE_HOSTS: usize = 5;
const FAILED_SEEDS: usize = 20;

pub fn of(report: &CrawlReport) -> String {
    let Summary { new, changed, unchanged, redirects, .. } = report.summary;
    let parts =
        [(new, "new"), (changed, "changed"), (unchanged, "unchanged")].into_iter().filter(|(pages, _)| *pages > 0);
    let mut parts: Vec<_> = parts.map(|(pages, what)| format!("{} {what}", HumanCount(pages))).collect();
    parts.extend((redirects > 0).then(|| count(redirects, "redirect")));
    let mut lines = vec![match (report.has_tried, parts.is_empty()) {
        (false, _) if report.waiting == 0 => "Nothing is due. --refresh revisits every known page now.".to_owned(),
        (_, true) => why_no_page(report),
        (_, false) => format!(
            "Crawled {} in {:.1} s: {}.",
            count(new + changed + unchanged, "page"),
            report.took.as_secs_f32(),
            parts.join(", ")
        ),
    }];
    add_reasons("Left out:", &report.summary.left_out, &mut lines);
    add_reasons("Not fetched this time, and kept as they were:", &report.summary.kept, &mut lines);
    add_outside_hosts(&report.summary, &mut lines);
    if !report.reached_no_seed() && report.has_tried {
        lines.extend(failed_seeds(report).map(|line| format!("Not reached: {line}")));
    }
    lines.extend(report.unmatched_patterns.iter().map(|pattern| {
        format!("No URL matched the pattern `{pattern}`. A pattern must match all of a URL or path: try `*{pattern}*`.")
    }));
    if report.waiting > 0 && !report.reached_no_seed() {
        let why = match (report.was_interrupted, report.reached_max_pages) {
            (true, _) => "Stopped",
            (_, true) => "Stopped at --max-pages",
            _ => "Some hosts are down or ask for a long pause",
        };
        lines.push(format!("{why}, with {} waiting. The next run resumes there.", count(report.waiting, "URL")));
    }
    lines.join("\n")
}

pub fn failed_seeds(report: &CrawlReport) -> impl Iterator<Item = String> {
    let more =
        report.failed_seeds.len().checked_sub(FAILED_SEEDS).filter(|&more| more > 0).map(|more| format!("{more} more"));
    let line = |(seed, cause): &(_, _)| {
        let fate = if report.forgotten_seeds.contains(seed) { "; it is not remembered" } else { "" };
        format!("{seed}: {cause}{fate}")
    };
    report.failed_seeds.iter().take(FAILED_SEEDS).map(line).chain(more)
}

/// What a folder must hold, for when it gave no page.
pub const NO_READABLE_FILE: &str =
    "no file of a type that Souluo reads was found (dot files and data folders are skipped)";

fn why_no_page(report: &CrawlReport) -> String {
    let is_explained_below =
        !report.summary.left_out.is_empty() || !report.summary.kept.is_empty() || report.waiting > 0;
    match (is_explained_below, report.has_only_folders) {
        (true, _) => "No page was fetched.".to_owned(),
        (_, true) => format!("No page was fetched: {NO_READABLE_FILE}."),
        _ => "No page was fetched: only sitemaps, feeds or redirects were due, and they led to no new page.".to_owned(),
    }
}

fn add_reasons(heading: &str, reasons: &BTreeMap<Reason, LeftOut>, lines: &mut Vec<String>) {
    let mut reasons: Vec<_> = reasons.iter().collect();
    reasons.sort_by_key(|(_, left_out)| std::cmp::Reverse(left_out.pages));
    lines.extend((!reasons.is_empty()).then(|| heading.to_owned()));
    for (reason, LeftOut { pages, example, detail }) in reasons {
        let detail = if detail.is_empty() { String::new() } else { format!(" ({detail})") };
        lines.push(format!(
            "{:>9}  {}\n{:>9}  {example}{detail}",
            HumanCount(*pages).to_string(),
            reason.explanation(),
            if *pages > 1 { "such as" } else { "" }
        ));
    }
}

fn add_outside_hosts(summary: &Summary, lines: &mut Vec<String>) {
    let hosts = summary.most_linked_outside(OUTSIDE_HOSTS);
    lines.extend((!hosts.is_empty()).then(|| "Most linked to outside the scope:".to_owned()));
    for (host, links, shares_domain) in hosts {
        let option = if shares_domain { "--scope domain adds it" } else { "name it as a seed, or use --scope web" };
        lines.push(format!("{:>9}  {host}: {option}", HumanCount(links).to_string()));
    }
}
