//! `submissions` and `token`: the operator's side of what sites and visitors send in.

use anyhow::{Result, anyhow, bail};
use souluo_engine::{Engine, Library, Refusal};
use souluo_model::PageUrl;

use super::look::urls_meant_by;
use super::print;
use crate::console::{self, log};

pub fn decide(engine: &Engine, approved: &[String], rejected: &[String]) -> Result<()> {
    let control = console::control()?;
    let library = engine.library(&control)?;
    let waiting = library.submissions().proposals()?;
    let find = |text: &String| -> Result<PageUrl> {
        let url =
            urls_meant_by(text)?.into_iter().find(|url| waiting.iter().any(|proposal| proposal.url == url.as_str()));
        url.ok_or_else(|| anyhow!("`{text}` does not wait for approval; `souluo submissions` lists what does"))
    };
    let [approved, rejected] = [approved, rejected].map(|texts| texts.iter().map(find).collect::<Result<Vec<_>>>());
    let (approved, rejected) = (approved?, rejected?);
    for url in &approved {
        engine.approve(url, &control)?;
        log(&format!("{url} is now a seed."));
    }
    for url in &rejected {
        library.submissions().reject(url)?;
        log(&format!("{url} is rejected."));
    }
    if !approved.is_empty() || !rejected.is_empty() {
        return Ok(());
    }
    if waiting.is_empty() {
        log("No site waits for approval.");
    }
    waiting
        .iter()
        .try_for_each(|proposal| print(format!("{}  {}  {}", proposal.sent, proposal.url, proposal.note).trim_end()))
}

pub fn token(library: &Library, site: &str, renew: bool) -> Result<()> {
    match library.submissions().push_token(site, renew)? {
        Ok(token) => print(&token),
        Err(Refusal::Malformed(why) | Refusal::Mismatched(why) | Refusal::Forbidden(why) | Refusal::TooMany(why)) => {
            bail!(why)
        }
    }
}
