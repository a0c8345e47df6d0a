"""Three workers against one on slow hosts, and what a page costs each of a cluster's services.

SOULUO_BENCH_SECONDS is how long each rate is measured (20).
"""

import contextlib
import json
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass

from support import mock_hosts, report, services, web
from support.engine import Engine, fresh_engine
from support.sites import FIVE_SITES
from support.stopwatch import cpu_seconds, started, timed
from support.system import BenchError, request, wait_for

HOSTS = 60
LATENCY = 0.2
CONNECTIONS = 16
SECONDS = float(os.environ.get("SOULUO_BENCH_SECONDS", "20"))
WARM_UP_SECONDS = 5
# PostgreSQL's time counts once the processes of its sessions have ended.
SESSIONS_END_SECONDS = 1

GAIN_OF_THREE = 2.5


@dataclass(frozen=True)
class Servers:
    catalog: services.Service
    index: services.Service

    @contextlib.contextmanager
    def engine(self, name: str) -> Iterator[Engine]:
        """One machine of the cluster `name`."""
        if not services.sql(f"{self.catalog.url}/postgres", f"SELECT 1 FROM pg_database WHERE datname = '{name}'"):
            services.sql(f"{self.catalog.url}/postgres", f"CREATE DATABASE {name}")
        places = {"catalog": self.catalog.url, "archive": f"s3://{services.BUCKET}", "index": self.index.url}
        with fresh_engine() as engine:
            engine.data.mkdir()
            (engine.data / "souluo.toml").write_text(
                "".join(f'{key} = "{url}/{name}"\n' for key, url in places.items())
            )
            yield engine


def rate(servers: Servers, workers: int) -> float:
    name = f"workers{workers}"
    with mock_hosts.serve(HOSTS, latency=LATENCY) as hosts, contextlib.ExitStack() as stack:
        engines = [stack.enter_context(servers.engine(name)) for _ in range(workers)]
        options = "--seeds", hosts.seeds, "--connections", CONNECTIONS
        catalog_cpu = cpu_seconds(servers.catalog.pid)
        crawls = [stack.enter_context(started(*engine.command("crawl", *options))) for engine in engines]
        wait_for(lambda: bool(hosts.requests("page")), 60)
        time.sleep(WARM_UP_SECONDS)
        start = time.monotonic()
        if wait_for(lambda: any(crawl.has_ended() for crawl in crawls), SECONDS):
            raise BenchError("a worker ended early: " + "".join(crawl.read("stderr")[-300:] for crawl in crawls))
        end = time.monotonic()
        worker_cpu = sum(crawl.interrupt().cpu for crawl in crawls)
        time.sleep(SESSIONS_END_SECONDS)
        catalog_cpu = cpu_seconds(servers.catalog.pid) - catalog_cpu
        requests = hosts.requests("page")
        report.handled(name, engines[0].stats()["pages"], len({url for _, url in requests}) - 2 * workers * CONNECTIONS)
    pages = sum(start <= arrived < end for arrived, _ in requests) / (end - start)
    report.note(f"{name}: {pages:.0f} pages a second, of {workers * CONNECTIONS / LATENCY:.0f} that latency allows")
    each = 1e3 / len(requests)
    report.note(f"{name}: CPU a page: workers {worker_cpu * each:.2f} ms, PostgreSQL {catalog_cpu * each:.2f} ms")
    return pages


def cost_per_page(servers: Servers) -> None:
    """The real sites can be crawled only from a sealed network, so they are moved in."""
    with fresh_engine() as embedded, servers.engine("real") as cluster:
        with web.serve(*FIVE_SITES) as sites:
            sites.crawl(embedded)
        database, size = f"{servers.catalog.url}/real", "SELECT pg_database_size('real')"
        cluster.stats()
        empty, index_cpu = int(services.sql(database, size)), cpu_seconds(servers.index.pid)
        moving, _ = timed(*cluster.command("restore", embedded.data))
        index_cpu = cpu_seconds(servers.index.pid) - index_cpu
        learning, _ = timed(*cluster.command("learn", "--full"))
        request(f"{servers.index.url}/real/_flush", "POST")
        index = json.loads(request(f"{servers.index.url}/real/_stats"))["_all"]["primaries"]["store"]["size_in_bytes"]
        stats, catalog = cluster.stats(), int(services.sql(database, size)) - empty
        report.handled("restore", stats["pages"], embedded.stats()["pages"])
    report.note(f"restore of {stats['pages']} pages: {moving}; learn: {learning}")
    sizes = {"PostgreSQL": catalog, "S3": stats["archive_bytes"], "OpenSearch, one copy": index}
    rows = [[part, f"{size / stats['pages'] / 1e3:.1f} KB"] for part, size in sizes.items()]
    report.table(["", "A page"], [*rows, ["OpenSearch, CPU", f"{index_cpu / stats['pages'] * 1e3:.1f} ms"]])


def run() -> None:
    with services.postgres() as catalog, services.s3() as aws, services.opensearch("1g") as index:
        os.environ.update(aws)
        servers = Servers(catalog, index)
        one, three = rate(servers, 1), rate(servers, 3)
        report.at_least("three workers against one", three / one, GAIN_OF_THREE)
        cost_per_page(servers)
