"""Measures the CPU time, wall time and peak memory of other processes."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from support.system import Argument, BenchError, need, scratch_folder

# GNU time counts in hundredths of a second. The floor keeps ratios finite.
RESOLUTION = 0.01


@dataclass(frozen=True)
class Cost:
    """Seconds, seconds, and megabytes of the largest process."""

    cpu: float
    wall: float
    rss: float

    def then(self, other: "Cost") -> "Cost":
        return Cost(self.cpu + other.cpu, self.wall + other.wall, max(self.rss, other.rss))

    def __str__(self) -> str:
        return f"CPU {self.cpu:.2f} s, wall {self.wall:.2f} s, RSS {self.rss:.0f} MB"


class Run:
    """A command under GNU time. Our own children would inherit our peak RSS, so `wait4` will not do."""

    def __init__(self, command: Sequence[Argument], inside: Sequence[str], scratch: Path) -> None:
        self.name = Path(str(command[0])).name
        self.scratch = scratch
        line = [*inside, need("time"), "-qo", scratch / "cost", "-f", "%U %S %e %M", *command]
        with open(scratch / "stdout", "wb") as out, open(scratch / "stderr", "wb") as log:
            self.process = subprocess.Popen(
                [str(word) for word in line], stdin=subprocess.DEVNULL, stdout=out, stderr=log, process_group=0
            )

    def has_ended(self) -> bool:
        return self.process.poll() is not None

    def send(self, number: signal.Signals) -> None:
        if not self.has_ended():
            os.killpg(self.process.pid, number)

    def interrupt(self) -> Cost:
        """As Ctrl-C does. GNU time ignores the signal and waits for the command."""
        self.send(signal.SIGINT)
        return self.finish(exits=(0, 128 + signal.SIGINT))

    def finish(self, exits: tuple[int, ...] = (0,), seconds: float = 1800) -> Cost:
        try:
            status = self.process.wait(seconds)
        except subprocess.TimeoutExpired:
            raise BenchError(f"{self.name} did not end within {seconds} s") from None
        if status not in exits:
            raise BenchError(f"{self.name} exited {status}: {(self.read('stderr') or self.read('stdout'))[-400:]}")
        user, system, wall, kilobytes = map(float, self.read("cost").split())
        return Cost(max(user + system, RESOLUTION), max(wall, RESOLUTION), kilobytes / 1024)

    def read(self, name: str) -> str:
        return (self.scratch / name).read_text(encoding="utf-8", errors="replace")


@contextlib.contextmanager
def started(*command: Argument, inside: Sequence[str] = ()) -> Iterator[Run]:
    """`inside` is a prefix that runs off the clock, to enter a network namespace or set the environment."""
    os.sync()  # Or this command would wait for the writes of the one before.
    with scratch_folder() as scratch:
        run = Run(command, inside, scratch)
        try:
            yield run
        finally:
            run.send(signal.SIGKILL)
            run.process.wait()


def timed(*command: Argument, inside: Sequence[str] = (), exits: tuple[int, ...] = (0,)) -> tuple[Cost, str]:
    """The cost of a command and its children, and its standard output."""
    with started(*command, inside=inside) as run:
        return run.finish(exits), run.read("stdout")


def cpu_seconds(pid: int) -> float:
    """Of a running process, all its threads, and the children it has waited for."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def peak_rss(pid: int) -> float:
    """Of a running process, in megabytes."""
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
