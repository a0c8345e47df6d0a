"""Runs in a venv: extracts the files named with trafilatura, and prints the CPU seconds and the pages with text."""

# mypy: disable-error-code="import-not-found"

import sys
import time
from pathlib import Path

import trafilatura


def main(files: list[str]) -> None:
    # In trafilatura's favour: the clock starts after the imports, and it skips metadata and fallback extractors.
    start = time.process_time()
    with_text = sum(bool(trafilatura.extract(Path(file).read_bytes(), fast=True)) for file in files)
    print(time.process_time() - start, with_text)


if __name__ == "__main__":
    main(sys.argv[1:])
