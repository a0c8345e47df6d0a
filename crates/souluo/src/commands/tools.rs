//! `extract`, `segment` and `robots`: the engine's parts, on files of the user's own.

use std::io::{BufRead, BufWriter, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Serialize;
use souluo_crawl::Robots;
use souluo_engine::{Error, Extracted};
use souluo_text::Analyzer;

use super::print;
use crate::WrongUsage;
use crate::console::{count, inert, log};

/// More than any robots.txt is read of.
const MOST_ROBOTS_BYTES: u64 = 1 << 20;

#[derive(Serialize)]
struct Line<'a> {
    file: std::borrow::Cow<'a, str>,
    #[serde(flatten)]
    extracted: Option<&'a Extracted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a String>,
}

pub fn extract(files: &[PathBuf], json: bool) -> Result<()> {
    let (mut output, mut failures) = (BufWriter::new(std::io::stdout().lock()), 0);
    Extracted::from_files(files, |file, outcome| {
        failures += u64::from(outcome.is_err());
        let text = match &outcome {
            _ if json => {
                let line = Line {
                    file: file.to_string_lossy(),
                    extracted: outcome.as_ref().ok(),
                    error: outcome.as_ref().err(),
                };
                serde_json::to_string(&line).expect("a line is plain data")
            }
            Ok(page) => {
                let name = if files.len() > 1 { format!("==> {} <==\n", file.display()) } else { String::new() };
                inert(&format!(
                    "{name}{}\n{}\n{}\n",
                    page.title,
                    page.published.map(|date| format!("{date}\n")).unwrap_or_default(),
                    page.text
                ))
            }
            Err(why) => {
                log(&format!("{}: {why}", file.display()));
                return Ok(());
            }
        };
        writeln!(output, "{text}").map_err(Error::Output)
    })?;
    output.flush()?;
    if failures > 0 {
        bail!("{} could not be read", count(failures, "file"));
    }
    Ok(())
}

pub fn segment(mut analyzer: Analyzer) -> Result<()> {
    let is_typed = std::io::stdin().is_terminal();
    let mut output = BufWriter::new(std::io::stdout().lock());
    for (line, number) in std::io::BufReader::new(souluo_engine::as_utf8(std::io::stdin().lock())).lines().zip(1..) {
        let line = line.with_context(|| format!("cannot read line {number}"))?;
        writeln!(output, "{}", analyzer.segment(&line).join(" "))?;
        if is_typed {
            output.flush()?;
        }
    }
    Ok(output.flush()?)
}

pub fn robots(file: &Path, url: &str, agent: &str) -> Result<()> {
    let mut content = Vec::new();
    let read = std::fs::File::open(file).and_then(|input| input.take(MOST_ROBOTS_BYTES).read_to_end(&mut content));
    read.with_context(|| format!("cannot read {}", file.display()))?;
    let parsed = url::Url::parse("http://example.invalid/").ok().and_then(|base| base.join(url).ok());
    let parsed = parsed
        .filter(|_| url.starts_with('/') || url.contains("://"))
        .ok_or_else(|| WrongUsage(format!("`{url}` is neither a URL nor a path")))?;
    let decision = Robots::parse(&content, agent).decide(&parsed[url::Position::BeforePath..url::Position::AfterQuery]);
    print(&format!("{} ({})", if decision.is_allowed { "allowed" } else { "disallowed" }, decision.reason))
}
