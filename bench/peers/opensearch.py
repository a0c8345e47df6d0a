"""A throwaway OpenSearch node on loopback, with one index of pages."""

import contextlib
import itertools
import json
import time
from collections.abc import Iterable, Iterator

from support import services
from support.engine import Row
from support.stopwatch import Cost, cpu_seconds, peak_rss
from support.system import BenchError, request, wait_for
from support.wrk import Request

PAGES_PER_BULK = 2000

# One shard, bigrams for Chinese, and offsets in the index so that highlighting analyses nothing.
TEXT = {"type": "text", "analyzer": "cjk"}
INDEX = {
    "settings": {
        "number_of_shards": 1,
        "number_of_replicas": 0,
        "refresh_interval": "-1",
        "translog.durability": "async",
        "requests.cache.enable": False,
    },
    "mappings": {
        "dynamic": False,
        "properties": {"url": {"type": "keyword"}, "title": TEXT, "text": {**TEXT, "index_options": "offsets"}},
    },
}


class OpenSearch:
    def __init__(self, root: str, pid: int, operator: str) -> None:
        self.url = root + "/pages"
        self.pid = pid
        self.operator = operator
        request(self.url, "PUT", json.dumps(INDEX))

    def pages(self) -> int:
        return int(self._stats()["docs"]["count"])

    def megabytes(self) -> float:
        return float(self._stats()["store"]["size_in_bytes"]) / 1e6

    def load(self, rows: Iterable[Row]) -> Cost:
        """The server's cost, up to a durable, searchable index. Then merges it, off the clock."""
        lines = (json.dumps({key: row[key] for key in ("url", "title", "text")}, ensure_ascii=False) for row in rows)
        cpu, start = cpu_seconds(self.pid), time.monotonic()
        while batch := "".join(f'{{"index":{{}}}}\n{line}\n' for line in itertools.islice(lines, PAGES_PER_BULK)):
            if json.loads(request(self.url + "/_bulk?filter_path=errors", "POST", batch))["errors"]:
                raise BenchError("OpenSearch refused some pages")
        self._settle()
        cost = Cost(cpu_seconds(self.pid) - cpu, time.monotonic() - start, peak_rss(self.pid))
        request(self.url + "/_forcemerge?max_num_segments=1", "POST", seconds=3600)
        self._settle()
        return cost

    def search_request(self, query: str) -> Request:
        """For a top 10 with snippets. One field and no total: its cheapest form."""
        body = {
            "size": 10,
            "track_total_hits": False,
            "_source": ["url", "title"],
            "query": {"match": {"text": {"query": query, "operator": self.operator}}},
            "highlight": {"fields": {"text": {"fragment_size": 100, "number_of_fragments": 1}}},
        }
        return Request(self.url + "/_search", json.dumps(body))

    def snippets(self, query: str) -> list[str]:
        url, body = self.search_request(query)
        hits = json.loads(request(url, "POST", body))["hits"]["hits"]
        return ["".join(hit.get("highlight", {}).get("text", ())) for hit in hits]

    def _stats(self) -> Row:
        stats: Row = json.loads(request(self.url + "/_stats"))["_all"]["primaries"]
        return stats

    def _settle(self) -> None:
        for step in "refresh", "flush":
            request(f"{self.url}/_{step}", "POST")
        time.sleep(0.2)  # For the merges that the flush sets off to begin.
        wait_for(lambda: not self._stats()["merges"]["current"], 1800, pause=0.2)


@contextlib.contextmanager
def serve(operator: str, heap: str) -> Iterator[OpenSearch]:
    """`operator` joins the words of a query: `and` or `or`."""
    with services.opensearch(heap) as node:
        yield OpenSearch(node.url, node.pid, operator)
