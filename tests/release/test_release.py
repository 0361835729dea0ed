"""What was written against the release goes on working: its client, its server, and programs that
were linked to its library."""

import re

import pytest

from support import entity, meaning, program, run, scene, wait_for
from support.build import BUILD, link_flags, setting
from support.editors import Puppet
from support.team import BARREL, CRATE, DOOR, FILE, NAME, POSITION, exported, move, moved, share


@pytest.fixture(params=["today's server", "the released server"])
def server(request, make_server, release):
    return make_server(binary=release.server if "released" in request.param else None).start()


@pytest.fixture
def both(join, release):
    """A designer with the released client and one with today's, who share the level."""
    old, new = join("old", client=release.client), join("new")
    share(old, new)
    return old, new


def position(user, id):
    return user.run("get", FILE, id, POSITION).out.strip()


def in_step(*users):
    for user in (*users, *users):
        user.run("sync", code=None)
    level = meaning.entities(exported(users[0]))
    assert all(meaning.entities(user.read(FILE)) == level for user in users)
    return level


def test_offline_edits_of_both_clients_merge(server, both):
    old, new = both
    server.stop()
    move(old, DOOR, 1, code=3)
    move(new, CRATE, 2, code=3)
    lamp = old.run("create", FILE, "--name", "Lamp").out.strip()
    new.run("delete", FILE, BARREL)
    server.start()
    assert in_step(old, new) == meaning.entities(scene(
        entity(DOOR, "Door", (1, 0, 0)), entity(CRATE, "Crate", (2, 0, 0)), entity(lamp, "Lamp")))


@pytest.mark.parametrize("order", [1, -1], ids=["the old client first", "the new client first"])
def test_a_conflict_is_kept_taken_and_undone(both, order):
    first, second = both[::order]
    move(first, DOOR, 1)
    move(second, DOOR, 2, code=1)
    conflict, = first.json("conflicts", NAME, code=None)
    assert (conflict["author"], conflict["incoming"]) == (second.name, "[2, 0, 0]")
    first.run("resolve", NAME, conflict["id"], "--take")
    in_step(*both)
    assert position(first, DOOR) == "[2, 0, 0]"
    first.run("undo", NAME, code=None)
    in_step(*both)
    assert position(second, DOOR) == "[1, 0, 0]"


def test_saves_cross_between_watchers(both):
    for user in both:
        user.spawn("watch")
    for x, (author, colleague) in enumerate([both, both[::-1]], 1):
        author.run("set", FILE, DOOR, POSITION, f"[{x}, 0, 0]")
        wait_for(lambda: position(colleague, DOOR) == f"[{x}, 0, 0]", "the edit to arrive")


def keeps(today, released):
    """Whether JSON holds all that the release printed. It may have more fields."""
    if isinstance(released, dict):
        return all(key in today and keeps(today[key], value) for key, value in released.items())
    if isinstance(released, list):
        return len(today) == len(released) and all(map(keeps, today, released))
    return today == released


def test_json_keeps_its_fields(both):
    old, new = both
    old.run("checkpoint", NAME, "first")
    move(new, DOOR, 1)
    move(old, DOOR, 2, code=1)
    new.run("lock", NAME, CRATE)
    old.write("change.diff", moved(CRATE, 3))
    new.write("change.diff", moved(CRATE, 3))
    in_step(old, new)
    for words in (["scenes"], ["log", NAME], ["show", NAME, 2], ["blame", NAME, DOOR],
                  ["checkpoints", NAME], ["conflicts", NAME], ["diff", f"{NAME}@1", f"{NAME}@2"],
                  ["get", FILE, DOOR, POSITION], ["check", FILE]):
        released, today = (user.run(*words, "--json", code=None) for user in both)
        assert today.code == released.code < 2, words
        assert keeps(today.json(), released.json()), words


def test_every_command_keeps_its_flags(release):
    def flags(*command):
        return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", run([*command, "--help"]).out, re.M))

    commands = re.findall(r"^  (?!scenesync)([a-z-]+(?: [a-z]+)?)  ",
                          run([*release.client, "help"]).out, re.M)
    assert {"sync", "schema get"} <= set(commands)
    for words in map(str.split, commands):
        assert flags(*release.client, *words) <= flags(program("scenesync"), *words), words
    assert {"--data"} <= flags(release.server) <= flags(program("scenesyncd"))


@pytest.fixture(scope="module")
def released_puppet(release, tmp_path_factory):
    """Compiled against the released header and linked to the released library, with no path to it.
    """
    binary = tmp_path_factory.mktemp("puppet") / "puppet"
    run([setting("CMAKE_C_COMPILER"), release.source / "tests/sdk/puppet.c", "-o", binary,
         f"-I{release.source}/client/include", f"-L{release.build}/lib", "-lscenesync",
         *link_flags()])
    return binary


def test_a_released_program_runs_on_either_library(admin, join, release, released_puppet, cleanup):
    share(admin)
    editors = []
    for name, build in (("old", release.build), ("new", BUILD)):
        editors.append(Puppet(join(name), NAME, binary=released_puppet,
                              env={"LD_LIBRARY_PATH": str(build / "lib")}))
        cleanup.callback(editors[-1].close)
        editors[-1].expect("ready")
    for author, colleague in (editors, editors[::-1]):
        lamp = author.do("create", "Lamp")
        colleague.expect("created", entity=lamp)
        author.do("drag")
        for x in range(1, 4):
            author.do("set", lamp, POSITION, f"[{x}, 0, 0]")
        author.do("drop")
        colleague.expect_value(lamp, POSITION, "[3, 0, 0]")
        author.do("undo")
        colleague.expect_value(lamp, POSITION, "[0, 0, 0]")
        author.do("delete", lamp)
        colleague.expect("deleted", entity=lamp)
    assert admin.json("conflicts", NAME) == []
