//! `start`, `crawl` and `serve`.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::mpsc;

use anyhow::{Result, anyhow, bail};
use souluo_crawl::{Seed, SiteSettings};
use souluo_engine::{Control, CrawlOrder, Engine, read_seed_list};
use souluo_web::Server;

use crate::arguments::{CrawlOptions, ServeOptions};
use crate::console::{self, log};
use crate::{WrongUsage, summary};

pub fn crawl(data: &Path, options: CrawlOptions) -> Result<()> {
    let seeds = seeds(&options)?;
    let mut engine =
        if seeds.is_empty() { Engine::open(data).map_err(no_seeds)? } else { Engine::open_or_create(data)? };
    let for_this_run = [
        ("--strategy", options.strategy.is_some()),
        ("--connections", options.connections.is_some()),
        ("--max-pages", options.max_pages.is_some()),
    ];
    let order = order(&mut engine, &seeds, options)?;
    let Some(report) = engine.crawl(order, &*console::control()?)? else {
        for (option, _) in for_this_run.iter().filter(|(_, is_given)| *is_given) {
            log(&format!("warning: {option} has no effect: the running crawler keeps its own"));
        }
        log(
            "The running crawler has taken the seeds and their options, and is fetching them. The summary goes to its log; \
             `souluo stats` and `souluo inspect URL` show how far it is.",
        );
        return Ok(());
    };
    if report.reached_no_seed() {
        bail!(
            "no seed could be reached:\n{}",
            summary::failed_seeds(&report).map(|line| format!("  {line}")).collect::<Vec<_>>().join("\n")
        );
    }
    log(&summary::of(&report));
    Ok(())
}

fn no_seeds(error: souluo_engine::Error) -> souluo_engine::Error {
    if error.is_missing_data() { souluo_engine::Error::NoSeeds } else { error }
}

pub fn serve(data: &Path, options: ServeOptions) -> Result<()> {
    let mut engine = Engine::open_or_create(data)?;
    let server = bind(&mut engine, options)?;
    run_server(server, &engine, &*console::control()?)
}

pub fn start(data: &Path, crawl: CrawlOptions, serve: ServeOptions) -> Result<()> {
    let seeds = seeds(&crawl)?;
    let mut engine = Engine::open_or_create(data)?;
    let server = bind(&mut engine, serve)?;
    let order = order(&mut engine, &seeds, crawl)?;
    let (control, engine) = (&*console::control()?, &engine);
    let (started, has_started) = mpsc::channel();
    std::thread::scope(|scope| {
        // Whichever of the two ends takes the other with it.
        let serving = scope.spawn(move || {
            let served = has_started.recv().map_or(Ok(()), |()| run_server(server, engine, control));
            control.stop();
            served
        });
        let crawled = engine.keep_crawling(order, control, &move || started.send(()).unwrap_or(()));
        control.stop();
        serving.join().map_err(|_| anyhow!("the server has failed"))??;
        let report = crawled?;
        log(&if report.waiting > 0 { summary::of(&report) } else { "Stopped.".to_owned() });
        Ok(())
    })
}

fn seeds(options: &CrawlOptions) -> Result<Vec<Seed>> {
    let typed =
        options.seeds.iter().map(|seed| Seed::parse_argument(seed).map_err(|error| WrongUsage(error.to_string())));
    let mut seeds = typed.collect::<Result<Vec<_>, _>>()?;
    if let Some(path) = &options.seed_list {
        let listed = read_seed_list(path)?;
        if listed.is_empty() {
            bail!("{}: it lists no seed", path.display());
        }
        seeds.extend(listed);
    }
    Ok(seeds)
}

fn order(engine: &mut Engine, seeds: &[Seed], options: CrawlOptions) -> Result<CrawlOrder> {
    let settings = &mut engine.settings.crawl;
    settings.strategy = options.strategy.unwrap_or(settings.strategy);
    settings.connections = options.connections.unwrap_or(settings.connections);
    settings.max_pages = options.max_pages.or(settings.max_pages);
    // An empty pattern clears the remembered ones.
    let patterns = |given: Vec<String>| {
        (!given.is_empty()).then(|| given.into_iter().filter(|pattern| !pattern.is_empty()).collect())
    };
    let remembered = SiteSettings {
        scope: options.scope,
        include: patterns(options.include),
        exclude: patterns(options.exclude),
        allow_net: Some(options.allow_net).filter(|networks| !networks.is_empty()),
        max_depth: options.max_depth,
        delay: options.delay,
        forms: options.forms,
        render: options.render,
        publish: options.publish,
        ..SiteSettings::default()
    };
    Ok(engine.crawl_order(seeds, remembered, options.refresh)?)
}

fn bind(engine: &mut Engine, options: ServeOptions) -> Result<Server> {
    engine.settings.cache_size = options.cache_size.unwrap_or(engine.settings.cache_size);
    let address = options.listen.as_ref().unwrap_or(&engine.settings.listen);
    Server::bind(address).map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => anyhow!("cannot listen on {address}: the port is in use; choose another with --listen"),
        ErrorKind::InvalidInput => {
            WrongUsage(format!("cannot listen on `{address}`: write an address and a port, as in 127.0.0.1:7788"))
                .into()
        }
        _ => anyhow!("cannot listen on {address}: {error}"),
    })
}

fn run_server(server: Server, engine: &Engine, control: &Control) -> Result<()> {
    Ok(server.run(engine.library_once_reachable(control)?, control, log)?)
}
