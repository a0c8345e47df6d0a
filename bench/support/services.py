"""Throwaway PostgreSQL, S3 and OpenSearch servers on loopback, installed from conda-forge on first use."""

import contextlib
import json
import os
import pwd
import secrets
import shutil
import signal
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from support import cache
from support.system import Argument, BenchError, answers, call, free_port, scratch_folder, supervised

VERSIONS = {"opensearch": "3.5", "postgresql": "18", "seaweedfs": "4.18"}
BUCKET = "souluo"


@dataclass(frozen=True)
class Service:
    url: str
    pid: int


def installed(package: str) -> Path:
    return cache.conda(package, VERSIONS[package])


@contextlib.contextmanager
def launched(folder: Path, command: Sequence[Argument], env: Mapping[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    """Runs a program in `folder`, and not as root, which PostgreSQL and OpenSearch refuse."""
    nobody = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
    if nobody:
        call("chown", "-R", f"{nobody.pw_uid}:{nobody.pw_gid}", folder)
    with open(folder / "log", "ab") as log:
        try:
            process = subprocess.Popen(
                [str(word) for word in command],
                cwd=folder,
                env={"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": str(folder), **env},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                user=nobody.pw_uid if nobody else None,
                group=nobody.pw_gid if nobody else None,
                extra_groups=[] if nobody else None,
            )
        except PermissionError as error:
            raise BenchError(f"{error}: name a folder that all can read in SOULUO_BENCH_CACHE") from error
        yield process


@contextlib.contextmanager
def running(
    folder: Path, command: Sequence[Argument], ready: Callable[[], bool], env: Mapping[str, str] | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    with (
        launched(folder, command, env or {}) as process,
        supervised(Path(str(command[0])).name, process, folder / "log", ready),
    ):
        yield process


def sql(database: str, statement: str) -> str:
    return call(installed("postgresql") / "bin/psql", "-XAtc", statement, database).strip()


@contextlib.contextmanager
def postgres() -> Iterator[Service]:
    """Its URL names no database."""
    programs, port, password = installed("postgresql") / "bin", free_port(), secrets.token_hex(8)
    url = f"postgres://souluo:{password}@127.0.0.1:{port}"

    def ready() -> bool:
        return "accepting" in call(programs / "pg_isready", "-h", "127.0.0.1", "-p", port, exits=(0, 1, 2))

    with scratch_folder() as folder:
        (folder / "password").write_text(password)
        options = "-U", "souluo", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale"
        with launched(folder, [programs / "initdb", "-D", "data", "--no-sync", *options], {}) as setup:
            if setup.wait():
                raise BenchError(f"initdb failed: {(folder / 'log').read_text()[-600:]}")
        command: list[Argument] = [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", ""]
        with running(folder, command, ready) as process:
            try:
                yield Service(url, process.pid)
            finally:
                # Killed outright, it would leave its children and shared memory behind.
                process.send_signal(signal.SIGQUIT)
                process.wait()


@contextlib.contextmanager
def s3() -> Iterator[dict[str, str]]:
    """SeaweedFS with one bucket. Yields the AWS_* variables that lead to it."""
    weed, secret = installed("seaweedfs") / "bin/weed", secrets.token_hex(16)
    parts = "s3", "master", "volume", "filer"
    ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
    url = f"http://127.0.0.1:{ports['s3.port']}"

    def put(path: str, body: str) -> bool:
        signing = "--aws-sigv4", "aws:amz:us-east-1:s3", "--user", f"souluo:{secret}"
        sending = "-X", "PUT", "-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD", "--data-binary", body, url + path
        status = call("curl", "-s", "--noproxy", "*", "-w", "%{http_code}", *signing, *sending, exits=(0, 7, 52, 56))
        return status.endswith(("200", "409"))

    with scratch_folder() as folder:
        credentials = [{"accessKey": "souluo", "secretKey": secret}]
        identity = {"name": "souluo", "credentials": credentials, "actions": ["Admin", "Read", "Write", "List"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        command: list[Argument] = [
            *(weed, "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
            *("-master.peers=none", "-master.volumeSizeLimitMB=1024", "-volume.max=64"),
            *("-filer", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"),
            *(f"-{part}.localSocket={folder}/{part}.sock" for part in ("filer", "s3")),
            *(f"-{name}={port}" for name, port in ports.items()),
        ]
        with running(folder, command, lambda: put(f"/{BUCKET}", "") and put(f"/{BUCKET}/ready", "ready" * 1000)):
            yield {
                "AWS_ENDPOINT_URL": url,
                "AWS_ACCESS_KEY_ID": "souluo",
                "AWS_SECRET_ACCESS_KEY": secret,
                "AWS_REGION": "us-east-1",
                "AWS_EC2_METADATA_DISABLED": "true",
            }


@contextlib.contextmanager
def opensearch(heap: str) -> Iterator[Service]:
    prefix, port = installed("opensearch"), free_port()
    home, url = prefix / "libexec/opensearch", f"http://127.0.0.1:{port}"
    for expected in "plugins", "extensions":
        (home / expected).mkdir(exist_ok=True)
    with scratch_folder() as node:
        shutil.copytree(home / "config", node / "config")
        jvm = node / "config/jvm.options"
        jvm.write_text(jvm.read_text().replace("=logs/", f"={node}/").replace("=data", f"={node}"))
        settings = {
            "cluster.name": node.name,
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": free_port(),
            "path.data": f"{node}/data",
            "path.logs": f"{node}/logs",
            "cluster.routing.allocation.disk.threshold_enabled": False,
        }
        lines = (f"{key}: {json.dumps(value)}\n" for key, value in settings.items())
        (node / "config/opensearch.yml").write_text("".join(lines))
        env = {
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
            "OPENSEARCH_JAVA_OPTS": f"-Xms{heap} -Xmx{heap}",
            "OPENSEARCH_PATH_CONF": str(node / "config"),
            "OPENSEARCH_TMPDIR": str(node),
        }
        health = f"{url}/_cluster/health?wait_for_status=green&timeout=2s"
        with running(node, [home / "bin/opensearch"], lambda: answers(health), env) as process:
            yield Service(url, process.pid)
