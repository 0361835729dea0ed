"""A server whose disk takes 5 ms to sync, so that its commits overlap."""

import pytest

from support import program, run, set_field
from support.protocol_team import CRATE, DOOR, MOVE, Team


@pytest.fixture
def team(make_server, cleanup, tmp_path):
    server = make_server(env={"LD_PRELOAD": str(program("bench-slow-disk.so")),
                              "ASAN_OPTIONS": "verify_asan_link_order=0",
                              "SLOW_DISK_FAILS": str(tmp_path / "fails")}).start()
    team = Team(server, cleanup)
    team.admin.publish()
    for x in range(1, 10):
        team.admin.move(DOOR, x)
    return team


def send_move(member, entity, x, batch=None):
    return member.send("submit", set_field(entity, MOVE, [x, 0, 0]), scene="level",
                       batch=batch or member.batch())


def test_edits_and_reads_keep_their_order(team):
    ada, ben = team.join("ada"), team.join("ben")
    edits = []
    for x in range(100, 160):
        edits += [(ada, send_move(ada, DOOR, x)), (ben, send_move(ben, CRATE, x))]
        if x % 20 == 0:
            assert ada.x(DOOR) == x
    assert sorted(member.reply(id)["revision"] for member, id in edits) == list(range(11, 131))
    team.crash()
    assert (team.admin.x(DOOR), team.admin.x(CRATE)) == (159, 159)


def test_a_failed_sync_is_never_acknowledged_and_stops_the_server(team, tmp_path):
    server = team.server
    (tmp_path / "fails").touch()
    send_move(team.admin, DOOR, 77, batch="last:1")
    goodbye = team.admin.take()
    assert "re" not in goodbye and goodbye["code"] == "unreachable"
    assert server.process.wait() == 3
    assert "could not sync" in server.log and "check the server's disk" in server.log

    (tmp_path / "fails").unlink()
    server.start()
    admin = team.connect("admin")
    assert admin.reply(send_move(admin, DOOR, 77, batch="last:1"))["revision"] == 11
    run([program("scenesyncd"), "--data", server.data, "--verify"])
