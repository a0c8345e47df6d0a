//! Runs the fuzz targets on their seeds, whole and cut short. An input that found a bug is among the seeds.

#[path = "../../../../fuzz/src/lib.rs"]
mod targets;

use std::path::Path;

const CUTS: usize = 20;

#[test]
fn every_target_passes_its_seeds() {
    for folder in Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fuzz/seeds").read_dir().unwrap() {
        let folder = folder.unwrap();
        let target = match folder.file_name().to_str().unwrap() {
            "dates" => targets::dates,
            "html" => targets::html,
            "ofd" => targets::ofd,
            "opendocument" => targets::opendocument,
            "query" => targets::query,
            "robots" => targets::robots,
            "rtf" => targets::rtf,
            "sitemap" => targets::sitemap,
            "text" => targets::text,
            "url" => targets::url,
            "warc" => targets::warc,
            other => panic!("name the target of {other} here"),
        };
        for seed in folder.path().read_dir().unwrap().map(|seed| seed.unwrap().path()) {
            eprintln!("{}", seed.display());
            let bytes = std::fs::read(seed).unwrap();
            (0..=CUTS).for_each(|cut| target(&bytes[..bytes.len() * cut / CUTS]));
        }
    }
}
