"""Import and queries at 200,000 generated Chinese pages, against OpenSearch.

SOULUO_BENCH_PAGES is the number of pages. SOULUO_BENCH_ROUNDS is as for `queries`.
The sentences come from software manuals, so words repeat more, and match more pages, than on the open web.
"""

import itertools
import json
import os
import random
import re
from pathlib import Path

from peers import opensearch
from peers.contest import QUERIES, Contest, by_turns
from support import report
from support.engine import Engine, extract, fresh_engine, segment
from support.sites import CHINESE, html_files
from support.stopwatch import Cost, timed
from support.system import SEED, megabytes, scratch_folder

PAGES = int(os.environ.get("SOULUO_BENCH_PAGES", "200000"))
HOSTS = 200
PAGES_TO_QUOTE = 5000
HAN = re.compile("[\u4e00-\u9fff]+")
SENTENCE = re.compile("[^。！？\n]{12,200}[。！？]")

GROWTH = 1.5  # CPU a page at N over that at N/10.
PEAK_RSS = 1024  # MB
CPU_OVER_BULK = 0.5
QUERY_LEAD = 2


def chinese_sentences() -> list[str]:
    """Those that are mostly Chinese: the manuals are not translated throughout."""
    _, rows = extract(html_files(*CHINESE))
    found = {sentence.strip() for row in rows for sentence in SENTENCE.findall(row.get("text", ""))}
    return sorted(sentence for sentence in found if 2 * len("".join(HAN.findall(sentence))) > len(sentence))


def generate(path: Path, count: int, sentences: list[str]) -> None:
    """Pages of shuffled sentences. A few hosts hold most pages, and a few pages draw most links."""
    rng = random.Random(SEED + count)
    hosts = rng.choices(range(HOSTS), [1 / (rank + 5) for rank in range(HOSTS)], k=count)
    urls = [f"https://site{host}.example/news/{number}.html" for number, host in enumerate(hosts)]
    with open(path, "w", encoding="utf-8") as out:
        for url in urls:
            title, *text = rng.sample(sentences, rng.randint(7, 17))
            links = [urls[int(count * rng.random() ** 3)] for _ in range(rng.randint(5, 15))]
            row = {"url": url, "title": title[:24], "text": "".join(text), "links": links}
            print(json.dumps(row, ensure_ascii=False), file=out)


def keyword_queries(sentences: list[str], rng: random.Random) -> list[str]:
    """One to three words of a sentence, as a visitor would type them."""
    words = ([word for word in line if len(word) > 1 and HAN.fullmatch(word)] for line in segment(sentences))
    pools = [pool for pool in words if len(pool) >= 3]
    many = (" ".join(rng.sample(rng.choice(pools), rng.randint(1, 3))) for _ in range(QUERIES))
    return list(dict.fromkeys(many))[: QUERIES // 2]


def clause_queries(corpus: Path, rng: random.Random) -> list[str]:
    """Unsegmented clauses, as if pasted from a page."""
    with open(corpus, encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in itertools.islice(lines, PAGES_TO_QUOTE)]
    clauses = sorted({clause for text in texts for clause in HAN.findall(text) if 4 <= len(clause) <= 10})
    return rng.sample(clauses, min(len(clauses), QUERIES // 2))


def time_import(engine: Engine, corpus: Path, count: int) -> Cost:
    cost, _ = timed(*engine.command("import", corpus))
    report.job(f"scale, Souluo at {count}", cost, megabytes(engine.data), engine.stats()["pages"], count)
    return cost


def run() -> None:
    sentences, rng = chinese_sentences(), random.Random(SEED)
    with scratch_folder() as scratch, fresh_engine() as engine:
        small, large = scratch / "small.jsonl", scratch / "large.jsonl"
        generate(small, PAGES // 10, sentences)
        generate(large, PAGES, sentences)
        clauses = clause_queries(large, rng)
        contest = Contest("scale", by_turns(keyword_queries(sentences, rng), clauses), known=clauses)
        report.note(
            f"scale: {PAGES} pages from {len(sentences)} sentences, "
            f"{large.stat().st_size / 1e6:.0f} MB of JSON Lines, {len(contest.queries)} queries"
        )
        with opensearch.serve(operator="or", heap="2g") as peer, open(large, encoding="utf-8") as lines:
            bulk = peer.load(map(json.loads, lines))
            report.job("scale, OpenSearch load", bulk, peer.megabytes(), peer.pages(), PAGES)
            theirs = contest.ask_peer(peer)
        tenth = time_import(Engine(scratch / "tenth"), small, PAGES // 10)
        whole = time_import(engine, large, PAGES)
        report.at_most("scale: growth of CPU a page, from N/10 to N", whole.cpu / 10 / tenth.cpu, GROWTH)
        report.at_most("scale: peak RSS, MB", whole.rss, PEAK_RSS)
        report.at_most("scale: CPU over OpenSearch's bulk load", whole.cpu / bulk.cpu, CPU_OVER_BULK)
        with engine.serve() as server:
            contest.ask_souluo(server, theirs, QUERY_LEAD)
