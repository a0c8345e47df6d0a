//! Times each stage alone, on one core: `cargo bench --bench stages [-- FOLDER...]`.
//!
//! The pages are the HTML files in the folders, or else generated ones.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use souluo_index::{Entry, Index, PageText, Snapshot, Writer};
use souluo_model::{Capture, PageUrl, Timestamp};
use souluo_search::{Request, Searcher};
use souluo_signals::{Graph, pagerank};
use souluo_store::warc::{Digest, Encoder};
use souluo_testkit::Prose;
use souluo_text::Analyzer;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn timed<T>(stage: &str, amount: f64, unit: &str, work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let outcome = black_box(work());
    let seconds = started.elapsed().as_secs_f64();
    println!("{stage:<36}{seconds:>7.2} s{:>10.0} {unit} a second", amount / seconds);
    outcome
}

fn pages() -> Vec<Capture> {
    let capture = |(number, html): (usize, Vec<u8>)| {
        Capture::resource(
            PageUrl::parse(&format!("http://example.com/{number}")).unwrap(),
            "text/html",
            html,
            Timestamp(0),
        )
    };
    let folders: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    if folders.is_empty() {
        let mut prose = Prose::new(1);
        let page = |_| {
            souluo_testkit::page(&prose.chinese(1), &(prose.chinese(40) + &prose.english(40)), &["/a", "/b"])
                .into_bytes()
        };
        return (0..5000).map(page).enumerate().map(capture).collect();
    }
    let files = folders.iter().flat_map(|folder| souluo_crawl::files_in(&Path::new(folder).canonicalize().unwrap()));
    let files = files.filter(|file| file.extension().is_some_and(|ending| ending == "html"));
    files.map(|file| std::fs::read(file).unwrap()).enumerate().map(capture).collect()
}

fn main() {
    let pages = pages();
    let megabytes = pages.iter().map(|page| page.body.len()).sum::<usize>() as f64 / 1e6;
    println!("{} pages, {megabytes:.0} MB of HTML", pages.len());

    let mut encoder = Encoder::default();
    timed("archive (digest, gzip)", megabytes, "MB", || {
        pages.iter().map(|page| encoder.encode(page, Digest::of(&page.body)).len()).sum::<usize>()
    });
    let read =
        || pages.iter().filter_map(|page| Some((&page.url, souluo_extract::read(page).ok()?))).collect::<Vec<_>>();
    let documents = timed("extract", megabytes, "MB", read);

    let mut analyzer = Analyzer::default();
    analyzer.analyze("词典");
    let entries: Vec<_> = timed("analyse (terms, forward records)", megabytes, "MB", || {
        let entry = |(url, document): &(&PageUrl, souluo_extract::Document)| {
            let souluo_extract::Document { title, description, content, format, published, .. } = document;
            let page = PageText {
                noarchive: false,
                nosnippet: false,
                url,
                title,
                title_rest: "",
                category: "",
                description,
                content,
                format: *format,
                published: *published,
                fetched: Timestamp(0),
                is_private: false,
                is_internal: false,
            };
            Entry::of_page(&mut analyzer, &page)
        };
        documents.iter().map(entry).collect()
    });

    let folder = tempfile::tempdir().unwrap();
    let generation = Index::in_folder(folder.path()).create().unwrap();
    let mut writer = Writer::open(&generation).unwrap();
    timed("index (postings, commit)", megabytes, "MB", || {
        entries.into_iter().try_for_each(|entry| writer.add(entry, 1)).and_then(|()| writer.commit(1))
    })
    .unwrap();

    let mut random = fastrand::Rng::with_seed(1);
    let query = |_| {
        let text = documents[random.usize(..documents.len())].1.content.main_text();
        let words: Vec<_> = analyzer.segment(&text).into_iter().filter(|word| word.len() > 3).collect();
        Request::new(
            (0..random.usize(1..5)).filter_map(|_| random.choice(&words).copied()).collect::<Vec<_>>().join(" "),
        )
    };
    let requests: Vec<_> = (0..5000).map(query).collect();
    let searcher =
        Searcher::new(Snapshot::open(&generation, Default::default(), None).unwrap(), std::sync::Arc::default(), 0);
    timed("search (top 10 with snippets)", requests.len() as f64, "queries", || {
        requests.iter().filter(|request| searcher.search(request).is_ok()).count()
    });

    let mut graph = Graph::new(1_000_000);
    for source in 0..1_000_000 {
        graph.add(source, &mut (0..10).map(|_| (1e6 * random.f64().powi(3)) as u32).collect());
    }
    timed("PageRank (a million random pages)", graph.links() as f64 / 1e6, "million links", || pagerank(&graph));
}
