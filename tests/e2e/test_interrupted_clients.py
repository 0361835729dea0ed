"""A kill, a power failure, a full disk or a save, at each of a command's steps on the disk."""

import re
import shutil
import signal
import tempfile

import pytest

from support import level
from support.editor import agreed, assert_loads, by_name, positions
from support.interference import interfere, steps
from support.team import FILE, NAME, POSITION, exported, moved, share


@pytest.mark.parametrize("how", ["kill", "full", "save"])
def test_a_sync_that_is_cut_at_any_step_loses_and_repeats_nothing(admin, editor, how):
    share(admin)
    stale = editor(admin)
    saves = 0
    for step in steps():
        admin.run("submit", NAME, "-", stdin=moved(101, step))
        stale.move("Crate", step).save()
        stale.move("Barrel", step).do("save", admin.home / "next.hazel")
        result = interfere(admin, how, step, "sync", INTERFERE_TO=FILE,
                           INTERFERE_FROM=str(admin.home / "next.hazel"))
        if not result:
            break
        assert result.code in {"kill": [-signal.SIGKILL], "full": [0, 2, 3], "save": [0]}[how]
        assert_loads(admin.folder / FILE)
        if how != "save":
            stale.save()
        saves += 2
        report, = admin.json("sync")["files"]
        assert positions(admin.read(FILE)) == {"Door": step, "Crate": step, "Barrel": step}
        assert by_name(exported(admin)) == by_name(admin.read(FILE))
        assert report["revision"] <= 1 + saves * 3 // 2
        assert not list(admin.folder.glob(".scenesync-*"))
    assert step > 8


def test_a_save_that_a_killed_sync_displaced_is_kept_and_reported(admin, editor):
    share(admin)
    stale = editor(admin)
    displaced = 0
    for step in steps(stride=1):
        admin.run("submit", NAME, "-", stdin=moved(101, step))
        stale.move("Barrel", step).do("save", admin.home / "next.hazel")
        if not interfere(admin, "race", step, "sync", INTERFERE_TO=FILE,
                         INTERFERE_FROM=str(admin.home / "next.hazel")):
            break
        result = admin.run("sync", code=None)
        told = re.search(r"copy (\S+) over the file", result.err)
        assert result.code == (1 if told else 0), result.err
        if told:
            displaced += 1
            shutil.copy(admin.folder / told[1], admin.folder / FILE)
            admin.run("sync")
        assert positions(exported(admin)) == {"Door": step, "Crate": 0, "Barrel": step}
        assert not list(admin.folder.glob(".scenesync-*"))
    assert displaced


def cut_power(user, step, *arguments):
    """Returns whether the command was cut short. If not, the power failed just after it."""
    return interfere(user, "power", step, *arguments,
                     INTERFERE_SPARE=tempfile.mkdtemp(dir=user.home)) is not None


def test_a_power_failure_at_any_step_of_a_sync_leaves_the_file_whole_and_the_save_kept(admin,
                                                                                       editor):
    share(admin)
    stale = editor(admin)
    kept = admin.folder / ".scenesync" / FILE / "kept"
    for step in steps(stride=1):
        shutil.rmtree(kept, ignore_errors=True)  # so that making it is tried too
        admin.run("submit", NAME, "-", stdin=moved(101, step))
        stale.move("Crate", step).save()
        save = admin.read(FILE)
        was_cut = cut_power(admin, step, "sync")
        wanted = {"Door": step, "Crate": step, "Barrel": 0}
        if not was_cut or admin.read(FILE) != save:
            assert admin.read(FILE) and positions(admin.read(FILE)) == wanted
            assert save in [path.read_text() for path in kept.glob("*-save.*")]
        admin.run("sync")
        assert agreed(admin) == wanted
        assert not list(admin.folder.glob(".scenesync-*"))
        if not was_cut:
            break
    assert step > 8


def test_an_edit_that_is_killed_at_any_step_is_whole_or_absent(admin, editor):
    share(admin)
    stale = editor(admin)
    for step in steps():
        if not interfere(admin, "kill", step, "set", FILE, "Door", POSITION, f"[{step}, 0, 0]"):
            break
        written = positions(admin.read(FILE))["Door"]
        admin.run("sync")
        stale.move("Crate", step).save()
        admin.run("sync")
        assert positions(exported(admin)) == {"Door": written, "Crate": step, "Barrel": 0}
    assert step > 2


@pytest.mark.parametrize("command", ["publish", "clone"])
def test_a_publish_or_clone_that_is_killed_at_any_step_can_be_run_again(admin, command):
    share(admin)
    for step in steps():
        file = f"{step}/{step}.hazel"
        arguments = [NAME, file] if command == "clone" else [admin.write(file, level())]
        if not interfere(admin, "kill", step, command, *arguments):
            break
        again = admin.run(command, *arguments, code=None)
        assert again.code == 0 or "already tracked" in again.err, again.err
        assert admin.json("sync", file)["files"][0]["revision"] == 1
        assert admin.read(file) == level()
    assert step > 8
