//! `search`.

use std::io::Write;

use anyhow::Result;
use clap::ColorChoice;
use souluo_engine::Library;
use souluo_search::{Clearance, Request};

use super::print_json;
use crate::arguments::SearchOptions;
use crate::console::{count, inert, log};
use crate::listing::Listing;

pub fn search(library: &Library, options: SearchOptions) -> Result<()> {
    let SearchOptions { query, limit, offset, sort, explain, facets, as_typed, color, json } = options;
    // Whoever can read the data folder can read every page in it.
    let results = library.search(&Request {
        limit,
        offset,
        sort,
        explain,
        facets,
        correct: !as_typed,
        clearance: Clearance::Token,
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
    let has_colour = match color {
        ColorChoice::Auto => anstream::AutoStream::choice(&output) != anstream::ColorChoice::Never,
        chosen => chosen == ColorChoice::Always,
    };
    let listing =
        Listing { has_colour, columns: terminal_size::terminal_size_of(&output).map(|(width, _)| width.0.into()) };
    for (place, hit) in (offset + 1..).zip(&results.hits) {
        writeln!(output, "{}", listing.hit(place, hit))?;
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
