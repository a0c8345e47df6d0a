//! What the console remembers between requests. It is stored, so that it outlasts a restart and all servers share it.

use std::hash::Hasher;

use serde::Serialize;
use serde::de::DeserializeOwned;
use siphasher::sip128::{Hasher128, SipHasher};
use souluo_model::Timestamp;

use super::{Library, lock};
use crate::Result;

pub trait Record: Serialize + DeserializeOwned {
    const KIND: &str;
    /// Older ones are dropped.
    const MOST: u32;
}

fn json(record: &impl Record) -> String {
    serde_json::to_string(record).expect("a record is plain data")
}

/// A name for the record that `secret` opens. It tells nothing of the secret, and is another under another `key`.
pub fn record_name(key: &str, secret: &str) -> String {
    let mut hasher = SipHasher::new_with_key(&SipHasher::new().hash(key.as_bytes()).as_bytes());
    hasher.write(secret.as_bytes());
    format!("{:032x}", hasher.finish128().as_u128())
}

impl Library {
    pub fn add_record<R: Record>(&self, name: &str, record: &R) -> Result<()> {
        Ok(lock(&self.activity).add_record(R::KIND, name, &json(record), R::MOST, Timestamp::now())?)
    }

    /// With `None`, it deletes.
    pub fn change_record<R: Record>(&self, name: &str, record: Option<&R>) -> Result<()> {
        Ok(lock(&self.activity).change_record(R::KIND, name, record.map(json).as_deref())?)
    }

    /// With their names, the newest first. Those that another release wrote in another form are left out.
    pub fn records<R: Record>(&self) -> Result<Vec<(String, R)>> {
        let records = lock(&self.activity).records(R::KIND)?.into_iter();
        Ok(records.filter_map(|(name, value)| Some((name, serde_json::from_str(&value).ok()?))).collect())
    }

    pub fn record<R: Record>(&self, name: &str) -> Result<Option<R>> {
        Ok(self.records()?.into_iter().find(|(each, _)| each == name).map(|(_, record)| record))
    }
}
