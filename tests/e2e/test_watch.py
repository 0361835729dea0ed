"""`watch`, beside editors and other commands."""

import json
import os
import time
from pathlib import Path

import pytest

from support import level, scene, wait_for
from support.editor import agreed, positions
from support.team import FILE, NAME, POSITION, exported, move, share


def watch(user, *arguments):
    process = user.spawn("watch", *arguments)
    process.wait_for_output("connected")
    return process


def arrives(user, file=FILE, **places):
    wait_for(lambda: places.items() <= positions(user.read(file)).items(), f"{places} to arrive")


def revision(user):
    return user.json("log", NAME)[0]["revision"]


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@pytest.fixture
def ben(admin, join):
    user = join("ben")
    share(admin, user)
    return user


def test_two_watchers_make_one_revision_of_one_edit_and_then_rest(admin, ben, editor):
    watchers = [watch(admin), watch(ben)]
    editor(ben).move("Door", 5).save()
    watchers[0].wait_for_output(f"{FILE}: ben moved Door\n")
    watchers[0].wait_for_output("reopen")
    watchers[1].wait_for_output("you moved Door")
    before = sum(map(cpu_seconds, watchers))
    time.sleep(2.2)  # past a rescan
    assert sum(map(cpu_seconds, watchers)) - before < 0.2
    assert revision(admin) == 2
    assert agreed(admin, ben)["Door"] == 5
    assert [watcher.stop() for watcher in watchers] == [0, 0]


def test_every_way_of_saving_arrives(admin, ben):
    watch(admin)
    watch(ben)
    path = ben.folder / FILE

    def text(x):
        return level().replace("[0, 0, 0]", f"[{x}, 0, 0]", 1)

    for x in (1, 4):
        ben.write("saving.tmp", text(x)).rename(path)
        arrives(admin, Door=x)
        path.unlink()
        path.write_text(text(x + 1))
        arrives(admin, Door=x + 1)
        path.write_text(text(x + 2))
        arrives(admin, Door=x + 2)


@pytest.mark.parametrize("keeps_it_open", [True, False])
def test_a_slow_save_is_one_revision_and_is_left_alone_meanwhile(admin, ben, keeps_it_open):
    watch(ben)
    path = ben.folder / FILE
    text = level().replace("[0, 0, 0]", "[1, 0, 0]", 1)
    half = text.index("  - Entity: 103")
    inode = path.stat().st_ino
    with open(path, "w") as file:
        if not keeps_it_open:
            file.close()
        move(admin, "Crate", 2)
        for written, part in (("", text[:half]), (text[:half], text[half:])):
            time.sleep(1)
            assert (path.stat().st_ino, ben.read(FILE)) == (inode, written)
            with open(path, "a") as more:
                more.write(part)
    arrives(ben, Door=1, Crate=2)
    assert revision(admin) == 3
    assert agreed(ben) == {"Door": 1, "Crate": 2, "Barrel": 0}


def test_stale_saves_racing_with_a_colleagues_changes_all_survive(admin, ben, editor):
    watch(admin)
    watch(ben)
    editors = {"Door": editor(admin), "Crate": editor(ben)}
    for x in range(1, 31):
        for name, own in editors.items():
            own.move(name, x).save()
            time.sleep(x % 7 / 200)
    for user in (admin, ben):
        arrives(user, Door=30, Crate=30)
    assert agreed(admin, ben) == {"Door": 30, "Crate": 30, "Barrel": 0}
    assert admin.json("conflicts", NAME) == []


def test_it_works_on_while_the_server_is_away(admin, ben, server, editor):
    watcher = watch(ben)
    server.stop()
    watcher.wait_for_output("offline")
    editor(ben).move("Door", 5).save()
    server.start()
    watcher.wait_for_output("you moved Door")
    assert agreed(ben)["Door"] == 5
    assert watcher.err.count("offline") == 1


def test_other_commands_work_beside_it(admin, ben, editor):
    watcher = watch(ben, "--json")
    stale = editor(ben)
    ben.run("set", FILE, "Door", POSITION, "[5, 0, 0]")
    wait_for(lambda: positions(exported(admin))["Door"] == 5, "the edit to be sent")
    stale.move("Crate", 1).save()
    arrives(ben, Door=5, Crate=1)

    ben.write(FILE, scene())
    watcher.wait_for_output('"held"')
    ben.run("sync", FILE, "--discard")
    move(admin, "Barrel", 2)
    arrives(ben, Door=5, Crate=1, Barrel=2)
    assert watcher.stop() == 0
    events = [json.loads(line)["event"] for line in watcher.out.splitlines()]
    assert {"connected", "sent", "kept", "held", "received"} <= set(events)


def test_one_connection_serves_files_that_come_and_go(admin, ben, proxy):
    admin.write("menu.hazel", level("Button"))
    admin.run("publish", "menu.hazel")
    ben.run("clone", "menu", "ui/menu.hazel")
    ben.invite = proxy.route(ben.invite)
    watcher = watch(ben)
    admin.run("set", "menu.hazel", "Button", POSITION, "[1, 0, 0]")
    move(admin, "Door", 5)
    arrives(ben, Door=5)
    arrives(ben, "ui/menu.hazel", Button=1)
    assert proxy.connections == 1

    ben.run("untrack", "ui/menu.hazel")
    ben.run("clone", "menu", "menu.hazel")
    watcher.wait_for_output("no longer tracked")
    admin.run("set", "menu.hazel", "Button", POSITION, "[2, 0, 0]")
    admin.run("sync")
    arrives(ben, "menu.hazel", Button=2)
    assert positions(ben.read("ui/menu.hazel")) == {"Button": 1}


def test_it_ends_when_its_token_is_revoked(admin, ben):
    watcher = watch(ben)
    admin.run("revoke", "ben")
    assert watcher.wait() == 4
