#!/usr/bin/env python3
"""Checks that every crate in the binary has a licence that we accept, and can print their notices."""

import argparse
import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
# None of these asks more of a redistributor than to keep a notice.
ACCEPTED = {
    "0BSD",
    "Apache-2.0",
    "Apache-2.0 WITH LLVM-exception",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "CC0-1.0",
    "CDLA-Permissive-2.0",
    "ISC",
    "MIT",
    "MIT-0",
    "Unicode-3.0",
    "Unlicense",
    "Zlib",
}
NOTICE_FILE = re.compile(r"(licen[cs]e|unlicense|copying|copyright|notice)(?!.*\.rs$)", re.IGNORECASE)
NOT_COMPILED = {"benches", "examples", "tests"}
INTRODUCTION = """\
Souluo is built from the crates below, whose source is at https://crates.io/. Through them it includes:

- the dictionary of jieba (MIT, Copyright (c) 2013 Sun Junyi);
- the readings of pinyin-data (MIT, Copyright (c) 2016 mozillazg);
- the character tables of OpenCC (Apache-2.0, Carbo Kuo and contributors);
- the Public Suffix List, unchanged (MPL-2.0; its source is at https://publicsuffix.org/list/);
- SQLite (public domain), and Rust's standard library (MIT or Apache-2.0).

A crate marked * comes without a licence file. It is the copyright of its authors, under the standard text of the
licence named, which is among those that follow the list.
"""

Crate = dict[str, Any]


def is_accepted(expression: str) -> bool:
    """Reads an SPDX expression. Old crates write `/` for OR.

    >>> [is_accepted(each) for each in ["MIT/GPL-3.0", "(MIT OR GPL-3.0) AND Zlib", "GPL-3.0 AND Zlib OR MIT"]]
    [True, True, True]
    >>> [is_accepted(each) for each in ["", "GPL-3.0", "MIT AND GPL-3.0", "(MIT OR Zlib) AND GPL-3.0"]]
    [False, False, False, False]
    """
    if group := re.search(r"\(([^()]*)\)", expression):
        return is_accepted(expression.replace(group[0], "MIT" if is_accepted(group[1]) else "refused"))
    choices = re.split(r" OR |/", expression)
    return any(all(name.strip() in ACCEPTED for name in choice.split(" AND ")) for choice in choices)


def crates_of_the_binary() -> list[Crate]:
    """Build dependencies count, since some of them write tables into it."""
    command = ["cargo", "metadata", "--locked", "--format-version=1", "--filter-platform=host-tuple"]
    metadata = json.loads(subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout)
    crates = {crate["id"]: crate for crate in metadata["packages"]}
    edges = {node["id"]: node["deps"] for node in metadata["resolve"]["nodes"]}
    waiting = [key for key, crate in crates.items() if crate["name"] == "souluo"]
    reached = set()
    while waiting:
        if (key := waiting.pop()) not in reached:
            reached.add(key)
            waiting += [edge["pkg"] for edge in edges[key] if any(use["kind"] != "dev" for use in edge["dep_kinds"])]
    return [crates[key] for key in sorted(reached) if key not in metadata["workspace_members"]]


def notice_texts(crate: Crate) -> list[str]:
    """Those in subfolders too, where a crate keeps the C library that it bundles."""
    folder = Path(crate["manifest_path"]).parent
    files = (path for path in sorted(folder.rglob("*")) if NOTICE_FILE.match(path.name) and path.is_file())
    shipped = (path for path in files if NOT_COMPILED.isdisjoint(path.relative_to(folder).parts))
    return [path.read_text(encoding="utf-8", errors="replace").strip() for path in shipped]


def print_notices(crates: list[Crate]) -> None:
    print(INTRODUCTION)
    users = defaultdict(list)
    for crate in crates:
        name, texts = f"{crate['name']} {crate['version']}", notice_texts(crate)
        authors = ", ".join(crate["authors"]) or crate["repository"] or ""
        print(f"{name}: {crate['license']}" + ("" if texts else f" * {authors}"))
        for text in dict.fromkeys(texts):
            users[text].append(name)
    for text, names in users.items():
        print(f"\n{'=' * 80}\n{', '.join(names)}\n{'=' * 80}\n\n{text}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notices", action="store_true", help="print the third-party notices")
    wants_notices = parser.parse_args().notices
    crates = crates_of_the_binary()
    if refused := [crate for crate in crates if not is_accepted(crate["license"] or "")]:
        sys.exit("\n".join(f"{crate['name']}: the licence {crate['license']} is not accepted" for crate in refused))
    if wants_notices:
        print_notices(crates)
    else:
        print(f"The licences of all {len(crates)} crates are accepted.")


if __name__ == "__main__":
    main()
