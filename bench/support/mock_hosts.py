"""Starts mock hosts, each on a loopback address of its own, and reads what they were asked for."""

import contextlib
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from support.system import allow_open_files, free_port, scratch_folder, supervised

# A listening socket and a few idle connections for each host, on top of the usual limit.
FILES_PER_HOST = 3
USUAL_FILES = 1024


@dataclass(frozen=True)
class MockHosts:
    seeds: Path  # For `--seeds`.
    log: Path
    pid: int

    def requests(self, kind: str) -> list[tuple[float, str]]:
        """When each request of this kind arrived, by `time.monotonic`, and its URL."""
        whole_lines = self.log.read_text().split("\n")[:-1]
        return [(float(time), url) for time, logged, url in map(str.split, whole_lines) if logged == kind]


@contextlib.contextmanager
def serve(count: int, latency: float = 0, listed: int = 0) -> Iterator[MockHosts]:
    """Each host answers after `latency` seconds, and has `listed` URLs in its sitemaps."""
    allow_open_files(USUAL_FILES + FILES_PER_HOST * count)
    port = free_port()
    # No two share a /24, so that none look like neighbours.
    addresses = [f"127.{3 + number // 250}.{number % 250}.1" for number in range(count)]
    command = [sys.executable, "-m", "support.mock_server", str(port), str(latency), str(listed), *addresses]
    with scratch_folder() as scratch, open(scratch / "log", "wb") as log, open(scratch / "errors", "wb") as errors:
        (scratch / "seeds").write_text("".join(f"http://{address}:{port}/\n" for address in addresses))
        process = subprocess.Popen(command, stdout=log, stderr=errors, cwd=Path(__file__).parent.parent)
        hosts = MockHosts(scratch / "seeds", scratch / "log", process.pid)
        with supervised("the mock server", process, scratch / "errors", lambda: bool(hosts.requests("ready"))):
            yield hosts
