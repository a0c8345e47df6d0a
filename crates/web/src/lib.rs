//! The search page and the HTTP API. HTML lives in `templates/` alone, where everything is escaped.

mod access;
mod api;
mod error;
mod language;
mod pages;
mod routes;
mod server;
mod submission;
mod visitor;

pub use server::Server;
