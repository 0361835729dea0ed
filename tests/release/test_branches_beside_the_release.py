"""The released client knows nothing of branches, and goes on following main through merges."""

from support import level, set_field
from support.editor import positions
from support.team import POSITION

MAIN = "game/Main.hazel"


def test_the_released_client_follows_a_merge_and_its_undo(admin, join, release):
    admin.write("Main.hazel", level())
    admin.run("init", "--name", "game")
    old = join("old", client=release.client)
    old.run("clone", MAIN, "Main.hazel")
    admin.run("branch", "create", "night")
    admin.run("submit", MAIN, "-", "--branch", "night", stdin=set_field(101, POSITION, [1, 0, 0]))
    for x, flags in (1, []), (0, ["--undo"]):
        admin.run("branch", "merge", "night", *flags)
        old.run("sync")
        assert positions(old.read("Main.hazel"))["Door"] == x
