"""Backups, restoring, verifying and trimming, and a disk that fills up."""

from pathlib import Path

import pytest

from support import program, run, wait_for
from support.peer import Peer, batch
from support.team import CRATE, DOOR, FILE, NAME, exported, move, moved, need_namespace, share


def on_data(server, *flags, code=0):
    return run([program("scenesyncd"), "--data", server.data, *flags], code=code)


def test_a_backup_restored_in_a_new_folder_honours_the_old_invites(server, admin, join, tmp_path):
    ada = join("ada")
    share(ada)
    move(ada, DOOR, 1)
    admin.run("backup", "night.backup")
    server.stop()

    server.data = tmp_path / "new" / "machine"
    on_data(server, "--restore", admin.folder / "night.backup")
    assert "Revisions: 2." in on_data(server, "--verify").out
    server.start()
    move(ada, CRATE, 2)
    assert exported(admin) == ada.read(FILE)
    admin.invite = server.invite
    admin.run("users")


def test_restoring_keeps_the_store_that_it_replaces(server, admin):
    share(admin)
    admin.run("backup", "night.backup")
    move(admin, DOOR, 1)
    assert "in use" in on_data(server, "--restore", admin.folder / "night.backup", code=2).err
    server.kill()

    on_data(server, "--restore", admin.folder / "night.backup")
    assert server.invite == admin.invite
    assert "Revisions: 1." in on_data(server, "--verify").out
    [server.data] = server.data.glob("replaced-*")
    assert "Revisions: 2." in on_data(server, "--verify").out


def test_restoring_brings_back_a_token_revoked_since(server, admin, join):
    ada = join("ada")
    admin.run("backup", "night.backup")
    admin.run("revoke", "ada")
    server.stop()
    assert "revoke again" in on_data(server, "--restore", admin.folder / "night.backup").out
    server.start()
    ada.run("scenes")


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:len(data) // 2],
                                    lambda data: b"Scene: Bay\n"], ids=["empty", "cut", "yaml"])
def test_a_damaged_backup_is_refused_and_changes_nothing(server, admin, damage):
    share(admin)
    admin.run("backup", "night.backup")
    server.stop()
    backup = admin.folder / "night.backup"
    backup.write_bytes(damage(backup.read_bytes()))
    before = {path.name: path.read_bytes() for path in server.data.iterdir()}
    assert "night.backup" in on_data(server, "--restore", backup, code=2).err
    assert {path.name: path.read_bytes() for path in server.data.iterdir()} == before


def test_verify_notices_history_that_was_altered(server, admin):
    share(admin)
    move(admin, DOOR, 1234)
    move(admin, CRATE, 5)
    on_data(server, "--verify")
    server.stop()
    store = server.data / "scenesync.db"
    assert b"[1234, 0, 0]" in store.read_bytes()
    store.write_bytes(store.read_bytes().replace(b"[1234, 0, 0]", b"[4321, 0, 0]"))
    assert "revision 2" in on_data(server, "--verify", code=1).err


def test_scheduled_backups_keep_the_newest_few_and_touch_nothing_else(make_server, make_user,
                                                                      tmp_path):
    folder = tmp_path / "backups"
    folder.mkdir()
    (folder / "scenesync-by-hand.backup").write_text("mine")
    server = make_server("--backup-every", "100ms", "--backup-keep", 2, "--backup-dir", folder)
    admin = make_user("admin", server.start().invite)
    share(admin)
    made = server.metrics()["scenesync_backups_total"]
    wait_for(lambda: server.metrics()["scenesync_backups_total"] >= made + 3, "three more backups")
    server.stop()

    *ours, theirs = sorted(folder.iterdir())
    assert len(ours) == 2 and theirs.read_text() == "mine"
    server.flags[1] = "1h"
    on_data(server, "--restore", ours[-1])
    server.start()
    assert exported(admin) == admin.read(FILE)
    metrics = server.metrics()
    assert metrics["scenesync_last_backup_timestamp_seconds"] > 0
    assert metrics["scenesync_backups_total"] == 0


def test_trimming_keeps_checkpoints_and_the_present(server, admin):
    share(admin)
    move(admin, DOOR, 1)
    admin.run("checkpoint", NAME, "alpha")
    alpha = exported(admin)
    for x in (2, 3, 4):
        move(admin, DOOR, x)
    server.stop()

    assert "trimmed: 0" in on_data(server, "--trim", "1d").out
    assert "trimmed: 1" in on_data(server, "--trim", "1ms").out
    on_data(server, "--verify")
    server.start()
    assert admin.run("export", NAME, "--at", "alpha").out == alpha
    assert "trimmed" in admin.run("export", NAME, "--at", 3, code=2).err
    assert exported(admin) == admin.read(FILE)


def test_a_full_disk_refuses_writes_serves_reads_and_recovers(make_server, make_user, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = 'mount -t tmpfs -o size=4m tmpfs "$0" && exec "$@"'
    server = make_server(data=disk, wrapper=[*need_namespace("--mount"), "sh", "-c", mount, disk])
    server.start()
    server.data = Path(f"/proc/{server.process.pid}/root{disk}")
    admin, reader = make_user("admin", server.invite), make_user("reader", server.invite)
    share(admin)

    ballast = server.data / "ballast"
    with pytest.raises(OSError):
        ballast.write_bytes(bytes(5 << 20))
    with Peer(server.port, server.token) as peer:
        replies = [peer.request("submit", moved(DOOR, x), scene=NAME, batch=batch())
                   for x in range(1, 30)]
    stored = sum(reply["type"] == "ok" for reply in replies)
    assert replies[-1]["code"] == "storage" and "full" in replies[-1]["message"]

    move(admin, CRATE, 77, code=3)
    assert server.get("/healthz")[0] == 503
    reader.run("clone", NAME, FILE)
    assert "[77, 0, 0]" not in reader.read(FILE)
    assert reader.json("log", NAME)[0]["revision"] == 1 + stored

    ballast.unlink()
    wait_for(lambda: server.get("/healthz")[0] == 200, "the server to recover")
    admin.run("sync")
    assert "[77, 0, 0]" in exported(reader)
    assert reader.json("log", NAME)[0]["revision"] == 2 + stored
