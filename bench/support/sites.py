"""Real sites: the HTML documentation in Debian packages, and which of its pages a crawler should find."""

import contextlib
import hashlib
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import quote, unquote, urljoin, urlsplit

from support import cache


@dataclass(frozen=True)
class Source:
    packages: tuple[str, ...]
    root: str
    entry: str = "index.html"
    needs_sitemap: bool = False

    def unpacked(self) -> Path:
        return cache.debian(*self.packages)

    def folder(self) -> Path:
        return self.unpacked() / self.root


SOURCES = {
    "python": Source(("python3.11-doc",), "usr/share/doc/python3.11/html"),
    "postgres": Source(("postgresql-doc-15",), "usr/share/doc/postgresql-doc-15/html"),
    "gimp": Source(("gimp-help-zh-cn",), "usr/share/gimp/2.0/help/zh_CN"),
    "handbook-cn": Source(("debian-handbook",), "usr/share/doc/debian-handbook/html", "zh-CN/index.html"),
    "libreoffice-cn": Source(
        ("libreoffice-help-zh-cn", "libreoffice-help-common"),
        "usr/share/libreoffice/help",
        "zh-CN/text/shared/05/new_help.html",
        needs_sitemap=True,  # Its navigation is all JavaScript.
    ),
    "jdk": Source(("openjdk-17-doc",), "usr/share/doc/openjdk-17-jre-headless/api"),
}
CHINESE = "gimp", "handbook-cn", "libreoffice-cn"
FIVE_SITES = "python", "postgres", *CHINESE


def canonical(url: str) -> str:
    """One spelling for each page: no query or fragment, and `/index.html` for `/`."""
    parts = urlsplit(url)
    path = quote(unquote(parts.path)) or "/"
    return f"{parts.scheme}://{parts.netloc}{path}{'index.html' if path.endswith('/') else ''}"


class LinkParser(HTMLParser):
    def __init__(self, url: str) -> None:
        super().__init__()
        self.base = url
        self.found: set[str] = set()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        href = dict(attrs).get("href")
        if href and tag == "base":
            self.base = urljoin(self.base, href)
        elif href and tag == "a":
            self.found.add(href.strip().partition("#")[0])


class Site:
    """A source at an address."""

    def __init__(self, name: str, root_url: str = "http://localhost/") -> None:
        self.source = SOURCES[name]
        self.folder = self.source.folder()
        self.root_url = root_url
        self.entry = root_url + self.source.entry

    def file(self, url: str) -> Path:
        return self.folder / unquote(urlsplit(url).path).lstrip("/")

    def pages(self) -> set[str]:
        """The URLs of all HTML files, linked or not."""
        paths = (path for path in self.folder.rglob("*.html") if path.is_file())
        return {self.root_url + quote(str(path.relative_to(self.folder))) for path in paths}

    def findable(self) -> set[str]:
        """What a crawler that reads sitemaps but runs no JavaScript should fetch."""
        if self.source.needs_sitemap:
            return self.pages()
        key = hashlib.sha1(bytes(self.file(self.entry)) + b"\0" + bytes(self.folder)).hexdigest()[:12]
        memo = self.source.unpacked() / f"reachable-{key}.txt"
        if not memo.exists():
            memo.write_text("\n".join(url.removeprefix(self.root_url) for url in self._follow_links()))
        return {self.root_url + path for path in memo.read_text().split()}

    def _follow_links(self) -> list[str]:
        queue = [self.entry]
        unseen = self.pages() - {self.entry}
        for url in queue:
            links = LinkParser(url)
            links.feed(self.file(url).read_text(encoding="utf-8", errors="replace"))
            for href in links.found:
                with contextlib.suppress(ValueError):
                    if (target := canonical(urljoin(links.base, href))) in unseen:
                        unseen.remove(target)
                        queue.append(target)
        return queue


def html_files(*names: str) -> list[Path]:
    """The files of these sites' findable pages, in a fixed order."""
    return [site.file(url) for site in map(Site, names) for url in sorted(site.findable())]
