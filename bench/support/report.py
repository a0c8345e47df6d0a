"""Prints figures, and remembers which ones fell short of their goal."""

from support.stopwatch import Cost

_short: list[str] = []


def note(text: str) -> None:
    print(f"      {text}", flush=True)


def expect(name: str, holds: bool, figure: str) -> None:
    print(f"{'ok   ' if holds else 'SHORT'} {name}: {figure}", flush=True)
    if not holds:
        _short.append(name)


def at_least(name: str, value: float, goal: float) -> None:
    expect(name, value >= goal, f"{round(value, 3)} (goal: at least {round(goal, 3)})")


def at_most(name: str, value: float, goal: float) -> None:
    expect(name, value <= goal, f"{round(value, 3)} (goal: at most {round(goal, 3)})")


def handled(name: str, count: int, wanted: int) -> None:
    """A time counts only if the work was done."""
    expect(f"{name}: handles 99% of the pages", count >= 0.99 * wanted, f"{count} of {wanted}")


def job(name: str, cost: Cost, disk: float, pages: int, wanted: int) -> None:
    note(f"{name}: {cost}, {disk:.0f} MB on disk")
    handled(name, pages, wanted)


def table(header: list[str], rows: list[list[str]]) -> None:
    """In Markdown, to paste into the docs."""
    lines = [f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows)]
    print("", *lines, "", sep="\n", flush=True)


def conclude() -> int:
    """Prints the verdict, and returns the exit status."""
    print(f"{len(_short)} short: {'; '.join(_short)}" if _short else "nothing is short")
    return int(bool(_short))
