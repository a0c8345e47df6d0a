//! Short runs against full runs, on a small web that changes at random.

use std::collections::BTreeSet;

use fastrand::Rng;
use souluo_model::{Capture, PageUrl, Penalty, Reason, Standing, Timestamp};
use souluo_store::warc::Digest;
use souluo_store::{DataFolder, Page};

use crate::write::{Preparer, Writer, read};
use crate::{Control, Engine, LearnReport};

const SITES: usize = 5;
const PAGES: usize = 600;
/// Some addresses are linked to before they are fetched.
const ADDRESSES: usize = 680;
const WORDINGS: [&str; 5] = ["library", "timetable", "admissions", "canteen", ""];

/// The number of its target, and its words.
type Link = (usize, &'static str);

/// A page's number, its paragraphs unless it goes, and its links.
type Edit<'a> = (usize, Option<&'a [u32]>, &'a [Link]);

#[derive(Clone, Default)]
struct Draft {
    paragraphs: Vec<u32>,
    links: Vec<Link>,
    head: &'static str,
    is_private: bool,
    redirect: Option<usize>,
}

fn url(number: usize) -> PageUrl {
    PageUrl::parse(&format!("http://site{}.example/{number}", number % SITES)).unwrap()
}

fn html(number: usize, draft: &Draft) -> String {
    let clause = |paragraph, clause| format!("Topic {paragraph} has point {clause} to make here. ");
    let paragraph = |&number: &u32| format!("<p>{}</p>", (0..5).map(|at| clause(number, at)).collect::<String>());
    let link = |&(target, text): &(usize, &str)| format!("<li><a href='{}'>{text}</a>", url(target));
    format!(
        "<title>Notice</title>{}<article>{}</article><nav><ul>{}</ul></nav><div>Office of site {}, all rights reserved</div>",
        draft.head,
        draft.paragraphs.iter().map(paragraph).collect::<String>(),
        draft.links.iter().map(link).collect::<String>(),
        number % SITES
    )
}

/// One web in two data folders: the first learns from changes, and the second from scratch.
struct Twins {
    scratch: tempfile::TempDir,
    writers: [Writer; 2],
    drafts: Vec<Option<Draft>>,
    random: Rng,
}

impl Twins {
    fn new(seed: u64) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let writers = ["short", "full"].map(|name| {
            let folder = DataFolder::open_or_create(&scratch.path().join(name)).unwrap();
            let writer = Writer::open(
                &folder,
                &souluo_index::Index::in_folder(folder.index_path()),
                folder.try_lock().unwrap().unwrap(),
                &Control::default(),
            )
            .unwrap();
            Writer { least_pages_for_memo: 0, ..writer }
        });
        let mut twins = Self { scratch, writers, drafts: vec![None; ADDRESSES], random: Rng::with_seed(seed) };
        for number in 0..PAGES {
            let draft = twins.fresh();
            twins.put(number, Some(draft));
        }
        (0..150).for_each(|_| twins.change());
        twins.learn();
        twins
    }

    fn link(&mut self) -> Link {
        ((ADDRESSES as f64 * self.random.f64().powi(2)) as usize, WORDINGS[self.random.usize(..WORDINGS.len())])
    }

    fn fresh(&mut self) -> Draft {
        let paragraphs = (0..6).map(|_| self.random.u32(..)).collect();
        Draft { paragraphs, links: (0..self.random.usize(..6)).map(|_| self.link()).collect(), ..Draft::default() }
    }

    /// Changes crowd on a few pages, so that they meet each other's copies and redirects.
    fn any(&mut self) -> usize {
        if self.random.bool() { self.random.usize(..40) * 17 } else { self.random.usize(..ADDRESSES) }
    }

    fn paragraphs_of_any(&mut self) -> Vec<u32> {
        let other = self.any();
        self.drafts[other].clone().unwrap_or_else(|| self.fresh()).paragraphs
    }

    fn change(&mut self) {
        let number = self.any();
        let mut draft = Draft { redirect: None, ..self.drafts[number].clone().unwrap_or_else(|| self.fresh()) };
        match self.random.u8(..11) {
            0 => return self.put(number, None),
            1 => draft = self.fresh(),
            2 => draft.paragraphs = self.paragraphs_of_any(),
            3 | 4 => draft.paragraphs = [&self.paragraphs_of_any()[1..], &[self.random.u32(..)]].concat(),
            5 => draft.links.push(self.link()),
            6 => draft.links.iter_mut().take(1).for_each(|link| link.1 = "renamed"),
            7 => draft.redirect = Some(self.any()).filter(|&target| target != number),
            8 => draft.head = if draft.head.is_empty() { "<meta name=robots content=noindex>" } else { "" },
            9 => draft.is_private = !draft.is_private,
            _ => draft.links.clear(),
        }
        self.put(number, Some(draft));
    }

    fn put(&mut self, number: usize, draft: Option<Draft>) {
        let mut preparer = Preparer::default();
        for writer in &mut self.writers {
            // As in a crawl, a page may be seen long before it is fetched.
            let seen = Timestamp((number * 7 % ADDRESSES) as i64);
            let mut page = writer.catalog.page(url(number).id()).unwrap().unwrap_or(Page::new(url(number), seen));
            if let Some(draft) = &draft {
                let capture = Capture::resource(url(number), "text/html", html(number, draft), seen);
                let capture = Capture { is_private: draft.is_private, ..capture };
                let (digest, mut document) = (Digest::of(&capture.body), read(&capture, "").unwrap());
                document.redirect = draft.redirect.map(url);
                let prepared = preparer.page(&capture, digest, &mut document, &writer.templates);
                writer.store(&mut page, prepared, seen).unwrap();
            } else if page.stored.take().is_some() {
                page.leave_out(Reason::NotFound.into());
                writer.forget(&mut page).unwrap();
            }
            writer.catalog.save_page(&page).unwrap();
        }
        self.drafts[number] = draft;
    }

    /// Asserts that both end up with the same, and returns the first's report.
    fn learn(&mut self) -> LearnReport {
        let report = self.writers[0].learn(&Control::default()).unwrap();
        assert_eq!(self.writers[1].learn_from(true, &Control::default()).unwrap().changed, None);
        let catalogs = self.writers.each_ref().map(|writer| &writer.catalog);
        let standings = catalogs.map(|catalog| catalog.standings().unwrap());
        for id in (0..ADDRESSES).map(|number| url(number).id()) {
            let [short, full] = [0, 1].map(|twin| {
                let (catalog, standing) = (catalogs[twin], standings[twin].get(id));
                let anchors = catalog.anchors(id).unwrap().into_iter();
                let anchors: BTreeSet<_> = anchors.map(|each| (each.text, each.internal, each.external)).collect();
                let page = catalog.page(id).unwrap().map(|page| (page.status, page.target));
                let few = standing.is_none_or(|standing| standing.links.inbound < 15);
                let inlinks: BTreeSet<_> = catalog.inlinks(id).unwrap().into_iter().filter(|_| few).collect();
                let exact = standing.map(|standing| Standing { pagerank: 0.0, authority: 0.0, ..standing });
                let rest =
                    (exact, page, anchors, inlinks, catalog.findings(id).unwrap(), catalog.stitched_from(id).unwrap());
                (standing.map_or([1.0; 2], |standing| [standing.pagerank, standing.authority]), rest)
            });
            assert_eq!(short.1, full.1, "{id}");
            assert!(short.0.iter().zip(full.0).all(|(short, full)| (short / full - 1.0).abs() < 1e-6));
        }
        report
    }

    fn standing(&self, number: usize) -> Standing {
        self.writers[0].catalog.standings().unwrap().get(url(number).id()).unwrap()
    }

    fn finds(&self, query: &str, number: usize) -> bool {
        let library = Engine::open(&self.scratch.path().join("short")).unwrap().library(&Control::default()).unwrap();
        let results = library.search(&souluo_search::Request::new(query)).unwrap();
        results.hits.iter().any(|hit| hit.page == url(number).id())
    }
}

#[test]
fn short_runs_agree_with_full_runs_however_many_follow_each_other() {
    let seeds = std::env::var("SOULUO_TEST_SEEDS").map_or(2, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let (mut twins, mut short_runs) = (Twins::new(seed), 0);
        for _ in 0..16 {
            (0..twins.random.usize(..12)).for_each(|_| twins.change());
            let report = twins.learn();
            assert!(report.copies > 0);
            short_runs += usize::from(report.changed.is_some());
        }
        // The first web changes enough for a full run to fall due.
        assert!(short_runs >= 12 && (seed > 0 || short_runs < 16), "seed {seed}: {short_runs} runs were short");
    }
}

#[test]
fn each_kind_of_change_takes_effect_in_a_short_run() {
    let mut twins = Twins::new(9);
    // In the order of first sight, each on a site of its own.
    let [first, second, third, fourth] = [671, 672, 673, 674];
    let mut put = |pages: &[Edit]| {
        for &(number, paragraphs, links) in pages {
            let draft =
                |paragraphs: &[u32]| Draft { paragraphs: paragraphs.into(), links: links.into(), ..Draft::default() };
            twins.put(number, paragraphs.map(draft));
        }
        assert_eq!(twins.learn().changed, Some(pages.len()));
        let standings = pages.last().filter(|page| page.1.is_some()).map(|page| twins.standing(page.0));
        (standings, twins.standing(second), ["quokka", "wombat"].map(|word| twins.finds(word, second)))
    };
    let (_, alone, _) = put(&[(second, Some(&[1, 2, 3, 4, 5, 6]), &[])]);
    let (_, linked, found) = put(&[(third, Some(&[11, 12, 13]), &[(second, "quokka")])]);
    assert!(linked.pagerank > alone.pagerank && found == [true, false]);
    assert_eq!(put(&[(third, Some(&[11, 12, 13]), &[(second, "wombat")])]).2, [false, true]);
    let (original, reprint, _) = put(&[(first, Some(&[1, 2, 3, 4, 5, 7]), &[])]);
    assert_eq!(original.unwrap().original, reprint.original);
    assert_eq!(put(&[(first, None, &[])]).1.original, url(second).id());
    let (stitched, ..) = put(&[(first, Some(&[21, 22, 23]), &[]), (fourth, Some(&[1, 11, 21]), &[])]);
    assert!(stitched.unwrap().penalties.has(Penalty::Stitched));
}

#[test]
fn a_lost_or_damaged_memo_costs_only_a_full_run() {
    let mut twins = Twins::new(4);
    twins.writers[0].catalog.forget_memo().unwrap();
    assert_eq!((twins.learn().changed, twins.learn().changed), (None, Some(0)));
    for kind in 0..3 {
        let catalog = &twins.writers[0].catalog;
        let head = catalog.memo_head().unwrap().unwrap();
        catalog.add_to_memo(kind, b"nonsense").and_then(|()| catalog.seal_memo(&head)).unwrap();
        twins.change();
        assert_eq!(twins.learn().changed, None);
    }
}

#[test]
fn a_template_stays_findable_when_the_page_that_keeps_it_goes() {
    let mut twins = Twins::new(5);
    let keeper =
        |twins: &Twins| *twins.writers[0].catalog.templates().unwrap()[&url(0).site()].values().next().unwrap();
    let number_of = |page| (0..ADDRESSES).find(|&number| url(number).id() == page).unwrap();
    let gone = number_of(keeper(&twins));
    twins.put(gone, None);
    let report = twins.learn();
    assert!(report.changed.is_some() && report.reread > 0);
    assert!(twins.finds("\"rights reserved\"", number_of(keeper(&twins))));
}
