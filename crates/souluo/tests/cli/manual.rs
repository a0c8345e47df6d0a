//! The manual's links lead to pages and headings that exist.

use std::fs::read_to_string;
use std::path::Path;

/// Code samples have no links, and their comments are no headings.
fn prose(page: &Path) -> String {
    read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// As GitHub names a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&mark| mark.is_alphanumeric() || "-_".contains(mark)).collect()
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, part) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    target.exists()
        && (part.is_empty() || prose(&target).lines().any(|line| line.starts_with('#') && anchor(line) == part))
}

#[test]
fn no_link_is_broken() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let files = [root.join("docs"), root].into_iter().flat_map(|folder| folder.read_dir().unwrap());
    let mut broken = Vec::new();
    for page in files.map(|file| file.unwrap().path()).filter(|path| path.extension() == Some("md".as_ref())) {
        for link in prose(&page).split("](").skip(1).filter_map(|rest| rest.split(')').next()) {
            if !link.contains("://") && !leads_somewhere(&page, link) {
                broken.push(format!("{}: {link}", page.file_name().unwrap().display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
