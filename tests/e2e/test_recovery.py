"""What comes back to a restored server besides plain edits."""

import shutil

import pytest

from support import level
from support.team import CRATE, DOOR, FILE, NAME, POSITION, exported, move, share


@pytest.fixture
def back_up(server, tmp_path):
    """back_up() copies the data folder, and returns a function that puts the copy back."""

    def replace(target, source):
        server.stop()
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(source, target)
        server.start()

    def copy():
        replace(tmp_path / "backup", server.data)
        return lambda: replace(server.data, tmp_path / "backup")

    return copy


def facts(items, *names):
    return [[item[name] for name in names] for item in items]


def test_conflicts_resolutions_and_a_schema_come_back(admin, join, back_up):
    ada, ben = join("ada"), join("ben")
    share(ada, ben)
    restore = back_up()
    for entity in (DOOR, CRATE):
        ben.run("set", FILE, entity, POSITION, "[2, 0, 0]")
        move(ada, entity, 1)
    ben.run("sync", code=1)
    ada.run("resolve", NAME, ada.json("conflicts", NAME)[0]["id"], "--take")
    ada.run("schema", "set", NAME, "generic")
    ada.run("sync", code=None)

    def state():
        return (exported(admin), admin.run("schema", "get", NAME).out,
                facts(admin.json("conflicts", NAME), "entity", "author", "base", "incoming"),
                facts(admin.json("log", NAME), "revision", "author", "time", "message"))

    before = state()
    assert len(before[2]) == 1
    restore()
    ada.run("sync", code=None)
    assert state() == before
    ben.run("sync", code=None)
    assert state() == before


def test_a_scene_newer_than_the_backup_is_published_again(admin, join, back_up):
    ada, ben = join("ada"), join("ben")
    restore = back_up()
    share(ada)
    move(ada, DOOR, 1)
    move(ada, DOOR, 0)
    ben.run("clone", NAME, FILE)
    move(ada, CRATE, 2)
    before = exported(admin)
    restore()
    ben.run("sync")
    ada.run("sync")
    assert exported(admin) == before
    assert len(admin.json("log", NAME)) == 2
    assert admin.json("conflicts", NAME) == []


def test_a_lost_scene_never_replaces_another_of_its_name(admin, join, back_up):
    ada = join("ada")
    restore = back_up()
    share(ada)
    move(ada, DOOR, 1)
    restore()
    admin.write(FILE, level("Other"))
    admin.run("publish", FILE, "--as", NAME)
    assert "has lost" in ada.run("sync", code=2).err
    assert exported(admin) == level("Other")
    admin.run("rename", NAME, "other")
    ada.run("sync")
    assert "Translation: [1, 0, 0]" in exported(admin)


def test_a_scene_is_not_published_to_another_server(admin, make_server):
    share(admin)
    admin.invite = make_server().start().invite
    assert "check the invite" in admin.run("sync", code=2).err
    assert admin.json("scenes") == []


def test_work_known_only_from_a_clone_is_kept_until_its_author_returns(admin, join, back_up):
    ada, ben = join("ada"), join("ben")
    share(ada)
    restore = back_up()
    move(ada, DOOR, 7)
    ben.run("clone", NAME, FILE)
    restore()
    assert "restored" in ben.run("sync", code=1).err
    kept = [path for path in ben.folder.rglob("*")
            if path.is_file() and ".db" not in path.name and b"[7, 0, 0]" in path.read_bytes()]
    assert kept
    ada.run("sync")
    ben.run("sync")
    assert "[7, 0, 0]" in ben.read(FILE)
