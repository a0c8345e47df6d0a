//! The examples that end each `--help`, and the manual page's.

use clap::{Command, CommandFactory};

use crate::arguments::Arguments;

/// By the command that they show: what is typed, and what it does.
const EXAMPLES: &[(&str, &[(&str, &str)])] = &[
    (
        "souluo",
        &[
            ("souluo start https://www.example.edu.cn/", "Crawl a site, and search it at http://127.0.0.1:7788/"),
            ("souluo start ./a-folder-of-pages", "The same for files on this machine"),
            ("souluo help start", "A command's options and examples"),
        ],
    ),
    (
        "start",
        &[
            ("souluo start https://www.example.edu.cn/", "Crawl a site, and search it at http://127.0.0.1:7788/"),
            (
                "souluo start example.edu.cn --scope domain --listen 0.0.0.0:7788",
                "Take in its subdomains, and let other machines search",
            ),
            ("souluo start", "Go on with the seeds given before"),
        ],
    ),
    (
        "crawl",
        &[
            ("souluo crawl example.edu.cn --max-pages 500", "Try a site out"),
            (
                "souluo crawl --seeds sites.txt --exclude '*/print/*'",
                "Crawl a list of sites, without their print views",
            ),
            ("souluo crawl --refresh", "Revisit every known page now"),
        ],
    ),
    ("serve", &[("souluo serve --data /srv/souluo --listen 0.0.0.0:8080", "Serve a data folder to other machines")]),
    (
        "search",
        &[
            ("souluo search 奖学金 申请", "Find pages with both words"),
            (
                "souluo search '\"招生简章\" filetype:pdf after:2024' --sort date",
                "An exact phrase in recent PDFs, newest first",
            ),
            (
                "souluo search '图书馆 -讲座 site:lib.example.edu.cn' --json",
                "Without a word, on one site, for a script",
            ),
        ],
    ),
    (
        "import",
        &[
            ("souluo import crawl.warc.gz pages.jsonl", "Add another crawler's archive, and rows of JSON"),
            (
                "souluo import ./public --base-url https://docs.example.com/",
                "Add a built site under its public address",
            ),
        ],
    ),
    (
        "export",
        &[
            ("souluo export --output pages.warc.gz", "Write an archive that other tools can replay"),
            ("souluo export --format jsonl | head -1", "Look at one page's text and links"),
        ],
    ),
    (
        "learn",
        &[("souluo learn", "Let the latest links and clicks count now"), ("souluo learn --full", "Work all out anew")],
    ),
    ("reindex", &[("souluo reindex", "Build a new index while the old one serves")]),
    ("compact", &[("souluo compact", "Free all space, and leave nothing of removed pages")]),
    ("backup", &[("souluo backup /backups/souluo-monday", "Make a copy, which opens with --data")]),
    (
        "check",
        &[("souluo check", "Read everything, and change nothing"), ("souluo check --repair", "Mend what it finds")],
    ),
    ("restore", &[("souluo restore ./souluo-data", "With the cluster's settings: move a data folder into it")]),
    ("inspect", &[("souluo inspect https://www.example.edu.cn/news/1.htm", "See why a page is found, or is not")]),
    (
        "remove",
        &[
            ("souluo remove https://www.example.edu.cn/list.xls", "Take one page out"),
            ("souluo remove --prefix https://www.example.edu.cn/old/", "Take out all below an address"),
        ],
    ),
    (
        "audit",
        &[
            ("souluo audit https://www.example.edu.cn/", "List what keeps a site from being found"),
            ("souluo audit https://www.example.edu.cn/ --format html > report.html", "Write a report to hand on"),
        ],
    ),
    ("stats", &[("souluo stats", "See how far the crawl is"), ("souluo stats --json", "The same for a script")]),
    (
        "extract",
        &[
            ("souluo extract notice.html", "Print a saved page's title, date and main text"),
            ("souluo extract --json *.pdf > texts.jsonl", "Convert many documents"),
        ],
    ),
    ("eval", &[("souluo eval ./judged --ranking trial.toml", "Compare other weights with the current ones")]),
    ("segment", &[("echo 南京市长江大桥 | souluo segment", "See how a text is cut into words")]),
    (
        "robots",
        &[("souluo robots robots.txt /private/a.htm --agent Baiduspider", "See which rule decides for a crawler")],
    ),
    (
        "submissions",
        &[
            ("souluo submissions", "List what waits"),
            ("souluo submissions --approve https://new.example.edu.cn/", "Make a proposed site a seed"),
        ],
    ),
    ("token", &[("souluo token www.example.edu.cn", "Get the token to give to that site's owner")]),
    ("mcp", &[("souluo mcp --data /srv/souluo", "The command to enter in an assistant's list of MCP servers")]),
    (
        "init",
        &[
            ("souluo init", "Write souluo-data/souluo.toml, and then edit it"),
            ("souluo init --print", "Look a setting up"),
        ],
    ),
    (
        "completions",
        &[
            ("souluo completions bash > ~/.local/share/bash-completion/completions/souluo", "For Bash"),
            ("souluo completions zsh > ~/.zfunc/_souluo", "For Zsh, with ~/.zfunc in $fpath"),
            ("souluo completions fish > ~/.config/fish/completions/souluo.fish", "For fish"),
        ],
    ),
    ("man", &[("souluo man | man -l -", "Read it"), ("souluo man > /usr/local/share/man/man1/souluo.1", "Install it")]),
];

/// The command line's definition, with its examples.
pub fn command() -> Command {
    with_examples(Arguments::command()).mut_subcommands(with_examples)
}

pub fn of(command: &Command) -> &'static [(&'static str, &'static str)] {
    EXAMPLES.iter().find(|(name, _)| *name == command.get_name()).map_or(&[], |(_, examples)| examples)
}

fn with_examples(command: Command) -> Command {
    let heading = *command.get_styles().get_header();
    let lines: String = of(&command).iter().map(|(typed, what)| format!("\n  # {what}\n  {typed}")).collect();
    let notes = command.get_after_help().map(|notes| format!("{notes}\n\n")).unwrap_or_default();
    command.after_help(format!("{notes}{heading}Examples:{heading:#}{lines}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The words that a shell would give to `souluo`.
    fn words(typed: &str) -> Vec<&str> {
        let own = typed[typed.find("souluo").unwrap()..].split(['|', '>']).next().unwrap();
        let words = own
            .split('\'')
            .enumerate()
            .flat_map(|(place, text)| if place % 2 == 1 { vec![text] } else { text.split_whitespace().collect() });
        words.collect()
    }

    #[test]
    fn every_command_has_examples_that_it_accepts() {
        for each in command().get_subcommands() {
            assert!(!of(each).is_empty(), "add an example of `{}` to EXAMPLES", each.get_name());
            for (typed, _) in of(each) {
                let matches =
                    command().try_get_matches_from(words(typed)).unwrap_or_else(|error| panic!("{typed}: {error}"));
                assert_eq!(matches.subcommand_name(), Some(each.get_name()));
            }
        }
    }
}
