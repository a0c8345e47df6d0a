//! `backup` and `check`.

use std::path::Path;

use anyhow::{Result, bail};
use indicatif::DecimalBytes;
use souluo_engine::{Engine, Error};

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
