//! `import`, `export`, `learn`, `reindex` and `compact`.

use std::io::{BufWriter, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use indicatif::DecimalBytes;
use souluo_engine::{Engine, Error, ExportFormat, ImportOrder, Library, Problems};
use souluo_model::PageUrl;

use crate::WrongUsage;
use crate::console::{self, count, log};

pub fn import(data: &Path, paths: Vec<PathBuf>, base_url: Option<&str>) -> Result<()> {
    let base_url = base_url
        .map(|text| PageUrl::parse(text).map_err(|why| WrongUsage(format!("--base-url `{text}` is not a URL: {why}"))));
    let has_folder = paths.iter().any(|path| path.is_dir());
    let order = ImportOrder { paths, base_url: base_url.transpose()? };
    let report = match Engine::open_or_create(data)?.import(order, &*console::control()?) {
        Err(Error::Interrupted) => bail!("interrupted: the pages so far are kept, and importing again adds the rest"),
        other => other?,
    };
    let mut line = format!("Imported {}", count(report.pages, "page"));
    line.extend((report.known > 0).then(|| format!("; {} stored already", report.known)));
    line.extend((report.removed > 0).then(|| format!("; {} left out as removed", report.removed)));
    line.extend((report.other > 0).then(|| {
        format!("; not indexed: {} (redirects, errors, other types, noindex)", count(report.other, "record"))
    }));
    if report.pages + report.known + report.removed + report.other + report.problems.count == 0 {
        line += ": ";
        line += if has_folder { crate::summary::NO_READABLE_FILE } else { "the input holds no record of a page" };
    }
    log(&(line + "."));
    fail_on(&report.problems, "could not be imported; the rest is kept")
}

pub fn export(library: &Library, format: Option<ExportFormat>, path: Option<&Path>) -> Result<()> {
    let name = path.map(|path| path.to_string_lossy().to_lowercase()).unwrap_or_default();
    let is_jsonl = [".jsonl", ".ndjson", ".json"].iter().any(|ending| name.trim_end_matches(".gz").ends_with(ending));
    let format = format.unwrap_or(if is_jsonl { ExportFormat::Jsonl } else { ExportFormat::Warc });
    let control = console::control()?;
    let write = |output: &mut dyn std::io::Write| {
        library.export(format, name.ends_with(".gz"), &mut BufWriter::new(output), &control)
    };
    let report = match path {
        None if format == ExportFormat::Warc && std::io::stdout().is_terminal() => {
            bail!(WrongUsage("a WARC is not for a terminal: name a file with --output".to_owned()))
        }
        None => write(&mut std::io::stdout().lock())?,
        Some(path) if path.exists() && !path.is_file() => {
            write(&mut std::fs::File::create(path).with_context(|| format!("cannot write {}", path.display()))?)?
        }
        // An export that fails must not leave half a file in place of a good one.
        Some(path) => {
            let draft = PathBuf::from(format!("{}.partial", path.display()));
            let mut file = std::fs::File::create(&draft).with_context(|| format!("cannot write {}", path.display()))?;
            let report = write(&mut file).inspect_err(|_| drop(std::fs::remove_file(&draft)))?;
            file.sync_all()
                .and_then(|()| std::fs::rename(&draft, path))
                .with_context(|| format!("cannot write {}", path.display()))?;
            report
        }
    };
    log(&format!("Exported {}.", count(report.pages, "page")));
    fail_on(&report.problems, "could not be read from the archive: see `souluo check`")
}

pub fn learn(engine: &Engine, is_full: bool) -> Result<()> {
    let report = engine.learn(is_full, &*console::control()?)?;
    let [pages, links, duplicates] = [(report.pages, "page"), (report.links, "link"), (report.copies, "duplicate")]
        .map(|(number, noun)| count(number as u64, noun));
    let (penalised, words) =
        (count(report.penalised as u64, "penalised page"), count(report.new_words as u64, "new word"));
    let changed = report.changed.map(|pages| format!(" after changes to {}", count(pages as u64, "page")));
    log(&format!(
        "Ranked {pages} by {links}{}, and found {duplicates}, {penalised} and {words}.",
        changed.unwrap_or_default()
    ));
    Ok(())
}

pub fn reindex(engine: &Engine) -> Result<()> {
    let report = engine.reindex(&*console::control()?)?;
    log(&format!("Rebuilt the index from {}.", count(report.pages, "page")));
    fail_on(&report.problems, "could not be read from the archive: see `souluo check`")
}

pub fn compact(engine: &Engine) -> Result<()> {
    let report = match engine.compact(&*console::control()?) {
        Err(Error::Interrupted) => bail!("interrupted: nothing is lost, and compacting again does the rest"),
        other => other?,
    };
    let [before, after] = [report.bytes_before, report.bytes_after].map(DecimalBytes);
    log(&format!("The data folder takes {after}; it took {before}."));
    report.problems.lines().for_each(|line| log(&line));
    if report.problems.count > 0 {
        bail!("some old versions or removed pages may be left");
    }
    Ok(())
}

fn fail_on(problems: &Problems, what: &str) -> Result<()> {
    problems.lines().for_each(|line| log(&line));
    if problems.count > 0 {
        bail!("{} {what}", count(problems.count, "record"));
    }
    Ok(())
}
