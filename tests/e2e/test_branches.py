"""Branches, as people use them from a project's folder."""

import json

import pytest

from support import level, program, run, set_field, wait_for
from support.editor import positions
from support.team import POSITION

MAIN, CAVE, MOON = "Levels/Main.hazel", "Levels/Cave.hazel", "Levels/Moon.hazel"
TORN = "  - Entity: [\n"
PROPS = [f"Crate{number}" for number in range(12)]
LEVELS = {"order shows the base": level("Door", "Lamp", *PROPS), "tiny": level("Door", "Lamp")}


def found(admin, text=level("Door", "Lamp")):
    admin.write(MAIN, text)
    admin.write(CAVE, level("Rock"))
    admin.run("init", "--name", "game")
    admin.run("branch", "create", "night")


@pytest.fixture
def ben(join):
    return join("ben", "--project", "game")


def put(user, name, x, file=MAIN):
    user.run("set", file, name, POSITION, f"[{x}, 0, 0]")


def moved(text):
    return {name: x for name, x in positions(text).items() if x}


def on(user, branch, path=MAIN):
    return moved(user.run("export", f"game/{path}", "--branch", branch).out)


def send(user, branch, id, x, code=0):
    user.run("submit", f"game/{MAIN}", "-", "--branch", branch, code=code,
             stdin=set_field(id, POSITION, [x, 0, 0]))


def test_two_people_redesign_in_private_and_merge(admin, ben):
    found(admin)
    ben.run("join", ben.invite)
    for user in admin, ben:
        user.run("branch", "switch", "night")
    put(admin, "Door", 1)
    put(ben, "Lamp", 2)
    ben.write(MOON, level("Moon"))
    (ben.folder / CAVE).rename(ben.folder / "Deep.hazel")
    for user in admin, ben, admin:
        user.run("sync")
    assert moved(admin.read(MAIN)) == {"Door": 1, "Lamp": 2} and on(admin, "main") == {}
    assert [entry["current"] for entry in admin.json("branch", "list")] == [False, True]
    assert admin.json("get", MAIN, "Door", POSITION, "--branch", "main")["value"][0] == "0"
    assert len(admin.json("scenes", "--branch", "night")) == 3
    assert len(admin.json("log", f"game/{MAIN}")) == 3

    shown = admin.run("branch", "diff").out
    assert all(word in shown for word in ("Door", "by admin, ben", "Moon.hazel, added", CAVE))
    admin.run("branch", "switch", "main")
    assert moved(admin.read(MAIN)) == {} and not (admin.folder / MOON).exists()
    assert (admin.folder / CAVE).exists()
    admin.run("check", "--branch", "night")
    assert admin.json("branch", "merge", "night", "--dry-run")["changes"] == 3
    assert on(admin, "main") == {}
    admin.run("branch", "merge", "night")
    admin.run("sync")
    assert moved(admin.read(MAIN)) == {"Door": 1, "Lamp": 2}
    assert (admin.folder / MOON).exists() and (admin.folder / "Deep.hazel").exists()
    assert "ben" in admin.run("blame", MAIN, "Lamp").out

    admin.run("branch", "merge", "night", "--undo")
    admin.run("sync")
    assert moved(admin.read(MAIN)) == {} and not (admin.folder / MOON).exists()
    admin.run("branch", "delete", "night")
    put(ben, "Lamp", 3)
    assert "deleted" in ben.run("sync", code=2).err
    ben.run("branch", "switch", "main")
    assert moved(ben.read(MAIN)) == {}
    admin.run("branch", "delete", "night", "--undo")
    ben.run("sync")
    assert on(admin, "night") == {"Door": 1, "Lamp": 3} and on(admin, "main") == {}


@pytest.mark.parametrize("text", LEVELS.values(), ids=LEVELS.keys())
def test_a_save_from_one_branchs_version_never_lands_on_another(admin, editor, text):
    found(admin, text)
    send(admin, "night", 101, 1)
    hazel = editor(admin, file=MAIN)
    admin.run("branch", "switch", "night")
    hazel.move("Lamp", 2).save()
    assert [file["held"] for file in admin.json("sync", MAIN, code=1)["files"]] == ["left_branch"]
    assert on(admin, "night") == {"Door": 1}

    admin.run("branch", "switch", "main")
    assert on(admin, "main") == {"Lamp": 2} and on(admin, "night") == {"Door": 1}

    admin.run("branch", "switch", "night")
    hazel.reopen().move("Lamp", 3).save()
    admin.run("sync")
    admin.run("branch", "switch", "main")
    hazel.create("Owl").move("Owl", 4).save()
    admin.run("sync", code=1)
    assert on(admin, "main") == {"Lamp": 2}
    admin.run("sync", MAIN, "--confirm")
    assert on(admin, "main") == {"Lamp": 2, "Owl": 4}
    assert on(admin, "night") == {"Door": 1, "Lamp": 3}


def test_a_reopened_editor_may_change_the_very_field_in_which_branches_differ(admin, editor):
    found(admin, LEVELS["order shows the base"])
    hazel = editor(admin, file=MAIN)
    for x, branch in enumerate(["night", "main", "night", "main"], 1):
        admin.run("branch", "switch", branch)
        if x < 3:
            hazel.reopen().move("Door", x).save()
        else:
            admin.write(MAIN, admin.read(MAIN).replace(f"[{x - 2}, 0, 0]", f"[{x}, 0, 0]"))
        admin.run("sync")
    assert (on(admin, "night"), on(admin, "main")) == ({"Door": 3}, {"Door": 4})


def test_an_editor_goes_on_where_the_branch_is_the_same(admin, editor):
    found(admin, LEVELS["order shows the base"])
    admin.run("branch", "delete", "night")
    hazel = editor(admin, file=MAIN)
    send(admin, "main", 101, 1)
    admin.run("branch", "create", "dusk")
    admin.run("branch", "switch", "dusk")
    hazel.move("Lamp", 2).save()
    admin.run("sync")
    assert on(admin, "dusk") == {"Door": 1, "Lamp": 2} and on(admin, "main") == {"Door": 1}


def test_a_level_that_only_the_branch_has_is_not_published_on_main(admin, editor):
    found(admin)
    admin.run("branch", "switch", "night")
    admin.write(MOON, level("Moon"))
    admin.run("sync")
    hazel = editor(admin, file=MOON)
    admin.run("branch", "switch", "main")
    hazel.move("Moon", 1).save()
    assert "the branch night has a level at this path" in admin.run("sync", code=1).err
    admin.run("branch", "switch", "night", code=None)
    assert on(admin, "night", MOON) == {"Moon": 1}
    assert len(admin.json("scenes", "--branch", "main")) == 2


@pytest.mark.parametrize("on_main", ["untouched", "edited offline", "torn", "deleted"])
def test_a_save_at_the_path_that_a_level_has_on_the_branch_goes_there(admin, server, editor,
                                                                      on_main):
    found(admin)
    admin.run("branch", "switch", "night")
    (admin.folder / CAVE).rename(admin.folder / MOON)
    admin.run("sync")
    hazel = editor(admin, file=MOON)
    admin.run("branch", "switch", "main")
    hazel.move("Rock", 1).save()
    admin.run("sync", code=1)
    if on_main == "edited offline":
        server.stop()
        admin.run("create", CAVE, "--name", "Bat")
    elif on_main == "torn":
        admin.write(CAVE, level("Rock") + TORN)
        assert "one level" in admin.run("branch", "switch", "night", code=2).err
        assert admin.read(CAVE).endswith(TORN)
        admin.write(CAVE, level("Rock"))
    elif on_main == "deleted":
        (admin.folder / CAVE).unlink()
        assert "moved it" not in admin.run("status", code=1).out
    admin.run("branch", "switch", "night", code=None)
    if not server.running:
        server.start()
        admin.run("sync", code=1)  # one entity's order cannot show whose version it was made from
        admin.run("sync", MOON, "--confirm")
    assert on(admin, "night", MOON) == {"Rock": 1}
    assert positions(admin.run("export", f"game:main/{CAVE}").out) == (
        {"Rock": 0, "Bat": 0} if on_main == "edited offline" else {"Rock": 0})
    assert len(admin.json("scenes", "--branch", "night")) == 2
    assert f"game/{CAVE}" in admin.run("scenes", "--branch", "main").out


@pytest.mark.parametrize("half", ["", level("Moon") + TORN], ids=["empty", "torn"])
def test_a_level_that_is_half_written_at_a_switch_stays_its_branchs(admin, half):
    found(admin)
    admin.run("branch", "switch", "night")
    admin.write(MOON, half)
    admin.run("branch", "switch", "main", code=None)
    admin.write(MOON, level("Moon"))
    assert "the branch night" in admin.run("sync", code=1).err
    admin.run("branch", "switch", "night", code=None)
    assert [len(admin.json("scenes", "--branch", branch)) for branch in ("main", "night")] == [2, 3]


def test_a_deleted_branch_stays_so_while_its_merges_conflicts_are_open(admin):
    found(admin)
    send(admin, "main", 101, 1)
    send(admin, "night", 101, 2)
    admin.run("branch", "merge", "night", code=1)
    admin.run("branch", "delete", "night")
    assert "left conflicts open" in admin.run("branch", "create", "night", code=1).err
    assert len(admin.json("branch", "list")) == 1


def test_switching_offline_keeps_unsent_work_for_its_branch(admin, server):
    found(admin)
    admin.run("branch", "create", "dusk")
    admin.run("branch", "switch", "night")
    server.stop()
    admin.write(MAIN, admin.read(MAIN).replace("[0, 0, 0]", "[1, 0, 0]", 1))
    admin.write(MOON, level("Moon"))
    assert "needs the server" in admin.run("branch", "switch", "dusk", code=3).err
    (admin.folder / CAVE).unlink()
    admin.run("branch", "switch", "main")
    assert moved(admin.read(MAIN)) == {} and not (admin.folder / MOON).exists()
    assert admin.read(CAVE) == level("Rock")
    assert "on the branch night" in admin.run("status").err
    put(admin, "Lamp", 2)
    admin.run("branch", "switch", "night")
    assert moved(admin.read(MAIN)) == {"Door": 1}
    server.start()
    admin.run("sync")
    assert on(admin, "night") == {"Door": 1} and on(admin, "main") == {"Lamp": 2}
    assert [len(admin.json("scenes", "--branch", branch)) for branch in ("main", "night")] == [2, 3]


def test_a_level_made_offline_goes_to_its_branch_from_another(admin, server):
    found(admin)
    admin.run("branch", "switch", "night")
    server.stop()
    admin.write(MOON, level("Moon"))
    admin.run("branch", "switch", "main")
    server.start()
    admin.run("sync")
    assert [len(admin.json("scenes", "--branch", branch)) for branch in ("main", "night")] == [2, 3]
    admin.run("branch", "switch", "night")
    assert admin.read(MOON) == level("Moon") and len(admin.json("scenes")) == 3


def test_names_say_which_branch_and_a_merge_tells_of_unsent_work(admin):
    found(admin)
    admin.run("branch", "switch", "night")
    send(admin, "night", 101, 1)
    assert "Door" in admin.run("diff", f"game:main/{MAIN}", f"game/{MAIN}", code=1).out
    admin.run("export", f"game:main/{MAIN}", "--branch", "night", code=2)
    assert "no branch called nope" in admin.run("log", MAIN, "--branch", "nope", code=2).err
    assert "unsent" not in admin.run("branch", "merge").err
    put(admin, "Lamp", 2)
    assert "unsent work in 1 file" in admin.run("branch", "merge").err


def test_a_deleted_branchs_name_is_free_once_its_work_is_merged(admin):
    found(admin)
    admin.run("branch", "create", "night", code=2)
    send(admin, "night", 101, 1)
    admin.run("branch", "delete", "night")
    assert "--undo" in admin.run("branch", "create", "night", code=2).err
    admin.run("branch", "delete", "night", "--undo")
    admin.run("branch", "merge", "night")
    admin.run("branch", "delete", "night")
    send(admin, "main", 101, 2)
    assert admin.json("branch", "create", "night")["deleted"] is False
    assert on(admin, "night") == {"Door": 2}


def test_watch_follows_a_switch(admin):
    found(admin)
    send(admin, "night", 101, 1)
    watch = admin.spawn("watch", "--json")

    def said(text):
        return any(text in json.loads(line).get("text", "") for line in watch.out.split("\n")[:-1])

    wait_for(lambda: said("watching"), "watch to start")
    admin.run("branch", "switch", "night")
    wait_for(lambda: said("game:night"), "watch to follow")
    send(admin, "main", 102, 5)
    send(admin, "night", 102, 2)
    wait_for(lambda: moved(admin.read(MAIN)) == {"Door": 1, "Lamp": 2}, "the branch's edit")
    put(admin, "Door", 3)
    wait_for(lambda: on(admin, "night") == {"Door": 3, "Lamp": 2}, "our edit")
    assert on(admin, "main") == {"Lamp": 5}


def test_a_protected_main_and_the_gate_before_a_merge(admin, ben):
    found(admin)
    admin.run("branch", "protect")
    ben.run("join", ben.invite)
    send(ben, "main", 101, 9, code=4)
    put(ben, "Door", 1)
    ben.write(MOON, level("Moon"))
    assert "--carry" in ben.run("sync", code=4).err
    ben.run("branch", "switch", "night", "--carry")
    assert moved(ben.read(MAIN)) == on(ben, "night") == {"Door": 1} and on(ben, "night", MOON) == {}
    ben.run("branch", "switch", "main")
    assert moved(ben.read(MAIN)) == {}
    send(admin, "main", 101, 2)
    assert "would open 1 conflict" in ben.run("check", "--branch", "night", code=1).out
    ben.run("branch", "update", "night", code=1)
    assert "1 open conflict" in ben.run("check", "--branch", "night", code=1).out
    ben.run("resolve", MAIN, "--all", "--keep", "--branch", "night")
    version = ben.json("check", "--branch", "night")["version"]
    ben.run("branch", "merge", "night", code=4)
    admin.run("branch", "merge", "night", "--reviewed", version)
    assert on(ben, "main") == {"Door": 1}


@pytest.mark.parametrize("followed", ["dusk", "main"])
def test_a_branch_that_a_restore_lost_comes_back_from_a_folder(admin, server, followed):
    found(admin)
    admin.run("backup", admin.home / "night.backup")
    admin.run("branch", "create", "dusk")
    admin.run("branch", "switch", "dusk")
    put(admin, "Door", 1)
    admin.write(MOON, level("Moon"))
    admin.run("sync")
    admin.run("branch", "switch", followed)
    server.stop()
    run([program("scenesyncd"), "--data", server.data, "--restore", admin.home / "night.backup"])
    server.start()
    admin.run("sync")
    admin.run("branch", "switch", "dusk")
    admin.run("branch", "merge")
    assert on(admin, "main") == {"Door": 1} and on(admin, "main", MOON) == {}


def test_switching_to_a_missing_or_deleted_branch_is_refused(admin):
    found(admin)
    admin.run("branch", "create", "dusk")
    admin.run("branch", "switch", "dusk")
    admin.run("branch", "switch", "main")
    admin.run("branch", "delete", "dusk")
    assert "no branch called dawn" in admin.run("branch", "switch", "dawn", code=2).err
    refused = admin.run("branch", "switch", "dusk", code=2)
    assert "deleted" in refused.err and "follows" not in refused.out


def test_the_gate_tells_of_edits_to_a_level_that_main_has_archived(admin):
    found(admin)
    send(admin, "night", 101, 1)
    admin.run("archive", MAIN)
    assert "archived" in admin.run("check", "--branch", "night", code=1).out
