"""publish, clone, sync, status and untrack."""

import difflib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import entity, level, real_scenes, scene
from support.editor import agreed, assert_loads, by_name
from support.server import invite_field
from support.team import FILE, NAME, POSITION, exported, move, moved, share


def tree(user):
    return sorted(str(path.relative_to(user.folder)) for path in user.folder.rglob("*"))


def test_every_real_scene_passes_through_the_server_byte_for_byte(admin):
    def pass_through(numbered):
        number, source = numbered
        path = admin.write(f"{number}/{source.name}", source.read_bytes())
        told = admin.run("publish", path, "--as", number).err
        assert admin.run("export", number).raw == path.read_bytes(), source
        if "fresh ids" in told:
            path, = path.parent.glob(".scenesync/*/kept/*")
        assert path.read_bytes() == source.read_bytes(), source

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(pass_through, enumerate(real_scenes())))


def test_a_one_field_edit_of_a_real_scene_changes_one_line_and_moves_three_entities(admin, join):
    ben = join("ben")
    for source in real_scenes("files/TheCherno__Hazel/*"):
        file = source.name
        admin.write(file, source.read_bytes())
        admin.run("publish", file, "--as", source.stem)
        ben.run("clone", source.stem, file)
        before = admin.read(file)
        assert ben.read(file) == before
        ben.run("set", file, before.split("- Entity: ")[1].split()[0], POSITION, "[7, 8, 9]")
        ben.run("sync", file)
        admin.run("sync", file)
        old, new = (text.rstrip().split("\n  - Entity: ") for text in (before, admin.read(file)))
        edited, = set(new) - set(old)
        changed = [line for line in difflib.ndiff(old[1].split("\n"), edited.split("\n"))
                   if line[0] in "+-"]
        assert len(changed) == 2 and "+       Translation: [7, 8, 9]" in changed
        # The version's own order comes from a few entities that went to the end.
        unmoved = [block for block in new[:-3] if block != edited]
        assert len(new) == len(old) and unmoved == sorted(unmoved, key=old.index)
        assert_loads(admin.folder / file)


def test_three_clones_edit_offline_and_then_agree(admin, join, server, editor):
    users = [admin, join("ben"), join("cy")]
    share(*users)
    server.stop()
    for user, field in zip(users, ("Translation", "Rotation", "Scale")):
        user.run("create", FILE, "--name", f"{user.name} 0")
        user.run("set", FILE, "Door", f"TransformComponent.{field}", "[2, 3, 4]")
        user.run("sync", code=3)
        own = editor(user)
        for number in range(1, 20):
            own.create(f"{user.name} {number}")
        own.save()
        assert user.json("status")["files"][0]["unsent"] == 21
    server.start()
    for user in users + users[:2]:
        user.run("sync")
    assert len(agreed(*users)) == 63
    assert list(by_name(exported(admin))["Door"]["TransformComponent"].values()) == [[2, 3, 4]] * 3


def test_two_edits_of_one_field_are_one_conflict_that_can_be_taken(admin, join):
    ben = join("ben")
    share(admin, ben)
    move(admin, "Door", 1)
    move(ben, "Door", 2, code=1)
    conflict, = ben.json("status", code=1)["files"][0]["conflicts"]
    assert (conflict["author"], conflict["incoming"]) == ("ben", "[2, 0, 0]")
    ben.run("sync")
    assert agreed(ben)["Door"] == 1
    ben.run("resolve", FILE, conflict["id"], "--take")
    ben.run("sync")
    ben.run("status")
    assert agreed(ben)["Door"] == 2


def test_an_acknowledged_edit_outlives_a_killed_server(admin, server):
    share(admin)
    move(admin, "Door", 1)
    server.kill()
    server.start()
    assert admin.json("sync")["files"][0]["revision"] == 2
    assert agreed(admin)["Door"] == 1


def test_a_file_keeps_its_own_order_comments_and_line_endings(admin, join):
    ben = join("ben")
    share(admin, ben)

    def own(door):
        text = scene(entity(102, "Crate") + "  # mine", entity(103, "Barrel"), door)
        return "\ufeff# Ben's\r\n" + text.replace("\n", "\r\n")

    ben.write(FILE, own(entity(101, "Door")))
    assert ben.json("sync")["files"][0]["revision"] == 1
    move(admin, "Door", 5)
    ben.run("sync")
    assert ben.read(FILE) == own(entity(101, "Door", (5, 0, 0)))


def test_a_file_is_not_written_when_nothing_changed(admin):
    share(admin)
    before = admin.write(FILE, level().replace("[0, 0, 0]", "[1.0, 0, 0]", 1)).stat()
    admin.run("sync")
    after = (admin.folder / FILE).stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize("text, words", [
    (level() + "\n" + entity(102, "Crate"), ["10", "24", "fix"]),
    (level().replace("  - Entity: 102", "<<<<<<< HEAD\n  - Entity: 102"), [":10", "conflict"]),
    (level().replace("      Tag: Door", "\tTag: Door"), [":5", "tab"]),
    ("", ["empty"]),
])
def test_a_broken_file_is_neither_sent_nor_overwritten(admin, join, text, words):
    ben = join("ben")
    share(admin, ben)
    move(ben, "Door", 5)
    admin.write(FILE, text)
    told = admin.run("sync", code=2).err
    assert all(word in told for word in [FILE, *words]), told
    assert admin.read(FILE) == text
    assert admin.json("status", code=1)["files"][0]["problem"]
    admin.run("sync", FILE, "--discard")
    assert agreed(admin) == {"Door": 5, "Crate": 0, "Barrel": 0}


def test_a_publish_or_clone_that_fails_leaves_nothing_behind(admin, server):
    share(admin)
    admin.write("new/broken.hazel", "Scene: [")
    admin.write("new/level.hazel", level())
    before = tree(admin)
    wrong = {field: {"SCENESYNC_URL": admin.invite.replace(value, value[::-1])}
             for field in ("token", "fingerprint")
             for value in [invite_field(admin.invite, field)]}
    admin.run("publish", "new/broken.hazel", code=2)
    admin.run("publish", "new/absent.hazel", code=2)
    assert "--as" in admin.run("publish", "new/level.hazel", code=2).err
    assert "already tracked" in admin.run("publish", FILE, "--as", "again", code=2).err
    admin.run("clone", "absent", "new/absent.hazel", code=2)
    admin.run("clone", NAME, "new/broken.hazel", code=2)
    admin.run("clone", NAME, "new", code=2)
    assert "not tracked" in admin.run("sync", "new/level.hazel", code=2).err
    assert "token" in admin.run("clone", NAME, "new/a.hazel", code=4, env=wrong["token"]).err
    assert "certificate" in admin.run("publish", "new/level.hazel", "--as", "x", code=4,
                                      env=wrong["fingerprint"]).err
    server.stop()
    admin.run("publish", "new/level.hazel", "--as", "x", code=3)
    assert tree(admin) == before


def test_a_viewers_edit_stays_on_their_disk(admin, join):
    viewer = join("vi", "--role", "viewer")
    share(admin, viewer)
    move(admin, "Door", 5)
    move(viewer, "Crate", 1, code=4)
    assert viewer.json("status")["files"][0]["unsent"] == 1
    assert "[5, 0, 0]" in viewer.read(FILE) and "[1, 0, 0]" in viewer.read(FILE)


def test_a_read_only_or_deleted_file_loses_nothing(admin, join):
    ben = join("ben")
    share(admin, ben)
    move(ben, "Door", 5)
    path = admin.folder / FILE
    path.chmod(0o444)
    assert "read-only" in admin.run("sync", code=2).err
    admin.run("set", FILE, "Barrel", POSITION, "[9, 0, 0]", code=2)
    path.chmod(0o644)
    admin.write(FILE, level().replace(entity(102, "Crate"), entity(102, "Crate", (1, 0, 0))))
    admin.run("sync", "--fresh")
    assert agreed(admin) == {"Door": 5, "Crate": 1, "Barrel": 0}

    path.unlink()
    assert "missing" in admin.run("sync", code=2).err
    assert not path.exists()
    admin.run("sync", FILE, "--discard")
    assert agreed(admin) == {"Door": 5, "Crate": 1, "Barrel": 0}


def test_a_captured_save_outlives_its_file(admin, join, server):
    ben = join("ben")
    share(admin)
    move(admin, "Door", 5)
    ben.run("clone", NAME, FILE)
    server.stop()
    ben.write(FILE, ben.read(FILE).replace("Tag: Crate", "Tag: Box"))
    ben.run("sync", "-m", "Call it a box", code=3)
    (ben.folder / FILE).unlink()
    server.start()
    ben.run("clone", NAME, FILE)
    assert "Box" in agreed(ben)
    assert ben.json("log", NAME)[0]["message"] == "Call it a box"


@pytest.mark.parametrize("command", [
    ["export", NAME], ["merge", "x.hazel", "x.hazel", "x.hazel"], ["apply", "x.hazel", "x.diff"]])
def test_output_does_not_replace_a_tracked_files_unsent_work(admin, command):
    share(admin)
    admin.write("x.hazel", level())
    admin.write("x.diff", moved(102, 3))
    save = level("Gate", "Crate", "Barrel")
    admin.write(FILE, save)
    for sync in (["sync", "--pull-only"], ["sync"]):
        assert "scenesync sync" in admin.run(*command, "-o", FILE, code=2).err
        assert admin.read(FILE) == save
        admin.run(*sync)
    assert "Gate" in agreed(admin)
    admin.run("submit", NAME, "-", stdin=moved(103, 1))
    admin.run(*command, "-o", FILE)
    assert admin.read(FILE) == admin.run(*command, "-o", "-").out
    assert admin.read(admin.json("status", code=None)["files"][0]["copies"][-1]) == save


def test_a_repair_is_not_taken_for_the_editors_save(admin):
    def family(children, x=0):
        return scene(entity(1, "Ship", (x, 0, 0), Relationship={"Parent": 0, "Children": "[]"}),
                     entity(2, "Mast", Relationship={"Parent": 0, "Children": children}))

    dangling = [{"Handle": 9}]
    admin.run("publish", admin.write(FILE, family(dangling)))
    assert admin.json("fix", FILE)["fixed"]
    admin.run("sync")
    admin.write(FILE, family(dangling, x=1))
    assert "kept what this save lacks" in admin.run("sync").err
    assert agreed(admin)["Ship"] == 1 and "Handle" not in exported(admin)


def test_pull_only_receives_and_keeps_own_work_for_later(admin, join):
    ben = join("ben")
    share(admin, ben)
    move(ben, "Door", 5)
    admin.run("set", FILE, "Crate", POSITION, "[1, 0, 0]")
    admin.run("sync", "--pull-only")
    assert "[5, 0, 0]" in admin.read(FILE) and "[1, 0, 0]" not in exported(admin)
    admin.run("sync")
    assert agreed(admin) == {"Door": 5, "Crate": 1, "Barrel": 0}


def test_a_project_can_be_copied_and_moved(admin):
    admin.write("game/maps/level.hazel", level())
    admin.run("publish", "game/maps/level.hazel")
    admin.run("create", "game/maps/level.hazel", "--name", "Lamp")
    shutil.copytree(admin.folder / "game", admin.folder / "cached")
    os.rename(admin.folder / "game", admin.folder / "moved")
    admin.run("set", "cached/maps/level.hazel", "Door", POSITION, "[1, 0, 0]")
    admin.run("set", "moved/maps/level.hazel", "Crate", POSITION, "[2, 0, 0]")
    assert [file["file"].replace("\\", "/") for file in admin.json("sync")["files"]] == [
        "cached/maps/level.hazel", "moved/maps/level.hazel"]
    admin.run("clone", NAME, FILE)
    assert agreed(admin) == {"Door": 1, "Crate": 2, "Barrel": 0, "Lamp": 0}


def test_the_working_copy_is_private_bounded_and_can_be_removed(admin, join, editor):
    ben = join("ben")
    admin.write(FILE, scene(entity(1, "Door"), name="Harbour"))
    admin.run("publish", FILE)
    own = editor(admin)
    for x in range(1, 24):
        own.move("Door", x).save()
        admin.run("sync")
    assert len(admin.json("status")["files"][0]["copies"]) == 20
    assert admin.read(".scenesync/.gitignore") == "*\n"
    token = invite_field(admin.invite, "token").encode()
    assert not any(token in path.read_bytes() for path in admin.folder.rglob("*") if path.is_file())

    ben.run("clone", NAME, FILE)
    ben.run("untrack", FILE)
    assert tree(ben) == [FILE]
    ben.run("sync", code=2)
    admin.run("set", FILE, "Door", POSITION, "[99, 0, 0]")
    ben.run("submit", NAME, admin.folder / admin.run("untrack", FILE).err.split()[-1])
    assert agreed(admin) == {"Door": 99}
