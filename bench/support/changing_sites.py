"""Mock sites whose pages keep changing, and now and then go away, while their number stays the same."""

import contextlib
import random
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.system import free_port

_VOCABULARY = (
    "学校 学院 学生 教师 课程 考试 成绩 图书 实验 研究 项目 申请 通知 会议 报告 计划 管理 服务 系统 网络 数据 信息 "
    "技术 科学 工程 经济 文化 历史 社会 城市 交通 环境 能源 农业 医院 健康 安全 质量 标准 政策 发展 建设 改革 合作"
)
WORDS = _VOCABULARY.split()
LINKS_PER_PAGE = 4
SENTENCES_PER_PAGE = 40
# The share of versions that are an error, by status.
OUTAGES = {404: 0.002, 500: 0.002}


@dataclass(frozen=True)
class Site:
    root: str
    pages: int
    lifetime: float  # Of a version, in seconds.

    def url(self, number: int) -> str:
        return f"{self.root}/page/{number}" if number else f"{self.root}/"

    def version(self, number: int) -> int:
        """Pages change in turn."""
        return int(time.time() / self.lifetime + number / self.pages)

    def marker(self, number: int, version: int) -> str:
        """A word that this version alone has."""
        return "".join(random.Random(f"marker {self.url(number)} {version}").choices("bcfghjkmnpqvwxz", k=12))

    def page(self, number: int, version: int) -> str:
        rng = random.Random(f"{self.url(number)} {version}")
        title, *sentences = ("".join(rng.choices(WORDS, k=rng.randint(4, 9))) for _ in range(SENTENCES_PER_PAGE))
        children = range(LINKS_PER_PAGE * number + 1, min(LINKS_PER_PAGE * (number + 1) + 1, self.pages))
        targets = [*children, rng.randrange(self.pages)]
        links = "".join(f'<li><a href="{self.url(target)}">{rng.choice(WORDS)}</a>' for target in targets)
        text = f"{'。'.join(sentences)}。{self.marker(number, version)}"
        return f"<!doctype html><meta charset=utf-8><title>{title}</title><h1>{title}</h1><p>{text}<ul>{links}</ul>"

    def status(self, number: int, version: int) -> int:
        """Only leaves fail, so that no page is cut off."""
        if LINKS_PER_PAGE * number + 1 < self.pages:
            return 200
        rng = random.Random(f"status {self.url(number)} {version}")
        return rng.choices([200, *OUTAGES], [1 - sum(OUTAGES.values()), *OUTAGES.values()])[0]


class Listener(ThreadingHTTPServer):
    site: Site
    requests = 0

    def handle_error(self, *_: object) -> None:
        """A crawler that is killed drops its connections."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Listener

    def do_GET(self) -> None:
        site, name = self.server.site, "0" if self.path == "/" else self.path.removeprefix("/page/")
        status, tag, body = 404, '"none"', b""
        if name.isdecimal() and int(name) < site.pages:
            self.server.requests += 1
            version = site.version(int(name))
            tag = f'"{version}"'
            status = 304 if self.headers["If-None-Match"] == tag else site.status(int(name), version)
            body = site.page(int(name), version).encode() if status == 200 else b""
        self.send_response(status)
        for field in (("Content-Type", "text/html"), ("Content-Length", str(len(body))), ("ETag", tag)):
            self.send_header(*field)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


@contextlib.contextmanager
def serve(count: int, pages: int, lifetime: float) -> Iterator[list[Listener]]:
    """Each site has a loopback address of its own."""
    port = free_port()
    with contextlib.ExitStack() as stack:
        listeners = []
        for address in (f"127.2.{number}.1" for number in range(count)):
            listener = stack.enter_context(Listener((address, port), Handler))
            listener.site = Site(f"http://{address}:{port}", pages, lifetime)
            threading.Thread(target=listener.serve_forever, daemon=True).start()
            stack.callback(listener.shutdown)
            listeners.append(listener)
        yield listeners
