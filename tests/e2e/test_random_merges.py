"""Seeded random merges of scenes with no schema and misleading key names, held against an oracle
and against `git merge-file`. SCENESYNC_MERGES sets how many are tried."""

import os

import yaml
from support import run
from support.random_edits import Author, hierarchy_agrees, missing, read, written
from support.team import NAME, exported

SEEDS = range(int(os.environ.get("SCENESYNC_MERGES", "20")))


def three_sides(seed, most_edits):
    author = Author(seed)
    base = author.scene()
    return base, *(author.edited(base, author.random.randint(1, most_edits)) for _ in range(2))


def merge(local, sides):
    files = [local.write(name + ".scene", written(side))
             for name, side in zip(("base", "ours", "theirs"), sides)]
    report = local.json("merge", *files, "-o", "out.scene", code=None)
    return files, read(local.read("out.scene")), report["conflicts"]


def is_held(path, conflicts):
    """Whether a conflict is at, above or below the path."""
    places = [(c["entity"], *filter(None, (c["path"] or "").split("."))) for c in conflicts]
    return any(place[:len(path)] == path[:len(place)] for place in places)


def assert_nothing_lost(sides, result, conflicts, seed):
    base, ours, theirs = sides
    assert "unaccounted" not in [conflict["kind"] for conflict in conflicts], seed
    assert hierarchy_agrees(result), seed
    assert list(missing(base, ours, theirs, result)) == [], seed
    lost = [path for path in missing(base, theirs, ours, result) if not is_held(path, conflicts)]
    assert lost == [], seed


def test_every_edit_is_in_the_result_or_in_a_conflict(local):
    conflicted = 0
    for seed in SEEDS:
        sides = three_sides(seed, 8)
        _, result, conflicts = merge(local, sides)
        assert_nothing_lost(sides, result, conflicts, seed)
        if conflicts:
            conflicted += 1
            local.run("apply", "out.scene", "out.scene.theirs.diff", "--take")
            (local.folder / "out.scene.theirs.diff").unlink()
            taken = read(local.read("out.scene"))
            assert hierarchy_agrees(taken), seed
            base, _, theirs = (set(written(side).split()) for side in sides)
            assert theirs - base <= set(written(taken).split()), seed
    assert 0 < conflicted < len(SEEDS)


def test_so_it_is_through_a_server_which_is_sent_only_parts(admin):
    patched = 0
    for seed in SEEDS[::15]:
        sides = three_sides(seed, 8)
        base, *edited = (admin.write(f"{seed}-{i}.scene", written(side))
                         for i, side in enumerate(sides))
        diffs = [admin.run("diff", base, side, code=None).out for side in edited]
        admin.run("publish", base, "--as", NAME)
        admin.run("submit", NAME, "-", stdin=diffs[0])
        admin.run("submit", NAME, "-", stdin=diffs[1], code=None)
        assert_nothing_lost(sides, read(exported(admin)), admin.json("conflicts", NAME), seed)
        admin.run("rename", NAME, f"done-{seed}")
        patched += "- Patch:" in diffs[1]
    assert patched > 0


def sound_result(text, sides):
    """What git's clean result means; None if it does not load, or has lost or doubled an edit."""
    base, ours, theirs = sides
    try:
        result = read(text)
        lost = [*missing(base, ours, theirs, result), *missing(base, theirs, ours, result)]
        return result if hierarchy_agrees(result) and not lost and "#" not in str(result) else None
    except (AssertionError, KeyError, TypeError, yaml.YAMLError):
        return None


def test_what_git_merges_soundly_we_merge_alike(local):
    compared = 0
    for seed in SEEDS:
        sides = three_sides(seed, 8 if seed % 3 == 0 else 3)
        (base, ours, theirs), result, conflicts = merge(local, sides)
        (local.folder / "out.scene.theirs.diff").unlink(missing_ok=True)
        git = run(["git", "merge-file", "--stdout", ours, base, theirs], code=None)
        expected = sound_result(git.raw, sides) if git.code == 0 else None
        if expected:
            assert (conflicts, result) == ([], expected), seed
            compared += 1
    assert compared > len(SEEDS) // 10
