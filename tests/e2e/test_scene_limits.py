"""Each limit on a scene, just below and just past it, with the command's memory and CPU capped."""

import itertools
import os

import pytest

from support import run
from support.caps import caps
from support.extremes import HEAD, alias_bomb, aliased, nested, sized_entity

MIB = 1 << 20

thorough = pytest.mark.skipif(not os.environ.get("SCENESYNC_THOROUGH"),
                              reason="takes gigabytes; set SCENESYNC_THOROUGH")


@pytest.fixture
def check(local):
    """Runs `check` on these pieces of a file. `limit` names what must refuse it, if anything."""

    def capped(pieces, limit=None, **most):
        with open(local.folder / "level.yaml", "w") as file:
            file.writelines(pieces)
        cap = caps("scenesync", **most)
        result = run([*cap["wrapper"], *local.command("check", file.name)], code=2 if limit else 0,
                     env=cap["env"], timeout=600)
        os.remove(file.name)
        assert not limit or limit in result.err

    return capped


def test_nesting(check):
    check([nested(64)])
    check([nested(65)], "64")
    check([nested(1_000_000)], "64")


def test_one_entity(check):
    check([HEAD, sized_entity(1, 16 * MIB)])
    check([HEAD, sized_entity(1, 16 * MIB + 1)], "16 MiB")


def test_aliases_may_expand_to_10_times_the_file(check):
    check([aliased(20, 50_000, size=100_000)])
    check([aliased(20, 50_000, size=99_999)], "10 times")
    check([alias_bomb()], "10 times")


def test_aliases_in_a_small_file_may_expand_to_64_kib(check):
    check([aliased(64, 1024, size=2000)])
    check([aliased(64, 1025, size=2000)], "10 times")


@pytest.mark.parametrize("ids", [
    lambda: map("".join, itertools.product(["Aa", "BB"], repeat=18)),
    lambda: map("".join, itertools.product(["Ez", "FY"], repeat=18)),
    lambda: (number << 32 for number in range(1, 1 << 18)),
], ids=["times_31", "times_33", "low_32_bits"])
def test_ids_chosen_to_collide(check, ids):
    """Each set is equal under a common hash. With that one it would take 2 ** 35 comparisons."""
    check([HEAD, *(f"  - Entity: {id}\n" for id in ids())], seconds=10)


@thorough
def test_entities(check):
    def many(count):
        return itertools.chain([HEAD], (f"  - Entity: {id + 1}\n" for id in range(count)))

    check(many(2_000_000), mib=1024)
    check(many(2_000_001), "2000000 entities", mib=1024)


@thorough
def test_a_whole_scene(check):
    def sized(size):
        return itertools.chain([HEAD], (sized_entity(id, MIB) for id in range(1, 1024)),
                               [sized_entity(1024, size - 1023 * MIB - len(HEAD))])

    check(sized(1024 * MIB), mib=2600)
    check(sized(1024 * MIB + 1), "1024 MiB")
