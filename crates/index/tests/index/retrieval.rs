//! Every condition, order and tally, and the searches among terms.

use std::sync::Arc;

use souluo_index::{Condition, Entry, Order, Probe, Retrieval, Snapshot, Term, Writer};
use souluo_model::{Anchor, Format, PageId, Published, Standing, Standings};

use crate::support::{Place, found, page, page_with, url};

const NAMES: [&str; 4] = ["a.example/news/1", "lib.a.example/2.pdf", "b.example/3", "b.example/4"];

fn ids<C: FromIterator<PageId>>(numbers: &[usize]) -> C {
    numbers.iter().map(|&number| url(NAMES[number]).id()).collect()
}

fn standing(page: PageId, original: PageId, authority: f32) -> Standing {
    Standing { page, original, pagerank: 0.0, authority, links: Default::default(), penalties: Default::default() }
}

fn filled(entries: impl IntoIterator<Item = Entry>, standings: Vec<Standing>) -> (Place, Snapshot) {
    let place = Place::new();
    let mut writer = Writer::open(&place.current()).unwrap();
    entries.into_iter().for_each(|entry| writer.add(entry, 1).unwrap());
    writer.commit(1).unwrap();
    let snapshot = Snapshot::open(&place.current(), Arc::new(Standings::new(standings)), None).unwrap();
    (place, snapshot)
}

fn campus() -> (Place, Snapshot) {
    let id = |number: usize| url(NAMES[number]).id();
    let anchors = [Anchor { text: "图书馆".to_owned(), internal: 0, external: 3 }];
    let linked = |page| Entry::of_anchors(&mut Default::default(), page, &anchors);
    let entries = [
        page_with(NAMES[0], "图书馆开放时间", "图书馆 图书馆 library", |page| {
            (page.category, page.published) = ("通知", Published::from_day(10));
        }),
        page_with(NAMES[1], "图书目录", "图书馆 的 目录 很长", |page| {
            (page.format, page.published) = (Format::Pdf, Published::from_day(20));
        }),
        page_with(NAMES[2], "图书采购", "图书馆 内部 的 采购 清单 很长 很长 很长", |page| {
            page.is_private = true
        }),
        page(NAMES[3], "食堂", "菜单"),
        linked(id(3)),
        linked(url("absent.example").id()),
    ];
    filled(entries, vec![standing(id(0), id(0), 1.0), standing(id(1), id(0), 1.0)])
}

fn seeking(word: &str) -> Retrieval {
    let probe = |term| Probe { term, weight: 1.0, covers: 1 };
    Retrieval {
        probes: vec![probe(Term::Word(word.to_owned())), probe(Term::Anchor(word.to_owned()))],
        needs: 1,
        condition: None,
        order: Order::Score,
        authority_weight: 0.15,
        limit: 10,
        anchor_limit: 10,
        favourites: Vec::new(),
        tallies: false,
    }
}

fn listed(snapshot: &Snapshot, retrieval: &Retrieval) -> Vec<PageId> {
    snapshot.retrieve(retrieval).unwrap().pages.iter().map(|each| each.page).collect()
}

#[test]
fn each_condition_finds_its_pages() {
    let (_place, snapshot) = campus();
    let site = |host: &str| Condition::Site(host.to_owned());
    let many_sites = || (0..3000).map(|number| site(&format!("h{number}.example"))).chain([site("b.example")]);
    let cases: [(_, &[usize]); _] = [
        (site("a.example"), &[0, 1]),
        (Condition::Format("pdf".to_owned()), &[1]),
        (Condition::Category("通知".to_owned()), &[0]),
        (Condition::InUrl(vec!["news".to_owned(), "1".to_owned()]), &[0]),
        (Condition::CopyOf(url(NAMES[1]).id()), &[0, 1]),
        (Condition::Among(ids(&[1, 3])), &[1, 3]),
        (Condition::public(), &[0, 1, 3]),
        (Condition::Published(i32::MIN..20), &[0]),
        (Condition::Published(20..i32::MAX), &[1]),
        (Condition::Has(Term::Anchor("图书馆".to_owned())), &[]),
        (Condition::All(Vec::new()), &[0, 1, 2, 3]),
        (Condition::Any(Vec::new()), &[]),
        (Condition::Any(vec![Condition::Private, Condition::Not(site("b.example").into())]), &[0, 1, 2]),
        (Condition::Any(many_sites().collect()), &[2, 3]),
        (Condition::All(many_sites().map(|site| Condition::Not(site.into())).collect()), &[0, 1]),
    ];
    for (number, (condition, pages)) in cases.into_iter().enumerate() {
        assert_eq!(snapshot.count(condition.clone()).unwrap(), pages.len() as u64, "case {number}");
        assert_eq!(found(&snapshot, condition), ids(pages), "case {number}");
    }
    assert_eq!(["lib.a.example", "example"].map(|host| snapshot.has_host(host).unwrap()), [true, false]);
    assert!(snapshot.statistics().has_private_pages && snapshot.statistics().pages == 4);
}

#[test]
fn candidates_come_by_text_then_by_anchors_then_as_favourites() {
    let (_place, snapshot) = campus();
    let listed = |retrieval| listed(&snapshot, &retrieval);
    assert_eq!(listed(seeking("图书馆")), ids::<Vec<_>>(&[0, 1, 2, 3]));
    assert_eq!(
        listed(Retrieval { order: Order::Date, anchor_limit: 0, ..seeking("图书馆") }),
        ids::<Vec<_>>(&[1, 0, 2])
    );
    let narrowed = Retrieval { condition: Some(Condition::Site("a.example".to_owned())), ..seeking("图书馆") };
    assert_eq!(listed(narrowed), ids::<Vec<_>>(&[0, 1]));
    let favoured = Retrieval { favourites: ids(&[2, 1]), condition: Some(Condition::public()), ..seeking("菜单") };
    assert_eq!(listed(favoured), ids::<Vec<_>>(&[3, 1]));

    let found = snapshot.retrieve(&Retrieval { limit: 1, tallies: true, ..seeking("图书馆") }).unwrap();
    assert!(found.is_cut && found.full_matches == 3);
    let by_pages = snapshot.tally(snapshot.sample(&Condition::Among(ids(&[0, 1, 2])), 9).unwrap()).unwrap();
    for tallies in [found.tallies, by_pages] {
        assert_eq!(tallies.hosts, [("a.example", 1), ("lib.a.example", 1), ("b.example", 1)].into_iter().collect());
        assert_eq!(tallies.formats, [(Format::Html, 2), (Format::Pdf, 1)].into_iter().collect());
        assert_eq!(tallies.days, [(10, 1), (20, 1)].into_iter().collect());
        assert_eq!(tallies.categories["通知"], 1);
    }
}

#[test]
fn a_well_linked_page_is_a_candidate_among_many_equals() {
    let famous = url("h.example/a/long/way/down").id();
    let others = (0..6000).map(|number| page(&format!("h.example/{number}"), "", "apple"));
    let pages = others.chain([page("h.example/a/long/way/down", "", "apple")]);
    let (_place, snapshot) = filled(pages, vec![standing(famous, famous, 500.0)]);
    assert_eq!(listed(&snapshot, &seeking("appl"))[0], famous);
    assert_eq!(snapshot.retrieve(&seeking("appl")).unwrap().full_matches, 6001);
    assert_eq!(found(&snapshot, Condition::public()).len(), 6001);
}

#[test]
fn a_long_run_weighs_no_more_than_its_probe() {
    let (_place, snapshot) = filled([page(NAMES[0], "", "a b c d e f"), page(NAMES[1], "", "g h i j k l")], Vec::new());
    let probe =
        |text: &str, weight| Probe { term: Term::Phrase(text.chars().map(String::from).collect()), weight, covers: 1 };
    for (weight, order) in [(0.6, [0, 1]), (1.6, [1, 0])] {
        let retrieval = Retrieval { probes: vec![probe("abcdef", 1.0), probe("gh", weight)], ..seeking("") };
        assert_eq!(listed(&snapshot, &retrieval), ids::<Vec<_>>(&order));
    }
}

#[test]
fn terms_are_found_by_spelling_characters_and_start() {
    let (_place, snapshot) = campus();
    for (typed, allows_two_edits, count) in
        [("ilbrary", false, 1), ("xibrary", false, 1), ("lebrari", false, 0), ("lebrari", true, 1)]
    {
        assert_eq!(snapshot.units_near(typed, allows_two_edits).unwrap().len(), count, "{typed}");
    }
    let written = |in_titles| snapshot.words_written_in(in_titles, &['书', '图', '馆']).unwrap();
    assert!(written(false).contains(&("图书馆".to_owned(), 3)) && written(true).contains(&("图书馆".to_owned(), 1)));
    assert!(written(false).contains(&("图".to_owned(), 3)) && written(true).contains(&("图书".to_owned(), 3)));
    let titles = |start: &str, site| {
        let mut titles: Vec<_> =
            snapshot.titles_starting(start, site).unwrap().into_iter().map(|page| page.title).collect();
        titles.sort();
        titles
    };
    assert_eq!(titles("图书", None), ["图书目录", "图书馆开放时间"]);
    assert_eq!(titles("图书", Some("lib.a.example")), ["图书目录"]);
    assert!(titles(&"图".repeat(1000), None).is_empty() && titles(&"图".repeat(330), None).is_empty());
}

#[test]
fn a_huge_page_is_found_by_its_title_and_its_start() {
    let body = format!("apple pie {}", "1 a ".repeat(300_000));
    let (_place, snapshot) = filled([page(NAMES[0], "long story", &body)], Vec::new());
    let units = |text: &str| text.split(' ').map(String::from).collect();
    let conditions = [
        Condition::InTitle(units("long story")),
        Condition::InUrl(units("news 1")),
        Condition::Has(Term::Phrase(units("apple pie"))),
        Condition::Site("a.example".to_owned()),
    ];
    let record = snapshot.record(snapshot.sample(&Condition::All(conditions.into()), 1).unwrap()[0]).unwrap();
    assert_eq!((record.title(), record.units() == 500_000), ("long story", snapshot.is_remote()));
    let (text, mut last) = record.text_of(record.units() - 1..record.units());
    assert!(["1", "a"].contains(&&text[last.next().unwrap()]));
}
