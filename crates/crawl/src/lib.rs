//! What to fetch next, and fetching it politely and safely.
//!
//! The [`Frontier`] decides, from the catalog and a time that it is given. The [`Dispatcher`] fetches what the
//! frontier hands out, with a task per host. Neither stores a page: that is the engine's part.

mod dispatch;
mod frontier;
mod leases;
mod moves;
mod net;
mod patterns;
mod publishing;
mod removals;
mod render;
mod robots;
mod rules;
mod seed;
mod settings;

pub use dispatch::{Delivery, Dispatcher, Event, Fetched};
pub use frontier::{Findings, Frontier, LeftOut, Observation, Request, Summary, Verdict, is_mirror, redirect_chain};
pub use leases::Leases;
pub use net::{Network, files_in};
pub use publishing::publication;
pub use removals::Removals;
pub use render::find_browser;
pub use robots::{Decision, Dialect, Robots};
pub use rules::{Rule, Rules, SeedRecord};
pub use seed::Seed;
pub use settings::{CrawlSettings, Interval, RevisitSettings, Scope, SiteSettings, Strategy};
pub use souluo_model::site_name;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] souluo_store::Error),
    #[error("cannot use the seed `{seed}`: {why}")]
    Seed { seed: String, why: String },
    #[error("cannot use the setting `{name}`: {why}")]
    Setting { name: &'static str, why: String },
    #[error("cannot start the crawler: {0}")]
    Start(String),
}

pub type Result<T> = std::result::Result<T, Error>;
