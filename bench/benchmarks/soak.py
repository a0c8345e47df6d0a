"""Half an hour of `start` on changing sites under queries: no error, and flat memory, file handles and disk.

SOULUO_BENCH_MINUTES  how long it runs (30)
"""

import contextlib
import json
import os
import random
import statistics
import time
from pathlib import Path
from urllib.parse import quote

from support import changing_sites, report
from support.changing_sites import WORDS, Site
from support.client import Client
from support.engine import Server, fresh_engine
from support.system import SEED, BenchError, request

MINUTES = float(os.environ.get("SOULUO_BENCH_MINUTES", "30"))
SITES, PAGES_PER_SITE = 6, 250
VERSION_SECONDS, REVISIT_SECONDS = 90, 60
QUERIES_PER_SECOND = 20
SAMPLE_SECONDS = 5
# The last third against the middle one. The first is for caches to fill.
GROWTH = 1.1


def disk_megabytes(folder: Path) -> float:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            # Merges and compaction delete files meanwhile.
            with contextlib.suppress(FileNotFoundError):
                total += os.stat(os.path.join(parent, name)).st_size
    return total / 1e6


def sample(server: Server, data: Path) -> dict[str, float]:
    process = Path(f"/proc/{server.pid}")
    status = {name: value.split() for name, value in (line.split(":", 1) for line in (process / "status").open())}
    return {
        "memory (MB)": int(status["VmRSS"][0]) / 1000,
        "file handles": len(os.listdir(process / "fd")),
        "memory maps": len((process / "maps").read_text().splitlines()),
        "threads": int(status["Threads"][0]),
        "disk (MB)": disk_megabytes(data),
    }


def some_request(rng: random.Random, sites: list[Site]) -> str:
    query = quote(" ".join(rng.sample(WORDS, rng.randint(1, 2))))
    routes = {
        f"/api/v1/search?q={query}": 10,
        f"/search?q={query}": 5,
        f"/api/v1/suggest?q={quote(rng.choice(WORDS))}": 3,
        f"/snapshot?url={quote(rng.choice(sites).url(rng.randrange(10)))}": 1,
        "/metrics": 1,
    }
    return rng.choices(list(routes), list(routes.values()))[0]


def fresh_share(server: Server, sites: list[Site], rng: random.Random) -> float:
    """Of some pages, those that are found in this version or the one before."""

    def is_fresh(site: Site, number: int) -> bool:
        query = " OR ".join(site.marker(number, site.version(number) - age) for age in (0, 1))
        return any(hit["url"] == site.url(number) for hit in json.loads(request(server.api_url(query)))["hits"])

    return statistics.mean(is_fresh(rng.choice(sites), rng.randrange(PAGES_PER_SITE)) for _ in range(200))


def run() -> None:
    rng, samples, times, failures = random.Random(SEED), [], [], []
    with changing_sites.serve(SITES, PAGES_PER_SITE, VERSION_SECONDS) as listeners, fresh_engine() as engine:
        sites = [listener.site for listener in listeners]
        engine.data.mkdir()
        (engine.data / "souluo.toml").write_text(f'[revisit]\npatterns = {{ "*" = "{REVISIT_SECONDS}s" }}\n')
        seeds = [site.url(0) for site in sites]
        with engine.serve("start", *seeds, "--delay", 0.1, cache_size=2000) as server:
            time.sleep(20)  # For the first pages, whose snapshots are asked for.
            client, end = Client(server.root), time.monotonic() + 60 * MINUTES
            while time.monotonic() < end:
                for _ in range(SAMPLE_SECONDS * QUERIES_PER_SECOND):
                    try:
                        times.append(client.milliseconds(some_request(rng, sites)))
                    except BenchError as error:
                        failures.append(str(error))
                    time.sleep(1 / QUERIES_PER_SECOND)
                samples.append(sample(server, engine.data))
            report.at_least("soak: share of pages found in a recent version", fresh_share(server, sites, rng), 0.8)
            log = server.log.read_text().splitlines()
        fetches = sum(listener.requests for listener in listeners)
    report.note(f"soak: {MINUTES:.0f} minutes, {fetches:,} fetches, {len(times):,} requests answered")
    failures += [line for line in log if line.startswith(("warning", "error")) or "panicked" in line]
    report.expect("soak: no error", not failures, f"{len(failures)} {failures[:3]}")
    third = len(samples) // 3
    for name in samples[0]:
        values = [each[name] for each in samples]
        first, middle, last = (statistics.mean(values[part * third : (part + 1) * third]) for part in range(3))
        report.note(f"soak: {name}: {first:.0f}, {middle:.0f} and {last:.0f} by thirds, {max(values):.0f} at most")
        report.at_most(f"soak: growth of {name}", last / middle, GROWTH)
