//! Rebuilds, revisions, and several writers at once.

use souluo_index::{Condition, Error, Index, Key, Snapshot, Soundness, Writer};

use crate::support::{Place, page, page_with, settings, titles, url};

#[test]
fn a_new_generation_serves_once_it_is_current() {
    let place = Place::new();
    assert!(place.index.current().unwrap().is_none());
    let mut stamps = vec![place.index.stamp().unwrap()];
    for (revision, title) in [(7, "first"), (3, "second")] {
        let generation = place.index.create().unwrap();
        let mut writer = Writer::open(&generation).unwrap();
        writer.add(page(&format!("{title}.example"), title, ""), revision).unwrap();
        writer.start_commit(revision).unwrap();
        souluo_testkit::wait_for("the commit", || writer.committed() == revision);
        assert_eq!(place.index.stamp().unwrap(), *stamps.last().unwrap());
        generation.make_current().unwrap();
        stamps.push(place.index.stamp().unwrap());
        assert_eq!(
            (titles(&place.snapshot()), place.current().revision().unwrap()),
            (vec![title.to_owned()], revision)
        );
        writer.commit(revision + 1).unwrap();
        stamps.push(place.index.stamp().unwrap());
    }
    assert_eq!(stamps.iter().collect::<std::collections::BTreeSet<_>>().len(), stamps.len());
}

#[test]
fn within_a_revision_the_last_word_stands() {
    let place = Place::new();
    let (mut writer, key) = (Writer::open(&place.current()).unwrap(), |name| Key::Page(url(name).id()));
    for commits_between in [false, true] {
        writer.delete(key("kept.example"), 1).unwrap();
        writer.add(page("dropped.example", "dropped", ""), 1).unwrap();
        if commits_between {
            writer.commit(1).unwrap();
        }
        writer.add(page("kept.example", "kept", ""), 1).unwrap();
        writer.delete(key("dropped.example"), 1).unwrap();
        writer.commit(1).unwrap();
        assert_eq!(titles(&place.snapshot()), ["kept"]);
    }
}

#[test]
fn purging_erases_the_words_of_deleted_pages() {
    let place = Place::new();
    let mut writer = Writer::open(&place.current()).unwrap();
    for number in 0..40 {
        writer.add(page(&format!("h{number}.example"), "", if number == 0 { "secret" } else { "common" }), 1).unwrap();
    }
    writer.commit(1).unwrap();
    writer.delete(Key::Page(url("h0.example").id()), 2).unwrap();
    writer.commit(2).unwrap();
    writer.close().unwrap();
    let near = || place.snapshot().units_near("secrat", false).unwrap();
    assert_eq!(near(), [("secret".to_owned(), 1)]);
    place.current().purge().unwrap();
    assert_eq!((near(), place.snapshot().statistics().living_pages), (Vec::new(), 39));
}

#[test]
fn in_opensearch_a_stalled_writer_undoes_nothing_and_follows_a_rebuild() {
    let place = Place::new();
    let Some(remote) = &place.remote else { return };
    let mut quick = Writer::open(&place.current()).unwrap();
    let elsewhere = Index::remote(&settings(&remote.url)).unwrap();
    let mut stalled = Writer::open(&elsewhere.current().unwrap().unwrap()).unwrap();
    quick.add(page("a.example", "new", ""), 5).unwrap();
    quick.add(page("b.example", "back", ""), 5).unwrap();
    quick.delete(Key::Page(url("c.example").id()), 5).unwrap();
    quick.commit(5).unwrap();
    stalled.add(page("a.example", "old", ""), 4).unwrap();
    stalled.delete(Key::Page(url("b.example").id()), 4).unwrap();
    stalled.add(page("c.example", "removed", ""), 4).unwrap();
    let (stamp, snapshot) = (place.index.stamp().unwrap(), place.snapshot());
    stalled.commit(4).unwrap();
    assert_eq!(titles(&snapshot), ["back", "new"]);
    assert!(place.current().revision().unwrap() == 5 && place.index.stamp().unwrap() != stamp);

    place.index.create().unwrap().make_current().unwrap();
    stalled.add(page("d.example", "later", ""), 6).unwrap();
    stalled.commit(6).unwrap();
    assert_eq!(titles(&snapshot), ["later"]);
}

#[test]
fn a_page_found_as_public_is_never_read_in_a_private_version() {
    let place = Place::new();
    let mut writer = Writer::open(&place.current()).unwrap();
    writer.add(page("a.example", "open", ""), 1).unwrap();
    writer.commit(1).unwrap();
    let snapshot = place.snapshot();
    let found = snapshot.sample(&Condition::public(), 1).unwrap()[0];
    writer.delete(Key::Page(found.page), 2).unwrap();
    writer.add(page_with("a.example", "secret", "", |page| page.is_private = true), 2).unwrap();
    writer.commit(2).unwrap();
    match snapshot.record(found) {
        Ok(record) => assert_eq!(record.title(), "open"),
        Err(error) => assert!(matches!(error, Error::Gone) && snapshot.may_have_private_pages()),
    }
}

#[test]
fn readers_beside_merges_miss_no_file() {
    let place = Place::new();
    let mut writer = Writer::open(&place.current()).unwrap();
    std::thread::scope(|scope| {
        let writing = scope.spawn(|| {
            for revision in 1..=if place.remote.is_some() { 3 } else { 60 } {
                writer.add(page(&format!("a.example/{revision}"), "title", ""), revision).unwrap();
                writer.commit(revision).unwrap();
            }
        });
        while !writing.is_finished() {
            place.snapshot();
            assert_eq!(place.index.inspector().look(|_| false), Soundness::Sound);
        }
    });
}

#[test]
fn a_commit_that_was_cut_off_can_be_made_again() {
    let folder = tempfile::tempdir().unwrap();
    let index = Index::in_folder(folder.path());
    index.create().unwrap().make_current().unwrap();
    let commit = |revision, change: &dyn Fn(&mut Writer)| {
        let mut writer = Writer::open(&index.current().unwrap().unwrap()).unwrap();
        change(&mut writer);
        writer.commit(revision).unwrap();
        writer.close().unwrap();
    };
    commit(1, &|writer| {
        (0..20).for_each(|number| writer.add(page(&format!("a.example/{number}"), "", ""), 1).unwrap())
    });
    // The list of segments is written last, so the earlier one is what a crash leaves.
    let list = folder.path().join(std::fs::read_to_string(folder.path().join("current")).unwrap()).join("meta.json");
    let earlier = std::fs::read(&list).unwrap();
    for _ in 0..2 {
        std::fs::write(&list, &earlier).unwrap();
        commit(2, &|writer| writer.delete(Key::Page(url("a.example/0").id()), 2).unwrap());
    }
    let snapshot = Snapshot::open(&index.current().unwrap().unwrap(), Default::default(), None).unwrap();
    assert_eq!(snapshot.statistics().living_pages, 19);
}
