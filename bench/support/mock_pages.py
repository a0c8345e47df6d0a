"""What the mock hosts say: an endless tree of distinct pages each, and sitemaps if asked for."""

import random
from dataclasses import dataclass

URLS_PER_SITEMAP = 50_000  # The protocol's limit.
WORDS_PER_PAGE = 80
# Few enough that the frontier stays small, and enough that no host runs out of work.
LINKS_PER_PAGE = 3

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_WORDS = [first + second for first in _SYLLABLES for second in _SYLLABLES]
_NAMESPACE = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'


@dataclass(frozen=True)
class Reply:
    kind: str  # For the log: page, sitemap, index, robots, moved or missing.
    content_type: str
    body: str


def page(root: str, path: str) -> str:
    """The words depend on both host and path, or the crawler would rightly see traps and mirrors."""
    words = random.Random(root + path).choices(_WORDS, k=WORDS_PER_PAGE)
    title, text = " ".join(words[:4]), " ".join(words[4:])
    number = path.removeprefix("/page/")
    first_child = LINKS_PER_PAGE * (int(number) if number.isdecimal() else 0) + 1
    links = "".join(f'<li><a href="/page/{first_child + n}">{words[-n - 1]}</a></li>' for n in range(LINKS_PER_PAGE))
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{title}</title></head>'
        f"<body><h1>{title}</h1><p>{text}.</p><ul>{links}</ul></body></html>"
    )


def sitemap(root: str, start: int, listed: int) -> str:
    """Addresses of a usual length, which do not come in sorted order."""
    numbers = range(start, min(start + URLS_PER_SITEMAP, listed))
    sections = random.Random(f"{root}{start}").choices(_WORDS, k=len(numbers))
    entries = "".join(
        f"<url><loc>{root}/articles/{section}/{_WORDS[number % len(_WORDS)]}-{number}.html</loc></url>\n"
        for number, section in zip(numbers, sections, strict=True)
    )
    return f"<urlset {_NAMESPACE}>\n{entries}</urlset>\n"


def sitemap_index(root: str, listed: int) -> str:
    starts = range(0, listed, URLS_PER_SITEMAP)
    entries = "".join(f"<sitemap><loc>{root}/sitemaps/{start}.xml</loc></sitemap>\n" for start in starts)
    return f"<sitemapindex {_NAMESPACE}>\n{entries}</sitemapindex>\n"


def reply(root: str, path: str, listed: int) -> Reply:
    """`listed` is the number of URLs in this host's sitemaps."""
    if path == "/" or path.startswith(("/page/", "/articles/")):
        return Reply("page", "text/html; charset=utf-8", page(root, path))
    if path.startswith("/to/"):
        return Reply("moved", "text/plain", f"http://{path.removeprefix('/to/')}")
    if path == "/robots.txt":
        pointer = f"Sitemap: {root}/sitemaps/index.xml\n" if listed else ""
        return Reply("robots", "text/plain", f"User-agent: *\nDisallow:\n{pointer}")
    if path == "/sitemaps/index.xml":
        return Reply("index", "application/xml", sitemap_index(root, listed))
    if (start := path.removeprefix("/sitemaps/").removesuffix(".xml")).isdecimal():
        return Reply("sitemap", "application/xml", sitemap(root, int(start), listed))
    return Reply("missing", "text/plain", "")
