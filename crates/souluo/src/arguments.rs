//! The command line, as typed.

use std::net::IpAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice, Parser, Subcommand};
use ipnet::IpNet;
use souluo_crawl::{Scope, Strategy};
use souluo_engine::ExportFormat;
use souluo_search::Sort;

/// Reads a name of a `coded_enum`, and lists them all for help and for completions.
macro_rules! one_of {
    ($name:ty) => {
        PossibleValuesParser::new(<$name>::ALL.iter().map(|each| each.name())).try_map(|name| name.parse::<$name>())
    };
}

/// A self-hosted web search engine, Chinese first.
#[derive(Parser)]
#[command(name = "souluo", version)]
pub struct Arguments {
    /// The folder that holds everything, with an optional souluo.toml
    #[arg(long, global = true, env = "SOULUO_DATA", default_value = "./souluo-data", value_name = "DIR")]
    pub data: PathBuf,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Crawl, index, serve search, and keep pages fresh
    Start {
        #[command(flatten)]
        crawl: CrawlOptions,
        #[command(flatten)]
        serve: ServeOptions,
    },
    /// Crawl until nothing is due, then exit; without seeds, resume
    Crawl(CrawlOptions),
    /// Serve search without crawling
    Serve(ServeOptions),
    /// Search from the command line
    Search(SearchOptions),
    /// Add pages from WARC files, JSON Lines or folders
    Import {
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// The address at which a folder's files are published
        #[arg(long, value_name = "URL")]
        base_url: Option<String>,
    },
    /// Write the current version of every page
    Export {
        /// What to write [default: by the output's name, else warc]
        #[arg(long, ignore_case = true, value_parser = one_of!(ExportFormat))]
        format: Option<ExportFormat>,
        /// A name that ends in .gz is compressed [default: standard output]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Recompute link rank, duplicates, penalties, click scores and new words now
    Learn {
        /// Start from nothing, even if few pages have changed since the last time
        #[arg(long)]
        full: bool,
    },
    /// Rebuild the index from the archive, with no network
    Reindex,
    /// Erase old versions and removed pages from the data folder
    Compact,
    /// Copy the data folder as it is at one moment, also while it is in use
    Backup {
        /// A new or empty folder. It opens with --data
        #[arg(value_name = "DIR")]
        target: PathBuf,
    },
    /// Look for damage in the archive, the catalog and the index
    Check {
        /// Also rebuild a damaged index, and queue the pages whose records are lost
        #[arg(long)]
        repair: bool,
    },

    /// Fill an empty data folder or cluster from a backup or another data folder
    Restore {
        /// It stays as it is
        #[arg(value_name = "DIR")]
        source: PathBuf,
    },
    /// Show all that is known about a page
    Inspect {
        url: String,
        /// Print it as JSON
        #[arg(long)]
        json: bool,
    },
    /// Take a page out of results, snapshots and exports for good
    Remove {
        url: String,
        /// Also all below it
        #[arg(long)]
        prefix: bool,
        /// End this removal: the pages may be crawled and imported again
        #[arg(long)]
        undo: bool,
    },
    /// Count the pages, and show the seeds
    Stats {
        /// Print them as JSON
        #[arg(long)]
        json: bool,
    },
    /// Show what is read from local files
    Extract {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Print a line of JSON per file
        #[arg(long)]
        json: bool,
    },
    /// Report what keeps a site from being found and ranked; crawls it first if it is new
    Audit(crate::commands::AuditOptions),
    /// Measure ranking on judged queries
    Eval {
        /// Holds queries.jsonl and qrels.tsv, and corpus.jsonl unless the data folder's pages are judged
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// A file like ranking.toml to compare with the current ranking; repeatable
        #[arg(long, value_name = "FILE")]
        ranking: Vec<PathBuf>,
        /// Print a line of JSON per ranking
        #[arg(long)]
        json: bool,
    },
    /// Let an assistant search and read pages, by the Model Context Protocol on standard input and output
    Mcp {
        /// Also show it the pages that were fetched with a login
        #[arg(long)]
        private: bool,
    },
    /// Write a souluo.toml that explains every setting
    Init {
        /// Print it, and write nothing
        #[arg(long)]
        print: bool,
    },
    /// Print a script that completes commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
    /// Cut standard input into words, line by line
    Segment,
    /// Say whether a robots.txt file allows a URL
    Robots {
        file: PathBuf,
        /// A whole URL, or a path
        url: String,
        /// The crawler whose rules count
        #[arg(long, default_value = "Souluo", value_name = "NAME")]
        agent: String,
    },
    /// List the sites that visitors have proposed, or decide on them
    Submissions {
        /// Make this site a seed
        #[arg(long, value_name = "URL")]
        approve: Vec<String>,
        /// Drop this proposal
        #[arg(long, value_name = "URL")]
        reject: Vec<String>,
    },
    /// Print the token with which a site pushes its URLs
    Token {
        site: String,
        /// Replace the token; the old one stops working
        #[arg(long)]
        renew: bool,
    },
}

#[derive(Args)]
pub struct CrawlOptions {
    /// A URL, a host name, or a local folder
    #[arg(value_name = "SEED")]
    pub seeds: Vec<String>,
    /// A file with one seed a line
    #[arg(long = "seeds", value_name = "FILE")]
    pub seed_list: Option<PathBuf>,
    /// The seeds' hosts, their registered domains, or anywhere [default: site]
    #[arg(long, ignore_case = true, value_parser = one_of!(Scope))]
    pub scope: Option<Scope>,
    /// Crawl only URLs that match; * matches anything
    #[arg(long, value_name = "GLOB")]
    pub include: Vec<String>,
    /// Leave out URLs that match
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Private addresses that may be fetched, beside the seeds' own
    #[arg(long, value_name = "CIDR", value_parser = network)]
    pub allow_net: Vec<IpNet>,
    /// The order of the crawl [default: mixed]
    #[arg(long, ignore_case = true, value_parser = one_of!(Strategy))]
    pub strategy: Option<Strategy>,
    /// Stop after this many page requests
    #[arg(long, value_name = "N")]
    pub max_pages: Option<u64>,
    /// Follow at most this many links from a seed
    #[arg(long, value_name = "N")]
    pub max_depth: Option<u32>,
    /// The least gap between requests to one host [default: 0.5; 0 on loopback]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub delay: Option<f64>,
    /// Requests in flight, all hosts together [default: 64]
    #[arg(long, value_name = "N")]
    pub connections: Option<NonZeroUsize>,
    /// Revisit every known page now
    #[arg(long)]
    pub refresh: bool,
    /// Reach pages behind GET forms; --forms=false turns it off again
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true, value_name = "BOOL")]
    pub forms: Option<bool>,
    /// Run pages that need JavaScript in Chromium; --render=false turns it off again
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true, value_name = "BOOL")]
    pub render: Option<bool>,
    /// Show the seeds' sites to visitors from outside, even if they are on private addresses or in local folders
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true, value_name = "BOOL")]
    pub publish: Option<bool>,
}

#[derive(Args)]
pub struct ServeOptions {
    /// The address and port to serve on [default: 127.0.0.1:7788]
    #[arg(long, env = "SOULUO_LISTEN", value_name = "ADDR")]
    pub listen: Option<String>,
    /// Result lists to cache; 0 turns the cache off [default: 2000]
    #[arg(long, value_name = "N")]
    pub cache_size: Option<usize>,
}

#[derive(Args)]
pub struct SearchOptions {
    /// Words, "a phrase", -word, a OR b, site:, filetype:, intitle:, inurl:, after:, before:
    #[arg(required = true)]
    pub query: Vec<String>,
    /// Results to show, up to 100
    #[arg(long, default_value_t = 10, value_name = "N")]
    pub limit: usize,
    /// Results to skip
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub offset: usize,
    /// The best first, or the newest
    #[arg(long, default_value = "relevance", ignore_case = true, value_parser = one_of!(Sort))]
    pub sort: Sort,
    /// Show the parts of each score
    #[arg(long)]
    pub explain: bool,
    /// Count the matches by site, file type, category and year
    #[arg(long)]
    pub facets: bool,
    /// Search for the query as typed, even if a corrected spelling finds more
    #[arg(long)]
    pub as_typed: bool,
    /// Whether to colour the results; auto does on a terminal, unless NO_COLOR is set
    #[arg(long, alias = "colour", default_value = "auto", value_name = "WHEN")]
    pub color: ColorChoice,
    /// Print the body of /api/v1/search
    #[arg(long)]
    pub json: bool,
}

fn network(text: &str) -> Result<IpNet, String> {
    text.parse()
        .or_else(|_| text.parse::<IpAddr>().map(IpNet::from))
        .map_err(|_| "write a network as 10.0.0.0/8".to_owned())
}

pub fn seconds(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|seconds| (0.0..=86_400.0).contains(seconds))
        .ok_or_else(|| "write a number of seconds, from 0 to 86400".to_owned())
}
