"""Looking into a history of a million revisions."""

import time

import level
from bench import Bench, timed_as

ENTITIES = 1000


def measure(bench: Bench) -> None:
    revisions = bench.size(1_000_000)
    with bench.site(level=ENTITIES) as site:
        site.load("level", ENTITIES, 8, 8, 0, 600, revisions)
        user = site.user()

        def once() -> dict[str, float]:
            site.server.stop()
            start = time.perf_counter()
            site.server.start()
            user.run("export", "level")
            return {"start and first `export`": time.perf_counter() - start,
                    "a page of `log`": timed_as(user, "log", "level", "--limit", 50).seconds,
                    "`blame`": timed_as(user, "blame", "level", level.entity_id(7)).seconds,
                    "`export --at` the middle":
                        timed_as(user, "export", "level", "--at", revisions // 2).seconds}

        seen, = bench.medians(once)
    bench.report_several(f"{revisions:,} revisions",
                         {what: (seconds, "s") for what, seconds in seen.items()}, "each under 1 s")
