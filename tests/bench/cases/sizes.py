"""That `merge` grows in step with its input, at ten times the usual size in each dimension."""

from typing import Callable, Iterable

from support import program

import level
from bench import Bench, timed

BASE, OURS, THEIRS, BOTH = (False, False), (True, False), (False, True), (True, True)


def entity(index: int, body: str) -> str:
    return f"  - Entity: {level.entity_id(index)}\n{body}"


def edited(items: Iterable[str], ours: bool, theirs: bool, new: Callable[[int], str]) -> list[str]:
    """We replace the item a quarter of the way along, and they insert one at three quarters."""
    result = list(items)
    count = len(result)
    if theirs:
        result.insert(count * 3 // 4, new(count + 1))
    if ours:
        result[count // 4] = new(count)
    return result


def one_value(head: str, item: Callable[[int], str], tail: str = "") -> Callable[..., str]:
    return lambda count, ours, theirs: entity(0, "    Data:\n" + head + "".join(
        edited(map(item, range(count)), ours, theirs, item)) + tail)


def tiles(count: int, ours: bool, theirs: bool) -> str:
    cells = [0] * count
    cells[count // 4], cells[count // 2] = int(ours), int(theirs)
    return entity(0, f"    Map:\n      Width: 100\n      Height: {count // 100}\n"
                     f"      Tiles: {cells}\n")


def reordered(count: int, ours: bool, theirs: bool) -> str:
    items = [f"        - Name: n{i}\n          Wait: {int(ours and i == 5)}\n"
             for i in range(count)]
    return entity(0, "    Data:\n      Stops:\n" + "".join(items[::-1 if theirs else 1]))


def interleaved(count: int, ours: bool, theirs: bool) -> str:
    return entity(0, "    Data:\n      Stops:\n" + "".join(
        f"        - Name: n{i}\n          Wait: {int((ours, theirs)[i % 2])}\n"
        for i in range(count)))


def children(count: int, ours: bool, theirs: bool) -> str:
    listed = edited(map(str, range(1, count)), ours, theirs, str)
    handles = "".join(f"      - Handle: {level.entity_id(int(i))}\n" for i in listed)
    return entity(0, "    Parent: 0\n    Children:\n" + handles) + "".join(
        entity(i, f"    Parent: {level.entity_id(0)}\n") for i in sorted(map(int, listed)))


def chain(count: int, ours: bool, theirs: bool) -> str:
    """We edit the root, and they delete the lower half."""
    return "".join(entity(i, f"    Parent: {level.entity_id(i - 1) if i else 0}\n"
                             f"    Mass: {int(ours and i == 0)}\n")
                   for i in range(count // 2 if theirs else count))


def everything(count: int, ours: bool, theirs: bool) -> str:
    return "".join(entity(i, f"    Mass: {int(ours)}\n    Drag: {int(theirs)}\n")
                   for i in range(count))


def conflicts(count: int, ours: bool, theirs: bool) -> str:
    return "".join(entity(i, f"    Mass: {1 if ours else 2 * theirs}\n") for i in range(count))


# What is large, its size, the entities of each side, and the exit code.
DIMENSIONS = [
    ("lines of 42 bytes in one text", 100_000,
     one_value('      Text: "', lambda i: f"Line {i:07} of what the guard has to say\\n", '"\n'),
     0),
    ("tiles", 1_000_000, tiles, 0),
    ("numbers in a list", 1_000_000, one_value("      List: [0", lambda i: f", {i}", "]\n"), 0),
    ("named items", 100_000,
     one_value("      Stops:\n", lambda i: f"        - Name: n{i}\n          Wait: 1\n"), 0),
    ("named items, reversed", 100_000, reordered, 0),
    ("named items, each edited by one side", 100_000, interleaved, 0),
    ("prefab overrides", 100_000,
     one_value("      Overrides:\n", lambda i: f"        - Path: p{i}\n          Value: 1\n"), 0),
    ("fields of a component", 100_000, one_value("", lambda i: f"      Field{i}: 1\n"), 0),
    ("children of one parent", 100_000, children, 0),
    ("levels of a hierarchy", 100_000, chain, 0),
    ("entities edited on both sides", 100_000, everything, 0),
    ("conflicts", 100_000, conflicts, 1),
]


def merge(bench: Bench, side: Callable[..., str], count: int, code: int) -> dict[str, float]:
    folder = bench.scratch()
    files = [folder / f"{name}.scene" for name in ("base", "ours", "theirs", "right")]
    for file, edits in zip(files, (BASE, OURS, THEIRS, BOTH)):
        file.write_text(level.text([side(count, *edits)]))
    used = timed([program("scenesync"), "merge", *files[:3]], code=code)
    timed([program("scenesync"), "diff", files[1], files[3]])
    return {"seconds": used.seconds, "memory": used.peak_mib}


def measure(bench: Bench) -> None:
    for what, full, side, code in DIMENSIONS:
        count = bench.size(full)
        usual, large = (merge(bench, side, size, code) for size in (count // 10, count))
        bench.report_several(f"`merge` with {count:,} {what}", {
            "time": (large["seconds"], "s"), "peak": (large["memory"], "MiB"),
            "against a tenth as many": (large["seconds"] / usual["seconds"], "×")}, "about 10×")
