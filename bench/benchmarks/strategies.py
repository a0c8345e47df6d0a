"""How early each crawl order collects the PageRank of real sites.

SOULUO_BENCH_SITES narrows it to some rows, such as `python,gimp`; `+` joins sites into one crawl.
"""

import json
import math
import os

from support import report, web
from support.engine import Engine, fresh_engine
from support.sites import SOURCES, canonical
from support.system import Argument, BenchError, call
from support.web import Web

# `big-site` chooses between sites, so only the last row can tell it apart.
ROWS = "python,postgres,gimp,handbook-cn,jdk,python+postgres+gimp+handbook-cn"
STRATEGIES = "mixed", "breadth", "depth", "weight", "big-site"
MARKS = 0.1, 0.25, 0.5
# One request at a time makes the access log the crawl order. The delay lets a page's links reach the frontier.
PACE: tuple[Argument, ...] = "--connections", 1, "--delay", 0.002

DAMPING = 0.85
TOLERANCE = 1e-6


def link_graph(engine: Engine) -> dict[str, set[str]]:
    """The links between stored pages, without those of a page to itself."""
    export = engine.data.with_name("export.jsonl")
    call(*engine.command("export", "--format", "jsonl", "--output", export))
    with open(export, encoding="utf-8") as lines:
        links = {canonical(row["url"]): set(row.get("links", ())) for row in map(json.loads, lines)}
    spellings = {link: canonical(link) for link in set().union(*links.values())}
    return {url: ({spellings[link] for link in found} & links.keys()) - {url} for url, found in links.items()}


def pagerank(graph: dict[str, set[str]]) -> dict[str, float]:
    """Computed here, so that the crawler is not judged by its own estimate."""
    sources: dict[str, list[str]] = {url: [] for url in graph}
    for url, targets in graph.items():
        for target in targets:
            sources[target].append(url)
    rank = dict.fromkeys(graph, 1 / len(graph))
    while True:
        passed = {url: rank[url] / len(targets) for url, targets in graph.items() if targets}
        dangling = sum(rank[url] for url, targets in graph.items() if not targets)
        base = (1 - DAMPING + DAMPING * dangling) / len(graph)
        previous = rank
        rank = {url: base + DAMPING * sum(map(passed.__getitem__, sources[url])) for url in graph}
        if sum(abs(rank[url] - previous[url]) for url in graph) < TOLERANCE:
            return rank


def fetch_order(sites: Web, engine: Engine, strategy: str, *options: Argument) -> list[str]:
    """Requests that fail count too: they are spent all the same."""
    sites.crawl(engine, "--strategy", strategy, *PACE, *options)
    return [url for url, _ in sites.requests() if not url.endswith(("/robots.txt", "/sitemap.xml"))]


def shares(order: list[str], fetches: int, rank: dict[str, float]) -> str:
    collected = (sum(rank.get(url, 0) for url in set(order[: round(mark * fetches)])) for mark in MARKS)
    return " / ".join(f"{100 * share:.0f}" for share in collected)


def compare(name: str) -> list[str]:
    """One whole crawl gives the graph and the number of fetches; the others stop at the last mark."""
    first, *others = STRATEGIES
    with web.serve(*name.split("+")) as sites:
        with fresh_engine() as engine:
            orders = [fetch_order(sites, engine, first)]
            graph = link_graph(engine)
        report.handled(f"strategies, {name}", len(graph.keys() & sites.findable()), len(sites.findable()))
        fetches = len(orders[0])
        for strategy in others:
            with fresh_engine() as engine:
                orders.append(fetch_order(sites, engine, strategy, "--max-pages", math.ceil(max(MARKS) * fetches)))
    rank = pagerank(graph)
    best = sorted(rank, key=rank.__getitem__, reverse=True)
    return [name, str(fetches), *(shares(order, fetches, rank) for order in (*orders, best))]


def run() -> None:
    names = os.environ.get("SOULUO_BENCH_SITES", ROWS).split(",")
    if unknown := {site for name in names for site in name.split("+")} - SOURCES.keys():
        raise BenchError(f"unknown: {', '.join(sorted(unknown))}; the sites are {', '.join(SOURCES)}")
    rows = [compare(name) for name in names]
    marks = " / ".join(f"{mark:.0%}" for mark in MARKS)
    report.note(f"strategies: percent of the final PageRank collected after {marks} of the fetches")
    report.table(["Sites", "Fetches", *STRATEGIES, "upper bound"], rows)
