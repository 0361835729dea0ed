"""Diffs and merges on real edit histories. Run with -s to see the counts beside git's.

Each merge is made from three successive versions A, B and C. Ours is B. Theirs is A with the edits
from B to C, worked out by the independent reader and not by scenesync.
"""

import os
import re

import pytest
import yaml
from support import meaning, real_scenes, run

# One in so many is run, unless SCENESYNC_THOROUGH is set.
STRIDE = 1 if os.environ.get("SCENESYNC_THOROUGH") else 7


def successive(count):
    versions = real_scenes("history/*/*")
    windows = [versions[i:i + count] for i in range(len(versions) - count + 1)]
    return [window for window in windows if window[0].parent == window[-1].parent][::STRIDE]


def test_the_diff_of_two_versions_turns_the_first_into_the_second(local):
    for first, second in successive(2):
        diff = local.run("diff", first, second, code=None)
        assert diff.code in (0, 1), diff.err
        result = local.run("apply", first, "-", "-o", "-", stdin=diff.raw).raw
        assert meaning.fields(result) == meaning.fields(second.read_bytes()), second


def list_orders(value, path=()):
    """Each list of named items, with their names in order."""
    if isinstance(value, list):
        names = [item.get("Name", item.get("guid")) if isinstance(item, dict) else None
                 for item in value]
        if None not in names:
            yield path, names
        value = {name or index: item for index, (name, item) in enumerate(zip(names, value))}
    for key, part in value.items() if isinstance(value, dict) else ():
        yield from list_orders(part, (*path, key))


def test_a_whole_history_replays_with_the_order_of_its_lists(local):
    local.write("generic.yaml", "Schema: generic\n")
    reorderings = 0
    for folder in sorted({version.parent for version in real_scenes("history/*/*")}):
        first, *later = sorted(folder.iterdir())
        replayed = local.write("replayed.scene", first.read_bytes())
        for before, after in zip([first, *later], later):
            diff = local.run("diff", before, after, "--schema", "generic.yaml", code=None)
            local.run("apply", replayed, "-", "--schema", "generic.yaml", stdin=diff.raw)
            orders = [dict(list_orders(meaning.keyed(file.read_bytes())))
                      for file in (replayed, after)]
            assert orders[0] == orders[1], after
            reorderings += "- Order:" in diff.out or "Among:" in diff.out
    assert reorderings > 0


def split(text):
    """What comes before the entities, their blocks by id, and what comes after."""
    head, listed, tail = re.fullmatch(r"(.*?^Entities:\n)((?: [^\n]*\n)*)(.*)",
                                      text.rstrip("\n") + "\n", re.S | re.M).groups()
    blocks = re.findall(r"^  - .*\n(?:   .*\n)*", listed, re.M)
    return head, dict(zip(meaning.keyed(text), blocks)), tail


def moved_onto(a, b, c):
    """The block `a` with the lines that changed from `b` to `c`, as far as they have a place."""
    if a == b or b == c:
        return c if a == b else a
    if None in (a, b, c):
        return None
    lines = [block.splitlines(True) for block in (a, b, c)]
    if len({tuple(line.split(":")[0] for line in block) for block in lines}) > 1:
        return a
    return "".join(old if mid == new else new for old, mid, new in zip(*lines))


def three_sides(a, b, c, order):
    (head, base, tail), (our_head, ours, our_tail), (_, last, _) = split(a), split(b), split(c)
    theirs = [moved_onto(base.get(id), ours.get(id), last.get(id)) or
              (base.get(id) if id not in ours else None) for id in {**base, **last}]
    return (head + "".join(base.values()) + tail,
            our_head + "".join(list(ours.values())[::order]) + our_tail,
            head + "".join(block for block in theirs[::order] if block) + tail)


def holds(text, expected):
    try:
        return meaning.fields(text) == expected
    except (AssertionError, yaml.YAMLError):
        return False


@pytest.mark.parametrize("order", [-1, 1], ids=["reversed", "in order"])
def test_edits_of_different_fields_merge_cleanly(local, order):
    tried = by_git = 0
    for versions in successive(3):
        texts = three_sides(*(version.read_text() for version in versions), order)
        base, ours, theirs = (meaning.fields(text) for text in texts)
        expected = meaning.merged(base, ours, theirs)
        if expected is None or base in (ours, theirs):
            continue
        files = [local.write(name + versions[0].suffix, text)
                 for name, text in zip(("base", "ours", "theirs"), texts)]
        assert meaning.fields(local.run("merge", *files, "-o", "-").raw) == expected, versions[0]
        git = run(["git", "merge-file", "--stdout", files[1], files[0], files[2]], code=None)
        tried += 1
        by_git += git.code == 0 and holds(git.raw, expected)
    print(f"\nof {tried} merges, scenesync made {tried} cleanly and git merge-file {by_git}")
    assert tried > 0
