//! The index in OpenSearch, which is given our own terms and hands back our own forward records.

mod bulk;
mod client;
mod document;
mod gather;
mod generation;
mod layout;
mod purge;
mod queries;
mod records;
mod searches;
mod settings;
mod snapshot;
mod trouble;
mod vocabulary;

pub use generation::{Cluster, Generation};
pub use settings::RemoteSettings;
pub use snapshot::Snapshot;
