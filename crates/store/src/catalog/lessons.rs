//! What `learn` found out besides standings: visitors' habits, and the evidence for penalties.

use foldhash::HashMap;
use souluo_model::{Finding, Habits, PageId, Penalty, Timestamp};
use xxhash_rust::xxh3::xxh3_64;

use super::Catalog;
use crate::Result;
use crate::database::{Row, params};

/// A line each: the penalty's name, a space, and its evidence.
pub fn pack_findings(findings: &[Finding]) -> String {
    findings.iter().map(|finding| format!("{} {}\n", finding.penalty, finding.evidence.replace('\n', " "))).collect()
}

pub fn unpack_findings(packed: &[u8]) -> Vec<Finding> {
    let finding = |line: &str| {
        let (name, evidence) = line.split_once(' ')?;
        Some(Finding { penalty: name.parse::<Penalty>().ok()?, evidence: evidence.to_owned() })
    };
    String::from_utf8_lossy(packed).lines().filter_map(finding).collect()
}

impl Catalog {
    /// Replaces all, writing only those that differ.
    pub fn set_findings<'a>(&self, pages: impl Iterator<Item = (PageId, &'a [Finding])>) -> Result<()> {
        let read = |row: &mut Row| Ok((PageId(row.unsigned()?), xxh3_64(row.bytes()?)));
        let mut earlier: HashMap<_, _> =
            self.database.all("SELECT page, packed FROM findings", &[], read)?.into_iter().collect();
        let upsert = "INSERT INTO findings VALUES ($1, $2) ON CONFLICT (page) DO UPDATE SET packed = excluded.packed";
        for (page, findings) in pages.filter(|(_, findings)| !findings.is_empty()) {
            let packed = pack_findings(findings);
            if earlier.remove(&page) != Some(xxh3_64(packed.as_bytes())) {
                self.write(upsert, params![page, packed.as_bytes()])?;
            }
        }
        earlier.into_keys().try_for_each(|page| self.write("DELETE FROM findings WHERE page = $1", params![page]))
    }

    pub fn findings(&self, page: PageId) -> Result<Vec<Finding>> {
        let select = "SELECT packed FROM findings WHERE page = $1";
        self.database.one(select, params![page], |row| row.bytes().map(unpack_findings)).map(Option::unwrap_or_default)
    }

    /// They are derived, so any that cannot be read are as good as none until the next `learn`.
    pub fn habits(&self) -> Result<Habits> {
        Ok(self.fact("habits")?.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default())
    }

    pub fn set_habits(&self, habits: &Habits, now: Timestamp) -> Result<()> {
        self.set_fact("habits", &serde_json::to_vec(habits).expect("habits are plain data"))?;
        self.set_number("habits_learnt", now.0.cast_unsigned())
    }

    /// The new words that were last found in the pages themselves.
    pub fn words_of_pages(&self) -> Result<Vec<String>> {
        Ok(String::from_utf8_lossy(&self.fact("words")?.unwrap_or_default()).lines().map(str::to_owned).collect())
    }

    pub fn set_words_of_pages(&self, words: &[String]) -> Result<()> {
        self.set_fact("words", words.join("\n").as_bytes())
    }

    pub fn habits_learnt(&self) -> Result<Option<Timestamp>> {
        Ok(self.number("habits_learnt")?.map(|time| Timestamp(time.cast_signed())))
    }
}
