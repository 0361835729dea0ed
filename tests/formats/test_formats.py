"""What an earlier release stored opens whole. Each archive here was made by record.py."""

import contextlib
import re
import shutil
import sqlite3
import tarfile
from pathlib import Path

import pytest

from support import program, run
from support.editor import positions
from support.images import image_hash, png
from support.protocol_client import ProtocolClient
from support.team import BARREL, CRATE, DOOR, FILE, NAME, POSITION

ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))


def format_of(store):
    with contextlib.closing(sqlite3.connect(store)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name)
def kept(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path / "kept")
    return tmp_path / "kept"


@pytest.fixture(params=["store", "backup"])
def designer(request, kept, make_server, make_user):
    """With the invite of those days, on a server that has the old store or the old backup."""
    data = kept / ("server" if request.param == "store" else "restored")
    if request.param == "backup":
        run([program("scenesyncd"), "--data", data, "--restore", kept / "backup"])
    run([program("scenesyncd"), "--data", data, "--verify"])
    server = make_server(data=data).start()
    invite = (kept / "designer.invite").read_text()
    return make_user("designer", re.sub(r"//[^/]*/", f"//{server.address}/", invite))


def test_the_first_format_is_kept():
    assert ARCHIVES[0].name == "1.tar.xz"


def test_scene_history_and_conflicts_are_whole(kept, designer):
    assert designer.run("export", NAME).out == (kept / "export.hazel").read_text()
    assert [(entry["revision"], entry["author"]) for entry in designer.json("log", NAME)] == [
        (4, "admin"), (3, "designer"), (2, "admin"), (1, "admin")]
    assert "Barrel" in designer.run("export", NAME, "--at", "first").out
    conflict, = designer.json("conflicts", NAME, code=None)
    assert (conflict["entity"], conflict["incoming"]) == (str(DOOR), "[2, 0, 0]")

    designer.run("resolve", NAME, conflict["id"], "--take")
    designer.run("submit", NAME, kept / "change.diff")
    designer.run("export", NAME, "-o", FILE)
    assert designer.run("get", FILE, DOOR, POSITION).out == "[2, 0, 0]\n"
    assert designer.run("get", FILE, CRATE, POSITION).out == "[3, 0, 0]\n"


def test_a_working_copy_sends_its_outbox_and_erases_nobody(kept, designer):
    shutil.copytree(kept / "work", designer.folder, dirs_exist_ok=True)
    designer.run("sync", code=None)
    exported = designer.run("export", NAME).out
    assert exported == (kept / "export.hazel").read_text().replace("Tag: Crate", "Tag: Chest")
    assert designer.run("get", FILE, DOOR, POSITION).out == "[1, 0, 0]\n"
    assert str(BARREL) not in designer.read(FILE)


@pytest.mark.parametrize("kept", ARCHIVES[1:], indirect=True, ids=lambda path: path.name)
def test_a_project_keeps_its_branch_checkpoint_image_and_unsent_work(kept, designer):
    shutil.copytree(kept / "project", designer.folder, dirs_exist_ok=True)
    designer.run("sync")
    designer.run("branch", "merge", "night")
    assert positions(designer.run("export", "game/Main.hazel", "--branch", "main").out) == {
        "Door": 4, "Lamp": 5}
    designer.run("export", "--branch", "main", "--at", "alpha", "-o", kept / "alpha")
    assert sorted(path.name for path in (kept / "alpha").iterdir()) == ["Main.hazel", "Wall.hazel"]
    with ProtocolClient(designer.invite) as client:
        image, = client.ok("images", scene="game/Fence.hazel")["images"]
    assert image["hash"] == image_hash(png())


def test_an_upgrade_first_keeps_a_copy_and_verifying_changes_nothing(kept, make_server):
    data = kept / "server"
    old = format_of(data / "scenesync.db")
    run([program("scenesyncd"), "--data", data, "--verify"])
    assert format_of(data / "scenesync.db") == old
    assert [path.name for path in data.glob("scenesync.db*")] == ["scenesync.db"]

    server = make_server(data=data).start()
    server.stop()
    copy = data / f"scenesync.db.format-{old}.backup"
    upgraded = format_of(data / "scenesync.db") > old
    assert upgraded or old > 1
    assert copy.exists() == upgraded == (str(copy) in server.log)
    if upgraded:
        assert format_of(copy) == old
        run([program("scenesyncd"), "--data", data, "--restore", copy])


def test_an_upgrade_survives_a_power_cut_at_every_point(kept):
    points = int(run([program("upgrade_power_cuts"), "server", kept / "backup"]).out)
    assert points > 50 or format_of(kept / "backup") > 1


def test_so_does_that_of_a_working_copy(kept):
    store, = kept.glob("work/**/store.db")
    points = int(run([program("upgrade_power_cuts"), "client", store]).out)
    assert points > 20 or format_of(store) > 1


def test_a_lost_admin_invite_is_replaced_before_the_first_start(kept):
    made = run([program("scenesyncd"), "--data", kept / "server", "--new-admin-invite"])
    assert "token=" in made.out
