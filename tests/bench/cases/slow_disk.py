"""Saturation and latency with 5 ms added to every disk sync, beside the disk as it is."""

import statistics

from support import program

from bench import Bench

ENTITIES = 1000
SYNC_MS = 5
LATENCY_RUNS = 10


def measure(bench: Bench) -> None:
    slow = {"LD_PRELOAD": str(program("bench-slow-disk.so"))}

    def saturated(env: dict[str, str], in_flight: int) -> dict[str, float]:
        with bench.site(env, level=ENTITIES) as site:
            return site.load("level", ENTITIES, 8, 8, 0, bench.size(3), in_flight=in_flight)

    for in_flight in (64, 512):
        slowed, usual = bench.medians(lambda: saturated(slow, in_flight),
                                      lambda: saturated({}, in_flight))
        bench.report(f"Saturation with {SYNC_MS} ms added to each sync, {in_flight} edits in "
                     "flight from each client", slowed["rate"], "/s", "0.8×",
                     beside=("without", usual["rate"]), more_is_better=True)

    # One server for all, so that the runs meet its checkpoints and snapshots.
    with bench.site(slow, level=ENTITIES) as site:
        runs = [site.load("level", ENTITIES, 50, 10, 30, bench.size(5))
                for _ in range(bench.size(LATENCY_RUNS))]
    bench.report(f"Committed edit to other client with those {SYNC_MS} ms, 50 clients, p50",
                 statistics.median(run["p50"] for run in runs), "ms")
    bench.report(f"Its p99, in the worst of {len(runs)} runs", max(run["p99"] for run in runs),
                 "ms", f"{3 * SYNC_MS}, which is 3 syncs")
