"""A crawler and three indexers which, put together, do the job of `souluo crawl`."""

import re
from collections.abc import Callable
from pathlib import Path

from support import cache
from support.engine import Row, json_lines
from support.stopwatch import Cost, timed
from support.system import BenchError, call, need
from support.web import Web

PINS = "resiliparse==2.1.0", "rjieba==0.2.2", "tantivy==0.27.0", "pagefind_bin_extended==1.5.2"
PARTS = Path(__file__).parent / "scripts/assembled_parts.py"
SOME_LINK_WAS_BROKEN = 8

# Takes wget2's mirror and a folder for the index; returns the cost and the number of pages indexed.
Indexer = Callable[[Path, Path], tuple[Cost, int]]


def wget2(web: Web, mirror: Path) -> Cost:
    """Downloads pages only, as Souluo does."""
    return web.visit(
        need("wget2"),
        *("--quiet", "--no-config", "--no-proxy", "--no-hsts", "--no-hpkp", "--no-ocsp"),
        *("--recursive", "--level=1000", "--max-threads=8", "-P", mirror),
        "--ignore-tags=img,link,script,object,form,meta,iframe,embed,source",
        exits=(0, SOME_LINK_WAS_BROKEN),
    )


def count(pattern: str, output: str) -> int:
    found = re.search(pattern, output)
    if not found:
        raise BenchError(f"no count of pages in: {output[-300:]}")
    return int(found[1])


def pagefind(mirror: Path, index: Path) -> tuple[Cost, int]:
    (program,) = cache.venv(*PINS).glob("lib/*/site-packages/pagefind_bin_extended/pagefind_extended")
    cost, output = timed(program, "--site", mirror, "--output-path", index)
    return cost, count(r"Indexed (\d+) page", output)


def omega(mirror: Path, index: Path) -> tuple[Cost, int]:
    options = "--db", index, "--url", "/", "--mime-type=xml:ignore"
    cost, _ = timed(need("omindex"), *options, mirror, inside=("env", "XAPIAN_CJK_NGRAM=1"))
    return cost, count(r"number of documents = (\d+)", call(need("xapian-delve"), index))


def parts(mirror: Path, index: Path) -> tuple[Cost, int]:
    cost, output = timed(cache.venv(*PINS) / "bin/python", PARTS, "index", mirror, index)
    return cost, count(r"(\d+) pages", output)


def texts(mirror: Path) -> list[Row]:
    """The `url`, `title`, main `text` and `words` of each page, as read by the parts and not by Souluo."""
    return json_lines(call(cache.venv(*PINS) / "bin/python", PARTS, "text", mirror))
