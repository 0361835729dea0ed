"""Branching a project of 100,000 entities, and merging one edit back."""

import itertools
import sqlite3
import time

import level
from bench import Bench, timed_as
from support import set_field
from support.protocol_team import MOVE, Member

BRANCHES = 50  # the store grows a page at a time, so its growth is shared among these


def store_bytes(site) -> int:
    with sqlite3.connect(site.server.data / "scenesync.db") as store:
        pages, free, size = (store.execute(f"PRAGMA {what}").fetchone()[0]
                             for what in ("page_count", "freelist_count", "page_size"))
    return (pages - free) * size


def measure_project(bench: Bench, scenes: int) -> None:
    entities = bench.size(100_000)
    numbers = itertools.count(1)
    with bench.site() as site, Member(site.server.invite) as admin:
        admin.do("project_create", project="game")
        text = level.text(level.blocks(entities // scenes))
        for number in range(scenes):
            admin.publish(text, name=f"game/Assets/Scenes/Level {number}.hazel")
        before, start = store_bytes(site), time.perf_counter()
        for number in range(BRANCHES):
            admin.do("branch_create", project="game", branch=f"b{number}")
        seconds = (time.perf_counter() - start) / BRANCHES
        grown = (store_bytes(site) - before) / BRANCHES

        def once() -> dict[str, float]:
            number = next(numbers)
            admin.do("submit", set_field(level.entity_id(number), MOVE, [number, 0, 0]),
                     scene=f"game:b{number}/Assets/Scenes/Level 0.hazel")
            merge = timed_as(site.user(), "branch", "merge", f"b{number}", "--project", "game")
            return {"seconds": merge.seconds}

        merged, = bench.medians(once)
    bench.report_several(
        f"Branching {entities:,} entities in {scenes} scene{'s' if scenes > 1 else ''}",
        {"making a branch": (seconds * 1000, "ms"), "stored": (grown / 1000, "kB"),
         "`branch merge` of one edit": (merged["seconds"], "s")}, "50 ms and 10 kB")


def measure(bench: Bench) -> None:
    for scenes in 1, 200:
        measure_project(bench, scenes)
