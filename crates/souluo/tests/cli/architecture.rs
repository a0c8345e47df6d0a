//! The rules of `ARCHITECTURE.md` that a program can check.

use std::path::{Path, PathBuf};

/// Each crate, with the crates of this workspace that it may use.
const ALLOWED: &[(&str, &[&str])] = &[
    ("model", &[]),
    ("text", &[]),
    ("testkit", &[]),
    ("extract", &["model", "text"]),
    ("signals", &["model", "text"]),
    ("audit", &["model", "extract", "signals"]),
    ("documents", &["model"]),
    ("store", &["model"]),
    ("index", &["model", "text"]),
    ("crawl", &["model", "text", "extract", "store"]),
    ("search", &["model", "text", "index"]),
    ("engine", &["model", "text", "extract", "signals", "audit", "documents", "store", "index", "crawl", "search"]),
    ("web", &["model", "audit", "search", "engine"]),
    ("souluo", &["model", "text", "audit", "crawl", "search", "engine", "web"]),
];
const WITHOUT_IO: &[&str] = &["model", "text", "extract", "signals", "audit", "documents", "search"];
/// Libraries that these crates alone may know.
const CONFINED: &[(&str, &str)] = &[
    ("rusqlite", "store"),
    ("tantivy", "index"),
    ("reqwest", "crawl"),
    ("reqwest", "index"),
    ("axum", "web"),
    ("anyhow", "souluo"),
];

fn crates() -> impl Iterator<Item = (String, PathBuf)> {
    let folders = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()).unwrap();
    folders.map(Result::unwrap).map(|folder| (folder.file_name().into_string().unwrap(), folder.path()))
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] })
        .filter(|path| path.extension().is_some_and(|ending| ending == "rs"))
        .collect()
}

#[test]
fn dependencies_point_one_way() {
    for (name, folder) in crates() {
        let place =
            ALLOWED.iter().position(|(each, _)| *each == name).unwrap_or_else(|| panic!("{name} is not in the table"));
        let manifest: toml::Table = std::fs::read_to_string(folder.join("Cargo.toml")).unwrap().parse().unwrap();
        for dependency in manifest["dependencies"].as_table().unwrap().keys() {
            if let Some(ours) = dependency.strip_prefix("souluo-") {
                let comes_earlier = ALLOWED[..place].iter().any(|(each, _)| *each == ours);
                assert!(ALLOWED[place].1.contains(&ours) && comes_earlier, "{name} must not use {ours}");
            }
            let owners: Vec<_> = CONFINED.iter().filter(|(library, _)| library == dependency).collect();
            let is_allowed = owners.is_empty() || owners.iter().any(|(_, owner)| *owner == name);
            assert!(is_allowed, "{name} must not use {dependency}");
        }
    }
}

#[test]
fn the_core_does_no_io() {
    for file in crates()
        .filter(|(name, _)| WITHOUT_IO.contains(&name.as_str()))
        .flat_map(|(_, folder)| sources(&folder.join("src")))
    {
        let source = std::fs::read_to_string(&file).unwrap();
        for forbidden in ["std::fs", "std::process", "TcpStream", "tokio"] {
            assert!(!source.contains(forbidden), "{} uses {forbidden}", file.display());
        }
    }
}

#[test]
fn every_file_opens_with_its_job_and_keeps_to_it() {
    for file in crates().flat_map(|(_, folder)| sources(&folder)) {
        let source = std::fs::read_to_string(&file).unwrap();
        assert!(source.starts_with("//! ") && source.lines().count() <= 500, "{}", file.display());
    }
}
