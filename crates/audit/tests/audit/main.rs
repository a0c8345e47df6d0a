//! The rules and the report, on sites that are put together in memory.

mod draft;
mod markup_cases;
mod report;
mod site_cases;

use std::collections::BTreeSet;

use souluo_audit::Rule;
use souluo_model::Locale;

#[test]
fn a_sound_site_has_no_finding() {
    let report = draft::Draft::sound().report();
    assert_eq!((draft::found(&report), report.scores.score), (Vec::new(), 100));
}

#[test]
fn every_rule_has_a_case_and_a_name_of_its_own() {
    let in_markup = markup_cases::cases().into_iter().map(|case| case.0);
    let tested: BTreeSet<_> = in_markup.chain(site_cases::CASES.iter().map(|case| case.0)).collect();
    assert_eq!(tested, Rule::all().map(|rule| rule.name).collect());
    assert_eq!(tested.len(), Rule::all().count());
}

#[test]
fn each_language_tells_the_same_values() {
    for rule in Rule::all() {
        let places = |locale: Locale| {
            locale.pick(rule.evidence).split('{').skip(1).map(|rest| &rest[..1]).collect::<BTreeSet<_>>()
        };
        assert!(Locale::ALL.iter().all(|&locale| places(locale) == places(Locale::English)), "{}", rule.name);
    }
}

#[test]
fn the_manual_lists_every_rule() {
    let manual = include_str!("../../../../docs/audit.md");
    for rule in Rule::all() {
        assert!(manual.contains(&format!("| `{}` | {} |", rule.name, rule.severity)), "{}", rule.name);
    }
}
