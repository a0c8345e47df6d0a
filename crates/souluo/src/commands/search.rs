//! `search`.

use std::io::{IsTerminal, Write};

use anyhow::Result;
use souluo_engine::Library;
use souluo_search::{Hit, Request};

use super::print_json;
use crate::arguments::SearchOptions;
use crate::console::{count, inert, log};

pub fn search(library: &Library, options: SearchOptions) -> Result<()> {
    let SearchOptions { query, limit, offset, sort, explain, facets, as_typed, json } = options;
    // Whoever can read the data folder can read every page in it.
    let results = library.search(&Request {
        limit,
        offset,
        sort,
        explain,
        facets,
        correct: !as_typed,
        sees_private: true,
        ..Request::new(query.join(" "))
    })?;
    if json {
        return print_json(&results);
    }
    match &results.corrected {
        Some(corrected) if results.hits_are_for_corrected => {
            log(&format!("Showing results for {corrected} (--as-typed searches for what you typed)"))
        }
        Some(corrected) => log(&format!("Did you mean {corrected}?")),
        None => {}
    }
    if !results.also_searched.is_empty() {
        log(&format!("Also searched for {}", results.also_searched.join("; ")));
    }
    let mut output = std::io::stdout().lock();
    let has_colour = output.is_terminal() && std::env::var_os("NO_COLOR").is_none();
    for (place, hit) in (offset + 1..).zip(&results.hits) {
        write_hit(&mut output, place, hit, has_colour)?;
    }
    if let Some(facets) = &results.facets {
        for (name, counts) in [
            ("Sites", &facets.site),
            ("Types", &facets.format),
            ("Categories", &facets.category),
            ("Years", &facets.year),
        ] {
            let counts: Vec<_> = counts.iter().map(|each| format!("{} ({})", each.value, each.count)).collect();
            if !counts.is_empty() {
                writeln!(output, "{name}: {}", inert(&counts.join(", ")))?;
            }
        }
    }
    log(&format!(
        "{}{} in {:.1} ms",
        if results.total_is_exact { "" } else { "About " },
        count(results.total, "result"),
        results.took_ms
    ));
    Ok(())
}

fn write_hit(output: &mut impl Write, place: usize, hit: &Hit, has_colour: bool) -> std::io::Result<()> {
    let paint =
        |code: &str, text: &str| if has_colour { format!("\x1b[{code}m{}\x1b[0m", inert(text)) } else { inert(text) };
    let marked = |pieces: Vec<(&str, bool)>, plain: &str| {
        pieces.iter().map(|&(text, is_match)| paint(if is_match { "1;31" } else { plain }, text)).collect::<String>()
    };
    writeln!(output, "{place:>2}. {}", marked(hit.title_pieces(), "1"))?;
    let date =
        hit.published.map_or_else(|| format!("fetched {}", hit.fetched.date()), |published| published.to_string());
    writeln!(output, "    {}  {}", paint("32", &hit.url), paint("2", &date))?;
    writeln!(output, "    {}", marked(hit.snippet_pieces(), "0"))?;
    if !hit.missing.is_empty() {
        writeln!(output, "    {}", paint("2", &format!("missing: {}", hit.missing.join(" "))))?;
    }
    if let Some(parts) = &hit.explain {
        let details: Vec<_> = parts
            .details
            .iter()
            .filter(|(_, points)| points.abs() >= 0.005)
            .map(|(name, points)| format!("{name} {points:.2}"))
            .collect();
        let sum = format!(
            "{:.2} = relevance {:.2} + link {:.2} + user {:.2} - penalty {:.2}",
            hit.score, parts.relevance, parts.link, parts.user, parts.penalty
        );
        writeln!(output, "    {}\n    {}", paint("2", &sum), paint("2", &details.join(", ")))?;
    }
    writeln!(output)
}
