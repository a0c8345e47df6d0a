//! The search page and the HTTP API. HTML lives in `templates/` alone, where everything is escaped.

mod access;
mod admin;
mod app;
mod assets;
mod client;
mod error;
mod guards;
mod html;
mod pages;
mod protocols;
mod routes;
mod server;
mod signal_words;
mod theme;
mod visit;

pub use protocols::serve_mcp;
pub use server::Server;
