"""What networks and servers do to a team, through the real commands."""

import secrets
import shutil
import signal

import pytest

from support import program, run, set_field, wait_for
from support.peer import Peer, batch
from support.team import BARREL, CRATE, DOOR, FILE, NAME, exported, move, share


@pytest.fixture
def ada(join):
    return join("ada")


@pytest.fixture
def ben(join, ada):
    """Ben and Ada each have a working copy of the level."""
    user = join("ben")
    share(ada, user)
    return user


def history(user):
    """The messages of the revisions after the first, oldest first."""
    return [entry["message"] for entry in reversed(user.json("log", NAME))][1:]


def test_a_lost_acknowledgement_repeats_nothing(server, proxy, ada, ben):
    direct, ada.invite = ada.invite, proxy.route(ada.invite)
    with Peer(server.port, server.token) as observer:
        proxy.before_down = lambda: observer.call("scenes")["scenes"][0]["revision"] == 1
        move(ada, DOOR, 1, code=3)
        proxy.cut()
    ben.run("sync")
    move(ben, DOOR, 2)

    ada.invite = direct
    move(ada, CRATE, 3)
    assert history(ada) == ["101 to 1", "101 to 2", "102 to 3"]
    assert "[2, 0, 0]" in ada.read(FILE) and ada.json("conflicts", NAME) == []


def test_a_copied_workspace_applies_each_edit_once(server, make_user, ada, ben):
    server.stop()
    move(ada, BARREL, 1, code=3)
    server.start()
    copy = make_user("cache", ada.invite)
    shutil.copytree(ada.folder, copy.folder, dirs_exist_ok=True)
    shutil.copytree(ada.home, copy.home, dirs_exist_ok=True)

    move(ada, DOOR, 2)
    move(copy, CRATE, 3)
    ada.run("sync")
    assert ada.read(FILE) == copy.read(FILE) == exported(ben)
    for entity, x in [(BARREL, 1), (DOOR, 2), (CRATE, 3)]:
        assert f"[{x}, 0, 0]" in ada.read(FILE)
        assert len([e for e in ben.json("log", NAME, entity) if e["revision"] > 1]) == 1
    assert ben.json("conflicts", NAME) == []


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_an_acknowledged_edit_outlives_the_server(server, ada, ben, number):
    move(ada, DOOR, 1)
    server.process.stop(number)
    server.start()
    ben.run("sync")
    assert "[1, 0, 0]" in ben.read(FILE)


@pytest.mark.parametrize("first, how", [("ada", "command"), ("ben", "command"), ("ada", "copy")])
def test_revisions_lost_to_a_restore_come_back_in_order(server, admin, ada, ben, tmp_path, first,
                                                        how):
    def work(steps):
        for x in steps:
            user = (ada, ben)[x % 2]
            user.run("sync")
            move(user, DOOR, x)
        return [f"{DOOR} to {x}" for x in steps]

    kept = work(range(2, 4))
    admin.run("backup", "night.backup")
    server.stop()
    shutil.copytree(server.data, tmp_path / "old")
    server.start()
    lost = work(range(4, 8))
    ada.run("sync")
    server.stop()
    if how == "command":
        run([program("scenesyncd"), "--data", server.data, "--restore",
             admin.folder / "night.backup"])
    else:
        shutil.rmtree(server.data)
        shutil.copytree(tmp_path / "old", server.data)
    server.start()
    admin.run("clone", NAME, FILE)
    for x in range(20, 25):
        move(admin, CRATE, x)

    for user in (ada, ben, admin) if first == "ada" else (ben, ada, admin):
        user.run("sync")
    assert history(admin) == kept + [f"{CRATE} to {x}" for x in range(20, 25)] + lost
    recovered = admin.json("log", NAME)[:len(lost)]
    assert [(entry["author"], entry["recovered_by"]) for entry in recovered] == [
        (author, first) for author in ("ben", "ada", "ben", "ada")]
    assert ada.read(FILE) == ben.read(FILE) == admin.read(FILE) == exported(admin)
    assert "[7, 0, 0]" in exported(admin) and "[24, 0, 0]" in exported(admin)


def test_offline_edits_merge_after_history_is_trimmed(server, ada, ben):
    ada.run("set", FILE, DOOR, "TransformComponent.Scale", "[2, 2, 2]")
    for x in (1, 2, 3):
        move(ben, DOOR, x)
    server.flags = ["--keep-history", "1ms"]
    server.restart()
    server.process.wait_for_output("trimmed")
    ada.run("show", NAME, 2, code=2)

    ada.run("sync")
    assert ada.read(FILE) == exported(ben)
    assert "[2, 2, 2]" in ada.read(FILE) and "[3, 0, 0]" in ada.read(FILE)


def test_undoing_an_edit_of_a_deleted_entity_changes_nothing_and_says_why(ada, ben):
    move(ada, DOOR, 1)
    ben.run("sync")
    ben.run("delete", FILE, DOOR)
    ben.run("sync")
    before = exported(ben)
    result = ada.run("undo", NAME, code=1)
    assert "deleted" in result.out + result.err
    assert exported(ben) == before and len(history(ben)) == 2


def test_a_vanished_holders_lock_expires_and_what_met_it_is_a_conflict(ada, ben):
    ada.run("lock", NAME, DOOR)
    move(ben, DOOR, 1, code=1)
    ada.run("lock", NAME, DOOR, "--for", "1s")
    wait_for(lambda: not ben.json("who", NAME)["locks"], "the lock to expire")
    assert len(ben.json("conflicts", NAME)) == 1
    ben.run("resolve", NAME, "--all", "--take")
    assert "[1, 0, 0]" in exported(ben)


def test_a_reader_that_stops_is_dropped_alone_and_resumes(server, ada, ben):
    server.flags = ["--peer-timeout", "1h"]
    server.restart()
    watcher = ben.spawn("watch")
    move(ada, DOOR, 1)
    wait_for(lambda: "[1, 0, 0]" in ben.read(FILE), "the watcher to follow")
    watcher.signal(signal.SIGSTOP)
    try:
        with Peer(server.port, server.token) as writer:
            for number in range(400):
                name = f"n{number}-{secrets.token_hex(100000)}"  # too random to compress away
                writer.call("submit", set_field(CRATE, "TagComponent.Tag", name), scene=NAME,
                            batch=batch())
                metrics = server.metrics()
                assert metrics["scenesync_queued_bytes"] < 17 << 20
                if metrics["scenesync_slow_readers_dropped_total"]:
                    break
        assert metrics["scenesync_slow_readers_dropped_total"] == 1
        move(ada, DOOR, 2)
    finally:
        watcher.signal(signal.SIGCONT)
    wait_for(lambda: ben.read(FILE) == ada.read(FILE), "the watcher to catch up")


def test_a_revoked_token_is_cut_off_and_its_work_stays_on_disk(server, admin, ada, ben):
    watcher = ben.spawn("watch")
    move(ada, DOOR, 1)
    wait_for(lambda: "[1, 0, 0]" in ben.read(FILE), "the watcher to follow")
    admin.run("revoke", "ben")
    assert watcher.wait() == 4

    move(ben, CRATE, 2, code=4)
    assert "[2, 0, 0]" in ben.read(FILE) and "[2, 0, 0]" not in exported(ada)
    ben.invite = admin.run("invite", "ben").out.strip()
    ben.run("sync")
    assert "[2, 0, 0]" in exported(ada)
