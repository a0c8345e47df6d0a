//! Accepts what site owners and visitors send in. Nothing is fetched here: the crawler picks it up.

use souluo_crawl::{Rules, Seed, SeedRecord};
use souluo_model::{PageUrl, Timestamp};
use souluo_store::Proposal;

use super::{Library, lock};
use crate::Result;
use crate::crawling::KeyProof;

/// The limits of the two protocols.
const MOST_INDEXNOW_URLS: usize = 10_000;
const MOST_PUSHED_URLS: usize = 2000;
/// URLs that one site may push in a day.
const DAILY_QUOTA: u32 = 100_000;
const LONGEST_NOTE: usize = 500;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Refusal {
    Malformed(String),
    /// Well formed, but the URLs, the key and the host do not belong together.
    Mismatched(String),
    /// The token is wrong, or the site is not one that this engine crawls.
    Forbidden(String),
    /// Too much waits already, or the day's quota is used up.
    TooMany(String),
}

/// What became of pushed URLs.
#[derive(Debug, Clone, Default)]
pub struct Pushed {
    pub accepted: usize,
    pub quota_left: u32,
    pub of_other_sites: Vec<String>,
    pub malformed: Vec<String>,
}

type Verdict<T> = Result<std::result::Result<T, Refusal>>;

pub struct Submissions<'a>(&'a Library);

impl Library {
    pub fn submissions(&self) -> Submissions<'_> {
        Submissions(self)
    }
}

fn web_url(text: &str) -> Option<PageUrl> {
    PageUrl::parse(text.trim()).ok().filter(|url| !url.is_file())
}

/// The host of `example.com`, `example.com:8080` or a whole URL, with the port if one is given.
fn authority(site: &str) -> Option<(String, Option<u16>)> {
    let (Seed::Url(url) | Seed::Bare { secure: url, .. }) = Seed::parse_address(site).ok()?;
    Some((url.host().to_owned(), url.as_url().port().filter(|&port| port != 80)))
}

fn is_on(url: &PageUrl, (host, port): &(String, Option<u16>)) -> bool {
    url.host() == host && port.is_none_or(|port| url.as_url().port_or_known_default() == Some(port))
}

impl Submissions<'_> {
    /// IndexNow. `host` is `None` for a single URL, whose own host counts.
    pub fn index_now(&self, host: Option<&str>, key: &str, key_location: Option<&str>, urls: &[String]) -> Verdict<()> {
        let refuse = |refusal: fn(String) -> Refusal, why: &str| Ok(Err(refusal(why.to_owned())));
        if !(1..=MOST_INDEXNOW_URLS).contains(&urls.len()) {
            return refuse(Refusal::Malformed, &format!("send from 1 to {MOST_INDEXNOW_URLS} URLs"));
        }
        let Some(urls) = urls.iter().map(|url| web_url(url)).collect::<Option<Vec<_>>>() else {
            return refuse(Refusal::Malformed, "every URL must be a whole http or https URL");
        };
        if !(8..=128).contains(&key.len()) || !key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
            return refuse(Refusal::Mismatched, "a key has 8 to 128 letters, digits or dashes");
        }
        let location = key_location.map_or_else(|| urls[0].join(&format!("/{key}.txt")).ok(), web_url);
        let (Some(location), Some(host)) = (location, authority(host.unwrap_or(urls[0].origin()))) else {
            return refuse(Refusal::Malformed, "the host or the key's location is malformed");
        };
        // A key vouches for its own folder and below, on its own port.
        let folder = &location.path()[..=location.path().rfind('/').unwrap_or(0)];
        let is_covered = |url: &PageUrl| {
            is_on(url, &host) && url.as_url().port() == location.as_url().port() && url.path().starts_with(folder)
        };
        if !is_on(&location, &host) || !urls.iter().all(is_covered) {
            return refuse(Refusal::Mismatched, "every URL must be on the host, at or below the key's location");
        }
        let rules = self.rules()?;
        if rules.governing(&location).is_none() {
            return refuse(Refusal::Forbidden, "this engine does not crawl that host");
        }
        if rules.excludes(&location) {
            return refuse(Refusal::Forbidden, "this engine's settings exclude the key's location");
        }
        self.queue(&host.0, Some(KeyProof { key: key.to_owned(), location }), &urls)
    }

    /// Baidu's push protocol: `lines` holds a URL each.
    pub fn push(&self, site: &str, token: &str, lines: &str) -> Verdict<Pushed> {
        let Some(site) = authority(site) else { return Ok(Err(Refusal::Malformed("site error".to_owned()))) };
        if !lock(&self.0.activity).push_token(&site.0)?.is_some_and(|issued| crate::tokens_match(&issued, token)) {
            return Ok(Err(Refusal::Forbidden("token is not valid".to_owned())));
        }
        let lines: Vec<_> = lines
            .trim_start_matches('\u{feff}')
            .split(['\n', '\r'])
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect();
        match lines.len() {
            0 => return Ok(Err(Refusal::Malformed("empty content".to_owned()))),
            count if count > MOST_PUSHED_URLS => {
                return Ok(Err(Refusal::Malformed(format!("only {MOST_PUSHED_URLS} urls are allowed once"))));
            }
            _ => {}
        }
        let (mut pushed, mut urls) = (Pushed::default(), Vec::new());
        for line in lines {
            match web_url(line) {
                Some(url) if is_on(&url, &site) => urls.push(url),
                Some(_) => pushed.of_other_sites.push(line.to_owned()),
                None => pushed.malformed.push(line.to_owned()),
            }
        }
        let Some(quota_left) =
            lock(&self.0.activity).use_push_quota(&site.0, urls.len() as u32, DAILY_QUOTA, Timestamp::now())?
        else {
            return Ok(Err(Refusal::TooMany("over quota".to_owned())));
        };
        let pushed = Pushed { accepted: urls.len(), quota_left, ..pushed };
        Ok(self.queue(&site.0, None, &urls)?.map(|()| pushed))
    }

    /// The site's token for [`Self::push`]. With `renew`, a new one replaces it.
    pub fn push_token(&self, site: &str, renew: bool) -> Verdict<String> {
        let Some((host, _)) = authority(site) else {
            return Ok(Err(Refusal::Malformed(format!("`{site}` is not a host name"))));
        };
        let rules = self.rules()?;
        if web_url(&format!("https://{host}/")).is_none_or(|url| rules.governing(&url).is_none()) {
            return Ok(Err(Refusal::Forbidden(format!("{host} is not in the scope of any seed: crawl it first"))));
        }
        let activity = lock(&self.0.activity);
        Ok(Ok(activity.push_token(&host)?.filter(|_| !renew).map_or_else(|| activity.issue_push_token(&host), Ok)?))
    }

    /// Keeps a visitor's proposal until the operator decides on it.
    pub fn propose(&self, site: &str, note: &str) -> Verdict<()> {
        let Ok(Seed::Url(url) | Seed::Bare { secure: url, .. }) = Seed::parse_address(site) else {
            return Ok(Err(Refusal::Malformed("that is not the address of a site".to_owned())));
        };
        let note = note
            .split(|character: char| character.is_whitespace() || character.is_control())
            .filter(|word| !word.is_empty());
        let note = note.collect::<Vec<_>>().join(" ").chars().take(LONGEST_NOTE).collect();
        let has_room =
            lock(&self.0.activity).add_proposal(&Proposal { url: url.to_string(), sent: Timestamp::now(), note })?;
        Ok(if has_room { Ok(()) } else { Err(Refusal::TooMany("too many sites wait for approval".to_owned())) })
    }

    pub fn proposals(&self) -> Result<Vec<Proposal>> {
        Ok(lock(&self.0.activity).proposals()?)
    }

    pub fn reject(&self, url: &PageUrl) -> Result<()> {
        Ok(lock(&self.0.activity).remove_proposal(url.as_str())?)
    }

    fn rules(&self) -> Result<Rules> {
        let seeds = SeedRecord::all(&lock(&self.0.catalog))?;
        Ok(Rules::new(&seeds, &self.0.engine.settings.crawl)?)
    }

    fn queue(&self, host: &str, proof: Option<KeyProof>, urls: &[PageUrl]) -> Verdict<()> {
        let proof = proof.map(|proof| serde_json::to_string(&proof).expect("a proof is plain data"));
        let urls = urls.iter().map(PageUrl::as_str).collect::<Vec<_>>().join("\n");
        let has_room = lock(&self.0.activity).add_submission(host, proof.as_deref(), &urls, Timestamp::now())?;
        Ok(if has_room {
            Ok(())
        } else {
            Err(Refusal::TooMany("too many submissions wait; try again later".to_owned()))
        })
    }
}
