"""From five real sites to a searchable index, against wget2 with Pagefind, Omega or assembled parts."""

from pathlib import Path

from peers import indexers
from support import report, web
from support.engine import Engine, fresh_engine
from support.sites import FIVE_SITES, html_files
from support.stopwatch import Cost
from support.system import megabytes, scratch_folder
from support.web import Web

LEAD = 4  # Times better than the faster of Pagefind and Omega, in CPU and in wall time.
CPU_OVER_PARTS = 0.5
PEAK_RSS = 400  # MB


def crawl(name: str, sites: Web, engine: Engine) -> Cost:
    wanted = sites.findable()
    cost = sites.crawl(engine)
    pages = min(engine.stats()["pages"], len(wanted & sites.fetched()))
    report.job(f"{name}, Souluo", cost, megabytes(engine.data), pages, len(wanted))
    return cost


def time_peers(sites: Web, scratch: Path) -> dict[indexers.Indexer, Cost]:
    """One wget2 run counts towards each of the three indexers."""
    wanted, mirror = sites.findable(), scratch / "mirror"
    download = indexers.wget2(sites, mirror)
    report.job("pipeline, wget2 alone", download, megabytes(mirror), len(wanted & sites.fetched()), len(wanted))
    costs: dict[indexers.Indexer, Cost] = {}
    for indexer in indexers.pagefind, indexers.omega, indexers.parts:
        index = scratch / indexer.__name__
        cost, pages = indexer(mirror, index)
        costs[indexer] = download.then(cost)
        report.job(f"pipeline, wget2 + {index.name}", costs[indexer], megabytes(index), pages, len(wanted))
    return costs


def run() -> None:
    for file in html_files(*FIVE_SITES):
        file.read_bytes()  # Into the page cache, for whoever comes first.
    with web.serve(*FIVE_SITES) as sites, scratch_folder() as scratch, fresh_engine() as engine:
        theirs = time_peers(sites, scratch)
        ours = crawl("pipeline", sites, engine)
    products = theirs[indexers.pagefind], theirs[indexers.omega]
    report.at_least("pipeline: times less CPU than either product", min(p.cpu for p in products) / ours.cpu, LEAD)
    report.at_least("pipeline: times sooner than either product", min(p.wall for p in products) / ours.wall, LEAD)
    report.at_most("pipeline: CPU over the assembled parts'", ours.cpu / theirs[indexers.parts].cpu, CPU_OVER_PARTS)
    report.at_most("pipeline: peak RSS, MB", ours.rss, PEAK_RSS)
