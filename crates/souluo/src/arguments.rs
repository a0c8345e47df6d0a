//! The command line, as typed.

use std::net::IpAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use ipnet::IpNet;
use souluo_crawl::{Scope, Strategy};
use souluo_engine::ExportFormat;
use souluo_search::Sort;

/// A self-hosted web search engine, Chinese first.
#[derive(Parser)]
#[command(
    name = "souluo",
    version,
    after_help = "Start with:\n  souluo start https://www.example.edu.cn/\n  souluo start ./a-folder-of-pages"
)]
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
        /// warc or jsonl [default: by the output's name, else warc]
        #[arg(long)]
        format: Option<ExportFormat>,
        /// A name that ends in .gz is compressed [default: standard output]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Recompute link rank, duplicates, penalties, click scores and new words now
    Learn,
    /// Rebuild the index from the archive, with no network
    Reindex,
    /// Show all that is known about a page
    Inspect {
        url: String,
        #[arg(long)]
        json: bool,
    },
    /// Count the pages, and show the seeds
    Stats {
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
    /// Cut standard input into words, line by line
    Segment,
    /// Say whether a robots.txt file allows a URL
    Robots {
        file: PathBuf,
        /// A whole URL, or a path
        url: String,
        #[arg(long, default_value = "Souluo", value_name = "NAME")]
        agent: String,
    },
    /// List the sites that visitors have proposed, or decide on them
    Submissions {
        #[arg(long, value_name = "URL")]
        approve: Vec<String>,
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
    /// site (the seeds' hosts), domain (their registered domains) or web [default: site]
    #[arg(long)]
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
    /// mixed, breadth, depth, weight or big-site [default: mixed]
    #[arg(long)]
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
}

#[derive(Args)]
pub struct ServeOptions {
    /// The address and port to serve on [default: 127.0.0.1:7788]
    #[arg(long, value_name = "ADDR")]
    pub listen: Option<String>,
    /// Result lists to cache; 0 turns the cache off [default: 2000]
    #[arg(long, value_name = "N")]
    pub cache_size: Option<usize>,
}

#[derive(Args)]
pub struct SearchOptions {
    #[arg(required = true)]
    pub query: Vec<String>,
    #[arg(long, default_value_t = 10, value_name = "N")]
    pub limit: usize,
    /// Results to skip
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub offset: usize,
    /// relevance or date
    #[arg(long, default_value = "relevance")]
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
    /// Print the body of /api/v1/search
    #[arg(long)]
    pub json: bool,
}

fn network(text: &str) -> Result<IpNet, String> {
    text.parse()
        .or_else(|_| text.parse::<IpAddr>().map(IpNet::from))
        .map_err(|_| "write a network as 10.0.0.0/8".to_owned())
}

fn seconds(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|seconds| (0.0..=86_400.0).contains(seconds))
        .ok_or_else(|| "write a number of seconds, from 0 to 86400".to_owned())
}
