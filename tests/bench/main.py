"""Runs the benchmark's cases and prints their table. Start it with tests/bench/run."""

import argparse
import importlib
import os
import tempfile
from pathlib import Path

from bench import Bench


def hardware() -> str:
    model = Path("/proc/cpuinfo").read_text().partition("model name")[2].split("\n")[0]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return f"{len(os.sched_getaffinity(0))} cores of {model.strip(chr(9) + ': ')}, {memory:.0f} GiB"


def main() -> None:
    cases = sorted(path.stem for path in Path(__file__).with_name("cases").glob("[a-z]*.py"))
    parser = argparse.ArgumentParser(prog="tests/bench/run")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(cases)}")
    parser.add_argument("--runs", type=int, default=3, help="for each median (3)")
    parser.add_argument("--quick", action="store_true", help="a tenth of each size and duration")
    parser.add_argument("--peer", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if set(options.cases) - set(cases):
        parser.error(f"the cases are {', '.join(cases)}")
    with tempfile.TemporaryDirectory(prefix="scenesync-bench-") as folder:
        bench = Bench(Path(folder), options.peer, options.runs, options.quick)
        for name in options.cases or cases:
            importlib.import_module(f"cases.{name}").measure(bench)
    print(f"{hardware()}; medians of {options.runs}{', quick sizes' if options.quick else ''}.\n")
    print("| Case | scenesync | Beside | Lead | Aim |\n|---|---|---|---|---|")
    print("\n".join(bench.rows))


if __name__ == "__main__":
    main()
