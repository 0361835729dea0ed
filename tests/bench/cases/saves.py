"""From an editor's save to a teammate's file, with `watch` running on both sides, and what a
colleague's drag makes `watch` write."""

import re
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import level
from bench import Bench, Site

FILE = "level.hazel"
PAUSE = 0.5  # between saves


def bytes_written(pid: int) -> int:
    return int(re.findall(r"wchar: (\d+)", Path(f"/proc/{pid}/io").read_text())[0])


def written_for_each_rewrite(site: Site, entities: int, file: Path, pid: int) -> float:
    """In sizes of the file. Each step of the drag is committed, which is the worst case."""
    before = bytes_written(pid)
    versions = {file.stat().st_mtime_ns}
    with ThreadPoolExecutor() as pool:
        drag = pool.submit(site.load, "level", entities, 2, 1, 30, 5)
        while not drag.done():
            versions.add(file.stat().st_mtime_ns)
            time.sleep(0.005)
        drag.result()
    return (bytes_written(pid) - before) / (len(versions) - 1) / file.stat().st_size


def measure(bench: Bench) -> None:
    entities = bench.size(10_000)
    blocks = level.blocks(entities)[::-1]  # as Hazel saves them
    delays = []
    with bench.site(level=entities) as site:
        author, teammate = site.user(), site.user()
        try:
            for user in (author, teammate):
                user.run("clone", "level", FILE)
                watcher = user.spawn("watch")
                watcher.wait_for_output("connected")
            theirs = teammate.folder / FILE
            for save in range(max(bench.size(60), 20)):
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
            author.close()
            written = written_for_each_rewrite(site, entities, theirs, watcher.pid)
        finally:
            author.close()
            teammate.close()
    bench.report_several(f"A save reaches a teammate's file, in a level of {entities:,} entities", {
        "p50": (statistics.median(delays), "ms"),
        "p95": (statistics.quantiles(delays, n=20)[-1], "ms"),
    }, "p95 under 150 ms")
    bench.report("Written by `watch` for each rewrite during a colleague's drag", written,
                 "file sizes", "at most 2")
