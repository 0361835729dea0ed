"""The library, inside editors that talk to a real server."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import entity, level, program, run, scene, wait_for
from support.editors import Puppet, Refused
from support.team import CRATE, DOOR, FILE, NAME, POSITION, exported, moved, share


@pytest.fixture
def editor(cleanup):
    def start(user, *arguments, ready=True, **options):
        puppet = Puppet(user, *(arguments or [NAME]), **options)
        cleanup.callback(puppet.close)
        if ready:
            puppet.expect("ready")
        return puppet

    return start


@pytest.fixture
def pair(admin, join, editor):
    share(admin)
    return editor(join("ada")), editor(join("ben"))


def place(puppet, entity, x):
    puppet.do("set", entity, POSITION, f"[{x}, 0, 0]")


def test_edits_drags_and_undo_reach_a_colleague(admin, pair):
    ada, ben = pair
    ada.do("begin", "Light the door")
    lamp = ada.do("create", "Lamp")
    place(ada, lamp, 2)
    ada.do("delete", CRATE)
    ada.do("commit")
    ben.expect("created", entity=lamp)
    ben.expect("deleted", entity=CRATE)
    assert [entry["message"] for entry in admin.json("log", NAME)[:-1]] == ["Light the door"]

    ada.do("drag")
    for x in range(1, 4):
        place(ada, DOOR, x)
        ben.expect_value(DOOR, POSITION, f"[{x}, 0, 0]")
    ada.do("drop")
    ada.do("undo")
    ben.expect_value(DOOR, POSITION, "[0, 0, 0]")
    ada.do("undo")
    ben.expect("deleted", entity=lamp)
    ben.expect_value(CRATE, "TagComponent.Tag", "Crate")
    assert admin.json("conflicts", NAME) == []


def test_undo_leaves_a_colleagues_work_and_says_why(pair):
    ada, ben = pair
    place(ada, DOOR, 1)
    ben.expect_value(DOOR, POSITION, "[1, 0, 0]")
    ben.do("delete", DOOR)
    ada.expect("deleted", entity=DOOR)
    with pytest.raises(Refused, match="conflict: nothing is left to undo.*deleted"):
        ada.do("undo")


def test_presence_locks_conflicts_and_history(pair):
    ada, ben = pair
    ada.do("select", DOOR, CRATE)
    ben.expect("presence", user="ada", selection=f"{DOOR},{CRATE}")
    assert ada.ask("lock", DOOR)["code"] == ""
    ben.expect("locked", entity=DOOR, user="ada")
    assert ben.ask("lock", DOOR)["code"] == "conflict"

    place(ben, DOOR, 7)
    conflict = ben.expect("conflict", entity=DOOR, user="ben", incoming="[7, 0, 0]")
    assert ben.do("get", DOOR, POSITION) == "[0, 0, 0]"
    ada.ask("unlock", DOOR)
    ben.expect("unlocked", entity=DOOR)
    assert ada.ask("take", conflict["id"])["code"] == ""
    assert ada.do("get", DOOR, POSITION) == "[7, 0, 0]"
    ben.expect("resolved", id=conflict["id"])

    place(ada, CRATE, 3)
    request = ada.do("history", CRATE)
    ada.expect("history", id=request, user="ada", revision=4)
    assert "[3, 0, 0]" in ada.ask("show", '{"at": 4}')["body"]
    ada.close()
    ben.expect("left", user="ada")


def test_offline_edits_survive_a_crash_and_are_rebased(server, admin, join, editor):
    share(admin)
    user = join("ada")
    ada = editor(user)
    server.stop()
    ada.expect("connection", code="unreachable")
    place(ada, DOOR, 1)
    lamp = ada.do("create", "Lamp")
    assert ada.ask("lock", DOOR)["code"] == "unreachable"
    wait_for(lambda: ada.status()["unstored"] == "0", "the edits to be stored")
    ada.kill()

    ada = editor(user)
    assert ada.do("get", lamp, "TagComponent.Tag") == "Lamp"
    assert ada.status()["unsent"] == "2"
    place(ada, CRATE, 2)
    ada.close()
    server.start()
    admin.run("submit", NAME, "-", stdin=moved(CRATE, 9))
    ada = editor(user)
    ada.expect("conflict", entity=CRATE, incoming="[2, 0, 0]")
    ada.expect_value(CRATE, POSITION, "[9, 0, 0]")
    text = exported(admin)
    assert text.count("Lamp") == 1 and "Translation: [1, 0, 0]" in text
    token = re.search("token=([^&]+)", user.invite)[1].encode()
    assert not [path for path in user.home.rglob("*.db*") if token in path.read_bytes()]


def test_an_editor_brings_back_what_a_restored_server_lost(server, admin, editor, tmp_path):
    share(admin)
    server.stop()
    shutil.copytree(server.data, tmp_path / "backup")
    server.start()
    ada = editor(admin)
    for x in (1, 2):
        place(ada, DOOR, x)
    ada.settle()
    ada.rows("frame")
    server.stop()
    shutil.rmtree(server.data)
    shutil.copytree(tmp_path / "backup", server.data)
    server.start()
    assert "2 lost revisions" in ada.expect("notice")["text"]
    ada.settle()
    assert "Translation: [2, 0, 0]" in exported(admin)
    assert not [event for event in ada.events + ada.rows("frame") if event["kind"] == "changed"]


def test_a_refused_edit_is_kept_in_a_file(admin, editor):
    share(admin)
    ada = editor(admin)
    admin.run("archive", NAME)
    place(ada, DOOR, 5)
    kept = re.search(r"kept in (.*\.yaml)", ada.expect("notice", code="bad_input")["text"])[1]
    assert "[5, 0, 0]" in Path(kept).read_text()
    ada.expect_value(DOOR, POSITION, "[0, 0, 0]")


def test_publishing_only_when_the_scene_is_absent(admin, join, editor):
    with pytest.raises(Refused, match="not_found"):
        editor(admin, ready=False).settle()
    assert admin.json("scenes") == []
    editor(join("ada"), NAME, admin.write(FILE, level()))
    ben = editor(join("ben"), NAME, admin.write("other.hazel", level("Other")))
    assert ben.status()["entities"] == "3"
    assert exported(admin) == level()


def test_a_viewer_or_a_revoked_user_keeps_the_edit(admin, join, editor):
    share(admin)
    vi = editor(join("vi", "--role", "viewer"))
    place(vi, DOOR, 1)
    with pytest.raises(Refused, match="denied"):
        vi.settle()
    admin.run("submit", NAME, "-", stdin=moved(CRATE, 9))
    vi.expect_value(CRATE, POSITION, "[9, 0, 0]")
    admin.run("revoke", "vi")
    wait_for(lambda: vi.status()["online"] == "0", "the cut")
    assert vi.status()["unsent"] == "1"


def test_a_store_that_cannot_be_made_is_reported(admin, editor):
    store = admin.write("store.db", "This is no database, and it is not to be overwritten.")
    ada = editor(admin, ready=False, env={"PUPPET_STORE": str(store)})
    assert str(store) in ada.expect("connection", code="io")["text"]
    with pytest.raises(Refused, match="not arrived"):
        ada.do("create", "Lamp")


def test_the_store_of_another_scene_is_refused(admin, editor):
    share(admin)
    store = {"PUPPET_STORE": str(admin.folder / "store.db")}
    editor(admin, env=store).close()
    with pytest.raises(Refused, match=f'exists: .* holds the scene that is now called "{NAME}"'):
        editor(admin, "other", ready=False, env=store).settle()


def test_a_large_arrival_is_spread_over_frames(admin, editor):
    admin.write(FILE, scene(*(entity(id, "Prop") for id in range(1, 1201))))
    admin.run("publish", FILE, "--as", NAME)
    ada = editor(admin)
    assert len({event["entity"] for event in ada.events if event["kind"] == "created"}) == 1200
    admin.run("submit", NAME, "-",
              stdin="Changes:\n" + "".join(f"  - Delete: {id}\n" for id in range(1, 1001)))
    sizes = set()

    def all_gone():
        ada.rows("frame")
        sizes.add(int(ada.status()["entities"]))
        return 200 in sizes

    wait_for(all_gone, "the deletions")
    assert len(sizes - {1200}) > 2


def test_cut_connections_raise_no_sigpipe(admin, join, proxy, editor):
    share(admin)
    user = join("ada")
    user.invite = proxy.route(user.invite)
    ada = editor(user)
    for turn in range(3):
        ada.settle()
        proxy.pause()
        for piece in range(3):
            ada.do("set", DOOR, "Notes", str(turn * 3 + piece) + "x" * 200_000)
        proxy.cut()
        proxy.resume()
    ada.settle()
    assert "Notes: 8xxx" in exported(admin)


def test_a_decimal_comma_changes_nothing(admin, editor):
    if "de_DE.utf8" not in run(["locale", "-a"]).out:
        pytest.skip("the German locale is not installed; it is in the package locales-all")
    admin.write(FILE, scene(entity(DOOR, "Door", (2.5, 0.25, 0))))
    admin.run("publish", FILE, "--as", NAME)
    ada = editor(admin, env={"LC_ALL": "de_DE.UTF-8"})
    assert ada.status()["point"] == ","
    ada.do("halve", DOOR, POSITION)
    ada.settle()
    assert "Translation: [1.25, 0.25, 0]" in exported(admin)


def test_a_crowd_of_threads_converges(admin):
    """SCENESYNC_CROWD_FRAMES makes it longer, as for a build with ThreadSanitizer."""
    share(admin)
    frames = int(os.environ.get("SCENESYNC_CROWD_FRAMES", 120))
    result = run([program("test-crowd"), NAME, admin.folder, frames], env=admin.variables(),
                 timeout=120 + frames)
    assert result.out + result.err == ""
    assert admin.json("log", NAME, "--limit", 1)[0]["revision"] > frames // 4
    admin.run("export", NAME, "-o", "server.hazel")
    for number in range(4):
        admin.run("diff", "server.hazel", f"{number}.hazel")
