"""The request rate over 1,000 slow hosts, against what latency and politeness allow.

SOULUO_BENCH_SECONDS is how long each rate is measured (20).
"""

import os
import time

from support import mock_hosts, report
from support.engine import fresh_engine
from support.stopwatch import cpu_seconds, started
from support.system import BenchError, wait_for

HOSTS = 1000
LATENCY = 0.1
CONNECTIONS = 256
DELAYS = 0, 0.5
SECONDS = float(os.environ.get("SOULUO_BENCH_SECONDS", "20"))
# Until then the crawler reads robots.txt files and has one page to ask of each host.
WARM_UP_SECONDS = 5

SHARE_OF_ALLOWED_RATE = 0.8


def allowed_rate(delay: float) -> float:
    by_latency = CONNECTIONS / LATENCY
    return min(by_latency, HOSTS / delay) if delay else by_latency


def measure(delay: float) -> None:
    name = f"hosts, delay {delay}"
    with mock_hosts.serve(HOSTS, latency=LATENCY) as hosts, fresh_engine() as engine:
        options = "--seeds", hosts.seeds, "--connections", CONNECTIONS, "--delay", delay
        with started(*engine.command("crawl", *options)) as crawl:
            wait_for(lambda: crawl.has_ended() or bool(hosts.requests("page")), 60)
            time.sleep(WARM_UP_SECONDS)
            start, server_cpu = time.monotonic(), cpu_seconds(hosts.pid)
            if wait_for(crawl.has_ended, SECONDS):
                raise BenchError(f"the crawl of endless sites ended early: {crawl.read('stderr')[-400:]}")
            end, server_cpu = time.monotonic(), cpu_seconds(hosts.pid) - server_cpu
            cost = crawl.interrupt()
        requests = hosts.requests("page")
        stored = engine.stats()["pages"]
    steady = [url for arrived, url in requests if start <= arrived < end]
    rate, allowed = len(steady) / (end - start), allowed_rate(delay)
    visited = len({url.split("/")[2] for url in steady})
    report.note(f"{name}: {rate:.0f} requests a second of {allowed:.0f} allowed, to {visited} hosts")
    report.note(f"{name}: {cost}; {cost.cpu * 1e3 / max(len(requests), 1):.2f} ms of CPU a page")
    report.note(f"{name}: the mock server took {server_cpu / (end - start):.0%} of a core")
    # The interruption may drop the requests in flight.
    report.handled(name, stored, len(requests) - CONNECTIONS)
    report.at_least(f"{name}: share of the allowed rate", rate / allowed, SHARE_OF_ALLOWED_RATE)


def run() -> None:
    for delay in DELAYS:
        measure(delay)
