//! The frontier on simulated sites, with injected time and no network.

mod driver;
mod freshness;
mod order;
mod upkeep;
