"""Downloads that are kept between runs: Debian packages, Python environments and conda-forge programs."""

import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from support.system import BenchError, call, scratch_folder

# Root runs OpenSearch as `nobody`, who cannot enter root's home.
_DEFAULT = Path("/var/cache/souluo-bench") if os.geteuid() == 0 else Path.home() / ".cache/souluo-bench"
CACHE = Path(os.environ.get("SOULUO_BENCH_CACHE") or _DEFAULT).resolve()


def cached(name: str, make: Callable[[Path], None]) -> Path:
    """A folder in the cache, which `make` creates on first use."""
    folder = CACHE / name
    if not (folder / ".complete").exists():
        print(f"preparing {folder}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        make(folder)
        (folder / ".complete").touch()
    return folder


def debian(*packages: str) -> Path:
    """The files of these packages, unpacked and not installed."""

    def unpack(folder: Path) -> None:
        with scratch_folder() as downloads:
            try:
                call("apt-get", "download", *packages, cwd=downloads)
            except BenchError:
                call("apt-get", "update")
                call("apt-get", "download", *packages, cwd=downloads)
            for package in downloads.glob("*.deb"):
                call("dpkg", "-x", package, folder)

    return cached("sites/" + "+".join(packages), unpack)


def venv(*pins: str) -> Path:
    """A Python environment with these `name==version` packages."""

    def create(folder: Path) -> None:
        call(sys.executable, "-m", "venv", folder)
        call(folder / "bin/pip", "install", "--quiet", *pins)

    return cached("venv-" + "-".join(pin.partition("==")[2] for pin in pins), create)


def conda(package: str, version: str) -> Path:
    def create(folder: Path) -> None:
        if not shutil.which("micromamba"):
            raise BenchError(f"micromamba is missing: it installs {package} from conda-forge")
        channel = "--override-channels", "-c", "conda-forge"
        call("micromamba", "create", "-qy", "-p", folder, *channel, f"{package}={version}")

    return cached(f"conda/{package}-{version}", create)
