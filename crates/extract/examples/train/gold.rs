//! Labels blocks by a page's known main text, and scores a choice of blocks against it.

use std::collections::HashMap;
use std::path::Path;

/// The share of a page's other text that is kept by mistake. One more wrong block costs less beside it.
const EXPECTED_JUNK: f32 = 0.2;

use souluo_extract::training::Sample;
use souluo_model::PageUrl;
use xxhash_rust::xxh3::xxh3_64;

const SHINGLE: usize = 4;

type Shingles = HashMap<Vec<u64>, usize>;

pub struct Labelled {
    pub sample: Sample,
    pub set: usize,
    /// A hash of the host: pages of one site are never on both sides of a validation.
    pub site: usize,
    /// Per block, the share of it that is main text, and how much the page's score depends on it.
    pub labels: Vec<(f32, f32)>,
    tokens: Vec<Vec<u64>>,
    gold: Shingles,
}

#[derive(serde::Deserialize)]
struct Row {
    id: String,
    url: Option<String>,
    text: String,
}

/// Each ideograph, and each other run of letters and digits.
fn tokens(text: &str) -> Vec<u64> {
    let spaced: String = text
        .chars()
        .flat_map(
            |character| if souluo_text::is_ideograph(character) { vec![' ', character, ' '] } else { vec![character] },
        )
        .collect();
    spaced
        .split(|character: char| !character.is_alphanumeric() && character != '_')
        .filter(|token| !token.is_empty())
        .map(|token| xxh3_64(token.as_bytes()))
        .collect()
}

fn shingles(tokens: &[u64]) -> Shingles {
    let mut counts = Shingles::new();
    tokens
        .windows(SHINGLE.min(tokens.len().max(1)))
        .for_each(|shingle| *counts.entry(shingle.to_vec()).or_default() += 1);
    counts
}

pub fn read(folder: &Path, set: usize) -> Result<Vec<Labelled>, Box<dyn std::error::Error>> {
    let label = |line: &str| {
        let row: Row = serde_json::from_str(line)?;
        let host = row
            .url
            .as_deref()
            .and_then(|url| PageUrl::parse(url).ok())
            .map_or(row.id.clone(), |url| url.host().to_owned());
        // Without its address, as `souluo extract` reads a file: the networks must do without what a URL gives away.
        let sample =
            Sample::new(&std::fs::read(folder.join(format!("{}.html", row.id)))?, PageUrl::parse("file:///page.html")?);
        let (tokens, gold): (Vec<_>, _) = (sample.blocks().map(tokens).collect(), shingles(&tokens(&row.text)));
        Ok(Labelled {
            labels: labels(&tokens, &gold),
            sample,
            set,
            site: xxh3_64(host.as_bytes()) as usize,
            tokens,
            gold,
        })
    };
    std::fs::read_to_string(folder.join("gold.jsonl"))?.lines().map(label).collect()
}

fn labels(blocks: &[Vec<u64>], gold: &Shingles) -> Vec<(f32, f32)> {
    let all = blocks.concat();
    let on_page = shingles(&all);
    // A shingle that the page has more often than the gold text is main text in only some of its places.
    let mut shares = vec![0.0f32; all.len()];
    for (start, shingle) in all.windows(SHINGLE).enumerate() {
        let share = gold.get(shingle).map_or(0.0, |&wanted| (wanted as f32 / on_page[shingle] as f32).min(1.0));
        shares[start..start + SHINGLE].iter_mut().for_each(|each| *each = each.max(share));
    }
    let (mut rest, gold_tokens) = (&shares[..], gold.values().sum::<usize>().max(50) as f32);
    // A page loses at most all its precision, however much else there is on it.
    let others = all.len() as f32 - shares.iter().sum::<f32>();
    let label = |block: &Vec<u64>| {
        let (shares, length) = (rest.split_off(..block.len()).unwrap_or_default(), block.len() as f32);
        let (main, other) = (shares.iter().sum::<f32>(), length - shares.iter().sum::<f32>());
        let (gain, loss) = (main / gold_tokens, other / (gold_tokens + other + EXPECTED_JUNK * others));
        (gain / (gain + loss).max(1e-9), gain + loss)
    };
    blocks.iter().map(label).collect()
}

/// The measure of the article extraction benchmark: precision and recall of shingles, each averaged over the pages.
pub fn f1<'a>(choices: impl Iterator<Item = (&'a Labelled, Vec<bool>)>) -> f32 {
    let (mut precisions, mut recalls) = (Vec::new(), Vec::new());
    for (page, chosen) in choices {
        let chosen = page
            .tokens
            .iter()
            .zip(chosen)
            .filter(|(_, is_chosen)| *is_chosen)
            .flat_map(|(tokens, _)| tokens.iter().copied());
        let got = shingles(&chosen.collect::<Vec<_>>());
        let both =
            got.iter().map(|(shingle, &count)| count.min(page.gold.get(shingle).copied().unwrap_or(0))).sum::<usize>()
                as f32;
        for (list, shingles) in [(&mut precisions, &got), (&mut recalls, &page.gold)] {
            list.extend((!shingles.is_empty()).then(|| both / shingles.values().sum::<usize>() as f32));
        }
    }
    let [precision, recall] = [precisions, recalls].map(|list| list.iter().sum::<f32>() / list.len() as f32);
    2.0 * precision * recall / (precision + recall)
}
