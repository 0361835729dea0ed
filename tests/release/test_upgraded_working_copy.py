"""A working copy that the released client left, in each state, goes on with today's client."""

import pytest

from support import level, scene
from support.editor import agreed
from support.git import Repository
from support.team import FILE, NAME, POSITION, move

LEVEL = level("Door", "Crate", "Barrel", "Bench", "Well", "Cart")


@pytest.fixture
def ada(admin, join, release):
    """With the released client."""
    user = join("ada", client=release.client)
    admin.run("publish", admin.write(FILE, LEVEL))
    user.run("clone", NAME, FILE)
    return user


@pytest.fixture
def hazel(admin, ada, editor):
    """Open since before the lamp arrived."""
    opened = editor(ada)
    admin.run("create", FILE, "--name", "Lamp")
    admin.run("sync")
    ada.run("sync")
    return opened


def upgrade(user):
    user.client = None


def assert_goes_on(ada, hazel, **places):
    hazel.move("Well", 9).save()
    ada.run("sync")
    assert agreed(ada).items() >= {"Lamp": 0, "Well": 9, **places}.items()
    ada.run("status")


@pytest.mark.parametrize("in_git", [False, True])
def test_work_that_was_saved_offline_is_sent(server, ada, hazel, in_git):
    if in_git:
        Repository(ada, FILE).git("init")
    server.stop()
    hazel.move("Door", 1).save()
    ada.run("sync", code=3)
    ada.run("set", FILE, "Crate", POSITION, "[2, 0, 0]")
    hazel.move("Barrel", 3).save()
    upgrade(ada)
    assert ada.json("status")["files"][0]["unsent"] == 3
    if in_git:
        Repository(ada, FILE).git("clean", "-fdx", "--exclude", FILE)
    server.start()
    ada.run("sync")
    assert_goes_on(ada, hazel, Door=1, Crate=2, Barrel=3)


def test_a_save_that_waited_to_be_verified_is_sent_though_the_file_has_gone(server, ada, hazel):
    server.stop()
    hazel.move("Door", 1).save()
    ada.run("sync", code=3)
    (ada.folder / FILE).unlink()
    upgrade(ada)
    server.start()
    ada.run("sync", FILE, "--discard")
    assert_goes_on(ada, hazel, Door=1)


def test_refused_work_is_sent_when_the_cause_has_gone(admin, ada, hazel):
    admin.run("archive", NAME)
    move(ada, "Door", 1, code=2)
    upgrade(ada)
    admin.run("archive", NAME, "--undo")
    ada.run("sync")
    assert_goes_on(ada, hazel, Door=1)


def test_a_held_save_stays_held(ada, hazel):
    ada.write(FILE, scene())
    ada.run("sync", code=1)
    upgrade(ada)
    assert ada.json("sync", code=1)["files"][0]["held"] == "empty"
    ada.run("sync", FILE, "--discard")
    assert_goes_on(ada, hazel)


def test_what_the_last_save_lacked_can_still_be_reverted(ada, hazel):
    hazel.move("Door", 1).save()
    ada.run("sync")
    copies = ada.json("status")["files"][0]["copies"]
    upgrade(ada)
    assert len(ada.json("status")["files"][0]["copies"]) == len(copies) > 0
    ada.run("sync", FILE, "--revert")
    assert "Lamp" not in agreed(ada)
