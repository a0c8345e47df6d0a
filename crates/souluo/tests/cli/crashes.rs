//! Random commands against a simple model, cut off at failpoints and by SIGKILL.
//!
//! A command that exits with 0 has taken effect in full. One that is cut off leaves each page as it was or as it would
//! have been. A page that a search has shown never goes back. `SOULUO_TEST_SEED` draws other sequences, and
//! `SOULUO_TEST_KILLS` sets the number of kills.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use souluo_testkit::{Prose, Reply, Site, page};

use crate::support::{Outcome, Souluo};

/// Of each of the two sites: the crawled one and the imported one.
const PAGES: u64 = 12;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Command {
    Crawl,
    Import,
    Remove,
    Learn,
    Reindex,
    Compact,
}

use Command::*;

const COMMANDS: &[Command] = &[Crawl, Import, Remove, Learn, Reindex, Compact];

/// Each failpoint, with commands that come by it.
const PLACES: &[(&str, &[Command])] = &[
    ("store:appended", &[Crawl, Import]),
    ("commit:begun", COMMANDS),
    ("commit:archive-synced", &[Crawl, Import, Compact]),
    ("commit:catalog-committed", &[Crawl, Import, Remove]),
    ("publish:index-committed", &[Crawl, Import, Remove]),
    ("learn:studied", &[Crawl, Import, Remove]),
    ("learn:concluded", &[Import, Remove, Learn]),
    ("learn:habits-found", &[Remove, Learn]),
    ("reindex:created", &[Reindex]),
    ("replay:indexed", &[Reindex]),
    ("reindex:filled", &[Reindex]),
    ("reindex:switched", &[Reindex]),
    ("compact:record-moved", &[Compact]),
    ("compact:file-deleted", &[Compact]),
    ("compact:archive-done", &[Compact]),
    ("compact:index-purged", &[Compact]),
];

/// The title of each searchable page, by its URL. Each version has another.
type Titles = BTreeMap<String, String>;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

fn titles<'a>(pages: impl IntoIterator<Item = &'a Value>) -> Titles {
    let text = |page: &Value, key: &str| page[key].as_str().unwrap().to_owned();
    let pages = pages.into_iter().map(|page| (text(page, "url"), text(page, "title")));
    pages.filter(|(_, title)| title.starts_with("Edition")).collect()
}

struct World {
    souluo: Souluo,
    site: Site,
    random: fastrand::Rng,
    editions: u64,
    /// What the site serves, and what the data folder must hold.
    served: Titles,
    stored: Titles,
    removed: BTreeSet<String>,
}

/// A command that is ready to run, and what the folder holds after it.
struct Step {
    arguments: Vec<String>,
    after: Titles,
}

impl World {
    fn new() -> Self {
        let (site, paths) = (Site::start(), (0..PAGES).map(|number| format!("/{number}")).collect::<Vec<_>>());
        site.serve("/", page("Home", "Welcome", &paths.iter().map(String::as_str).collect::<Vec<_>>()));
        let mut world = Self {
            souluo: Souluo::new(),
            site,
            random: fastrand::Rng::with_seed(setting("SOULUO_TEST_SEED", 1)),
            editions: 0,
            served: Titles::new(),
            stored: Titles::new(),
            removed: BTreeSet::new(),
        };
        paths.iter().for_each(|path| world.publish(path));
        world.run(Crawl);
        world
    }

    /// A title, and a page that bears it.
    fn edition(&mut self) -> (String, String) {
        self.editions += 1;
        let title = format!("Edition {}", self.editions);
        let html = page(&title, &Prose::new(self.editions).english(12), &[]);
        (title, html)
    }

    fn publish(&mut self, path: &str) {
        let (title, html) = self.edition();
        self.site.serve(path, html);
        self.served.insert(self.site.url(path), title);
    }

    fn some_pages(&mut self) -> Vec<u64> {
        let count = self.random.usize(2..8);
        self.random.choose_multiple(0..PAGES, count)
    }

    fn prepare(&mut self, command: Command) -> Step {
        let mut after = self.stored.clone();
        let arguments = match command {
            Crawl => {
                // So that pages are left to test with. It queues them, which is why a crawl must follow.
                while self.removed.len() > 2 {
                    self.souluo.run(&["remove", &self.removed.pop_first().unwrap(), "--undo"]);
                }
                for path in self.some_pages().into_iter().map(|number| format!("/{number}")) {
                    self.publish(&path);
                    if self.random.u8(..5) == 0 {
                        self.site.serve(&path, Reply::status(410));
                        self.served.remove(&self.site.url(&path));
                    }
                }
                after.retain(|url, _| !url.starts_with(&self.site.url("/")));
                after.extend(self.served.clone());
                format!("crawl {} --refresh", self.site.url("/"))
            }
            Import => {
                let mut rows = String::new();
                for url in self.some_pages().into_iter().map(|number| format!("http://imported.example/{number}")) {
                    let (title, html) = self.edition();
                    rows += &format!("{}\n", json!({"url": url, "html": html}));
                    after.insert(url, title);
                }
                self.souluo.write("rows.jsonl", rows);
                "import rows.jsonl".to_owned()
            }
            Remove => {
                let url = self.random.choice(self.stored.keys()).unwrap();
                after.remove(url);
                format!("remove {url}")
            }
            Learn | Reindex | Compact => format!("{command:?}").to_lowercase(),
        };
        after.retain(|url, _| !self.removed.contains(url));
        Step { arguments: arguments.split(' ').map(str::to_owned).collect(), after }
    }

    fn run(&mut self, command: Command) {
        let step = self.prepare(command);
        let outcome = self.souluo.run(&step.words());
        self.judge(&step, &outcome, true);
    }

    /// Holds the data folder against the model, which then takes over whatever the step has left open.
    fn judge(&mut self, step: &Step, outcome: &Outcome, is_acknowledged: bool) {
        let context = format!("{:?} ended with {:?}: {}", step.arguments, outcome.code, outcome.log);
        println!("{context}");
        assert!(!outcome.log.contains("panicked"), "{context}");
        // A crash leaves no damage, so this holds even before the next writer has tidied up.
        let checked = self.souluo.attempt(&["check"]);
        assert_eq!(checked.code, Some(0), "{}{} after {context}", checked.output, checked.log);
        let found = titles(self.souluo.json(&["search", "edition", "--limit", "100"])["hits"].as_array().unwrap());
        let exported = self.souluo.run(&["export", "--format", "jsonl"]).output;
        let rows: Vec<Value> = exported.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(found, titles(&rows), "the index and the archive differ after {context}");
        for url in found.keys().chain(self.stored.keys()).chain(step.after.keys()) {
            let is_as_before = !is_acknowledged && found.get(url) == self.stored.get(url);
            assert!(found.get(url) == step.after.get(url) || is_as_before, "{url} is {:?}; {context}", found.get(url));
        }
        if step.arguments[0] == "remove" && !found.contains_key(&step.arguments[1]) {
            self.removed.insert(step.arguments[1].clone());
        }
        self.stored = found;
    }

    /// Nothing that a crash has left in between is lost or wrong for good.
    fn finish(mut self) {
        [Crawl, Compact, Reindex].into_iter().for_each(|command| self.run(command));
    }
}

impl Step {
    fn words(&self) -> Vec<&str> {
        self.arguments.iter().map(String::as_str).collect()
    }
}

#[test]
fn a_crash_or_an_error_at_any_failpoint_loses_nothing() {
    let (mut world, mut places) = (World::new(), PLACES.to_vec());
    world.random.shuffle(&mut places);
    for (place, commands) in places {
        let action = world.random.choice(["crash", "crash", "fail", "fail-once"]).unwrap();
        let has_struck = (0..5).any(|attempt| {
            // A compaction has something to move only after some pages of a file have been replaced.
            let before = if attempt > 0 { Import } else { *world.random.choice(COMMANDS).unwrap() };
            world.run(before);
            let command = *world.random.choice(commands).unwrap();
            let step = world.prepare(command);
            let passes = if attempt == 0 && command != Reindex { world.random.u8(..2) } else { 0 };
            world.souluo.failpoint(&format!("{action} {place} {passes}"));
            let outcome = world.souluo.attempt(&step.words());
            let has_struck = outcome.log.contains("failpoint");
            assert_eq!(
                outcome.code,
                if has_struck { (action != "crash").then_some(1) } else { Some(0) },
                "{}",
                outcome.log
            );
            // The repair that follows is cut off too.
            world.souluo.failpoint(&format!("crash * {}", world.random.u8(..3)));
            world.souluo.attempt(&["stats"]);
            world.souluo.failpoint("");
            world.judge(&step, &outcome, !has_struck);
            has_struck
        });
        assert!(has_struck, "no command comes by {place}");
    }
    world.finish();
}

#[test]
fn kills_at_random_times_lose_nothing_acknowledged() {
    let (mut world, mut kills) = (World::new(), BTreeMap::<_, u64>::new());
    // How long each command may take. It is learnt as they run, so that kills fall anywhere within them.
    let mut spans = [Duration::from_millis(100); COMMANDS.len()];
    while kills.values().sum::<u64>() < setting("SOULUO_TEST_KILLS", 10) {
        let number = world.random.usize(..COMMANDS.len());
        let (step, delay) = (world.prepare(COMMANDS[number]), spans[number].mul_f64(1.2 * world.random.f64()));
        if world.random.u8(..4) > 0 {
            let outcome = world.souluo.spawn(&step.words()).kill_after(delay);
            spans[number] =
                if outcome.code.is_none() { spans[number].mul_f64(1.1) } else { spans[number].mul_f64(0.7) };
            assert_eq!(outcome.code.unwrap_or(0), 0, "{}", outcome.log);
            *kills.entry(step.arguments[0].clone()).or_default() += u64::from(outcome.code.is_none());
            world.judge(&step, &outcome, outcome.code.is_some());
            if outcome.code.is_none() && COMMANDS[number] == Crawl {
                // Or the next `start` would go on with it.
                world.run(Crawl);
            }
            continue;
        }
        // The command is handed to a running `start`, which is killed. The command then does the rest itself.
        let server = world.souluo.serve(&["start"]);
        let (command, sent) = (world.souluo.spawn(&step.words()), Instant::now());
        let mut shown = Titles::new();
        while sent.elapsed() < delay + Duration::from_millis(world.random.u64(..1500)) {
            shown = titles(server.get("/api/v1/search?q=edition&limit=100").json()["hits"].as_array().unwrap());
            std::thread::sleep(Duration::from_millis(30));
        }
        drop(server);
        *kills.entry("start".to_owned()).or_default() += 1;
        let outcome = command.wait();
        assert_eq!(outcome.code, Some(0), "{}", outcome.log);
        // A crawl that is handed over is acknowledged as an order only.
        world.judge(&step, &outcome, COMMANDS[number] != Crawl);
        let is_new = |(url, title): &(&String, &String)| step.after.get(*url) == Some(title);
        assert!(shown.iter().filter(is_new).all(|(url, title)| world.stored.get(url) == Some(title)), "{shown:?}");
        if COMMANDS[number] == Crawl {
            world.souluo.run(&["crawl"]);
            world.judge(&step, &outcome, true);
        }
    }
    println!("kills: {kills:?}");
    world.finish();
}
