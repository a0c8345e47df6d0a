"""Megabytes of HTML turned into main text in a CPU second, against trafilatura.

SOULUO_BENCH_HTML names a folder of pages to use instead of the real sites'.
SOULUO_BENCH_SAMPLE is the number of pages drawn (1000).
"""

import os
import random
from pathlib import Path

from support import cache, report
from support.engine import extract
from support.sites import FIVE_SITES, html_files
from support.system import SEED, call, files_below

SAMPLE = int(os.environ.get("SOULUO_BENCH_SAMPLE", "1000"))
PINS = "trafilatura==2.3.1", "lxml_html_clean==0.4.6"
SCRIPT = Path(__file__).parent.parent / "peers/scripts/trafilatura_text.py"

LEAD = 10
PAGES_WITH_TEXT_OVER_PEER = 0.95  # No winning by giving up.


def draw_sample() -> list[Path]:
    folder = os.environ.get("SOULUO_BENCH_HTML")
    files = files_below(Path(folder), ".html", ".htm") if folder else html_files(*FIVE_SITES)
    return random.Random(SEED).sample(files, min(SAMPLE, len(files)))


def run() -> None:
    files = draw_sample()
    python = cache.venv(*PINS) / "bin/python"
    size = sum(len(file.read_bytes()) for file in files) / 1e6  # Which also fills the page cache.
    report.note(f"extraction: {len(files)} pages, {size:.1f} MB")

    their_cpu, their_pages = map(float, call(python, SCRIPT, *files).split())
    report.note(f"extraction, trafilatura: CPU {their_cpu:.2f} s, {size / their_cpu:.2f} MB a CPU second")
    ours, rows = extract(files)
    report.note(f"extraction, Souluo: {ours}, {size / ours.cpu:.1f} MB a CPU second")

    our_pages = sum(bool(row.get("text")) for row in rows)
    report.at_least("extraction: pages with text", our_pages, PAGES_WITH_TEXT_OVER_PEER * their_pages)
    report.at_least("extraction: times faster than trafilatura", their_cpu / ours.cpu, LEAD)
