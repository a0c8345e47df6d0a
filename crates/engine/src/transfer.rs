//! Copies a whole collection between a data folder and a cluster, in either direction, without a request to any site.

use std::path::Path;

use souluo_crawl::Frontier;
use souluo_model::Timestamp;
use souluo_store::{Catalog, DataFolder, Turn, WriterLock};

use crate::outage::through_outages;
use crate::write::wait_for_turn;
use crate::{BackupReport, Control, Engine, Error, Problems, Progress, RebuildReport, Result, rules};

/// What a cluster shares beside its catalog.
const FILES: [&str; 4] = ["admin.token", "reader.token", "visitor.key", rules::FILE_NAME];

impl Engine {
    /// Fills this engine, which must be empty, from the data folder `source`, which stays as it is.
    pub fn restore(&self, source: &Path, control: &Control) -> Result<RebuildReport> {
        let source = DataFolder::open(source)?;
        let problems = through_outages(control, || transfer(&source, &self.folder, self, control))?;
        let mut report = self.reindex(control)?;
        problems.lines().for_each(|problem| report.problems.add(problem));
        Ok(report)
    }
}

/// Fills the folder of a backup from an engine whose archive is not in its data folder.
pub fn gather(engine: &Engine, target: &Path, control: &Control) -> Result<BackupReport> {
    let (archive, target) = (target.join("archive"), DataFolder::unfinished(target));
    std::fs::create_dir(&archive).map_err(|error| Error::file(&archive, error))?;
    let problems = through_outages(control, || transfer(&engine.folder, &target, engine, control))?;
    Ok(BackupReport { problems, ..BackupReport::of(&target.catalog()?)? })
}

/// The target's catalog commits once, at the end, so it is never half filled. Returns the records that were unreadable.
fn transfer(source: &DataFolder, target: &DataFolder, engine: &Engine, control: &Control) -> Result<Problems> {
    let ((_source_lock, from), (_target_lock, to)) = (take_alone(source, control)?, take_alone(target, control)?);
    if to.has_pages()? {
        return Err(Error::Refused("the collection is not empty, so nothing was restored into it".to_owned()));
    }
    if from.is_shared() {
        Frontier::open(&from, &engine.settings.crawl)?.take_all_notes(&from, Timestamp::now())?;
        from.commit()?;
    }
    let (archive, mut output) = (source.archive(), target.archive().writer(&to)?);
    FILES.into_iter().try_for_each(|name| target.copy_file_from(source, name))?;
    source.activity()?.copy_into(&target.activity()?)?;
    from.copy_into(&to)?;
    let (mut records, mut problems, mut bytes) = (Vec::new(), Problems::default(), 0);
    from.each_location(|page, location| records.push((location, page)))?;
    records.sort_unstable_by_key(|&(location, _)| location);
    for (location, page) in records {
        control.check()?;
        // Waited out here, since nothing is committed yet that a new start could go on from.
        let copy = || match archive.read_for_moving(location) {
            Ok((before, record)) => Ok(Ok(output.append(&before, &record, Timestamp::now())?)),
            Err(error) if error.is_of_service() => Err(error.into()),
            Err(error) => Ok(Err(error.to_string())),
        };
        match through_outages(control, copy)? {
            Ok(copy) => to.relocate(page, copy)?,
            Err(problem) => problems.add(problem),
        }
        bytes += location.bytes();
        control.report(Progress::Copying { bytes });
    }
    output.save(&to)?;
    to.commit()?;
    Ok(problems)
}

fn take_alone(folder: &DataFolder, control: &Control) -> Result<(WriterLock, Catalog)> {
    let lock = folder.try_lock()?.ok_or_else(|| {
        Error::Conflict(format!("another Souluo is writing to {}: stop it first", folder.path().display()))
    })?;
    let catalog = folder.catalog()?;
    wait_for_turn(&catalog, Turn::Alone, control).map(|()| (lock, catalog))
}
