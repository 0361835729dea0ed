"""Each limit on a scene, just below and just past it, with the command's memory and CPU capped."""

import itertools
import os

import pytest

from support import program, run

MIB = 1 << 20
HEAD = "Scene: Limits\nEntities:\n"

thorough = pytest.mark.skipif(not os.environ.get("SCENESYNC_THOROUGH"),
                              reason="takes gigabytes; set SCENESYNC_THOROUGH")


@pytest.fixture
def check(local):
    """Runs `check` on these pieces of a file. `limit` names what must refuse it, if anything."""
    # A sanitizer reserves terabytes of address space, so it has to count for itself.
    sanitized = b"__asan_init" in program("scenesync").read_bytes()

    def capped(pieces, limit=None, mib=512):
        with open(local.folder / "level.yaml", "w") as file:
            file.writelines(pieces)
        caps = ["--cpu=60"] + ([] if sanitized else [f"--as={mib * MIB}"])
        result = run(["prlimit", *caps, *local.command("check", file.name)], code=2 if limit else 0,
                     env={"ASAN_OPTIONS": f"hard_rss_limit_mb={2 * mib}:exitcode=99"}, timeout=600)
        os.remove(file.name)
        assert not limit or limit in result.err

    return capped


def entity(id, size):
    start = f"  - Entity: {id}\n    Data: "
    return start + "x" * (size - len(start) - 1) + "\n"


def nested(levels):
    # The file, its list and the entity are the first three.
    return [HEAD, "  - Entity: 1\n    Data: ", "[" * (levels - 3), "]" * (levels - 3)]


def test_nesting(check):
    check(nested(64))
    check(nested(65), "64")
    check(nested(1_000_000), "64")


def test_one_entity(check):
    check([HEAD, entity(1, 16 * MIB)])
    check([HEAD, entity(1, 16 * MIB + 1)], "16 MiB")


def test_aliases(check):
    def used(times):
        return [HEAD, f"  - Entity: 1\n    A: &a {'x' * 100_000}\n    B: [{'*a, ' * times}]\n"]

    check(used(8))
    check(used(11), "10 times")
    bomb = [f"    K{i}: &k{i} [{f'*k{i - 1}, ' * 9}]\n" for i in range(1, 40)]
    check([HEAD, "  - Entity: 1\n    K0: &k0 x\n", *bomb], "10 times")


def test_ids_chosen_to_collide(check):
    """Equal under the usual string hashes (times 31, times 33), and in their low 32 bits."""
    ids = itertools.chain(map("".join, itertools.product(["Aa", "BB"], repeat=15)),
                          map("".join, itertools.product(["Ez", "FY"], repeat=15)),
                          (number << 32 for number in range(1, 1 << 15)))
    check([HEAD, *(f"  - Entity: {id}\n" for id in ids)])


@thorough
def test_entities(check):
    def many(count):
        return itertools.chain([HEAD], (f"  - Entity: {id + 1}\n" for id in range(count)))

    check(many(2_000_000), mib=1024)
    check(many(2_000_001), "2000000 entities", mib=1024)


@thorough
def test_a_whole_scene(check):
    def sized(size):
        return itertools.chain([HEAD], (entity(id, MIB) for id in range(1, 1024)),
                               [entity(1024, size - 1023 * MIB - len(HEAD))])

    check(sized(1024 * MIB), mib=2600)
    check(sized(1024 * MIB + 1), "1024 MiB")
