//! Asks the real searcher about each keyword: within the site, and in the whole index.

use std::collections::BTreeSet;

use souluo_audit::{Keyword, Ranked, Site};
use souluo_model::PageUrl;
use souluo_search::{Clearance, Hit, MAX_LIMIT, Request, Searcher};

use super::entrance::name_of;
use crate::Result;

pub const MAX_CHARACTERS: usize = 100;

pub fn judge(keywords: &[String], site: &Site, home: &PageUrl, searcher: &Searcher) -> Result<Vec<Keyword>> {
    // A page that the agent may not fetch or index ranks for nothing.
    let own = |hit: &Hit| site.find(hit.page).map(|page| &site.pages[page]).filter(|page| page.is_own);
    let is_eligible = |hit: &Hit| own(hit).is_none_or(|page| page.is_read() && !page.is_noindex());
    let search = |keyword: &str, request: Request| {
        let hits = searcher.search(&Request { limit: MAX_LIMIT, explain: true, correct: false, ..request })?.hits;
        let ranked = |hit: Hit| Ranked {
            is_own: own(&hit).is_some(),
            is_named: title_has(&hit, keyword),
            url: hit.url,
            title: hit.title,
            score: hit.score,
            missing: hit.missing,
            signals: hit.explain.unwrap_or_default().details,
        };
        Result::Ok(hits.into_iter().filter(is_eligible).map(ranked).collect::<Vec<_>>())
    };
    let mut judged = Vec::<Keyword>::new();
    for keyword in keywords.iter().map(|keyword| keyword.trim()).filter(|keyword| !keyword.is_empty()) {
        if judged.iter().any(|earlier| earlier.keyword == keyword) {
            continue;
        }
        // Copies do not fold, and further hits do not move down: both would hide competition.
        let query = format!("site:{} {keyword}", name_of(home));
        let mut within =
            search(keyword, Request { collapse: false, clearance: Clearance::Token, ..Request::new(query) })?;
        within.retain(|hit| hit.is_own);
        let weight = |signal: &str| searcher.knowledge().rules.weight(signal);
        judged.push(Keyword::judge(keyword, within, search(keyword, Request::new(keyword))?, weight));
    }
    Ok(judged)
}

/// Goes by what is marked in the title, since that may be in another script or case than the keyword.
fn title_has(hit: &Hit, keyword: &str) -> bool {
    let letters = |text: &str| text.chars().filter(|character| character.is_alphanumeric()).count();
    let marked: BTreeSet<_> =
        hit.title_pieces().into_iter().filter(|piece| piece.1).map(|piece| piece.0.to_lowercase()).collect();
    marked.iter().map(|piece| letters(piece)).sum::<usize>() >= letters(keyword)
}
