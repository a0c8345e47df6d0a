//! Generations are indices named `<name>-v<format>-<number>`. The alias `<name>` stands for the current one.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use reqwest::Method;
use serde_json::{Value, json};

use super::client::{Attempt, Client, Patience};
use super::layout::{self, REVISION_MARK, STAMP_MARK};
use super::trouble::{NO_SUCH_INDEX, Trouble, Verdict, unreadable};
use crate::{Error, FORMAT, RemoteSettings, Result};

#[derive(Clone)]
pub struct Cluster {
    pub(super) client: Arc<Client>,
    name: Arc<str>,
    shards: Option<u64>,
    replicas: Option<u8>,
}

#[derive(Clone)]
pub struct Generation {
    pub(super) cluster: Cluster,
    pub(super) name: String,
    /// From then on its readers and writers follow the alias, to later generations too.
    has_been_current: Arc<AtomicBool>,
}

impl fmt::Debug for Cluster {
    fn fmt(&self, output: &mut fmt::Formatter) -> fmt::Result {
        write!(output, "{} at {:?}", self.name, self.client.addresses())
    }
}

impl Cluster {
    pub fn new(settings: &RemoteSettings) -> Result<Self> {
        let (addresses, name) = settings.addresses()?;
        let (shards, replicas) = (settings.shards.map(|shards| shards.get().into()), settings.replicas);
        Ok(Self { client: Client::new(addresses, settings)?.into(), name: name.into(), shards, replicas })
    }

    pub fn current(&self) -> Result<Option<Generation>> {
        let Some(mark) = self.mark(&self.name, STAMP_MARK, Patience::WRITE)? else { return Ok(None) };
        let name = mark["_index"].as_str().ok_or_else(unreadable)?;
        let foreign = || Error::Settings(format!("`{}` is the name of an index that is not Souluo's", self.name));
        let (format, _) = self.numbers_of(name).ok_or_else(foreign)?;
        Ok((format == FORMAT).then(|| self.generation(name.to_owned(), true)))
    }

    pub fn stamp(&self) -> Result<u64> {
        let mark = self.mark(&self.name, STAMP_MARK, Patience::QUERY)?.unwrap_or_default();
        Ok(xxhash_rust::xxh3::xxh3_64(format!("{} {}", mark["_index"], mark["_version"]).as_bytes()))
    }

    /// Of all generations, with their replicas.
    pub fn bytes(&self) -> Result<u64> {
        let path = format!("{}-v*/_stats/store", self.name);
        let reply = self.client.call(Patience::QUERY, Method::GET, &path, None)?;
        let ours =
            reply["indices"].as_object().into_iter().flatten().filter(|(name, _)| self.numbers_of(name).is_some());
        Ok(ours.filter_map(|(_, index)| index["total"]["store"]["size_in_bytes"].as_u64()).sum())
    }

    pub fn create(&self) -> Result<Generation> {
        // Where a try has worked but its answer is lost, the next takes another number, and `make_current` sweeps up.
        self.client.persist(Patience::WRITE, |attempt| {
            let health = || attempt.call(Method::GET, "_cluster/health", None);
            let data_nodes = || health()?["number_of_data_nodes"].as_u64().ok_or_else(Trouble::unreadable);
            let shards = self.shards.map_or_else(data_nodes, Ok)?.max(1);
            let numbers = self.generations(attempt)?.into_iter().filter_map(|name| Some(self.numbers_of(&name)?.1));
            let name = format!("{}-v{FORMAT}-{}", self.name, numbers.max().unwrap_or(0) + 1);
            let generation = self.generation(name, false);
            let definition = layout::definition(shards, self.replicas, &generation.alias());
            match attempt.call(Method::PUT, &generation.name, Some(&definition)) {
                Err(trouble) if trouble.kind == "resource_already_exists_exception" => {
                    Err(Trouble { verdict: Verdict::Busy, ..trouble })
                }
                outcome => outcome.map(|_| generation),
            }
        })
    }

    fn generation(&self, name: String, is_current: bool) -> Generation {
        Generation { cluster: self.clone(), name, has_been_current: Arc::new(is_current.into()) }
    }

    /// The format and the number, if it is one of our generations.
    fn numbers_of(&self, index: &str) -> Option<(u32, u64)> {
        let (format, number) = index.strip_prefix(&*self.name)?.strip_prefix("-v")?.split_once('-')?;
        Some((format.parse().ok()?, number.parse().ok()?))
    }

    /// As the cluster manager knows them.
    fn generations(&self, attempt: &Attempt) -> std::result::Result<Vec<String>, Trouble> {
        let mut names: Vec<_> = self.aliases(attempt)?.into_iter().map(|(name, _)| name).collect();
        names.retain(|name| self.numbers_of(name).is_some());
        Ok(names)
    }

    fn aliases(&self, attempt: &Attempt) -> std::result::Result<serde_json::Map<String, Value>, Trouble> {
        match attempt.call(Method::GET, &format!("{}-v*/_alias", self.name), None)? {
            Value::Object(indices) => Ok(indices),
            _ => Err(Trouble::unreadable()),
        }
    }

    /// `None` only if the cluster manager, too, knows no such alias. One node may be behind.
    fn mark(&self, alias: &str, mark: &str, patience: Patience) -> Result<Option<Value>> {
        self.client.persist(patience, |attempt| {
            let preference =
                attempt.preference.as_ref().map(|nodes| format!("?preference={nodes}")).unwrap_or_default();
            match attempt.call(Method::GET, &format!("{alias}/_doc/{mark}{preference}"), None) {
                Err(trouble) if trouble.kind == NO_SUCH_INDEX => {
                    let exists = self.aliases(attempt)?.values().any(|index| index["aliases"].get(alias).is_some());
                    if exists { Err(trouble) } else { Ok(None) }
                }
                outcome => outcome.map(Some),
            }
        })
    }
}

impl Generation {
    /// What requests go through. A write to an index's own name would create that index anew once it is deleted.
    pub(super) fn alias(&self) -> String {
        let is_current = self.has_been_current.load(Ordering::Acquire);
        if is_current { self.cluster.name.to_string() } else { format!("{}-draft", self.name) }
    }

    pub fn make_current(&self) -> Result<()> {
        let cluster = &self.cluster;
        cluster.client.persist(Patience::WRITE, |attempt| {
            let others = cluster.generations(attempt)?.into_iter().filter(|name| *name != self.name);
            let removals = others.map(|name| json!({"remove_index": {"index": name}}));
            let switch = json!({"add": {"index": self.name, "alias": *cluster.name}});
            let actions = json!({"actions": removals.chain([switch]).collect::<Vec<_>>()});
            let reply = attempt.call(Method::POST, "_aliases", Some(&actions))?;
            let unconfirmed = || Trouble::new(Verdict::Busy, "not all nodes have confirmed the new generation");
            if reply["acknowledged"] == true { Ok(()) } else { Err(unconfirmed()) }
        })?;
        self.has_been_current.store(true, Ordering::Release);
        Ok(())
    }

    pub fn revision(&self) -> Result<u64> {
        let mark = self.cluster.mark(&self.alias(), REVISION_MARK, Patience::WRITE)?;
        Ok(mark.and_then(|mark| mark["_version"].as_u64()).unwrap_or(0))
    }
}
