"""Memory, time and disk to queue 10 million URLs from sitemaps, and to resume on them.

SOULUO_BENCH_URLS is the number of URLs.
"""

import math
import os
import time

from support import mock_hosts, report
from support.engine import Engine, fresh_engine
from support.mock_hosts import MockHosts
from support.mock_pages import URLS_PER_SITEMAP
from support.stopwatch import started, timed
from support.system import megabytes, wait_for

URLS = int(os.environ.get("SOULUO_BENCH_URLS", "10000000"))
HOSTS = 20
URLS_PER_HOST = math.ceil(URLS / HOSTS)
# Keeps the pages that are fetched meanwhile few. `--max-pages` could end the crawl with sitemaps unread.
DELAY = 1
PAGES_ON_RESUMING = 100
MOST_SECONDS = 3600
# Counting the catalog competes with the crawl, so it is done seldom.
POLL_SECONDS = 2

PEAK_RSS = 500  # MB


def is_filled(engine: Engine, hosts: MockHosts) -> bool:
    sitemaps = HOSTS * math.ceil(URLS_PER_HOST / URLS_PER_SITEMAP)
    if len({url for _, url in hosts.requests("sitemap")}) < sitemaps:
        return False
    stats = engine.stats()
    return bool(stats["by_status"].get("queued", 0) + stats["pages"] >= URLS)


def fill(engine: Engine, hosts: MockHosts) -> None:
    with started(*engine.command("crawl", "--seeds", hosts.seeds, "--delay", DELAY)) as crawl:
        wait_for(lambda: crawl.has_ended() or is_filled(engine, hosts), MOST_SECONDS, POLL_SECONDS)
        cost = crawl.interrupt()
    counting = time.monotonic()
    stats = engine.stats()
    counting = time.monotonic() - counting
    queued, disk = stats["by_status"].get("queued", 0), megabytes(engine.data)
    report.note(f"frontier, filling: {cost}; {queued / cost.wall:.0f} URLs a second, {stats['pages']} pages fetched")
    report.note(f"frontier: {disk:.0f} MB on disk, {disk * 1e6 / URLS:.0f} bytes a URL; `stats` takes {counting:.2f} s")
    report.at_least("frontier: URLs queued", queued, math.floor(0.99 * URLS))
    report.at_most("frontier, filling: peak RSS, MB", cost.rss, PEAK_RSS)


def resume(engine: Engine, hosts: MockHosts) -> None:
    os.sync()  # Before the clock starts; `timed` would do it after.
    start = time.monotonic()
    cost, _ = timed(*engine.command("crawl", "--max-pages", PAGES_ON_RESUMING, "--delay", 0))
    arrivals = [arrived - start for arrived, _ in hosts.requests("page") if arrived > start]
    first = f"first request after {arrivals[0]:.2f} s" if arrivals else "no request"
    report.note(f"frontier, resuming for {PAGES_ON_RESUMING} pages: {cost}; {first}")
    report.handled("frontier, resuming", len(arrivals), PAGES_ON_RESUMING)
    report.at_most("frontier, resuming: peak RSS, MB", cost.rss, PEAK_RSS)


def run() -> None:
    with mock_hosts.serve(HOSTS, listed=URLS_PER_HOST) as hosts, fresh_engine() as engine:
        fill(engine, hosts)
        resume(engine, hosts)
