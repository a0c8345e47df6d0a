"""Programs, ports, folders and settings of the machine that runs the benchmarks."""

import contextlib
import http.client
import itertools
import os
import resource
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import urlsplit

Argument = str | int | float | Path

SEED = int(os.environ.get("SOULUO_BENCH_SEED", "1"))

# The Debian package of each program, where the names differ.
PACKAGES = {
    "ip": "iproute2",
    "nginx": "nginx-light",
    "nsenter": "util-linux",
    "omindex": "xapian-omega",
    "pdftotext": "poppler-utils",
    "unshare": "util-linux",
    "xapian-delve": "xapian-tools",
}

# Below the ephemeral range, where polling a port that is not yet open can connect to itself.
_ports = itertools.count(20000 + os.getpid() % 100 * 100)


class BenchError(Exception):
    """A benchmark cannot go on; the message says why."""


def need(program: str) -> str:
    """The path of a program, or an error that says how to get it."""
    path = shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin:/sbin")
    if not path:
        raise BenchError(f"{program} is missing: apt-get install {PACKAGES.get(program, program)}")
    return path


def call(*command: Argument, stdin: str = "", cwd: Path | None = None, exits: tuple[int, ...] = (0,)) -> str:
    """The standard output of a command that is not being timed."""
    words = [str(word) for word in command]
    done = subprocess.run(words, input=stdin, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode not in exits:
        raise BenchError(f"{Path(words[0]).name} exited {done.returncode}: {(done.stderr or done.stdout)[-400:]}")
    return done.stdout


def request(url: str, method: str = "GET", body: str | None = None, seconds: float = 600) -> bytes:
    """The body of a 2xx reply. Unlike urllib, this never goes through a proxy."""
    parts = urlsplit(url)
    headers = {"Content-Type": "application/json", "User-Agent": "Mozilla/5.0 (X11; Linux x86_64)"}
    with contextlib.closing(http.client.HTTPConnection(parts.netloc, timeout=seconds)) as link:
        link.request(method, f"{parts.path}?{parts.query}".rstrip("?"), body.encode() if body else None, headers)
        reply = link.getresponse()
        content = reply.read()
    if reply.status >= 300:
        raise BenchError(f"{method} {url} answered {reply.status}: {content[:200]!r}")
    return content


def answers(url: str) -> bool:
    try:
        request(url, seconds=10)
    except (BenchError, OSError, http.client.HTTPException):
        return False
    return True


def free_port() -> int:
    while True:
        port = next(_ports)
        with contextlib.suppress(OSError), socket.socket() as probe:
            probe.bind(("127.0.0.1", port))
            return port


def wait_for(condition: Callable[[], bool], seconds: float, pause: float = 0.05) -> bool:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if condition():
            return True
        time.sleep(pause)
    return False


@contextlib.contextmanager
def supervised(name: str, process: subprocess.Popen[bytes], log: Path, ready: Callable[[], bool]) -> Iterator[None]:
    """Waits until a throwaway server is ready, and kills it afterwards."""
    try:
        if not wait_for(lambda: process.poll() is not None or ready(), 300) or process.poll() is not None:
            raise BenchError(f"{name} did not start: {log.read_text(errors='replace')[-600:]}")
        yield
    finally:
        process.kill()
        process.wait()


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="souluo-bench-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def files_below(folder: Path, *suffixes: str) -> list[Path]:
    """In a fixed order, and once each however many symbolic links lead to them."""
    files = {path.resolve() for path in folder.rglob("*") if path.suffix.lower() in suffixes and path.is_file()}
    if not files:
        raise BenchError(f"{folder} holds no {' or '.join(suffixes)} files")
    return sorted(files)


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def allow_open_files(count: int) -> None:
    """For this process, and those that it starts from now on."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard < count:
        raise BenchError(f"{count} open files are needed, and the hard limit is {hard}: raise `ulimit -Hn`")
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, count), hard))
