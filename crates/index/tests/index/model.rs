//! The index against a plain model, through random adds, deletes, commits and merges.

use std::collections::BTreeMap;
use std::sync::Arc;

use souluo_index::{Condition, Entry, Key, Snapshot, Term, Writer};

use crate::support::{Place, found, url};

/// So few that pairs fill whole blocks, and most short runs are on some page.
const UNITS: [&str; 5] = ["甲", "乙", "丙", "cat", "7"];

struct Page {
    title: Vec<&'static str>,
    lines: Vec<Vec<&'static str>>,
    /// On this version of this page alone.
    own_word: String,
}

fn run(random: &mut fastrand::Rng, longest: usize) -> Vec<&'static str> {
    (0..random.usize(1..=longest)).map(|_| UNITS[random.usize(..UNITS.len())]).collect()
}

fn entry(name: &str, page: &Page) -> Entry {
    let lines: Vec<_> = page.lines.iter().map(|line| line.join(" ")).chain([page.own_word.clone()]).collect();
    crate::support::page(name, &page.title.join(" "), &lines.join("\n"))
}

#[test]
fn phrases_and_words_are_found_exactly_whatever_the_segments() {
    let (place, mut random) = (Place::new(), fastrand::Rng::with_seed(1));
    let generation = place.index.create().unwrap();
    let (mut model, mut snapshot) = (BTreeMap::new(), Snapshot::default());
    for round in 0..30 {
        let mut writer = Writer::open(&generation).unwrap();
        // The first rounds only add, so that segments without deletions merge too.
        for number in (0..random.usize(1..30))
            .map(|at| if round < 10 { 30 * round + at } else { random.usize(..300) })
            .collect::<Vec<_>>()
        {
            let name = format!("a.example/p{number}0");
            let url = url(&name);
            writer.delete(Key::Page(url.id()), round as u64).unwrap();
            model.remove(&url.id());
            if random.usize(..5) > 0 {
                let lines = (0..random.usize(..6)).map(|_| run(&mut random, 30)).collect();
                let page =
                    Page { title: run(&mut random, 5), lines, own_word: (0..12).map(|_| random.lowercase()).collect() };
                writer.add(entry(&name, &page), round as u64).unwrap();
                model.insert(url.id(), page);
            }
        }
        writer.commit(round as u64).unwrap();
        assert_eq!(writer.committed(), round as u64);
        writer.close().unwrap();
        snapshot = Snapshot::open(&generation, Arc::clone(snapshot.standings()), Some(&snapshot)).unwrap();
        assert_eq!(snapshot.statistics().living_pages, model.len() as u64);
        for _ in 0..20 {
            let sought = run(&mut random, 7);
            let has = |line: &Vec<_>| line.windows(sought.len()).any(|window| window == sought);
            let expected = |holds: &dyn Fn(&Page) -> bool| {
                model.iter().filter(|(_, page)| holds(page)).map(|(&id, _)| id).collect()
            };
            let units = || sought.iter().map(|&unit| unit.to_owned()).collect();
            let anywhere = found(&snapshot, Condition::Has(Term::Phrase(units())));
            assert_eq!(anywhere, expected(&|page| has(&page.title) || page.lines.iter().any(has)), "{sought:?}");
            assert_eq!(found(&snapshot, Condition::InTitle(units())), expected(&|page| has(&page.title)), "{sought:?}");
        }
        for (&id, page) in model.iter().take(5) {
            assert_eq!(found(&snapshot, Condition::Has(Term::Unit(page.own_word.clone()))), [id].into());
            assert!(snapshot.units_near(&page.own_word[1..], false).unwrap().contains(&(page.own_word.clone(), 1)));
        }
    }
    let words = snapshot.words_written_in(false, &['丁', '丙', '甲']).unwrap();
    assert_eq!(words.into_iter().map(|(word, _)| word).collect::<Vec<_>>(), ["丙", "甲"]);
}
