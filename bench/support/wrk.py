"""Puts a server under load with wrk until its cost has settled."""

import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from support import report
from support.stopwatch import cpu_seconds
from support.system import BenchError, call, need, scratch_folder

SCRIPT = Path(__file__).with_name("requests.lua")
CONNECTIONS = 8
ROUND_SECONDS = 6
MOST_ROUNDS = int(os.environ.get("SOULUO_BENCH_ROUNDS", "25"))
# A JVM warms slowly: go on for this many requests, and until the last rounds gain little.
WARM_UP_REQUESTS = 40_000
LAST_ROUNDS = 3
LITTLE_GAIN = 0.03


class Request(NamedTuple):
    url: str
    body: str = ""


class Load(NamedTuple):
    cpu_ms: float
    per_second: float
    p99_ms: float


def has_settled(rounds: list[Load]) -> bool:
    cpu = [each.cpu_ms for each in rounds]
    return len(cpu) > LAST_ROUNDS and min(cpu[-LAST_ROUNDS:]) > (1 - LITTLE_GAIN) * min(cpu[:-LAST_ROUNDS])


def measure(name: str, pid: int, requests: list[Request]) -> Load:
    """The best of several rounds, each of which takes up the requests where the last left off."""
    rounds: list[Load] = []
    sent = 0
    root = "http://" + urlsplit(requests[0].url).netloc
    wrk = need("wrk"), "-t1", f"-c{CONNECTIONS}", f"-d{ROUND_SECONDS}s", "--timeout=30s", "-s", SCRIPT, root
    with scratch_folder() as scratch:
        listing = scratch / "requests"
        listing.write_text("".join(f"{url.removeprefix(root)}\t{body}\n" for url, body in requests))
        while len(rounds) < MOST_ROUNDS and not (sent > WARM_UP_REQUESTS and has_settled(rounds)):
            before = cpu_seconds(pid)
            output = call(*wrk, "--", listing, sent)
            count, micros, p99, errors = map(float, output.rpartition("result")[2].split())
            if errors or not count:
                raise BenchError(f"{name}: {errors:.0f} errors in {count:.0f} requests")
            sent += int(count)
            rounds.append(Load((cpu_seconds(pid) - before) * 1e3 / count, count * 1e6 / micros, p99 / 1e3))
    cpu_ms, per_second, p99_ms = zip(*rounds, strict=True)
    best = Load(min(cpu_ms), max(per_second), min(p99_ms))
    report.note(
        f"{name}: CPU {best.cpu_ms:.3f} ms a query, {best.per_second:.0f} a second, p99 {best.p99_ms:.1f} ms "
        f"({len(rounds)} rounds, {sent} queries)"
    )
    return best
