"""Serves real sites with nginx, alone in a network namespace, so that no crawler can follow their links out."""

import contextlib
import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from support.engine import Engine
from support.sites import SOURCES, Site, canonical
from support.stopwatch import Cost, timed
from support.system import Argument, need, scratch_folder, supervised

# Any port is free in a namespace of our own.
PORT = 8080

CONFIG = r"""
daemon off; master_process off; user root root; pid pid; error_log error.log crit;
events { worker_connections 1000; }
http {
    include /etc/nginx/mime.types; sendfile on; keepalive_requests 1000000;
    log_format tsv '$request_method\thttp://$server_addr:$server_port$request_uri\t$status';
    access_log access.log tsv;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    %s
}
"""


@dataclass(frozen=True)
class Web:
    """Only a command that starts with `inside` can reach the sites."""

    sites: list[Site]
    inside: list[str]
    log: Path

    @property
    def entries(self) -> list[str]:
        return [site.entry for site in self.sites]

    def findable(self) -> set[str]:
        return {url for site in self.sites for url in site.findable()}

    def requests(self) -> list[tuple[str, int]]:
        """The canonical URL and status of each GET of the latest crawl, oldest first."""
        rows = (line.split("\t") for line in self.log.read_text().splitlines())
        return [(canonical(url), int(status)) for method, url, status in rows if method == "GET"]

    def fetched(self) -> set[str]:
        return {url for url, status in self.requests() if status == 200}

    def visit(self, *command: Argument, exits: tuple[int, ...] = (0,)) -> Cost:
        """Times a crawler, which gets the entry URLs as its last arguments."""
        self.log.write_text("")
        return timed(*command, *self.entries, inside=self.inside, exits=exits)[0]

    def crawl(self, engine: Engine, *options: Argument) -> Cost:
        return self.visit(*engine.command("crawl", *options))


def server_block(site: Site, scratch: Path) -> str:
    address = urlsplit(site.root_url).netloc
    locations = ""
    if site.source.needs_sitemap:
        folder = scratch / address
        folder.mkdir()
        (folder / "robots.txt").write_text(f"User-agent: *\nDisallow:\n\nSitemap: {site.root_url}sitemap.xml\n")
        (folder / "sitemap.xml").write_text(
            '<?xml version="1.0" encoding="UTF-8"?>\n<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
            + "".join(f"<url><loc>{url}</loc></url>\n" for url in sorted(site.pages()))
            + "</urlset>\n"
        )
        # wget2 ignores a sitemap sent as text/xml.
        locations = (
            f'location = /robots.txt {{ root "{folder}"; }} '
            f'location = /sitemap.xml {{ root "{folder}"; types {{ application/xml xml; }} }}'
        )
    return f'server {{ listen {address}; root "{site.folder}"; {locations} }}'


@contextlib.contextmanager
def serve(*names: str) -> Iterator[Web]:
    sites = [Site(name, f"http://127.1.0.{list(SOURCES).index(name) + 1}:{PORT}/") for name in names]
    # Other users than root need a user namespace to own the network one.
    is_root = os.geteuid() == 0
    seal = [need("unshare"), "--net", *([] if is_root else ["--map-root-user"])]
    enter = [need("nsenter"), "--net", *([] if is_root else ["--user", "--preserve-credentials"])]
    with_loopback = ["sh", "-c", f'{need("ip")} link set lo up && exec "$@"', "sh"]
    with scratch_folder() as scratch, open(scratch / "error.log", "ab") as log:
        (scratch / "nginx.conf").write_text(CONFIG % "\n".join(server_block(site, scratch) for site in sites))
        nginx = [need("nginx"), "-p", str(scratch), "-e", "error.log", "-c", "nginx.conf"]
        process = subprocess.Popen([*seal, *with_loopback, *nginx], stdout=log, stderr=log)
        with supervised("nginx", process, scratch / "error.log", (scratch / "pid").exists):
            yield Web(sites, [*enter, f"--target={process.pid}"], scratch / "access.log")
