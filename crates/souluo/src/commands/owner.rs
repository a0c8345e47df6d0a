//! Keeps `sudo souluo …` from leaving files in a service's data folder that the service cannot open.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Result, bail};

/// Even a search can write, when it repairs the index.
pub fn refuse_root_in_anothers_folder(data: &Path) -> Result<()> {
    // Not the folder's own owner: root may well fill a folder that is mounted into a container.
    let owner = data.join("format").metadata().map_or(0, |file| file.uid());
    if owner != 0 && rustix::process::geteuid().is_root() {
        bail!(
            "{} belongs to the user {owner}, who could not use what root writes there; run this with `sudo -u '#{owner}'`",
            data.display()
        );
    }
    Ok(())
}
