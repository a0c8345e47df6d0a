//! What a page can be marked down for.

use crate::coded_enum;

coded_enum! {
    pub enum Penalty {
        Stuffing = 0 "keyword-stuffing",
        HiddenText = 1 "hidden-text",
        LinkFarm = 2 "link-farm",
        Stitched = 3 "stitched",
        /// A copy of a page on another site.
        Copied = 4 "copied",
        /// Most pages of its site are stuffed, hide text or are stitched.
        SpamSite = 5 "spam-site",
    }
}

/// A penalty, and what was seen that earned it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub penalty: Penalty,
    pub evidence: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Penalties(pub(crate) u8);

impl Penalties {
    pub fn of(findings: &[Finding]) -> Self {
        Self(findings.iter().fold(0, |bits, finding| bits | 1 << finding.penalty.code()))
    }

    pub fn has(self, penalty: Penalty) -> bool {
        self.0 & 1 << penalty.code() != 0
    }
}
