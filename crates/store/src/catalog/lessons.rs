//! What `learn` found out besides standings: visitors' habits, and the evidence for penalties.

use souluo_model::{Finding, Habits, PageId, Penalty, Timestamp};

use super::Catalog;
use crate::Result;
use crate::database::params;

/// A line each: the penalty's name, a space, and its evidence.
pub(super) fn pack_findings(findings: &[Finding]) -> String {
    findings.iter().map(|finding| format!("{} {}\n", finding.penalty, finding.evidence.replace('\n', " "))).collect()
}

pub(super) fn unpack_findings(packed: &[u8]) -> Vec<Finding> {
    let finding = |line: &str| {
        let (name, evidence) = line.split_once(' ')?;
        Some(Finding { penalty: name.parse::<Penalty>().ok()?, evidence: evidence.to_owned() })
    };
    String::from_utf8_lossy(packed).lines().filter_map(finding).collect()
}

impl Catalog {
    /// Replaces all.
    pub fn set_findings<'a>(&self, pages: impl Iterator<Item = (PageId, &'a [Finding])>) -> Result<()> {
        self.write("DELETE FROM findings", &[])?;
        for (page, findings) in pages.filter(|(_, findings)| !findings.is_empty()) {
            self.write("INSERT INTO findings VALUES ($1, $2)", params![page, pack_findings(findings).as_bytes()])?;
        }
        Ok(())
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

    pub fn habits_learnt(&self) -> Result<Option<Timestamp>> {
        Ok(self.number("habits_learnt")?.map(|time| Timestamp(time.cast_signed())))
    }
}
