//! `backup`, `restore` and `check`.

use std::path::Path;

use anyhow::{Result, bail};
use indicatif::DecimalBytes;
use souluo_engine::{Engine, Error, RepairReport};

use super::print;
use crate::console::{self, count, log};

pub fn backup(engine: &Engine, target: &Path) -> Result<()> {
    let report = match engine.backup(target, &*console::control()?) {
        Ok(report) => report,
        Err(Error::Interrupted) => bail!("interrupted: no backup was made"),
        Err(error) => bail!("no backup was made: {error}"),
    };
    log(&format!(
        "Backed up {} to {} ({}).",
        count(report.pages, "page"),
        target.display(),
        DecimalBytes(report.bytes)
    ));
    report.problems.lines().for_each(|line| log(&line));
    if report.problems.count > 0 {
        bail!("the data folder is damaged, and so is its backup: see `souluo check`");
    }
    Ok(())
}

pub fn check(engine: &Engine, repairs: bool) -> Result<()> {
    let control = console::control()?;
    let mut report = engine.check(&control)?;
    console::clear();
    report.faults.iter().try_for_each(|fault| print(fault))?;
    if let Some(repair) = report.repair.take_if(|_| repairs) {
        tell(&engine.repair(repair, &control)?)?;
        report = engine.check(&control)?;
        console::clear();
        report.faults.iter().try_for_each(|fault| print(&format!("Not repaired: {fault}")))?;
    }
    match (report.faults.len() as u64, report.repair) {
        (0, _) => print(&format!("The data folder is sound, with {} in its archive.", count(report.records, "page"))),
        (faults, Some(_)) if !repairs => bail!(
            "found {}, and changed nothing: put back any file that you have a copy of, and run `souluo check --repair`",
            count(faults, "fault")
        ),
        (faults, _) => bail!("found {} that Souluo cannot repair", count(faults, "fault")),
    }
}

fn tell(report: &RepairReport) -> Result<()> {
    console::clear();
    if report.has_rebuilt_index {
        print("Rebuilt the index.")?;
    }
    if let Some(pages) = report.recovered {
        let pages = count(pages, "page");
        print(&format!("Took in {pages} from the archive. Repeat any `souluo remove` that came after this catalog."))?;
    }
    if report.queued > 0 {
        print(&format!("Queued {} to be fetched again.", count(report.queued, "page")))?;
    }
    if report.lost.count > 0 {
        print(&format!("Gave up {} that must be imported again:", count(report.lost.count, "page")))?;
    }
    report.lost.lines().try_for_each(|url| print(&format!("  {url}")))
}

pub fn restore(engine: &Engine, source: &Path) -> Result<()> {
    let report = engine.restore(source, &*console::control()?)?;
    log(&format!("Restored {} from {}.", count(report.pages, "page"), source.display()));
    report.problems.lines().for_each(|line| log(&line));
    if report.problems.count > 0 {
        bail!("{} is damaged, so some pages are missing: see `souluo check`", source.display());
    }
    Ok(())
}
