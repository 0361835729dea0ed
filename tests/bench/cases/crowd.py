"""A thousand clients on one scene, and a small scene beside the work on a large one."""

import time

from support import Process

from bench import Bench, memory_mib, timed_as

ENTITIES = 1000


def thousand_clients(bench: Bench) -> None:
    clients, seconds = bench.size(1000), bench.size(60)
    resident: list[float] = []
    with bench.site(level=ENTITIES) as site:
        def watch_memory(load: Process) -> None:
            for _ in range(seconds - 1):
                time.sleep(1)
                resident.append(memory_mib(site.pid, "VmRSS"))

        seen = site.load("level", ENTITIES, clients, 30, 30, seconds, meanwhile=watch_memory)
    bench.report(f"{clients:,} clients, 30 editing at 30 Hz for {seconds} s, none dropped, p99",
                 seen["p99"], "ms", "under 50")
    bench.report("Server's memory at the end of that", resident[-1], "MiB", "flat",
                 beside=("half-way", resident[len(resident) // 2]))


def beside_a_large_scene(bench: Bench) -> dict[str, float]:
    entities = bench.size(100_000)
    bench.level(entities)
    with bench.site(small=ENTITIES) as site:
        def heavy_work(load: Process) -> None:
            # Over and over, so that no quiet moment flatters the percentile.
            for turn in range(100):
                bench.publish(site, f"large{turn}", entities)
                timed_as(site.user(), "clone", f"large{turn}", "large.hazel")
                timed_as(site.user(), "backup", "backup.db")
                if not load.running:
                    return

        return site.load("small", ENTITIES, 8, 4, 60, 5, meanwhile=heavy_work)


def measure(bench: Bench) -> None:
    thousand_clients(bench)
    seen, = bench.medians(lambda: beside_a_large_scene(bench))
    bench.report(f"A small scene's p99 while {bench.size(100_000):,} entities are published, "
                 "cloned and backed up", seen["p99"], "ms", "under 20")
