"""Souluo as a black box: its command line and its HTTP routes."""

import contextlib
import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from support.stopwatch import Cost, timed
from support.system import Argument, BenchError, answers, call, free_port, request, scratch_folder, supervised

BINARY = Path(os.environ.get("SOULUO", "target/release/souluo")).absolute()

Row = dict[str, Any]


def json_lines(text: str) -> list[Row]:
    # `splitlines` would also split at U+2028, which JSON strings may hold.
    return [json.loads(line) for line in text.split("\n") if line]


@dataclass(frozen=True)
class Server:
    root: str
    pid: int
    log: Path

    def api_url(self, query: str) -> str:
        return f"{self.root}/api/v1/search?q={quote(query, safe='')}"

    def page_url(self, query: str) -> str:
        return f"{self.root}/search?q={quote(query, safe='')}"

    def snippets(self, query: str) -> list[str]:
        return [hit["snippet"] for hit in json.loads(request(self.api_url(query)))["hits"]]


@dataclass(frozen=True)
class Engine:
    """The product on one data folder."""

    data: Path

    def command(self, *arguments: Argument) -> list[Argument]:
        return [BINARY, *arguments, "--data", self.data]

    def stats(self) -> Row:
        stats: Row = json.loads(call(*self.command("stats", "--json")))
        return stats

    @contextlib.contextmanager
    def serve(self, verb: str = "serve", *seeds: Argument, cache_size: int = 0) -> Iterator[Server]:
        """By default without the result cache, so that every query is really run."""
        address = f"127.0.0.1:{free_port()}"
        command = [str(word) for word in self.command(verb, *seeds, "--cache-size", cache_size, "--listen", address)]
        with scratch_folder() as scratch, open(scratch / "log", "wb") as log:
            process = subprocess.Popen(command, stdout=log, stderr=log)
            with supervised("souluo serve", process, scratch / "log", lambda: answers(f"http://{address}/healthz")):
                yield Server(f"http://{address}", process.pid, scratch / "log")


@contextlib.contextmanager
def fresh_engine() -> Iterator[Engine]:
    with scratch_folder() as scratch:
        yield Engine(scratch / "data")


def extract(files: Sequence[Path]) -> tuple[Cost, list[Row]]:
    """A row for each file, with its `text` or an `error`."""
    cost, output = timed(BINARY, "extract", "--json", *files, exits=(0, 1))
    rows = json_lines(output)
    if len(rows) != len(files):
        raise BenchError(f"souluo extract gave {len(rows)} rows for {len(files)} files")
    return cost, rows


def segment(lines: Sequence[str]) -> list[list[str]]:
    """The words of each line, by the built-in dictionary alone."""
    with fresh_engine() as engine:
        output = call(*engine.command("segment"), stdin="\n".join(lines) + "\n")
    return [line.split() for line in output.removesuffix("\n").split("\n")]
