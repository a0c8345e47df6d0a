//! Several processes as one engine. These tests need PostgreSQL, S3 and OpenSearch.

mod moving;
mod outages;
mod searchers;
mod workers;

use std::time::Duration;

use souluo_testkit::{Prose, Site, page};

use crate::support::{Souluo, tree_path};

/// Sites whose pages form trees and also link to the next site's, each page with a word of its own.
struct Web {
    sites: Vec<Site>,
    /// With its URL.
    words: Vec<(String, String)>,
}

impl Web {
    fn of(sites: Vec<Site>, pages: usize, latency: Duration) -> Self {
        let (mut prose, mut words) = (Prose::new(7), Vec::new());
        for (site, next) in sites.iter().zip(sites.iter().cycle().skip(1)) {
            // Only the site before links to this page.
            for path in (0..pages).map(tree_path).chain(["/from-afar".to_owned()]) {
                let number = path[1..].parse().unwrap_or(0);
                let mut links: Vec<_> = (3 * number + 1..pages.min(3 * number + 4)).map(tree_path).collect();
                links.extend((number == pages - 1).then(|| next.url("/from-afar")));
                let (word, links) = (prose.marker(), links.iter().map(String::as_str).collect::<Vec<_>>());
                let html = page(&format!("第{}页", words.len()), &format!("{} {word}", prose.chinese(4)), &links);
                site.handle(&path, move |_| (std::thread::sleep(latency), html.clone()).1);
                words.push((word, site.url(&path)));
            }
        }
        Self { sites, words }
    }

    fn new(sites: usize, pages: usize) -> Self {
        Self::of((0..sites).map(|_| Site::start()).collect(), pages, Duration::from_millis(20))
    }

    fn crawl(&self, souluo: &Souluo, options: &[&str]) -> crate::support::Running {
        let seeds: Vec<_> = self.sites.iter().map(|site| site.url("/")).collect();
        souluo.spawn(
            &["crawl"]
                .into_iter()
                .chain(seeds.iter().map(String::as_str))
                .chain(options.iter().copied())
                .collect::<Vec<_>>(),
        )
    }

    /// The pages that were asked for, with repeats.
    fn fetched(&self) -> usize {
        self.sites.iter().flat_map(Site::paths).filter(|path| !path.contains('.')).count()
    }

    #[track_caller]
    fn assert_found_by(&self, souluo: &Souluo) {
        let server = souluo.serve(&["serve"]);
        let missing: Vec<_> = self.words.iter().filter(|(word, url)| !server.urls(word).contains(url)).collect();
        assert!(missing.is_empty(), "{missing:?}");
    }
}

#[test]
fn settings_that_cannot_work_are_refused_by_name() {
    let (catalog, index) = ("catalog = 'postgres://me:secret@127.0.0.1:1/a'\n", "index = 'http://127.0.0.1:1/a'\n");
    for (settings, hint) in [
        (catalog.to_owned(), "SOULUO_ARCHIVE and SOULUO_INDEX"),
        (format!("{catalog}{index}archive = 'ftp://host/a'"), "s3://bucket/prefix"),
        (format!("catalog = 'mysql://me:secret@host/a'\n{index}archive = 'shared'"), "postgres://user"),
        (format!("{catalog}{index}archive = 'shared'"), "cannot use the catalog at postgres://127.0.0.1:1/a"),
    ] {
        let souluo = Souluo::embedded();
        souluo.write("data/souluo.toml", settings);
        let outcome = souluo.attempt(&["stats"]);
        assert!(
            outcome.code == Some(1) && outcome.log.contains(hint) && !outcome.log.contains("secret"),
            "{}",
            outcome.log
        );
    }
}
