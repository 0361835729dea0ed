"""From an editor's save to a teammate's file, with `watch` running on both sides."""

import statistics
import time

import level
from bench import Bench

FILE = "level.hazel"
PAUSE = 0.5  # between saves


def measure(bench: Bench) -> None:
    entities = bench.size(10_000)
    blocks = level.blocks(entities)[::-1]  # as Hazel saves them
    delays = []
    with bench.site(level=entities) as site:
        author, teammate = site.user(), site.user()
        try:
            for user in (author, teammate):
                user.run("clone", "level", FILE)
                user.spawn("watch").wait_for_output("connected")
            theirs = teammate.folder / FILE
            for save in range(max(bench.size(100), 20)):
                time.sleep(PAUSE)
                moved = f"Translation: [{save}.5, 0.25, 0]"
                head, _, rest = blocks[save].partition("Translation: ")
                blocks[save] = head + moved + rest[rest.index("\n"):]
                content = level.text(blocks).encode()
                before = theirs.stat().st_ino
                start = time.perf_counter()
                author.write(FILE, content)
                while theirs.stat().st_ino == before:
                    assert time.perf_counter() - start < 60, "the save did not arrive"
                    time.sleep(0.002)
                delays.append((time.perf_counter() - start) * 1000)
                assert moved in teammate.read(FILE)
        finally:
            author.close()
            teammate.close()
    bench.report_several(f"A save reaches a teammate's file, in a level of {entities:,} entities", {
        "p50": (statistics.median(delays), "ms"),
        "p95": (statistics.quantiles(delays, n=20)[-1], "ms"),
    }, "p95 under 300 ms")
