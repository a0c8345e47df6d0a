//! Gathers what the operator has said with `publish`: in the settings file, and with the seeds.

use std::path::PathBuf;

use souluo_model::{PageUrl, Publication, site_name};
use souluo_store::Catalog;
use url::Url;

use crate::rules::site_tables;
use crate::{CrawlSettings, Error, Result, SeedRecord, SiteSettings};

/// It reads only the seeds that say something, so a server can ask often.
pub fn publication(catalog: &Catalog, settings: &CrawlSettings) -> Result<Publication> {
    publication_of(&SeedRecord::read(catalog.seeds_mentioning("publish")?)?, settings)
}

/// Unlike its other options, a seed's `publish` does not pass to the hosts that its scope or its redirects take in.
pub(crate) fn publication_of(seeds: &[(PageUrl, SeedRecord)], settings: &CrawlSettings) -> Result<Publication> {
    let mut publication = Publication { by_default: settings.defaults.publish == Some(true), ..Publication::default() };
    for (url, record) in seeds {
        let Some(is_published) = record.options().and_then(|options| options.publish) else { continue };
        if url.is_file() {
            publication.folders.insert(url.to_string(), is_published);
        } else {
            publication.sites.insert(site_name(url.as_str()).to_owned(), is_published);
        }
    }
    publication
        .sites
        .extend(site_tables(settings)?.into_iter().filter_map(|(name, (_, table))| Some((name, table.publish?))));
    for (name, table) in settings.sites.iter().filter(|(name, _)| names_folder(name)) {
        let refuse = |why: &str| Error::Setting { name: "site", why: format!("`{name}` {why}") };
        if *table != (SiteSettings { publish: table.publish, ..SiteSettings::default() }) {
            return Err(refuse("is a folder, whose table takes only `publish`"));
        }
        let folder = folder_url(name).ok_or_else(|| refuse("is not a folder's whole path"))?;
        publication.folders.extend(table.publish.map(|is_published| (folder.to_string(), is_published)));
    }
    Ok(publication)
}

/// Whether a `[site."…"]` table is for a local folder.
pub(crate) fn names_folder(name: &str) -> bool {
    name.starts_with('/') || name.starts_with("file:")
}

/// With its links followed, as a seed's is. A folder that has gone since it was read keeps its name.
fn folder_url(name: &str) -> Option<PageUrl> {
    let path = if name.starts_with('/') { PathBuf::from(name) } else { Url::parse(name).ok()?.to_file_path().ok()? };
    PageUrl::new(Url::from_directory_path(path.canonicalize().unwrap_or(path)).ok()?).ok()
}
