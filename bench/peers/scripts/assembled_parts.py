"""Runs in the peers' venv: Resiliparse, jieba-rs and tantivy, each behind its Python binding.

assembled_parts.py index MIRROR FOLDER    builds an index, and prints the number of pages
assembled_parts.py text MIRROR            prints a line of JSON for each page
"""

# mypy: disable-error-code="import-not-found"

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import rjieba
import tantivy
from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree

HAN = re.compile("[\u4e00-\u9fff]+")
WRITER_BYTES = 256_000_000


def pages(mirror: Path) -> Iterator[tuple[str, str, str]]:
    for path in sorted(mirror.rglob("*.html")):
        tree = HTMLTree.parse_from_bytes(path.read_bytes(), "utf-8")
        text = extract_plain_text(tree, main_content=True, preserve_formatting=False, alt_texts=False)
        yield f"http://{path.relative_to(mirror)}", tree.title or "", text


def segment(text: str) -> str:
    return HAN.sub(lambda run: f" {' '.join(rjieba.cut(run[0]))} ", text)


def print_texts(mirror: Path) -> None:
    for url, title, text in pages(mirror):
        print(json.dumps({"url": url, "title": title, "text": text, "words": sorted(set(segment(text).split()))}))


def build_index(mirror: Path, folder: Path) -> None:
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("url", stored=True, tokenizer_name="raw")
    schema.add_bytes_field("original", stored=True, indexed=False)
    for field in "title", "text":
        schema.add_text_field(field, tokenizer_name="en_stem", index_option="position")
    folder.mkdir()
    index = tantivy.Index(schema.build(), path=str(folder))
    writer = index.writer(WRITER_BYTES, 1)
    for url, title, text in pages(mirror):
        document = tantivy.Document(url=url, title=segment(title), text=segment(text))
        document.add_bytes("original", f"{title}\n{text}".encode())
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    print(index.searcher().num_docs, "pages")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["index", mirror, folder]:
            build_index(Path(mirror), Path(folder))
        case ["text", mirror]:
            print_texts(Path(mirror))
        case _:
            sys.exit(__doc__)
