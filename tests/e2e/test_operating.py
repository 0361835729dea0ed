"""What an operator's surroundings do to the server: a log that nobody reads, and root."""

import fcntl
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from support import program, run, wait_for
from support.protocol_team import DOOR, Team

NOBODY = 65534


def test_a_log_that_nobody_reads_holds_up_nothing(make_server, cleanup, tmp_path):
    pipe = tmp_path / "log"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    cleanup.callback(os.close, reader)
    fcntl.fcntl(reader, fcntl.F_SETPIPE_SZ, 4096)
    server = make_server(wrapper=["sh", "-c", 'exec "$@" 2>"$0"', pipe]).start()
    admin = Team(server, cleanup).admin
    admin.publish()
    names = [f"{number:0200}" for number in range(60)]
    for name in names:
        admin.ok("invite", user=name)
    assert admin.move(DOOR, 1)["revision"] == 2

    log = bytearray()

    def has_everything():
        try:
            log.extend(os.read(reader, 1 << 16))
        except BlockingIOError:
            pass
        return log.endswith(f"{names[-1]}\n".encode())

    wait_for(has_everything, "the lines that were kept")
    assert [line.split()[-1] for line in log.decode().splitlines() if "invited" in line] == names


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_what_root_restores_belongs_to_the_folders_owner(admin, make_server, cleanup, tmp_path):
    admin.run("backup", tmp_path / "backup")
    # Somewhere that the other user can reach.
    home = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
    home.chmod(0o755)
    data, outside = home / "data", home / "outside"
    data.mkdir()
    os.chown(data, NOBODY, NOBODY)
    outside.touch()
    restore = [program("scenesyncd"), "--data", data, "--restore", tmp_path / "backup"]
    run(restore)
    run(restore)
    run([program("scenesyncd"), "--data", data, "--new-admin-invite"])
    assert {path.stat().st_uid for path in data.rglob("*")} == {NOBODY}

    (data / "scenesync.db-soft").symlink_to(outside)
    run([program("scenesyncd"), "--data", data, "--verify"])
    os.link(outside, data / "scenesync.db-hard")
    run([program("scenesyncd"), "--data", data, "--verify"])
    assert outside.stat().st_uid == 0

    as_nobody = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    binary = Path(shutil.copy(program("scenesyncd"), home))
    server = make_server(data=data, wrapper=as_nobody, binary=binary).start()
    assert server.get("/healthz")[0] == 200
