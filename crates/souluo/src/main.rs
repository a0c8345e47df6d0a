//! The `souluo` command.

mod arguments;
mod commands;
mod console;
mod examples;
mod listing;
mod summary;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::FromArgMatches;

/// Reading pages makes many small allocations on several threads, which the system's allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The command was given wrongly: exit status 2.
#[derive(Debug)]
struct WrongUsage(String);

impl std::fmt::Display for WrongUsage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for WrongUsage {}

fn main() -> ExitCode {
    souluo_engine::run_as_document_parser_if_asked();
    let arguments = arguments::Arguments::from_arg_matches(&examples::command().get_matches());
    let arguments = arguments.unwrap_or_else(|error| error.exit());
    let data = arguments.data.clone();
    let Err(error) = commands::run(arguments) else { return ExitCode::SUCCESS };
    let error =
        error.downcast().map_or_else(|other| other, |error| souluo_engine::Engine::explain(&data, error).into());
    let engine_error = error.downcast_ref::<souluo_engine::Error>();
    let io_error = match engine_error {
        Some(souluo_engine::Error::Output(error)) => Some(error),
        _ => error.downcast_ref::<std::io::Error>(),
    };
    if io_error.is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    console::log(&format!("error: {error:#}"));
    let is_usage = matches!(
        engine_error,
        Some(souluo_engine::Error::NoSeeds | souluo_engine::Error::Search(souluo_search::Error::Refused(_)))
    );
    ExitCode::from(if is_usage || error.is::<WrongUsage>() { 2 } else { 1 })
}
