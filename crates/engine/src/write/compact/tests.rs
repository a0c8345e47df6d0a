//! Compaction step by step: with crashes, changes and readers in between.

use souluo_model::{Capture, PageUrl, Reason};
use souluo_store::warc::Digest;
use souluo_store::{DataFolder, Page};

use super::*;
use crate::write::Preparer;

const PAGES: usize = 12;

fn url(number: usize) -> PageUrl {
    PageUrl::parse(&format!("http://a.example/{number}")).unwrap()
}

/// Noise, so that the records are large.
fn capture(number: usize, version: u64) -> Capture {
    let mut body = vec![0; 40_000];
    fastrand::Rng::with_seed(version * 1000 + number as u64).fill(&mut body);
    Capture::resource(url(number), "text/html", body, Timestamp(0))
}

fn open(folder: &DataFolder) -> Writer {
    Writer::open(
        folder,
        &souluo_index::Index::in_folder(folder.index_path()),
        folder.try_lock().unwrap().unwrap(),
        &Control::default(),
    )
    .unwrap()
}

/// Each page is as if rendered, from a response that is the next version.
fn store(writer: &mut Writer, number: usize, version: u64) {
    let (mut preparer, [rendered, response]) =
        (Preparer::default(), [version, version + 1].map(|at| capture(number, at)));
    let mut prepared = preparer.unindexed(&rendered, Digest::of(&rendered.body), Reason::LinksOnly.into());
    prepared.original_record = Some(preparer.record(&response, Digest::of(&response.body)));
    let mut page = writer.catalog.page(url(number).id()).unwrap().unwrap_or(Page::new(url(number), Timestamp(0)));
    writer.store(&mut page, prepared, Timestamp::now()).unwrap();
    writer.catalog.save_page(&page).unwrap();
}

fn version(number: usize) -> u64 {
    if number.is_multiple_of(3) { 0 } else { 10 }
}

/// One file, in which two pages in three have been replaced.
fn wasteful() -> (tempfile::TempDir, DataFolder, Writer) {
    let scratch = tempfile::tempdir().unwrap();
    let folder = DataFolder::open_or_create(scratch.path()).unwrap();
    let mut writer = open(&folder);
    (0..PAGES).for_each(|number| store(&mut writer, number, 0));
    (0..PAGES).filter(|&number| version(number) > 0).for_each(|number| store(&mut writer, number, version(number)));
    writer.commit().unwrap();
    (scratch, folder, writer)
}

fn step(writer: &mut Writer) -> bool {
    writer.compact_for(Duration::ZERO, &Control::default()).unwrap()
}

fn pages(folder: &DataFolder) -> Vec<Page> {
    let catalog = folder.catalog().unwrap();
    (0..PAGES).map(|number| catalog.page(url(number).id()).unwrap().unwrap()).collect()
}

/// Returns the bytes in use.
fn assert_sound(folder: &DataFolder) -> u64 {
    let check = |(number, page): (usize, Page)| {
        let location = page.stored.unwrap().location;
        let before = Location { offset: location.offset - location.before, length: location.before, ..location };
        assert!(folder.archive().read(location).unwrap() == capture(number, version(number)));
        assert!(folder.archive().read(before).unwrap() == capture(number, version(number) + 1));
        location.bytes()
    };
    pages(folder).into_iter().enumerate().map(check).sum()
}

#[test]
fn a_crash_after_any_step_loses_nothing_and_the_next_writer_finishes() {
    for (steps, has_committed) in (1..=PAGES + 2).flat_map(|steps| [(steps, false), (steps, true)]) {
        let (_scratch, folder, mut writer) = wasteful();
        assert_eq!((0..steps).filter(|_| step(&mut writer)).count(), steps.min(PAGES + 1));
        if has_committed {
            writer.commit().unwrap();
        }
        drop(writer);
        assert_sound(&folder);
        open(&folder).compact_if_due(&Control::default()).unwrap();
        let (in_use, files) = (assert_sound(&folder), folder.archive().files().unwrap());
        assert!(files.values().sum::<u64>() < in_use + 1000, "after {steps} steps: {files:?}");
    }
}

#[test]
fn a_reader_with_an_old_location_gets_the_page_as_it_is_now() {
    let (_scratch, folder, mut writer) = wasteful();
    let mut held = pages(&folder);
    assert!(step(&mut writer));
    // Both are in the round that was just planned.
    store(&mut writer, 0, 20);
    let mut gone = Page { stored: None, ..held[1].clone() };
    writer.forget(&mut gone).unwrap();
    writer.catalog.save_page(&gone).unwrap();
    while step(&mut writer) {}
    let archive = folder.archive();
    assert!(archive.read(held[2].stored.as_ref().unwrap().location).is_err());
    let expected = [Some(capture(0, 20)), None, Some(capture(2, 10)), Some(capture(3, 0))];
    assert!(held.iter_mut().zip(expected).all(|(page, expected)| archive.capture_of(page).unwrap() == expected));
}

#[test]
fn a_file_that_is_cut_short_is_reported_and_kept() {
    let (scratch, folder, mut writer) = wasteful();
    let (file, size) = folder.archive().files().unwrap().pop_first().unwrap();
    let path = scratch.path().join(format!("archive/souluo-{file}.warc.gz"));
    std::fs::File::options().write(true).open(&path).unwrap().set_len(size - 10).unwrap();
    let report = writer.compact(&Control::default()).unwrap();
    assert!(report.problems.count == 1 && path.exists());
    assert_eq!(pages(&folder).iter_mut().filter_map(|page| folder.archive().capture_of(page).err()).count(), 1);
}
