"""`merge` beside git's own, and `check` beside loading with yaml-cpp."""

import random

from support import program

import level
from bench import Bench, timed

EDITS = 100


def edited(blocks: list[str], places: list[int]) -> list[str]:
    changed = list(blocks)
    for place in places:
        changed[place] = blocks[place].replace("Translation: [", "Translation: [1").replace(
            "[1-", "[-1")
    return changed


def merges(bench: Bench, blocks: list[str], reverse: bool) -> list[dict[str, float]]:
    places = random.Random(2).sample(range(len(blocks)), 2 * EDITS)
    order = -1 if reverse else 1
    folder = bench.scratch()
    base, ours, theirs = (folder / f"{name}.hazel" for name in ("base", "ours", "theirs"))
    base.write_text(level.text(blocks))
    theirs.write_text(level.text(edited(blocks, places[EDITS:])[::order]))
    right = level.text(edited(blocks, places)[::order])

    def merge(command: list[object], must_be_right: bool) -> dict[str, float]:
        ours.write_text(level.text(edited(blocks, places[:EDITS])[::order]))
        used = timed(command, code=0 if must_be_right else None)
        is_right = ours.read_text() == right
        assert is_right or not must_be_right
        return {"seconds": used.seconds, "right": is_right,
                "memory": used.peak_mib * 2**20 / base.stat().st_size}

    return bench.medians(lambda: merge([program("scenesync"), "merge", base, ours, theirs], True),
                         lambda: merge(["git", "merge-file", ours, base, theirs], not reverse))


def measure(bench: Bench) -> None:
    entities = bench.size(100_000)
    blocks = level.blocks(entities)
    for reverse, what in ((False, f"`merge` of {entities:,} entities, {EDITS} edits a side"),
                          (True, "The same with both lists reversed")):
        ours, git = merges(bench, blocks, reverse)
        name = "`git merge-file`" + ("" if git["right"] else ", which conflicts")
        bench.report(what, ours["seconds"], "s", "4×", beside=(name, git["seconds"]))
        if not reverse:
            bench.report("Its peak memory, in sizes of the file", ours["memory"], "", "2.5",
                         beside=(name, git["memory"]))

    def usage(*command: object) -> dict[str, float]:
        used = timed([*command, bench.level(entities)])
        return {"seconds": used.seconds, "memory": used.peak_mib}

    ours, theirs = bench.medians(lambda: usage(program("scenesync"), "check"),
                                 lambda: usage(program("test-editor"), "parse"))
    bench.report(f"`check` of {entities:,} entities", ours["seconds"], "s", "8×",
                 beside=("yaml-cpp's load", theirs["seconds"]))
    bench.report("Its peak memory", ours["memory"], "MiB", "10×",
                 beside=("yaml-cpp's load", theirs["memory"]))
