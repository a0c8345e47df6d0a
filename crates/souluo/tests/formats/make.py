#!/usr/bin/env python3
"""Makes the sample data folder of a format version: `make.py BINARY FOLDER`.

Before a release that raises the format version, run it with that release's binary and the version as FOLDER, and
commit the result. Earlier folders never change. `../cli/formats.rs` opens a copy of each, and knows these pages.
"""

import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

# The crawler reaches it through a proxy on loopback, so the folder names no port of this machine.
SITE = "http://127.0.0.1:7700"
PAGES = {
    "/": "<title>青松图书馆</title><p>欢迎来到青松图书馆。<p><a href=/hours>开放时间</a> <a href=/rules>借阅规则</a> "
    "<a href=/old>旧址</a> <a href=/list>名单</a> <a href=/closed>已关闭</a> <a href=/staff/>馆员</a>",
    "/hours": "<title>开放时间</title><p>2024-03-05<p>阅览室每天早上八点开门，晚上十点闭馆。Reading rooms open daily.",
    "/rules": "<title>借阅规则</title><p>每位读者可以借书十本，期限三十天。<a href=/renewal>续借</a>",
    "/list": "<title>失物招领名单</title><p>雨伞一把，水杯两个。",
    "/robots.txt": "User-agent: *\nDisallow: /staff/\n",
}
ROW = (
    '{"url": "http://notes.example/1", "title": "读书会通知", '
    '"text": "本周共读《昆虫记》。", "published": "2024-04-01"}'
)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        path = self.path.removeprefix(SITE)
        body = PAGES.get(path, "").encode()
        self.send_response_only(301 if path == "/old" else 200 if body else 404)
        self.send_header("Content-Type", f"text/{'plain' if path.endswith('.txt') else 'html'}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header(*(("Location", "/hours") if path == "/old" else ("ETag", '"1"')))
        self.end_headers()
        self.wfile.write(body)


def main(binary: Path, folder: Path) -> None:
    def souluo(*arguments: str) -> None:
        subprocess.run([binary, "--data", ".", *arguments], cwd=folder, check=True)

    proxy = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=proxy.serve_forever, daemon=True).start()
    folder.mkdir()
    (folder / "souluo.toml").write_text(f"proxy = 'http://127.0.0.1:{proxy.server_port}'\n")
    (folder / "row.jsonl").write_text(ROW, encoding="utf-8")
    # The seed and its six links, of which robots.txt forbids one. That leaves /renewal waiting.
    souluo("crawl", f"{SITE}/", "--strategy", "breadth", "--max-pages", "6", "--exclude", "*/print/*")
    souluo("import", "row.jsonl")
    souluo("remove", f"{SITE}/list")
    for path in [folder / "souluo.toml", folder / "row.jsonl", *folder.rglob("*.lock")]:
        path.unlink()


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]))
