//! Has OpenSearch rewrite the segments that hold replaced documents, so that nothing of those stays on its disks.

use std::time::{Duration, Instant};

use foldhash::HashMap;
use reqwest::Method;
use serde_json::Value;

use super::Generation;
use super::client::Patience;
use crate::Result;

/// Leases move on every 30 seconds. That of a copy which has gone stays for 12 hours, and is not waited for.
const WAIT_FOR_LEASES: Duration = Duration::from_secs(75);
const POLL: Duration = Duration::from_secs(1);

impl Generation {
    /// It also deletes what an interrupted rebuild has left.
    pub fn purge(&self) -> Result<()> {
        let post = |action: &str| {
            self.cluster.client.call(Patience::MERGE, Method::POST, &format!("{}/{action}", self.alias()), None)
        };
        self.refresh()?;
        let last_write = |(shard, copy): (String, Value)| (shard, copy["seq_no"]["max_seq_no"].as_i64());
        let last_writes: HashMap<_, _> = self.copies()?.into_iter().map(last_write).collect();
        // A shard keeps what a replica might need to catch up, under a lease, until that has all of it on disk.
        let is_released = |(shard, copy): &(String, Value)| {
            let mut leases = copy["retention_leases"]["leases"].as_array().into_iter().flatten();
            leases.all(|lease| lease["retaining_seq_no"].as_i64() > last_writes.get(shard).copied().flatten())
        };
        post("_flush")?;
        let deadline = Instant::now() + WAIT_FOR_LEASES;
        while !self.copies()?.iter().all(is_released) && Instant::now() < deadline {
            std::thread::sleep(POLL);
        }
        post("_flush?force=true")?;
        post("_forcemerge?only_expunge_deletes=true")?;
        // Files go once neither a searcher nor the last commit needs them.
        self.refresh()?;
        post("_flush?force=true")?;
        self.cluster.current()?.map_or(Ok(()), |current| current.make_current())
    }

    /// The state of each copy of each shard.
    fn copies(&self) -> Result<Vec<(String, Value)>> {
        let path = format!("{}/_stats/docs?level=shards", self.alias());
        let reply = self.cluster.client.call(Patience::WRITE, Method::GET, &path, None)?;
        let indices = reply["indices"].as_object().into_iter().flat_map(|indices| indices.values());
        let shards = indices.filter_map(|index| index["shards"].as_object()).flatten();
        let copies =
            shards.flat_map(|(shard, copies)| copies.as_array().into_iter().flatten().map(move |copy| (shard, copy)));
        Ok(copies.map(|(shard, copy)| (shard.clone(), copy.clone())).collect())
    }
}
