"""CPU time to read Chinese and English PDFs, and the share of the text found, against pdftotext.

SOULUO_BENCH_PDFS names a folder of PDFs to use instead of those in Debian's manuals.
"""

import os
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from support import cache, report
from support.engine import extract
from support.stopwatch import timed
from support.system import BenchError, files_below, need

PACKAGES = "debian-reference-en", "debian-reference-zh-cn", "maint-guide", "maint-guide-zh-cn"

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
TOKEN = re.compile(rf"[{CJK}]|[^\W{CJK}]+")
# Long enough that words out of order, or run together, count as lost.
SHINGLE_TOKENS = 4


@dataclass(frozen=True)
class Reading:
    their_cpu: float
    our_cpu: float
    their_shingles: int
    shared_shingles: int

    def __str__(self) -> str:
        share = f"{self.shared_shingles / self.their_shingles:.1%}" if self.their_shingles else "none"
        return f"CPU {self.our_cpu:.2f} s, pdftotext {self.their_cpu:.2f} s; share of its text: {share}"


def shingles(text: str) -> set[tuple[str, ...]]:
    # NFKC, since one reader may keep a ligature or a full-width form that the other spells out.
    tokens = TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())
    return set(zip(*(tokens[start:] for start in range(SHINGLE_TOKENS)), strict=False))


def compare(pdftotext: str, file: Path) -> Reading:
    """A process for each file, on both sides."""
    file.read_bytes()  # Into the page cache, for whoever comes first.
    their_cost, their_text = timed(pdftotext, "-enc", "UTF-8", file, "-")
    our_cost, (row,) = extract([file])
    if "error" in row:
        raise BenchError(f"Souluo says: {row['error']} (pdftotext: CPU {their_cost.cpu:.2f} s)")
    theirs = shingles(their_text)
    return Reading(their_cost.cpu, our_cost.cpu, len(theirs), len(theirs & shingles(row["text"])))


def run() -> None:
    pdftotext = need("pdftotext")
    files = files_below(Path(os.environ.get("SOULUO_BENCH_PDFS") or cache.debian(*PACKAGES)), ".pdf")
    readings = []
    for file in files:
        try:
            readings.append(compare(pdftotext, file))
            report.note(f"documents, {file.name}: {readings[-1]}")
        except BenchError as error:
            report.note(f"documents, {file.name}: {error}")
    report.expect("documents: every file is read", len(readings) == len(files), f"{len(readings)} of {len(files)}")
    if readings:
        total = Reading(
            sum(reading.their_cpu for reading in readings),
            sum(reading.our_cpu for reading in readings),
            sum(reading.their_shingles for reading in readings),
            sum(reading.shared_shingles for reading in readings),
        )
        report.note(f"documents, all that were read: {total}")
