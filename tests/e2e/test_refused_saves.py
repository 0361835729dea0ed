"""Work that the server refuses is kept, and goes when it can."""

import re

import pytest

from support import entity, scene, wait_for
from support.editor import agreed, positions
from support.team import FILE, NAME, POSITION, exported, move, share


@pytest.fixture
def ben(admin, join):
    """His move of the door has been refused, since the scene is archived."""
    user = join("ben")
    share(admin, user)
    admin.run("archive", NAME)
    move(user, "Door", 6, code=2)
    return user


@pytest.mark.parametrize("flags", [[], ["--confirm"]])
def test_a_refusal_ends_with_its_cause(admin, ben, flags):
    for _ in range(2):
        assert "archived" in ben.run("sync", FILE, *flags, code=2).err
    assert len(ben.json("status", code=1)["files"][0]["copies"]) == 1
    admin.run("archive", NAME, "--undo")
    assert "no save is held" not in ben.run("sync", FILE, *flags).err
    assert agreed(ben)["Door"] == 6
    ben.run("status")


def test_sync_and_status_say_that_a_scene_is_archived_before_a_save_meets_it(admin):
    share(admin)
    for undo in [], ["--undo"]:
        admin.run("archive", NAME, *undo)
        assert ("its scene is archived" in admin.run("sync").err) == (not undo)
        assert ("its scene is archived" in admin.run("status").out) == (not undo)
        for command in "sync", "status":
            assert admin.json(command)["files"][0]["archived"] == (not undo)


def test_watch_sends_refused_work_when_the_scene_leaves_the_archive(admin, ben):
    ben.spawn("watch").wait_for_output("archived")
    admin.run("archive", NAME, "--undo")
    wait_for(lambda: positions(exported(admin))["Door"] == 6, "the move to arrive")


def test_discarding_refused_work_does_not_send_it(admin, ben):
    admin.run("archive", NAME, "--undo")
    ben.run("sync", FILE, "--discard")
    assert agreed(ben)["Door"] == 0


def test_discarding_a_held_save_spares_the_refused_work_before_it(admin, ben):
    ben.write(FILE, scene())
    ben.run("sync", FILE, "--discard", code=2)
    admin.run("archive", NAME, "--undo")
    ben.run("sync")
    assert agreed(ben)["Door"] == 6


def lit(door=0, crate=0, reach=3):
    return scene(entity(1, "Door", (door, 0, 0), Light={"Range": reach}),
                 entity(2, "Crate", (crate, 0, 0)))


def test_refused_work_goes_before_a_stale_save_that_does_not_follow_from_it(admin):
    admin.run("publish", admin.write(FILE, lit()))
    admin.run("archive", NAME)
    admin.run("set", FILE, "Crate", POSITION, "[1, 0, 0]")
    move(admin, "Door", 6, code=2)
    admin.run("archive", NAME, "--undo")
    admin.write(FILE, lit(door=2))
    conflict, = admin.json("sync", code=1)["conflicts"]
    assert conflict["incoming"] == "[2, 0, 0]"
    assert agreed(admin) == {"Door": 6, "Crate": 1}


def test_refused_work_that_cannot_go_before_such_a_save_is_reported(admin):
    admin.run("publish", admin.write(FILE, lit()))
    strict = admin.write("strict.yaml", "Schema: strict\nComponents:\n  Light: {Range: float}\n")
    admin.run("schema", "set", NAME, strict)
    admin.run("set", FILE, "Door", "Light.Range", "far")
    move(admin, "Crate", 1, code=2)
    admin.write(FILE, lit(reach=4))
    told = admin.run("sync", code=1).err
    assert "[1, 0, 0]" in admin.read(re.search(r"It is kept in (\S+)", told)[1])
    assert "Range: 4" in exported(admin)


def test_one_sync_is_enough_after_the_schema_is_loosened(admin):
    admin.run("publish", admin.write(FILE, lit()))
    strict = admin.write("strict.yaml", "Schema: strict\nComponents:\n  Light: {Range: float}\n")
    admin.run("schema", "set", NAME, strict)
    admin.write(FILE, lit(reach="far"))
    admin.run("sync", code=2)
    admin.run("schema", "set", NAME, "generic")
    admin.run("sync")
    assert "Range: far" in exported(admin)


def test_a_commands_edit_of_a_refused_save_survives_the_editors_next(admin, editor):
    share(admin)
    own = editor(admin)
    admin.run("archive", NAME)
    own.move("Door", 6).save()
    admin.run("sync", code=2)
    admin.run("set", FILE, "Barrel", POSITION, "[3, 0, 0]")
    admin.run("archive", NAME, "--undo")
    admin.run("sync")
    own.move("Crate", 1).save()
    admin.run("sync")
    assert agreed(admin) == {"Door": 6, "Crate": 1, "Barrel": 3}


def test_a_viewer_is_told_that_their_work_is_kept(admin, join):
    viewer = join("vi", "--role", "viewer")
    share(admin, viewer)
    viewer.run("set", FILE, "Door", POSITION, "[1, 0, 0]")
    assert "is kept" in viewer.run("sync", code=4).err


def test_status_knows_of_a_save_that_fits_only_by_itself(admin, join):
    def heavy(**parts):
        return scene(entity(1, "Door", Mesh={"Lod": 0, **parts}))

    ben = join("ben")
    admin.run("publish", admin.write(FILE, heavy()))
    ben.run("clone", NAME, FILE)
    admin.write(FILE, heavy(Near="a" * 9_000_000))
    admin.run("sync")
    ben.run("sync")
    ben.write(FILE, heavy(Far="b" * 9_000_000))
    assert "16 MiB" in ben.json("status", code=1)["files"][0]["problem"]
    assert "16 MiB" in ben.run("sync", code=2).err
