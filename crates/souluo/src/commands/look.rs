//! `inspect` and `stats`.

use std::path::Path;

use anyhow::Result;
use indicatif::{DecimalBytes, HumanCount};
use souluo_crawl::Seed;
use souluo_engine::{Inspection, Library};
use souluo_model::{PageUrl, Status};

use super::{print, print_json};
use crate::WrongUsage;

const TERMS_SHOWN: usize = 30;

/// The URLs that `text` may mean: a URL, a host without its scheme, or a local file.
pub fn urls_meant_by(text: &str) -> Result<Vec<PageUrl>> {
    let local = Path::new(text).canonicalize().ok().and_then(|path| url::Url::from_file_path(path).ok());
    if let Some(url) = PageUrl::parse(text).ok().or_else(|| PageUrl::new(local?).ok()) {
        return Ok(vec![url]);
    }
    match Seed::parse_address(text).map_err(|_| WrongUsage(format!("`{text}` is not a URL")))? {
        Seed::Url(url) => Ok(vec![url]),
        Seed::Bare { secure, plain } => Ok(vec![secure, plain]),
    }
}

pub fn inspect(library: &Library, text: &str, json: bool) -> Result<()> {
    let mut pages = urls_meant_by(text)?.iter().map(|url| library.inspect(url)).collect::<Result<Vec<_>, _>>()?;
    let page = pages.swap_remove(pages.iter().position(|page| page.status != Status::Unknown).unwrap_or(0));
    if json { print_json(&page) } else { print(&describe(&page)) }
}

fn table(rows: impl IntoIterator<Item = (&'static str, Option<String>)>) -> String {
    let filled = rows.into_iter().filter_map(|(name, value)| Some((name, value.filter(|value| !value.is_empty())?)));
    filled
        .map(|(name, value)| format!("{name:<15}{}", value.replace('\n', &format!("\n{:15}", ""))))
        .collect::<Vec<_>>()
        .join("\n")
}

fn describe(page: &Inspection) -> String {
    fn text(value: &Option<impl ToString>) -> Option<String> {
        value.as_ref().map(ToString::to_string)
    }
    let list = |urls: &[PageUrl]| urls.iter().map(PageUrl::as_str).collect::<Vec<_>>().join("\n");
    let policy = page.next_visit_policy.map(|policy| format!(" (policy: {policy})")).unwrap_or_default();
    let anchors = page.anchors.iter().map(|anchor| {
        format!("{} (pages of its site: {}, other sites: {})", anchor.text, anchor.internal, anchor.external)
    });
    let penalties = page
        .penalties
        .iter()
        .map(|note| format!("{}{}: {}", note.penalty, if note.lifted { " (lifted)" } else { "" }, note.evidence));
    let terms: Vec<_> =
        page.terms.iter().take(TERMS_SHOWN).map(|term| format!("{} {}", term.term, term.count)).collect();
    table([
        ("URL", Some(page.url.to_string())),
        ("Status", Some(page.status.to_string())),
        (if page.status == Status::Indexed { "Note" } else { "Reason" }, text(&page.reason)),
        ("Duplicate of", text(&page.duplicate_of)),
        ("Title", text(&page.title)),
        ("Published", text(&page.published)),
        ("Copies", Some(list(&page.copies))),
        ("Stitched from", Some(list(&page.stitched_from))),
        ("Attached to", text(&page.attached_to)),
        ("Language", text(&page.language)),
        ("Category", text(&page.category)),
        ("Kind", text(&page.kind)),
        ("Private", page.private.then(|| "shown only to searchers with a token".to_owned())),
        ("Withheld", page.withheld.then(|| how_to_publish(&page.url))),
        ("Found by", page.found_by.zip(page.depth).map(|(source, depth)| format!("{source}, at depth {depth}"))),
        ("First seen", text(&page.first_seen)),
        ("Fetched", text(&page.fetched)),
        ("Confirmed", text(&page.confirmed)),
        ("Next visit", page.next_visit.map(|time| format!("{time}{policy}"))),
        ("Last modified", text(&page.last_modified)),
        ("Address", text(&page.ip)),
        ("Type", text(&page.content_type)),
        ("Size", page.size.map(|size| DecimalBytes(size).to_string())),
        ("PageRank", page.pagerank.map(|rank| format!("{rank:.3e}"))),
        (
            "Links",
            page.pagerank.map(|_| {
                format!("{} in ({} from its own site), {} out", page.inlinks, page.internal_inlinks, page.outlinks)
            }),
        ),
        ("Penalties", Some(penalties.collect::<Vec<_>>().join("\n"))),
        ("Anchors", Some(anchors.collect::<Vec<_>>().join("\n"))),
        ("Terms", Some(terms.chunks(6).map(|row| row.join(", ")).collect::<Vec<_>>().join("\n"))),
    ])
}

fn how_to_publish(url: &PageUrl) -> String {
    let folder = url.as_url().to_file_path().ok().filter(|_| url.is_file());
    let folder = folder.as_deref().and_then(Path::parent).map(Path::to_string_lossy);
    let site = folder.as_deref().unwrap_or(souluo_model::site_name(url.as_str()));
    format!(
        "from visitors outside the network, since it did not come from a public address\n\
         to show it, set `publish = true` under [site.{site:?}] in souluo.toml"
    )
}

pub fn stats(library: &Library, json: bool) -> Result<()> {
    let stats = library.stats()?;
    if json {
        return print_json(&stats);
    }
    let lines = |lines: Vec<String>| Some(lines.join("\n"));
    let seed = |url: &PageUrl, options: serde_json::Value| {
        let given = options.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        given.fold(url.to_string(), |line, (name, value)| format!("{line}  {name} = {value}"))
    };
    let sizes = [stats.total_bytes, stats.archive_bytes, stats.index_bytes].map(DecimalBytes);
    print(&table([
        ("Pages", Some(format!("{}, on {}", HumanCount(stats.pages), crate::console::count(stats.sites, "site")))),
        (
            "URLs",
            lines(stats.by_status.iter().map(|(status, pages)| format!("{} {status}", HumanCount(*pages))).collect()),
        ),
        (
            "Left out",
            lines(
                stats
                    .left_out
                    .iter()
                    .map(|(reason, pages)| format!("{}: {}", HumanCount(*pages), reason.explanation()))
                    .collect(),
            ),
        ),
        ("Next visit", stats.next_visit.map(|time| time.to_string())),
        ("Disk", Some(format!("{} (archive {}, index {})", sizes[0], sizes[1], sizes[2]))),
        ("Seeds", lines(stats.seeds.iter().map(|each| seed(&each.url, serde_json::json!(each.options))).collect())),
    ]))
}
