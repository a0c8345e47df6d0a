"""How CPU time and memory grow when one input is ten times as large: a page, a sitemap, a seed list and so on.

Each input is tried at size 1, for the fixed cost, then at a large but real size, and at ten times that.
SOULUO_BENCH_INPUTS names some of them, with commas between.
"""

import itertools
import json
import os
import random
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote

from support import mock_files, mock_hosts, mock_pages, report
from support.client import Client
from support.engine import Engine, fresh_engine
from support.stopwatch import Cost, cpu_seconds, peak_rss, timed
from support.system import SEED, Argument, BenchError, call

# Growth in proportion gives 10, and by the square 100.
MOST_GROWTH = 20
# A smaller difference from the fixed cost is noise, and counts as this much.
LEAST_SECONDS = 0.05
LEAST_SHARE_OF_FIXED = 0.1
LEAST_MEGABYTES = 10
MEMORY_CAP = 2 << 30
QUERIES = 200
HOME = "<title>首页</title><p>home"
COMMON = (
    "的一是在不了有和人这中大为上个国我以要他时来用们生到作地于出就分对成会可主发年动同工也能下过子说产种面而方后多定行"
    "学法所民得经十三之进着等部度家电力里如水化高自二理起小物现实加量都两体制机当使点从业本去把性好应开它合还因由其些然"
)


@dataclass(frozen=True)
class Input:
    unit: str
    usual: int
    cost: Callable[[Engine, int], Cost]


def chinese(characters: int, salt: int = 0) -> str:
    return "".join(random.Random(f"{SEED} {salt}").choices(COMMON, k=characters))


def paragraphs(count: int) -> str:
    return "".join(f"<div><p>{chinese(60, number)}，<b>word{number}</b>。</p></div>\n" for number in range(count))


def capped(engine: Engine, *arguments: Argument) -> Cost:
    return timed(*engine.command(*arguments), inside=["prlimit", f"--data={MEMORY_CAP}"])[0]


def expect_urls(engine: Engine, status: str, count: int) -> None:
    """A cost counts only if the input was read to its end."""
    if (found := engine.stats()["by_status"].get(status, 0)) < count:
        raise BenchError(f"{found} URLs are {status}, and not {count}")


def crawl_home(engine: Engine, files: dict[str, str], pages: int = 1) -> Cost:
    with mock_files.serve({"/": HOME} | files) as root:
        cost = capped(engine, "crawl", root, "--max-pages", pages)
    expect_urls(engine, "indexed", 1)
    return cost


def page(engine: Engine, count: int) -> Cost:
    return crawl_home(engine, {"/": HOME + paragraphs(count)})


def links(engine: Engine, count: int) -> Cost:
    anchors = "".join(f'<li><a href="/n/{number}.html">{chinese(12, number)}</a>' for number in range(count))
    cost = crawl_home(engine, {"/": HOME + anchors})
    expect_urls(engine, "queued", count)
    return cost


def sitemap(engine: Engine, count: int) -> Cost:
    files = {"/": HOME}
    with mock_files.serve(files) as root:
        entries = "".join(f"<url><loc>{root}/n/{number}.html</loc></url>\n" for number in range(count))
        files["/sitemap.xml"] = f"<urlset>{entries}</urlset>"
        cost = capped(engine, "crawl", root, "--max-pages", 5)
    expect_urls(engine, "queued", count - 5)
    return cost


def robots(engine: Engine, count: int) -> Cost:
    """With pages to check against the rules."""
    rules = "".join(f"Disallow: /*/closed{number}/*.php$\n" for number in range(count))
    files = {f"/page/{number}": mock_pages.page("", f"/page/{number}") for number in range(300)}
    return crawl_home(engine, files | {"/": files["/page/0"], "/robots.txt": f"User-agent: *\n{rules}"}, 300)


def import_rows(engine: Engine, rows: list[dict[str, str]]) -> Cost:
    path = engine.data.with_name("rows.jsonl")
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
    cost = capped(engine, "import", path)
    expect_urls(engine, "indexed", 1)
    return cost


def row(engine: Engine, count: int) -> Cost:
    text = "\n".join(f"{chinese(60, number)}。" for number in range(count))
    return import_rows(engine, [{"url": "https://a.example/", "text": text}])


def seed_urls(engine: Engine, count: int) -> Cost:
    path = engine.data.with_name("seeds.txt")
    with mock_files.serve({f"/{number}": HOME for number in range(count)}) as root:
        path.write_text("".join(f"{root}/{number}\n" for number in range(count)))
        cost = capped(engine, "crawl", "--seeds", path, "--max-pages", 1)
    expect_urls(engine, "queued", count - 1)
    return cost


def seed_hosts(engine: Engine, count: int) -> Cost:
    """Each on a host of its own, and each fetched. A fifth of them redirect to a further host."""
    with mock_hosts.serve(count + count // 5) as hosts:
        roots = hosts.seeds.read_text().split()
        moves = [f"to/{root.removeprefix('http://')}" for root in roots[count:]]
        lines = (f"{root}{move}\n" for root, move in itertools.zip_longest(roots[:count], moves, fillvalue=""))
        hosts.seeds.write_text("".join(lines))
        cost = capped(engine, "crawl", "--seeds", hosts.seeds, "--max-depth", 0, "--allow-net", "127.0.0.0/8")
    expect_urls(engine, "indexed", count)
    return cost


def searches(engine: Engine, rules: dict[str, object], characters: int) -> Cost:
    """Of a server that starts with these rules, and answers queries of this length."""
    import_rows(engine, [{"url": f"https://a.example/{n}", "text": chinese(1000, n)} for n in range(300)])
    lines = (f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in rules.items())
    (engine.data / "ranking.toml").write_text("".join(lines), encoding="utf-8")
    with engine.serve() as server:
        call("prlimit", f"--data={MEMORY_CAP}", "--pid", server.pid)
        client = Client(server.root)
        wall = sum(client.milliseconds(f"/search?q={quote(chinese(characters, n))}") for n in range(QUERIES))
        return Cost(cpu_seconds(server.pid), wall / 1000, peak_rss(server.pid))


def dictionary(engine: Engine, count: int) -> Cost:
    return searches(engine, {"words": [chinese(2 + number % 5, -number) for number in range(count)]}, 10)


def synonyms(engine: Engine, count: int) -> Cost:
    groups = [[chinese(4, -number), chinese(5, -count - number), f"word{number}"] for number in range(count)]
    return searches(engine, {"synonyms": groups}, 10)


def query(engine: Engine, characters: int) -> Cost:
    return searches(engine, {}, characters)


INPUTS = {
    "page": Input("paragraphs", 10_000, page),
    "links": Input("links", 5000, links),
    "sitemap": Input("URLs", 50_000, sitemap),
    "robots.txt": Input("rules", 1500, robots),
    "row": Input("paragraphs", 10_000, row),
    "seed-urls": Input("URLs", 5000, seed_urls),
    "seed-hosts": Input("hosts", 500, seed_hosts),
    "dictionary": Input("words", 50_000, dictionary),
    "synonyms": Input("groups", 10_000, synonyms),
    "query": Input("characters", 100, query),
}


def measure(name: str, given: Input) -> list[str]:
    def cost_at(size: int) -> Cost:
        with fresh_engine() as engine:
            return given.cost(engine, size)

    fixed, usual, large = costs = [cost_at(size) for size in (1, given.usual, 10 * given.usual)]
    time = (large.cpu - fixed.cpu) / max(usual.cpu - fixed.cpu, LEAST_SECONDS, LEAST_SHARE_OF_FIXED * fixed.cpu)
    memory = (large.rss - fixed.rss) / max(usual.rss - fixed.rss, LEAST_MEGABYTES)
    report.at_most(f"growth, {name}: times the CPU", time, MOST_GROWTH)
    report.at_most(f"growth, {name}: times the memory", memory, MOST_GROWTH)
    seconds, megabytes = (f"{cost.cpu:.2f}" for cost in costs), (f"{cost.rss:.0f}" for cost in costs)
    return [name, f"{given.usual:,} {given.unit}", "; ".join(seconds), "; ".join(megabytes)]


def run() -> None:
    names = os.environ.get("SOULUO_BENCH_INPUTS", ",".join(INPUTS)).split(",")
    if unknown := set(names) - set(INPUTS):
        raise BenchError(f"unknown: {', '.join(unknown)}; the inputs are {', '.join(INPUTS)}")
    rows = [measure(name, INPUTS[name]) for name in names]
    report.table(["Input", "Size", "CPU, s, at 1; that size; ten times it", "Peak memory, MB"], rows)
