//! The index in OpenSearch. So far it has only its settings, and opening it is refused.

mod settings;

pub use settings::RemoteSettings;

use crate::{Entry, Error, Key, Result};

#[derive(Debug, Clone)]
pub enum Cluster {}
pub type Generation = Cluster;
pub type Writer = Cluster;

#[rustfmt::skip]
impl Cluster {
    pub fn new(settings: &RemoteSettings) -> Result<Self> {
        settings.addresses().and(Err(Error::Settings("this build cannot use OpenSearch".to_owned())))
    }
    pub fn current(&self) -> Result<Option<Self>> { match *self {} }
    pub fn create(&self) -> Result<Self> { match *self {} }
    pub fn stamp(&self) -> Result<u64> { match *self {} }
    pub fn make_current(&self) -> Result<()> { match *self {} }
    pub fn revision(&self) -> Result<u64> { match *self {} }
    pub fn purge(&self) -> Result<()> { match *self {} }
    pub fn open(&self) -> Result<Self> { match *self {} }
    pub fn add(&self, _: Entry, _: u64) -> Result<()> { match *self {} }
    pub fn delete(&self, _: Key, _: u64) -> Result<()> { match *self {} }
    pub fn commit(&self, _: u64) -> Result<()> { match *self {} }
    pub fn start_commit(&self, _: u64) -> Result<()> { match *self {} }
    pub fn committed(&self) -> u64 { match *self {} }
    pub fn close(self) -> Result<()> { match self {} }
}
