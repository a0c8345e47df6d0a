#!/usr/bin/env python3
"""Runs the benchmarks named on the command line, or lists them.

    cargo build --release && python3 bench/run.py pipeline hosts

Keep the machine idle. The exit status is 1 if a figure falls short of its goal or a benchmark cannot run.

SOULUO              the binary (target/release/souluo)
SOULUO_BENCH_CACHE  the folder for sites and peers (/var/cache/souluo-bench for root, else ~/.cache/souluo-bench)
SOULUO_BENCH_SEED   draws other samples (1)

Each module in benchmarks/ names its own settings.
"""

import signal
import sys
from collections.abc import Callable

from benchmarks import (
    background,
    cluster,
    console,
    documents,
    extraction,
    frontier,
    growth,
    hard,
    hosts,
    learn,
    pagerank,
    pipeline,
    queries,
    recrawls,
    scale,
    soak,
    strategies,
)
from support import report
from support.engine import BINARY
from support.system import BenchError

BENCHMARKS: dict[str, Callable[[], None]] = {
    "pipeline": pipeline.run,
    "queries": queries.run,
    "scale": scale.run,
    "hard": hard.run,
    "growth": growth.run,
    "background": background.run,
    "console": console.run,
    "learn": learn.run,
    "pagerank": pagerank.run,
    "recrawls": recrawls.run,
    "soak": soak.run,
    "hosts": hosts.run,
    "cluster": cluster.run,
    "frontier": frontier.run,
    "strategies": strategies.run,
    "extraction": extraction.run,
    "documents": documents.run,
}


def main(names: list[str]) -> int:
    if not names or names[0] in ("-h", "--help"):
        for name, benchmark in BENCHMARKS.items():
            summary = (sys.modules[benchmark.__module__].__doc__ or "").partition("\n")[0]
            print(f"{name:<12}{summary}")
        return 0
    if unknown := [name for name in names if name not in BENCHMARKS]:
        print(f"unknown: {', '.join(unknown)}; the benchmarks are {', '.join(BENCHMARKS)}", file=sys.stderr)
        return 2
    if not BINARY.is_file():
        print(f"there is no {BINARY}: run `cargo build --release`, or name the binary in SOULUO", file=sys.stderr)
        return 1
    for name in names:
        try:
            BENCHMARKS[name]()
        except (BenchError, OSError) as error:
            report.expect(name, False, str(error))
    return report.conclude()


if __name__ == "__main__":
    # Unwind on SIGTERM too, so that no server is left running.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
