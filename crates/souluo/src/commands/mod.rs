//! Runs each command. Results go to standard output; progress and messages to standard error.

mod audit;
mod collection;
mod crawl;
mod evaluate;
mod look;
mod owner;
mod remove;
mod search;
mod setup;
mod submissions;
mod tools;
mod upkeep;

use std::io::Write;

use anyhow::Result;
pub use audit::AuditOptions;
use souluo_engine::{Engine, Library};

use crate::arguments::{Arguments, Command};
use crate::console;

pub fn run(Arguments { data, command }: Arguments) -> Result<()> {
    if !matches!(command, Command::Extract { .. } | Command::Robots { .. } | Command::Completions { .. } | Command::Man)
    {
        owner::refuse_root_in_anothers_folder(&data)?;
    }
    let library = || -> Result<Library> {
        let library = Engine::open(&data)?.library(&console::quiet_control())?;
        console::clear();
        Ok(library)
    };
    match command {
        Command::Start { crawl, serve } => crawl::start(&data, crawl, serve),
        Command::Crawl(options) => crawl::crawl(&data, options),
        Command::Serve(options) => crawl::serve(&data, options),
        Command::Search(options) => search::search(&library()?, options),
        Command::Import { paths, base_url } => collection::import(&data, paths, base_url.as_deref()),
        Command::Export { format, output } => collection::export(&library()?, format, output.as_deref()),
        Command::Learn { full } => collection::learn(&Engine::open(&data)?, full),
        Command::Compact => collection::compact(&Engine::open(&data)?),
        Command::Backup { target } => upkeep::backup(&Engine::open(&data)?, &target),
        Command::Check { repair } => upkeep::check(&Engine::open(&data)?, repair),
        Command::Reindex => collection::reindex(&Engine::open(&data)?),
        Command::Restore { source } => upkeep::restore(&Engine::open_or_create(&data)?, &source),
        Command::Inspect { url, json } => look::inspect(&library()?, &url, json),
        Command::Remove { url, prefix, undo } => remove::remove(&Engine::open(&data)?, &url, prefix, undo),
        Command::Stats { json } => look::stats(&library()?, json),
        Command::Extract { files, json } => tools::extract(&files, json),
        Command::Audit(options) => audit::audit(&data, options),
        Command::Eval { folder, ranking, json } => evaluate::evaluate(&data, &folder, &ranking, json),
        Command::Mcp { private } => {
            Ok(souluo_web::serve_mcp(&library()?, private, std::io::stdin().lock(), std::io::stdout(), console::log)?)
        }
        Command::Init { print } => setup::init(&data, print),
        Command::Completions { shell } => setup::completions(shell),
        Command::Man => setup::man(),
        Command::Segment => tools::segment(Engine::analyzer(&data)?),
        Command::Robots { file, url, agent } => tools::robots(&file, &url, &agent),
        Command::Submissions { approve, reject } => submissions::decide(&Engine::open(&data)?, &approve, &reject),
        Command::Token { site, renew } => submissions::token(&library()?, &site, renew),
    }
}

/// Prints text that may come from pages. Unlike `println!`, it makes a closed pipe an error and not a panic.
fn print(text: &str) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", console::inert(text))?)
}

fn print_json(value: &impl serde::Serialize) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string(value)?)?)
}
