"""A drag's steps beside Hocuspocus's edits, with the disk as it is and with a slow one."""

from functools import partial

from support import program

from bench import Bench, under_load

ENTITIES = 1000
PEER = "Hocuspocus"


def measure(bench: Bench) -> None:
    shape = (50, 10, 30, bench.size(11))
    slow = {"LD_PRELOAD": str(program("bench-slow-disk.so"))}

    def ours(variables: dict[str, str], drag: bool) -> dict[str, float]:
        with bench.site(variables, level=ENTITIES) as site:
            return site.load("level", ENTITIES, *shape, drag=drag)

    def peer() -> dict[str, float]:
        with bench.peer(ENTITIES) as (pid, port):
            return under_load(bench.node("load.js", port, *shape), pid)

    theirs, *seen = bench.medians(
        peer, *(partial(ours, disk, drag) for disk in ({}, slow) for drag in (True, False)))
    rows = [("A drag's step to the others, 50 clients, 10 dragging at 30 Hz", "1×", "5×"),
            ("Each step as a committed edit", "", ""),
            ("A drag's step with 5 ms added to our every disk sync", "1×", "5×"),
            ("Each step as a committed edit, with those 5 ms", "", "")]
    for (title, *aims), figures in zip(rows, seen):
        for share, aim in zip(("p50", "p99"), aims):
            bench.report(f"{title}, {share}", figures[share], "ms", aim,
                         beside=(PEER, theirs[share]))
