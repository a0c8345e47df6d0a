//! Standard error: a line of progress on a terminal, and a line now and then in a log.

use std::io::{IsTerminal, Write};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar};
use souluo_engine::{Control, Progress};

const TERMINAL_UPDATE: Duration = Duration::from_millis(100);
const LOG_UPDATE: Duration = Duration::from_secs(30);

struct Display {
    bar: Option<ProgressBar>,
    updated: Instant,
    /// Pages fetched at the last update, and the recent pages a second.
    rate: (u64, f64),
}

static DISPLAY: LazyLock<Mutex<Display>> =
    LazyLock::new(|| Mutex::new(Display { bar: None, updated: Instant::now(), rate: (0, 0.0) }));
static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| std::io::stderr().is_terminal());

/// Text from pages and servers cannot command the terminal: control characters are shown as their escapes.
pub fn inert(text: &str) -> String {
    text.chars()
        .map(|character| {
            if character.is_control() && character != '\n' {
                character.escape_default().to_string()
            } else {
                character.into()
            }
        })
        .collect()
}

/// Prints a line in place of the progress.
pub fn log(line: &str) {
    clear();
    // With nowhere left to report to, there is nothing to do about a failure.
    let _ = writeln!(std::io::stderr(), "{}", inert(line));
}

pub fn clear() {
    if let Some(bar) = DISPLAY.lock().unwrap_or_else(PoisonError::into_inner).bar.take() {
        bar.finish_and_clear();
    }
}

/// A control that shows its progress, and that Ctrl-C stops. A second Ctrl-C ends the process, which loses nothing
/// that was committed.
pub fn control() -> anyhow::Result<Arc<Control>> {
    let control = Arc::new(Control::new(show));
    let signalled = Arc::clone(&control);
    ctrlc::set_handler(move || {
        if signalled.stop() {
            std::process::exit(130);
        }
    })?;
    Ok(control)
}

/// For commands that only read, which Ctrl-C may simply end.
pub fn quiet_control() -> Control {
    Control::new(show)
}

fn show(progress: Progress) {
    match progress {
        Progress::CaughtUp(report) => {
            return log(&format!(
                "{}\nSearch is up to date, and pages are revisited as they fall due.",
                crate::summary::of(report)
            ));
        }
        Progress::Resumed => return log("The crawl has resumed."),
        Progress::Mended => return log("The index has been rebuilt."),
        Progress::Idle => return clear(),
        Progress::HandedOver => return log("Another Souluo is writing to this data folder; handing the work to it."),
        Progress::AwaitingTurn => return log("Another Souluo is writing to the cluster alone; waiting for it."),
        Progress::Outage(error) => {
            return log(&format!("warning: {error}. The work has paused, and goes on by itself; nothing is lost."));
        }
        Progress::Warning(warning) => return log(&format!("warning: {warning}")),
        _ => {}
    }
    let mut display = DISPLAY.lock().unwrap_or_else(PoisonError::into_inner);
    let waited = display.updated.elapsed();
    if waited < if *IS_TERMINAL { TERMINAL_UPDATE } else { LOG_UPDATE } {
        return;
    }
    display.updated = Instant::now();
    let line = match progress {
        Progress::Crawling { fetched, waiting } => {
            let (seconds, (before, rate)) = (waited.as_secs_f64(), display.rate);
            let weight = if before == 0 { 1.0 } else { (seconds / 3.0).min(1.0) };
            display.rate = (fetched, rate + weight * ((fetched - before) as f64 / seconds - rate));
            format!(
                "Crawling: {} fetched, {} waiting, {:.1} a second",
                HumanCount(fetched),
                HumanCount(waiting),
                display.rate.1
            )
        }
        Progress::Importing { pages } => format!("Importing: {} pages", HumanCount(pages)),
        Progress::Indexing { pages } => format!("Indexing from the archive: {} pages", HumanCount(pages)),
        Progress::Learning if *IS_TERMINAL => "Learning link rank and duplicates".to_owned(),
        Progress::Copying { bytes } => format!("Copying the archive: {}", indicatif::DecimalBytes(bytes)),
        Progress::Checking { pages } => format!("Checking the archive: {} pages", HumanCount(pages)),
        Progress::Compacting => "Compacting the archive".to_owned(),
        _ => return,
    };
    if *IS_TERMINAL {
        display.bar.get_or_insert_with(ProgressBar::new_spinner).set_message(line);
        display.bar.iter().for_each(ProgressBar::tick);
    } else {
        drop(display);
        log(&line);
    }
}

/// `1 page`, `2,000 pages`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(number), if number == 1 { "" } else { "s" })
}
