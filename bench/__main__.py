"""Times every public call beside its peer, and prints the tables of docs/speed.md."""

import argparse
import importlib
import re
from collections.abc import Iterator
from pathlib import Path

from threadpoolctl import threadpool_limits

from bench.harness import Case, best_times

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs" / "speed.md"
MARKER = "<!-- python -m bench --write replaces the rest of this page -->\n"
TOPICS = sorted(path.stem.removeprefix("speed_") for path in HERE.glob("speed_*.py"))


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def row(case: Case) -> str:
    with threadpool_limits(1):
        ours, *peer = best_times(case)
    cells = [case.call, case.input, duration(ours), case.peer_name, "", "", ""]
    if peer:
        ratio = peer[0] / ours
        cells[4:6] = duration(peer[0]), f"{ratio:.2f}x" if ratio < 10 else f"{ratio:.1f}x"
        if case.target:
            cells[6] = f"{case.target:.2g}x" + ("" if ratio >= case.target else ", missed")
    return f"| {' | '.join(cells)} |"


def tables(topics: list[str], pattern: str) -> Iterator[str]:
    for topic in topics:
        module = importlib.import_module(f"bench.speed_{topic}")
        title, _, method = (module.__doc__ or topic).strip().partition("\n\n")
        yield f"\n## {title.rstrip('.')}\n"
        if method:
            yield f"{method}\n"
        yield "| Call | Input | voxform | Peer | Its time | Ratio | Target |"
        yield "|---|---|--:|---|--:|--:|---|"
        for case in module.cases():
            if re.search(pattern, f"{case.call} {case.input} {case.peer_name}"):
                yield row(case)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"any of {', '.join(TOPICS)} (default: all)")
    parser.add_argument("-k", default="", help="only the rows that match this regular expression")
    parser.add_argument("--write", action="store_true", help="put a whole run in docs/speed.md")
    options = parser.parse_args()
    if options.write and (options.topics or options.k):
        parser.error("--write takes a whole run")
    lines = []
    for line in tables(options.topics or TOPICS, options.k):
        print(line, flush=True)
        lines.append(line + "\n")
    if options.write:
        introduction = PAGE.read_text(encoding="utf-8").partition(MARKER)[0]
        PAGE.write_text(introduction + MARKER + "".join(lines), encoding="utf-8")


main()
