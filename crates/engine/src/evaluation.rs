//! Measures ranking on judgements in BEIR layout.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use souluo_model::{PageId, PageUrl};
use souluo_search::{Clearance, Request, Searcher};

use crate::text_file::{json_lines, read_text};
use crate::{Control, Engine, Error, ImportOrder, Result, rules};

const CUTOFF: usize = 10;
const RECALL_CUTOFF: usize = 100;

/// Means over the queries that have a relevant page.
#[derive(Debug, Clone, Serialize)]
pub struct Evaluation {
    /// The file of ranking rules, unless they are the data folder's own.
    pub ranking: Option<PathBuf>,
    pub queries: usize,
    /// Judgements of relevant pages that the index does not have.
    pub unindexed: usize,
    #[serde(rename = "ndcg@10")]
    pub ndcg: f64,
    #[serde(rename = "mrr@10")]
    pub reciprocal_rank: f64,
    #[serde(rename = "recall@100")]
    pub recall: f64,
    /// Queries whose nDCG is higher than under the first ranking, and lower.
    pub better: usize,
    pub worse: usize,
}

#[derive(Deserialize)]
struct Row {
    #[serde(rename = "_id")]
    id: serde_json::Value,
    #[serde(default)]
    title: Option<String>,
    text: String,
}

impl Row {
    fn id(&self) -> String {
        self.id.as_str().map_or_else(|| self.id.to_string(), str::to_owned)
    }
}

struct Judged {
    query: String,
    grades: HashMap<PageId, f64>,
}

/// Ranks by the data folder's rules, and then by each of `rankings`. With a `corpus.jsonl`, its pages are indexed in a
/// temporary folder; without, judgements name pages of the data folder by URL.
pub fn evaluate(data: &Path, folder: &Path, rankings: &[PathBuf], control: &Control) -> Result<Vec<Evaluation>> {
    let mut settings = vec![(None, rules::of_folder(data)?)];
    for file in rankings {
        settings.push((Some(file.clone()), rules::read(file)?));
    }
    let corpus = Some(folder.join("corpus.jsonl")).filter(|corpus| corpus.exists());
    let judged = read_judgements(folder, corpus.is_some())?;
    let scratch = tempfile::tempdir().map_err(|error| Error::file(&std::env::temp_dir(), error))?;
    let engine = corpus.map_or_else(|| Engine::open(data), |corpus| index(&corpus, scratch.path(), control))?;
    let (library, mut first, mut evaluations) = (engine.library(control)?, None, Vec::new());
    for (ranking, rules) in settings {
        let searcher = library.searcher_with(rules);
        let pages = judged.iter().flat_map(|judged| judged.grades.keys());
        let is_absent =
            |&page| searcher.snapshot().visit().find(souluo_index::Key::Page(page)).map(|found| found.is_none());
        let unindexed = pages.map(|page| is_absent(page).map(usize::from)).sum::<souluo_index::Result<usize>>()?;
        let scores = measure(&searcher, &judged, control)?;
        let mean = |of: usize| scores.iter().map(|score| score[of]).sum::<f64>() / scores.len() as f64;
        let first = first.get_or_insert_with(|| scores.clone());
        let count =
            |order| scores.iter().zip(&*first).filter(|(ours, theirs)| ours[0].total_cmp(&theirs[0]) == order).count();
        let (better, worse) = (count(std::cmp::Ordering::Greater), count(std::cmp::Ordering::Less));
        evaluations.push(Evaluation {
            ranking,
            queries: scores.len(),
            unindexed,
            ndcg: mean(0),
            reciprocal_rank: mean(1),
            recall: mean(2),
            better,
            worse,
        });
    }
    Ok(evaluations)
}

/// Per query: nDCG, reciprocal rank and recall.
fn measure(searcher: &Searcher, judged: &[Judged], control: &Control) -> Result<Vec<[f64; 3]>> {
    let gain = |grades: &[f64]| {
        grades.iter().take(CUTOFF).zip(2u32..).map(|(grade, place)| grade / f64::from(place).log2()).sum::<f64>()
    };
    let score = |Judged { query, grades }: &Judged| {
        control.check()?;
        let hits = searcher
            .search(&Request {
                limit: RECALL_CUTOFF,
                collapse: false,
                clearance: Clearance::Token,
                ..Request::new(query)
            })?
            .hits;
        let got: Vec<_> = hits.iter().map(|hit| grades.get(&hit.page).copied().unwrap_or(0.0)).collect();
        let mut ideal: Vec<_> = grades.values().copied().collect();
        ideal.sort_by(|a, b| b.total_cmp(a));
        let first = got.iter().take(CUTOFF).position(|&grade| grade > 0.0);
        let recall = got.iter().filter(|&&grade| grade > 0.0).count() as f64 / ideal.len() as f64;
        Ok([gain(&got) / gain(&ideal), first.map_or(0.0, |place| 1.0 / (place + 1) as f64), recall])
    };
    judged.iter().map(score).collect()
}

/// The id is hashed, since the words of a URL rank.
fn url_of(id: &str) -> String {
    format!("http://corpus.invalid/{}", siphasher::sip::SipHasher::new().hash(id.as_bytes()))
}

fn index(corpus: &Path, scratch: &Path, control: &Control) -> Result<Engine> {
    let pages = scratch.join("pages.jsonl");
    let failed = |error| Error::file(&pages, error);
    let mut output = BufWriter::new(std::fs::File::create(&pages).map_err(failed)?);
    for row in json_lines::<Row>(corpus)? {
        let row = row?;
        let page =
            serde_json::json!({"url": url_of(&row.id()), "title": row.title.unwrap_or_default(), "text": row.text});
        writeln!(output, "{page}").map_err(failed)?;
    }
    output.flush().map_err(failed)?;
    let engine = Engine::scratch(&scratch.join("data"))?;
    engine.import(ImportOrder { paths: vec![pages], base_url: None }, control)?;
    Ok(engine)
}

/// Columns in another order are no header of ours: ids that are numbers would be read as grades.
fn is_header(record: &csv::StringRecord) -> bool {
    record[0].to_lowercase().starts_with('q') && !record[2].to_lowercase().ends_with("id")
}

fn read_judgements(folder: &Path, has_corpus: bool) -> Result<Vec<Judged>> {
    let queries = folder.join("queries.jsonl");
    let mut texts: HashMap<_, _> =
        json_lines::<Row>(&queries)?.map(|row| row.map(|row| (row.id(), row.text))).collect::<Result<_>>()?;
    let path =
        Some(folder.join("qrels/test.tsv")).filter(|path| path.exists()).unwrap_or_else(|| folder.join("qrels.tsv"));
    let mut table = csv::ReaderBuilder::new()
        .delimiter(b'\t')
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(std::io::Cursor::new(read_text(&path)?));
    let mut grades = BTreeMap::<String, HashMap<_, _>>::new();
    let records =
        table.records().filter(|record| !record.as_ref().is_ok_and(|record| record.iter().all(str::is_empty)));
    for (number, record) in records.enumerate() {
        let record = record.map_err(|error| Error::file(&path, error))?;
        let failed = |what: &str| {
            Error::file(&path, format!("line {}: {what}", record.position().map_or(0, csv::Position::line)))
        };
        let grade = record.get(2).ok_or_else(|| failed("a query, a page and a grade are needed, with tabs between"))?;
        let grade = match grade.parse::<f64>().ok().filter(|grade| grade.is_finite()) {
            None if number == 0 && is_header(&record) && !texts.contains_key(&record[0]) => continue,
            grade => {
                grade.ok_or_else(|| failed("the columns are query-id, corpus-id and score, and a score is a number"))?
            }
        };
        let url = if has_corpus { url_of(&record[1]) } else { record[1].to_owned() };
        let page = PageUrl::parse(&url).map_err(|_| failed("without a corpus.jsonl, pages are named by their URLs"))?;
        if !texts.contains_key(&record[0]) {
            return Err(failed("queries.jsonl has no such query"));
        }
        if grade > 0.0 {
            grades.entry(record[0].to_owned()).or_default().insert(page.id(), grade);
        }
    }
    // Queries of a corpus are prose, in which a quotation mark or a dash is no operator.
    let plain =
        |text: String| if has_corpus { text.replace(['"', '“', '”'], " ").replace(" -", " ") } else { text };
    let judged: Vec<_> = grades
        .into_iter()
        .filter_map(|(id, grades)| Some(Judged { query: plain(texts.remove(&id)?), grades }))
        .collect();
    if judged.is_empty() { Err(Error::file(&path, "no page is judged relevant")) } else { Ok(judged) }
}
